"""The Parzen window's balanced decision, which gives every class an equal hearing.

The most probable class is the one with the largest kernel sum. With a wide window that favours
classes with many labels, and classes whose items lie close together, until a rare class is never
predicted at all. The balanced decision divides each class's sum by

    its number of labels × √(the mean kernel between two of its labelled items).

That is the nearest class centre, by angle, in the kernel's feature space.
"""

import math
from collections.abc import Sequence

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.learn.parzen import blocks, squared_distances

# Each label is paired with this many earlier ones of its class, so the work is linear in labels.
PARTNERS = 128
_TINY = 1e-200  # Where every kernel underflows, all classes count as equally tight.


class Balance:
    """The divisors of the balanced decision, for a list of labels that only grows."""

    def __init__(self, sigma: float, classes: int) -> None:
        self._sigma, self._classes = sigma, classes
        self._kernel_sums = np.empty(0)  # for each label, over its partners

    def log_divisors(
        self, features: Floats, items: Ints, answers: Ints, positions: Sequence[int]
    ) -> Floats:
        """Each class's at each of some rising positions, of shape (positions, classes).

        `items` are the labelled rows of `features`, in order, and `answers` their classes.
        """
        if positions[-1] > len(self._kernel_sums):
            self._extend(features, items, answers)
        labels, shape = positions[-1], (len(positions), self._classes)
        # Each label counts from the first position that includes it.
        since = np.repeat(np.arange(len(positions)), np.diff(positions, prepend=0))
        cells = since * self._classes + answers[:labels]
        counts, sums = (
            np.bincount(cells, each, math.prod(shape)).reshape(shape).cumsum(axis=0)
            for each in (None, self._kernel_sums[:labels])
        )
        full = np.maximum(counts - PARTNERS, 0)  # labels that have all their partners
        pairs = (counts - full) * (counts - full - 1) / 2 + full * PARTNERS
        # One more pair, at the mean of all classes, steadies a class with few labels or one.
        typical = (sums.sum(axis=1) / np.maximum(pairs.sum(axis=1), 1) + _TINY)[:, None]
        tightness = (sums + typical) / (pairs + 1)
        return np.asarray(np.log(np.maximum(counts, 1) * np.sqrt(tightness / typical)))

    def _extend(self, features: Floats, items: Ints, answers: Ints) -> None:
        done = len(self._kernel_sums)
        sums = np.concatenate([self._kernel_sums, np.zeros(len(items) - done)])
        for label in set(answers[done:].tolist()):
            members = np.flatnonzero(answers == label)
            new = np.arange(members.searchsorted(done), len(members))
            for part in blocks(len(new), 4 * PARTNERS):
                own = new[part]
                window = np.arange(max(own[0] - PARTNERS, 0), own[-1] + 1)
                x = features[items[members[window]]]
                kernel = np.exp(squared_distances(x[-len(own) :], x) / (-2 * self._sigma**2))
                gaps = own[:, None] - window
                sums[members[own]] = kernel.sum(axis=1, where=(gaps > 0) & (gaps <= PARTNERS))
        self._kernel_sums = sums
