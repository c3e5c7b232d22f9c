"""Runs in other processes or on a cluster, so that every core works and the window never waits."""

import tempfile
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from threadpoolctl import threadpool_limits

from alcurio_gui.arrays import Floats, Texts
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.groups import Tie
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Interrupted, interruptible
from alcurio_gui.processes import SharedArray, process_pool, usable_cores
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.simulation import Tasks
from alcurio_gui.speech.workers import connect
from alcurio_gui.studies.outcome import Outcome, outcome

Job = Future[Outcome | None]  # None if it was stopped


class Workers(Protocol):
    """Whatever runs set-ups on one data set. Each job has a slot, by which it can be stopped."""

    slots: int

    def submit(self, setup: Setup, slot: int) -> Job: ...

    def stop(self, slot: int) -> None: ...

    def close(self) -> None: ...


def workers_for(dataset: Dataset, jobs: int | None, scheduler: str = "") -> Callable[[], Workers]:
    """How to start the workers, which is put off until there is work."""
    if scheduler:
        return lambda: Cluster(dataset, scheduler)
    return lambda: Processes(dataset, jobs or usable_cores())


class ThisProcess:
    """No workers at all: each job is done as it is submitted."""

    slots = 1

    def __init__(self, dataset: Dataset) -> None:
        self._tasks = Tasks(dataset)
        self._limits = threadpool_limits(1)

    def submit(self, setup: Setup, slot: int) -> Job:
        job: Job = Future()
        job.set_result(outcome(self._tasks, setup))
        return job

    def stop(self, slot: int) -> None:
        pass

    def close(self) -> None:
        self._limits.restore_original_limits()


class Processes:
    """Processes on this computer, which share the features through one mapped file."""

    def __init__(self, dataset: Dataset, count: int) -> None:
        from loky.backend import get_context

        self.slots = 2 * count  # One more job waits behind each, so that no process idles.
        self._stopped = [get_context().Event() for _ in range(self.slots)]
        try:
            self._features = SharedArray(dataset.features)
        except OSError as error:
            raise AlcurioError(f"{tempfile.gettempdir()} has no room for the features.") from error
        rest = replace(_for_workers(dataset), features=np.empty((0, 0)))
        self._executor = process_pool(count, _start, rest, self._features, self._stopped)

    def submit(self, setup: Setup, slot: int) -> Job:
        self._stopped[slot].clear()
        return self._executor.submit(_work, setup, slot)  # type: ignore[no-any-return]

    def stop(self, slot: int) -> None:
        self._stopped[slot].set()

    def close(self) -> None:
        self._executor.shutdown(wait=True, kill_workers=True)
        self._features.close()


class Cluster:
    """A Dask cluster whose workers have the same Alcurio installed."""

    def __init__(self, dataset: Dataset, address: str) -> None:
        self._client = connect(address)
        self.slots = 2 * max(sum(self._client.nthreads().values()), 1)
        # As a task's result, and not scattered, it can be had again when a worker dies.
        sent = _for_workers(dataset)
        self._dataset = self._client.submit(lambda: sent, pure=False)

    def submit(self, setup: Setup, slot: int) -> Job:
        work = partial(_work_alone, setup=setup)
        return self._client.submit(work, self._dataset, pure=False)  # type: ignore[no-any-return]

    def stop(self, slot: int) -> None:
        pass  # Dask cannot interrupt a running job.

    def close(self) -> None:
        self._client.close()


_worker_state: dict[str, Any] = {}  # What a worker process was started with.


def _for_workers(dataset: Dataset) -> Dataset:
    """The data set without ids, paths and texts, which a worker does not need.

    Numbers stand for dialogues and recordings, which a split must still keep apart.
    """

    def numbers(tie: Tie) -> Texts | None:
        if dataset.truth or (codes := dataset.ties.get(tie)) is None:
            return None
        return np.array([*map(str, range(codes.max() + 1)), ""], dtype=object)[codes]

    audio, files = dataset.audio, numbers(Tie.RECORDING)
    return replace(
        dataset,
        ids=np.empty(len(dataset), dtype=object),
        dialogues=numbers(Tie.DIALOGUE),
        audio=replace(audio, folder=Path(), files=files) if audio and files is not None else None,
        transcripts=None,
        details={},
        inputs=(),
        notes=(),
    )


def _start(rest: Dataset, features: Floats, stopped: Any) -> None:
    _worker_state.update(tasks=Tasks(replace(rest, features=features)), stopped=stopped)


def _work(setup: Setup, slot: int) -> Outcome | None:
    try:
        with interruptible(_worker_state["stopped"][slot].is_set):
            return outcome(_worker_state["tasks"], setup)
    except Interrupted:
        return None


def _work_alone(dataset: Dataset, setup: Setup) -> Outcome:
    threadpool_limits(1)
    return outcome(Tasks(dataset), setup)
