"""Finished runs, kept on disk so that an interrupted study resumes.

A run is known by its data, its set-up, and the code and libraries that computed it. It holds only
scores and row numbers. A cache that cannot be used just means that runs are computed again.
"""

import functools
import hashlib
import importlib.metadata
import json
import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.paths import cache_folder
from alcurio_gui.readers.source import Source
from alcurio_gui.sampling.measures import MEASURES
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.studies.outcome import Draft, Outcome

_MOST_RUNS = 30_000
_LIBRARIES = ("alcurio-gui", "numpy", "scipy", "scikit-learn", "scikit-activeml")


class RunCache:
    """The outcomes of runs on one data set, in an SQLite file that all studies share."""

    def __init__(self, dataset: Dataset) -> None:
        self._data = _fingerprint(dataset)
        self._database: sqlite3.Connection | None = None
        with suppress(OSError, sqlite3.Error):
            cache_folder().mkdir(parents=True, exist_ok=True)
            path = cache_folder() / "runs.sqlite"
            self._database = sqlite3.connect(
                path, timeout=1, isolation_level=None, check_same_thread=False
            )
            self._database.executescript(f"""
                PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
                CREATE TABLE IF NOT EXISTS runs (key TEXT PRIMARY KEY, labels, scores, rows, about);
                DELETE FROM runs WHERE rowid <= (SELECT max(rowid) FROM runs) - {_MOST_RUNS};
            """)

    def get(self, setup: Setup) -> Outcome | None:
        query = "SELECT labels, scores, rows, about FROM runs WHERE key = ?"
        for labels, scores, rows, about in self._execute(query, setup):
            curves = np.frombuffer(scores, "<f8").reshape(len(MEASURES), -1)
            positions, asked = np.frombuffer(labels, "<i4"), np.frombuffer(rows, "<i4")
            return Outcome(positions, curves, asked, *json.loads(about))
        return None

    def put(self, setup: Setup, outcome: Outcome) -> None:
        if isinstance(setup, Draft):  # It has the key of its whole run, which `get` gives instead.
            return
        arrays = zip(outcome[:3], ("<i4", "<f8", "<i4"), strict=True)
        blobs = (np.asarray(array, kind).tobytes() for array, kind in arrays)
        self._execute(
            "REPLACE INTO runs VALUES (?, ?, ?, ?, ?)", setup, *blobs, json.dumps(outcome[3:])
        )

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def _execute(self, query: str, setup: Setup, *values: object) -> list[Any]:
        if self._database and not _has_users_code(setup):
            described = json.dumps(
                [self._data, _code(), setup.but(source=Source()).flat(every=True)]
            )
            with suppress(sqlite3.Error):
                key = hashlib.sha256(described.encode()).hexdigest()
                return self._database.execute(query, (key, *values)).fetchall()
        return []


def _has_users_code(setup: Setup) -> bool:
    """Nothing tells when such code has changed, so its runs are never kept."""
    return any(policy.has_users_code for _, policy in setup.policies)


@functools.cache
def _code() -> str:
    """A digest of the source and the library versions that a run depends on."""
    digest = hashlib.sha256()
    for name in _LIBRARIES:
        with suppress(importlib.metadata.PackageNotFoundError):
            digest.update(importlib.metadata.version(name).encode())
    for package in ("data", "learn", "sampling", "studies"):
        for path in sorted(Path(__file__).parent.with_name(package).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def _fingerprint(dataset: Dataset) -> str:
    """A digest of everything in a data set that a run depends on."""
    arrays = [dataset.features, dataset.is_test, *(each.codes for each in dataset.labels.values())]
    if not dataset.truth:
        arrays += [*dataset.ties.values(), dataset.groups.codes]
    for rating in dataset.ratings.values():
        arrays += [
            rating.values,
            *((rating.votes.items, rating.votes.values) if rating.votes else ()),
        ]
    facts = (
        dataset.feature_names,
        dataset.synthetic,
        [(name, each.classes) for name, each in dataset.labels.items()],
        [(name, each.scale, each.centre) for name, each in dataset.ratings.items()],
        None if dataset.truth else [tie.value for tie in dataset.ties],
        [
            None if array is None else (array.shape, array.dtype.str, array.strides)
            for array in arrays
        ],
    )
    digest = hashlib.sha256(repr(facts).encode())
    for array in arrays:
        digest.update(b"" if array is None else array.ravel(order="K").data)
    return digest.hexdigest()
