"""How far a labelling job has come, which answers look wrong, and whether it is time to stop."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.dataset import UNLABELLED
from alcurio_gui.interrupts import may_stop
from alcurio_gui.labelling import audit
from alcurio_gui.labelling.annotations import Annotation, How
from alcurio_gui.learn.logspace import probabilities
from alcurio_gui.phrases import listing
from alcurio_gui.sampling.known import Known
from alcurio_gui.sampling.setup import Policy

ENOUGH = 20  # labels of each class
WINDOW = 50  # labels over which predictions must have stood still
SETTLED = 0.9  # the least overlap, for each class, of its predictions then and now

_EVEN = 2  # Classes count as about equally common while their shares are within this factor.
_SAMPLE = 5_000
_MOST_DOUBTS = 20
_AGREEMENT_STEP = 10  # A figure that moved with each answer would give that answer away.


class Labelled(NamedTuple):
    """A run's state, and the annotation behind each of its labels."""

    known: Known
    policy: Policy
    annotations: list[Annotation]

    @property
    def shares(self) -> Floats:
        """What each class's probability is divided by in deciding, so that rare ones get a hearing.

        Classes that are about equally common are left alone, and the most probable one wins.
        """
        known = self.known
        shifts = self.policy.decisive(known.learner, np.zeros((known.classes, 1)), known.labels)
        is_even = np.ptp(shifts[np.unique(known.answers)]) < np.log(_EVEN)
        return probabilities(0 * shifts if is_even else -shifts)[:, 0]

    def held_out(self) -> Floats:
        """Each labelled item's log weights from a model taught without it: (classes, labels)."""
        known = self.known
        return known.model.held_out(known.features[known.labelled], known.answers, known.classes)


class ClassProgress(NamedTuple):
    name: str
    labels: int
    precision: audit.Estimate | None  # None while it is too early to tell
    recall: audit.Estimate | None


@dataclass(frozen=True)
class Assessment:
    """Precision and recall are those of the predictions for the items still unanswered."""

    classes: tuple[ClassProgress, ...]
    audited: int
    steadiness: float | None  # the least overlap of a class's predictions over the last WINDOW
    agreement: tuple[int, int]  # the answers that match the data's own labels, and of how many
    unanswered: int

    @property
    def may_stop(self) -> bool:
        enough = all(each.labels >= ENOUGH for each in self.classes)
        return not self.unanswered or (enough and (self.steadiness or 0) >= SETTLED)

    @property
    def advice(self) -> str:
        if not self.unanswered:
            return "Nothing left to label."
        if (seen := sum(each.labels > 0 for each in self.classes)) < 2:
            return "A second class is still awaited." if seen else "No labels yet."
        if few := [each.name for each in self.classes if each.labels < ENOUGH]:
            return f"Keep going: fewer than {ENOUGH} labels of {listing(few, most=3)}."
        if not self.may_stop:
            return "Keep going: the predictions are still changing."
        return f"You could stop: the last {WINDOW} labels hardly changed the predictions."


def assess(labelled: Labelled, names: tuple[str, ...], truth: Ints) -> Assessment:
    """`truth` has the data's own label for each item of the pool."""
    known, _, annotations = labelled
    labels, shares = known.answers, np.array([each.weight for each in annotations])
    counts = np.bincount(labels, minlength=len(names)).tolist()
    is_taught, audited = np.count_nonzero(counts) > 1, np.flatnonzero(shares)
    qualities = [audit.Quality()] * len(names)
    if is_taught and len(audited):
        shifts = np.log(labelled.shares)[:, None]
        predicted = (known.weights - shifts).argmax(axis=0)[known.unlabelled]
        held_out = (labelled.held_out() - shifts).argmax(axis=0)[audited]
        qualities = [
            audit.quality(predicted == k, held_out == k, labels[audited] == k, shares[audited])
            for k in range(len(names))
        ]
    own = np.array([each.how is not How.DATA for each in annotations], bool)
    matches = (truth[known.labelled] == labels)[own & (truth[known.labelled] != UNLABELLED)]
    matches = matches[: len(matches) // _AGREEMENT_STEP * _AGREEMENT_STEP]
    return Assessment(
        tuple(ClassProgress(n, c, *q) for n, c, q in zip(names, counts, qualities, strict=True)),
        audited=len(audited),
        steadiness=_steadiness(known) if is_taught else None,
        agreement=(int(matches.sum()), len(matches)),
        unanswered=len(known.unlabelled),
    )


def doubted(labelled: Labelled) -> list[Annotation]:
    """The answers that a model taught without them finds least likely, the worst first.

    An answer that has been given a second time is left in peace.
    """
    shares, labels = probabilities(labelled.held_out()), labelled.known.answers
    leads = shares[labels, np.arange(len(labels))] - shares.max(axis=0)
    worst = (labelled.annotations[k] for k in np.argsort(leads, kind="stable") if leads[k] < 0)
    return [each for each in worst if each.how is not How.REVIEWED][:_MOST_DOUBTS]


def _steadiness(known: Known) -> float | None:
    if known.labels < 2 * WINDOW:
        return None
    points = known.features[known.pool.order[:_SAMPLE]]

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
