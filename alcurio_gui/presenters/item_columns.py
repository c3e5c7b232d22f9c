"""The columns of the items table. While a person is blind, the hidden ones are never made."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from alcurio_gui.arrays import Bools, Floats, Ints, Texts
from alcurio_gui.data.dataset import UNLABELLED
from alcurio_gui.data.task import Task
from alcurio_gui.interrupts import may_stop
from alcurio_gui.labelling.annotations import Skip
from alcurio_gui.labelling.kinds.pairs import PairLearner
from alcurio_gui.labelling.session import Session
from alcurio_gui.learn.logspace import probabilities
from alcurio_gui.learn.metrics import leader
from alcurio_gui.phrases import typeset
from alcurio_gui.presenters.scene import Scene
from alcurio_gui.presenters.surface import decisive

if TYPE_CHECKING:
    import polars as pl

_CHUNK = 50_000  # texts that are converted at a time, while the window has to wait


@dataclass(frozen=True, eq=False)
class Column:
    """A value for each pool item."""

    key: str
    title: str
    tip: str

    def text(self, item: int) -> str:
        raise NotImplementedError

    def sort_keys(self) -> Floats:
        """A number for each item, which is NaN where its cell is empty."""
        raise NotImplementedError

    def matches(self, word: str) -> Bools | None:
        """Whose cells hold a word in lower case. None for a column that is not searched."""
        return None


@dataclass(frozen=True, eq=False)
class NumberColumn(Column):
    values: Floats | Ints
    style: str = ",.0f"

    def text(self, item: int) -> str:
        value = self.values.item(item)
        return "" if np.isnan(value) else typeset(value, self.style)

    def sort_keys(self) -> Floats:
        return self.values.astype(float)


@dataclass(frozen=True, eq=False)
class ClassColumn(Column):
    codes: Ints  # places in `names`, or UNLABELLED
    names: Sequence[str]  # the classes, and then any ways to pass

    def text(self, item: int) -> str:
        return "" if self.codes[item] == UNLABELLED else self.names[self.codes.item(item)]

    def sort_keys(self) -> Floats:
        return np.where(self.codes == UNLABELLED, np.nan, self.codes)


@dataclass(frozen=True, eq=False)
class AnswerColumn(ClassColumn):
    def matches(self, word: str) -> Bools:
        return np.array([*(word in name.lower() for name in self.names), False])[self.codes]


@dataclass(frozen=True, eq=False)
class TextColumn(Column):
    texts: Texts  # for the whole data set. Copying a million would hold up the window.
    rows: Ints  # each pool item's place among them

    def text(self, item: int) -> str:
        return " ".join(str(self.texts[self.rows[item]]).split())

    def sort_keys(self) -> Floats:
        return self._ranks

    def matches(self, word: str) -> Bools:
        return self._lowered.str.contains(word, literal=True).to_numpy()

    @cached_property
    def _ranks(self) -> Floats:
        """Texts that are all numbers go by their values, so that 9 comes before 10."""
        is_empty = (self._lowered == "").to_numpy()
        numbers = self._lowered.cast(float, strict=False)
        are_numbers = numbers.null_count() == is_empty.sum()
        ranks = (numbers if are_numbers else self._lowered).rank("dense")
        return np.where(is_empty, np.nan, ranks.to_numpy())

    @cached_property
    def _lowered(self) -> "pl.Series":
        import polars as pl

        parts = []
        for start in range(0, len(self.rows), _CHUNK):
            may_stop()
            texts = self.texts[self.rows[start : start + _CHUNK]]
            parts.append(pl.Series(list(map(str, texts))))
        return pl.concat(parts).str.to_lowercase()


class DataColumns:
    """Those that stay the same through a run."""

    def __init__(self, task: Task) -> None:
        dataset, rows = task.dataset, task.rows
        self.task = task
        self.ids = TextColumn("id", "Item", "The item's id.", dataset.ids, rows)
        self.speakers, self.transcripts = (
            [] if texts is None else [TextColumn(title.lower(), title, tip, texts, rows)]
            for title, tip, texts in (
                ("Speaker", "Who speaks.", dataset.speakers),
                ("Transcript", "What is said.", dataset.transcripts),
            )
        )
        self.ratings = [
            NumberColumn(f"rating:{name}", name, f"The data's {name}.", rating.values[rows], ".2f")
            for name, rating in dataset.ratings.items()
        ]
        has_truth = (task.truth != UNLABELLED).any()
        truth = ClassColumn("truth", "True", "The data's own label.", task.truth, task.classes)
        self.truth = [truth] if has_truth else []

    @cached_property
    def numbers(self) -> NumberColumn:
        """In place of ids. They are shuffled, because the data's order often follows its labels."""
        tip = "A random number for the item. Choose Reveal to see its id."
        shuffled = np.random.default_rng(0).permutation(len(self.task.rows)) + 1
        return NumberColumn("number", "No.", tip, shuffled)


def columns_of(
    scene: Scene, data: DataColumns, session: Session, by_person: bool, with_model: bool
) -> list[Column]:
    """All that may be shown of the pool at a step. The first column names the items."""
    step = scene.step
    answers, asked = _answers(scene, session, by_person), np.full(len(scene.task.rows), np.nan)
    asked[step.labelled] = np.arange(1, step.labels + 1)
    tip = "The item's zone. Double-click one to list that zone."
    zones = [] if scene.zone_of is None else [NumberColumn("zone", "Zone", tip, scene.zone_of, "d")]
    order = NumberColumn("asked", "Asked", "Which label of the run it got.", asked)
    if scene.blind:
        return [data.numbers, answers, *zones, *data.transcripts, order]
    learnt = [*_predictions(scene), *_pair_scores(scene.task, session)] if with_model else []
    details = [*data.ratings, *data.speakers, *data.transcripts]
    return [data.ids, answers, *data.truth, *learnt, *zones, order, *details]


def _answers(scene: Scene, session: Session, by_person: bool) -> Column:
    task, step = scene.task, scene.step
    codes, names = (
        np.full(len(task.rows), UNLABELLED),
        [*task.classes, *(Skip if by_person else ())],
    )
    codes[step.labelled] = step.answers
    if by_person and (question := session.question("classes")):
        for each in session.answers[question.key].final:
            if each.is_skip and (item := task.item(each.items[0])) is not None:
                codes[item] = names.index(Skip(str(each.value)), len(task.classes))
    return AnswerColumn("label", "Label", "The answer that the oracle gave.", codes, names)


def _predictions(scene: Scene) -> Iterator[Column]:
    step, known = scene.step, scene.step.known
    if len(np.unique(known.answers)) < 2:
        return
    if (weights := known.learner.display_weights(known.labels)) is not None:
        decided = leader(decisive(step, weights))
        shares = np.take_along_axis(probabilities(weights), decided[None], axis=0)[0]
        yield ClassColumn("model", "Model", "The model's decision.", decided, scene.task.classes)
        tip = (
            "The probability of the class under Model. A rare class can be chosen with less than "
            "a half, because the decision makes up for its rarity."
        )
        yield NumberColumn("probability", "Prob.", tip, shares, ".2f")


def _pair_scores(task: Task, session: Session) -> Iterator[Column]:
    for key, question in session.questions.items():
        if question.kind == "pairs" and session.answers[key].final:
            learner = session.learner(question)
            assert isinstance(learner, PairLearner)
            tip = f"The item's {question.name}, as learnt from the answers to pairs."
            scores = learner.scores().mean[task.rows]
            yield NumberColumn(key, f"{question.name} score", tip, scores, ".2f")
