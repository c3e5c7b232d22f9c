"""How good a model is on a test set."""

import numpy as np

from alcurio_gui.arrays import Bools, Floats, Ints
from alcurio_gui.learn.logspace import all_log_odds, log_odds

_NEGLIGIBLE_TIES = 1e-6  # A share of all pairs that float32 may fail to tell apart.


def roc_area(positives: Floats, negatives: Floats) -> float:
    """The probability that a positive outscores a negative, ties counting half."""
    if len(positives) > len(negatives):  # Look the few up among the many.
        return 1 - roc_area(negatives, positives)
    positives, negatives = np.sort(positives), np.sort(negatives)
    if np.isnan(positives[-1:]).any() or np.isnan(negatives[-1]):  # NaN sorts last.
        raise ValueError("scores that are NaN have no AUC")
    below = negatives.searchsorted(positives)
    tied = negatives.take(below, mode="clip") == positives
    ties = (negatives.searchsorted(positives[tied], "right") - below[tied]).sum()
    return float((below.sum() + ties / 2) / (len(positives) * len(negatives)))


def roc_areas(scores: Floats, is_positive: Bools) -> Floats:
    """`roc_area` for each row of `scores` (rows, items), to within 1e-6.

    Each score becomes an int32 of the same order whose last bit is its class, so one fast sort
    gives the positives' ranks. A row in which many scores tie is left to `roc_area`.
    """
    with np.errstate(over="ignore"):
        rounded = scores.astype(np.float32)
    is_unsure = np.isnan(rounded.max(axis=1))
    keys = rounded.view(np.int32)
    keys ^= (keys >> 31) & 0x7FFFFFFF  # As integers, negative floats run backwards.
    keys &= ~1
    keys |= is_positive
    keys.sort(axis=1)
    positives = np.count_nonzero(is_positive)
    pairs = positives * (len(is_positive) - positives)
    ranks = (keys & 1).astype(float) @ np.arange(len(is_positive), dtype=float)
    wins = ranks - positives * (positives - 1) / 2
    # In a tie the negatives come first, so each tied pair has counted as a win so far.
    last_tied_negative = (keys[:, :-1] ^ keys[:, 1:]) == 1
    for row in np.flatnonzero(last_tied_negative.any(axis=1)):
        tied = keys[row].take(last_tied_negative[row].nonzero()[0])
        start, middle, end = keys[row].searchsorted([tied - 1, tied, tied + 1], "right")
        ties = (middle - start) @ (end - middle)
        wins[row] -= ties / 2
        is_unsure[row] |= ties > _NEGLIGIBLE_TIES * pairs
    areas: Floats = wins / pairs
    for row in np.flatnonzero(is_unsure):
        areas[row] = roc_area(scores[row, is_positive], scores[row, ~is_positive])
    return areas


class Auc:
    """Bondu & Lemaire's measure (§6.4): each class against the rest, weighted by its share."""

    def __init__(self, truth: Ints) -> None:
        self._members = {int(c): truth == c for c in np.flatnonzero(np.bincount(truth))}
        self.is_defined = len(self._members) > 1

    def __call__(self, weights: Floats) -> float:
        """The AUC of `weights`, of shape (classes, test items)."""
        return float(self.each(weights[None])[0])

    def each(self, weights: Floats) -> Floats:
        """The AUC of each of some models' `weights`, of shape (models, classes, test items)."""
        by_class = weights.swapaxes(0, 1)
        if len(by_class) == 2:  # The two classes' curves mirror each other.
            return roc_areas(log_odds(by_class, 1), self._members[1])
        odds = all_log_odds(by_class)
        areas = [roc_areas(odds[c], own) for c, own in self._members.items()]
        shares = [np.count_nonzero(own) / len(own) for own in self._members.values()]
        return np.asarray(sum(map(np.multiply, shares, areas)))


def best_threshold(positives: Floats, negatives: Floats) -> float:
    """The score above which calling an item positive gives the best balanced accuracy."""
    values = np.unique(np.concatenate([positives, negatives]))
    if len(values) < 2:
        return float(values[0])
    missed = np.sort(positives).searchsorted(values[:-1], "right") * len(negatives)
    rejected = np.sort(negatives).searchsorted(values[:-1], "right") * len(positives)
    best = int(np.argmax(rejected - missed))
    return float(values[best : best + 2].mean())


def leader(rows: Floats) -> Ints:
    """The highest row in each column: the hard decision."""
    if len(rows) == 2:
        return np.asarray(rows[1] > rows[0], np.int16)
    return np.asarray(rows.argmax(axis=0))


class HardScores:
    """Balanced accuracy, F1 and accuracy.

    F1 is that of the rare class if there are two, and otherwise the mean over classes.
    """

    def __init__(self, truth: Ints, classes: int, rare: int) -> None:
        self._members = truth == np.arange(classes)[:, None]
        self._sizes, self._rare = self._members.sum(axis=1), rare

    def __call__(self, decided: Ints) -> tuple[Floats, Floats, Floats]:
        """The three scores of each of some models' decisions, of shape (models, test items)."""
        right, called = np.empty((2, len(decided), len(self._members)))
        for label, members in enumerate(self._members):
            calls = decided == label
            right[:, label], called[:, label] = _counts(calls & members), _counts(calls)
        f1, present = 2 * right / np.maximum(self._sizes + called, 1), self._sizes > 0
        return (
            (right / np.maximum(self._sizes, 1)).sum(axis=1) / present.sum(),
            f1[:, self._rare] if len(present) == 2 else (f1 * present).sum(axis=1) / present.sum(),
            right.sum(axis=1) / decided.shape[1],
        )


def _counts(rows: Bools) -> Ints:
    """How many are true in each row. It is several times as fast as summing them."""
    return np.asarray(np.bitwise_count(np.packbits(rows, axis=1)).sum(axis=1))
