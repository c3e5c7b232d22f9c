"""A model that follows a growing list of labels, and can say what it believed at any length."""

import bisect

import numpy as np
from cachetools import LRUCache

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.learn.logspace import NEVER
from alcurio_gui.learn.model import Model, Predictor
from alcurio_gui.learn.parzen import Parzen

_CHECKPOINT_BYTES = 48 << 20


class TrainingSet:
    """The labelled items of a pool, in order and in batches. It only ever grows."""

    def __init__(self, features: Floats, classes: int) -> None:
        self.features = features
        self.classes = classes
        self.ends = [0]  # the number of labels after each batch
        self._items, self._answers = np.empty((2, len(features)), dtype=np.intp)

    def add(self, items: list[int], answers: list[int]) -> None:
        """Append a batch."""
        batch = slice(self.ends[-1], self.ends[-1] + len(items))
        self._items[batch], self._answers[batch] = items, answers
        self.ends.append(batch.stop)

    def items(self, labels: int) -> Ints:
        """The first labelled items."""
        return self._items[:labels].copy()

    def answers(self, labels: int) -> Ints:
        """The first labelled items' classes."""
        return self._answers[:labels].copy()

    def examples(self, labels: int, since: int = 0) -> tuple[Floats, Ints]:
        """The features and classes of the first labelled items."""
        return self.features[self._items[since:labels]], self._answers[since:labels]


class Learner:
    """One model on one training list."""

    def __init__(self, model: Model, training: TrainingSet) -> None:
        self.model = model
        self.training = training
        self.on_pool = Forecast(self, training.features)
        self._on_show = Forecast(self, training.features, leaps=True)
        self._fits: LRUCache[int, Predictor] = LRUCache(8)
        self._thresholds: dict[int, float] = {}

    def glimpse(self, labels: int) -> Floats:
        """`on_pool.at` up to rounding, and sooner after a jump. It is for eyes, not strategies."""
        is_exact = self.on_pool.position == labels or not isinstance(self.model, Parzen)
        return (self.on_pool if is_exact else self._on_show).at(labels)

    def fitted(self, labels: int) -> Predictor:
        """The model trained on the first labels."""
        if labels not in self._fits:
            examples = self.training.examples(labels)
            self._fits[labels] = self.model.fit(*examples, self.training.classes)
        return self._fits[labels]

    def thresholded(self, weights: Floats, labels: int) -> Floats:
        """Weights whose leader is the decision by the paper's threshold, if the model has one."""
        if not isinstance(self.model, Parzen):
            return weights
        if labels not in self._thresholds:
            examples = self.training.examples(labels)
            self._thresholds[labels] = self.model.threshold(*examples, self.training.classes)
        shifted = weights.copy()
        shifted[0] += self._thresholds[labels]
        return shifted


class Forecast:
    """A learner's log weights at fixed points.

    A Parzen window adds each batch to running sums, and goes back by way of checkpoints. Batches
    are added one at a time, so every route to a position gives the very same numbers. With
    `leaps`, all up to the next checkpoint are added at once, and the last digits may differ.
    """

    def __init__(self, learner: Learner, points: Floats, leaps: bool = False) -> None:
        self._learner, self._points, self._leaps = learner, points, leaps
        no_votes = np.broadcast_to(NEVER, (learner.training.classes, len(points)))
        self._latest: tuple[int, Floats] = 0, no_votes
        self._checkpoints = dict([self._latest])
        self._spacing = 16

    @property
    def position(self) -> int:
        """The number of labels that it was last asked about."""
        return self._latest[0]

    def at(self, labels: int) -> Floats:
        """The weights after the batch that ended at `labels`, of shape (classes, points)."""
        if labels != self._latest[0]:
            model = self._learner.model
            if isinstance(model, Parzen):
                self._latest = labels, self._summed(model, labels)
            else:
                self._latest = labels, self._learner.fitted(labels)(self._points)
        self._latest[1].flags.writeable = False
        return self._latest[1]

    def _summed(self, model: Parzen, labels: int) -> Floats:
        training = self._learner.training
        checkpoint = next(each for each in reversed(self._checkpoints) if each <= labels)
        done, weights = self._latest
        if not checkpoint <= done <= labels:
            done, weights = checkpoint, self._checkpoints[checkpoint]
        while done < labels:
            end = training.ends[bisect.bisect(training.ends, done)]
            if self._leaps:
                end = min(max(end, checkpoint + self._spacing), labels)
            weights = model.add(weights, self._points, *training.examples(end, since=done))
            if end - checkpoint >= self._spacing:
                checkpoint = end
                self._keep(end, weights)
            done = end
        return weights

    def _keep(self, labels: int, weights: Floats) -> None:
        kept = self._checkpoints | {labels: weights}
        is_full = len(kept) > max(_CHECKPOINT_BYTES // max(weights.nbytes, 1), 3)
        self._checkpoints = {position: kept[position] for position in sorted(kept)[:: 1 + is_full]}
        self._spacing *= 1 + is_full
