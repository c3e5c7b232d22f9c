"""Where to cut a zone (Bondu & Lemaire, §2.2 and §6.3).

The best cut leaves the least variance in the sub-model's predictions on its two sides, and a fair
share of the labelled items on each. Sorting and prefix sums find it in O(d·n·log n).
"""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from alcurio_gui.arrays import Bools, Floats, Ints
from alcurio_gui.interrupts import may_stop

FLAT = 1e-9  # Predictions that span less than this give no reason to prefer any cut.
VARIANCE = "variance"
_CHUNK_CELLS = 1 << 15


class Place(NamedTuple):
    """A cut. Items whose `feature` is at most `value` go left."""

    feature: int
    value: float
    variance: float  # summed over the two sides
    uncut_variance: float
    flat: bool  # all cuts tied, so this is the widest feature, near its median
    ties: int = 1  # how many cuts were as good
    measure: str = VARIANCE  # what the two variances are, if another measure stands in their place


class Profile(NamedTuple):
    """Every cut along some features: arrays of shape (features, items − 1)."""

    below: Floats  # the values on either side of each cut
    above: Floats
    variances: Floats
    allowed: Bools

    @property
    def values(self) -> Floats:
        """The midpoints, kept under the upper value where the two are neighbouring floats."""
        middle = (self.below + self.above) / 2
        return np.where(middle < self.above, middle, self.below)

    def at(self, index: Any) -> "Profile":
        """Some of its features, or some of its cuts."""
        return Profile(*(array[index] for array in self))


class Survey(NamedTuple):
    """How every cut of a zone scores by some measure, and how the zone does uncut."""

    measure: str
    uncut: float
    profiles: Iterable[Profile]


def variance(predictions: Floats) -> float:
    """The summed squared deviation from the mean, over all class probabilities."""
    return float(predictions.var(axis=1).sum() * predictions.shape[1])


def gaps(points: Floats) -> Iterator[tuple[slice, Ints, Floats, Floats]]:
    """A few features at a time: the items' order along each, and the values around each gap."""
    width = max(_CHUNK_CELLS // len(points), 1)
    for start in range(0, points.shape[1], width):
        may_stop()
        part = slice(start, start + width)
        columns = np.ascontiguousarray(points.T[part])
        ordered = np.sort(columns, axis=1)
        yield part, columns.argsort(axis=1), ordered[:, :-1], ordered[:, 1:]


def profiles(
    points: Floats, labelled: Floats, predictions: Floats, balance: float
) -> Iterator[Profile]:
    """Score every cut of a zone, a few features at a time.

    `points` (items, features) are the zone's pool items, `labelled` those with a label, and
    `predictions` (classes, items) the sub-model's probabilities.
    """
    size = len(points)
    centred = predictions - predictions.mean(axis=1, keepdims=True)
    if len(centred) == 2:  # One class mirrors the other.
        centred = centred[:1] * math.sqrt(2)
    # If the left side's deviations sum to s, cutting removes s²/left + s²/right of the variance.
    left = np.arange(1, size)
    leverage = size / (left * (size - left))
    total = variance(predictions)
    least = max(math.ceil(balance * len(labelled) - 1e-9), 1)
    marks = np.sort(labelled.T, axis=1)
    for part, order, below, above in gaps(points):
        removed = sum(row.take(order).cumsum(axis=1)[:, :-1] ** 2 for row in centred) * leverage
        allowed = (below >= marks[part, least - 1, None]) & (above <= marks[part, -least, None])
        yield Profile(below, above, total - removed, allowed & (below < above))


def survey(points: Floats, labelled: Floats, predictions: Floats, balance: float) -> Survey:
    """The paper's measure. The arguments are those of `profiles`."""
    return Survey(VARIANCE, variance(predictions), profiles(points, labelled, predictions, balance))


def best_cut(
    points: Floats, labelled: Floats, predictions: Floats, balance: float, luck: float
) -> Place | None:
    """The best allowed cut, if there is one. `luck`, in [0, 1), settles ties."""
    if len(labelled) < 2:
        return None
    flat = np.ptp(predictions, axis=1).max() < FLAT
    return best_of(survey(points, labelled, predictions, balance), luck, points if flat else None)


def best_of(cuts: Survey, luck: float, to_halve: Floats | None = None) -> Place | None:
    """The allowed cut that scores least; given points to halve, that of their widest feature."""
    values: list[float] = []  # The best of each feature.
    variances: list[float] = []
    for profile in cuts.profiles:
        if to_halve is None:
            costs = profile.variances
        else:
            columns = to_halve.T[len(values) : len(values) + len(profile.below)]
            costs = np.abs(profile.values - np.median(columns, axis=1, keepdims=True))
        best = np.arange(len(costs)), np.where(profile.allowed, costs, np.inf).argmin(axis=1)
        winners = profile.at(best)
        values += winners.values.tolist()
        variances += np.where(winners.allowed, winners.variances, np.inf).tolist()
    possible = np.isfinite(variances)
    if not possible.any():
        return None
    flat = to_halve is not None
    costs = np.where(possible, variances if to_halve is None else -to_halve.std(axis=0), np.inf)
    tied = np.flatnonzero(costs <= costs.min() + 1e-12 * (abs(costs.min()) if flat else cuts.uncut))
    feature = int(tied[int(luck * len(tied))])
    left = max(variances[feature], 0.0)
    return Place(feature, values[feature], left, cuts.uncut, flat, len(tied), cuts.measure)
