"""Set-up files: a bookmark as a small JSON document. They hold names and numbers, never code."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from alcurio_gui.errors import AlcurioError
from alcurio_gui.files import write_json
from alcurio_gui.project.bookmark import Bookmark, View
from alcurio_gui.sampling.setup import Setup

SUFFIX = ".json"
FORMAT = 1
_MOST_BYTES = 10_000_000


def to_document(bookmark: Bookmark) -> dict[str, Any]:
    """Every setting is written, so that the file outlives a change of defaults."""
    return {
        "format": FORMAT,
        "setup": bookmark.setup.flat(every=True),
        "others": [setup.flat(every=True) for setup in bookmark.others],
        "view": bookmark.view.settings(),
        "ranking": dict(bookmark.ranking),
        "in_rank": bookmark.is_in_rank,
    }


def from_document(document: Mapping[str, Any]) -> Bookmark:
    if document.get("format", FORMAT) != FORMAT:
        raise AlcurioError("It was saved by a newer Alcurio. Upgrade to open it.")
    setups = [Setup.of(**values) for values in (document["setup"], *document.get("others", ()))]
    view = View.from_settings(document.get("view", {}), "A view")
    ranking = dict(document.get("ranking", {})), document.get("in_rank") is True
    return Bookmark(setups[0], tuple(setups[1:]), view, *ranking)


def save(path: Path, bookmark: Bookmark) -> None:
    """Data that lies beside or below the file is named relative to it, so both can be moved."""
    folder = path.resolve().parent

    def portable(name: str) -> str:
        if not (file := Path(name).expanduser()).exists():
            return name
        whole = file.resolve()
        return (whole.relative_to(folder) if whole.is_relative_to(folder) else whole).as_posix()

    write_json(path, to_document(_with_paths(bookmark, portable)))


def is_setup_file(path: Path) -> bool:
    """Whether a file is a set-up. Tables and annotations may be JSON files too."""
    if path.suffix.lower() != SUFFIX or not path.is_file() or path.stat().st_size > _MOST_BYTES:
        return False
    try:
        document = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return False  # It may be JSON lines. If not, the reader of tables names the fault.
    return isinstance(document, dict) and isinstance(document.get("setup"), dict)


def load(path: Path) -> Bookmark:
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise AlcurioError(f"It is over {_MOST_BYTES // 10**6} MB, so it is no set-up file.")
        bookmark = from_document(json.loads(path.read_bytes()))
    except OSError as error:
        raise AlcurioError(f"{path}: {error.strerror}.") from error
    except AlcurioError as error:
        raise AlcurioError(f"{path}: {error}") from error
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise AlcurioError(f"{path} is not an Alcurio set-up file ({error}).") from error
    return _with_paths(
        bookmark, lambda name: str(beside) if (beside := path.parent / name).exists() else name
    )


def _with_paths(bookmark: Bookmark, change: Callable[[str], str]) -> Bookmark:
    return bookmark.on(bookmark.setup.source.with_paths(change))
