"""The items that `curiosity-plus` weighs at one position, and what each should teach."""

import math
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.learn.basis import Basis
from alcurio_gui.learn.design import OptimalDesign, information, lead, likelihoods, stakes
from alcurio_gui.learn.gaussian import Fit, GaussianProcess
from alcurio_gui.learn.logistic import Logistic
from alcurio_gui.learn.logspace import probabilities
from alcurio_gui.learn.posterior import VarianceReduction
from alcurio_gui.sampling.known import Known, Pool, Stream, remembered

DOUBTFUL_SHARE = 0.25
FEWEST_CANDIDATES = 10
MOST_CANDIDATES = 500
MOST_TARGETS = 1_000
MOST_SCANNED, CANDIDATES, TARGETS, TS, CS = 8_000, 200, 400, 4, 4


class Shortlist(NamedTuple):
    """Candidates from the most doubtful quarter of the unlabelled items."""

    candidates: Ints
    targets: Ints  # the items whose variance stands for the whole pool's
    design: OptimalDesign | VarianceReduction

    @classmethod
    def of(cls, known: Known) -> "Shortlist":
        """By the model's own variance if it is `gp`, and else by a stand-in's."""
        if isinstance(known.model, GaussianProcess):
            return cls._by_posterior(known)
        return cls._by_stand_in(known)

    @classmethod
    def _by_posterior(cls, known: Known) -> "Shortlist":
        rng, fit = known.random(), known.learner.fitted(known.labels)
        assert isinstance(fit, Fit)
        points = fit.representation(known.features)
        scanned = np.sort(_sample(known.unlabelled, MOST_SCANNED, rng))
        leads = _leads(fit.scores(points[scanned]))
        doubtful = scanned[np.argsort(leads + 1e-6 * rng.random(len(leads)))[:CANDIDATES]]
        candidates = _distinct(doubtful, points, rng)
        targets = _sample(known.pool.order, TARGETS, rng)

        def doubt(items: Ints, sharp: float) -> Floats:
            return np.exp(-sharp * _leads(fit.scores(points[items])))  # type: ignore[no-any-return]

        design = VarianceReduction(
            fit.posterior,
            points[candidates],
            fit.noise,
            points[targets],
            stakes=doubt(targets, TS),
            worth=doubt(candidates, CS),
        )
        return cls(candidates, targets, design)

    @classmethod
    def _by_stand_in(cls, known: Known) -> "Shortlist":
        rng, chances = known.random(), probabilities(known.weights)
        basis = _basis(known.pool, not isinstance(known.model, Logistic))
        points, familiarity = basis.points, basis.familiarity(known.labelled)
        evidence = familiarity * likelihoods(chances) + (1 - familiarity)
        doubtful = _most_doubtful(known.unlabelled, lead(evidence), rng)
        candidates = _distinct(_sample(doubtful, MOST_CANDIDATES, rng), points, rng)
        targets = _sample(known.pool.order, MOST_TARGETS, rng)

        # A model with few labels is too sure of itself, and with one class it knows nothing.
        maturity = known.labels / (known.labels + 1) * (len(set(known.answers.tolist())) > 1)

        def weighed(items: Ints) -> tuple[Floats, Floats]:
            trust = maturity * familiarity[items]
            hedged = trust * chances[:, items] + (1 - trust) / known.classes
            return points[items], information(hedged)

        at_stake = points[targets], stakes(evidence[:, targets])
        design = OptimalDesign(*weighed(known.labelled), *weighed(candidates), *at_stake)
        return cls(candidates, targets, design)


def _leads(scores: Floats) -> Floats:
    """How far each point's best score is ahead of the next. With one class, it is not."""
    ranked = np.sort(scores, axis=0)[-2:]
    return ranked[-1] - ranked[0]  # type: ignore[no-any-return]


@remembered
def _basis(pool: Pool, curved: bool) -> Basis:
    return Basis.of(pool.features, curved, pool.random(Stream.PREPARATION))


def _most_doubtful(items: Ints, leads: Floats, rng: np.random.Generator) -> Ints:
    wanted = max(math.ceil(DOUBTFUL_SHARE * len(items)), FEWEST_CANDIDATES)
    if len(items) <= wanted:
        return items
    jittered = leads[items] + 1e-9 * rng.random(len(items))  # Until a second class, all tie.
    return items[np.argpartition(jittered, wanted)[:wanted]]


def _distinct(items: Ints, points: Floats, rng: np.random.Generator) -> Ints:
    """One of any identical rows, which a random direction tells from all others."""
    along = points[items] @ rng.random(points.shape[1])
    return items[np.unique(along.round(10), return_index=True)[1]]


def _sample(items: Ints, most: int, rng: np.random.Generator) -> Ints:
    return rng.choice(items, min(len(items), most), replace=False)
