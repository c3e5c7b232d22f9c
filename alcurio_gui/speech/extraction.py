"""Features for many clips: on every core or on a cluster, cached, and quick to cancel."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from alcurio_gui.arrays import Bools, Floats
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress, unwatched
from alcurio_gui.phrases import listing
from alcurio_gui.speech import cache, sets
from alcurio_gui.speech.audio import Clip, ClipError
from alcurio_gui.speech.sets import FEATURE_SETS
from alcurio_gui.speech.workers import MEASURING, in_processes, in_thread, on_cluster

_OUT_OF_REACH = "unreadable (the file is gone, or may not be read)"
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
    scheduler: str = "",
    *,
    background: bool = False,
    in_process: bool = False,
) -> Extracted:
    """Measure every clip that is not in the cache, in `jobs` processes (default: one per core).

    A feature set that needs a download logs its notice and then downloads.
    `progress(what, done, total)` is called many times a second, and may raise to cancel.
    With `scheduler`, the address of a Dask scheduler, its workers do the measuring instead.
    With `background`, the processes have a low priority and leave one core free.
    With `in_process`, none is started, which is quicker for a few short clips.
    """
    if feature_set not in FEATURE_SETS:
        raise AlcurioError(f'There is no feature set "{feature_set}": use {listing(FEATURE_SETS)}.')
    chosen, progress = FEATURE_SETS[feature_set], progress or unwatched
    fingerprint = chosen.fingerprint()
    if not chosen.is_ready():
        logging.getLogger(__name__).warning(chosen.notice)
        if not scheduler:
            chosen.download(progress)
    done = 0

    def report(doing: str = MEASURING) -> None:
        progress(doing, done, len(clips))

    local = in_thread() if in_process else in_processes(jobs, len(clips), background)
    with (
        cache.opened(f"{feature_set}-{fingerprint}") as kept,
        on_cluster(scheduler) if scheduler else local as pool,
    ):
        if (header := kept.get("names")) is None:
            (header,) = pool.results(_names, [(feature_set, chosen.version)], report)
            kept.put([("names", header)])
        names = tuple(header.decode().splitlines())

        values = np.full((len(clips), len(names)), np.nan, np.float32)
        problems, keys = _fill_from_cache(values, clips, kept, report)
        done = len(clips) - len(keys)

        batches = _batches(clips, list(keys), pool.count())
        tasks = ((batch, feature_set, chosen.version) for batch in batches)
        for measured, refused in pool.results(_measure, tasks, report):
            kept.put((keys[row], vector.tobytes()) for row, vector in measured.items())
            kept.put((keys[row], why) for row, why in refused.items() if why.startswith(_LASTING))
            _require_reach(clips[row] for row, why in refused.items() if why == _OUT_OF_REACH)
            for row, vector in measured.items():
                values[row] = vector
            problems |= refused
            done += len(measured) + len(refused)
        report()

    usable = np.ones(len(clips), bool)
    usable[list(problems)] = False
    return Extracted(names, values, {clips[row]: problems[row] for row in sorted(problems)}, usable)


def _fill_from_cache(
    values: Floats, clips: Sequence[Clip], kept: cache.Cache, report: Callable[[], None]
) -> tuple[dict[int, str], dict[int, str]]:
    """Fill in the known rows. Gives the problems, and the keys of the clips left, by row."""
    problems, keys = {}, {}
    for row, clip in enumerate(clips):
        if row % 64 == 0:
            report()
        try:
            key = cache.key(clip)
        except OSError as error:
            problems[row] = f"unreadable ({error.strerror})"
            continue
        if (found := kept.get(key)) is None:
            keys[row] = key
        elif isinstance(found, str):
            problems[row] = found
        else:
            values[row] = np.frombuffer(found, np.float32)
    return problems, keys


def _batches(clips: Sequence[Clip], rows: list[int], workers: int) -> Iterator[dict[int, Clip]]:
    """Clips by row, with whole paths, since a cluster's workers start in folders of their own."""
    size = max(1, min(_BATCH, len(rows) // (8 * max(workers, 1))))
    for first in range(0, len(rows), size):
        batch = rows[first : first + size]
        yield {row: replace(clips[row], path=clips[row].path.absolute()) for row in batch}


def _require_reach(missed: Iterable[Clip]) -> None:
    """Stop if a worker could not open a file that can be opened here: the clip is not at fault."""
    for clip in missed:
        if os.access(clip.path, os.R_OK):
            raise AlcurioError(
                f"A worker cannot read {clip.path.absolute()}. "
                "Every worker needs the recordings at the same path as this computer."
            )


def _names(feature_set: str, version: str) -> bytes:
    return "\n".join(_loaded(feature_set, version).names).encode()


def _measure(
    clips: Mapping[int, Clip], feature_set: str, version: str
) -> tuple[dict[int, Floats], dict[int, str]]:
    """The features of the good clips and the problems of the others, by row."""
    _loaded(feature_set, version)
    measured, refused = {}, {}
    for row, clip in clips.items():
        if not os.access(clip.path, os.R_OK):
            refused[row] = _OUT_OF_REACH
            continue
        try:
            measured[row] = sets.features(clip, feature_set)
        except ClipError as error:
            refused[row] = error.reason
    return measured, refused


def _loaded(feature_set: str, version: str) -> sets.Extractor:
    """The feature set in a worker, which on a cluster has its own Alcurio and its own download."""
    if FEATURE_SETS[feature_set].version != version:
        raise AlcurioError("A worker has another version of Alcurio. Install the same one on all.")
    FEATURE_SETS[feature_set].download()
    return sets.extractor(feature_set)
