"""The Parzen window (Bondu & Lemaire, eq. 4), and the choice of its width σ."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.interrupts import may_stop
from alcurio_gui.learn.logspace import NEVER, add_terms, log_odds, log_sum
from alcurio_gui.learn.metrics import Auc, best_threshold
from alcurio_gui.learn.model import Model, Predictor

_CACHE_CELLS = 1 << 16  # A block of the kernel matrix that stays in the processor's cache.
_SAMPLE = 1_000


@dataclass(frozen=True)
class Parzen(Model):
    """Each labelled item votes for its class, less and less with distance; σ sets how far."""

    name = "parzen"
    uses_sigma = True

    sigma: float = 1.0

    def ready(self, pool: Floats, sigma: Callable[[], float], seed: int) -> Self:
        return self.but(sigma=sigma())

    def log_kernel(self, x: Floats, points: Floats) -> Floats:
        """log K(point, item) + ‖point‖² / 2σ², of shape (items, points).

        The added term is the same for all classes at a point, so no probability feels it, and
        what remains is one matrix product.
        """
        scaled = x / self.sigma**2
        kernel: Floats = scaled.dot(points.T) if len(x) > 1 else (points @ scaled[0])[None]
        kernel -= np.einsum("ij,ij->i", scaled, x)[:, None] / 2
        return kernel

    def add(self, weights: Floats, points: Floats, x: Floats, y: Ints) -> Floats:
        """The weights at `points` once items `x` of classes `y` have added their votes."""
        weights = weights.copy()
        order = np.argsort(y, kind="stable")
        x, labels = x[order], y[order].tolist()
        voters = {c: slice(bisect_left(labels, c), bisect_right(labels, c)) for c in set(labels)}
        for part in blocks(len(points), len(x)) if voters else ():
            kernel = self.log_kernel(x, points[part])
            for label, rows in voters.items():
                add_terms(weights[label, part], kernel[rows])
        return weights

    def fit(self, x: Floats, y: Ints, classes: int) -> Predictor:
        return self._fit(x, y, classes)  # Sums over no items need no special care.

    def _fit(self, x: Floats, y: Ints, classes: int) -> Predictor:
        return lambda points: self.add(np.full((classes, len(points)), NEVER), points, x, y)

    def leave_one_out(self, x: Floats, y: Ints, classes: int, groups: Ints | None = None) -> Floats:
        """Each labelled item's weights from the votes of all the others, or of all other groups."""
        weights = np.full((classes, len(x)), NEVER)
        for part in blocks(len(x), len(x)):
            kernel = self.log_kernel(x, x[part])
            np.fill_diagonal(kernel[part], NEVER)
            if groups is not None:
                kernel[groups[:, None] == groups[part]] = NEVER
            for label in np.unique(y):
                weights[label, part] = log_sum(kernel[y == label])
        return weights

    def threshold(self, x: Floats, y: Ints, classes: int) -> float:
        """The log odds above which the second class is predicted (§4.3).

        It is 0, the most probable class, unless there are two classes with two labels each.
        """
        if classes != 2 or np.bincount(y, minlength=2).min() < 2:
            return 0.0
        scores = log_odds(self.leave_one_out(x, y, classes), 1)
        return best_threshold(scores[y == 1], scores[y == 0])


def blocks(points: int, items: int) -> Iterator[slice]:
    """Slices of the points, each small enough to meet all the items at once."""
    size = max(_CACHE_CELLS // max(items, 1), 64)
    for start in range(0, points, size):
        may_stop()
        yield slice(start, start + size)


def squared_distances(a: Floats, b: Floats) -> Floats:
    """From each row of `a` to each of `b`."""
    norms_a, norms_b = (np.einsum("ij,ij->i", each, each) for each in (a, b))
    return np.maximum(norms_a[:, None] + norms_b - 2 * a @ b.T, 0)  # type: ignore[no-any-return]


def automatic_sigma(pool: Floats) -> float:
    """The 1st percentile of the non-zero distances within a sample of the pool."""
    sample = pool[_sample(len(pool), _SAMPLE // 2)]
    squares, rounding = squared_distances(sample, sample), 1e-12 * np.vecdot(sample, sample).max()
    squares = squares[squares > rounding]
    if not len(squares):
        return 1.0
    rank = len(squares) // 100
    return float(np.sqrt(np.partition(squares, rank)[rank]))


def cross_validated_sigma(
    pool: Floats, labels: Ints, classes: int, groups: Ints | None = None
) -> float:
    """The σ of best leave-one-out AUC. Like the paper's (§4.3), it reads the pool's labels.

    An item is left out with its whole group, such as its speaker, since a test item's is unheard.
    """
    # The first item of each class joins the sample, so that a rare class is never absent.
    rows = np.union1d(_sample(len(pool), 3 * _SAMPLE), np.unique(labels, return_index=True)[1])
    x, y = pool[rows], labels[rows]
    auc = Auc(y)
    apart = groups[rows] if groups is not None and np.ptp(groups[rows]) else None
    sigmas = automatic_sigma(pool) * 2 ** np.arange(-4, 2.5, 0.5)
    scores = [auc(Parzen(sigma).leave_one_out(x, y, classes, apart)) for sigma in sigmas]
    return float(sigmas[np.argmax(scores)])


def _sample(items: int, most: int) -> Ints:
    return np.random.default_rng(0).choice(items, min(items, most), replace=False)
