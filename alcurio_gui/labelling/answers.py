"""What a person has said. Rows are only ever added, and runs only refer to them."""

import getpass
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from enum import StrEnum
from itertools import takewhile
from typing import Any, NamedTuple

Document = dict[str, Any]  # whatever JSON can hold

CLASSES, PAIRS = "classes", "pairs"  # the kinds of answer


class Topic(NamedTuple):
    """What answers are about. Those about arousal are not about anger."""

    target: str
    kind: str = CLASSES


class Verdict(StrEnum):
    CLASS = "class"
    A = "a"  # of a pair, `row` has more of the target
    B = "b"  # `other` has more
    SAME = "same"
    UNSURE = "unsure"
    UNUSABLE = "unusable"
    UNDO = "undo"


class How(StrEnum):
    """How an answer came to be given."""

    ASKED = "asked"
    AUDITED = "audited"
    VOLUNTEERED = "volunteered"
    IMPORTED = "imported"
    REVIEWED = "reviewed"


class Answer(NamedTuple):
    """What a person said of one item, or of a pair."""

    topic: Topic
    row: int  # in the data set
    verdict: Verdict
    how: How
    # The class's key, which outlives a change of name; or which of a pair is unusable, 0 or 1.
    label: int | None = None
    other: int | None = None  # the second row of a pair
    note: str = ""
    who: str = ""
    when: str = ""
    undoes: int | None = None  # the number, from 0, of the answer that this one takes back

    def annotates(self, earlier: "Answer | None") -> bool:
        """Whether it is the earlier answer, of the same author and time, with another note."""
        return earlier is not None and self != earlier == self._replace(note=earlier.note)


class Journal:
    """Where answers and run logs are kept. This one keeps nothing; a project file does."""

    def answers(self) -> list[Answer]:
        return []

    def add(self, answers: Sequence[Answer]) -> None:
        """Keep all of these for good, or none of them and raise."""

    def topics(self) -> list[Topic]:
        """Those that have a run, the latest to be written last."""
        return []

    def read(self, topic: Topic) -> tuple[Document, list[Document]]:
        """A run's settings and its log."""
        raise KeyError(topic)

    def write(self, topic: Topic, settings: Document, entries: Mapping[int, Document]) -> None:
        """Keep a run's settings, and some entries of its log by their places in it."""


class Answers:
    """Every answer, and which of them stand. Undoing and relabelling are further rows."""

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.rows: list[Answer] = []
        self._live: dict[Topic, dict[int, Answer]] = defaultdict(dict)  # not undone, by number
        self._about: dict[tuple[Topic, int, int | None], list[Answer]] = defaultdict(list)
        self._index(journal.answers())

    def __len__(self) -> int:
        return len(self.rows)

    def get(self, topic: Topic, row: int, other: int | None = None) -> Answer | None:
        """The answer that stands for an item or a pair."""
        said = self._about.get((topic, row, other))
        return said[-1] if said else None

    def standing(self, topic: Topic) -> list[Answer]:
        """One answer for each item or pair that has any, oldest first."""
        standing = {}
        for answer in self._live[topic].values():
            latest = self._about[topic, answer.row, answer.other][-1]
            if latest is answer or latest.annotates(answer):  # A note leaves it in its place.
                standing[answer.row, answer.other] = latest
        return list(standing.values())

    def unusable(self) -> set[int]:
        """The rows that were found unusable when asked for a class, whatever the target."""
        said = (a for topic in self._live if topic.kind == CLASSES for a in self.standing(topic))
        return {answer.row for answer in said if answer.verdict is Verdict.UNUSABLE}

    def latest(self, topics: Collection[Topic]) -> Topic | None:
        """The one of these that was last answered, or had an answer taken back."""
        return next((a.topic for a in reversed(self.rows) if a.topic in topics), None)

    def any(self, topic: Topic) -> bool:
        return bool(self._live[topic])

    def add(self, answers: Sequence[Answer]) -> None:
        """Sign and keep some answers. They count only once the journal has them."""
        who, now = getpass.getuser(), datetime.now(UTC).isoformat(timespec="milliseconds")
        signed = [
            answer._replace(who=answer.who or who, when=answer.when or now) for answer in answers
        ]
        self.journal.add(signed)
        self._index(signed)

    def undo(self, topic: Topic) -> list[Answer]:
        """Take back the latest answer, or the whole of an import. Returns what was taken back."""
        if not (live := self._live[topic]):
            return []
        numbers = [next(reversed(live))]
        last = live[numbers[0]]
        is_note = any(map(last.annotates, self._about[topic, last.row, last.other]))
        if last.how is How.IMPORTED and not is_note:
            stamp = last.how, last.when
            numbers = list(
                takewhile(lambda n: (live[n].how, live[n].when) == stamp, reversed(live))
            )
        taken = [live[number] for number in numbers]
        self.add(
            [
                Answer(topic, answer.row, Verdict.UNDO, answer.how, other=answer.other, undoes=n)
                for n, answer in zip(numbers, taken, strict=True)
            ]
        )
        return taken

    def _index(self, answers: Sequence[Answer]) -> None:
        for answer in answers:
            said = self._about[answer.topic, answer.row, answer.other]
            if answer.undoes is None:
                self._live[answer.topic][len(self.rows)] = answer
                said.append(answer)
            else:
                del self._live[answer.topic][answer.undoes]
                said.pop()
            self.rows.append(answer)
