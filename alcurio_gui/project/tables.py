"""Writing tables that are safe to open in a spreadsheet."""

import io
import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from alcurio_gui.arrays import Columns
from alcurio_gui.data.dataset import MIXED, Dataset, Votes
from alcurio_gui.data.targets import in_order
from alcurio_gui.errors import AlcurioError
from alcurio_gui.files import writing
from alcurio_gui.phrases import listing
from alcurio_gui.readers.cells import guarded
from alcurio_gui.readers.names import Role
from alcurio_gui.readers.own_exports import ABOUT
from alcurio_gui.readers.roles import header_for

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")

Column = Sequence[Any] | NDArray[Any]


def check_format(path: Path) -> None:
    """Refuse a name that promises a format which cannot be written."""
    if path.suffix.lower() not in ("", *SUFFIXES):
        raise AlcurioError(f"{path}: a table's name must end in one of {listing(SUFFIXES)}.")


def as_frame(columns: Mapping[str, Column]) -> pl.DataFrame:
    """A data frame in which None, NaN and empty text are all null."""
    return pl.DataFrame({name: _cells(column) for name, column in columns.items()})


def write_table(path: Path | str, columns: Mapping[str, Column], about: Sequence[str] = ()) -> None:
    """Write a whole table or nothing, in the format that its name says.

    None and NaN become empty cells. The lines `about` it go into a workbook's second sheet, into
    Parquet's metadata, or else into a text file beside it.
    """
    check_format(path := Path(path))
    frame = as_frame(columns)
    content, suffix = io.BytesIO(), path.suffix.lower()
    if suffix == ".parquet":
        frame.write_parquet(content, metadata={"alcurio": "\n".join(about)} if about else None)
    elif suffix == ".xlsx":
        _write_workbook(frame, content, about)
    else:  # In these, only an apostrophe keeps a spreadsheet from running text as a formula.
        names = guarded(pl.Series(frame.columns))
        cells = (guarded(c) if c.dtype == pl.String else c for c in frame)
        frame = pl.DataFrame(dict(zip(names, cells, strict=True)))
        frame.write_csv(content, separator="\t" if suffix == ".tsv" else ",")
    with writing(path) as draft:
        draft.write_bytes(content.getbuffer())
        if about and suffix not in (".parquet", ".xlsx"):
            with writing(path.with_name(path.name + ABOUT)) as beside:
                beside.write_text("\n".join([*about, ""]), encoding="utf-8")


def _write_workbook(frame: pl.DataFrame, content: io.BytesIO, about: Sequence[str]) -> None:
    import xlsxwriter

    options = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
    with xlsxwriter.Workbook(content, options | {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(itertools.chain([frame.columns], frame.iter_rows())):
            if sheet.write_row(number, 0, row):
                raise AlcurioError("The table is too large for a workbook. Choose CSV or Parquet.")
        if about:  # In a single column, so that no reader takes it for the table.
            book.add_worksheet("About").write_column(0, 0, about)


def _cells(column: Column) -> pl.Series:
    if isinstance(column, np.ndarray) and column.dtype == object:
        column = column.tolist()
    cells = pl.Series(column, strict=False)
    if cells.dtype == pl.String:
        return cells.replace("", None)
    return cells.fill_nan(None) if cells.dtype.is_float() else cells


def dataset_columns(dataset: Dataset) -> Columns:
    """A data set under headers that read back as the same items, targets and features."""
    columns = _places(dataset)
    if dataset.speakers is not None:
        columns["speaker"] = dataset.speakers
    if dataset.dialogues is not None:
        columns["dialogue"] = dataset.dialogues
    if dataset.is_test is not None:
        columns["split"] = np.where(dataset.is_test, "test", "train")
    if dataset.transcripts is not None:
        columns["transcript"] = dataset.transcripts

    def add(role: Role, name: str, column: Column) -> None:
        columns[header_for(role, name, _cells(column))] = column

    for name, labels in dataset.labels.items():
        add(Role.LABEL, name, np.array([*labels.classes, ""], dtype=object)[labels.codes])
    for name, rating in dataset.ratings.items():
        add(Role.RATING, name, rating.values)
        if rating.votes:
            columns |= _by_rater(name, rating.votes, len(dataset))
    for name, values in zip(dataset.feature_names, dataset.features.T, strict=True):
        add(Role.FEATURE, name, values)
    return columns


def _places(dataset: Dataset) -> Columns:
    """The file, and as much more as it takes to find each item."""
    if not (audio := dataset.audio):
        return {"id": dataset.ids}
    columns: Columns = {"file": audio.files}
    if (dataset.ids != audio.files).any():
        columns["id"] = dataset.ids
    if audio.starts.any() or not np.isnan(audio.ends).all():
        columns |= {"start": audio.starts, "end": audio.ends}
    if (audio.channels != MIXED).any():
        columns["channel"] = [None if c == MIXED else c + 1 for c in audio.channels.tolist()]
    return columns


def _by_rater(name: str, votes: Votes, items: int) -> Columns:
    columns: Columns = {}
    for rater in in_order(set(votes.raters)):
        theirs = votes.raters == rater
        columns[f"{Role.VOTE}:{name}:{rater}"] = values = np.full(items, np.nan)
        values[votes.items[theirs]] = votes.values[theirs]
    return columns
