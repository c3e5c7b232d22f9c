"""The `.alcurio` file: a SQLite database that holds the data, the answers and the run logs."""

import io
import itertools
import json
import os
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.files import writing
from alcurio_gui.labelling.answers import Answer, Document, How, Journal, Topic, Verdict
from alcurio_gui.paths import RESOURCES
from alcurio_gui.project.packing import pack, unpack
from alcurio_gui.project.recent import unnamed_folder

SUFFIX = ".alcurio"
FORMAT = 1
APPLICATION = int.from_bytes(b"Alcu")

_PART_BYTES = 16 << 20
_SCHEMA = f"""
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {FORMAT};
CREATE TABLE documents (name TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE arrays (number INTEGER, part INTEGER, npy BLOB NOT NULL, crc INTEGER NOT NULL);
CREATE TABLE runs (target TEXT, kind TEXT, json TEXT NOT NULL, UNIQUE (target, kind));
CREATE TABLE log (
    target TEXT, kind TEXT, place INTEGER, json TEXT NOT NULL, UNIQUE (target, kind, place)
);
CREATE TABLE answers (
    number INTEGER PRIMARY KEY, target TEXT NOT NULL, kind TEXT NOT NULL, item INTEGER NOT NULL,
    verdict TEXT NOT NULL, how TEXT NOT NULL, label INTEGER, other INTEGER, note TEXT NOT NULL,
    who TEXT NOT NULL, time TEXT NOT NULL, undoes INTEGER
);
"""
_TROUBLES = {
    sqlite3.SQLITE_BUSY: "is open in another window or script. Close it there first",
    sqlite3.SQLITE_FULL: "could not be written: the disk is full. Free some space and try again",
    sqlite3.SQLITE_IOERR: "could not be read or written: the disk is full, or gone",
    **dict.fromkeys(
        (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM),
        "or its folder is read-only or out of reach. Copy it to a folder where you can write",
    ),
    sqlite3.SQLITE_NOTADB: "is not an Alcurio project, or is damaged. It was left as it is",
}
_DAMAGED = "is damaged. It was left as it is; open a backup if you have one"


