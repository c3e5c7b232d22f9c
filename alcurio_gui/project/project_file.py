"""The `.alcurio` file, kept safe from crashes and from other programs.

The contents are held in memory, and the file is opened only for the length of each write. If a
sync client or a backup has put another version in its place, the two are merged and the file is
written again. Until it is closed, every action also goes to a journal in the user's data folder,
so that an answer survives even a crash that follows such a replacement.
"""

import hashlib
import json
import shutil
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from alcurio_gui.errors import AlcurioError
from alcurio_gui.files import free_name, writing
from alcurio_gui.labelling.annotations import Action
from alcurio_gui.paths import data_folder
from alcurio_gui.project import format1, format2
from alcurio_gui.project.format2 import APPLICATION, DAMAGE, FORMAT, TABLES, Contents, as_json
from alcurio_gui.readers.source import PROJECT_SUFFIX

_INCOMPLETE = 0  # in place of a format, for a file that lacks something and must be written again

_BUSY = "is open in another window or script. Close it there first"
_DAMAGED = "is damaged, or is not an Alcurio project. It was left as it is; open a backup"
_TROUBLES = {
    sqlite3.SQLITE_BUSY: _BUSY,
    sqlite3.SQLITE_FULL: "could not be written: the disk is full. Free some space and try again",
    sqlite3.SQLITE_IOERR: "could not be read or written: the disk is full, or gone",
    **dict.fromkeys(
        (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM),
        "or its folder is read-only or out of reach. Copy it to a folder where you can write",
    ),
}


class ProjectFile(Contents):
    """Without a `path`, it lives in memory. One thread at a time may use it."""

    def __init__(self) -> None:
        super().__init__()
        self.path: Path | None = None
        self.is_read_only = self.is_closed = False
        self.before_answer: Callable[[], None] = lambda: None  # a chance to give it a path
        self.on_repair: Callable[[str], None] = lambda message: None  # the contents may have grown
        self._lock: FileLock | None = None
        self._stamp: object = None  # of the file as this one left it
        self._format = FORMAT  # of that file, or _INCOMPLETE

    @classmethod
    def open(cls, path: Path, read_only: bool = False) -> Self:
        if not path.is_file():
            raise AlcurioError(f"{path}: no such file.")
        file, path = cls(), path.resolve()
        file.path, file.is_read_only = path, read_only
        file._lock = None if read_only else _lock(path)
        try:
            file._stamp = _stamp(path)
            contents, file._format = _read(path, to_write=not read_only)
            file.update(vars(contents))
            if rescued := file._journal_beyond(file.actions):
                file.actions |= rescued
                file._format = 1 if file._format == 1 else _INCOMPLETE
        except BaseException:
            file._unlock()
            raise
        return file

    def draft(self) -> "ProjectFile":
        """A copy whose changes stay in memory."""
        draft = ProjectFile()
        draft.update({table: getattr(self, table) for table in TABLES})
        draft.path, draft.is_read_only = self.path, True
        return draft

    def save(self, **new: Mapping[str, Any]) -> None:
        """Keep new entries of some tables for good, or none of them and raise."""
        actions = new.get("actions", {}).values()
        if self.is_closed:
            raise AlcurioError(f"{self.path or 'The project'} has been closed.")
        if self.is_read_only and any(action.summary for action in actions):
            raise AlcurioError(f"{self.path} was opened read-only, so nothing can be saved in it.")
        if any(action.annotations for action in actions):
            self.before_answer()
        if self.path and not self.is_read_only and any(new.values()):
            self.check()
            if self._format != FORMAT:
                self._write_whole(self.path)
            before = _stamp(self.path)
            with _connected(self.path) as db, db:
                format2.write(db, new)
            after = _stamp(self.path)
            self._stamp = after if before[:1] == after[:1] else None  # else it was just replaced
            self._add_to_journal(list(actions))
        self.update(new)

    @property
    def is_disturbed(self) -> bool:
        """Whether another program has replaced, overwritten or deleted the file."""
        return bool(self.path and not self.is_read_only and _stamp(self.path) != self._stamp)

    def check(self) -> None:
        """Repair the file if it has been disturbed."""
        if not ((path := self.path) and self.is_disturbed):
            return
        if not path.parent.is_dir():
            raise AlcurioError(f"The folder of {path} is gone. Save the project somewhere else.")
        theirs, stamp, message = Contents(), _stamp(path), "was moved or deleted"
        with suppress(AlcurioError):
            theirs, self._format = _read(path)
        if theirs.documents.get("id") == self.documents["id"]:
            message = "was replaced by another program"
            grew = [t for t in TABLES[1:] if getattr(theirs, t).keys() - getattr(self, t).keys()]
            lost = [t for t in TABLES if getattr(self, t).keys() - getattr(theirs, t).keys()]
            self.update({table: getattr(theirs, table) | getattr(self, table) for table in TABLES})
            if not (grew or lost):
                self._stamp = stamp
                return
        elif path.is_file():
            aside = free_name(path.with_stem(f"{path.stem} (replaced)"))
            with writing(aside) as draft:
                shutil.copyfile(path, draft)
            message = f"was overwritten by another program, whose file is now {aside.name}"
        self._format = FORMAT
        self._write_whole(path)
        self.on_repair(f"{path.name} {message}. It has been saved again, with all your answers.")

    def save_as(self, path: Path, documents: Mapping[str, Any]) -> None:
        """Go on in a new file, with some documents changed. The old one stays behind as it is."""
        if path.exists():
            raise AlcurioError(
                f"{path} exists already, and was left as it is. Choose another name."
            )
        lock, before = _lock(path), (self._format, self.documents)
        self._format, self.documents = FORMAT, {**self.documents, **documents}
        try:
            self._write_whole(path)
        except BaseException:
            self._format, self.documents = before
            lock.release()
            raise
        self._unlock()
        self.path, self._lock, self.is_read_only = path, lock, False

    def close(self) -> None:
        if not self.is_closed:
            is_safe = False
            try:
                self.check()
                if self.path and self._format == _INCOMPLETE and not self.is_read_only:
                    self._write_whole(self.path)
                is_safe = self._format == FORMAT
            finally:
                self.is_closed = True
                self._unlock(drop_journal=is_safe)

    def _write_whole(self, path: Path) -> None:
        """The file is replaced in one step, once its successor is complete."""
        if self._format == 1:
            with writing(free_name(path.with_stem(f"{path.stem} (format 1)"))) as draft:
                shutil.copyfile(path, draft)
        with writing(path) as draft, _connected(draft, path) as db:
            db.executescript(f"PRAGMA journal_mode = OFF; {format2.SCHEMA}")
            with db:
                format2.write(db, {table: getattr(self, table) for table in TABLES})
        self._stamp, self._format = _stamp(path), FORMAT

    def _unlock(self, drop_journal: bool = False) -> None:
        if self._lock:
            if drop_journal:
                self._journal.unlink(missing_ok=True)
            self._lock.release()

    @property
    def _journal(self) -> Path:
        assert self.path
        return _companion(self.path, ".journal")

    def _add_to_journal(self, actions: list[Action]) -> None:
        # The answers are in the project, so a journal that cannot be written must not stop them.
        with suppress(OSError), self._journal.open("a", encoding="utf-8") as journal:
            journal.writelines(f"\n{as_json([self.documents['id'], each])}" for each in actions)

    def _journal_beyond(self, known: Mapping[str, Action]) -> dict[str, Action]:
        found = {}
        with suppress(OSError):
            for line in self._journal.read_bytes().splitlines():
                with suppress(ValueError):  # A crash may have cut a line short.
                    project, fields = json.loads(line)
                    if project == self.documents["id"] and fields[0] not in known:
                        found[fields[0]] = Action.of(fields)
        return found


