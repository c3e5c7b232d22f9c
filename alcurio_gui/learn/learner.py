"""A model that follows a growing list of labels, and can say what it believed at any length."""

import bisect
import weakref
from functools import partial

import numpy as np
from cachetools import LRUCache

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.errors import AlcurioError
from alcurio_gui.learn.balance import Balance
from alcurio_gui.learn.estimator import Unfitted
from alcurio_gui.learn.gaussian import Fit
from alcurio_gui.learn.logspace import NEVER
from alcurio_gui.learn.model import Model, Predictor
from alcurio_gui.learn.parzen import Parzen

_CHECKPOINT_BYTES = 48 << 20
_LEAP = 16  # labels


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
        # Without a cycle, their large arrays go as soon as the run is dropped.
        self.on_pool = Forecast(weakref.proxy(self), training.features)
        self._on_show = Glimpse(weakref.proxy(self), training.features)
        self._fits: LRUCache[int, Predictor] = LRUCache(8)
        self._thresholds: dict[int, float] = {}
        self._balance = (
            Balance(model.sigma, training.classes) if isinstance(model, Parzen) else None
        )

    def glimpse(self, labels: int) -> Floats | None:
        """`on_pool.at` for display: equal up to rounding, and sooner after a jump.

        It is None while the model cannot be fitted.
        """
        if self.why_unfitted(labels):
            return None
        return (self._on_show if isinstance(self.model, Parzen) else self.on_pool).at(labels)

    def fitted(self, labels: int) -> Predictor:
        """The model trained on the first labels."""
        if labels not in self._fits:
            training = self.training
            items, answers = training.items(labels), training.answers(labels)
            predict = self.model.fit_items(training.features, items, answers, training.classes)
            if not isinstance(predict, Unfitted | Fit):
                predict = partial(_checked, self.model, predict)
            self._fits[labels] = predict
        return self._fits[labels]

    def why_unfitted(self, labels: int) -> str:
        """Why the model cannot be fitted to the first labels, or "" if it can.

        Until it can, its weights are uniform. They serve a strategy, but are no prediction.
        """
        predict = None if isinstance(self.model, Parzen) else self.fitted(labels)
        return predict.reason if isinstance(predict, Unfitted) else ""

    def balanced(self, weights: Floats, labels: int) -> Floats:
        """Weights whose leader is the balanced decision, if the model is `parzen` or `gp`."""
        if self._balance is None:
            fit = self.fitted(labels)
            return fit.balanced(weights) if isinstance(fit, Fit) else weights
        training = self.training
        labelled = training.features, training.items(labels), training.answers(labels)
        return weights - self._balance.log_divisors(*labelled)[:, None]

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


def _checked(model: Model, predict: Predictor, points: Floats) -> Floats:
    """A model's weights at some points. NaN is an error, because it would pass for a score."""
    weights = predict(points)
    if not np.isfinite(weights.max(axis=0)).all():
        raise AlcurioError(
            f"{model.spec} gives predictions that are not numbers. "
            "Change its settings, or choose another model."
        )
    return weights


class Forecast:
    """A learner's log weights at fixed points.

    A Parzen window adds each batch to running sums, and goes back by way of checkpoints. Batches
    are always added one at a time, so every route to a position gives the very same numbers.
    """

    def __init__(self, learner: Learner, points: Floats, leap: int = 0) -> None:
        """With `leap`, it adds so many labels at a time, whatever their batches."""
        self._learner, self._points, self._leap = learner, points, leap
        no_votes = np.broadcast_to(NEVER, (learner.training.classes, len(points)))
        self._latest: tuple[int, Floats] = 0, no_votes
        self._checkpoints = dict([self._latest])
        self._spacing = _LEAP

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
        checkpoint, saved = self._checkpoint(labels)
        done, weights = self._latest
        if not checkpoint <= done <= labels:
            done, weights = checkpoint, saved
        while done < labels:
            ends = training.ends
            end = done + self._leap if self._leap else ends[bisect.bisect(ends, done)]
            weights = model.add(weights, self._points, *training.examples(end, since=done))
            if end - checkpoint >= self._spacing:
                checkpoint = end
                self._keep(end, weights)
            done = end
        return weights

    def _checkpoint(self, labels: int) -> tuple[int, Floats]:
        return next(each for each in reversed(self._checkpoints.items()) if each[0] <= labels)

    def _keep(self, labels: int, weights: Floats) -> None:
        kept = self._checkpoints | {labels: weights}
        is_full = len(kept) > max(_CHECKPOINT_BYTES // max(weights.nbytes, 1), 3)
        self._checkpoints = {position: kept[position] for position in sorted(kept)[:: 1 + is_full]}
        self._spacing *= 1 + is_full


class Glimpse(Forecast):
    """Takes all but the last few labels in leaps, each of which reads the points only once."""

    def __init__(self, learner: Learner, points: Floats) -> None:
        super().__init__(learner, points)
        self._leaps = Forecast(learner, points, _LEAP)

    def _checkpoint(self, labels: int) -> tuple[int, Floats]:
        landing = labels - labels % _LEAP
        return landing, self._leaps.at(landing)
