"""Features for many clips: on every core, cached, and quick to cancel."""

import contextlib
import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from alcurio_gui.arrays import Bools, Floats
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress
from alcurio_gui.phrases import listing
from alcurio_gui.processes import process_pool
from alcurio_gui.speech import cache, sets
from alcurio_gui.speech.audio import Clip, ClipError
from alcurio_gui.speech.sets import FEATURE_SETS

__all__ = ["FEATURE_SETS", "Extracted", "extract"]

T = TypeVar("T")

_BATCH = 16
_LASTING = "silent", "too short"  # Unlike a failure to read, these hold until the file changes.


@dataclass(frozen=True, eq=False)
class Extracted:
    """The features of some clips."""

    names: tuple[str, ...]
    values: Floats  # (clips, features), all NaN for a clip with a problem
    problems: Mapping[Clip, str]  # why a clip has no features, such as "silent"
    usable: Bools  # (clips,)


def extract(
    clips: Sequence[Clip],
    feature_set: str = "builtin",
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Extracted:
    """Measure every clip that is not in the cache, in `jobs` processes (default: one per core).

    `progress(what, done, total)` is called many times a second, and may raise to cancel.
    """
    import loky

    if feature_set not in FEATURE_SETS:
        raise AlcurioError(f'There is no feature set "{feature_set}": use {listing(FEATURE_SETS)}.')
    fingerprint = FEATURE_SETS[feature_set].fingerprint()
    jobs = max(1, min(jobs or loky.cpu_count(), len(clips)))
    done = 0

    def report() -> None:
        if progress:
            progress("Measuring clips", done, len(clips))

    with cache.opened(f"{feature_set}-{fingerprint}") as kept, _workers(jobs) as workers:
        if (header := kept.get("names")) is None:
            # In a worker, so that a model's download can be cancelled too.
            (header,) = _results([workers.submit(_names, feature_set)], 1, report)
            kept.put([("names", header)])
        names = tuple(header.decode().splitlines())

        values = np.full((len(clips), len(names)), np.nan, np.float32)
        problems, keys = {}, {}
        for row, clip in enumerate(clips):
            if row % 64 == 0:
                report()
            try:
                key = cache.key(clip)
            except OSError as error:
                problems[row] = f"unreadable ({error.strerror})"
            else:
                if (found := kept.get(key)) is None:
                    keys[row] = key
                    continue
                if isinstance(found, str):
                    problems[row] = found
                else:
                    values[row] = np.frombuffer(found, np.float32)
            done += 1

        rows = list(keys)
        size = max(1, min(_BATCH, len(rows) // (8 * jobs)))
        batches = ({r: clips[r] for r in rows[i : i + size]} for i in range(0, len(rows), size))
        tasks = (workers.submit(_measure, batch, feature_set) for batch in batches)
        for measured, refused in _results(tasks, 2 * jobs, report):
            kept.put((keys[row], vector.tobytes()) for row, vector in measured.items())
            kept.put((keys[row], why) for row, why in refused.items() if why.startswith(_LASTING))
            for row, vector in measured.items():
                values[row] = vector
            problems |= refused
            done += len(measured) + len(refused)
        report()

    usable = np.ones(len(clips), bool)
    usable[list(problems)] = False
    return Extracted(names, values, {clips[row]: problems[row] for row in sorted(problems)}, usable)


@contextlib.contextmanager
def _workers(jobs: int) -> Iterator[Executor]:
    """Processes that start with the first task, and are killed on leaving, whatever they are at."""
    workers = process_pool(jobs, _hush)
    try:
        yield workers
    except BrokenExecutor as error:
        raise AlcurioError(
            "A process that was measuring clips stopped, perhaps for want of memory. "
            "What was measured is kept: try again, with fewer jobs."
        ) from error
    finally:
        workers.shutdown(kill_workers=True)


def _results(tasks: Iterable[Future[T]], most: int, report: Callable[[], None]) -> Iterator[T]:
    """Results as they arrive, with `most` tasks drawn at a time."""
    waiting = iter(tasks)
    running: set[Future[T]] = set()
    while running := running | set(itertools.islice(waiting, most - len(running))):
        report()
        finished, running = wait(running, 0.05, FIRST_COMPLETED)
        yield from (task.result() for task in finished)


def _hush() -> None:
    """Decoders print their own warnings, which would garble the terminal. Errors still arrive."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def _names(feature_set: str) -> bytes:
    return "\n".join(sets.extractor(feature_set).names).encode()


def _measure(
    clips: Mapping[int, Clip], feature_set: str
) -> tuple[dict[int, Floats], dict[int, str]]:
    """The features of the good clips and the problems of the others, by row."""
    measured, refused = {}, {}
    for row, clip in clips.items():
        try:
            measured[row] = sets.features(clip, feature_set)
        except ClipError as error:
            refused[row] = error.reason
    return measured, refused
