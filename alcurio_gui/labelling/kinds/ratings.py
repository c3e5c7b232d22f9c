"""Asking how much of something an item has, such as arousal, on a scale."""

import math
from collections.abc import Collection, Iterable, Sequence
from numbers import Real
from statistics import fmean
from typing import ClassVar

import numpy as np

from alcurio_gui.data.dataset import Dataset, Rating
from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.annotations import Annotation, Document, Value
from alcurio_gui.labelling.question import Option, Query, Question
from alcurio_gui.labelling.rating_learner import RatingLearner
from alcurio_gui.phrases import typeset

USUAL_SCALE = (1, 7)
_USUAL_ENDS = {
    "arousal": ("calm", "excited"),
    "activation": ("calm", "active"),
    "valence": ("negative", "positive"),
    "dominance": ("weak", "strong"),
}
_MOST_POINTS = 20  # A longer scale is offered in ten equal steps.


class Ratings(Question):
    """An answer is a number on the scale. It need not be whole, since a mean may be imported.

    The part `scale` is [low, high], and `ends` has a word for each. The part `blind` says to leave
    the data's own ratings unused. Without it they are used, unless every item has one.
    """

    kind = "ratings"
    tables: ClassVar = {"ratings": "the ratings, and a predicted one for each item"}

    @classmethod
    def suggested(cls, dataset: Dataset, name: str = "") -> "Ratings":
        names = {each.casefold(): each for each in dataset.ratings}
        question = cls(names.get(name.casefold(), name) or next(iter(dataset.ratings), "arousal"))
        low, high = _range(rating) if (rating := question.in_data(dataset)) else USUAL_SCALE
        is_declared = rating is not None and rating.scale is not None
        if not is_declared and 1 <= low <= high <= 9:  # A few ratings seldom reach both ends.
            low, high = 1, next(top for top in (5, 7, 9) if high <= top)
        return question.with_scale((math.floor(low), max(math.ceil(high), math.floor(low) + 1)))

    @property
    def scale(self) -> tuple[int, int]:
        low, high = self.parts.get("scale", USUAL_SCALE)
        return low, high

    @property
    def ends(self) -> tuple[str, str]:
        """What the lowest rating means, and the highest."""
        usual = _USUAL_ENDS.get(self.name.casefold(), ("low", "high"))
        low, high = self.parts.get("ends", usual)
        return low or usual[0], high or usual[1]

    @property
    def span(self) -> str:
        """Such as "from 1 to 7"."""
        return _span(*self.scale)

    @property
    def prompt(self) -> str:
        return f"Rate its {self.name}"

    @property
    def options(self) -> list[Option]:
        low, high = self.scale
        count = high - low + 1 if high - low < _MOST_POINTS else 11
        points = np.linspace(low, high, count).round().astype(int).tolist()
        return [Option(self.words(point), str(point)) for point in points]

    def read(self, said: object) -> Value:
        try:
            value = float(str(said).replace("−", "-").replace(",", "."))
        except ValueError:
            value = math.nan
        if not self.scale[0] <= value <= self.scale[1]:
            raise AlcurioError(f'A rating of {self.name} is a number {self.span}, not "{said}".')
        return value or 0.0  # never −0.0

    def words(self, value: Value) -> str:
        return value if isinstance(value, str) else typeset(round(value, 2), "g")

    def current(self, value: Value) -> Value | None:
        return value if self.scale[0] <= float(value) <= self.scale[1] else None

    def combine(self, votes: Collection[Annotation]) -> Annotation:
        """The latest vote, with the mean of all the ratings as its value."""
        if not (rated := [vote for vote in votes if not vote.is_skip]):
            return super().combine(votes)
        latest = max(rated, key=lambda vote: vote.id)
        return latest._replace(value=fmean(float(vote.value) for vote in rated))

    def learner(self, dataset: Dataset, settings: Document, log: list[Query]) -> RatingLearner:
        return RatingLearner(self, self.scale, self.in_data(dataset), dataset, settings)

    def given(self, dataset: Dataset) -> Iterable[tuple[str, Value]]:
        if not (rating := self.in_data(dataset)) or self.is_blind(dataset):
            return ()
        rows = np.flatnonzero(np.isfinite(rating.values))
        return zip(dataset.ids[rows], rating.values[rows].tolist(), strict=True)

    def in_data(self, dataset: Dataset) -> Rating | None:
        """The data's own ratings of this name."""
        name = self.name.casefold()
        return next((v for k, v in dataset.ratings.items() if k.casefold() == name), None)

    def is_blind(self, dataset: Dataset) -> bool:
        """Whether the data's own ratings are kept back, to compare the annotator's with."""
        rating = self.in_data(dataset)
        return bool(self.parts.get("blind", rating and np.isfinite(rating.values).all()))

    def with_scale(self, scale: Sequence[float]) -> "Ratings":
        ends = list(scale) if isinstance(scale, Iterable) else []
        are_whole = all(isinstance(end, Real) and float(end).is_integer() for end in ends)
        if not (len(ends) == 2 and are_whole and ends[0] < ends[1]):
            raise AlcurioError(
                f"A scale is two whole numbers, the lower first, such as (1, 7); not {scale}."
            )
        return self.with_parts({"scale": [int(end) for end in ends]})

    def with_ends(self, ends: Sequence[str]) -> "Ratings":
        if isinstance(ends, str) or len(ends) != 2:
            raise AlcurioError('Name both ends of the scale, as in ("calm", "excited").')
        return self.with_parts({"ends": [str(end).strip() for end in ends]})

    def check_against(self, dataset: Dataset) -> None:
        """Refuse to use the data's own ratings if they were given on another scale."""
        if not (rating := self.in_data(dataset)) or self.is_blind(dataset):
            return
        low, high = _range(rating)
        is_within = self.scale[0] <= low and high <= self.scale[1]
        if (low, high) != self.scale and (rating.scale or not is_within):
            raise AlcurioError(
                f"{dataset.name} has ratings of {self.name} {_span(low, high)}, which do not fit "
                f"a scale {self.span}. Take their scale, or rate blind to leave them unused."
            )


def _range(rating: Rating) -> tuple[float, float]:
    """The declared scale, or else the lowest and the highest single rating."""
    values = rating.votes.values if rating.votes else rating.values[np.isfinite(rating.values)]
    return rating.scale or ((values.min(), values.max()) if len(values) else USUAL_SCALE)


def _span(low: float, high: float) -> str:
    return f"from {typeset(low, 'g')} to {typeset(high, 'g')}"
