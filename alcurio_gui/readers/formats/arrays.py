"""Arrays and data frames, from memory or from NumPy's `.npy` files."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import counted
from alcurio_gui.readers.formats.sheet import Sheet, check_size
from alcurio_gui.readers.formats.typed import flat_sheet

NPY = ".npy"


def is_frame(data: object) -> bool:
    """Whether it is a data frame of polars or of pandas, which is not imported for the asking."""
    frames = pl.DataFrame, pl.LazyFrame, getattr(sys.modules.get("pandas"), "DataFrame", ())
    return isinstance(data, frames)


def read_npy(path: Path) -> Any:
    """The array in a file. It is mapped, so that one past the limits is refused unread."""
    if not path.is_file():
        raise AlcurioError(f"{path}: no such file or folder.")
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except (OSError, ValueError) as error:
        raise AlcurioError(
            f"{path.name} is damaged, or is not an array of plain numbers or text: {error}"
        ) from error


def frame_sheet(path: Path, frame: Any) -> Sheet:
    """A data frame's columns. A pandas index comes first, unless it only counts the rows."""
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        columns = frame.lazy().collect().get_columns()
    else:
        check_size(path.name, *frame.shape)
        columns = [_series(name, cells) for name, cells in (*_index_of(frame), *frame.items())]
    if not columns:
        raise AlcurioError(f"{path.name} has no columns.")
    return _counted_from_zero(flat_sheet(path, columns))


def features_sheet(path: Path, data: Any) -> Sheet:
    """The columns x0, x1, … of an array of shape (items, features)."""
    values = _array(path.name, data)
    if values.ndim != 2 or not values.size:
        raise AlcurioError(
            f"{path.name} has the shape {values.shape}. Features need a row for each item and a "
            "column for each feature."
        )
    check_size(path.name, *values.shape)
    try:
        numbers = values.astype(float, casting="same_kind" if values.dtype != object else "unsafe")
    except (TypeError, ValueError) as error:
        raise AlcurioError(
            f"{path.name} holds something other than real numbers. For text, use a data frame."
        ) from error
    names = [f"x{column}" for column in range(numbers.shape[1])]
    frame = pl.from_numpy(numbers, names, orient="row").fill_nan(None)
    return _counted_from_zero(Sheet.below(path, frame, 0))


def targets_sheet(path: Path, data: Any) -> Sheet:
    """One target for each item: a rating if any value has a fraction, and otherwise a class."""
    is_series = hasattr(data, "isna")
    values = data if is_series else _array(path.name, data)
    if values.shape[1:] not in ((), (1,)) or not values.ndim:
        raise AlcurioError(
            f"{path.name} has the shape {values.shape}, and needs one class or rating for each "
            "item. To give several, name them as the columns of a data frame."
        )
    cells = _series("", values if is_series else values.ravel())
    is_rating = cells.dtype.is_float() and (cells % 1 != 0).any()
    if cells.dtype.is_float() and not is_rating:
        cells = cells.cast(pl.Int64)
    role, name = "rating" if is_rating else "label", getattr(data, "name", "")
    header = f"{role}:{name}" if name and isinstance(name, str) else role
    return _counted_from_zero(flat_sheet(path, [cells.alias(header)]))


def row_by_row(sheet: Sheet, others: Sequence[Sheet]) -> Sheet:
    """A sheet with the others' columns before its own. An array has no ids to join them by."""
    for other in others:
        if len(other.frame) != len(sheet.frame):
            raise AlcurioError(
                f"{sheet.name} has {counted(len(sheet.frame), 'row')}, but {other.name} has "
                f"{len(other.frame):,}. They are matched row by row, so they need as many."
            )
    joined = flat_sheet(sheet.path, [c for each in (*others, sheet) for c in each.frame])
    notes = [note for each in (sheet, *others) for note in each.notes]
    return Sheet(sheet.path, joined.frame, sheet.rows, notes)


def _counted_from_zero(sheet: Sheet) -> Sheet:
    """Messages then name a row as Python does."""
    return Sheet(sheet.path, sheet.frame, np.arange(len(sheet.frame)), sheet.notes)


def _array(name: str, data: Any) -> Any:
    if hasattr(data, "toarray"):  # a sparse matrix
        check_size(name, *data.shape)
        return data.toarray()
    try:
        values = data.astype(float).filled(np.nan) if np.ma.is_masked(data) else np.asarray(data)
    except (TypeError, ValueError, RuntimeError) as error:
        raise AlcurioError(f"{name} cannot be read as an array: {error}") from error
    if not values.ndim:
        raise AlcurioError(
            f"{name} is a {type(data).__name__}, and not an array, a data frame or a file's name."
        )
    return values


def _index_of(frame: Any) -> list[tuple[str, Any]]:
    """The levels of a pandas index. An unnamed one gives the ids, if nothing else does."""
    index = frame.index
    if any(index.names):
        levels = ((name, index.get_level_values(name)) for name in filter(None, index.names))
        return [(name, cells) for name, cells in levels if name not in frame.columns]
    is_counting = index.equals(type(frame)(index=range(len(index))).index)
    has_ids = {"id", "file"} & {str(name).casefold() for name in frame.columns}
    if is_counting or has_ids or index.nlevels > 1 or not index.is_unique:
        return []
    return [("id", index)]


def _series(name: object, cells: Any) -> pl.Series:
    """A column of NumPy's or pandas', with null for every kind of missing value."""
    header = " ".join(map(str, name)) if isinstance(name, tuple) else str(name)
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "biufm":
        unit = "m8[us]" if cells.dtype.kind == "m" else cells.dtype.newbyteorder("=")
        return pl.Series(header, np.asarray(cells, unit), nan_to_null=True)
    missing = cells.isna() if hasattr(cells, "isna") else cells != cells
    values = [
        None if is_missing else value
        for value, is_missing in zip(cells.tolist(), missing.tolist(), strict=True)
    ]
    if cells.dtype.kind == "S":
        return pl.Series(header, values).cast(pl.String)
    series = pl.Series(header, values, strict=False)
    if series.dtype == pl.Object:  # such as paths
        return pl.Series(header, [None if value is None else str(value) for value in values])
    return series
