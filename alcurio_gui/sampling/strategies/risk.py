"""Sampling by risk reduction (§4.4)."""

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.learn.parzen import Parzen
from alcurio_gui.learn.risk import parzen_risk, refitted_risk
from alcurio_gui.sampling.known import Known
from alcurio_gui.sampling.strategy import Choice, UtilityStrategy
from alcurio_gui.settings import setting

_MOST_IN_CLOSED_FORM = 5_000  # Candidates, and as many reference items.


class Risk(UtilityStrategy):
    """Asks for the item whose label should leave the model surest about all the others."""

    name = "risk"

    over: str = setting(
        "pool",
        "Where the risk is measured: over the pool, as Roy & McCallum do, "
        "or over the labelled items, as Bondu & Lemaire do.",
        words=("pool", "labelled"),
        label="Risk over",
    )
    candidates: int = setting(
        40,
        "How many items are tried by a model that must be trained again for each. "
        "A Parzen window needs no such limit.",
        low=1,
        slider=(10, 500),
    )

    def choose(self, known: Known, size: int) -> Choice:
        # A sample smaller than the batch could not fill it.
        widened = self.but(candidates=size) if size > self.candidates else self
        return UtilityStrategy.choose(widened, known, size)

    def utility(self, known: Known) -> Floats:
        rng = known.random()
        features, weights, model = known.features, known.weights, known.model
        tried = _sample(known.unlabelled, self._most_tried(known), rng)
        in_sample = self.over == "labelled"
        everything = np.arange(len(features))
        scored = known.labelled if in_sample else _sample(everything, _MOST_IN_CLOSED_FORM, rng)
        problem = features[tried], weights[:, tried], features[scored]
        if isinstance(model, Parzen):
            risk = parzen_risk(model, *problem, weights[:, scored], with_candidate=in_sample)
        else:
            examples = features[known.labelled], known.answers
            risk = refitted_risk(model, *examples, *problem, with_candidate=in_sample)
        utility = np.full(len(features), np.nan)
        utility[tried] = -risk.round(13)  # Rounding error is no reason to prefer an item.
        return utility

    def describe(self, utility: float) -> str:
        return f"expected risk {abs(utility):.5g}"

    def caveat(self, known: Known) -> str:
        size, most = len(known.features), self._most_tried(known)
        if size <= most:
            return ""
        sampled = self.over == "pool" and size > _MOST_IN_CLOSED_FORM
        reference = f", and measures it on {_MOST_IN_CLOSED_FORM:,} items" if sampled else ""
        return f"risk tries a random sample of {most:,} candidates{reference}"

    def _most_tried(self, known: Known) -> int:
        if isinstance(known.model, Parzen):
            return max(_MOST_IN_CLOSED_FORM, self.candidates)
        return self.candidates


def _sample(items: Ints, most: int, rng: np.random.Generator) -> Ints:
    return items if len(items) <= most else rng.choice(items, most, replace=False)