def is_project(path: Path) -> bool:
    """By its name, or else by the application's mark in its header."""
    return path.suffix.lower() == PROJECT_SUFFIX or _header(path)[68:72] == APPLICATION.to_bytes(4)


def _read(path: Path, to_write: bool = False) -> tuple[Contents, int]:
    """The contents, and their format or _INCOMPLETE."""
    if not path.is_file():  # SQLite would make one.
        raise AlcurioError(f"{path}: no such file.")
    with _connected(path) as db:
        (format,) = db.execute("PRAGMA user_version").fetchone()
        if db.execute("PRAGMA application_id").fetchone() != (APPLICATION,):
            raise ValueError("another application's file")
        if format > FORMAT:
            raise AlcurioError(f"{path} was saved by a newer Alcurio. Upgrade to open it.")
        if db.execute("PRAGMA quick_check").fetchone() != ("ok",):
            raise ValueError("the database's structure")
        if to_write:  # A write that is taken back shows that answers can be saved.
            db.executescript(f"BEGIN EXCLUSIVE; PRAGMA user_version = {format}; ROLLBACK;")
        db.execute("BEGIN")
        if format == 1:
            return format1.read(db), 1
        contents, is_whole = format2.read(db)
        return contents, FORMAT if is_whole else _INCOMPLETE


@contextmanager
def _connected(file: Path, name: Path | None = None) -> Iterator[sqlite3.Connection]:
    """Whatever SQLite or a damaged document raises becomes a message about the file, or `name`."""
    try:
        with closing(sqlite3.connect(file, timeout=2)) as db:
            db.executescript("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON")
            yield db
    except DAMAGE as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        raise AlcurioError(f"{name or file} {_TROUBLES.get(code, _DAMAGED)}.") from error


def _lock(path: Path) -> FileLock:
    """Unlike SQLite's lock, it holds when the process opens the project's file, say to copy it."""
    lock = FileLock(_companion(path, ".lock"), blocking=False, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise AlcurioError(f"{path} {_BUSY}.") from None
    except OSError:
        pass  # The data folder is read-only. Without a lock, two writers' answers are merged.
    return lock


def _companion(project: Path, suffix: str) -> Path:
    """A project's lock or journal, which is kept in the user's data folder."""
    return data_folder() / "open" / f"{hashlib.sha256(bytes(project)).hexdigest()[:24]}{suffix}"


def _stamp(path: Path) -> tuple[object, ...]:
    """Changes with every write: the header has SQLite's count of them."""
    with suppress(OSError):
        state = path.stat()
        return state.st_ino, state.st_size, state.st_mtime_ns, _header(path)
    return ()


def _header(path: Path) -> bytes:
    with suppress(OSError), path.open("rb") as file:
        return file.read(100)
    return b""
