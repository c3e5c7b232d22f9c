"""Lotfian & Busso's margin: from ratings to two classes, leaving out the unclear middle."""

from dataclasses import dataclass

import numpy as np

from alcurio_gui.arrays import Bools, Floats, Ints
from alcurio_gui.data.dataset import UNLABELLED, Rating
from alcurio_gui.errors import AlcurioError

CLASSES = ("low", "high")
ROUNDING = 1e-9


@dataclass(frozen=True)
class Scale:
    """How ratings map to [−1, 1], and where low meets high."""

    low: float
    high: float
    centre: float  # in the raters' units

    @classmethod
    def of(cls, rating: Rating, training: Bools) -> "Scale":
        """The declared scale and centre, or else those seen on the training side."""
        means = rating.values[training & ~np.isnan(rating.values)]
        singles = rating.votes.values[training[rating.votes.items]] if rating.votes else means
        if not len(means) or means.min() == means.max():
            raise AlcurioError(f"{_why_no_scale(rating)}, so no item is high or low.")
        low, high = rating.scale or (singles.min(), singles.max())
        centre = _middle(means) if rating.centre is None else rating.centre
        return cls(float(low), float(high), float(centre))

    def offsets(self, values: Floats) -> Floats:
        """How far above the centre each rating lies, on a scale from −1 to 1."""
        return 2 * (values - self.centre) / (self.high - self.low)


def _why_no_scale(rating: Rating) -> str:
    distinct = len(np.unique(rating.values[~np.isnan(rating.values)]))
    if distinct > 1:
        return "The ratings differ only among the items that are held out for testing"
    return "All the ratings are the same" if distinct else "There are no ratings"


def _middle(ratings: Floats) -> float:
    """The median. If no rating lies on one side of it, halfway from there to the next rating."""
    median = float(np.median(ratings))
    lower, higher = ratings[ratings < median - ROUNDING], ratings[ratings > median + ROUNDING]
    if bool(len(lower)) == bool(len(higher)):
        return median
    return (median + float(lower.max() if len(lower) else higher.min())) / 2


def training_classes(offsets: Floats, margin: float) -> Ints:
    """High above half the margin, low below minus half of it, otherwise left out."""
    clear = np.abs(offsets) > margin / 2 + ROUNDING
    return np.where(clear, offsets > 0, UNLABELLED)


def held_out_classes(offsets: Floats) -> Ints:
    """The classes at margin 0, whatever the margin: results at different margins then compare.

    An item rated exactly at the centre is neither high nor low, so it is not scored.
    """
    return training_classes(offsets, 0.0)
