"""How far a labelling job has come, which answers look wrong, and whether it is time to stop."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.dataset import UNLABELLED
from alcurio_gui.interrupts import may_stop
from alcurio_gui.labelling.annotations import Annotation, How
from alcurio_gui.labelling.quality import (
    FEWEST_ASKED,
    FEWEST_UNANSWERED,
    Estimate,
    Forecast,
    Labelled,
    Quality,
    estimate,
    were_asked,
)
from alcurio_gui.labelling.question import ALIKE, comparable
from alcurio_gui.learn.logspace import probabilities
from alcurio_gui.phrases import counted
from alcurio_gui.sampling.known import Known, Pool, remembered

ENOUGH = 20  # labels of each class
WINDOW = 50  # labels over which predictions must have stood still
SETTLED = 0.9  # the least overlap, for each class, of its predictions then and now
GOOD = 0.85  # the balanced accuracy at the low end of its interval

_SAMPLE = 5_000
_MOST_DOUBTS = 20


class ClassProgress(NamedTuple):
    name: str
    labels: int
    precision: Estimate | None  # None while it is too early to tell
    recall: Estimate | None


@dataclass(frozen=True)
class Assessment:
    """Every estimate is of the predictions for the items still unanswered."""

    classes: tuple[ClassProgress, ...]
    audited: int
    steadiness: float | None  # the least overlap of a class's predictions over the last WINDOW
    agreement: tuple[int, int]  # the answers that match the data's own labels, and of how many
    unanswered: int
    balanced_accuracy: Estimate | None  # the mean recall of the classes that have a label
    accuracy: Estimate | None
    forecast: Forecast | None
    asked: int  # the labels of items that Alcurio chose, on which the estimates rest
    is_learnable: bool = True  # whether the features differ between items

    @property
    def may_stop(self) -> bool:
        """Whether each class has enough labels, and the predictions stand still."""
        enough = all(each.labels >= ENOUGH for each in self.classes)
        return not self.unanswered or (enough and (self.steadiness or 0) >= SETTLED)

    @property
    def advice(self) -> str:
        if not self.unanswered:
            return "Nothing left to label."
        if not self.is_learnable:
            return f"Your answers are kept, but nothing can be predicted: {ALIKE}"
        if (seen := sum(each.labels > 0 for each in self.classes)) < 2:
            return "A second class is still awaited." if seen else "No labels yet."
        if few := [each.name for each in self.classes if each.labels < ENOUGH]:
            lack = f"{self._subject(few)} fewer than {ENOUGH} labels"
            return f"Good already, though {lack}." if self._is_good else f"Keep going: {lack}."
        if not self.may_stop:
            return "Keep going: the predictions are still changing."
        return f"You could stop: the last {WINDOW} labels hardly changed the predictions."

    @property
    def outlook(self) -> str:
        """What more answers are likely to bring, or "". It never goes against the `advice`."""
        if not self.is_learnable:
            return ""
        if not (forecast := self.forecast):
            missing = FEWEST_ASKED - self.asked
            is_coming = missing > 0 and self.unanswered - missing >= FEWEST_UNANSWERED
            more = counted(missing, "more answer")
            return f"The predictions get a score after {more}." if is_coming else ""
        points = round(100 * forecast.gain)
        warning = "The model may be no better than chance. " if self._may_be_chance else ""
        is_early = any(each.labels < ENOUGH for each in self.classes)
        if not (points or self.may_stop or (is_early and self._is_good)):
            return f"{warning}It is not yet clear what more answers will add."
        gain = f"about {counted(points, 'point')}" if points else "less than a point"
        lead = f"{warning}If it is better, another" if warning else "Another"
        return f"{lead} {counted(forecast.answers, 'answer')} should add {gain}."

    @property
    def _may_be_chance(self) -> bool:
        overall, seen = self.balanced_accuracy, sum(each.labels > 0 for each in self.classes)
        return bool(overall and overall.low <= 1 / seen)

    @property
    def _is_good(self) -> bool:
        overall = self.balanced_accuracy
        return bool(all(each.labels for each in self.classes) and overall and overall.low >= GOOD)

    def _subject(self, names: list[str]) -> str:
        """The start of a sentence about some of the classes."""
        if len(names) == 1:
            return f"“{names[0]}” has"
        return "each class has" if len(names) == len(self.classes) else f"{len(names)} classes have"


def assess(
    labelled: Labelled,
    names: tuple[str, ...],
    truth: Ints,
    pool_sizes: Mapping[str, int],
    is_learnable: bool,
) -> Assessment:
    """`names` are the classes', and `truth` has the data's own label for each item of the pool.

    `pool_sizes` are as for `quality.estimate`.
    """
    known, _, annotations = labelled
    labels = known.answers
    quality = estimate(labelled, pool_sizes) if is_learnable else Quality.unknown(len(names))
    counts = np.bincount(labels, minlength=len(names)).tolist()
    own = np.array([each.how is not How.DATA for each in annotations], bool)
    matches = (truth[known.labelled] == labels)[own & (truth[known.labelled] != UNLABELLED)]
    matches = matches[: comparable(len(matches))]
    return Assessment(
        tuple(map(ClassProgress, names, counts, quality.precisions, quality.recalls)),
        audited=sum(each.weight > 0 for each in annotations),
        steadiness=_steadiness(known) if is_learnable and np.count_nonzero(counts) > 1 else None,
        agreement=(int(matches.sum()), len(matches)),
        unanswered=len(known.unlabelled),
        balanced_accuracy=quality.balanced_accuracy,
        accuracy=quality.accuracy,
        forecast=quality.forecast,
        asked=int(were_asked(annotations, pool_sizes).sum()),
        is_learnable=is_learnable,
    )


def doubted(labelled: Labelled) -> list[Annotation]:
    """The answers that a model taught without them finds least likely, the worst first.

    An answer that has been reviewed is left out.
    """
    may_stop()
    labels = labelled.known.answers
    shares = probabilities(labelled.held_out(len(labels)))
    leads = shares[labels, np.arange(len(labels))] - shares.max(axis=0)
    worst = (labelled.annotations[k] for k in np.argsort(leads, kind="stable") if leads[k] < 0)
    return [each for each in worst if each.how is not How.REVIEWED][:_MOST_DOUBTS]


@remembered
def _sample(pool: Pool) -> Floats:
    """Read-only, so that `gp` works out its coordinates only once."""
    points = pool.features[pool.order[:_SAMPLE]]
    points.flags.writeable = False
    return points


def _steadiness(known: Known) -> float | None:
    if known.labels < 2 * WINDOW:
        return None
    points = _sample(known.pool)

    def predicted(labels: int) -> Ints:
        may_stop()
        return np.asarray(known.learner.fitted(labels)(points).argmax(axis=0))

    def overlaps(then: Ints, now: Ints) -> Floats:
        both, *each = (
            np.bincount(p, minlength=known.classes) for p in (now[now == then], now, then)
        )
        return np.asarray(2 * both / np.maximum(each[0] + each[1], 1))

    now = predicted(known.labels)
    earlier = (predicted(known.labels - back) for back in (WINDOW // 2, WINDOW))
    return min(float(overlaps(then, now).min()) for then in earlier)
