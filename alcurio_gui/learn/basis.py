"""A few coordinates in which a flat boundary can stand in for a model.

They are scaled so that, before any label, each coefficient is a standard normal.
"""

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.learn.logistic import Logistic
from alcurio_gui.learn.projection import principal_components

_DIRECTIONS = 40
_BUMPS = 40
_SAMPLE = 1_000  # Items from which the directions are estimated.
_INTERCEPT_VARIANCE = 10.0
_BUMP_VARIANCE = 4.0


def basis(pool: Floats, curved: bool, rng: np.random.Generator) -> Floats:
    """Of shape (items, coordinates). With `curved`, the boundary may bend."""
    rows = rng.permutation(len(pool))[:_SAMPLE]
    points = pool
    if pool.shape[1] > _DIRECTIONS:
        sample = pool[rows]
        points = pool @ principal_components(sample - sample.mean(axis=0), _DIRECTIONS).directions.T
    slope_variance = 2 * Logistic().strength(points.shape[1])
    parts = [np.full((len(pool), 1), _INTERCEPT_VARIANCE**0.5), points * slope_variance**0.5]
    if curved:
        parts.append(bumps(points, points[rows[:_BUMPS]]) * _BUMP_VARIANCE**0.5)
    return np.ascontiguousarray(np.hstack(parts))


def bumps(points: Floats, centres: Floats) -> Floats:
    """Coordinates whose dot products approach a Gaussian kernel (Nyström's method).

    The kernel is as wide as the typical distance from one centre to the next.
    """
    centres = np.unique(centres, axis=0)
    if len(centres) < 2:
        return np.empty((len(points), 0))
    between = _squared_distances(centres, centres)
    width = 2 * np.median(np.sort(between, axis=1)[:, 1]) + 1e-9
    values, vectors = np.linalg.eigh(np.exp(-between / width))
    whitening = vectors[:, values > 1e-6] / np.sqrt(values[values > 1e-6])
    return np.exp(-_squared_distances(points, centres) / width) @ whitening  # type: ignore[no-any-return]


def _squared_distances(a: Floats, b: Floats) -> Floats:
    norms_a, norms_b = (np.einsum("ij,ij->i", each, each) for each in (a, b))
    return np.maximum(norms_a[:, None] + norms_b - 2 * a @ b.T, 0)  # type: ignore[no-any-return]
