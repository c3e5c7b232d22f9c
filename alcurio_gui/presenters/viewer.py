"""Looking at a run: its position, the view of it, and the frames that show it.

Commands only note what is wanted. The work is done by `frame`, which may be interrupted and called
again, so a window can drive a viewer from one background thread and never wait.
"""

import functools
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any, NamedTuple

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.task import Task
from alcurio_gui.errors import AlcurioError
from alcurio_gui.presenters import searches
from alcurio_gui.presenters.calls import Call, call_in_run
from alcurio_gui.presenters.cards import Card, hear
from alcurio_gui.presenters.explain import Narrator, stage_titles
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.inspection import inspect
from alcurio_gui.presenters.scene import Scene
from alcurio_gui.presenters.scene_maker import SceneMaker
from alcurio_gui.presenters.step import Stage, Step, round_of, stages_at, step_at
from alcurio_gui.project.bookmark import Bookmark, View
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.simulation import Lane, Simulation
from alcurio_gui.sampling.titles import caption
from alcurio_gui.speech.listening import Sound

STAGES = {stage.value.lower(): stage for stage in Stage}  # by their names in a view


class Replay(NamedTuple):
    """A run that is being taken to a position."""

    simulation: Simulation
    labels: int


class Viewer(ABC):
    """A subclass supplies the runs: `Controller` simulates them, `SessionViewer` has a person's."""

    by_person = False
    lock: AbstractContextManager[object] = nullcontext()  # to hold around commands and frames

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.view, self.current = View(), 0
        self._inspecting = False
        self._status: Replay | str = "Running"  # the work in hand
        self._lanes_in_hand: list[tuple[str, Simulation, Setup]] = []  # while a frame is being made
        self._problems: dict[Simulation, AlcurioError] = {}
        self._scene_maker = SceneMaker()
        self._find_item = functools.lru_cache(1)(searches.find_item)
        self._search: searches.Search | None = None
        self._notice = ""
        self._shown_view: View | None = None

    @property
    @abstractmethod
    def simulation(self) -> Simulation:
        """The current run, as far as it has gone."""

    @property
    def is_blind(self) -> bool:
        """Whether ids, true labels and the model's opinions must stay out of sight."""
        return False

    @property
    def status(self) -> tuple[str, int, int]:
        """What the work in hand is, how much is done, and of how much. Any thread may read it."""
        status = self._status
        if isinstance(status, str):
            return self._scene_maker.placer.status or (status, 0, 0)
        return "Running", status.simulation.run.labels, status.labels

    @abstractmethod
    def adjust(self, values: Mapping[str, Any]) -> None:
        """Change the current run's settings."""

    def look(self, **changes: Any) -> None:
        """Change the view."""
        self.view = self.view.but(**changes)

    def toggle(self, name: str) -> None:
        """Switch one of the view's yes-or-no settings."""
        self.look(**{name: not getattr(self.view, name)})

    def inspect(self, inspecting: bool) -> None:
        """Have frames carry the cut inspector's numbers, which take a while on a large zone."""
        self._inspecting = inspecting

    def find(self, id: str) -> None:
        """Select an item, and the zone that holds it."""
        simulation = self.simulation
        if (item := self._find_item(simulation.task, id)) is None:
            raise AlcurioError(f'The pool has no item "{id}".')
        partition = step_at(simulation.run, self._reach(simulation, self.view.labels)).partition
        self.look(item=id, zone=partition.locate(item) if partition else 0)

    def seek(self, labels: int) -> None:
        """Go to a position, with its question drawn."""
        self._search = None
        self.look(labels=max(labels, 0), stage="b")

    def advance(self, labels: int) -> None:
        """Go forward, or back if negative."""
        self.seek(min(self.view.labels, self.simulation.run.budget) + labels)

    def advance_stage(self, direction: int) -> None:
        """Go one stage forward (1) or back (−1)."""
        simulation = self.simulation
        labels = self._reach(simulation, self.view.labels)
        stages = stages_at(simulation.run, labels)
        stage = STAGES[self.view.stage]
        index = stages.index(stage if stage in stages else Stage.DRAW) + direction
        if 0 <= index < len(stages):
            self.look(labels=labels, stage=stages[index].value)
        elif direction < 0:
            self.seek(labels - 1)
        elif self._reach(simulation, labels + 1) > labels:
            self.look(labels=labels + 1, stage=Stage.ASK.value)

    def run_until(self, goal: str) -> None:
        """Go to the next `cut`, `drop` in AUC, or question in the selected `zone` or `item`."""
        self._search = searches.Search(goal, self.view.labels, self.view.zone, self.view.item)

    def stop(self) -> None:
        """Give up on whatever is taking long, and go back to what was last shown."""
        self._search, self.view = None, self._shown_view or self.view.but(axes=())

    def frame(self) -> Frame:
        """Do what the commands asked for. A set-up that cannot run is taken back, and raises."""
        try:
            frame = self._frame()
        except AlcurioError:
            self.stop()
            raise
        finally:
            self._lanes_in_hand = []
        self._shown_view, self._notice = self.view, ""
        return frame

    def _frame(self) -> Frame:
        self._status = "Preparing the data"
        simulation, lanes, blind = self.simulation, self._lanes(), self.is_blind
        shown = range(len(lanes)) if self.view.side_by_side else [self.current]
        for _, each, setup in (lanes[lane] for lane in shown):
            self._scene_maker.prepare(setup, each.task, self.view, blind)
        self._lanes_in_hand = lanes

        if search := self._search:
            moves, self._notice = search.find(
                simulation, lambda labels: self._reach(simulation, labels)
            )
            self.view, self._search = self.view.but(**moves), None
        labels = self._reach(simulation, self.view.labels)
        lanes = self._lanes()  # Asking a person's next question may have changed their set-up.
        reached = [self._reach(each, labels) for _, each, _ in lanes]

        self._status = "Colouring the map"
        step = step_at(simulation.run, labels, STAGES[self.view.stage])
        view = self.view = self.view.but(labels=labels, stage=step.stage.value)
        scenes = {}
        for lane in shown:
            each = lanes[lane][1]
            own = step if lane == self.current else step_at(each.run, reached[lane], step.stage)
            scenes[lane] = self._scene_maker.scene(own, each.task, view, blind)
        inspection = None
        if self._inspecting:
            self._status = "Scoring the zone's cuts"
            narrator, zone = Narrator(step, simulation.task, blind), view.zone or step.zone or 0
            inspection = inspect(simulation.run, narrator, zone, view.feature)
        frame = self._assemble(lanes, scenes, self._baseline(simulation, labels))

        item, card = frame.item, self._card(step, frame.item)
        return replace(
            frame,
            inspection=inspection,
            notice=self._notice,
            problem=self._problems.get(simulation) if labels == simulation.run.labels else None,
            card=card,
            sound=card.sides[0].sound if card else self._sound(simulation.task, item),
            call=None if item is None else self._call(step, view.item),
        )

    def _assemble(
        self,
        lanes: list[tuple[str, Simulation, Setup]],
        scenes: dict[int, Scene],
        baseline: Lane | None,
    ) -> Frame:
        """A frame with these maps, and with all else that takes no time to work out."""
        view, scene, simulation = self.view, scenes[self.current], lanes[self.current][1]
        step, run, setups = scene.step, simulation.run, [setup for _, _, setup in lanes]
        setup = setups.pop(self.current)
        narrator = Narrator(step, simulation.task, scene.blind)
        is_answerable = bool(step.question) and not (self.by_person and step.labels == run.labels)
        return Frame(
            view=view,
            lanes=tuple(Lane.of(*lane) for lane in lanes),
            current=self.current,
            baseline=baseline,
            scenes=scenes,
            sentence=narrator.sentence(),
            reason=narrator.sentence(Stage.CHOOSE) if step.is_asking else "",
            next_stage=_next_stage(step, is_answerable),
            round=round_of(run, step, is_answerable),
            item=self._find_item(simulation.task, view.item) if view.item else None,
            cuts=run.cuts,
            reached=run.labels,
            caption=caption(setup, simulation.task, [step.policy.strategy.caveat(step.known)]),
            sigma=run.sigma(setup.policies[-1].policy),
            by_person=self.by_person,
            bookmark=Bookmark(setup, tuple(setups), view.but(place=self.current)),
        )

    def _sound(self, task: Task, item: int | None) -> Sound | None:
        return None if item is None else hear(self.dataset, int(task.rows[item]))[0]

    def _reach(self, simulation: Simulation, labels: int) -> int:
        """Get a run as near to a position as it can go, with the question there asked."""
        self._status = Replay(simulation, min(labels, simulation.run.budget))
        if simulation not in self._problems:
            try:
                self._advance(simulation, labels)
            except AlcurioError as problem:
                self._problems[simulation] = problem
        return min(labels, simulation.run.labels)

    def _call(self, step: Step, id: str) -> Call | None:
        """The recording around the selected item."""
        return call_in_run(step, self.simulation.task, id)

    def _card(self, step: Step, selected: int | None) -> Card | None:
        """What a person can answer now."""
        return None

    @abstractmethod
    def _lanes(self) -> list[tuple[str, Simulation, Setup]]:
        """The runs that step together, each with its title and the set-up that it was given."""

    @abstractmethod
    def _advance(self, simulation: Simulation, labels: int) -> None:
        """Take a run to a position if it is not there yet, and ask its next question."""

    @abstractmethod
    def _baseline(self, simulation: Simulation, labels: int) -> Lane | None:
        """Random sampling on the same task."""


def _next_stage(step: Step, is_answerable: bool) -> str:
    later = step.stages[step.stages.index(step.stage) + 1 :]
    if not (later or is_answerable):
        return ""
    following = step.setup.policy_at(step.labels).strategy
    names = stage_titles(step.policy.strategy) | stage_titles(following)
    return names.get(later[0] if later else Stage.ASK, "Draw")
