"""Krippendorff's α: 1 for perfect agreement, and 0 for no more than chance would give."""

from typing import Literal, NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints

Level = Literal["nominal", "ordinal", "interval"]


class Alpha(NamedTuple):
    value: float | None  # None without a shared item, or if every answer is the same
    interval: tuple[float, float] | None  # 95%; None on too few items
    items: int  # with two or more answers; no other item counts


def alpha(items: Ints, values: Floats, level: Level) -> Alpha:
    """The agreement between answers, where `values[i]` was given to item `items[i]`.

    The interval is the jackknife's over items, on the logarithm of 1 - α.
    """
    _, items, sizes = np.unique(items, return_inverse=True, return_counts=True)
    is_shared = sizes[items] > 1
    items, sizes = np.unique(items[is_shared], return_inverse=True)[1], sizes[sizes > 1]
    distinct, codes, counts = np.unique(values[is_shared], return_inverse=True, return_counts=True)
    if len(distinct) < 2:
        return Alpha(None, None, len(sizes))
    if level == "nominal":
        within, among, without = _mismatches(items, codes, sizes)
    else:  # The ordinal distance between two values is that between their mean ranks.
        places = counts.cumsum() - counts / 2 if level == "ordinal" else distinct
        within, among, without = _squares(items, places[codes], sizes)
    observed, answers = within / (sizes - 1), len(items)
    ratio = float((answers - 1) * observed.sum() / among)
    if len(sizes) < 3 or (without <= 1e-9 * among).any():
        return Alpha(1 - ratio, None, len(sizes))
    if ratio < 1e-12:  # The rule of three: up to 3 items in n could have differed, unseen.
        by_chance = 1 - (counts**2).sum() / answers**2
        return Alpha(1.0, (max(float(1 - 3 / len(sizes) / by_chance), -1.0), 1.0), len(sizes))
    ratios = (answers - sizes - 1) * (observed.sum() - observed) / without
    low, high = _interval(ratio, ratios)
    if observed.all():  # Likewise, up to 3 in n could have agreed.
        high = max(high, 1 - ratio * (1 - 3 / len(sizes)))
    return Alpha(1 - ratio, (low, high), len(sizes))


def _mismatches(items: Ints, codes: Ints, sizes: Ints) -> tuple[Floats, float, Floats]:
    """The ordered pairs of unlike answers: in each item, among all, and among all but each item."""
    totals = np.bincount(codes).astype(float)
    _, cells, counts = np.unique(
        items * len(totals) + codes, return_inverse=True, return_counts=True
    )
    alike, with_any = np.bincount(items, counts[cells]), np.bincount(items, totals[codes])
    all_alike = float(totals @ totals)
    without = (len(items) - sizes) ** 2.0 - (all_alike - 2 * with_any + alike)
    return sizes**2.0 - alike, len(items) ** 2 - all_alike, without


def _squares(items: Ints, values: Floats, sizes: Ints) -> tuple[Floats, float, Floats]:
    """As `_mismatches`, for half the sum of the squared differences."""
    values = values - values.mean()
    sums, squares = np.bincount(items, values), np.bincount(items, values**2)
    without = (len(items) - sizes) * (squares.sum() - squares) - sums**2.0
    return np.maximum(sizes * squares - sums**2.0, 0), len(items) * float(squares.sum()), without


def _interval(ratio: float, left_out: Floats) -> tuple[float, float]:
    from scipy.special import stdtrit

    error = np.sqrt((len(left_out) - 1) * left_out.var())
    factor = float(np.exp(min(stdtrit(len(left_out) - 1, 0.975) * error / ratio, 30)))
    return min(max(1 - ratio * factor, -1.0), 1 - ratio), 1 - ratio / factor
