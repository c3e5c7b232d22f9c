"""The projects that the window has had open lately."""

import json
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from alcurio_gui.errors import AlcurioError
from alcurio_gui.files import free_name, write_json
from alcurio_gui.paths import data_folder

_MOST = 10


def recent_projects() -> list[Path]:
    """The latest first. Unnamed ones never drop off, or nobody could find them."""
    paths = dict.fromkeys([*map(Path, _listed()), *sorted(unnamed_folder().glob("*.alcurio"))])
    return [path for path in paths if path.is_file()]


def project_of(data: str) -> Path | None:
    """A project of some data: the latest that was open, or else one of its name beside it."""
    paths = [Path(path) for path, origin in _listed().items() if origin == data]
    paths += [Path(data).with_suffix(".alcurio")] if Path(data).is_absolute() else []
    return next((path for path in paths if path.is_file()), None)


def remember(project: Path, data: str) -> None:
    listed = {str(project): data} | _listed() | {str(project): data}
    with suppress(AlcurioError, UnicodeError):  # The project itself is safe without the list.
        write_json(data_folder() / "recent.json", dict(list(listed.items())[:_MOST]))


def _listed() -> dict[str, str]:
    """Each project's data, by its path. A list of paths, as 0.2.0 wrote it, names no data."""
    with suppress(OSError, ValueError, TypeError):
        listed = json.loads((data_folder() / "recent.json").read_bytes())
        return listed if isinstance(listed, dict) else dict.fromkeys(listed, "")
    return {}


def unnamed_path(data_name: str) -> Path:
    """Where a project of some data is kept until the user gives it a name."""
    name = "".join(c if c.isalnum() else "-" for c in data_name[:40])
    return free_name(unnamed_folder() / f"{name} {datetime.now():%Y-%m-%d %H.%M}.alcurio")


def unnamed_folder() -> Path:
    return (data_folder() / "projects").resolve()
