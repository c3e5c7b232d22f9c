"""The desk at which a person gives items their classes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from alcurio_gui.data.dataset import UNLABELLED
from alcurio_gui.labelling.assessment import Assessment, assess, doubted, simulated
from alcurio_gui.labelling.desk import Desk, Page, Report
from alcurio_gui.labelling.labelling import Aim, Labelling, recommended
from alcurio_gui.labelling.person import Person
from alcurio_gui.labelling.turn import Turn, turn_at
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.trial import Lane


@dataclass(frozen=True, eq=False)
class ClassReport(Report):
    assessment: Assessment
    curves: tuple[Lane, ...]  # where the data has true labels: the person's, then simulated


@dataclass(frozen=True, eq=False)
class ClassPage(Page):
    classes: tuple[str, ...]
    setup: Setup
    aim: Aim


class ClassDesk(Desk):
    """Its items are those of the pool."""

    def __init__(self, person: Person, setup: Setup) -> None:
        self._setup = setup
        super().__init__(person)

    @property
    def work(self) -> Labelling:
        return self.person.take_up(self._setup)

    def name_classes(self, classes: Sequence[tuple[str, str]]) -> None:
        self.work.name_classes(classes)
        self.refresh()

    def _all_chores(self) -> list[Callable[[], None]]:
        return [self._assess, self._draw_curves]

    def _turn_to(self, target: str) -> None:
        self.person.turn_to(target, recommended(self.work.setup, self.person.dataset))
        self.work.save()  # So that the project reopens at this target.

    def _doubted(self) -> Sequence[int]:
        return doubted(self.work)

    def _turn_at(self, item: int, is_question: bool, blind: bool) -> Turn:
        return turn_at(self.work, item, is_question, self.person.dataset, blind)

    def _page(self, **shared: Any) -> ClassPage:
        work, targets = self.work, tuple(self.person.targets)
        return ClassPage(
            targets=targets, classes=work.classes, setup=work.setup, aim=work.aim, **shared
        )

    def _assess(self) -> None:
        history, doubts = self._look_back(self.work.said().__getitem__)
        assessment = assess(self.work)
        tally = f"{len(history):,} of {len(history) + assessment.unanswered:,} answered"
        curves = self._report.curves if isinstance(self._report, ClassReport) else ()
        self._report = ClassReport(history, doubts, tally, assessment, curves)

    def _draw_curves(self) -> None:
        labelling, lanes = self.work, []
        truth = labelling.task.test_truth
        if len(np.unique(truth[truth != UNLABELLED])) > 1:
            labelling.trial.score()
            own = labelling.setup.policy.strategy.name
            lanes = [Lane.of("you", labelling.trial)]
            lanes += [
                Lane.of(n, simulated(labelling, n == "random")) for n in {own: 0, "random": 0}
            ]
        assert isinstance(self._report, ClassReport)
        self._report = replace(self._report, curves=tuple(lanes))
