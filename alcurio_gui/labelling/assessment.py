"""How far a labelling job has come, which answers look wrong, and whether it is time to stop."""

from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.dataset import UNLABELLED
from alcurio_gui.data.task import Task
from alcurio_gui.interrupts import may_stop
from alcurio_gui.labelling import audit
from alcurio_gui.labelling.answers import How
from alcurio_gui.labelling.labelling import Labelling
from alcurio_gui.labelling.logbook import STRIDES
from alcurio_gui.learn.logspace import probabilities
from alcurio_gui.phrases import listing
from alcurio_gui.sampling.known import Known
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.strategies.random import Random
from alcurio_gui.sampling.trial import Trial

ENOUGH = 20  # labels of each class
WINDOW = 50  # labels over which predictions must have stood still
SETTLED = 0.9  # the least overlap, for each class, of its predictions then and now

_SAMPLE = 5_000
_FOLDS = 5
_MOST_DOUBTS = 20
_AGREEMENT_STEP = 10  # A figure that moved with each answer would give that answer away.

_simulations: WeakKeyDictionary[Labelling, dict[tuple[Task, Setup], Trial]] = WeakKeyDictionary()


class ClassProgress(NamedTuple):
    name: str
    labels: int
    precision: audit.Estimate | None  # None while it is too early to tell
    recall: audit.Estimate | None


@dataclass(frozen=True)
class Assessment:
    """Precision and recall are those of the predictions for items the model was not taught."""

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


def assess(labelling: Labelling) -> Assessment:
    said, weights, names = labelling.said(), labelling.weights, labelling.classes
    known, audits = labelling.trial.run.known(), labelling.audits
    items, labels = np.array([list(said), list(said.values())], dtype=np.intp)
    counts = np.bincount(labels[labels != UNLABELLED], minlength=len(names)).tolist()
    qualities = [audit.Quality()] * len(names)
    if weights is not None and audits:
        untaught = known.unlabelled
        predicted, places = weights.argmax(axis=0)[untaught], untaught.searchsorted(list(audits))
        answers, shares = np.array([said[i] for i in audits]), np.array(list(audits.values()))
        qualities = [
            audit.quality(predicted == label, places, answers == label, shares)
            for label in range(len(names))
        ]
    truth = labelling.task.truth[items]
    matches = (truth == labels)[(truth != UNLABELLED) & (labels != UNLABELLED)]
    matches = matches[: len(matches) // _AGREEMENT_STEP * _AGREEMENT_STEP]
    return Assessment(
        tuple(ClassProgress(n, c, *q) for n, c, q in zip(names, counts, qualities, strict=True)),
        audited=len(audits),
        steadiness=None if weights is None else _steadiness(known),
        agreement=(int(matches.sum()), len(matches)),
        unanswered=len(labelling.task.pool) - len(said),
    )


def doubted(labelling: Labelling) -> list[int]:
    """The items whose answers a model taught without them finds least likely, the worst first.

    An answer that has been given a second time is left in peace.
    """
    if (weights := labelling.weights) is None:
        return []
    known, said = labelling.trial.run.known(), labelling.said()
    items, answers, chances = known.labelled, known.answers, probabilities(weights)
    for fold in range(min(_FOLDS, len(items))):
        may_stop()
        held = np.arange(len(items)) % _FOLDS == fold
        predict = known.model.fit(known.features[items[~held]], answers[~held], known.classes)
        chances[:, items[held]] = probabilities(predict(known.features[items[held]]))
    leads = {
        item: chances[label, item] - chances[:, item].max()
        for item, label in said.items()
        if label != UNLABELLED and (a := labelling.answer_to(item)) and a.how is not How.REVIEWED
    }
    return sorted((i for i in leads if leads[i] < 0), key=leads.__getitem__)[:_MOST_DOUBTS]


def simulated(labelling: Labelling, at_random: bool) -> Trial:
    """The person's run as far as it has gone, but with the data's own labels as the oracle."""
    setup = labelling.setup.with_strategy(Random()) if at_random else labelling.setup
    for labels, batch in STRIDES.items():
        setup = setup.changed_at(labels, setup.policy.but(batch=batch))
    kept = _simulations.setdefault(labelling, {})
    if (key := (labelling.task, setup)) not in kept:
        for old in list(kept)[:-1]:
            del kept[old]
        kept[key] = Trial(setup, labelling.task)
    kept[key].reach(labelling.trial.run.labels)
    return kept[key]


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
