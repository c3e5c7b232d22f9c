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
from alcurio_gui.learn.parzen import Parzen
from alcurio_gui.learn.points import fingerprints, rows_of
from alcurio_gui.learn.posterior import VarianceReduction
from alcurio_gui.sampling.known import Known, Pool, Stream, remembered

# With any model but gp, the candidates are the most doubtful share of the items scanned.
_SCANNED, _DOUBTFUL_SHARE, _FEWEST_CANDIDATES, _TARGETS = 2_000, 0.25, 10, 1_000

# With gp, they are drawn by their doubt to a power, which rises with the labels.
_GP_SCANNED, _GP_CANDIDATES, _GP_TARGETS = 3_000, 150, 300
_LABELS_PER_POWER, _HIGHEST_POWER = 15, 20
_LEAN = 0.3  # How far the rarer of two classes should lead, at most, where doubt is greatest.


class Shortlist(NamedTuple):
    """Candidates from among the doubtful unlabelled items."""

    candidates: Ints
    targets: Ints  # the items whose variance stands for the whole pool's
    design: OptimalDesign | VarianceReduction

    @classmethod
    def of(cls, known: Known) -> "Shortlist":
        """Gains come from the model's own variance if it is `gp`, and else from a `Basis`."""
        if isinstance(known.model, GaussianProcess):
            return cls._by_posterior(known)
        return cls._by_basis(known)

    @classmethod
    def _by_posterior(cls, known: Known) -> "Shortlist":
        rng, fit = known.random(), known.gaussian_fit()
        points = fit.representation(known.features)
        scanned = _sample(known.unlabelled, _GP_SCANNED, rng)
        predicted = fit.probabilities(points[scanned])
        doubts = doubt(predicted)
        counts = np.bincount(known.answers, minlength=known.classes)
        # Typical items teach most at first, and those on a boundary later.
        power = min(1 + known.labels / _LABELS_PER_POWER, _HIGHEST_POWER)
        worth = doubts**power * (1 / (counts + 1) @ predicted) ** 2
        worth /= worth.max(initial=1e-300)
        # Gumbel noise makes this a draw without replacement, in proportion to worth².
        order = np.argsort(-2 * np.log(worth) - rng.gumbel(size=len(worth)))
        drawn = _without_copies(order[:_GP_CANDIDATES], scanned, known.pool)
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
    def _by_basis(cls, known: Known) -> "Shortlist":
        rng, is_open, labelled = known.random(), known.is_open, known.labelled
        basis = _basis(known.pool, not isinstance(known.model, Logistic))
        # The sample includes labelled items, so that it can stand for the whole pool.
        size = min(_SCANNED * len(is_open) // max(int(np.count_nonzero(is_open)), 1), len(is_open))
        items = np.concatenate([rng.choice(len(is_open), size, replace=False), labelled])
        predicted = probabilities(_weights_at(known, items))
        familiarity = basis.familiarity(items, labelled)
        evidence = likelihoods(predicted[:, :size])
        if basis.bumps:
            evidence = 1 + familiarity[:size] * (evidence - 1)

        # These are places in `items`.
        doubtful = _most_doubtful(is_open[items[:size]].nonzero()[0], lead(evidence))
        doubtful = _without_copies(doubtful, items, known.pool)
        weighed = np.concatenate([np.arange(size, len(items)), doubtful])

        # A model with few labels is too sure of itself, and with one class it knows nothing.
        has_two_classes = np.count_nonzero(np.bincount(known.answers)) > 1
        trust = familiarity[weighed] * (known.labels / (known.labels + 1) if has_two_classes else 0)
        hedged = trust * predicted.take(weighed, axis=1) + (1 - trust) / known.classes
        informations = information(hedged)
        candidates, targets = items[doubtful], items[: min(size, _TARGETS)]
        design = OptimalDesign(
            basis.points.take(labelled, axis=0),
            informations[: known.labels],
            basis.points.take(candidates, axis=0),
            informations[known.labels :],
            basis.points.take(targets, axis=0),
            stakes(evidence[:, :_TARGETS]),
        )
        return cls(candidates, targets, design)


def doubt(predicted: Floats) -> Floats:
    """Near 1 where the two likeliest classes are level, and near 0 where one is certain.

    `predicted` holds probabilities of shape (classes, items). If one of the two is much rarer, the
    peak lies a little on its side, so that more of it is asked for.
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


@remembered
def _fingerprints(pool: Pool) -> Ints:
    return fingerprints(pool.features)


def _weights_at(known: Known, items: Ints) -> Floats:
    """The model's log weights, of shape (classes, items). Of a large pool, only these are read."""
    if isinstance(known.model, Parzen) or len(known.features) < 4 * len(items):
        return known.weights.take(items, axis=1)
    return known.learner.fitted(known.labels)(rows_of(known.features, items))


def _most_doubtful(places: Ints, leads: Floats) -> Ints:
    """The places whose lead is least. They come in random order, which settles ties."""
    wanted = max(math.ceil(_DOUBTFUL_SHARE * len(places)), _FEWEST_CANDIDATES)
    return places[leads[places].argpartition(wanted)[:wanted]] if len(places) > wanted else places


def _without_copies(places: Ints, items: Ints, pool: Pool) -> Ints:
    """Some places in `items`, with only the first of any that have the same features."""
    keys = _fingerprints(pool)[items[places]]
    ordered = np.sort(keys)
    if (ordered[1:] != ordered[:-1]).all():
        return places
    return places[np.sort(np.unique(keys, return_index=True)[1])]


def _sample(items: Ints, most: int, rng: np.random.Generator) -> Ints:
    return rng.choice(items, min(len(items), most), replace=False)
