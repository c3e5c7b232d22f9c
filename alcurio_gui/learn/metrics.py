"""How good a model is on a test set."""

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.learn.logspace import log_odds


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


class Auc:
    """Bondu & Lemaire's measure (§6.4): each class against the rest, weighted by its share."""

    def __init__(self, truth: Ints) -> None:
        self._groups = {
            int(c): (np.flatnonzero(truth == c), np.flatnonzero(truth != c))
            for c in np.flatnonzero(np.bincount(truth))
        }
        self._size = len(truth)
        self.is_defined = len(self._groups) > 1

    def __call__(self, weights: Floats) -> float:
        """The AUC of `weights`, of shape (classes, test items)."""
        if len(weights) == 2:  # The two classes' curves mirror each other.
            return self._of_class(weights, 1)
        shares = {c: len(members) / self._size for c, (members, _) in self._groups.items()}
        return sum(share * self._of_class(weights, c) for c, share in shares.items())

    def _of_class(self, weights: Floats, of: int) -> float:
        scores = log_odds(weights, of)
        members, rest = self._groups[of]
        return roc_area(scores.take(members), scores.take(rest))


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
    return np.asarray(rows[1] > rows[0] if len(rows) == 2 else rows.argmax(axis=0), np.intp)


class HardScores:
    """Balanced accuracy, and F1: of the rare class if there are two, else the mean over classes."""

    def __init__(self, truth: Ints, classes: int, rare: int) -> None:
        self._members = truth == np.arange(classes)[:, None]
        self._sizes, self._rare = self._members.sum(axis=1), rare

    def __call__(self, decided: Ints) -> tuple[float, float]:
        right, called = np.empty((2, len(self._members)))
        for label, members in enumerate(self._members):
            calls = decided == label
            right[label], called[label] = np.count_nonzero(calls & members), np.count_nonzero(calls)
        f1, present = 2 * right / np.maximum(self._sizes + called, 1), self._sizes > 0
        balanced = (right[present] / self._sizes[present]).mean()
        return float(balanced), float(f1[self._rare] if len(f1) == 2 else f1[present].mean())
