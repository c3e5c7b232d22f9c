"""Where Alcurio's own files are."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).parent

# A wheel carries the resources inside the package; a checkout has them beside it.
RESOURCES = (_PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent) / "resources"


def cache_folder() -> Path:
    """The folder for whatever can be computed or downloaded again."""
    import platformdirs

    return Path(os.environ.get("ALCURIO_CACHE") or platformdirs.user_cache_path("alcurio"))


def data_folder() -> Path:
    """The folder for what must not be lost: unnamed projects, and the list of recent ones."""
    import platformdirs

    return Path(os.environ.get("ALCURIO_DATA") or platformdirs.user_data_path("alcurio"))


def version() -> str:
    """The installed version of Alcurio, or "" where it runs from its source without one."""
    from importlib import metadata

    return next((each.version for each in metadata.distributions(name="alcurio-gui")), "")
