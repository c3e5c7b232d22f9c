"""How good the predictions for the unanswered items are, and what more answers should add."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Bools, Floats, Ints
from alcurio_gui.interrupts import may_stop
from alcurio_gui.labelling.annotations import Annotation
from alcurio_gui.labelling.confusion import Evidence, Scores, memberships
from alcurio_gui.labelling.reasons import CHOSEN
from alcurio_gui.learn.gaussian import Fit
from alcurio_gui.learn.logspace import probabilities
from alcurio_gui.sampling.known import Known
from alcurio_gui.sampling.setup import Policy

LEVEL = 0.95
FEWEST_ASKED = 30  # labels, of items that Alcurio chose, below which there is no estimate
# A figure about a handful of items would give away the predictions for them.
FEWEST_UNANSWERED = 20

_EVEN = 2  # Classes count as about equally common while their shares are within this factor.
_MOST_ADDITIONS = 4  # Earlier ones count as part of the first items.


class Estimate(NamedTuple):
    """A share from 0 to 1, and its 95% interval."""

    estimate: float
    low: float
    high: float


class Forecast(NamedTuple):
    """So many more answers are likely to add this much to the balanced accuracy."""

    answers: int
    gain: float


class Quality(NamedTuple):
    """Of the predictions for the unanswered items."""

    balanced_accuracy: Estimate | None  # the mean recall of the classes that have a label
    accuracy: Estimate | None
    precisions: list[Estimate | None]  # None for a class that is never predicted
    recalls: list[Estimate | None]  # None for a class that has no label
    forecast: Forecast | None

    @classmethod
    def unknown(cls, classes: int) -> "Quality":
        return cls(None, None, [None] * classes, [None] * classes, None)


class Labelled(NamedTuple):
    """A run's state, and the annotation behind each of its labels."""

    known: Known
    policy: Policy
    annotations: list[Annotation]

    @property
    def shares(self) -> Floats:
        """What each class's probability is divided by in deciding, so that rare ones are found.

        Classes that are about equally common are left alone, and the most probable one wins.
        """
        known = self.known
        shifts = self.policy.decisive(known.learner, np.zeros((known.classes, 1)), known.labels)
        is_even = np.ptp(shifts[np.unique(known.answers)]) < np.log(_EVEN)
        return probabilities(0 * shifts if is_even else -shifts)[:, 0]

    def held_out(self, labels: int) -> Floats:
        """The first items' log weights, each from a model taught the others: (classes, labels)."""
        known = self.known
        if isinstance(fit := known.learner.fitted(labels), Fit):
            return fit.held_out()
        return known.model.held_out(*known.learner.training.examples(labels), known.classes)

    def scores(self, labels: int) -> Scores:
        """The log weights from the model that was taught the first `labels`."""
        may_stop()
        known = self.known
        is_latest = labels == known.labels
        pool = known.weights if is_latest else known.learner.fitted(labels)(known.features)
        return Scores(pool, np.hstack([self.held_out(labels), pool[:, known.labelled[labels:]]]))


def were_asked(annotations: list[Annotation], pool_sizes: Mapping[str, int]) -> Bools:
    """Whether each is about an item that Alcurio chose, and so without knowing its class."""
    return np.array([a.how in CHOSEN or a.items[0] in pool_sizes for a in annotations], bool)


def estimate(labelled: Labelled, pool_sizes: Mapping[str, int]) -> Quality:
    """All is None until enough questions are answered, and once hardly any items are left.

    `pool_sizes` has, by the id of each item that was asked, the pool's size then, or else 0.
    """
    known, _, annotations = labelled
    is_asked = were_asked(annotations, pool_sizes)
    is_seen = np.isin(range(known.classes), known.answers)
    unanswered = known.unlabelled
    is_enough = is_asked.sum() >= FEWEST_ASKED and len(unanswered) >= FEWEST_UNANSWERED
    if not is_enough or is_seen.sum() < 2 or known.learner.why_unfitted(known.labels):
        return Quality.unknown(known.classes)

    shifts = np.log(labelled.shares)[:, None]
    predicted = (known.weights - shifts).argmax(axis=0)
    asked = np.flatnonzero(is_asked)
    halfway = int(asked[len(asked) // 2])
    evidence = Evidence(
        known.labelled,
        known.answers,
        is_asked,
        is_audited=is_asked & np.array([each.weight > 0 for each in annotations]),
        now=labelled.scores(known.labels),
        earlier=labelled.scores(halfway),
        earlier_labels=halfway,
        additions=_additions(labelled, pool_sizes, is_asked),
    )
    sample = memberships(evidence, predicted, unanswered)
    confusions = sample.confusions(predicted[sample.items])
    hits = confusions.diagonal(axis1=1, axis2=2)
    flagged, members = confusions.sum(axis=2), confusions.sum(axis=1) * is_seen

    # Each doubling of the answers adds about as much as the last one did.
    earlier = (evidence.earlier.pool[:, sample.items] - shifts).argmax(axis=0)
    then, now = (
        float(_balanced_accuracy(sample.expected(each), is_seen).mean())
        for each in (earlier, predicted[sample.items])
    )
    round_number = round(len(asked), 1 - len(str(len(asked))))  # to its first digit
    more = min(round_number, len(unanswered))
    gain = max(now - then, 0) * is_asked[halfway:].mean() * np.log2(1 + more / len(asked))
    return Quality(
        _interval(_balanced_accuracy(confusions, is_seen)),
        _interval(hits.sum(axis=1) / len(unanswered)),
        [_ratio(*each) for each in zip(hits.T, flagged.T, strict=True)],
        [_ratio(*each) for each in zip(hits.T, members.T, strict=True)],
        Forecast(more, min(float(gain), 1 - now)),
    )


def _additions(labelled: Labelled, pool_sizes: Mapping[str, int], is_asked: Bools) -> Ints:
    """For each item, how many times the pool had grown between questions when it came."""
    known = labelled.known
    sizes = np.array([pool_sizes.get(each.items[0], 0) for each in labelled.annotations])
    # Where the log does not say, the pool went at least as far as the last item that was asked.
    reach = known.labelled[is_asked & (sizes == 0)].max(initial=-1) + 1
    ends = np.unique([*sizes[is_asked], reach])
    ends = ends[(ends > 0) & (ends < len(known.features))][-_MOST_ADDITIONS:]
    return ends.searchsorted(np.arange(len(known.features)), "right")


def _balanced_accuracy(confusions: Floats | Ints, is_seen: Bools) -> Floats:
    """For each draw of shape (predicted, true), the mean recall of the seen classes left in it."""
    members = confusions.sum(axis=1) * is_seen
    recalls = confusions.diagonal(axis1=1, axis2=2) / np.where(members > 0, members, np.inf)
    return np.asarray(recalls.sum(axis=1) / np.maximum(np.count_nonzero(members, axis=1), 1))


def _ratio(parts: Ints, wholes: Ints) -> Estimate | None:
    return _interval(parts[wholes > 0] / wholes[wholes > 0]) if wholes.any() else None


def _interval(draws: Floats) -> Estimate:
    """Rounded outward to whole percents, so that it can reach 0 and 1."""
    low, middle, high = np.quantile(draws, [(1 - LEVEL) / 2, 0.5, (1 + LEVEL) / 2]) * 100
    return Estimate(float(middle) / 100, float(np.floor(low)) / 100, float(np.ceil(high)) / 100)
