"""Many runs of one data set: each computed once, in the order in which they are wanted."""

import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import BrokenExecutor
from functools import cached_property, partial
from itertools import zip_longest

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress, may_stop, unwatched
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.simulation import Simulation, Tasks
from alcurio_gui.studies.cache import RunCache
from alcurio_gui.studies.outcome import Outcome
from alcurio_gui.studies.workers import Job, ThisProcess, Workers, workers_for

_MOST_KEPT = 5_000  # in memory, beyond those that are wanted
_MOST_DEATHS = 2  # of workers, with no run finished in between


class Study:
    """Keeps workers busy with the wanted runs. Use it from one thread.

    `wake` is called, from any thread, whenever `poll` has something to do.
    """

    def __init__(
        self, dataset: Dataset, start: Callable[[], Workers], wake: Callable[[], None]
    ) -> None:
        self.outcomes: dict[Setup, Outcome] = {}
        self.problems: dict[Setup, AlcurioError] = {}  # by the set-up of the first repeat
        self._dataset, self._start, self._wake = dataset, start, wake
        self._workers: Workers | None = None
        self._wanted: dict[Setup, None] = {}
        self._running: dict[int, tuple[Setup, Job]] = {}
        self._deaths = 0

    @cached_property
    def _cache(self) -> RunCache:
        return RunCache(self._dataset)

    @property
    def missing(self) -> int:
        """How many wanted runs have no outcome yet."""
        return len(self._wanted)

    def want(self, setups: Sequence[Setup]) -> None:
        """Work on these runs from the next `poll` on, and stop any others."""
        if setups and len(self.outcomes) > _MOST_KEPT + len(setups):
            self.outcomes = {s: self.outcomes[s] for s in setups if s in self.outcomes}
        failed = self.problems
        self._wanted = dict.fromkeys(
            s
            for s in setups
            if s not in self.outcomes and not (failed and s.but(repeat=0) in failed)
        )
        for slot, (setup, _) in self._running.items():
            if self._workers and setup not in self._wanted:
                self._workers.stop(slot)

    def poll(self) -> None:
        """Take in what has finished, and start what comes next."""
        try:
            for slot, (setup, job) in list(self._running.items()):
                if job.done():
                    del self._running[slot]
                    self._take(setup, job)
            self._fill_slots()
        except BrokenExecutor as error:
            self._end_workers()
            self._deaths += 1
            if self._deaths > _MOST_DEATHS:
                self._wanted, self._deaths = {}, 0
                raise AlcurioError("The workers keep dying, perhaps for lack of memory.") from error
            self._wake()

    def close(self) -> None:
        """Stop all work and end the processes."""
        self._wanted = {}
        self._end_workers()
        if cache := vars(self).pop("_cache", None):
            cache.close()

    def _fill_slots(self) -> None:
        busy = {setup for setup, _ in self._running.values()}
        for setup in list(self._wanted):
            may_stop()
            if self._workers and len(self._running) == self._workers.slots:
                return
            if setup in busy:
                continue
            if kept := self._cache.get(setup):
                self._finish(setup, kept)
                continue
            self._workers = self._workers or self._start()
            slot = min(set(range(self._workers.slots)) - set(self._running))
            self._running[slot] = setup, (job := self._workers.submit(setup, slot))
            job.add_done_callback(lambda _: self._wake())

    def _take(self, setup: Setup, job: Job) -> None:
        try:
            if result := job.result():
                self._deaths = 0
                self._cache.put(setup, result)
                self._finish(setup, result)
        except AlcurioError as problem:
            self.problems[first := setup.but(repeat=0)] = problem
            self._wanted = {s: None for s in self._wanted if s.but(repeat=0) != first}

    def _finish(self, setup: Setup, result: Outcome) -> None:
        self.outcomes[setup] = result
        self._wanted.pop(setup, None)

    def _end_workers(self) -> None:
        if self._workers:
            self._workers.close()
        self._workers, self._running = None, {}


def repeats_of(setup: Setup, repeats: int) -> list[Setup]:
    """The runs behind a curve. Those of one repeat share their split and draws across curves."""
    bare = setup.essential(decisions=True)
    return [bare.but(repeat=repeat) for repeat in range(repeats)]


def by_repeat(curves: Iterable[Sequence[Setup]]) -> list[Setup]:
    """The runs in the order that lets all curves grow together."""
    return list(dict.fromkeys(run for repeat in zip_longest(*curves) for run in repeat if run))


def run_all(
    dataset: Dataset,
    runs: Sequence[Setup],
    jobs: int | None = None,
    progress: Progress = unwatched,
    scheduler: str = "",
) -> dict[Setup, Outcome]:
    """Every run's outcome, which does not depend on where it was computed."""
    tasks = Tasks(dataset)
    for setup in (run for run in runs if not run.repeat):
        Simulation(setup, tasks(setup))  # A set-up that cannot run fails before any work is done.
    alone = not scheduler and 1 in (jobs, len(runs))
    woken = threading.Semaphore(1)
    start = partial(ThisProcess, dataset) if alone else workers_for(dataset, jobs, scheduler)
    study = Study(dataset, start, woken.release)
    try:
        study.want(runs)
        while study.missing and not study.problems:
            progress("Comparing", len(study.outcomes), len(runs))
            woken.acquire(timeout=0.5)
            study.poll()
    finally:
        study.close()
    if study.problems:
        raise next(iter(study.problems.values()))
    return study.outcomes
