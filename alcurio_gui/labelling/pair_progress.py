"""How a person's comparisons stand."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.labelling.answers import How, Verdict
from alcurio_gui.labelling.comparing import Comparing
from alcurio_gui.phrases import counted
from alcurio_gui.ranking.pair_run import Preference

LOOK_BACK = 25  # answers
SETTLED = 0.95  # the correlation between the scores now and then

_CHECK_EVERY = 10  # answers; checking each would tell the person the data's answer to it
_SIGNS = {Preference.A: 1, Preference.B: -1}
_DOUBTED_FROM = 10  # answers


class PairProgress(NamedTuple):
    verdicts: Counter[Verdict]
    heard: int  # items
    items: int
    steadiness: float | None  # the scores' correlation with those of `LOOK_BACK` answers ago
    agreement: tuple[int, int]  # with the order of the data's own ratings: agreed, checked

    @property
    def advice(self) -> str:
        if self.steadiness is None:
            return "Go on: it is too early to tell whether the order has settled."
        state = "Go on: the order is still moving."
        if self.steadiness >= SETTLED:
            state = "The order has settled, so you could stop."
        ago = counted(LOOK_BACK, "answer")
        return f"{state} The scores correlate {self.steadiness:.2f} with those of {ago} ago."


def assess_pairs(comparing: Comparing) -> PairProgress:
    judgements = comparing.judgements
    heard = {row for pair, _ in judgements for row in pair}
    verdicts = Counter(answer.verdict for answer in comparing.standing)
    checks: Floats = np.empty(0)
    if rating := comparing.dataset.ratings.get(comparing.topic.target):
        leads = _leads(comparing, rating.values)[: len(judgements) // _CHECK_EVERY * _CHECK_EVERY]
        checks = leads[np.abs(leads) > 0]
    agreement = int((checks > 0).sum()), len(checks)
    return PairProgress(
        verdicts, len(heard), len(comparing.dataset), _steadiness(comparing), agreement
    )


def doubted_pairs(comparing: Comparing) -> list[int]:
    """The pairs that the scores put the other way round, worst first, unless since reviewed."""
    if len(standing := comparing.standing) < _DOUBTED_FROM:
        return []
    leads = _leads(comparing, comparing.run.scores().mean)
    answers = (standing[k] for k in np.argsort(leads, kind="stable") if leads[k] < 0)
    return [comparing.item_of(answer) for answer in answers if answer.how is not How.REVIEWED]


def _leads(comparing: Comparing, values: Floats) -> Floats:
    """For each answer, how far the item that it put higher is above the other; 0 if neither."""
    return np.array(
        [_SIGNS.get(said, 0) * (values[a] - values[b]) for (a, b), said in comparing.judgements]
    )


def _steadiness(comparing: Comparing) -> float | None:
    taught = [each for each in comparing.judgements if each.answer is not Preference.UNSURE]
    if sum(answer in _SIGNS for _, answer in taught[:-LOOK_BACK]) < LOOK_BACK:
        return None
    now, then = comparing.run.scores().mean, comparing.run.scores_after(taught[:-LOOK_BACK]).mean
    sizes = np.linalg.norm(now) * np.linalg.norm(then)  # Both have a mean of 0.
    return float(now @ then / sizes) if sizes else None
