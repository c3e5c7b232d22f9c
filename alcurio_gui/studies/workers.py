"""Runs in other processes, so that every core works and the window never waits."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.interrupts import Interrupted, interruptible
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.titles import caption
from alcurio_gui.sampling.trial import Tasks, Trial

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Outcome(NamedTuple):
    """What is kept of one finished run."""

    labels: Ints
    aucs: Floats
    rows: Ints  # the data set's rows, in the order of asking
    sigma: float | None
    caption: str
    split: str


def outcome(tasks: Tasks, setup: Setup) -> Outcome:
    """Run a set-up to its end."""
    trial = Trial(setup, tasks(setup)).finish()
    known, task = trial.run.known(), trial.task
    return Outcome(
        labels=np.array(trial.positions),
        aucs=np.array(trial.aucs),
        rows=task.rows[known.labelled],
        sigma=trial.run.sigma(setup.policy),
        caption=caption(setup, task, [setup.policy.strategy.caveat(known)]),
        split=task.split,
    )


class Workers:
    """Processes that each hold the data set. A job has a slot, through which it can be stopped."""

    def __init__(self, dataset: Dataset, count: int) -> None:
        from loky import ProcessPoolExecutor
        from loky.backend import get_context

        self.slots = 2 * count  # One more job waits behind each, so that no process idles.
        self._stopped = [get_context().Event() for _ in range(self.slots)]
        self._executor = ProcessPoolExecutor(
            count, initializer=_start, initargs=(dataset, self._stopped), env=_ONE_THREAD
        )

    def submit(self, setup: Setup, slot: int, done: Callable[[], None]) -> Future[Outcome | None]:
        """Start a job. Its result is None if it was stopped."""
        self._stopped[slot].clear()
        future: Future[Outcome | None] = self._executor.submit(_work, setup, slot)
        future.add_done_callback(lambda _: done())
        return future

    def stop(self, slot: int) -> None:
        self._stopped[slot].set()

    def close(self) -> None:
        self._executor.shutdown(wait=True, kill_workers=True)


_here: dict[str, Any] = {}  # What a worker process was started with.


def _start(dataset: Dataset, stopped: Any) -> None:
    _here.update(tasks=Tasks(dataset), stopped=stopped)


def _work(setup: Setup, slot: int) -> Outcome | None:
    try:
        with interruptible(_here["stopped"][slot].is_set):
            return outcome(_here["tasks"], setup)
    except Interrupted:
        return None
