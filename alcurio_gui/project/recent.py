"""The projects that the window has had open lately."""

from datetime import datetime
from pathlib import Path

from alcurio_gui.files import free_name
from alcurio_gui.paths import data_folder
from alcurio_gui.project.preferences import recall, remember
from alcurio_gui.readers.source import PROJECT_SUFFIX

_MOST = 10


def recent_projects() -> list[Path]:
    """The latest first. Unnamed ones never drop off, or nobody could find them."""
    paths = dict.fromkeys(
        [*map(Path, recall("recent")), *sorted(unnamed_folder().glob("*.alcurio"))]
    )
    return [path for path in paths if path.is_file()]


def project_of(data: str) -> Path | None:
    """A project of some data: the latest that was open, or else one of its name beside it."""
    paths = [Path(path) for path, origin in recall("recent").items() if origin == data]
    paths += [Path(data).with_suffix(PROJECT_SUFFIX)] if Path(data).is_absolute() else []
    return next((path for path in paths if path.is_file()), None)


def list_as_recent(project: Path, data: str) -> None:
    """Put a project first in the list, with the data that it was made from."""
    others = [entry for entry in recall("recent").items() if entry[0] != str(project)]
    remember("recent", dict([(str(project), data), *others][:_MOST]))


def unnamed_path(data_name: str) -> Path:
    """Where a project of some data is kept until the user gives it a name."""
    name = "".join(c if c.isalnum() else "-" for c in data_name[:40])
    return free_name(unnamed_folder() / f"{name} {datetime.now():%Y-%m-%d %H.%M}.alcurio")


def unnamed_folder() -> Path:
    return (data_folder() / "projects").resolve()
