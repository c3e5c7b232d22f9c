"""A table or a folder, from its path to its data set."""

from pathlib import Path

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress
from alcurio_gui.readers.assembly import as_dataset
from alcurio_gui.readers.columns import read_table
from alcurio_gui.readers.dialogue import add_dialogue_variables
from alcurio_gui.readers.folders import read_folder
from alcurio_gui.readers.joining import join
from alcurio_gui.readers.names import check_rules
from alcurio_gui.readers.recordings import measure
from alcurio_gui.readers.source import Source
from alcurio_gui.readers.table import Table


def read_path(source: Source, progress: Progress, jobs: int | None) -> Dataset:
    if not source.data:  # As a path, it would be the current folder.
        raise AlcurioError("The data's name is empty. Name toy, demo, a table or a folder.")
    path = source.path
    if path.is_dir():
        name, folder = path.resolve().name, path
        table = read_folder(source, progress)
    else:
        name, folder = path.stem, Path(source.audio_folder or path.parent).expanduser()
        table = read_table(path, source)
        for other in source.joined:
            join(table, read_table(other, source, features=not table.all("feature")))
        if source.audio_folder and not _has_audio(table, folder):
            raise AlcurioError(f"{path.name} has no column file that names recordings in {folder}.")
    check_rules(source.role, table.headers)
    if (path.is_dir() or not table.all("feature")) and _has_audio(table, folder):
        measure(table, folder, source, progress, jobs)
    else:
        add_dialogue_variables(table)
    return as_dataset(table, name, folder)


def _has_audio(table: Table, folder: Path) -> bool:
    if "file" not in table:
        return False
    return any((folder / file).is_file() for file in table.frame["file"].drop_nulls().head(100))
