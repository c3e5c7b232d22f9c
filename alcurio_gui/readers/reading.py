"""A table or a folder, from its path to its data set."""

from dataclasses import replace

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress
from alcurio_gui.readers.assembly import as_dataset
from alcurio_gui.readers.dialogue import add_dialogue_variables
from alcurio_gui.readers.folders import read_folder
from alcurio_gui.readers.names import check_rules
from alcurio_gui.readers.recordings import Measuring, keep_sample, measure
from alcurio_gui.readers.source import Source
from alcurio_gui.readers.table import Table
from alcurio_gui.readers.tables import (
    Opened,
    combined,
    has_audio,
    lacks_features,
    open_sheets,
)


def read_path(source: Source, progress: Progress, how: Measuring) -> Dataset:
    if not source.data:  # As a path, it would be the current folder.
        raise AlcurioError("The data's name is empty. Name toy, demo, a table or a folder.")
    if not source.path.is_dir():
        return read_sheets(open_sheets(source), source, progress, how)
    table = read_folder(source, progress)
    # A folder that brings labels is opened to be studied, which takes all of it.
    if table.has_target or not 0 < 2 * how.sample < (clips := len(table.frame)):
        return _with_features(table, source, progress, how)
    keep_sample(table, source, how.sample)
    table.note(f"this is a sample of its {clips:,} clips, to start labelling on.")
    return replace(_with_features(table, source, progress, how), sample_of=clips)


def read_sheets(
    sheets: list[Opened], source: Source, progress: Progress, how: Measuring | None = None
) -> Dataset:
    """The data set in a table and those that are joined to it."""
    table, folder = combined(sheets, source), source.recordings_folder
    if source.audio_folder and not has_audio(table, folder):
        raise AlcurioError(f"{table.name} has no column file that names recordings in {folder}.")
    return _with_features(table, source, progress, how or Measuring())


def _with_features(table: Table, source: Source, progress: Progress, how: Measuring) -> Dataset:
    """A table's data set, with its recordings measured unless it has features of its own."""
    path = source.path
    name, folder = (
        (path.resolve().name, path) if path.is_dir() else (path.stem, source.recordings_folder)
    )
    check_rules(source.role, table.headers)
    if (path.is_dir() or lacks_features(table)) and has_audio(table, folder):
        measure(table, folder, source, progress, how)
    else:
        add_dialogue_variables(table)
    return as_dataset(table, name, folder)
