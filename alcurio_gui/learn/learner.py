"""A model that follows a growing list of labels, and gives its predictions at any position.

A position is a number of labels, and weights are log weights as `logspace` describes them.
"""

import bisect
import weakref
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np
from cachetools import LRUCache

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import may_stop
from alcurio_gui.learn.balance import Balance
from alcurio_gui.learn.estimator import Unfitted
from alcurio_gui.learn.gaussian import Fit
from alcurio_gui.learn.logistic import LinearScores, weights_of_each
from alcurio_gui.learn.logspace import NEVER
from alcurio_gui.learn.model import Model, Predictor
from alcurio_gui.learn.parzen import Parzen

FITS_KEPT = 8

_CHECKPOINT_BYTES = 48 << 20
_LABELS_PER_STEP = 16  # between checkpoints at first, and added at once for display
_KERNEL_CELLS = 1 << 18  # of a matrix product for several batches, to stay in the processor's cache
_MOST_KERNEL_CELLS = 1 << 22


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

    def ends_between(self, first: int, last: int) -> list[int]:
        """Two positions between batches, and all those between them."""
        return self.ends[bisect.bisect_left(self.ends, first) : bisect.bisect(self.ends, last)]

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
    """One model on one training set."""

    def __init__(self, model: Model, training: TrainingSet) -> None:
        self.model = model
        self.training = training
        # Without a cycle, their large arrays go as soon as the run is dropped.
        self.on_pool = RunningWeights(weakref.proxy(self), training.features)
        self._displayed = display_sums(weakref.proxy(self), training.features)
        self._fits: LRUCache[int, Predictor] = LRUCache(FITS_KEPT)
        self._thresholds: dict[int, float] = {}
        self._balance = (
            Balance(model.sigma, training.classes) if isinstance(model, Parzen) else None
        )

    def display_weights(self, labels: int) -> Floats | None:
        """The weights on the pool, for display: as `on_pool.at` up to rounding, but sooner.

        It is None while the model cannot be fitted.
        """
        if self.why_unfitted(labels):
            return None
        return (self._displayed if isinstance(self.model, Parzen) else self.on_pool).at(labels)

    def fitted(self, labels: int) -> Predictor:
        """The model trained on the first labels."""
        fit = self._fit(labels)
        return fit if isinstance(fit, Unfitted | Fit) else partial(_checked, self.model, fit)

    def weights_along(self, positions: Sequence[int], points: Floats) -> Floats:
        """The log weights of the fit at each position, of shape (positions, classes, points)."""
        linear = [fit for fit in map(self._fit, positions) if isinstance(fit, LinearScores)]
        if linear:
            return _checked(self.model, partial(weights_of_each, linear), points)
        return np.stack([self.fitted(labels)(points) for labels in positions])

    def _fit(self, labels: int) -> Predictor:
        if labels not in self._fits:
            pool, classes = self.training.features, self.training.classes
            items, answers = self.training.items(labels), self.training.answers(labels)
            self._fits[labels] = self.model.fit_items(pool, items, answers, classes)
        return self._fits[labels]

    def why_unfitted(self, labels: int) -> str:
        """Why the model cannot be fitted to the first labels, or "" if it can.

        Until it can, its weights are uniform. They serve a strategy, but are no prediction.
        """
        predict = None if isinstance(self.model, Parzen) else self.fitted(labels)
        return predict.reason if isinstance(predict, Unfitted) else ""

    def balanced(self, weights: Floats, positions: Sequence[int]) -> Floats:
        """Weights whose leader is the balanced decision, if the model is `parzen` or `gp`.

        Both have shape (positions, classes, points), and the positions rise.
        """
        if self._balance is None:
            fits = zip(map(self.fitted, positions), weights, strict=True)
            return np.stack([fit.balanced(w) if isinstance(fit, Fit) else w for fit, w in fits])
        training, labels = self.training, self.training.ends[-1]
        labelled = training.features, training.items(labels), training.answers(labels)
        return weights - self._balance.log_divisors(*labelled, positions)[:, :, None]

    def thresholded(self, weights: Floats, positions: Sequence[int]) -> Floats:
        """Like `balanced`, for the paper's threshold, if the model has one."""
        if not isinstance(self.model, Parzen):
            return weights
        shifted = weights.copy()
        for each, labels in zip(shifted, positions, strict=True):
            if labels not in self._thresholds:
                examples = self.training.examples(labels)
                self._thresholds[labels] = self.model.threshold(*examples, self.training.classes)
            each[0] += self._thresholds[labels]
        return shifted


def _checked(model: Model, predict: Predictor, points: Floats) -> Floats:
    """A model's weights at some points. NaN is an error, because it would pass for a score."""
    weights = predict(points)
    if not np.isfinite(weights.max(axis=-2)).all():
        raise AlcurioError(
            f"{model.spec} gives predictions that are not numbers. "
            "Change its settings, or choose another model."
        )
    return weights


