"""Asking which of two items has more of something, such as arousal."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from alcurio_gui.arrays import Columns, Floats
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.task import Task, prepared_like
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import may_stop
from alcurio_gui.labelling.annotations import Annotation, Document, How, Items, Skip, Value
from alcurio_gui.labelling.columns import places, signatures, with_constant
from alcurio_gui.labelling.prepared import bare_task, prepared
from alcurio_gui.labelling.question import (
    ALIKE,
    LOOK_BACK,
    ActiveLearner,
    Option,
    Query,
    Question,
    comparable,
)
from alcurio_gui.labelling.rating_learner import RatingLearner
from alcurio_gui.phrases import counted, listing, typeset
from alcurio_gui.ranking.choice import checked
from alcurio_gui.ranking.pair_run import Judgement, Pair, PairRun, Preference
from alcurio_gui.ranking.preference import Scores
from alcurio_gui.settings import Settings, setting

SAME = "about the same"
UNUSABLE_SIDES = ("A is unusable", "B is unusable")
SETTLED = 0.95  # the correlation between the scores now and then

_PREFERENCES: dict[Value, Preference] = {
    "A": Preference.A,
    "B": Preference.B,
    SAME: Preference.SAME,
}
_SWAPPED: dict[Value, Value] = dict(
    zip(("A", "B", *UNUSABLE_SIDES), ("B", "A", *UNUSABLE_SIDES[::-1]), strict=True)
)
_SIGNS = {Preference.A: 1, Preference.B: -1}
_STRETCH = 3  # It brings the leading coordinates to the size of z-scores, as `PairRun` expects.
_DOUBTED_FROM = 10  # answers


class Pairs(Question):
    kind = "pairs"
    tables: ClassVar = {
        "scores": "the order from pairs: each item's score, uncertainty and rank",
        "pairs": "the answer for each pair",
    }
    item_columns = ("a", "b")
    value_column = "answer"

    @classmethod
    def suggested(cls, dataset: Dataset, name: str = "") -> "Pairs":
        return cls(name or next(iter(dataset.ratings), "arousal"))

    @property
    def prompt(self) -> str:
        return f"Which is higher in {self.name}?"

    @property
    def options(self) -> list[Option]:
        return [Option("A", "A"), Option(SAME.capitalize(), SAME), Option("B", "B")]

    def read(self, said: object) -> Value:
        values = ("A", "B", SAME, Skip.UNSURE.value, *UNUSABLE_SIDES)
        spellings = {"same": SAME} | {value.casefold(): value for value in values}
        if value := spellings.get(str(said).strip().casefold()):
            return value
        raise AlcurioError(f'The answer must be one of: {listing(values)}; not "{said}".')

    def meaning(self, annotation: Annotation) -> Value:
        """The answer as it would be with the two items in the order of their ids."""
        is_swapped = annotation.items[0] > annotation.items[1]
        value = annotation.value
        return _SWAPPED.get(value, value) if is_swapped else value

    def unusable(self, annotation: Annotation) -> Items:
        sides = zip(annotation.items, UNUSABLE_SIDES, strict=True)
        return tuple(id for id, side in sides if annotation.value in (side, Skip.UNUSABLE))

    def learner(self, dataset: Dataset, settings: Document, log: list[Query]) -> "PairLearner":
        return PairLearner(self, dataset, settings)


@dataclass(frozen=True)
class PairSettings(Settings):
    """How the next pair is chosen."""

    strategy: str = setting("information", "Where the model learns most, is unsure, or at random.")
    seed: int = setting(0, "Starts the random draws.", low=0)


class PairProgress(NamedTuple):
    counts: Counter[Value]  # of each answer
    heard: int  # items
    items: int
    steadiness: float | None  # the scores' correlation with those of `LOOK_BACK` answers ago
    agreement: tuple[int, int]  # with the order of the data's own ratings: agreed, checked
    is_learnable: bool = True  # whether the features differ between items

    @property
    def advice(self) -> str:
        if not self.is_learnable:
            return f"Your answers are kept, but there is no order: {ALIKE}"
        if self.steadiness is None:
            return "Go on: it is too early to tell whether the order has settled."
        state = "Go on: the order is still moving."
        if self.steadiness >= SETTLED:
            state = "The order has settled, so you could stop."
        ago = counted(LOOK_BACK, "answer")
        return f"{state} The scores correlate {self.steadiness:.2f} with those of {ago} ago."


class PairLearner(ActiveLearner):
    """Its items are the data set's rows."""

    def __init__(self, question: Pairs, dataset: Dataset, settings: Document) -> None:
        super().__init__(question, dataset)
        self._settings = PairSettings().taking(settings)
        checked(self._settings.strategy)
        self._ratings = dataset.ratings.get(question.name.casefold())

    @cached_property
    def task(self) -> Task:
        return bare_task(self.dataset)

    @cached_property
    def run(self) -> PairRun:
        return prepared(
            self.dataset,
            self.question.key,
            self._settings,
            lambda: PairRun(self._coordinates(self.task.pool), **self._settings.settings()),
        )

    def learn_all(self, annotations: list[Annotation]) -> None:
        self.run.retell(map(self._judgement, annotations))
        self.run.unusable = {self.dataset.rows[id] for id in self.closed}

    def learn(self, annotation: Annotation) -> None:
        self.run.tell(*self._judgement(annotation))

    def choose(self) -> list[Query]:
        pair = self.run.ask()
        return [Query(tuple(self.dataset.ids[list(pair)]))] if pair else []

    def settings(self, changes: Mapping[str, Any]) -> Document:
        values = {**self._settings.settings(), **changes}
        return PairSettings.from_settings(values, "Comparing").settings()

    def scores(self, new: Dataset | None = None) -> Scores:
        """Of the project's items or new ones. NaN where unusable, and until there is an order.

        Once the dimension has ratings too, these are the predicted ratings, learnt from both.
        """
        if isinstance(ratings := self.sibling("ratings"), RatingLearner) and ratings.has_model:
            return ratings.scores(new)
        if why := self._why_no_model():
            if new:
                raise AlcurioError(f"There is no model to apply: {why}")
            return Scores(*np.full((2, len(self.dataset)), np.nan))
        scores = self.run.scores(self._coordinates(prepared_like(self.task, new)) if new else None)
        return Scores(*np.where(self._is_usable(new), scores, np.nan))

    def opinion(self, id: str) -> list[str]:
        row = self.dataset.rows[id]
        rating = self._ratings.values[row] if self._ratings else np.nan
        numbers = {"rated": rating, "score": self.scores().mean[row]}
        return [f"{k} {typeset(v, '.3g')}" for k, v in numbers.items() if np.isfinite(v)]

    def doubts(self) -> list[Annotation]:
        if len(final := self.answers.final) < _DOUBTED_FROM:
            return []
        may_stop()
        leads = self._leads(self.run.scores().mean)
        doubted = (final[k] for k in np.argsort(leads, kind="stable") if leads[k] < 0)
        return [each for each in doubted if each.how is not How.REVIEWED]

    def progress(self) -> PairProgress:
        final = self.answers.final
        leads = self._leads(self._ratings.values) if self._ratings else np.empty(0)
        leads = leads[: comparable(len(leads))]
        return PairProgress(
            Counter(Skip.UNUSABLE if self.question.unusable(a) else a.value for a in final),
            heard=len({id for each in final for id in each.items}),
            items=len(self.dataset),
            steadiness=self._steadiness(),
            agreement=(int((leads > 0).sum()), int((np.abs(leads) > 0).sum())),
            is_learnable=self.task.tells_items_apart,
        )

    def table(self, name: str, new: Dataset | None, **options: Any) -> Columns:
        if options:
            raise AlcurioError("Only labels can be flagged, or summed up for each recording.")
        if new and name == "pairs":
            raise AlcurioError("New data has no answered pairs. Export its scores.")
        columns = self._pair_columns() if name == "pairs" else self._score_columns(new)
        return with_constant(columns, "dimension", self.question.name)

    def _why_no_model(self) -> str:
        if not any(answer in _SIGNS for _, answer in self.run.judgements):
            return "it needs a pair that is answered A or B."
        return "" if self.task.tells_items_apart else ALIKE

    def _coordinates(self, points: Floats) -> Floats:
        """Prepared points in the views that `gp` learns from."""
        return _STRETCH * self.task.space.representation.compact(points)

    def _score_columns(self, new: Dataset | None) -> Columns:
        """A row for each item. Rank 1 is the highest."""
        dataset, (mean, deviation) = new or self.dataset, self.scores(new)
        rows, scored = np.arange(len(dataset)), np.isfinite(mean)
        ranks = 1 + np.searchsorted(np.sort(-mean[scored]), -mean)
        columns: Columns = {"id": dataset.ids, "score": mean, "deviation": deviation}
        columns["rank"] = np.where(scored, ranks.astype(object), None)  # type: ignore[call-overload]
        if not new:
            higher, lower, same = np.zeros((3, len(rows)), int)
            outcomes = {"A": (higher, lower), "B": (lower, higher), "same": (same, same)}
            for pair, answer in self.run.judgements:
                for row, counts in zip(pair, outcomes.get(answer, ()), strict=False):
                    counts[row] += 1
            unusable = np.isin(rows, list(self.run.unusable))
            columns |= {"higher": higher, "lower": lower, "same": same, "unusable": unusable}
        return columns | places(dataset, rows)

    def _pair_columns(self) -> Columns:
        """A row for each annotator's answer to a pair, with its sides as they were heard."""
        votes = [each for pair in self.answers.votes for each in self.answers.about(pair)]
        a, b = np.array([self._judgement(each).pair for each in votes], int).reshape(-1, 2).T
        columns: Columns = {"a": self.dataset.ids[a], "b": self.dataset.ids[b]}
        columns["answer"] = [each.value for each in votes]
        for side, rows in (("a", a), ("b", b)):
            columns |= {f"{side}_{k}": cells for k, cells in places(self.dataset, rows).items()}
        return columns | signatures(votes)

    def _judgement(self, annotation: Annotation) -> Judgement:
        """A pair with an unusable item teaches nothing."""
        is_usable = not any(id in self.closed for id in annotation.items)
        preference = _PREFERENCES.get(annotation.value) if is_usable else None
        pair = Pair(*(self.dataset.rows[id] for id in annotation.items))
        return Judgement(pair, preference or Preference.UNSURE)

    def _leads(self, values: Floats) -> Floats:
        """For each answer, how far the item that it put higher is above the other; 0 if neither."""
        judgements = self.run.judgements
        return np.array([_SIGNS.get(s, 0) * (values[a] - values[b]) for (a, b), s in judgements])

    def _steadiness(self) -> float | None:
        earlier = [j for j in self.run.judgements if j.answer is not Preference.UNSURE][:-LOOK_BACK]
        if sum(answer in _SIGNS for _, answer in earlier) < LOOK_BACK:
            return None
        may_stop()
        now, then = self.run.scores().mean, self.run.scores_after(earlier).mean
        sizes = np.linalg.norm(now) * np.linalg.norm(then)  # Both have a mean of 0.
        return float(now @ then / sizes) if sizes else None
