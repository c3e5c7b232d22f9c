"""Learning curves over repeats, with their intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.studies.outcome import Outcome

_RESAMPLES = 1_000


class Interval(NamedTuple):
    """A mean over repeats with its limits, which are NaN for a single repeat."""

    mean: Floats
    low: Floats
    high: Floats

    def within(self, least: float, most: float) -> "Interval":
        """Without the values that the measure cannot take."""
        return Interval(self.mean, np.maximum(self.low, least), np.minimum(self.high, most))


def confidence(samples: Floats) -> Interval:
    """Student's 95% interval of the mean over the first axis."""
    if len(samples) < 2:  # A first curve need not wait for SciPy to load.
        return _around(samples, np.nan)
    from scipy.special import stdtrit

    return _around(samples, stdtrit(len(samples) - 1, 0.975) / np.sqrt(len(samples)))


def spread(samples: Floats) -> Interval:
    """The paper's notches: two standard deviations on either side of the mean."""
    return _around(samples, 2)


def _around(samples: Floats, deviations: float) -> Interval:
    mean = samples.mean(axis=0)
    half = deviations * samples.std(axis=0, ddof=1) if len(samples) > 1 else np.nan
    return Interval(mean, mean - half, mean + half)


@dataclass(frozen=True, eq=False)
class Curves:
    """One set-up's learning curves, on the positions that all its repeats reach."""

    labels: Ints
    values: Floats  # (repeats, positions)

    @classmethod
    def of(cls, outcomes: Sequence[Outcome], measure: str = "auc") -> "Curves":
        """Where the repeats' batches end at different positions, each keeps its latest score."""
        labels = np.unique(np.concatenate([each.labels for each in outcomes]))
        first = max(each.labels[0] for each in outcomes)
        last = max(min(each.labels[-1] for each in outcomes), first)
        labels = labels[(labels >= first) & (labels <= last)]
        values = [o.curve(measure)[o.labels.searchsorted(labels, "right") - 1] for o in outcomes]
        return cls(labels, np.array(values))

    @property
    def areas(self) -> Floats:
        """Each repeat's mean score over the run: the area under its curve, per label."""
        if len(self.labels) == 1:
            return self.values[:, 0]
        return np.asarray(np.trapezoid(self.values, self.labels) / np.ptp(self.labels))

    def gains_over(self, other: "Curves") -> Floats:
        """Each repeat's difference in area, over the stretch of labels that both curves cover."""
        first = max(self.labels[0], other.labels[0])
        last = max(min(self.labels[-1], other.labels[-1]), first)
        return self._between(first, last).areas - other._between(first, last).areas

    def _between(self, first: int, last: int) -> "Curves":
        labels = np.unique(self.labels.clip(first, last))
        return Curves(labels, self.values[:, self.labels.searchsorted(labels, "right") - 1])

    def labels_to_reach(self, goals: Floats) -> Interval:
        """From where the mean curve stays at the mean of the repeats' `goals`; inf for never.

        A first crossing would not do: with few labels, curves swing above where they end.
        The interval is a bootstrap's, in which a repeat's curve and goal are drawn together.
        """
        repeats = len(self.values)
        even = np.full(repeats, 1 / repeats)
        shares = np.vstack(
            [even, np.random.default_rng(0).multinomial(repeats, even, _RESAMPLES) / repeats]
        )
        reached = shares @ self.values >= (shares @ goals)[:, None] - 1e-12
        stays = np.logical_and.accumulate(reached[:, ::-1], axis=1).sum(axis=1)
        needed = np.append(np.inf, self.labels[::-1])[stays]
        limits = np.quantile(needed[1:], [0.025, 0.975], method="nearest")
        return Interval(needed[0], *(limits if repeats > 1 else [np.nan] * 2))
