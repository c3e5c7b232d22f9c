"""Lotfian & Busso's choice of features: information gain, then floating forward selection."""

from collections.abc import Callable, Sequence

import numpy as np

from alcurio_gui.arrays import Bools, Floats, Ints
from alcurio_gui.interrupts import may_stop
from alcurio_gui.ranking.precision import precision_at, sides

SHORTLIST = 500
RIDGE = 0.1  # per training item, on z-scores
_BINS = 10
_ENDS = (20,)  # The top and the bottom 10%.

Merit = tuple[float, float]  # precision, and minus the squared error to break its many ties


def information_gain(x: Floats, high: Bools) -> Floats:
    """The bits that each feature, cut into bins of equal frequency, tells about the class."""
    gains = np.empty(x.shape[1])
    for start in range(0, x.shape[1], SHORTLIST):
        may_stop()
        block = x[:, start : start + SHORTLIST]
        edges = np.quantile(block, np.arange(1, _BINS) / _BINS, axis=0)
        cells = sum(block > edge for edge in edges) + _BINS * np.arange(block.shape[1])
        size = _BINS * block.shape[1]
        counts = np.stack([np.bincount(cells[side].ravel(), None, size) for side in (~high, high)])
        joint = counts.reshape(2, -1, _BINS) / len(x)
        apart = joint.sum(axis=0) * joint.sum(axis=2, keepdims=True)
        ratios = np.divide(joint, apart, out=np.ones_like(joint), where=joint > 0)
        gains[start : start + SHORTLIST] = (joint * np.log2(ratios)).sum(axis=(0, 2))
    return gains


def shortlist(x: Floats, high: Bools, most: int = SHORTLIST) -> Ints:
    """The columns of highest information gain, best first."""
    return np.argsort(-information_gain(x, high), kind="stable")[:most]


def floating_selection(
    x: Floats,
    ratings: Floats,
    held_out: Sequence[Bools],
    most: int,
    progress: Callable[[int], None] = lambda _: None,
    scored: Sequence[Bools] = (),
) -> list[int]:
    """Add the best feature, then drop any whose loss beats the best set of that size so far.

    This is Pudil's search. A set is judged by a ridge ranker's precision on each `held_out` part,
    or on those of its items that `scored` gives.
    """
    folds = [
        _RidgeFold(x, ratings, *part) for part in zip(held_out, scored or held_out, strict=True)
    ]
    chosen: list[int] = []
    records: dict[int, tuple[Merit, list[int]]] = {}
    while len(chosen) < most:
        may_stop()
        progress(len(records))
        others = np.setdiff1d(np.arange(x.shape[1]), chosen)
        best, merit = _best([fold.adding(chosen, others) for fold in folds])
        chosen = [*chosen, int(others[best])]
        if len(chosen) not in records or merit > records[len(chosen)][0]:
            records[len(chosen)] = merit, chosen
        while len(chosen) > 2:
            worst, merit = _best([fold.dropping(chosen) for fold in folds])
            if merit <= records[len(chosen) - 1][0]:
                break
            chosen = chosen[:worst] + chosen[worst + 1 :]
            records[len(chosen)] = merit, chosen
    return records[most][1]


def _best(merits: Sequence[Floats]) -> tuple[int, Merit]:
    # Rounded, so that one set reached by two ways cannot seem to beat itself.
    precision, fit = np.mean(merits, axis=0).round(9)
    best = int(np.lexsort((-fit, -precision))[0])
    return best, (precision[best], fit[best])


class _RidgeFold:
    """Least squares on the ratings, which is also least squares on all pairs' differences.

    One inverse gives the held-out scores of every set with one feature more, or one fewer.
    """

    def __init__(self, x: Floats, ratings: Floats, test: Bools, scored: Bools) -> None:
        x, ratings = x - x[~test].mean(axis=0), ratings - ratings[~test].mean()
        train = x[~test]
        self._gram = train.T @ train + RIDGE * len(train) * np.eye(x.shape[1])
        self._moments = ratings[~test] @ train
        self._test, self._truth = np.ascontiguousarray(x[scored].T), ratings[scored]
        self._sides = sides(self._truth)

    def adding(self, chosen: list[int], others: Ints) -> Floats:
        inverse, weights = self._solved(chosen)
        shared = self._gram[others][:, chosen]
        explained = shared @ inverse
        novelty = self._gram[others, others] - (explained * shared).sum(axis=1)
        slopes = (self._moments[others] - shared @ weights) / novelty
        rests = self._test[others] - explained @ self._test[chosen]
        return self._merits(weights @ self._test[chosen] + slopes[:, None] * rests)

    def dropping(self, chosen: list[int]) -> Floats:
        inverse, weights = self._solved(chosen)
        without = weights - (weights / inverse.diagonal())[:, None] * inverse
        return self._merits(without @ self._test[chosen])

    def _solved(self, chosen: list[int]) -> tuple[Floats, Floats]:
        inverse = np.linalg.inv(self._gram[chosen][:, chosen])
        return inverse, inverse @ self._moments[chosen]

    def _merits(self, scores: Floats) -> Floats:
        errors = np.square(scores - self._truth).mean(axis=1)
        return np.stack([precision_at(scores.round(9), self._sides, _ENDS)[:, 0], -errors])
