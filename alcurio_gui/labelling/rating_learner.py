"""Learning a number for each item from a person's ratings."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from alcurio_gui.arrays import Columns
from alcurio_gui.data.dataset import Dataset, Rating
from alcurio_gui.data.preparation import Preparation
from alcurio_gui.data.task import Task, labelling_task, prepared_like
from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.annotations import Annotation, Document, How, Value
from alcurio_gui.labelling.columns import places, signatures
from alcurio_gui.labelling.question import ActiveLearner, Query, Question
from alcurio_gui.learn.regression import Regression
from alcurio_gui.phrases import listing, typeset
from alcurio_gui.ranking.preference import Scores
from alcurio_gui.settings import Settings, setting

STRATEGIES = ("information", "random")

_RATERS_SHARE = 0.6  # Of a rating's noise, this averages out. The rest the features cannot tell.


@dataclass(frozen=True)
class Asking(Settings):
    """How the next item to rate is chosen."""

    strategy: str = setting("information", "Where the model learns most, or at random.")
    seed: int = setting(0, "Starts the random draws.", low=0)
    budget: int = setting(0, "Stops asking after this many answers. 0 is no limit.", low=0)


class RatingProgress(NamedTuple):
    counts: Counter[Value]  # of each answer
    items: int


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
        self.scale, self._in_data, self.asking = scale, in_data, Asking().taking(settings)
        self._model: Regression | None = None

    @cached_property
    def task(self) -> Task:
        return labelling_task(self.dataset.bare(), Preparation(), ())

    def learn_all(self, annotations: list[Annotation]) -> None:
        self._model = None

    def learn(self, annotation: Annotation) -> None:
        self._model = None

    def choose(self) -> list[Query]:
        final, rows = self.answers.final, self.dataset.rows
        is_open = np.ones(len(self.dataset), bool)
        is_open[[rows[id] for id in (*self.closed, *(each.items[0] for each in final))]] = False
        if not is_open.any() or 0 < self.asking.budget <= sum(a.how != How.DATA for a in final):
            return []
        rng, candidates = (
            np.random.default_rng([self.asking.seed, len(final)]),
            is_open.nonzero()[0],
        )
        is_random = self.asking.strategy == "random"
        row = rng.choice(candidates) if is_random else self.fitted().most_useful(candidates, rng)
        return [Query((self.dataset.ids[row],))]

    def settings(self, changes: Mapping[str, Any]) -> Document:
        if unknown := changes.keys() - Asking.declared().keys():
            raise AlcurioError(f"Ratings have no setting called {listing(unknown)}.")
        if (asking := self.asking.taking(changes)).strategy not in STRATEGIES:
            raise AlcurioError(
                f'Items to rate are chosen by {listing(STRATEGIES)}, not by "{asking.strategy}".'
            )
        return asking.settings()

    def fitted(self) -> Regression:
        """The model of all the ratings. An item counts more for having more votes."""
        if not self._model:
            rated = self._rated()
            votes = np.array([self._votes(each) for each in rated])
            self._model = Regression(
                self.task.space.representation,
                self.task.pool,
                np.array([self.dataset.rows[each.items[0]] for each in rated], int),
                np.array([each.value for each in rated], float),
                np.sqrt(1 - _RATERS_SHARE + _RATERS_SHARE / votes),
            )
        return self._model

    def scores(self, new: Dataset | None = None) -> Scores:
        """Predicted ratings of the project's items or new ones. NaN where there is none."""
        if not (self.dataset.feature_names and self._rated()):
            if new:
                raise AlcurioError("There is no model to apply: it needs features and ratings.")
            return Scores(*np.full((2, len(self.dataset)), np.nan))
        points = prepared_like(self.task, new) if new else self.task.pool
        mean, deviation = self.fitted().predict(points)
        if not new:
            closed = [self.dataset.rows[id] for id in self.closed]
            mean[closed] = deviation[closed] = np.nan
        return Scores(mean.clip(*self.scale), deviation)

    def opinion(self, id: str) -> list[str]:
        row, parts = self.dataset.rows[id], []
        if self._in_data and np.isfinite(rating := self._in_data.values[row]):
            parts.append(f"{typeset(rating, '.3g')} in the data")
        mean, deviation = self.scores()
        if np.isfinite(mean[row]):
            parts.append(f"predicted {typeset(mean[row], '.1f')} ± {deviation[row]:.1f}")
        return parts

    def doubts(self) -> list[Annotation]:
        return []

    def progress(self) -> RatingProgress:
        return RatingProgress(Counter(each.value for each in self.answers.final), len(self.dataset))

    def table(self, name: str, new: Dataset | None, **options: Any) -> Columns:
        if options:
            raise AlcurioError("Only labels can be flagged, or summed up for each recording.")
        dataset, (mean, deviation) = new or self.dataset, self.scores(new)
        answers = [None if new else self.answers.get((id,)) for id in dataset.ids]
        labels = np.array([a.value if a and not a.is_skip else np.nan for a in answers], float)
        columns: Columns = {"id": dataset.ids, "label": labels}
        columns |= {"predicted": mean, "deviation": deviation}
        columns |= places(dataset, np.arange(len(dataset)))
        if not new:
            verdicts = [(a.value if a.is_skip else "rating") if a else "" for a in answers]
            columns |= {"verdict": verdicts, **signatures(answers)}
        return columns | {"dimension": [self.question.name] * len(dataset)}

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
