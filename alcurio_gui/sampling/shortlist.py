"""The items that `curiosity-plus` weighs at one position, and what each should teach."""

import math
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.learn.basis import Basis
from alcurio_gui.learn.design import OptimalDesign, information, lead, likelihoods, stakes
from alcurio_gui.learn.gaussian import GaussianProcess
from alcurio_gui.learn.logistic import Logistic
from alcurio_gui.learn.logspace import probabilities
from alcurio_gui.learn.posterior import VarianceReduction
from alcurio_gui.sampling.known import Known, Pool, Stream, remembered

DOUBTFUL_SHARE = 0.25
FEWEST_CANDIDATES = 10
MOST_CANDIDATES = 500
MOST_TARGETS = 1_000

_MOST_SCANNED, _GP_CANDIDATES, _GP_TARGETS = 3_000, 150, 300
_LABELS_PER_FOCUS, _MOST_FOCUS = 15, 20
_LEAN = 0.3  # How far the rarer of two classes should lead, at most, where doubt is greatest.


class Shortlist(NamedTuple):
    """Candidates from among the doubtful unlabelled items."""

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
        rng, fit = known.random(), known.gaussian_fit()
        points = fit.representation(known.features)
        scanned = _sample(known.unlabelled, _MOST_SCANNED, rng)
        predicted = fit.probabilities(points[scanned])
        doubts = doubt(predicted)
        counts = np.bincount(known.answers, minlength=known.classes)
        # Typical items teach most at first, and those on a boundary later.
        focus = min(1 + known.labels / _LABELS_PER_FOCUS, _MOST_FOCUS)
        worth = doubts**focus * (1 / (counts + 1) @ predicted) ** 2
        worth /= worth.max(initial=1e-300)
        # Gumbel noise makes this a draw without replacement, in proportion to worth².
        drawn = np.argsort(-2 * np.log(worth) - rng.gumbel(size=len(worth)))[:_GP_CANDIDATES]
        drawn = drawn[np.isin(scanned[drawn], _distinct(scanned[drawn], points, rng))]
        candidates, targets = scanned[drawn], scanned[:_GP_TARGETS]
        design = VarianceReduction(
            fit.posterior,
            points[candidates],
            fit.noise,
            points[targets],
            stakes=doubts[:_GP_TARGETS],
            worth=worth[drawn],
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


def doubt(predicted: Floats) -> Floats:
    """Near 1 where the two likeliest classes are level, and near 0 where one is certain.

    `predicted` holds probabilities of shape (classes, items). If one of the two is much rarer, the
    peak lies a little on its side, so that more of it is heard.
    """
    if len(predicted) < 2 or not predicted.size:
        return np.ones(predicted.shape[1])
    two = np.argsort(predicted, axis=0)[-2:]
    second, first = np.take_along_axis(predicted, two, axis=0)
    second_share, first_share = predicted.mean(axis=1)[two]
    aim = _LEAN * (second_share - first_share) / (second_share + first_share)
    off = first - second - aim
    return (1 - np.abs(off) / np.where(off > 0, 1 - aim, 1)).clip(1e-6)  # type: ignore[no-any-return]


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
