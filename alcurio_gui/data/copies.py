"""Which rows of a table of features are exact copies of each other."""

import numpy as np
from numpy.typing import NDArray

from alcurio_gui.arrays import Floats, Ints

NONE = -1

_SAMPLE = 2_000  # rows
_FIRST_COLUMNS = 4  # These tell nearly all rows apart, so the others are read for only a few.
_MIXER = np.uint64(0x9E37_79B9_7F4A_7C15)


def copies(features: Floats) -> Ints:
    """(items,) a number that equal rows share, or NONE for a row that has no copy.

    Rows without any value are not copies. Nor are any in a table that `is_coarse`.
    """
    codes = np.full(len(features), NONE)
    if not features.size or is_coarse(features):
        return codes
    rows, digests = np.arange(len(features)), np.zeros(len(features), np.uint64)
    has_value = np.zeros(len(features), dtype=bool)
    for columns in np.split(features.T, [_FIRST_COLUMNS]):
        for column in columns:
            values = column[rows]
            has_value |= ~np.isnan(values)
            digests = _mixed(digests, values)
        _, places, counts = np.unique(digests, return_inverse=True, return_counts=True)
        repeated = counts[places] > 1
        rows, digests, has_value = rows[repeated], digests[repeated], has_value[repeated]
        if not len(rows):
            return codes
    codes[rows[has_value]] = np.unique(digests[has_value], return_inverse=True)[1]
    return codes


def is_coarse(features: Floats) -> bool:
    """Whether different items often have equal rows by chance, as with a few yes-or-no columns.

    It estimates how many others a row would equal if the columns were independent.
    """
    sample = features[:: len(features) // _SAMPLE + 1]
    # Real copies must not count as evidence that equal rows are natural.
    if len({row.tobytes() for row in sample[:, :_FIRST_COLUMNS]}) < len(sample):
        sample = np.array(list({row.tobytes(): row for row in sample}.values()))
    equals = float(len(features))
    for column in sample.T:
        values, counts = np.unique(column, return_counts=True)
        if len(values) > 1:
            seen = (counts * (counts - 1)).sum() / (len(column) * (len(column) - 1))
            steps = np.diff(values[np.isfinite(values)] / 2)
            on_a_grid = steps.min() / (steps.sum() + steps.min()) if steps.any() else 0
            equals *= max(seen, on_a_grid)
        if equals < 0.5:
            return False
    return True


def _mixed(digests: NDArray[np.uint64], values: Floats) -> NDArray[np.uint64]:
    # Adding zero turns −0 into 0, and every NaN gets the same bits.
    bits = np.where(np.isnan(values), np.nan, values + 0.0).astype(float).view(np.uint64)
    for _ in range(2):
        digests = (digests ^ bits ^ (digests >> np.uint64(32))) * _MIXER
        bits = bits >> np.uint64(32)
    return digests ^ (digests >> np.uint64(29))
