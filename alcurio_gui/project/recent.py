"""The projects that the window has had open lately."""

import json
from contextlib import suppress
from pathlib import Path

from alcurio_gui.errors import AlcurioError
from alcurio_gui.files import write_json
from alcurio_gui.paths import data_folder

_MOST = 10


def recent_projects() -> list[Path]:
    """The latest first. Unnamed ones never drop off, or nobody could find them."""
    listed: list[Path] = []
    with suppress(OSError, ValueError, TypeError):
        listed += map(Path, json.loads((data_folder() / "recent.json").read_bytes()))
    unnamed = sorted(unnamed_folder().glob("*.alcurio"))
    return [path for path in dict.fromkeys([*listed, *unnamed]) if path.is_file()]


def remember(project: Path) -> None:
    paths = list(dict.fromkeys([project, *recent_projects()]))[:_MOST]
    with suppress(AlcurioError, UnicodeError):  # The project itself is safe without the list.
        write_json(data_folder() / "recent.json", list(map(str, paths)))


def unnamed_folder() -> Path:
    """Where a project is kept until the user gives it a name."""
    return (data_folder() / "projects").resolve()
