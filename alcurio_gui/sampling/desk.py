"""The desk puts one item at a time before a person, for the Label workspace to draw.

The next item comes first. Progress, doubts and curves follow as chores, which may be interrupted.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from alcurio_gui.data.dataset import UNLABELLED
from alcurio_gui.errors import AlcurioError
from alcurio_gui.sampling.answers import Answer, How, Verdict
from alcurio_gui.sampling.assessment import Assessment, assess, doubted, simulated
from alcurio_gui.sampling.explain import count
from alcurio_gui.sampling.frame import Lane
from alcurio_gui.sampling.labelling import Aim, Labelling, recommended
from alcurio_gui.sampling.person import Person
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.turn import Turn, turn_at


class Past(NamedTuple):
    """A line of the history."""

    number: int  # from 1
    item: int
    label: int  # or UNLABELLED
    words: str
    answer: Answer


@dataclass(frozen=True, eq=False)
class Report:
    """How the job stands. It may lag the page by an answer."""

    assessment: Assessment
    history: tuple[Past, ...]  # the newest first
    doubts: tuple[Past, ...]
    curves: tuple[Lane, ...] = ()  # where the data has true labels: the person's, then simulated


@dataclass(frozen=True, eq=False)
class Page:
    """Everything that the Label workspace shows at one moment."""

    target: str
    targets: tuple[str, ...]
    classes: tuple[str, ...]
    setup: Setup
    aim: Aim
    has_audio: bool
    has_answers: bool
    is_blind: bool
    is_reviewing: bool
    turn: Turn | None  # None when nothing is left to label, or on a problem
    problem: AlcurioError | None
    report: Report | None
    has_chores: bool
    notice: str


class Desk:
    """Its commands, and `page`, are called with the person's lock held."""

    def __init__(self, person: Person, setup: Setup) -> None:
        self.person = person
        self._setup = setup
        self._picked: int | None = None
        self._reviewing = False
        self._turn: Turn | None = None
        self._report: Report | None = None
        self._chores: list[Callable[[], None]] = []
        self._notice = ""
        self.refresh()

    @property
    def labelling(self) -> Labelling:
        return self.person.take_up(self._setup)

    def refresh(self) -> None:
        """Something has changed, here or in another workspace."""
        self._turn, self._chores = None, [self._assess, self._draw_curves]

    def resume(self) -> None:
        """Go back to the question."""
        self._picked, self._reviewing = None, False
        self.refresh()

    def turn_to(self, target: str) -> None:
        self.person.turn_to(target, recommended(self.labelling.setup, self.person.dataset))
        self.labelling.save()  # So that the project reopens at this target.
        self._report = None
        self.resume()

    def name_classes(self, classes: Sequence[tuple[str, str]]) -> None:
        self.labelling.name_classes(classes)
        self.refresh()

    def adjust(self, values: Mapping[str, Any]) -> None:
        self.labelling.adjust(values)
        self.refresh()

    def reveal(self, revealed: bool) -> None:
        self.person.begin_answering()
        self.person.is_revealed, self._turn = revealed, None

    def revisit(self, item: int) -> None:
        """Put an item before the person again."""
        self._picked, self._reviewing, self._turn = item, False, None

    def review(self) -> None:
        """Go through the answers that the model most doubts."""
        self._picked = next(iter(doubted(self.labelling)), None)
        self._reviewing, self._turn = self._picked is not None, None
        self._notice = "The model doubts no other answer." * (not self._reviewing)

    def answer(self, item: int, said: str | Verdict, note: str = "") -> None:
        self.person.begin_answering()
        self.labelling.tell(item, said, note)
        was_reviewing = self._reviewing
        self.resume()
        if was_reviewing:
            self.review()

    def undo(self) -> None:
        self._notice = undo(self.labelling)
        self.resume()

    def do_chore(self) -> None:
        if self._chores:
            try:
                self._chores[0]()
            except Exception:  # It is not tried again, unlike one that was only interrupted.
                self._chores.clear()
                raise
            del self._chores[0]

    def page(self) -> Page:
        labelling, person, problem = self.labelling, self.person, None
        try:
            question = labelling.ask()
        except AlcurioError as error:  # The settings stay in reach, so that it can be mended.
            question, problem = None, error
        item = question if self._picked is None else self._picked
        if item is None:
            self._turn = None
        elif not (self._turn and self._turn.item == item):
            blind = not person.is_revealed
            self._turn = turn_at(labelling, item, item == question, person.dataset, blind)
        notice, self._notice = self._notice, ""
        return Page(
            target=labelling.topic.target,
            targets=tuple(person.targets),
            classes=labelling.classes,
            setup=labelling.setup,
            aim=labelling.aim,
            has_audio=person.dataset.audio is not None,
            has_answers=person.answers.any(labelling.topic),
            is_blind=not person.is_revealed,
            is_reviewing=self._reviewing,
            turn=self._turn,
            problem=problem,
            report=self._report,
            has_chores=bool(self._chores) and not problem,
            notice=notice,
        )

    def _assess(self) -> None:
        labelling = self.labelling
        said = zip(
            labelling.said().items(), labelling.answers.standing(labelling.topic), strict=True
        )
        past = {
            item: Past(number, item, label, labelling.words(answer), answer)
            for number, ((item, label), answer) in enumerate(said, 1)
        }
        doubts = tuple(past[item] for item in doubted(labelling))
        curves = self._report.curves if self._report else ()
        self._report = Report(assess(labelling), tuple(reversed(past.values())), doubts, curves)

    def _draw_curves(self) -> None:
        labelling, lanes = self.labelling, []
        truth = labelling.task.test_truth
        if len(np.unique(truth[truth != UNLABELLED])) > 1:
            labelling.trial.score()
            own = labelling.setup.policy.strategy.name
            lanes = [Lane.of("you", labelling.trial)]
            lanes += [
                Lane.of(n, simulated(labelling, n == "random")) for n in {own: 0, "random": 0}
            ]
        assert self._report
        self._report = replace(self._report, curves=tuple(lanes))


def undo(labelling: Labelling) -> str:
    """Take back the latest answer, and say what that was."""
    if not (taken := labelling.answers.undo(labelling.topic)):
        return "There is no answer to take back."
    if taken[0].how is How.IMPORTED:
        return f"Took back {count(len(taken), 'imported label')}."
    earlier = labelling.answer_to(labelling.item_of(taken[0]))
    again = f" That item is “{labelling.words(earlier)}” again." if earlier else ""
    return f"Took back “{labelling.words(taken[0])}”.{again}"
