"""The kinds of array that the code passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Texts = NDArray[np.object_]

Columns = dict[str, Any]  # a table, as an array or a list under each heading


def numbered(names: Texts) -> Ints:
    """Each name's place among the sorted names. Unlike `np.unique`, it sorts each only once."""
    places = {name: place for place, name in enumerate(sorted(set(names), key=str))}
    return np.fromiter(map(places.__getitem__, names), np.intp, len(names))