class ProjectFile(Journal):
    """Locked while it is open. One thread at a time may use it.

    A new one lives in memory until it is given a name or its first answer, whichever is first.
    """

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.path: Path | None = None
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        self._db.executescript(_SCHEMA)

    @classmethod
    def open(cls, path: Path, read_only: bool = False) -> Self:
        if not path.is_file():
            raise AlcurioError(f"{path}: no such file.")
        file = cls.__new__(cls)
        file.path = path.resolve()
        with explained(path):
            file._db = _connect(file.path)
            try:
                file.dataset = file._read_dataset()
                if not read_only:
                    _lock(file._db)
            except BaseException:
                file.close()
                raise
        return file

    @property
    def is_named(self) -> bool:
        """Whether the user chose where it is."""
        return self.path is not None and self.path.parent != unnamed_folder()

    def close(self) -> None:
        self._db.close()

    def save_as(self, path: Path) -> None:
        """Go on in a new file. A file that the user had named stays behind as it is."""
        path = path.resolve()
        _refuse_to_replace(path)
        with explained(path):
            with writing(path) as draft:
                with closing(sqlite3.connect(draft)) as copy:
                    self._db.backup(copy)
                    with copy:
                        if not self.path:
                            _write_dataset(copy, self.dataset)
                        _put(copy, "audio", self._audio_places(path))
                _refuse_to_replace(path)
            _lock(db := _connect(path))
        unnamed = None if self.is_named else self.path
        self.close()
        self._db, self.path = db, path
        if unnamed:
            unnamed.unlink(missing_ok=True)

    def keep(self) -> None:
        """Make sure that it is on disk, under a name of its own if the user has chosen none."""
        if not self.path:
            name = "".join(c if c.isalnum() else "-" for c in self.dataset.name[:40])
            stem = f"{name} {datetime.now():%Y-%m-%d %H.%M}"
            names = (f"{stem}{f' ({n})' * (n > 1)}{SUFFIX}" for n in itertools.count(1))
            self.save_as(next(p for n in names if not (p := unnamed_folder() / n).exists()))

    def relocate(self, folder: Path) -> None:
        """Look for the recordings in another folder from now on."""
        if not (audio := self.dataset.audio):
            raise AlcurioError(f"{self.dataset.name} has no recordings.")
        moved = replace(self.dataset, audio=replace(audio, folder=folder.resolve()))
        if is_audio_missing(moved):
            raise AlcurioError(f"The recordings are not in {folder}.")
        self.dataset = moved
        if self.path:
            self.put("audio", self._audio_places(self.path))

    def get(self, name: str) -> Any:
        """A document, or None."""
        with explained(self.path):
            found = self._db.execute("SELECT json FROM documents WHERE name = ?", [name]).fetchone()
            return found and json.loads(found[0])

    def put(self, name: str, document: object) -> None:
        with self._transaction():
            _put(self._db, name, document)

    def answers(self) -> list[Answer]:
        with explained(self.path):
            rows = self._db.execute("SELECT * FROM answers ORDER BY number")
            return [
                Answer(Topic(target, kind), row, Verdict(verdict), How(how), *rest)
                for _, target, kind, row, verdict, how, *rest in rows
            ]

    def add(self, answers: Sequence[Answer]) -> None:
        self.keep()
        with self._transaction():
            (first,) = self._db.execute(
                "SELECT coalesce(max(number) + 1, 0) FROM answers"
            ).fetchone()
            rows = ((n, *answer.topic, *answer[1:]) for n, answer in enumerate(answers, first))
            self._db.executemany(f"INSERT INTO answers VALUES ({', '.join('?' * 12)})", rows)

    def topics(self) -> list[Topic]:
        with explained(self.path):
            rows = self._db.execute("SELECT target, kind FROM runs ORDER BY rowid")
            return list(itertools.starmap(Topic, rows))

    def read(self, topic: Topic) -> tuple[Document, list[Document]]:
        with explained(self.path):
            where = "WHERE target = ? AND kind = ?"
            (settings,) = self._db.execute(f"SELECT json FROM runs {where}", topic).fetchone()
            log = self._db.execute(f"SELECT json FROM log {where} ORDER BY place", topic)
            return json.loads(settings), [json.loads(entry) for (entry,) in log]

    def write(self, topic: Topic, settings: Document, entries: Mapping[int, Document]) -> None:
        with self._transaction():
            self._db.execute("REPLACE INTO runs VALUES (?, ?, ?)", [*topic, _json(settings)])
            rows = ((*topic, place, _json(entry)) for place, entry in entries.items())
            self._db.executemany("REPLACE INTO log VALUES (?, ?, ?, ?)", rows)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        if self.path and not self.path.exists():
            raise AlcurioError(f"{self.path} was moved or deleted. Save the project under a name.")
        with explained(self.path), self._db:
            yield

    def _audio_places(self, path: Path) -> list[str]:
        """Relative to the file, so that both can move; and in full, so that it can move alone."""
        if not self.dataset.audio:
            return []
        places = [self.dataset.audio.folder]
        with suppress(ValueError):  # No relative path leads to another drive.
            places.insert(0, Path(os.path.relpath(places[0], path.parent)))
        return [place.as_posix() for place in places]

    def _read_dataset(self) -> Dataset:
        db, path = self._db, self.path
        assert path
        if db.execute("PRAGMA application_id").fetchone() != (APPLICATION,):
            raise AlcurioError(f"{path} {_TROUBLES[sqlite3.SQLITE_NOTADB]}.")
        if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
            raise AlcurioError(f"{path} was saved by a newer Alcurio. Upgrade to open it.")
        if db.execute("PRAGMA quick_check").fetchone() != ("ok",):
            raise ValueError("the database's structure")
        parts = db.execute("SELECT number, npy, crc FROM arrays ORDER BY rowid")
        arrays = [_array(each) for _, each in itertools.groupby(parts, lambda part: part[0])]
        dataset: Dataset = unpack(self.get("dataset"), arrays)
        if not (audio := dataset.audio):
            return dataset
        folders = [(path.parent / place).resolve() for place in self.get("audio")]
        if dataset.synthetic:  # The demo's recordings move with Alcurio.
            folders.append(RESOURCES / "demo")
        candidates = [replace(dataset, audio=replace(audio, folder=each)) for each in folders]
        return min(candidates, key=is_audio_missing)


