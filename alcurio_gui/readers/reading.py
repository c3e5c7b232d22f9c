"""A table or a folder, from its path to its data set."""

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress
from alcurio_gui.readers.assembly import as_dataset
from alcurio_gui.readers.dialogue import add_dialogue_variables
from alcurio_gui.readers.folders import read_folder
from alcurio_gui.readers.names import check_rules
from alcurio_gui.readers.recordings import measure
from alcurio_gui.readers.source import Source
from alcurio_gui.readers.table import Table
from alcurio_gui.readers.tables import (
    Opened,
    combined,
    has_audio,
    lacks_features,
    open_sheets,
)


def read_path(source: Source, progress: Progress, jobs: int | None, scheduler: str) -> Dataset:
    if not source.data:  # As a path, it would be the current folder.
        raise AlcurioError("The data's name is empty. Name toy, demo, a table or a folder.")
    if not source.path.is_dir():
        return read_sheets(open_sheets(source), source, progress, jobs, scheduler)
    table = read_folder(source, progress)
    return _with_features(table, source, progress, jobs, scheduler)


def read_sheets(
    sheets: list[Opened],
    source: Source,
    progress: Progress,
    jobs: int | None = None,
    scheduler: str = "",
) -> Dataset:
    """The data set in a table and those that are joined to it."""
    table, folder = combined(sheets, source), source.recordings_folder
    if source.audio_folder and not has_audio(table, folder):
        raise AlcurioError(f"{table.name} has no column file that names recordings in {folder}.")
    return _with_features(table, source, progress, jobs, scheduler)


def _with_features(
    table: Table, source: Source, progress: Progress, jobs: int | None, scheduler: str
) -> Dataset:
    """A table's data set, with its recordings measured unless it has features of its own."""
    path = source.path
    name, folder = (
        (path.resolve().name, path) if path.is_dir() else (path.stem, source.recordings_folder)
    )
    check_rules(source.role, table.headers)
    if (path.is_dir() or lacks_features(table)) and has_audio(table, folder):
        measure(table, folder, source, progress, jobs, scheduler)
    else:
        add_dialogue_variables(table)
    return as_dataset(table, name, folder)
