"""Writing a file whole or not at all."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alcurio_gui.errors import AlcurioError


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """Gives a path to write to, which replaces `path` once the block has ended well."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".alcurio-") as folder:
            draft = Path(folder, path.name)
            yield draft
            draft.replace(path)
    except OSError as error:
        raise AlcurioError(f"{path} could not be written: {error.strerror or error}.") from error


def write_json(path: Path, value: object) -> None:
    with writing(path) as draft:
        draft.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def make_folder(folder: Path) -> None:
    """Called before long work, so that the results are sure to have somewhere to go."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise AlcurioError(f"{folder} cannot hold the results: {error.strerror}.") from error
