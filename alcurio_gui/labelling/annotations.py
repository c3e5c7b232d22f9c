"""What annotators have said and done. Nothing is ever changed or removed: undo is a further action.

Ids sort by time and are unique across computers, so merging two projects is a union of actions.
"""

import secrets
import time
from collections.abc import Iterable
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, NamedTuple

Document = dict[str, Any]  # whatever JSON can hold
Items = tuple[str, ...]  # the id of one item, or the ids of a pair in the order of hearing
Value = str | float


class Skip(StrEnum):
    """The answers that any kind of question takes."""

    UNSURE = "unsure"
    UNUSABLE = "unusable"


class How(StrEnum):
    """How an answer came about."""

    ASKED = "asked"
    AUDITED = "audited"  # drawn at random, to measure the model's quality
    VOLUNTEERED = "volunteered"
    IMPORTED = "imported"
    REVIEWED = "reviewed"
    REPEATED = "repeated"  # asked a second time, blind; the first answer stays the vote
    SETTLED = "settled"  # a decision that stands above the votes
    DATA = "data"  # it came with the data, and is not stored as an annotation


class Annotation(NamedTuple):
    """One answer."""

    question: str  # the question's key
    items: Items
    value: Value  # a `Skip`, or whatever the question's `read` returns
    how: How
    annotator: str = ""
    note: str = ""
    time: str = ""
    sound: str = ""  # the fingerprints of what was heard
    weight: float = 0.0  # of an audit item: 1 / the probability with which it was drawn
    id: str = ""

    @property
    def is_skip(self) -> bool:
        return self.value in (Skip.UNSURE, Skip.UNUSABLE)

    @property
    def role(self) -> str:
        """An annotator has at most one vote, one repeat and one decision about an item."""
        return self.how if self.how in (How.REPEATED, How.SETTLED) else "vote"


class Edit(NamedTuple):
    """A new value for one part of a question, such as a class. The latest edit of a part holds."""

    subject: str  # a question's key, RETIRED, MENDED or SIGNED
    part: str
    value: Any


RETIRED = "retired"  # The subject whose parts are items' ids, each true or false.
REPLACED = "replaced"  # Its parts are the ids of annotations that no longer count as votes.
MENDED = "mended"  # The subject whose parts are turns' ids, each with its new place.
SIGNED = "signed"  # Its parts are ids of actions and of queries, each with an old name and a new.


class Action(NamedTuple):
    """What one key press or call did. It is saved whole, and undone whole."""

    id: str
    annotator: str  # who may undo it; anyone, if empty
    summary: str  # completes "Took back …"; an action without one cannot be undone
    annotations: tuple[Annotation, ...] = ()
    edits: tuple[Edit, ...] = ()
    undoes: str = ""  # the id of an earlier action. To redo is to undo an undo.

    @classmethod
    def of(cls, fields: list[Any]) -> "Action":
        """An action from its JSON form."""
        id, annotator, summary, annotations, edits, undoes = fields
        said = (Annotation(q, tuple(i), v, How(how), *rest) for q, i, v, how, *rest in annotations)
        return cls(id, annotator, summary, tuple(said), tuple(Edit(*e) for e in edits), undoes)


def in_force(actions: Iterable[Action]) -> list[Action]:
    """The actions that have not been undone, oldest first."""
    undone, kept = set(), []
    for action in sorted(actions, key=lambda action: action.id, reverse=True):
        if action.id not in undone:
            kept.append(action)
            undone.add(action.undoes)
    return kept[::-1]


def new_id(after: str) -> str:
    """An id that sorts by time, and after the id `after` even if the clock has been set back."""
    microseconds = max(time.time_ns() // 1_000, int(after.partition("-")[0] or 0) + 1)
    return f"{microseconds:017}-{secrets.token_hex(6)}"


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")
