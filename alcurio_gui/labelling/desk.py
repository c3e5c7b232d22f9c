"""A desk puts one question at a time before a person, for the Label workspace to draw.

The next question comes first. Progress and doubts follow as chores, which may be interrupted.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.answers import Answer, Answers, How, Topic, Verdict
from alcurio_gui.labelling.person import Person
from alcurio_gui.labelling.turn import Turn
from alcurio_gui.phrases import counted


class Work(Protocol):
    """A person's run, of classes or of pairs. Whatever it can ask about has a number: its item."""

    answers: Answers
    topic: Topic

    def ask(self) -> int | None: ...
    def tell(self, item: int, said: str | Verdict, note: str = "") -> None: ...
    def adjust(self, values: Mapping[str, Any]) -> None: ...
    def item_of(self, answer: Answer) -> int: ...
    def answer_to(self, item: int) -> Answer | None: ...
    def words(self, answer: Answer) -> str: ...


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

    history: tuple[Past, ...]  # the newest first
    doubts: tuple[Past, ...]
    tally: str  # how many answers there are, in words


@dataclass(frozen=True, eq=False)
class Page:
    """Everything that the Label workspace shows at one moment."""

    topic: Topic
    targets: tuple[str, ...]
    has_audio: bool
    has_answers: bool
    is_blind: bool
    is_reviewing: bool
    turn: Turn | None  # None when nothing is left to label, or on a problem
    problem: AlcurioError | None
    report: Report | None
    has_chores: bool
    notice: str


class Desk(ABC):
    """Its commands, and `page`, are called with the person's lock held."""

    def __init__(self, person: Person) -> None:
        self.person = person
        self._picked: int | None = None
        self._reviewing = False
        self._turn: Turn | None = None
        self._report: Report | None = None
        self._chores: list[Callable[[], None]] = []
        self._notice = ""
        self.refresh()

    @property
    @abstractmethod
    def work(self) -> Work:
        """The run in hand."""

    def refresh(self) -> None:
        """Something has changed, here or in another workspace."""
        self._turn, self._chores = None, self._all_chores()

    def resume(self) -> None:
        """Go back to the question."""
        self._picked, self._reviewing = None, False
        self.refresh()

    def turn_to(self, target: str) -> None:
        self._turn_to(target)
        self._report = None
        self.resume()

    def adjust(self, values: Mapping[str, Any]) -> None:
        self.work.adjust(values)
        self.refresh()

    def reveal(self, revealed: bool) -> None:
        self.person.begin_answering()
        self.person.is_revealed, self._turn = revealed, None

    def revisit(self, item: int) -> None:
        """Put an item before the person again."""
        self._picked, self._reviewing, self._turn = item, False, None

    def review(self) -> None:
        """Go through the answers that the model most doubts."""
        self._picked = next(iter(self._doubted()), None)
        self._reviewing, self._turn = self._picked is not None, None
        self._notice = "The model doubts no other answer." * (not self._reviewing)

    def answer(self, item: int, said: str | Verdict, note: str = "") -> None:
        self.person.begin_answering()
        self.work.tell(item, said, note)
        was_reviewing = self._reviewing
        self.resume()
        if was_reviewing:
            self.review()

    def annotate(self, item: int, note: str) -> None:
        """Give an earlier answer again, with another note."""
        if (earlier := self.work.answer_to(item)) and earlier.note != note:
            self.work.answers.add([earlier._replace(note=note)])
            self._notice = "The note is saved."
            self.refresh()

    def undo(self) -> None:
        self._notice = undo(self.work)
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
        work, person, problem = self.work, self.person, None
        try:
            question = work.ask()
        except AlcurioError as error:  # The settings stay in reach, so that it can be mended.
            question, problem = None, error
        item = question if self._picked is None else self._picked
        if item is None:
            self._turn = None
        elif not (self._turn and self._turn.item == item):
            self._turn = self._turn_at(item, item == question, not person.is_revealed)
        notice, self._notice = self._notice, ""
        return self._page(
            topic=work.topic,
            has_audio=person.dataset.audio is not None,
            has_answers=person.answers.any(work.topic),
            is_blind=not person.is_revealed,
            is_reviewing=self._reviewing,
            turn=self._turn,
            problem=problem,
            report=self._report,
            has_chores=bool(self._chores) and not problem,
            notice=notice,
        )

    def _all_chores(self) -> list[Callable[[], None]]:
        return [self._assess]

    def _look_back(self, label_of: Callable[[int], int]) -> tuple[tuple[Past, ...], ...]:
        """The history, and the doubts."""
        work, past = self.work, {}
        for number, answer in enumerate(work.answers.standing(work.topic), 1):
            item = work.item_of(answer)
            past[item] = Past(number, item, label_of(item), work.words(answer), answer)
        return tuple(reversed(past.values())), tuple(past[item] for item in self._doubted())

    @abstractmethod
    def _turn_to(self, target: str) -> None: ...

    @abstractmethod
    def _doubted(self) -> Sequence[int]: ...

    @abstractmethod
    def _turn_at(self, item: int, is_question: bool, blind: bool) -> Turn: ...

    @abstractmethod
    def _page(self, **shared: Any) -> Page:
        """A page, from the fields that both kinds of desk fill in alike."""

    @abstractmethod
    def _assess(self) -> None:
        """Make the report."""


def undo(work: Work) -> str:
    """Take back the latest answer, and say what that was."""
    if not (taken := work.answers.undo(work.topic)):
        return "There is no answer to take back."
    earlier = work.answer_to(work.item_of(taken[0]))
    if taken[0].annotates(earlier):
        return "Took back the note."
    if taken[0].how is How.IMPORTED:
        return f"Took back {counted(len(taken), 'imported label')}."
    again = f" The answer is “{work.words(earlier)}” again." if earlier else ""
    return f"Took back “{work.words(taken[0])}”.{again}"
