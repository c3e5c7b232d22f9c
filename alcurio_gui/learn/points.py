"""Quick reading of large arrays of points, such as a task's pool and test set."""

import weakref
from collections.abc import Callable

import numpy as np

from alcurio_gui.arrays import Floats, Ints

_CHUNK = 8_192  # rows


def rows_of(points: Floats, rows: Ints) -> Floats:
    """`points[rows]`, several times faster where the points are stored by column."""
    return points.T.take(rows, axis=1).T if points.flags.f_contiguous else points[rows]


def fingerprints(points: Floats) -> Ints:
    """A number for each row, the same only for rows that are equal in single precision."""
    keys = np.zeros(len(points), np.uint64)
    weights = np.random.default_rng(0).integers(2**63, size=points.shape[1], dtype=np.uint64) | 1
    for start in range(0, len(points), _CHUNK):
        bits = points[start : start + _CHUNK].astype(np.float32).view(np.uint32)
        keys[start : start + _CHUNK] = np.einsum("ij,j->i", bits, weights)
    return keys


class ArrayCache:
    """Keeps one result for each read-only array, for as long as that array lives."""

    def __init__(self) -> None:
        self._results: dict[int, Floats] = {}

    def get(self, points: Floats, compute: Callable[[Floats], Floats]) -> Floats:
        """`compute(points)`, which is called every time if `points` can be written to."""
        if points.flags.writeable:
            return compute(points)
        if id(points) not in self._results:
            self._results[id(points)] = compute(points)
            weakref.finalize(points, _forget, weakref.ref(self), id(points))
        return self._results[id(points)]


def _forget(owner: "weakref.ref[ArrayCache]", key: int) -> None:
    if cache := owner():
        cache._results.pop(key, None)
