"""The log of a person's run, and the run that follows from it and from their answers.

A question is logged when it is asked, and holds no answer. So when an answer is changed or taken
back, the run is laid out again with the very same questions and cuts.
"""

import functools
import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, get_args

from alcurio_gui.data.dataset import UNLABELLED
from alcurio_gui.data.task import Task
from alcurio_gui.interrupts import may_stop
from alcurio_gui.labelling.answers import Document, How
from alcurio_gui.sampling.cuts import Place
from alcurio_gui.sampling.questions import FromZone, Given, Question
from alcurio_gui.sampling.setup import Policy, Setup
from alcurio_gui.sampling.strategy import ZoneStrategy
from alcurio_gui.sampling.trial import Trial

# From so many labels on, a curve has a point every so many: a long job cannot refit for each.
STRIDES = {0: 1, 50: 10, 500: 100}

_QUESTIONS = {kind.__name__: kind for kind in get_args(Question)}


class Entry(NamedTuple):
    """An item that was asked about, or answered unasked."""

    question: Question
    how: How
    policy: Policy
    weight: float = 0.0  # of an audit item: 1 / the chance that it had of being drawn
    cuts: Mapping[int, Place] | None = None  # those that followed its answer, once it has had one

    def document(self) -> Document:
        return {
            "question": [type(self.question).__name__, self.question._asdict()],
            "how": self.how,
            "policy": json.dumps(self.policy.flat(every=True)),
            "weight": self.weight,
            "cuts": self.cuts and {id: place._asdict() for id, place in self.cuts.items()},
        }

    @classmethod
    def of(cls, document: Document) -> "Entry":
        (kind, fields), cuts = document["question"], document["cuts"]
        return cls(
            _QUESTIONS[kind](**{name: _frozen(value) for name, value in fields.items()}),
            How(document["how"]),
            _policy(document["policy"]),
            document["weight"],
            cuts and {int(id): Place(**place) for id, place in cuts.items()},
        )


class Logbook:
    """Keeps a run in step with a log. Audit items stay out of it, so that they can judge it."""

    def __init__(self, entries: Iterable[Entry], said: Callable[[int], int | None]) -> None:
        """`said` gives an item's class, UNLABELLED if it was passed over, or None if unanswered."""
        self.entries: list[Entry] = []
        self._said = said
        self._places: dict[int, int] = {}  # each item's first entry, audits aside
        self.unsaved: set[int] = set()
        for entry in entries:
            self.append(entry)
        self.unsaved.clear()

    def begin(self, setup: Setup, task: Task) -> None:
        """Start the run afresh. `follow` then brings it up to date."""
        self.trial = SparseTrial(setup, task)
        self._next = self._uncut = 0  # the first entry not yet passed, and whose cuts are not made
        self._last_cut = max((k for k, entry in enumerate(self.entries) if entry.cuts), default=-1)

    def append(self, entry: Entry) -> None:
        if entry.how is not How.AUDITED:
            self._places.setdefault(entry.question.item, len(self.entries))
        self.unsaved.add(len(self.entries))
        self.entries.append(entry)

    def holds(self, item: int) -> bool:
        """Whether an item's answer reaches the run."""
        return item in self._places

    def has_passed(self, item: int) -> bool:
        """Whether a new answer for an item would rewrite the run's past."""
        return self._places.get(item, self._next) < self._next

    def waiting(self) -> int | None:
        """The place of the first question that has no answer."""
        for place, entry in enumerate(self.entries):
            if entry.how in (How.ASKED, How.AUDITED) and self._said(entry.question.item) is None:
                return place
        return None

    def follow(self) -> None:
        """Give the run every answer that it lacks."""
        for place in range(self._next, len(self.entries)):
            item = self.entries[place].question.item
            if self._places.get(item) == place and (label := self._said(item)) is not None:
                may_stop()
                self._take(place, label)
                self._next = place + 1

    def pose(self, place: int) -> None:
        """Make an entry's question the run's open one."""
        entry = self.entries[place]
        if place < self._next:
            self.trial.run.pose(Given(entry.question.item, "a question that was left open"))
        else:
            self.adopt(entry.policy)
            self.trial.run.pose(self._question(entry))

    def adopt(self, policy: Policy) -> None:
        """Have the run follow a policy from where it is."""
        run = self.trial.run
        run.withdraw()
        if (now := run.setup.policy_at(run.labels)) is not policy and now != policy:
            run.change(policy, self.trial.task)
            run.known()  # This is where zones end, if the strategy has none.

    def _take(self, place: int, label: int) -> None:
        run, entry = self.trial.run, self.entries[place]
        # Later cuts build on those that followed an answer which has since been taken back.
        cuts: dict[int, Place] = {}
        for k, passed in enumerate(self.entries[self._uncut : place + 1], self._uncut):
            if k >= self._next:
                self.adopt(passed.policy)
            has_zones = isinstance(passed.policy.strategy, ZoneStrategy)
            cuts = {**cuts, **(passed.cuts or {})} if has_zones else {}
        if label == UNLABELLED:
            run.bar(entry.question.item)
            return
        is_new = entry.cuts is None and place > self._last_cut and not cuts
        run.record([self._question(entry)], [label], None if is_new else cuts)
        self._uncut = place + 1
        if entry.cuts is None:
            self.entries[place] = entry._replace(cuts=run.batches[-1].cuts if is_new else {})
            self.unsaved.add(place)

    def _question(self, entry: Entry) -> Question:
        """An entry's question, without its scores if they were of other zones than the run has."""
        question = entry.question
        if isinstance(question, FromZone):
            partition = self.trial.run.known().partition
            if not partition or len(partition.zones) != len(question.scores):
                return Given(question.item, "a question from before an answer was changed")
        return question


class SparseTrial(Trial):
    """A trial whose curve has its points at `STRIDES`."""

    def _has_point_at(self, labels: int) -> bool:
        return not labels % next(n for since, n in reversed(STRIDES.items()) if since <= labels)


@functools.lru_cache(16)
def _policy(text: str) -> Policy:
    return Policy().updated(json.loads(text))


def _frozen(value: Any) -> Any:
    if not isinstance(value, list):
        return value
    return tuple(map(tuple, value) if value and isinstance(value[0], list) else value)
