"""The controller owns the simulated runs that are being explored."""

import functools
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from typing import Any

from cachetools import LRUCache

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.task import Task
from alcurio_gui.errors import AlcurioError
from alcurio_gui.presenters.drafts import is_near, last_asked, margin_draft
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.step import Stage, step_at
from alcurio_gui.presenters.viewer import STAGES, Replay, Viewer
from alcurio_gui.project.bookmark import MOST_BESIDE, Bookmark
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.simulation import Lane, Simulation, Tasks
from alcurio_gui.sampling.strategies.random import Random
from alcurio_gui.sampling.titles import titles


class Controller(Viewer):
    """Up to four simulated runs in lockstep."""

    def __init__(self, dataset: Dataset, bookmark: Bookmark) -> None:
        super().__init__(dataset)
        self.has_curves = True  # Without them, a frame comes sooner.
        self._tasks = Tasks(dataset)
        self._simulations: LRUCache[tuple[Setup, Task], Simulation] = LRUCache(2 * MOST_BESIDE + 2)
        self._shown: tuple[list[Setup], int] | None = None
        self._latest: Frame | None = None
        self._on_show: Hashable = None  # what the latest frame or draft showed
        self.go(bookmark)

    @property
    def setup(self) -> Setup:
        """The current run's set-up."""
        return self.setups[self.current]

    @property
    def simulation(self) -> Simulation:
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
        self._simulations.clear()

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
        self._simulations.clear()

    def frame(self) -> Frame:
        frame = super().frame()
        self._shown, self._latest = (list(self.setups), self.current), frame
        self._on_show = self._content({k: scene.step.labels for k, scene in frame.scenes.items()})
        return frame

    def draft(self) -> Frame | None:
        """What can be shown at once, before `frame` is called or while it is paused.

        It is None before the first frame, and if it would show nothing new.
        """
        if not (latest := self._latest):
            return None
        if self._lanes_in_hand:
            return self._replay_so_far(self._lanes_in_hand, latest)
        if self._on_show != self.setup and (draft := margin_draft(latest, self.setup)):
            self._on_show = self.setup
            return draft
        return None

    def _replay_so_far(
        self, lanes: list[tuple[str, Simulation, Setup]], latest: Frame
    ) -> Frame | None:
        """The zones, labels and curves as far as they are replayed, and nothing that takes long."""
        view = self.view
        simulation = lanes[self.current][1]
        status = self._status
        wanted = status.labels if self._search and isinstance(status, Replay) else view.labels
        shown = range(len(lanes)) if view.side_by_side else [self.current]
        positions = {lane: min(wanted, last_asked(lanes[lane][1].run)) for lane in shown}
        if min(positions.values()) < 0 or self._content(positions) == self._on_show:
            return None
        scenes = {}
        for lane, labels in positions.items():
            each, stage = lanes[lane][1], STAGES[view.stage] if labels == wanted else Stage.DRAW
            step = step_at(each.run, labels, stage, with_utility=False)
            nearby = next((old for old in latest.scenes.values() if is_near(old.step, step)), None)
            if not (scene := self._scene_maker.draft(step, each.task, view, nearby)):
                return None
            scenes[lane] = scene
        at_random = _at_random(simulation.run.setup)
        twin = self._simulations.get((at_random, simulation.task)) if at_random else None
        baseline = Lane.of("random", twin) if twin else None
        draft = replace(self._assemble(lanes, scenes, baseline), is_draft=True)
        if is_near(latest.step, draft.step) and latest.view.zone == view.zone:
            draft = replace(draft, inspection=latest.inspection)
        self._on_show = self._content(positions)
        return draft

    def _content(self, positions: dict[int, int]) -> Hashable:
        """What a frame shows, given the position of each lane that has a map."""
        view = self.view.but(labels=0)
        return tuple(self.setups), self.current, view, self._inspecting, tuple(positions.items())

    def _lanes(self) -> list[tuple[str, Simulation, Setup]]:
        simulations = map(self._simulation, self.setups)
        return list(zip(_titles(tuple(self.setups)), simulations, self.setups, strict=True))

    def _simulation(self, setup: Setup, task: Task | None = None) -> Simulation:
        task = task or self._tasks(setup)
        if (setup, task) not in self._simulations:
            simulation = Simulation(setup, task, every_measure=True)
            if setup.changes:
                fork = setup.changes[-1].labels
                kin = [
                    t
                    for t in self._simulations.values()
                    if t.run.setup.before(fork) == setup.before(fork)
                ]
                if kin := [each for each in kin if each.task is task]:
                    simulation.inherit(max(kin, key=lambda each: each.run.labels), fork)
            self._simulations[setup, task] = simulation
            self._problems = {
                t: p for t, p in self._problems.items() if t in self._simulations.values()
            }
        return self._simulations[setup, task]

    def _advance(self, simulation: Simulation, labels: int) -> None:
        simulation.reach(labels, self.has_curves)
        if simulation.run.labels <= labels:
            simulation.run.ask()

    def _baseline(self, simulation: Simulation, labels: int) -> Lane | None:
        if not (simulation.aucs and (at_random := _at_random(simulation.run.setup))):
            return None
        twin = self._simulation(at_random, simulation.task)
        self._reach(twin, labels)
        return Lane.of("random", twin)


_titles = functools.lru_cache(16)(titles)


@functools.lru_cache(16)
def _at_random(setup: Setup) -> Setup | None:
    """The same set-up with random sampling, unless it has that already."""
    twin = setup.with_strategy(Random()).essential(decisions=True)
    return None if twin == setup.essential(decisions=True) else twin
