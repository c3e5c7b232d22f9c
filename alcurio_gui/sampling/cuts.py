"""Where to cut a zone (Bondu & Lemaire, §2.2 and §6.3).

The best cut leaves the least variance in the sub-model's predictions on its two sides, and a fair
share of the labelled items on each. Sorting and prefix sums find it in O(d·n·log n).
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Bools, Floats
from alcurio_gui.interrupts import may_stop

FLAT = 1e-9  # Predictions that span less than this give no reason to prefer any cut.
_CHUNK_CELLS = 1 << 15


class Place(NamedTuple):
    """A cut. Items whose `feature` is at most `value` go left."""

    feature: int
    value: float
    variance: float  # summed over the two sides
    uncut_variance: float
    flat: bool  # all cuts tied, so this is the widest feature, near its median
    ties: int = 1  # how many cuts were as good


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


def variance(predictions: Floats) -> float:
    """The summed squared deviation from the mean, over all class probabilities."""
    return float(predictions.var(axis=1).sum() * predictions.shape[1])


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
    width = max(_CHUNK_CELLS // size, 1)
    for start in range(0, points.shape[1], width):
        may_stop()
        part = slice(start, start + width)
        columns = np.ascontiguousarray(points.T[part])
        order = columns.argsort(axis=1)
        ordered = np.sort(columns, axis=1)
        below, above = ordered[:, :-1], ordered[:, 1:]
        removed = sum(row.take(order).cumsum(axis=1)[:, :-1] ** 2 for row in centred) * leverage
        allowed = (below >= marks[part, least - 1, None]) & (above <= marks[part, -least, None])
        yield Profile(below, above, total - removed, allowed & (below < above))


def best_cut(
    points: Floats, labelled: Floats, predictions: Floats, balance: float, luck: float
) -> Place | None:
    """The best allowed cut, if there is one. `luck`, in [0, 1), settles ties."""
    if len(labelled) < 2:
        return None
    total = variance(predictions)
    flat = bool(np.ptp(predictions, axis=1).max() < FLAT)
    values: list[float] = []  # The best of each feature.
    variances: list[float] = []
    for profile in profiles(points, labelled, predictions, balance):
        if flat:
            medians = np.median(points.T[len(values) : len(values) + len(profile.below)], axis=1)
            costs = np.abs(profile.values - medians[:, None])
        else:
            costs = profile.variances
        best = np.arange(len(costs)), np.where(profile.allowed, costs, np.inf).argmin(axis=1)
        winners = Profile(*(array[best] for array in profile))
        values += winners.values.tolist()
        variances += np.where(winners.allowed, winners.variances, np.inf).tolist()
    possible = np.isfinite(variances)
    if not possible.any():
        return None
    costs = np.where(possible, -points.std(axis=0) if flat else variances, np.inf)
    tied = np.flatnonzero(costs <= costs.min() + 1e-12 * (abs(costs.min()) if flat else total))
    feature = int(tied[int(luck * len(tied))])
    return Place(feature, values[feature], max(variances[feature], 0.0), total, flat, len(tied))
