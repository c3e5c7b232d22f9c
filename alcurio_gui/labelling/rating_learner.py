"""Learning a number for each item from the ratings of some."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from alcurio_gui.arrays import Columns, Floats, Ints
from alcurio_gui.data.dataset import Dataset, Rating
from alcurio_gui.data.task import Task, prepared_like
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import may_stop
from alcurio_gui.labelling.annotations import Annotation, Document, How, Value
from alcurio_gui.labelling.columns import places, recordings, verdicts, with_constant
from alcurio_gui.labelling.prepared import bare_task, prepared
from alcurio_gui.labelling.question import LOOK_BACK, ActiveLearner, Query, Question, comparable
from alcurio_gui.learn.regression import Regression
from alcurio_gui.phrases import listing, typeset
from alcurio_gui.ranking.preference import Scores
from alcurio_gui.settings import Settings, setting

STRATEGIES = ("information", "random")
PAIR_SIGNS: dict[Value, int] = {"A": 1, "B": -1, "about the same": 0}  # by a pair's answer

_JUDGED_FROM = 20  # ratings
_SETTLED = 0.1  # the change in the predictions, as a share of their error
_USEFUL = 0.95  # the model's error, as a share of that of guessing the mean
_DOUBTED = 2.5  # standard deviations of the errors
_SAMPLE = 5_000  # items on which the change in the predictions is measured
_RATERS_SHARE = 0.6  # Of a rating's noise, this averages out. The rest the features cannot tell.


@dataclass(frozen=True)
class RatingSettings(Settings):
    """How the next item to rate is chosen."""

    strategy: str = setting("information", "Where the model learns most, or at random.")
    seed: int = setting(0, "Starts the random draws.", low=0)
    budget: int = setting(0, "Stops asking after this many answers. 0 is no limit.", low=0)


class RatingProgress(NamedTuple):
    """Each figure is in points of the scale, and None while it is too early to tell."""

    rated: int  # items
    items: int
    pairs: int  # answered on the same dimension, and learnt from too
    error: float | None  # of a rating that the model has not learnt from, on average
    plain_error: float | None  # the same for always guessing the mean
    change: float | None  # in the predictions over the last `LOOK_BACK` ratings, on average
    is_settled: bool
    correlation: tuple[float, int] | None  # with the data's own ratings, and on how many items

    @property
    def advice(self) -> str:
        if self.change is None or self.error is None or self.plain_error is None:
            return "Go on: it is too early to tell how good the predictions are."
        if self.error > _USEFUL * self.plain_error:
            return "The model predicts little better than the mean. Go on, or change the features."
        if self.is_settled:
            return "The predictions have settled, so you could stop."
        return "Go on: the predictions are still moving."


class RatingLearner(ActiveLearner):
    """Its items are the data set's rows. The model is fitted when it is next needed."""

    def __init__(
        self,
        question: Question,
        scale: tuple[int, int],
        in_data: Rating | None,
        dataset: Dataset,
        settings: Document,
    ) -> None:
        super().__init__(question, dataset)
        self.scale, self._in_data = scale, in_data
        self._settings = RatingSettings().taking(settings)
        self._model: Regression | None = None
        self._pairs: Ints = np.empty((0, 3), np.intp)  # those that the model has learnt

    @cached_property
    def task(self) -> Task:
        return bare_task(self.dataset)

    def learn_all(self, annotations: list[Annotation]) -> None:
        self._model = None

    def learn(self, annotation: Annotation) -> None:
        self._model = None

    def choose(self) -> list[Query]:
        final, rows = self.answers.final, self.dataset.rows
        is_open = self._is_usable()
        is_open[[rows[each.items[0]] for each in final]] = False
        budget = self._settings.budget
        if not is_open.any() or 0 < budget <= sum(each.how is not How.DATA for each in final):
            return []
        rng = np.random.default_rng([self._settings.seed, len(final)])
        candidates = np.flatnonzero(is_open)
        is_random = self._settings.strategy == "random"
        row = rng.choice(candidates) if is_random else self.fitted().most_useful(candidates, rng)
        return [Query((self.dataset.ids[row],))]

    def settings(self, changes: Mapping[str, Any]) -> Document:
        new = RatingSettings.from_settings({**self._settings.settings(), **changes}, "Rating")
        if new.strategy not in STRATEGIES:
            raise AlcurioError(
                f'Items to rate are chosen by {listing(STRATEGIES)}, not by "{new.strategy}".'
            )
        return new.settings()

    @property
    def has_model(self) -> bool:
        return bool(self.dataset.feature_names and self._rated())

    def fitted(self) -> Regression:
        """The model of all the ratings, and of the pairs on the same dimension."""
        pairs = self._answered_pairs()
        if not (self._model and np.array_equal(pairs, self._pairs)):
            self._model, self._pairs = self._fit(self._rated(), pairs), pairs
        return self._model

    def scores(self, new: Dataset | None = None) -> Scores:
        """Predicted ratings of the project's items or new ones. NaN where there is none.

        The deviation is that of an answer around the prediction.
        """
        if not self.has_model:
            if new:
                raise AlcurioError("There is no model to apply: it needs features and ratings.")
            return Scores(*np.full((2, len(self.dataset)), np.nan))
        points = prepared_like(self.task, new) if new else self.task.pool
        scores = self._predict(self.fitted(), points)
        return Scores(*np.where(self._is_usable(new), scores, np.nan))

    def opinion(self, id: str) -> list[str]:
        row, parts = self.dataset.rows[id], []
        if self._in_data and np.isfinite(rating := self._in_data.values[row]):
            parts.append(f"{typeset(rating, '.3g')} in the data")
        mean, deviation = self.scores()
        if np.isfinite(mean[row]):
            parts.append(f"predicted {typeset(mean[row], '.1f')} ± {deviation[row]:.1f}")
        return parts

    def doubts(self) -> list[Annotation]:
        if len(rated := self._rated()) < _JUDGED_FROM or not self.has_model:
            return []
        errors = self._errors(rated)
        least = max(_DOUBTED * np.sqrt(np.mean(errors**2)), (self.scale[1] - self.scale[0]) / 4)
        doubted = (rated[k] for k in np.argsort(-errors, kind="stable") if errors[k] > least)
        return [each for each in doubted if each.how is not How.REVIEWED]

    def progress(self) -> RatingProgress:
        rated, pairs, error, plain, change = self._rated(), self._answered_pairs(), None, None, None
        if len(rated) >= _JUDGED_FROM and self.has_model:
            values = _values(rated)
            error = float(self._errors(rated).mean())
            plain = float(np.abs(values - values.mean()).mean() * len(rated) / (len(rated) - 1))
        if len(rated) >= _JUDGED_FROM + LOOK_BACK and self.has_model:
            change = self._change(self._fit(rated[:-LOOK_BACK], pairs))
        is_settled = change is not None and error is not None and change <= _SETTLED * error
        return RatingProgress(
            len(rated),
            len(self.dataset),
            len(pairs),
            error,
            plain,
            change,
            is_settled,
            self._correlation(rated),
        )

    def table(
        self, name: str, new: Dataset | None, per_recording: bool = False, **options: Any
    ) -> Columns:
        """A row for each item, or for each recording."""
        if options:
            raise AlcurioError("Only classes can be flagged.")
        dataset, (mean, deviation) = new or self.dataset, self.scores(new)
        answers = [None if new else self.answers.get((id,)) for id in dataset.ids]
        labels = np.array([a.value if a and not a.is_skip else np.nan for a in answers], float)
        columns: Columns = {"id": dataset.ids, "label": labels}
        columns |= {"predicted": mean, "deviation": deviation}
        columns |= places(dataset, np.arange(len(dataset)))
        if not new:
            columns |= verdicts(answers, "rating")
        columns = _by_recording(columns) if per_recording else columns
        return with_constant(columns, "dimension", self.question.name)

    def _fit(self, rated: list[Annotation], pairs: Ints) -> Regression:
        """An item counts more for having more votes."""
        may_stop()
        votes = np.array([self._votes(each) for each in rated])
        return Regression(
            self.task.space.representation,
            self.task.pool,
            self._rows(rated),
            _values(rated),
            noise=np.sqrt(1 - _RATERS_SHARE + _RATERS_SHARE / votes),
            spread=(self.scale[1] - self.scale[0]) / 4,
            pairs=pairs,
        )

    def _predict(self, model: Regression, points: Floats) -> Scores:
        may_stop()
        mean, deviation = model.predict(points)
        return Scores(within(mean, *self.scale), np.hypot(deviation, model.noise))

    def _change(self, earlier: Regression) -> float:
        """How far the predictions are from an earlier model's, on average over a sample."""
        rows, points = prepared(self.dataset, "sample of the pool", (), self._sample)
        now, then = (self._predict(model, points).mean for model in (self.fitted(), earlier))
        is_open = [id not in self.closed for id in self.dataset.ids[rows]]
        return float(np.average(np.abs(now - then), weights=is_open if any(is_open) else None))

    def _sample(self) -> tuple[Ints, Floats]:
        """Some rows and their points, read-only so that their coordinates are worked out once."""
        rows = np.random.default_rng(0).permutation(len(self.dataset))[:_SAMPLE]
        points = self.task.pool[rows]
        points.flags.writeable = False
        return rows, points

    def _answered_pairs(self) -> Ints:
        """Of shape (pairs, 3): the rows of A and B, and which is higher as a sign."""
        learner, rows = self.sibling("pairs"), self.dataset.rows
        pairs = [
            (*(rows[id] for id in each.items), PAIR_SIGNS[each.value])
            for each in (learner.answers.final if learner else ())
            if each.value in PAIR_SIGNS and not any(id in self.closed for id in each.items)
        ]
        return np.array(pairs, np.intp).reshape(-1, 3)

    def _errors(self, rated: list[Annotation]) -> Floats:
        """How far each rating is from what all the other answers predict."""
        return np.abs(_values(rated) - within(self.fitted().held_out(), *self.scale))

    def _correlation(self, rated: list[Annotation]) -> tuple[float, int] | None:
        """Of the answers with the data's own ratings, and on how many items."""
        rated = [each for each in rated if each.how is not How.DATA]
        if not self._in_data:
            return None
        both = np.stack([_values(rated), self._in_data.values[self._rows(rated)]])
        both = both[:, np.isfinite(both[1])]
        both = both[:, : comparable(both.shape[1])]
        is_varied = both.size and np.ptp(both, axis=1).all()
        return (float(np.corrcoef(both)[0, 1]), both.shape[1]) if is_varied else None

    def _rows(self, annotations: list[Annotation]) -> Ints:
        return np.array([self.dataset.rows[each.items[0]] for each in annotations], np.intp)

    def _rated(self) -> list[Annotation]:
        return [a for a in self.answers.final if not a.is_skip and a.items[0] not in self.closed]

    def _votes(self, annotation: Annotation) -> int:
        """How many people's ratings an answer stands for."""
        if annotation.how is How.DATA:
            return self._votes_in_data[self.dataset.rows[annotation.items[0]]] or 1
        return sum(not vote.is_skip for vote in self.answers.votes[annotation.items].values()) or 1

    @cached_property
    def _votes_in_data(self) -> Counter[int]:
        votes = self._in_data.votes if self._in_data else None
        return Counter(votes.items.tolist() if votes else ())


def within(values: Floats, low: float, high: float) -> Floats:
    """Values kept on a scale. Those near or past an end bend towards it, and keep their order."""
    bend = (high - low) / 12
    inner = values.clip(low + bend, high - bend)
    return np.asarray(inner + (values - inner) / (1 + np.abs(values - inner) / bend))


def _by_recording(items: Columns) -> Columns:
    """An item counts by its rating, or else by its prediction."""
    is_rated = np.isfinite(items["label"])
    values = np.where(is_rated, items["label"], items["predicted"])
    columns, inside = recordings(items, is_rated)
    counts = np.bincount(inside, np.isfinite(values))
    columns["mean"] = np.bincount(inside, np.nan_to_num(values)) / np.where(counts, counts, np.nan)
    for name, extreme in (("lowest", np.fmin), ("highest", np.fmax)):
        columns[name] = found = np.full(len(counts), np.nan)
        extreme.at(found, inside, values)
    return columns


def _values(annotations: list[Annotation]) -> Floats:
    return np.array([each.value for each in annotations], float)
