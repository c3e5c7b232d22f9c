"""How often a rater's label equals the one that follows from the other raters' mean."""

from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Ints, numbered
from alcurio_gui.data.dataset import UNLABELLED, Votes
from alcurio_gui.data.margin import ROUNDING, Scale, training_classes
from alcurio_gui.errors import AlcurioError


class Agreement(NamedTuple):
    """In how many cases a rater's label equals the other raters'."""

    equal: int
    cases: int  # where both the rater and the others give a label

    @property
    def share(self) -> float:
        return self.equal / self.cases if self.cases else np.nan


class Reliability:
    """Leaves out each rater in turn, and pools the cases. A margin then costs O(n log n)."""

    def __init__(self, votes: Votes, scale: Scale) -> None:
        raters = numbered(votes.raters)
        if not raters.any():
            raise AlcurioError("There is a single rater, and agreement needs at least two.")
        others = np.bincount(votes.items)[votes.items] - 1
        if not (shared := others > 0).any():
            raise AlcurioError("No item has two raters, so there is no agreement to measure.")
        rest = (np.bincount(votes.items, votes.values)[votes.items] - votes.values)[shared]
        own, theirs = scale.offsets(votes.values[shared]), scale.offsets(rest / others[shared])
        self._own_values, own_ranks = np.unique(own, return_inverse=True)
        self._their_values, their_ranks = np.unique(theirs, return_inverse=True)
        # On a scale of a few steps most ratings repeat, so each distinct case is kept once.
        shape = raters.max() + 1, len(self._own_values), len(self._their_values)
        cases = np.ravel_multi_index((raters[shared], own_ranks, their_ranks), shape)
        cases, self._weights = np.unique(cases, return_counts=True)
        raters, own_ranks, their_ranks = np.unravel_index(cases, shape)
        self._own, self._theirs = self._own_values[own_ranks], self._their_values[their_ranks]
        self._rater_keys = raters * len(self._own_values)
        self._keys = self._rater_keys + own_ranks
        self._starts = raters.searchsorted(raters)
        self._counter = _RangeCounter(their_ranks, self._weights)

    def binary(self, margin: float) -> Agreement:
        """On whether an item is high or low."""
        own, theirs = training_classes(self._own, margin), training_classes(self._theirs, margin)
        weights = self._weights * ((own != UNLABELLED) & (theirs != UNLABELLED))
        return Agreement(int(weights @ (own == theirs)), int(weights.sum()))

    def pairwise(self, margin: float) -> Agreement:
        """On which of two items is higher."""
        gap, values = margin + ROUNDING, self._their_values
        # Cases are sorted by rater and own rating, so those that one is preferred to are a range.
        beaten = self._own_values.searchsorted(self._own - gap)
        ends = self._keys.searchsorted(self._rater_keys + beaten)
        lower, not_higher, every = (
            int(self._weights @ self._counter.below(self._starts, ends, bounds))
            for bounds in (
                values.searchsorted(self._theirs - gap),
                values.searchsorted(self._theirs + gap, "right"),
                np.full(len(ends), len(values)),
            )
        )
        return Agreement(lower, lower + every - not_higher)


class _RangeCounter:
    """A wavelet matrix: the weight of the ranks below a bound in a range, a bit at a time."""

    def __init__(self, ranks: Ints, weights: Ints) -> None:
        self._levels = []
        for bit in reversed(range(int(ranks.max() + 1).bit_length())):
            zero = (ranks >> bit) & 1 == 0
            self._levels.append((bit, np.r_[0, zero.cumsum()], np.r_[0, (weights * zero).cumsum()]))
            order = np.argsort(~zero, kind="stable")
            ranks, weights = ranks[order], weights[order]

    def below(self, starts: Ints, ends: Ints, bounds: Ints) -> Ints:
        """For each range from start to end, the summed weight of the ranks below its bound."""
        total, edges = np.zeros(len(bounds), dtype=np.int64), np.stack([starts, ends])
        for bit, zeros, weights in self._levels:
            one = (bounds >> bit) & 1
            total += one * (weights[edges[1]] - weights[edges[0]])
            before = zeros[edges]
            edges = np.where(one, zeros[-1] + edges - before, before)
        return total
