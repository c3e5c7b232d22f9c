"""The agreement in a file, whether it is a project or a table."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.agreement import Agreement
from alcurio_gui.labelling.alpha import Level
from alcurio_gui.phrases import listing
from alcurio_gui.project.project import Project
from alcurio_gui.project.project_file import is_project
from alcurio_gui.project.vote_sheet import table_agreement
from alcurio_gui.readers.source import Source

_logger = logging.getLogger("alcurio_gui")


def agreement(
    path: str | Path,
    target: str = "",
    level: Level | None = None,
    on_notice: Callable[[str], None] = _logger.warning,
    **options: Any,
) -> Agreement:
    """How well the annotators of a project or a table agree. `options` are those of `load`."""
    path = Path(path).expanduser()
    if level and level not in get_args(Level):
        raise AlcurioError(f'The levels are {listing(get_args(Level))}, not "{level}".')
    if not path.is_file():
        raise AlcurioError(f"{path}: no such file.")
    if is_project(path):
        with Project.open(path, target, read_only=True) as project:
            return project.agreement(target, level)
    source = Source.from_settings({**options, "data": str(path)}, "agreement")
    found, notes = table_agreement(source, target, level)
    for note in notes:
        on_notice(note)
    return found
