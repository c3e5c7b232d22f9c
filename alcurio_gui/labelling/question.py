"""What a kind of question provides: a `Question` that says what an answer is, and an
`ActiveLearner` that learns from the answers and chooses what to ask next."""

import importlib
import pkgutil
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from alcurio_gui.arrays import Bools, Columns
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.labelling import kinds
from alcurio_gui.labelling.annotations import Annotation, Document, How, Items, Skip, Value
from alcurio_gui.labelling.answers import Answers

LOOK_BACK = 25  # answers over which a learner tells whether its predictions still move
ALIKE = "the features are the same for every item."


class Option(NamedTuple):
    """An answer that is offered on a button."""

    text: str
    said: str
    label: int | None = None  # the class whose marker it bears


class Query(NamedTuple):
    """The items that an annotator is asked about. It is logged before it is shown."""

    items: Items
    how: How = How.ASKED
    weight: float = 0.0  # as in an annotation
    why: Document | None = None  # the learner's reasons, for Explore to show


@dataclass(frozen=True)
class Question(ABC):
    """What is asked of the items, such as their emotion, or which of two is more aroused."""

    kind: ClassVar[str]
    tables: ClassVar[Mapping[str, str]]  # those that it exports, each described; the usual first
    item_columns: ClassVar[tuple[str, ...]] = ("id",)  # the headers of an exported answer's items
    value_column: ClassVar[str] = "label"

    name: str
    parts: Mapping[str, Any] = field(default_factory=dict)  # its definition, edited part by part

    @cached_property
    def key(self) -> str:
        return f"{self.kind}:{self.name.casefold()}"

    @classmethod
    @abstractmethod
    def suggested(cls, dataset: Dataset, name: str = "") -> "Question":
        """A question to start from, named after the data's first fitting target by default."""

    @property
    @abstractmethod
    def prompt(self) -> str: ...

    @property
    @abstractmethod
    def options(self) -> list[Option]: ...

    @abstractmethod
    def read(self, said: object) -> Value:
        """Check what an annotator said, and return the value to store."""

    @abstractmethod
    def learner(self, dataset: Dataset, settings: Document, log: list[Query]) -> "ActiveLearner":
        """A learner with its saved settings. It must do without whatever the log lacks."""

    def words(self, value: Value) -> str:
        """A stored value as an annotator reads it."""
        return str(value)

    def current(self, value: Value) -> Value | None:
        """What a stored value means after the edits since, or None if it no longer is an answer."""
        return value

    @property
    def is_ordered(self) -> bool:
        """Whether its answers are numbers on a scale."""
        return "scale" in self.parts

    @property
    def is_about_pairs(self) -> bool:
        return len(self.item_columns) == 2

    def with_parts(self, parts: Mapping[str, Any]) -> Self:
        """The question with some parts added or changed."""
        return replace(self, parts={**self.parts, **parts})

    def with_blind(self, is_blind: bool) -> Self:
        """The question with the data's own answers left unused, or else used."""
        return self.with_parts({"blind": is_blind})

    def meaning(self, annotation: Annotation) -> Value:
        """What two votes have in common if they agree, in whichever order a pair was heard."""
        return annotation.value

    def is_pass(self, annotation: Annotation) -> bool:
        """Whether an answer is only "unsure" or "unusable"."""
        return annotation.value == Skip.UNSURE or bool(self.unusable(annotation))

    def combine(self, votes: Collection[Annotation]) -> Annotation:
        """What several votes come to if all count alike: the commonest, and then the latest."""
        counts = Counter(map(self.meaning, votes))
        return max(votes, key=lambda vote: (counts[self.meaning(vote)], vote.id))

    def given(self, dataset: Dataset) -> Iterable[tuple[str, Value]]:
        """The answers that came with the data and are to be used, by item."""
        return ()

    def unusable(self, annotation: Annotation) -> Items:
        """The items that an answer sets aside."""
        return annotation.items if annotation.value == Skip.UNUSABLE else ()


class ActiveLearner(ABC):
    """A question's model and strategy. What it has learnt follows from the answers alone."""

    def __init__(self, question: Question, dataset: Dataset) -> None:
        self.question, self.dataset = question, dataset
        self.answers = Answers(question)
        self.closed: Collection[str] = ()  # items that are retired, unusable or unmeasured
        self.notices: list[str] = []  # what of the saved settings could not be followed
        # Given a kind, the learner of that kind's question of the same name, if there is one.
        self.sibling: Callable[[str], ActiveLearner | None] = lambda kind: None
        self._revision: object = None
        self._learnt = 0

    def follow(self, answers: Answers, closed: Collection[str]) -> None:
        """Learn the answers that are new, or all of them if any earlier one has changed."""
        is_rewritten = answers.revision is not self._revision or closed != self.closed
        self.answers, self.closed = answers, closed
        if not self.dataset.feature_names:  # They were lost. The answers can still be exported.
            return
        if is_rewritten:
            self._revision = None
            self.learn_all(answers.final)
            self._revision, self._learnt = answers.revision, len(answers.final)
        for annotation in answers.final[self._learnt :]:
            self.learn(annotation)
            self._learnt += 1

    def _is_usable(self, new: Dataset | None = None) -> Bools:
        """Whether each of the project's items, or of some new ones, may be asked and predicted."""
        if new:
            return ~new.is_unmeasured
        is_open = np.ones(len(self.dataset), bool)
        is_open[[self.dataset.rows[id] for id in self.closed]] = False
        return is_open

    @abstractmethod
    def learn_all(self, annotations: list[Annotation]) -> None:
        """Forget every answer, and learn these."""

    @abstractmethod
    def learn(self, annotation: Annotation) -> None:
        """Learn one more answer. If it is interrupted, nothing has changed."""

    @abstractmethod
    def choose(self) -> list[Query]:
        """The next query, or a batch of them; none when nothing is left to ask."""

    @abstractmethod
    def settings(self, changes: Mapping[str, Any]) -> Document:
        """Its settings to be saved, with some changed. It refuses any that it cannot follow."""

    @abstractmethod
    def opinion(self, id: str) -> list[str]:
        """What the data and the model say of an item, for an annotator who asks to see it."""

    @abstractmethod
    def doubts(self) -> list[Annotation]:
        """The answers that the model finds least likely, the worst first."""

    @abstractmethod
    def progress(self) -> Any:
        """How the job stands, for this kind's widget to draw."""

    @abstractmethod
    def table(self, name: str, new: Dataset | None, **options: Any) -> Columns:
        """One of the question's tables, about the project's items or about new data."""


def comparable(answers: int) -> int:
    """How many of an annotator's first answers may be compared with the data's own: whole tens.

    A figure that moved with each answer would tell them the data's answer to it.
    """
    return answers - answers % 10


@cache
def question_kinds() -> dict[str, type[Question]]:
    """Every kind of question by name."""
    for module in pkgutil.iter_modules(kinds.__path__):
        importlib.import_module(f"{kinds.__name__}.{module.name}")
    return dict(sorted((kind.kind, kind) for kind in Question.__subclasses__()))
