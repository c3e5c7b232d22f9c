"""Writing tables that are safe to open in a spreadsheet."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from alcurio_gui.data.cells import guarded
from alcurio_gui.errors import AlcurioError

Column = Sequence[Any] | NDArray[Any]


def write_csv(path: Path | str, columns: Mapping[str, Column]) -> None:
    """Write a whole table or nothing. None and NaN become empty cells."""
    path = Path(path)
    names = guarded(pl.Series(list(columns), dtype=pl.String))
    frame = pl.DataFrame(dict(zip(names, map(_cells, columns.values()), strict=True)))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".alcurio-") as folder:
            draft = Path(folder, path.name)
            frame.write_csv(draft)
            draft.replace(path)
    except OSError as error:
        raise AlcurioError(f"{path} could not be written: {error.strerror or error}.") from error


def _cells(column: Column) -> pl.Series:
    if isinstance(column, np.ndarray) and column.dtype == object:
        column = column.tolist()
    cells = pl.Series(column, strict=False)
    if cells.dtype == pl.String:
        return guarded(cells.replace("", None))
    return cells.fill_nan(None) if cells.dtype.is_float() else cells
