"""Writing a file whole or not at all."""

import itertools
import json
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from alcurio_gui.errors import AlcurioError


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """Gives a path to write to, which replaces `path` once the block has ended well."""
    path = path.resolve()
    draft = path.with_name(f".alcurio-{secrets.token_hex(4)}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(exist_ok=False)
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise AlcurioError(f"{path} could not be written: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def free_name(path: Path) -> Path:
    """The path itself, or if that is taken the same with a number: calls (2).csv."""
    others = (path.with_stem(f"{path.stem} ({number})") for number in itertools.count(2))
    return next(each for each in itertools.chain([path], others) if not each.exists())


def write_json(path: Path, value: object) -> None:
    with writing(path) as draft:
        draft.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def results_in(folder: Path, names: Iterable[str], inputs: Iterable[Path]) -> None:
    """Called before long work, so that the results are sure to have somewhere to go."""
    spare(inputs, *(folder / name for name in names))
    make_folder(folder)


def make_folder(folder: Path) -> None:
    """Make a folder, and check that it can be written to."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (probe := folder / f".alcurio-{secrets.token_hex(4)}").touch()
        probe.unlink()
    except OSError as error:
        raise AlcurioError(f"{folder} cannot hold the results: {error.strerror}.") from error


def spare(inputs: Iterable[Path], *outputs: Path) -> None:
    """Refuse to write over a file that the data came from."""
    existing = [path for path in outputs if path.exists()]
    for source in inputs if existing else ():
        if source.exists() and any(map(source.samefile, existing)):
            raise AlcurioError(f"The data was read from {source}. Choose another name or folder.")
