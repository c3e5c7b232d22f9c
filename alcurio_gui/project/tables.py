"""Writing tables that are safe to open in a spreadsheet."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from alcurio_gui.arrays import Columns
from alcurio_gui.data.dataset import MIXED, Dataset, Votes
from alcurio_gui.data.targets import in_order
from alcurio_gui.files import writing
from alcurio_gui.readers.cells import guarded
from alcurio_gui.readers.names import Role
from alcurio_gui.readers.roles import header_for

Column = Sequence[Any] | NDArray[Any]


def write_csv(path: Path | str, columns: Mapping[str, Column]) -> None:
    """Write a whole table or nothing. None and NaN become empty cells."""
    names = guarded(pl.Series(list(columns), dtype=pl.String))
    frame = pl.DataFrame(dict(zip(names, map(_cells, columns.values()), strict=True)))
    with writing(Path(path)) as draft:
        frame.write_csv(draft)


def _cells(column: Column) -> pl.Series:
    if isinstance(column, np.ndarray) and column.dtype == object:
        column = column.tolist()
    cells = pl.Series(column, strict=False)
    if cells.dtype == pl.String:
        return guarded(cells.replace("", None))
    return cells.fill_nan(None) if cells.dtype.is_float() else cells


def dataset_columns(dataset: Dataset) -> Columns:
    """A data set under headers that read back as the same items, targets and features."""
    columns = _places(dataset)
    if dataset.speakers is not None:
        columns["speaker"] = dataset.speakers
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
