"""Reading a data set from a script."""

from pathlib import Path
from typing import Any

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.source import Source


def load(data: str | Path, **options: Any) -> Dataset:
    """Read toy, demo, a table or a folder. `options` are the command line's, such as `role`."""
    return Source.from_settings({"data": str(data), **options}, "load").read()
