"""The controller owns the runs being explored and hands out frames.

Its commands only note what is wanted. The work is done by `frame`, which may be interrupted and
called again, so a window can drive it from one background thread and never wait.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from cachetools import LRUCache

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.task import Task
from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.answers import Verdict
from alcurio_gui.labelling.assessment import simulated
from alcurio_gui.labelling.desk import undo
from alcurio_gui.labelling.labelling import Labelling, recommended
from alcurio_gui.labelling.person import Person
from alcurio_gui.labelling.turn import Turn, hear, turn_at
from alcurio_gui.presenters import searches
from alcurio_gui.presenters.explain import Narrator, stage_titles
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.inspection import inspect
from alcurio_gui.presenters.scene import SceneMaker
from alcurio_gui.presenters.step import Stage, Step, round_of, stages_at, step_at
from alcurio_gui.project.bookmark import MOST_BESIDE, Bookmark, View
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.strategies.random import Random
from alcurio_gui.sampling.titles import caption, titles
from alcurio_gui.sampling.trial import Lane, Tasks, Trial
from alcurio_gui.speech.listening import Sound

_STAGES = {stage.value.lower(): stage for stage in Stage}


class Controller:
    """Up to four simulated runs in lockstep, or one run that a person answers."""

    def __init__(self, dataset: Dataset, bookmark: Bookmark, person: Person | None = None) -> None:
        self.dataset = dataset
        self.person = person or Person(dataset)
        self.labelling: Labelling | None = None
        self.has_curves = True  # Without them, a frame comes sooner.
        self._inspecting = False
        self._working: tuple[Trial, int] | None = None
        self._tasks = Tasks(dataset)
        self._trials: LRUCache[tuple[Setup, Task], Trial] = LRUCache(2 * MOST_BESIDE + 2)
        self._problems: dict[Trial, AlcurioError] = {}
        self._scene_maker = SceneMaker()
        self._search: searches.Search | None = None
        self._notice = ""
        self._shown: tuple[list[Setup], int, View] | None = None
        self._show(bookmark)

    @property
    def guard(self) -> AbstractContextManager[object]:
        """To be held around commands and frames, where another thread shares the person."""
        return self.person.lock if self.labelling else nullcontext()

    @property
    def setup(self) -> Setup:
        """The current run's set-up."""
        return self.labelling.trial.run.setup if self.labelling else self.setups[self.current]

    @property
    def progress(self) -> tuple[int, int]:
        """The labels reached and wanted by the work in hand. Any thread may read it."""
        working = self._working
        return (working[0].run.labels, working[1]) if working else (0, 0)

    @property
    def trial(self) -> Trial:
        """The current run, as far as it has gone."""
        return self.labelling.trial if self.labelling else self._simulation(self.setup)

    def go(self, bookmark: Bookmark) -> None:
        """Show a bookmark of this data set, with the data as the oracle."""
        self.person.is_answering = False
        self._show(bookmark)

    def _show(self, bookmark: Bookmark) -> None:
        self.setups = list(bookmark.others[: MOST_BESIDE - 1])
        self.current = min(bookmark.view.place, len(self.setups))
        self.setups.insert(self.current, bookmark.setup)
        self.view: View = bookmark.view
        self._simulated = bookmark.view  # the view to go back to when the person has done
        self.labelling = None

    def look(self, **changes: Any) -> None:
        """Change the view."""
        self.view = self.view.but(**changes)

    def toggle(self, name: str) -> None:
        """Switch one of the view's yes-or-no settings."""
        self.look(**{name: not getattr(self.view, name)})

    def reveal(self, revealed: bool) -> None:
        """Let a person who is answering see ids, true labels and the model's opinion."""
        self.person.is_revealed = revealed

    def inspect(self, inspecting: bool) -> None:
        """Have frames carry the cut inspector's numbers, which take a while on a large zone."""
        self._inspecting = inspecting

    def find(self, id: str) -> None:
        """Select an item, and the zone that holds it."""
        trial = self.trial
        if (item := trial.task.item(id)) is None:
            raise AlcurioError(f'The pool has no item "{id}".')
        partition = step_at(trial.run, self._reach(trial, self.view.labels)).partition
        self.look(item=id, zone=partition.locate(item) if partition else 0)

    def seek(self, labels: int) -> None:
        """Go to a position, with its question drawn."""
        self._search = None
        self.look(labels=max(labels, 0), stage="b")

    def advance(self, labels: int) -> None:
        """Go forward, or back if negative."""
        self.seek(min(self.view.labels, self.trial.run.budget) + labels)

    def advance_stage(self, direction: int) -> None:
        """Go one stage forward (1) or back (−1)."""
        trial = self.trial
        labels = self._reach(trial, self.view.labels)
        stages = stages_at(trial.run, labels)
        stage = _STAGES[self.view.stage]
        index = stages.index(stage if stage in stages else Stage.DRAW) + direction
        if 0 <= index < len(stages):
            self.look(labels=labels, stage=stages[index].value)
        elif direction < 0:
            self.seek(labels - 1)
        elif self._reach(trial, labels + 1) > labels:
            self.look(labels=labels + 1, stage=Stage.ASK.value)

    def run_until(self, goal: str) -> None:
        """Go to the next `cut`, `drop` in AUC, or question in the selected `zone` or `item`."""
        self._search = searches.Search(goal, self.view.labels, self.view.zone, self.view.item)

    def stop(self) -> None:
        """Give up on whatever is taking long, and go back to what was last shown."""
        self._search = None
        if self._shown:
            setups, self.current, self.view = self._shown
            self.setups = list(setups)

    def adjust(self, values: Mapping[str, Any]) -> None:
        """Change settings: a simulation replays to the same position, a person's run goes on."""
        if self.labelling:
            self.labelling.adjust(values)
            return
        self.setups[self.current] = self.setup.adjusted(values, self.dataset)

    def adopt(self, setup: Setup) -> None:
        """Take over another workspace's set-up, unless that would undo a branch or an oracle."""
        if not (self.labelling or self.setup.changes):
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

    def hand_to_person(self, classes: tuple[str, ...] = ()) -> None:
        """Make the person the oracle. What they have already answered is not asked again."""
        person, setup = self.person, self.setups[self.current]
        with person.lock:
            is_own = person.topics and person.topics[-1].target not in self.dataset.targets
            if is_own or not self.dataset.targets:
                labelling = person.take_up(setup)
            else:
                labelling = person.turn_to(setup.preparation.target, _as_explored(setup, person))
            if classes:
                labelling.name_classes([(c * (c in labelling.classes), c) for c in classes])
            person.begin_answering()
            self.follow_person()

    def follow_person(self) -> None:
        """Show the person's run if they are answering, which they may have begun elsewhere."""
        with self.person.lock:
            if self.person.is_answering:
                self._simulated = self._simulated if self.labelling else self.view
                self.labelling = self.person.take_up(self.setups[self.current])
                self.look(zone=0, item="", truth=False)
                self.seek(len(self.dataset))

    def hand_to_data(self, labels: int | None = None) -> None:
        """Go back to the simulation, by default to where it was left."""
        self._tasks(self.setups[self.current])
        if self.labelling:
            self.view = self._simulated
        self.labelling, self.person.is_answering = None, False
        self.seek(self.view.labels if labels is None else labels)

    def answer(self, item: int, said: str | Verdict, note: str = "") -> None:
        """The person's answer for the question, or for any other item."""
        if self.labelling:
            self.labelling.tell(item, said or Verdict.UNSURE, note)
            self.follow_person()

    def undo(self) -> None:
        """Take back the person's latest answer."""
        if self.labelling:
            self._notice = undo(self.labelling)
            self.follow_person()

    def name_classes(self, classes: Sequence[tuple[str, str]]) -> None:
        if self.labelling:
            self.labelling.name_classes(classes)

    def frame(self) -> Frame:
        """Do what the commands asked for. A set-up that cannot run is taken back, and raises."""
        try:
            frame = self._frame()
        except AlcurioError:
            self.stop()
            raise
        self._shown, self._notice = (list(self.setups), self.current, self.view), ""
        return frame

    def _frame(self) -> Frame:
        trial = self.trial
        if search := self._search:
            moves, self._notice = search.find(trial, lambda labels: self._reach(trial, labels))
            self.view, self._search = self.view.but(**moves), None
        labels = self._reach(trial, self.view.labels)
        step = step_at(trial.run, labels, _STAGES[self.view.stage])
        view = self.view = self.view.but(labels=labels, stage=step.stage.value)

        person = self.labelling is not None
        blind = person and not self.person.is_revealed
        trials = [trial] if person else list(map(self._simulation, self.setups))
        current = 0 if person else self.current
        scenes = {}
        for lane, each in enumerate(trials):
            reached = self._reach(each, labels)
            if lane == current or view.side_by_side:
                shown = step if lane == current else step_at(each.run, reached, step.stage)
                scenes[lane] = self._scene_maker.scene(shown, each.task, view, blind)
        setups = [self.setup] if person else self.setups
        names = ["you"] if person else titles(setups)
        narrator = Narrator(step, trial.task, blind)
        zone = view.zone or step.zone or 0
        inspection = inspect(trial.run, narrator, zone, view.feature) if self._inspecting else None
        item = trial.task.item(view.item) if view.item else None
        turn = self._turn(step, item, blind)
        is_answerable = bool(step.question) and not (person and labels == trial.run.labels)
        others = (setup for k, setup in enumerate(self.setups) if k != self.current)
        return Frame(
            view=view,
            lanes=tuple(map(Lane.of, names, trials, setups)),
            current=current,
            baseline=self._baseline(trial, labels),
            scenes=scenes,
            sentence=narrator.sentence(),
            reason=narrator.sentence(Stage.CHOOSE) if step.is_asking else "",
            next_stage=_next_stage(step, is_answerable),
            round=round_of(trial.run, step, is_answerable),
            item=item,
            inspection=inspection,
            cuts=trial.run.cuts,
            reached=trial.run.labels,
            caption=caption(self.setup, trial.task, [step.policy.strategy.caveat(step.known)]),
            sigma=trial.run.sigma(self.setup.policies[-1].policy),
            notice=self._notice,
            problem=self._problems.get(trial) if labels == trial.run.labels else None,
            by_person=person,
            turn=turn,
            sound=turn.sound if turn else self._sound(trial.task, item),
            bookmark=Bookmark(
                self.setups[self.current],
                tuple(others),
                (self._simulated if person else view).but(place=self.current),
            ),
        )

    def _turn(self, step: Step, selected: int | None, blind: bool) -> Turn | None:
        if not (labelling := self.labelling):
            return None
        is_now = step.is_asking and step.labels == labelling.trial.run.labels
        question = step.question.item if step.question and is_now else None
        if (item := question if selected is None else selected) is None:
            return None
        return turn_at(labelling, item, item == question, self.person.dataset, blind)

    def _sound(self, task: Task, item: int | None) -> Sound | None:
        return None if item is None else hear(self.person.dataset, int(task.rows[item]))[0]

    def _simulation(self, setup: Setup, task: Task | None = None) -> Trial:
        task = task or self._tasks(setup)
        if (setup, task) not in self._trials:
            trial = Trial(setup, task)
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

    def _reach(self, trial: Trial, labels: int) -> int:
        """Get a run as near to a position as it can go, with the question there asked."""
        run = trial.run
        self._working = trial, min(labels, run.budget)
        if self.labelling:  # What stopped a person's run, such as a full disk, may have passed.
            self._problems.pop(trial, None)
        if trial not in self._problems:
            try:
                if self.labelling and trial is self.labelling.trial:
                    self.labelling.ask()
                    trial.score()
                else:
                    trial.reach(labels, self.has_curves)
                    if run.labels <= labels:
                        run.ask()
            except AlcurioError as problem:
                self._problems[trial] = problem
        return min(labels, run.labels)

    def _baseline(self, trial: Trial, labels: int) -> Lane | None:
        if self.labelling and trial.aucs:
            return Lane.of("random", simulated(self.labelling, at_random=True))
        setup = trial.run.setup.with_strategy(Random()).essential()
        if not trial.aucs or setup == trial.run.setup.essential():
            return None
        twin = self._simulation(setup, trial.task)
        self._reach(twin, labels)
        return Lane.of("random", twin)


def _next_stage(step: Step, is_answerable: bool) -> str:
    later = step.stages[step.stages.index(step.stage) + 1 :]
    if not (later or is_answerable):
        return ""
    following = step.setup.policy_at(step.labels).strategy
    names = stage_titles(step.policy.strategy) | stage_titles(following)
    return names.get(later[0] if later else Stage.ASK, "Draw")


def _as_explored(setup: Setup, person: Person) -> Setup:
    """The job's usual preparation, with the strategy and the zones that are being looked at."""
    usual = recommended(setup, person.dataset)
    return usual.but(policy=setup.policies[-1].policy, changes=(), plane=setup.plane)
