"""Whether a column of numbers is a target written another way.

A measured feature, however strong, varies among items with the same answer. A recoding does not.
Each test takes (items,) arrays with NaN where a value is missing.
"""

import math

import numpy as np

from alcurio_gui.arrays import Bools, Floats, Ints

MOST_CODES = 20  # a column of whole numbers with more values than this is no code for a class
_MOST_TURNS = 2  # a rating's square turns once, and a mark on a band of it also once
_MOST_SLIPS = 0.08  # the share of a copy's variation that may be corrected labels or slips


def suspects(sample: Floats, target: Floats) -> Bools:
    """Which columns of a (rows, columns) sample deserve the tests below. It clears nearly all."""
    order = np.argsort(target)
    sample, target = sample[order], target[order]
    with np.errstate(invalid="ignore", over="ignore"):
        steps = np.diff(sample, axis=0)
        turns = (steps[1:] * steps[:-1] < 0).sum(axis=0)
    tied = steps[np.diff(target) == 0]
    is_steady = (np.abs(tied) > 0).sum(axis=0) <= 0.3 * len(tied)
    if 2 * len(tied) < len(steps):  # a rating on a fine scale
        is_steady = (is_steady & (len(tied) > 0)) | (turns <= len(sample) / 3)
    columns = np.flatnonzero(~is_steady & are_whole(sample))
    by_value = np.argsort(sample[:, columns], axis=0)
    is_same = np.diff(np.take_along_axis(sample[:, columns], by_value, axis=0), axis=0) == 0
    is_steady[columns] = ~(is_same & (np.diff(target[by_value], axis=0) != 0)).any(axis=0)
    return np.asarray(is_steady)


def are_whole(values: Floats) -> Bools:
    """For each column, whether it holds no fraction."""
    return np.asarray(~(values > np.floor(values)).any(axis=0))


def recodes_label(values: Floats, classes: Floats) -> bool:
    """Whether the class fixes the value, as with `is_angry`, or a finer code fixes the class."""
    labelled = ~np.isnan(classes)
    both = labelled & ~np.isnan(values)
    # A cell may be empty by accident, or because of its class, or of its having none.
    views = [both, labelled, np.ones_like(both)] if not both.all() else [both]
    if any(is_fixed_by(values[rows], classes[rows]) for rows in views):
        return True
    values, classes = values[both], classes[both]
    is_code = are_whole(values) and len(np.unique(values)) <= min(MOST_CODES, len(values) / 5)
    return bool(is_code) and is_fixed_by(classes, values, slips=0)


def recodes_rating(values: Floats, ratings: Floats) -> bool:
    """Whether the value is a function of the rating: rescaled, ranked, rounded or cut in bands."""
    rated = ~np.isnan(ratings)
    both = rated & np.isfinite(values)
    ratings = ratings.round(9)  # Equal means differ in their last digits.
    views = [both, rated] if (both != rated).any() else [both]
    if any(is_fixed_by(values[rows], ratings[rows]) for rows in views):
        return True
    values, ratings = values[both], ratings[both]
    if len(values) < 8 or np.ptp(values) == 0 or np.ptp(ratings) == 0:
        return False
    # Either may have been rounded after the other was computed from it.
    if abs(np.corrcoef(values / np.abs(values).max(), ratings)[0, 1]) > 0.999:
        return True
    return _is_curve_of(values, ratings)


def is_fixed_by(values: Floats, groups: Floats, slips: float = _MOST_SLIPS) -> bool:
    """Whether items of one group have one value, and too many do for that to be chance."""
    value, group = _codes(values), _codes(groups)
    counts, sizes = np.bincount(value), np.bincount(group)
    if len(counts) < 2:
        return False
    pairs, together = np.unique(group * len(counts) + value, return_counts=True)
    usual = np.zeros(len(sizes), dtype=int)
    np.maximum.at(usual, pairs // len(counts), together)
    # A group's first item agrees with itself, and the commonest value agrees with most items.
    telling = min(len(value) - len(sizes), len(value) - counts.max())
    if (odd := len(value) - usual.sum()) > slips * telling:
        return False
    if not odd and len(sizes) <= MOST_CODES and len(value) >= max(2 * len(sizes), len(sizes) + 4):
        return True
    # The log of how unlikely each item is to repeat its group's value, summed over the items.
    surprise = -np.log(counts / len(value))[pairs % len(counts)]
    return bool((surprise * (together - 1)).sum() > 15)


def _is_curve_of(values: Floats, ratings: Floats) -> bool:
    """Whether the values, in the ratings' order, rise or fall with only a turn or two."""
    order = np.argsort(ratings)
    steps = np.diff(values[order])
    if (steps[np.diff(ratings[order]) == 0] != 0).any():
        return False
    turns = np.count_nonzero(np.diff(np.sign(steps[steps != 0])))
    if turns > _MOST_TURNS:
        return False
    # The log of how many orders the values have, against how many of them turn so seldom: such
    # an order is fixed by how each value's items are shared among its rises and falls.
    sizes, how_many = np.unique(np.bincount(_codes(values)), return_counts=True)
    orders = math.lgamma(len(values) + 1) - how_many @ [math.lgamma(size + 1) for size in sizes]
    smooth = how_many @ [math.log(math.comb(size + turns, turns)) for size in sizes]
    return bool(orders - smooth > 9)


def are_probabilities(block: Floats, classes: Floats) -> bool:
    """Whether (items, classes) columns sum to 1, and each is highest for a class of its own."""
    rows = ~np.isnan(classes) & ~np.isnan(block).any(axis=1)
    block, codes = block[rows], _codes(classes[rows])
    if len(block) < 10 or np.abs(block.sum(axis=1) - 1).max() > 0.006 * block.shape[1]:
        return False
    means = np.array([np.bincount(codes, column) for column in block.T]) / np.bincount(codes)
    return len(set(means.argmax(axis=1))) > 0.75 * len(means)


def _codes(values: Floats) -> Ints:
    """A number from 0 for each distinct value, and one for NaN."""
    return np.unique(values, return_inverse=True)[1]
