"""Data that the user paints. The strokes are all that is stored, and always give the same items."""

from collections.abc import Sequence

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.dataset import Dataset, Labels, Truth
from alcurio_gui.errors import AlcurioError

CLASSES = ("A", "B", "C", "D")
BRUSH = 0.13  # The spray's standard deviation, on the square from −2 to 2.
MOST_DABS = 5_000
_POOL, _TEST = 10, 20  # items from each dab


def stroke_text(label: str, points: Sequence[tuple[float, float]]) -> str:
    """A stroke as a set-up stores it, such as "A 0.00,1.00 0.20,1.00"."""
    return " ".join([label, *(f"{x:.2f},{y:.2f}" for x, y in points)])


def sprayed(strokes: Sequence[str]) -> tuple[Floats, Ints]:
    """The pool's items, of shape (items, 2), and each one's place in `CLASSES`."""
    items, labels = _spray(strokes)
    return items[:, :_POOL].reshape(-1, 2), np.repeat(labels, _POOL)


def painted(strokes: Sequence[str]) -> Dataset:
    items, labels = _spray(strokes)
    used, codes = np.unique(labels, return_inverse=True)
    if len(used) < 2:
        raise AlcurioError("Paint at least two classes.")
    each = _POOL + _TEST
    return Dataset(
        name="painted",
        ids=np.array(list(map(str, range(len(items) * each))), dtype=object),
        features=items.reshape(-1, 2),
        feature_names=("x", "y"),
        labels={"label": Labels(tuple(CLASSES[k] for k in used), np.repeat(codes, each))},
        is_test=np.tile(np.arange(each) >= _POOL, len(items)),
        truth=Truth("as it was painted", np.empty((0, 2))),
    )


def _spray(strokes: Sequence[str]) -> tuple[Floats, Ints]:
    """The items of each dab, of shape (dabs, items, 2), and its class."""
    dabs = []
    for stroke in strokes:
        try:
            label, *points = stroke.split()
            pairs = (map(float, point.split(",")) for point in points)
            dabs += [(x, y, CLASSES.index(label)) for x, y in pairs]
        except ValueError:
            raise AlcurioError(f'Write the stroke "{stroke[:40]}" like "A 0,1 0.2,1".') from None
    table = np.array(dabs, dtype=float).reshape(-1, 3)
    if len(table) > MOST_DABS or not (np.abs(table) < 100).all():
        raise AlcurioError(f"A painting has at most {MOST_DABS:,} points, each from −100 to 100.")
    spray = np.random.default_rng(0).normal(0, BRUSH, (len(table), _POOL + _TEST, 2))
    return table[:, None, :2] + spray, table[:, 2].astype(np.intp)
