"""Data that is in memory already, read by the same rules as a file."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress
from alcurio_gui.readers.annotations import beside
from alcurio_gui.readers.corpora.layouts import in_plain_columns
from alcurio_gui.readers.formats import arrays
from alcurio_gui.readers.reading import read_sheets
from alcurio_gui.readers.sheets import open_sheet, with_roles
from alcurio_gui.readers.source import Source
from alcurio_gui.readers.speakers import with_named_groups


def read_memory(data: Any, targets: Any, source: Source, progress: Progress) -> Dataset:
    """A data frame or an array of features, with any `targets` matched to it row by row."""
    path = Path("the frame" if arrays.is_frame(data) else "the array")
    source = source.but(data=path.name)
    read = arrays.frame_sheet if arrays.is_frame(data) else arrays.features_sheet
    sheet = read(path, data)
    if targets is not None:
        _check_order(data, targets)
        is_table = arrays.is_frame(targets)
        read = arrays.frame_sheet if is_table else arrays.targets_sheet
        other = read(Path("y"), targets)
        if hasattr(targets, "loc") and hasattr(data, "loc"):  # They share their index.
            index = set(other.frame.columns) & set(sheet.frame.columns) & {"id", *data.index.names}
            other = replace(other, frame=other.frame.drop(index))
        sheet = arrays.row_by_row(sheet, [other])
    sheets = [
        with_roles(in_plain_columns(sheet.items_only()), source, features=True),
        *(open_sheet(joined, source) for joined in beside.joined_tables(source)),
    ]
    dataset = with_named_groups(read_sheets(sheets, source, progress), source)
    return replace(dataset, inputs=dataset.inputs[1:])


def _check_order(data: Any, targets: Any) -> None:
    """Two pandas objects that hold the same rows in different orders would be matched wrongly."""
    if not (hasattr(data, "loc") and hasattr(targets, "loc")) or data.index.equals(targets.index):
        return
    if set(data.index) == set(targets.index):
        raise AlcurioError("X and y have their rows in different orders. Pass y.loc[X.index].")
