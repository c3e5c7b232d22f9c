"""What the margin does to the labels: how many are left, and how well raters agree on them."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.dataset import UNLABELLED, Dataset
from alcurio_gui.data.margin import Scale, training_classes
from alcurio_gui.data.task import find_target
from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import listing
from alcurio_gui.ranking.pairs import Pairs
from alcurio_gui.ranking.reliability import Agreement, Reliability


def find_rating(dataset: Dataset, name: str) -> str:
    """The rating that a user means; with no name, the data's first."""
    if not dataset.ratings:
        raise AlcurioError(
            f"{dataset.name} has no ratings to rank by. "
            "Open data with a column of numbers such as arousal or valence."
        )
    target = find_target(dataset, name or next(iter(dataset.ratings)))
    if target not in dataset.ratings:
        raise AlcurioError(
            f"{target} is a class, and ranking needs a rating: {listing(dataset.ratings)}."
        )
    return target


class LabelsLeft(NamedTuple):
    """The labels of both kinds at one margin."""

    margin: float
    items: int  # all that are rated
    in_a_class: int
    in_a_pair: int
    pairs: int
    binary: Agreement
    pairwise: Agreement

    @property
    def shares(self) -> tuple[float, float, float]:
        """What is left of the items as classes, of the items in pairs, and of the pairs."""
        every_pair = self.items * (self.items - 1) // 2
        return self.in_a_class / self.items, self.in_a_pair / self.items, self.pairs / every_pair


class Scatter(NamedTuple):
    """The items with a second rating across and the target upwards, as arrays of (2, items)."""

    across: str  # empty if the data has one rating, and the items are only spread out
    ratings: Floats
    dots: Floats  # moved by up to half a step, so that equal ratings do not hide each other


class MarginStudy:
    """One rating of a data set, over all its items. It needs neither features nor speakers."""

    def __init__(self, dataset: Dataset, target: str = "") -> None:
        self.dataset, self.target = dataset, find_rating(dataset, target)
        rating = dataset.ratings[self.target]
        self.scale = Scale.of(rating, np.ones(len(dataset), dtype=bool))
        self.offsets = self.scale.offsets(rating.values)
        self._rated = np.sort(self.offsets[~np.isnan(self.offsets)])
        self._reliability: Reliability | None = None
        self.why_no_agreement = ""
        if not rating.votes:
            self.why_no_agreement = (
                f"{dataset.name} has only the mean of {self.target}. Agreement needs each "
                "rater's own ratings: a row per rating, or a column per rater."
            )
            return
        try:
            self._reliability = Reliability(rating.votes, self.scale)
        except AlcurioError as error:
            self.why_no_agreement = str(error)

    def at(self, margin: float) -> LabelsLeft:
        """The labels that a margin leaves, and how far raters agree on them."""
        pairs, raters = Pairs(self._rated, margin), self._reliability
        return LabelsLeft(
            margin,
            items=len(self._rated),
            in_a_class=int(np.count_nonzero(training_classes(self._rated, margin) != UNLABELLED)),
            in_a_pair=pairs.items,
            pairs=pairs.count,
            binary=raters.binary(margin) if raters else Agreement(0, 0),
            pairwise=raters.pairwise(margin) if raters else Agreement(0, 0),
        )

    def over(self, margins: Iterable[float]) -> list[LabelsLeft]:
        """The same for each of some margins."""
        return [self.at(margin) for margin in margins]

    def band(self, margin: float) -> tuple[float, float]:
        """The ratings that get no class, in the raters' units."""
        half = margin * (self.scale.high - self.scale.low) / 4
        return self.scale.centre - half, self.scale.centre + half

    @cached_property
    def curves(self) -> list[LabelsLeft]:
        """The labels at each position of the margin's slider."""
        return self.over(hundredths / 100 for hundredths in range(101))

    def classes(self, margin: float) -> Ints:
        """Each item's class, or UNLABELLED."""
        return training_classes(self.offsets, margin)

    @cached_property
    def scatter(self) -> Scatter:
        """Arousal is shown against valence, and any other rating against the first other one."""
        ratings, rng = self.dataset.ratings, np.random.default_rng(0)
        rated = ~np.isnan(ratings[self.target].values)
        # Against a rating that few of these items have, most would not be drawn.
        others = [
            name
            for name, each in ratings.items()
            if name != self.target and np.isnan(each.values[rated]).mean() < 0.1
        ]
        others.sort(key=lambda name: name not in ("arousal", "valence"))
        across = ratings[others[0]].values if others else rng.uniform(-1, 1, len(self.dataset))
        points = np.stack([across, ratings[self.target].values])
        steps = np.array([[_step(values)] for values in points])
        jitter = rng.triangular(-0.5, 0, 0.5, points.shape)
        return Scatter(others[0] if others else "", points, points + steps * jitter)


def _step(ratings: Floats) -> float:
    """The usual distance between the values that many items share, or 0 if there are none."""
    values, counts = np.unique(ratings[~np.isnan(ratings)].round(9), return_counts=True)
    shared = values[counts > max(len(ratings) / 100, 3)]
    return float(np.median(np.diff(shared))) if len(shared) > 2 else 0