def is_audio_missing(dataset: Dataset) -> bool:
    """Whether the data names recordings, and none of a sample of them is there."""
    if not (audio := dataset.audio):
        return False
    sample = audio.files[:: len(audio.files) // 50 + 1]
    return not any(name and (audio.folder / name).is_file() for name in sample)


def is_project(path: Path) -> bool:
    """By its name or else by its contents. Reading it without SQLite would drop this one's lock."""
    if path.suffix.lower() == SUFFIX or not path.is_file():
        return path.suffix.lower() == SUFFIX
    try:
        with closing(_connect(path.resolve())) as db:
            return bool(db.execute("PRAGMA application_id").fetchone() == (APPLICATION,))
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY


@contextmanager
def explained(path: Path | None) -> Iterator[None]:
    """Turns what SQLite or a damaged document raises into a message."""
    try:
        yield
    except (sqlite3.Error, ValueError, LookupError, TypeError, AttributeError) as error:
        if isinstance(error, sqlite3.ProgrammingError):
            raise AlcurioError(f"{path} has been closed.") from error
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        raise AlcurioError(f"{path} {_TROUBLES.get(code, _DAMAGED)}.") from error


def _connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(
        f"{path.as_uri()}?mode=rw", timeout=0.2, check_same_thread=False, uri=True
    )


def _lock(db: sqlite3.Connection) -> None:
    """SQLite holds this lock until the file is closed or the process ends, on every system."""
    db.execute("PRAGMA locking_mode = EXCLUSIVE")
    db.execute("PRAGMA synchronous = FULL")
    # A write that is taken back shows that answers can be written, and changes nothing.
    db.executescript(f"BEGIN EXCLUSIVE; PRAGMA user_version = {FORMAT}; ROLLBACK;")


def _refuse_to_replace(path: Path) -> None:
    if path.exists():
        raise AlcurioError(f"{path} exists already, and was left as it is. Choose another name.")


def _json(document: object) -> str:
    return json.dumps(document, separators=(",", ":"), default=np.generic.item)


def _put(db: sqlite3.Connection, name: str, document: object) -> None:
    db.execute("REPLACE INTO documents VALUES (?, ?)", [name, _json(document)])


def _write_dataset(db: sqlite3.Connection, dataset: Dataset) -> None:
    arrays: list[NDArray[Any]] = []
    _put(db, "dataset", pack(dataset, arrays))
    for number, array in enumerate(arrays):
        for part, rows in enumerate(np.array_split(array, array.nbytes // _PART_BYTES + 1)):
            np.save(buffer := io.BytesIO(), rows, allow_pickle=False)
            npy = buffer.getbuffer()
            db.execute(
                "INSERT INTO arrays VALUES (?, ?, ?, ?)", [number, part, npy, zlib.crc32(npy)]
            )


def _array(parts: Iterator[tuple[int, bytes, int]]) -> NDArray[Any]:
    pieces = []
    for _, npy, crc in parts:
        if zlib.crc32(npy) != crc:
            raise ValueError("an array's checksum")
        pieces.append(np.load(io.BytesIO(npy), allow_pickle=False))
    return np.concatenate(pieces)
