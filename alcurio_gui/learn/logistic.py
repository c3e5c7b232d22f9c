"""The model `logistic`: logistic regression with an L2 term, as scikit-learn defines it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.learn.logspace import NEVER
from alcurio_gui.learn.model import Model, Predictor
from alcurio_gui.learn.newton import logistic_coefficients
from alcurio_gui.learn.points import ArrayCache, rows_of
from alcurio_gui.settings import setting

_WIDE = 500  # Features, from which reading the points takes longer than fitting.
_FARTHEST = 1e18  # A value that float32 can still multiply and add.
_single_precision = ArrayCache()


@dataclass(frozen=True)
class Logistic(Model):
    """A flat boundary between the classes, with probabilities that fade across it."""

    name = "logistic"

    C: float | str = setting(
        "auto",
        "How closely the boundary may follow the labels. auto is 100 for two features and "
        "falls as there are more, to 0.03.",
        kind=float,
        low=1e-6,
        high=1e6,
        words=("auto",),
        slider=(0.01, 100),
    )
    labelled: "LabelledRows | None" = field(default=None, compare=False, repr=False)

    def strength(self, features: int) -> float:
        """C, for this many features."""
        return max(800 / features**3, 0.03) if isinstance(self.C, str) else self.C

    def ready(self, pool: Floats, sigma: Callable[[], float], seed: int) -> Self:
        return self.but(labelled=LabelledRows(pool))

    def fit(self, x: Floats, y: Ints, classes: int) -> Predictor:
        x = np.asarray(x, dtype=float)
        return self._fitted(x, x @ x.T if _is_wide(*x.shape) else None, y, classes)

    def fit_items(self, pool: Floats, items: Ints, y: Ints, classes: int) -> Predictor:
        if self.labelled and self.labelled.pool is pool and _is_wide(len(items), pool.shape[1]):
            return self._fitted(*self.labelled.with_products(items), y, classes)
        return self.fit(rows_of(pool, items), y, classes)

    def _fit(self, x: Floats, y: Ints, classes: int) -> Predictor:
        return self.fit(x, y, classes)

    def _fitted(self, x: Floats, products: Floats | None, y: Ints, classes: int) -> "LinearScores":
        """Given the items' dot products, it fits in their span, where the best slopes lie."""
        seen = np.flatnonzero(np.bincount(y))
        intercepts = np.full(classes, NEVER)
        intercepts[seen] = 0
        if len(seen) < 2:
            return LinearScores(seen[:0], x[:0], intercepts)
        problem = seen.searchsorted(y), len(seen), self.strength(x.shape[1])
        if products is None:
            coefficients = logistic_coefficients(x, *problem)
            slopes = coefficients[:, :-1]
        else:
            # These rows have the same dot products as the items. The trace added allows for copies.
            coordinates = np.linalg.cholesky(
                products + np.diag(1e-11 * products.diagonal() + 1e-30)
            )
            coefficients = logistic_coefficients(coordinates, *problem)
            slopes = np.linalg.solve(coordinates.T, coefficients[:, :-1].T).T @ x
        sloping = seen[-len(slopes) :]
        intercepts[sloping] = coefficients[:, -1]
        return LinearScores(sloping, slopes, intercepts)


@dataclass(frozen=True, eq=False)
class LinearScores:
    """A fitted model. Calling it with points gives log weights, of shape (classes, points)."""

    sloping: Ints  # the classes whose weight depends on the point
    slopes: Floats  # (those classes, features)
    intercepts: Floats  # (classes,)

    def __call__(self, points: Floats) -> Floats:
        return weights_of_each([self], points)[0]  # type: ignore[no-any-return]


def weights_of_each(fits: Sequence[LinearScores], points: Floats) -> Floats:
    """Log weights of shape (fits, classes, points), for one reading of the points."""
    if points.shape[1] >= _WIDE and points.dtype == float and not points.flags.writeable:
        points = _single_precision.get(points, _as_float32)
    precision = np.float32 if points.dtype == np.float32 else float
    products = np.concatenate([fit.slopes for fit in fits], dtype=precision) @ points.T
    weights = np.empty((len(fits), len(fits[0].intercepts), len(points)))
    for fit, its_weights in zip(fits, weights, strict=True):
        its_weights[:] = fit.intercepts[:, None]
        its_weights[fit.sloping] += products[: len(fit.sloping)]
        products = products[len(fit.sloping) :]
    return weights


class LabelledRows:
    """A pool's labelled rows and their dot products, so that a new label adds only its own."""

    def __init__(self, pool: Floats) -> None:
        self.pool = pool
        self._items: Ints = np.empty(0, np.intp)
        self._rows: Floats = np.empty((0, pool.shape[1]))
        self._products: Floats = np.empty((0, 0))

    def with_products(self, items: Ints) -> tuple[Floats, Floats]:
        """Arrays of shape (items, features) and (items, items), which the next call may change."""
        count = len(items)
        differing = np.flatnonzero(self._items[:count] != items[: len(self._items)])
        kept = differing[0] if len(differing) else min(count, len(self._items))
        if count > len(self._rows):
            more = count * 3 // 2 - len(self._rows)
            self._rows = np.pad(self._rows, ((0, more), (0, 0)))
            self._products = np.pad(self._products, (0, more))
        rows, products = self._rows[:count], self._products[:count, :count]
        if kept < count:
            rows[kept:] = rows_of(self.pool, items[kept:])
            products[kept:] = rows[kept:] @ rows.T
            products[:, kept:] = products[kept:].T
            self._items = items.copy()
        return rows, products


def _is_wide(labels: int, features: int) -> bool:
    return features > max(2 * labels, 100)


def _as_float32(points: Floats) -> Floats:
    single = np.empty_like(points, np.float32)
    return points.clip(-_FARTHEST, _FARTHEST, out=single)
