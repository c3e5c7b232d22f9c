"""Many runs of one data set: each computed once, in the order in which they are wanted."""

import os
import threading
from collections.abc import Callable, Iterable, MutableMapping, Sequence
from concurrent.futures import BrokenExecutor, Future

from cachetools import LRUCache
from threadpoolctl import threadpool_limits

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.source import Progress
from alcurio_gui.errors import AlcurioError
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.trial import Tasks, Trial
from alcurio_gui.studies.workers import Outcome, Workers, outcome

_MOST_KEPT = 20_000


class Study:
    """Keeps workers busy with the wanted runs. Use it from one thread.

    `wake` is called, from another thread, whenever `poll` has something to do.
    """

    def __init__(self, dataset: Dataset, wake: Callable[[], None], jobs: int | None = None) -> None:
        self.outcomes: MutableMapping[Setup, Outcome] = LRUCache(_MOST_KEPT)
        self.problems: dict[Setup, AlcurioError] = {}  # by the set-up of the first repeat
        self._dataset, self._wake = dataset, wake
        self._jobs = jobs or os.cpu_count() or 1
        self._workers: Workers | None = None
        self._wanted: dict[Setup, None] = {}
        self._running: dict[int, tuple[Setup, Future[Outcome | None]]] = {}

    @property
    def missing(self) -> int:
        """How many wanted runs have no outcome yet."""
        return len(self._wanted)

    def want(self, setups: Iterable[Setup]) -> None:
        """Work on these runs, and stop any others."""
        self._wanted = dict.fromkeys(
            s for s in setups if s not in self.outcomes and s.but(repeat=0) not in self.problems
        )
        for slot, (setup, _) in self._running.items():
            if self._workers and setup not in self._wanted:
                self._workers.stop(slot)
        self.poll()

    def poll(self) -> None:
        """Take in what has finished, and start what comes next."""
        for slot, (setup, future) in list(self._running.items()):
            if future.done():
                del self._running[slot]
                self._take(setup, future)
        if not self._wanted:
            return
        self._workers = self._workers or Workers(self._dataset, self._jobs)
        busy = {setup for setup, _ in self._running.values()}
        free = (slot for slot in range(self._workers.slots) if slot not in self._running)
        for slot, setup in zip(free, (s for s in self._wanted if s not in busy), strict=False):
            self._running[slot] = setup, self._workers.submit(setup, slot, self._wake)

    def close(self) -> None:
        """Stop all work and end the processes."""
        self._wanted, self._running = {}, {}
        if self._workers:
            self._workers.close()
            self._workers = None

    def _take(self, setup: Setup, future: Future[Outcome | None]) -> None:
        try:
            if (result := future.result()) is not None:
                self.outcomes[setup] = result
                self._wanted.pop(setup, None)
        except BrokenExecutor as error:
            self.close()
            raise AlcurioError("A worker process died, perhaps for lack of memory.") from error
        except AlcurioError as problem:
            self.problems[first := setup.but(repeat=0)] = problem
            self._wanted = {s: None for s in self._wanted if s.but(repeat=0) != first}


def repeats_of(setups: Sequence[Setup], repeats: int) -> list[list[Setup]]:
    """The runs behind each set-up's curve. Those of one repeat share their split and draws."""
    return [[setup.essential().but(repeat=r) for r in range(repeats)] for setup in setups]


def by_repeat(runs: list[list[Setup]]) -> list[Setup]:
    """The runs in the order that lets all curves grow together."""
    return list(dict.fromkeys(run for repeat in zip(*runs, strict=True) for run in repeat))


def compare(
    dataset: Dataset,
    setups: Sequence[Setup],
    repeats: int = 20,
    jobs: int | None = None,
    progress: Progress = lambda *_: None,
) -> list[list[Outcome]]:
    """Each set-up's outcomes over paired repeats. They do not depend on `jobs`."""
    runs = repeats_of(setups, repeats)
    wanted, tasks = by_repeat(runs), Tasks(dataset)
    for setup in setups:
        Trial(setup, tasks(setup))  # A set-up that cannot run fails before any work is done.
    done: dict[Setup, Outcome] = {}
    if jobs == 1 or len(wanted) == 1:
        with threadpool_limits(1):
            for setup in wanted:
                progress("Comparing", len(done), len(wanted))
                done[setup] = outcome(tasks, setup)
    else:
        woken = threading.Semaphore(0)
        study = Study(dataset, woken.release, jobs)
        study.outcomes = done
        try:
            study.want(wanted)
            while study.missing and not study.problems:
                progress("Comparing", len(done), len(wanted))
                woken.acquire(timeout=0.5)
                study.poll()
        finally:
            study.close()
        if study.problems:
            raise next(iter(study.problems.values()))
    return [[done[run] for run in its_runs] for its_runs in runs]
