"""Format 2 of a project: what it holds, and how that is laid out in a SQLite database."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.labelling.annotations import Action, Document
from alcurio_gui.project.feature_sets import FeatureSet
from alcurio_gui.project.packing import arrays_from, pack, pieces, unpack

APPLICATION = int.from_bytes(b"Alcu")
FORMAT = 2
SCHEMA = f"""
BEGIN;
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {FORMAT};
CREATE TABLE documents (id TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE items (id TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE features (id TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE arrays (owner TEXT, number, piece, npy BLOB, crc, PRIMARY KEY (owner, number, piece));
CREATE TABLE actions (id TEXT PRIMARY KEY, annotator, summary, edits, undoes);
CREATE TABLE annotations (
    action TEXT NOT NULL, question, items, value, how, annotator, note, time, sound, weight,
    id TEXT PRIMARY KEY
);
CREATE TABLE log (id TEXT PRIMARY KEY, json TEXT NOT NULL);
COMMIT;
"""
DAMAGE = (sqlite3.DatabaseError, ValueError, LookupError, TypeError, AttributeError)

as_json = json.JSONEncoder(separators=(",", ":"), default=np.generic.item).encode


@dataclass(eq=False)
class Contents:
    """All that a project holds, by id. Only documents and a sample of items are ever replaced."""

    documents: dict[str, Any] = field(default_factory=dict)  # settings, and where the audio is
    items: dict[str, Dataset] = field(default_factory=dict)  # as they were added, without features
    features: dict[str, FeatureSet] = field(default_factory=dict)
    actions: dict[str, Action] = field(default_factory=dict)
    log: dict[str, Document] = field(default_factory=dict)

    def update(self, new: Mapping[str, Mapping[str, Any]]) -> None:
        for table, entries in new.items():
            getattr(self, table).update(entries)


TABLES = tuple(vars(Contents()))


def write(db: sqlite3.Connection, new: Mapping[str, Mapping[str, Any]]) -> None:
    """Add entries to some of the `TABLES`, within the caller's transaction."""
    for table, entries in new.items():
        for id, entry in entries.items():
            if isinstance(entry, Action):
                edits = as_json(entry.edits)
                _insert(db, table, [(id, entry.annotator, entry.summary, edits, entry.undoes)])
                said = [(id, a.question, as_json(a.items), *a[2:]) for a in entry.annotations]
                _insert(db, "annotations", said)
                continue
            arrays: list[NDArray[Any]] = []
            is_packed = isinstance(entry, Dataset | FeatureSet)
            _insert(db, table, [(id, as_json(pack(entry, arrays) if is_packed else entry))])
            for number, array in enumerate(arrays):
                for piece, (npy, checksum) in enumerate(pieces(array)):
                    _insert(db, "arrays", [(id, number, piece, npy, checksum)])


def read(db: sqlite3.Connection) -> tuple[Contents, bool]:
    """The contents, and whether they are whole. Features or the log may be lost; nothing else."""
    contents, is_whole = Contents(), False

    def rows(table: str) -> list[Any]:
        return db.execute(f"SELECT * FROM {table} ORDER BY rowid").fetchall()

    def unpacked(id: str, text: str) -> Any:
        query = "SELECT number, npy, crc FROM arrays WHERE owner = ? ORDER BY number, piece"
        return unpack(json.loads(text), arrays_from(db.execute(query, [id])))

    contents.documents = {id: json.loads(text) for id, text in rows("documents")}
    contents.items = {id: unpacked(id, text) for id, text in rows("items")}
    said: dict[str, list[Any]] = {}
    for action, question, items, *rest in rows("annotations"):
        said.setdefault(action, []).append([question, json.loads(items), *rest])
    for id, who, summary, edits, undoes in rows("actions"):
        contents.actions[id] = Action.of(
            [id, who, summary, said.get(id, ()), json.loads(edits), undoes]
        )
    for id, text in (stored := rows("features")):
        with suppress(*DAMAGE):
            contents.features[id] = unpacked(id, text)
    with suppress(*DAMAGE):
        contents.log = {id: json.loads(text) for id, text in rows("log")}
        is_whole = len(contents.features) == len(stored)
    return contents, is_whole


def _insert(db: sqlite3.Connection, table: str, rows: Sequence[tuple[object, ...]]) -> None:
    if rows:
        db.executemany(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
