"""Lotfian & Busso's choice of features: information gain, then floating forward selection."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Bools, Floats, Ints
from alcurio_gui.interrupts import may_stop
from alcurio_gui.ranking.precision import precision_at, sides

SHORTLIST = 500
RIDGE = 0.1  # per training item, on z-scores
_BINS = 10
_ENDS = (20,)  # The top and the bottom 10%.
# With more items than this, precision is measured only for the few sets of least squared error.
MANY_ITEMS, FINALISTS = 5_000, 4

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
    """The `most` columns of highest information gain, or all if there are no more."""
    if x.shape[1] <= most:
        return np.arange(x.shape[1])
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
    # A row for each feature, then the ratings, then a constant.
    table = np.vstack([x.T, ratings, np.ones(len(x))])
    products = table @ table.T
    folds = [
        _RidgeFold(table, products, *part)
        for part in zip(held_out, scored or held_out, strict=True)
    ]
    finalists = FINALISTS if len(x) > MANY_ITEMS else x.shape[1]
    chosen: list[int] = []
    records: dict[int, tuple[Merit, list[int]]] = {}
    while len(chosen) < most:
        may_stop()
        progress(len(records))
        others = np.setdiff1d(np.arange(x.shape[1]), chosen)
        best, merit = _best(folds, [fold.adding(chosen, others) for fold in folds], finalists)
        chosen = [*chosen, int(others[best])]
        if len(chosen) not in records or merit > records[len(chosen)][0]:
            records[len(chosen)] = merit, chosen
        while len(chosen) > 2:
            worst, merit = _best(folds, [fold.dropping(chosen) for fold in folds], finalists)
            if merit <= records[len(chosen) - 1][0]:
                break
            chosen = chosen[:worst] + chosen[worst + 1 :]
            records[len(chosen)] = merit, chosen
    return records[most][1]


class _Rankers(NamedTuple):
    """Linear rankers, each on the same chosen features and one more of its own."""

    chosen: list[int]
    weights: Floats  # (rankers, chosen)
    extras: Ints  # (rankers,)
    extra_weights: Floats  # (rankers,)


class _RidgeFold:
    """Least squares on the ratings, which is also least squares on all pairs' differences.

    One inverse gives the weights of every set with one feature more, or one fewer. `table` has a
    row for each feature, the ratings and a constant, and `products` is `table @ table.T`.
    """

    def __init__(self, table: Floats, products: Floats, test: Bools, scored: Bools) -> None:
        held, unscored = table.compress(scored, axis=1), table.compress(test & ~scored, axis=1)
        training = products - held @ held.T - unscored @ unscored.T
        items = training[-1, -1]
        means = training[-1] / items
        training -= items * np.outer(means, means)
        self._gram = training[:-2, :-2] + RIDGE * items * np.eye(len(table) - 2)
        self._moments = training[-2, :-2]
        held -= means[:, None]
        self._test, self._sides = held[:-2], sides(held[-2])
        self._test_products = held[:-1] @ held[:-1].T / held.shape[1]

    def adding(self, chosen: list[int], others: Ints) -> _Rankers:
        """A ranker for the chosen features with each of the others."""
        inverse, weights = self._solved(chosen)
        shared = self._gram[:, chosen][others]
        explained = shared @ inverse
        novelty = self._gram[others, others] - np.vecdot(explained, shared)
        slopes = (self._moments[others] - shared @ weights) / novelty
        return _Rankers(chosen, weights - slopes[:, None] * explained, others, slopes)

    def dropping(self, chosen: list[int]) -> _Rankers:
        """A ranker for the chosen features without each of them."""
        inverse, weights = self._solved(chosen)
        without = weights - (weights / inverse.diagonal())[:, None] * inverse
        return _Rankers(chosen, without, np.array(chosen), np.zeros(len(chosen)))

    def errors(self, rankers: _Rankers) -> Floats:
        """Each ranker's mean squared error on the held-out items, without reading those."""
        chosen, weights, extras, slopes = rankers
        products, shared = self._test_products, [*chosen, -1]
        weights = np.column_stack([weights, np.full(len(weights), -1)])  # less the rating
        own = np.vecdot(weights @ products[shared][:, shared], weights)
        mixed = np.vecdot(products[:, shared][extras], weights)
        return np.asarray(own + 2 * slopes * mixed + slopes**2 * products[extras, extras])

    def precisions(self, rankers: _Rankers, some: Ints) -> Floats:
        """The held-out precision of some of the rankers."""
        chosen, weights, extras, slopes = rankers
        scores = weights[some] @ self._test[chosen]
        scores += slopes[some, None] * self._test[extras[some]]
        return precision_at(scores.round(9), self._sides, _ENDS)[:, 0]

    def _solved(self, chosen: list[int]) -> tuple[Floats, Floats]:
        inverse = np.linalg.inv(self._gram[chosen][:, chosen])
        return inverse, inverse @ self._moments[chosen]


def _best(folds: list[_RidgeFold], rankers: list[_Rankers], finalists: int) -> tuple[int, Merit]:
    """The most precise ranker among the `finalists` of least error, and its merit."""
    each_fold = list(zip(folds, rankers, strict=True))
    # Rounded, so that one set reached by two ways cannot seem to beat itself.
    errors = np.mean([fold.errors(its) for fold, its in each_fold], axis=0).round(9)
    some = np.argsort(errors, kind="stable")[:finalists]
    precisions = np.mean([fold.precisions(its, some) for fold, its in each_fold], axis=0).round(9)
    best = int(some[precisions.argmax()])
    return best, (precisions.max(), -errors[best])
