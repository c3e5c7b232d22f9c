"""The pairs that a margin leaves, counted and drawn without listing them."""

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.margin import ROUNDING
from alcurio_gui.errors import AlcurioError


class Pairs:
    """Every pair whose first item is rated more than `margin` above its second."""

    def __init__(self, ratings: Floats, margin: float) -> None:
        self._margin = margin
        self._order = np.argsort(ratings, kind="stable")
        self._sorted = ratings[self._order]
        # In sorted order, the items that one is preferred to are the first so many.
        self._beaten = self._sorted.searchsorted(self._sorted - margin - ROUNDING)
        self.count = int(self._beaten.sum())

    @property
    def items(self) -> int:
        """How many items are in at least one pair."""
        losers = self._beaten.max(initial=0)
        return int(losers + np.count_nonzero(self._beaten[losers:]))

    def require(self) -> None:
        """Refuse a margin that leaves no pair."""
        if not self.count:
            raise AlcurioError(
                f"A margin of {self._margin:g} leaves no pair: the ratings differ by "
                f"at most {np.ptp(self._sorted):.2f}. Lower the margin."
            )

    def sample(self, most: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """The preferred and the other item of `most` different pairs, or of all if fewer."""
        self.require()
        numbers = _distinct(self.count, most, rng)
        ends = self._beaten.cumsum()
        above = ends.searchsorted(numbers, "right")
        return self._order[above], self._order[ends[above] - 1 - numbers]


def _distinct(count: int, most: int, rng: np.random.Generator) -> Ints:
    """Different numbers below `count`. NumPy's `choice` lists them all to draw over a fiftieth."""
    if count <= 2 * most:
        return rng.permutation(count)[:most]
    numbers = np.zeros(0, dtype=int)
    while len(numbers) < most:
        numbers = np.unique(np.r_[numbers, rng.integers(count, size=most)])
    return rng.permutation(numbers)[:most]
