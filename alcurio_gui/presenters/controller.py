"""The controller owns the simulated runs that are being explored."""

from collections.abc import Callable, Mapping
from typing import Any

from cachetools import LRUCache

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.task import Task
from alcurio_gui.errors import AlcurioError
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.viewer import Viewer
from alcurio_gui.project.bookmark import MOST_BESIDE, Bookmark
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.strategies.random import Random
from alcurio_gui.sampling.titles import titles
from alcurio_gui.sampling.trial import Lane, Tasks, Trial


class Controller(Viewer):
    """Up to four simulated runs in lockstep."""

    def __init__(self, dataset: Dataset, bookmark: Bookmark) -> None:
        super().__init__(dataset)
        self.has_curves = True  # Without them, a frame comes sooner.
        self._tasks = Tasks(dataset)
        self._trials: LRUCache[tuple[Setup, Task], Trial] = LRUCache(2 * MOST_BESIDE + 2)
        self._shown: tuple[list[Setup], int] | None = None
        self.go(bookmark)

    @property
    def setup(self) -> Setup:
        """The current run's set-up."""
        return self.setups[self.current]

    @property
    def trial(self) -> Trial:
        return self._simulation(self.setup)

    def go(self, bookmark: Bookmark) -> None:
        """Show a bookmark of this data set."""
        self.setups = list(bookmark.others[: MOST_BESIDE - 1])
        self.current = min(bookmark.view.place, len(self.setups))
        self.setups.insert(self.current, bookmark.setup)
        self.view = bookmark.view

    def use(self, dataset: Dataset) -> None:
        """Simulate on the same items with other targets."""
        self.dataset, self._tasks = dataset, Tasks(dataset)
        self._trials.clear()

    def stop(self) -> None:
        super().stop()
        if self._shown:
            self.setups, self.current = list(self._shown[0]), self._shown[1]

    def adjust(self, values: Mapping[str, Any]) -> None:
        """The run is replayed to the same position."""
        self.setups[self.current] = self.setup.adjusted(values, self.dataset)

    def adopt(self, setup: Setup) -> None:
        """Take over another workspace's set-up, unless that would undo a branch."""
        if not self.setup.changes:
            self.setups[self.current] = setup.but(repeat=self.setup.repeat)

    def branch(self) -> None:
        """Keep this run, and start one that shares it up to here. Settings then apply from here."""
        labels = self.view.labels
        self.add(self.setup.changed_at(labels, self.setup.policy_at(labels)))

    def add(self, setup: Setup | None = None) -> None:
        """Add a run, by default a copy of the current one, and make it current."""
        if len(self.setups) >= MOST_BESIDE:
            raise AlcurioError(f"There is room for {MOST_BESIDE} runs. Remove one first.")
        self.setups.append(setup or self.setup)
        self.current = len(self.setups) - 1

    def pick(self, lane: int) -> None:
        """Make another run the current one."""
        if lane != self.current and lane < len(self.setups):
            self.current = lane
            self.look(zone=0)

    def remove(self, lane: int) -> None:
        """Drop a run, unless it is the only one."""
        if len(self.setups) > 1 and lane < len(self.setups):
            del self.setups[lane]
            self.current = max(self.current - (lane <= self.current), 0)

    def renew(self, fresh: Callable[[Setup], Setup]) -> None:
        """Replace every set-up, for instance after a plugin was loaded again."""
        self.setups = list(map(fresh, self.setups))
        self._trials.clear()

    def frame(self) -> Frame:
        frame = super().frame()
        self._shown = list(self.setups), self.current
        return frame

    def _lanes(self) -> list[tuple[str, Trial, Setup]]:
        trials = map(self._simulation, self.setups)
        return list(zip(titles(self.setups), trials, self.setups, strict=True))

    def _simulation(self, setup: Setup, task: Task | None = None) -> Trial:
        task = task or self._tasks(setup)
        if (setup, task) not in self._trials:
            trial = Trial(setup, task, every_measure=True)
            if setup.changes:
                fork = setup.changes[-1].labels
                kin = [
                    t
                    for t in self._trials.values()
                    if t.run.setup.before(fork) == setup.before(fork)
                ]
                if kin := [each for each in kin if each.task is task]:
                    trial.inherit(max(kin, key=lambda each: each.run.labels), fork)
            self._trials[setup, task] = trial
            self._problems = {t: p for t, p in self._problems.items() if t in self._trials.values()}
        return self._trials[setup, task]

    def _advance(self, trial: Trial, labels: int) -> None:
        trial.reach(labels, self.has_curves)
        if trial.run.labels <= labels:
            trial.run.ask()

    def _baseline(self, trial: Trial, labels: int) -> Lane | None:
        setup = trial.run.setup.with_strategy(Random()).essential(decisions=True)
        if not trial.aucs or setup == trial.run.setup.essential(decisions=True):
            return None
        twin = self._simulation(setup, trial.task)
        self._reach(twin, labels)
        return Lane.of("random", twin)
