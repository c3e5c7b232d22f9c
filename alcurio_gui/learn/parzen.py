"""The Parzen window (Bondu & Lemaire, eq. 4), and the choice of its width σ."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Self

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.interrupts import may_stop
from alcurio_gui.learn.logspace import NEVER, Precision, add_terms, log_odds, log_sum
from alcurio_gui.learn.metrics import Auc, best_threshold
from alcurio_gui.learn.model import Model, Predictor

_CACHE_CELLS = 1 << 16  # A block of the kernel matrix that stays in the processor's cache.
_SAMPLE = 1_000
# The widest σ, in standard deviations, at which sums still differ by far more than float32 rounds.
_WIDEST_IN_FLOAT32 = 10


@dataclass(frozen=True)
class Parzen(Model):
    """Each labelled item votes for its class, less and less with distance; σ sets how far."""

    name = "parzen"
    uses_sigma = True

    sigma: float = 1.0
    precision: Precision = np.float64  # of the exponentials, which are most of the work

    def ready(self, pool: Floats, sigma: Callable[[], float], seed: int) -> Self:
        variance = pool[:: len(pool) // 16 + 1].var(axis=0).mean()
        is_narrow = sigma() ** 2 <= _WIDEST_IN_FLOAT32**2 * variance
        return self.but(sigma=sigma(), precision=np.float32 if is_narrow else np.float64)

    def log_kernel(self, x: Floats, points: Floats) -> Floats:
        """log K(point, item) + ‖point‖² / 2σ², of shape (items, points).

        The added term is the same for all classes at a point, so no probability feels it, and
        what remains is one matrix product.
        """
        scaled = x / self.sigma**2
        offsets = np.vecdot(scaled, x)[:, None] / -2
        if len(x) > 4 * x.shape[1]:  # One more feature costs less than one more pass.
            return np.hstack([scaled, offsets]) @ np.vstack([points.T, np.ones(len(points))])
        kernel: Floats = scaled @ points.T if len(x) != 1 else (points @ scaled[0])[None]
        kernel += offsets
        return kernel

    def add(self, weights: Floats, points: Floats, x: Floats, y: Ints) -> Floats:
        """The weights at `points` once items `x` of classes `y` have added their votes."""
        return np.asarray(self.add_batches(weights, points, x, y, [len(x)])[0])

    def add_batches(
        self, weights: Floats, points: Floats, x: Floats, y: Ints, sizes: Sequence[int]
    ) -> Floats:
        """`add` for one batch of the items after another, of shape (batches, classes, points)."""
        if max(sizes) > 1:  # Within each batch, the items of a class come together.
            order = np.lexsort((y, np.arange(len(sizes)).repeat(sizes)))
            x, y = x[order], y[order]
        labels = y.tolist()
        after = np.empty((len(sizes), *weights.shape))
        with np.errstate(over="ignore"):
            for part in blocks(len(points), max(sizes)):
                kernel, before = self.log_kernel(x, points[part]), weights[:, part]
                for batch, (start, end) in enumerate(pairwise(accumulate(sizes, initial=0))):
                    after[batch, :, part] = before
                    before = after[batch, :, part]
                    self._vote(before, kernel[start:end], labels[start:end])
        return after

    def _vote(self, weights: Floats, kernel: Floats, labels: list[int]) -> None:
        """Add each row of a log kernel to its class's weights, in place. `labels` are sorted."""
        start = 0
        while start < len(labels):
            end = bisect_right(labels, labels[start])
            add_terms(weights[labels[start]], kernel[start:end], self.precision)
            start = end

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
