"""Which points a drawn loop encloses."""

import numpy as np

from alcurio_gui.arrays import Floats, Ints


def enclosed(points: Floats, loop: Floats) -> Ints:
    """The numbers of the `points` (2, items) inside a `loop` (2, corners), by the even-odd rule."""
    low, high = loop.min(axis=1, keepdims=True), loop.max(axis=1, keepdims=True)
    near = np.flatnonzero(((points >= low) & (points <= high)).all(axis=0))
    near = near[points[1, near].argsort()]  # Each edge then concerns one run of them.
    (x, y), is_inside = points[:, near], np.zeros(len(near), bool)
    for (x0, y0), (x1, y1) in zip(loop.T, np.roll(loop, 1, axis=1).T, strict=True):
        if y0 != y1:
            level = slice(*np.searchsorted(y, sorted([y0, y1])))
            is_inside[level] ^= x[level] < x0 + (y[level] - y0) * (x1 - x0) / (y1 - y0)
    return np.sort(near[is_inside])
