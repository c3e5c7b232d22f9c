"""Writing a question's table."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from alcurio_gui.arrays import Columns
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.files import spare
from alcurio_gui.labelling.question import Question
from alcurio_gui.labelling.session import Session
from alcurio_gui.phrases import counted
from alcurio_gui.project.project_file import is_project
from alcurio_gui.project.tables import write_table


def export_columns(
    session: Session,
    question: Question,
    table: str,
    new: Dataset | None,
    options: Mapping[str, Any],
) -> tuple[Columns, list[str]]:
    """The learner's table, less retired items and with old sound marked; and notes."""
    columns, notes = session.learner(question).table(table, new, **options), []
    if not new and columns.keys() >= set(question.item_columns):
        rows = zip(*(columns[name] for name in question.item_columns), strict=True)
        answers = map(session.answers[question.key].get, rows)
        if any(old := [bool(each and session.is_on_old_sound(each)) for each in answers]):
            columns["review"] = np.where(old, "the sound has changed", "")
            notes.append(f"{counted(sum(old), 'answer')} on sound that has changed need review.")
    if not new and "id" in columns and session.retired:
        kept = [id not in session.retired for id in columns["id"]]
        columns = {name: np.array(cells, object)[kept] for name, cells in columns.items()}
        notes.append(f"Left out {counted(kept.count(False), 'retired item')}.")
    return columns, notes


def write_export(path: Path, columns: Columns, imported: Iterable[Path], *read: Dataset) -> None:
    """Never over a project, nor over a table that the data or any answers came from."""
    if is_project(path):
        raise AlcurioError(f"{path} names a project, which no table may replace. Choose a .csv.")
    spare([*imported, *(table for dataset in read for table in dataset.inputs)], path)
    write_table(path, columns)