def _running_sums(
    model: Parzen, training: TrainingSet, points: Floats, weights: Floats, stops: Sequence[int]
) -> Iterator[tuple[Sequence[int], Floats]]:
    """Given the weights at the first of some positions, those at the later ones, a few at a time.

    It yields the positions, and their weights of shape (positions, classes, points).
    """
    # With many features the work is in reading the points, so more labels share each reading.
    cells = min(max(_KERNEL_CELLS, points.size // 8), _MOST_KERNEL_CELLS)
    first, together = 0, cells // max(len(points), 1)
    while first < len(stops) - 1:
        may_stop()
        last = max(bisect.bisect(stops, stops[first] + together) - 1, first + 1)
        x, y = training.examples(stops[last], since=stops[first])
        sizes = np.diff(stops[first : last + 1]).tolist()
        sums = model.add_batches(weights, points, x, y, sizes)
        yield stops[first + 1 : last + 1], sums
        first, weights = last, sums[-1]


def _no_votes(learner: Learner, points: Floats) -> Floats:
    return np.broadcast_to(NEVER, (learner.training.classes, len(points)))


class CurveWeights:
    """A learner's log weights at fixed points, at rising positions only, for a learning curve."""

    def __init__(self, learner: Learner, points: Floats) -> None:
        self._learner, self._points = learner, points
        self._latest = self._previous = 0, _no_votes(learner, points)

    def along(self, positions: Sequence[int]) -> Floats:
        """The weights at rising ends of batches, of shape (positions, classes, points)."""
        learner, points = self._learner, self._points
        if not isinstance(learner.model, Parzen):
            return learner.weights_along(positions, points)
        if self._latest[0] >= positions[0]:  # The caller was interrupted, and asks again.
            self._latest = self._previous
        done, weights = self._previous = self._latest
        stops, wanted = learner.training.ends_between(done, positions[-1]), set(positions)
        found = [
            sums if wanted.issuperset(ends) else sums[[end in wanted for end in ends]]
            for ends, sums in _running_sums(learner.model, learner.training, points, weights, stops)
        ]
        along = found[0] if len(found) == 1 else np.concatenate(found)
        self._latest = positions[-1], along[-1].copy()
        return along


class RunningWeights:
    """A learner's log weights at fixed points, at any position.

    A Parzen window adds each batch to running sums, and goes back by way of checkpoints. Batches
    are always added one at a time, so every route to a position gives the very same numbers.
    """

    def __init__(self, learner: Learner, points: Floats) -> None:
        self._learner, self._points = learner, points
        self._latest = 0, _no_votes(learner, points)
        self._checkpoints = dict([self._latest])
        self._spacing = _LABELS_PER_STEP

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

    def _checkpoint(self, labels: int) -> tuple[int, Floats]:
        """The last position up to `labels` whose weights are kept, and those weights."""
        position = next(each for each in reversed(self._checkpoints) if each <= labels)
        return position, self._checkpoints[position]

    def _summed(self, model: Parzen, labels: int) -> Floats:
        checkpoint, kept = self._checkpoint(labels)
        done, weights = self._latest
        if not checkpoint <= done <= labels:
            done, weights = checkpoint, kept
        for end, weights in self._steps(model, weights, done, labels):  # noqa: B020
            if end - checkpoint >= self._spacing:
                checkpoint = end
                self._keep(end, weights)
        return weights

    def _steps(
        self, model: Parzen, weights: Floats, done: int, labels: int
    ) -> Iterator[tuple[int, Floats]]:
        """The positions on the way from `done` to `labels`, each with its weights."""
        training = self._learner.training
        for start, end in pairwise(training.ends_between(done, labels)):
            weights = model.add(weights, self._points, *training.examples(end, since=start))
            yield end, weights

    def _keep(self, labels: int, weights: Floats) -> None:
        """Add a checkpoint. When they fill their memory, every other one goes."""
        is_last = labels > next(reversed(self._checkpoints))
        self._checkpoints[labels] = weights
        is_full = len(self._checkpoints) > max(_CHECKPOINT_BYTES // max(weights.nbytes, 1), 3)
        stride = 2 if is_full else 1
        if is_full or not is_last:
            kept = sorted(self._checkpoints)[::stride]
            self._checkpoints = {position: self._checkpoints[position] for position in kept}
        self._spacing *= stride


class LeapWeights(RunningWeights):
    """Adds labels a fixed number at a time, and so has weights only at multiples of that number.

    With `longer`, whose leap is a multiple of this one, it starts from the last position of that.
    The labels are then grouped alike on every route, and so rounding hardly depends on it.
    """

    def __init__(
        self, learner: Learner, points: Floats, leap: int, longer: "LeapWeights | None" = None
    ) -> None:
        super().__init__(learner, points)
        self.leap, self._longer = leap, longer

    def _checkpoint(self, labels: int) -> tuple[int, Floats]:
        position, weights = super()._checkpoint(labels)
        if self._longer and (landing := labels - labels % self._longer.leap) > position:
            return landing, self._longer.at(landing)
        return position, weights

    def _steps(
        self, model: Parzen, weights: Floats, done: int, labels: int
    ) -> Iterator[tuple[int, Floats]]:
        training, stops = self._learner.training, range(done, labels + 1, self.leap)
        for ends, sums in _running_sums(model, training, self._points, weights, stops):
            yield from zip(ends, map(np.copy, sums), strict=True)


def display_sums(
    learner: Learner, points: Floats, longer: LeapWeights | None = None
) -> RunningWeights:
    """Weights at any position that catch up quickly, for display. `longer` takes far jumps."""
    return LeapWeights(learner, points, 1, LeapWeights(learner, points, _LABELS_PER_STEP, longer))
