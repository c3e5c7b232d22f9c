"""Quick reading of large arrays of points, such as a task's pool and test set."""

import weakref
from collections.abc import Callable

from alcurio_gui.arrays import Floats, Ints


def rows_of(points: Floats, rows: Ints) -> Floats:
    """`points[rows]`, several times faster where the points are stored by column."""
    return points.T.take(rows, axis=1).T if points.flags.f_contiguous else points[rows]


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
