"""The controller owns the runs being explored and hands out frames.

Its commands only note what is wanted. The work is done by `frame`, which may be interrupted and
called again, so a window can drive it from one background thread and never wait.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from cachetools import LRUCache

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.task import Task
from alcurio_gui.errors import AlcurioError
from alcurio_gui.sampling import searches
from alcurio_gui.sampling.bookmark import MOST_BESIDE, Bookmark, View
from alcurio_gui.sampling.explain import Narrator, stage_titles
from alcurio_gui.sampling.frame import Frame, Lane
from alcurio_gui.sampling.inspection import inspect
from alcurio_gui.sampling.labelling import Answers, Labelling
from alcurio_gui.sampling.scene import Stagehand
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.step import Stage, Step, stages_at, step_at
from alcurio_gui.sampling.strategies.random import Random
from alcurio_gui.sampling.titles import caption, titles
from alcurio_gui.sampling.trial import Tasks, Trial

_STAGES = {stage.value.lower(): stage for stage in Stage}


class Controller:
    """Up to four simulated runs in lockstep, or one run that a person answers."""

    def __init__(self, dataset: Dataset, bookmark: Bookmark) -> None:
        self.dataset = dataset
        self.answers = Answers()
        self.labelling: Labelling | None = None
        self._revealed = False
        self._inspecting = False
        self._working: tuple[Trial, int] | None = None
        self._tasks = Tasks(dataset)
        self._trials: LRUCache[tuple[Setup, Task], Trial] = LRUCache(2 * MOST_BESIDE + 2)
        self._problems: dict[Trial, AlcurioError] = {}
        self._stagehand = Stagehand()
        self._search: searches.Search | None = None
        self._notice = ""
        self._shown: tuple[list[Setup], int, View] | None = None
        self.go(bookmark)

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
        """Show a bookmark of this data set."""
        self.setups = [bookmark.setup, *bookmark.others][:MOST_BESIDE]
        self.current = 0
        self.view: View = bookmark.view
        self.labelling = None

    def look(self, **changes: Any) -> None:
        """Change the view."""
        self.view = self.view.but(**changes)

    def toggle(self, name: str) -> None:
        """Switch one of the view's yes-or-no settings."""
        self.look(**{name: not getattr(self.view, name)})

    def reveal(self, revealed: bool) -> None:
        """Let a person who is answering see ids, true labels and the model's opinion."""
        self._revealed = revealed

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
            self.labelling.change(self.setup.policies[-1].policy.updated(values))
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
        self.labelling = Labelling(self.dataset, self.setup, classes, self.answers)
        self._revealed = False
        self.look(zone=0, item="", truth=False)
        self.seek(len(self.dataset))

    def hand_to_data(self, labels: int) -> None:
        """Go back to the simulation."""
        self._tasks(self.setups[self.current])
        self.labelling = None
        self.seek(labels)

    def answer(self, item: int, label: str) -> None:
        """The person's answer for the item that they were shown, if it is still the question."""
        if self.labelling and self.labelling.ask() == item:
            self.labelling.tell(item, label)
            self.seek(len(self.dataset))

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
        blind = person and not self._revealed
        trials = [trial] if person else list(map(self._simulation, self.setups))
        current = 0 if person else self.current
        scenes = {}
        for lane, each in enumerate(trials):
            reached = self._reach(each, labels)
            if lane == current or view.side_by_side:
                shown = step if lane == current else step_at(each.run, reached, step.stage)
                scenes[lane] = self._stagehand.scene(shown, each.task, view, blind)
        setups = [self.setup] if person else self.setups
        names = ["you"] if person else titles(setups)
        narrator = Narrator(step, trial.task, blind)
        zone = view.zone or step.zone or 0
        return Frame(
            view=view,
            lanes=tuple(map(_lane, names, setups, trials)),
            current=current,
            baseline=self._baseline(trial, labels),
            scenes=scenes,
            sentence=narrator.sentence(),
            reason=narrator.sentence(Stage.CHOOSE) if step.is_asking else "",
            next_stage=self._next_stage(trial, step),
            item=trial.task.item(view.item) if view.item else None,
            inspection=inspect(trial.run, narrator, zone, view.feature)
            if self._inspecting
            else None,
            cuts=trial.run.cuts,
            reached=trial.run.labels,
            caption=caption(self.setup, trial.task, [step.policy.strategy.caveat(step.known)]),
            sigma=trial.run.sigma(self.setup.policies[-1].policy),
            notice=self._notice,
            problem=self._problems.get(trial) if labels == trial.run.labels else None,
            by_person=person,
        )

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
        if trial not in self._problems:
            try:
                if self.labelling and trial is self.labelling.trial:
                    self.labelling.ask()
                else:
                    trial.reach(labels)
                    if run.labels <= labels:
                        run.ask()
            except AlcurioError as problem:
                self._problems[trial] = problem
        return min(labels, run.labels)

    def _baseline(self, trial: Trial, labels: int) -> Lane | None:
        setup = trial.run.setup.with_strategy(Random()).essential()
        if not trial.aucs or (setup == trial.run.setup.essential() and not self.labelling):
            return None
        twin = self._simulation(setup, trial.task)
        self._reach(twin, labels)
        return _lane("random", setup, twin)

    def _next_stage(self, trial: Trial, step: Step) -> str:
        later = step.stages[step.stages.index(step.stage) + 1 :]
        answerable = not self.labelling or step.labels < trial.run.labels
        if not later and not (step.question and answerable):
            return ""
        names = stage_titles(step.policy.strategy) | stage_titles(
            step.setup.policy_at(step.labels).strategy
        )
        return names.get(later[0] if later else Stage.ASK, "Draw")


def _lane(title: str, setup: Setup, trial: Trial) -> Lane:
    return Lane(title, setup, np.array(trial.positions, dtype=float), np.array(trial.aucs))
