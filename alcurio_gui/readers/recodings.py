"""Whether a column of numbers is a target written another way.

A measured feature, however strong, varies among items with the same answer. A recoding does not.
Each test takes (items,) arrays with NaN where a value is missing.

Few items may agree by chance. So the tests weigh the evidence, which is minus the log of the
probability of such agreement, against what `needed_evidence` asks for.
"""

import math

import numpy as np

from alcurio_gui.arrays import Bools, Floats, Ints

MOST_CODES = 20  # a column of whole numbers with more values than this is no code for a class
_MOST_TURNS = 2  # a rating's square turns once, and a mark on a band of it also once
_MOST_SLIPS = 0.08  # the share of a copy's variation that may be corrected labels or slips


def needed_evidence(columns: int) -> float:
    """So much that chance gives it to one of a table's columns in about one table of twenty."""
    return math.log(20 * columns)


def suspects(sample: Floats, target: Floats) -> Bools:
    """(columns,) whether each column of a (rows, columns) sample deserves the tests below.

    One does if items with the same target mostly have the same value, if it follows a fine rating
    with few turns, or if each of its whole values goes with one target. This clears nearly all.
    """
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


def recodes_label(values: Floats, classes: Floats, needed: float) -> bool:
    """Whether the class fixes the value, as with `is_angry`, or a finer code fixes the class."""
    labelled = ~np.isnan(classes)
    both = labelled & ~np.isnan(values)
    # A cell may be empty by accident, or because of its class, or of its having none.
    for rows in [both] if both.all() else [both, labelled, np.ones_like(both)]:
        if is_fixed_by(values[rows], classes[rows], needed):
            return True
        # A small table or a rare class gives little evidence, even for an exact copy.
        if 2 * rows.sum() >= len(rows) and _is_function_of(values[rows], classes[rows]):
            return True
    values, classes = values[both], classes[both]
    are_codes = _are_codes(values) or _are_jumbled(values, classes)
    return are_codes and is_fixed_by(classes, values, needed, exactly=True)


def recodes_rating(values: Floats, ratings: Floats, needed: float) -> bool:
    """Whether the value is a function of the rating: rescaled, ranked, rounded or cut in bands."""
    rated = ~np.isnan(ratings)
    both = rated & np.isfinite(values)
    ratings = ratings.round(9)  # Equal means differ in their last digits.
    views = [both, rated] if (both != rated).any() else [both]
    if any(is_fixed_by(values[rows], ratings[rows], needed) for rows in views):
        return True
    values, ratings = values[both], ratings[both]
    if len(values) < 5 or np.ptp(values) == 0 or np.ptp(ratings) == 0:
        return False
    # Either may have been rounded after the other was computed from it.
    correlation = abs(np.corrcoef(values / np.abs(values).max(), ratings)[0, 1])
    by_chance = max(1 - correlation**2, 0) ** ((len(values) - 2) / 2)
    if correlation > 0.999 and by_chance < math.exp(-needed):
        return True
    return len(values) >= 8 and _is_curve_of(values, ratings, needed)


def is_fixed_by(values: Floats, groups: Floats, needed: float, exactly: bool = False) -> bool:
    """Whether the items of each group have one value, but for a few slips unless `exactly`."""
    value, group = _codes(values), _codes(groups)
    counts, sizes = np.bincount(value), np.bincount(group)
    if len(counts) < 2:
        return False
    pairs, together = np.unique(group * len(counts) + value, return_counts=True)
    with_usual_value = np.zeros(len(sizes), dtype=int)
    np.maximum.at(with_usual_value, pairs // len(counts), together)
    slips = len(value) - with_usual_value.sum()
    # A group's first item agrees with itself, and the commonest value agrees with most items.
    could_differ = min(len(value) - len(sizes), len(value) - counts.max())
    if slips > (0 if exactly else max(_MOST_SLIPS * could_differ, 1)):
        return False
    # Each item that repeats a value within its group counts by how rare that value is.
    evidence = -np.log(counts / len(value))[pairs % len(counts)] @ (together - 1)
    return bool(evidence - slips * math.log(len(value)) > needed)


def _is_function_of(values: Floats, classes: Floats) -> bool:
    """Whether it varies, but never within a class, and at least two items show that."""
    value, group = _codes(values), _codes(classes)
    count = group.max(initial=0) + 1
    if not value.any() or count > MOST_CODES or len(values) < count + 2:
        return False
    return bool(len(np.unique(value * count + group)) == count)


def _are_codes(values: Floats) -> bool:
    """Whether they are a few whole numbers that each recur. Among few items, only small ones."""
    distinct = np.unique(values)
    if not (0 < len(distinct) <= MOST_CODES and are_whole(distinct)):
        return False
    are_small = np.abs(distinct).max() <= MOST_CODES
    return len(values) >= len(distinct) * (2 if are_small else 5)


def _are_jumbled(values: Floats, classes: Floats) -> bool:
    """Whether they are whole numbers along which the class keeps changing, as people's numbers."""
    changes = np.count_nonzero(np.diff(classes[np.argsort(values)]))
    return bool(are_whole(values) and changes > max(len(np.unique(values)) / 4, MOST_CODES / 2))


def _is_curve_of(values: Floats, ratings: Floats, needed: float) -> bool:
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
    return bool(orders - smooth > needed)


def _codes(values: Floats) -> Ints:
    """A number from 0 for each distinct value, and one for NaN."""
    return np.unique(values, return_inverse=True)[1]
