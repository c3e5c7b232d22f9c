"""Where to cut a zone (Bondu & Lemaire, §2.2 and §6.3).

The best cut leaves the least variance in the sub-model's predictions on its two sides, and a fair
share of the labelled items on each. Sorting and prefix sums find it in O(d·n·log n). A histogram
of each feature first rules out most of them, so that only a few are sorted.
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
_FEW_CELLS = 2_000  # Up to here, sorting every feature is quicker than ruling some out.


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
    """The score of every cut along some features: arrays of shape (features, items − 1)."""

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


def _chunks(points: Floats) -> Iterator[tuple[slice, Floats]]:
    """A few features at a time: which they are, and their values, of shape (features, items)."""
    width = max(_CHUNK_CELLS // len(points), 1)
    for start in range(0, points.shape[1], width):
        may_stop()
        part = slice(start, start + width)
        yield part, np.ascontiguousarray(points.T[part])


def gaps(points: Floats) -> Iterator[tuple[slice, Ints, Floats, Floats]]:
    """A few features at a time: the items' order along each, and the values around each gap."""
    for part, columns in _chunks(points):
        order = columns.argsort(axis=1)
        ordered = columns.take(order + np.arange(0, columns.size, len(points))[:, None])
        yield part, order, ordered[:, :-1], ordered[:, 1:]


def _deviations(predictions: Floats) -> Floats:
    """From the mean prediction, of shape (classes, items). Of two classes, one stands for both."""
    centred: Floats = predictions - predictions.mean(axis=1, keepdims=True)
    return centred[:1] * math.sqrt(2) if len(centred) == 2 else centred


def _leverage(left: Floats | Ints, size: int) -> Floats:
    """If the `left` items' deviations sum to s, the cut removes s² × this from the variance."""
    return size / (left * (size - left))


def _allowed_range(labelled: Floats, balance: float) -> tuple[Floats, Floats]:
    """For each feature, the two values between which a cut leaves enough labels on both sides."""
    least = max(math.ceil(balance * len(labelled) - 1e-9), 1)
    ordered = np.sort(labelled.T, axis=1)
    return ordered[:, least - 1, None], ordered[:, -least, None]


def profiles(
    points: Floats, labelled: Floats, predictions: Floats, balance: float
) -> Iterator[Profile]:
    """Score every cut of a zone, a few features at a time.

    `points` (items, features) are the zone's pool items, `labelled` those with a label, and
    `predictions` (classes, items) the sub-model's probabilities.
    """
    deviations, total = _deviations(predictions), variance(predictions)
    leverage = _leverage(np.arange(1, len(points)), len(points))
    low, high = _allowed_range(labelled, balance)
    for part, order, below, above in gaps(points):
        removed = sum(row.take(order).cumsum(axis=1)[:, :-1] ** 2 for row in deviations) * leverage
        allowed = (below >= low[part]) & (above <= high[part])
        yield Profile(below, above, total - removed, allowed & (below < above))


def most_removable(points: Floats, labelled: Floats, predictions: Floats, balance: float) -> Floats:
    """For each feature, an upper bound on the variance that an allowed cut along it removes.

    The allowed range is divided into bins. The deviations' running sum is known at a bin's edges,
    and inside the bin it can stray from them only by the length of the bin's own deviations.
    The arguments are those of `profiles`.
    """
    size, deviations = len(points), _deviations(predictions)
    bins, (low, high) = math.isqrt(size) + 1, _allowed_range(labelled, balance)
    scales = (bins - 0.5) / np.maximum(high - low, 1e-150)
    lengths = np.linalg.norm(deviations, axis=0)
    bounds, weights = np.empty(points.shape[1]), None
    for part, columns in _chunks(points):
        if weights is None:
            weights = np.tile(np.vstack([lengths, deviations]), len(columns))
        # Each feature has one more bin at either end, for the items outside its allowed range.
        places = columns - low[part]
        places *= scales[part]
        places.clip(-1, bins, out=places)
        places += 1 + (bins + 2) * np.arange(len(columns))[:, None]
        cells, count = places.astype(np.intp).ravel(), len(columns) * (bins + 2)
        tallies = [np.bincount(cells, row, count) for row in (None, *weights[:, : len(cells)])]
        by_bin = np.reshape(tallies, (len(tallies), len(columns), bins + 2))
        left = by_bin[0, :, :-1].cumsum(axis=1)
        at_edges = np.linalg.norm(by_bin[2:, :, :-1].cumsum(axis=2), axis=0)
        farthest = (at_edges[:, :-1] + at_edges[:, 1:] + by_bin[1, :, 1:-1]) / 2
        leverage = _leverage(left.clip(1, size - 1), size)
        bounds[part] = (farthest**2 * np.maximum(leverage[:, :-1], leverage[:, 1:])).max(axis=1)
    return bounds


def survey(points: Floats, labelled: Floats, predictions: Floats, balance: float) -> Survey:
    """The paper's measure. The arguments are those of `profiles`."""
    return Survey(VARIANCE, variance(predictions), profiles(points, labelled, predictions, balance))


def best_cut(
    points: Floats, labelled: Floats, predictions: Floats, balance: float, tie_break: float
) -> Place | None:
    """The best allowed cut, if there is one. `tie_break`, in [0, 1), chooses among equals."""
    if len(labelled) < 2 or len(points) < 2:
        return None
    flat = np.ptp(predictions, axis=1).max() < FLAT

    def best_along(features: Ints) -> Place | None:
        some = points.T[features].T
        cuts = survey(some, labelled[:, features], predictions, balance)
        place = best_of(cuts, tie_break, some if flat else None)
        return place and place._replace(feature=int(features[place.feature]))

    if points.size <= _FEW_CELLS:
        return best_along(np.arange(points.shape[1]))
    # Try the most promising feature, and then all that could match it.
    if flat:
        promise = np.concatenate([columns.std(axis=1) for _, columns in _chunks(points)])
    else:
        promise = most_removable(points, labelled, predictions, balance)
    low, high = _allowed_range(labelled, balance)
    if not len(features := np.flatnonzero(low < high)):
        return None
    first = features[promise[features].argmax()]
    if place := best_along(first[None]):
        reached = promise[first] if flat else place.uncut_variance - place.variance
        rounding = 1e-9 * (reached if flat else place.uncut_variance)
        features = features[promise[features] >= reached - rounding]
    return best_along(features) if len(features) > 1 else place


def best_of(cuts: Survey, tie_break: float, to_halve: Floats | None = None) -> Place | None:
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
    feature = int(tied[int(tie_break * len(tied))])
    score = max(variances[feature], 0.0)
    return Place(feature, values[feature], score, cuts.uncut, flat, len(tied), cuts.measure)
