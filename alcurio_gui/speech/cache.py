"""Features and lengths that are already measured, kept on disk so that no work is done twice."""

import contextlib
import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from alcurio_gui.errors import AlcurioError
from alcurio_gui.paths import cache_folder
from alcurio_gui.speech.audio import Clip, ClipError, Recording, probe


def key(clip: Clip) -> str:
    """Names a clip as it is now. The change time catches a copy that kept the modification time."""
    path = clip.path.resolve()
    file = path.stat()
    state = (file.st_size, file.st_mtime_ns, file.st_ctime_ns)
    return json.dumps([str(path), state, clip.start, clip.end, clip.channel], default=float)


class Cache:
    """For one extractor: a clip's features as bytes, or as text why it has none."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.execute("CREATE TABLE IF NOT EXISTS cache (key TEXT PRIMARY KEY, value BLOB)")

    def get(self, key: str) -> Any:
        row = self._database.execute("SELECT value FROM cache WHERE key = ?", [key]).fetchone()
        return row[0] if row else None

    def put(self, entries: Iterable[tuple[str, bytes | str]]) -> None:
        with self._database:
            self._database.executemany("REPLACE INTO cache VALUES (?, ?)", entries)


@contextlib.contextmanager
def opened(name: str) -> Iterator[Cache]:
    """The cache of that name, which is made if need be."""
    path = cache_folder() / "features" / f"{name}.sqlite"
    # A folder that cannot be made is reported by `connect`.
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with contextlib.closing(sqlite3.connect(path)) as database:
            database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
            yield Cache(database)
    except sqlite3.Error as error:
        raise AlcurioError(
            f"{path}: the feature cache cannot be used ({error}). "
            "Delete it, or set ALCURIO_CACHE to another folder."
        ) from error


def probe_all(
    paths: Sequence[Path], report: Callable[[int], object]
) -> list[Recording | ClipError]:
    """`probe` for each file, or its error. `report` is given how many are done, and may raise.

    The length of an MP3 or WebM file is known only by decoding it, so the answers are kept.
    """
    keys: dict[Path, str] = {}
    known: dict[Path, str] = {}
    # Without the cache, they are only found again.
    with contextlib.suppress(AlcurioError), opened("lengths") as kept:
        for path in paths:
            report(0)
            with contextlib.suppress(OSError):
                keys[path] = key(Clip(path))
                known[path] = kept.get(keys[path])
    found: list[Recording | ClipError] = []
    new = []
    for done, path in enumerate(paths):
        report(done)
        if entry := known.get(path):
            found.append(Recording(*json.loads(entry)))
            continue
        try:
            found.append(probe(path))
        except ClipError as error:
            found.append(error)
        else:
            new += [(keys[path], json.dumps(found[-1]))] if path in keys else []
    with contextlib.suppress(AlcurioError), opened("lengths") as kept:
        kept.put(new)
    return found
