"""Precision at K: how many of the items at the two ends of a ranking belong there."""

from collections.abc import Sequence

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.margin import ROUNDING
from alcurio_gui.errors import AlcurioError

KS = tuple(range(10, 101, 10))
TOO_FEW = (
    "On one side of a split all the ratings are the same, so there is nothing to order. "
    "More speakers, or more rated items of each, are needed."
)


def sides(ratings: Floats) -> Ints:
    """1 above the median, −1 below it, and 0 on it, unless the median is an end of the scale."""
    offsets = ratings - np.median(ratings)
    above, below = offsets > ROUNDING, offsets < -ROUNDING
    return np.select([above, below], [1, -1], int(below.any()) - int(above.any()))


def precision_at(scores: Floats, side: Ints, ks: Sequence[int] = KS) -> Floats:
    """P@K of rankings (..., items) for each percentage in `ks`, of shape (..., ks).

    Items on the median are dropped. That can leave more on one side than on the other, so each end
    takes K% of its own side's count and the two ends weigh the same: a perfect ranking then scores
    1, and chance 0.5.
    """
    if not side.min() < 0 < side.max():
        raise AlcurioError(TOO_FEW)
    high, low = (np.sort(scores.take(np.flatnonzero(side == end), axis=-1)) for end in (1, -1))
    top = _at_the_top(high, low, ks)
    return (top + _at_the_top(-low[..., ::-1], -high[..., ::-1], ks)) / 2


def _at_the_top(right: Floats, wrong: Floats, ks: Sequence[int]) -> Floats:
    """The precision at the top, from the rising scores of items that belong there and of others.

    Tied items share the places that are left for them.
    """
    counts = [-(-k * right.shape[-1] // 100) for k in ks]
    leading = np.concatenate([right[..., -max(counts) :], wrong[..., -max(counts) :]], axis=-1)
    leading.sort()
    shares = []
    for taken in counts:
        last = leading[..., -taken, None]
        places = taken - (leading[..., -taken:] > last).sum(-1)
        tied = (right == last).sum(-1)
        shared = tied / (tied + (wrong == last).sum(-1))
        shares.append(((right[..., -taken:] > last).sum(-1) + places * shared) / taken)
    return np.stack(shares, axis=-1)
