"""The model `gp`: a Gaussian process over several views, which also learns from unlabelled items.

It regresses one-hot classes on a `Representation`. docs/model.md describes the method.
"""

from dataclasses import dataclass, field
from functools import cache, cached_property

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.learn.calibration import Calibration
from alcurio_gui.learn.emotions import emotion_named
from alcurio_gui.learn.evidence import Weighing, fair_sample, likeliest, shuffled
from alcurio_gui.learn.logspace import NEVER, log_sum, probabilities
from alcurio_gui.learn.model import Model, Predictor
from alcurio_gui.learn.posterior import Posterior
from alcurio_gui.learn.representation import Representation

_NOISE = 0.5  # A label's variance, before it is learnt from the labels.
_NAME_TRUST = 0.25  # The score that a class's name adds for each deviation of its emotion.
_SELF_SHARE = 0.8  # How much of a score comes from self-training at first,
_SELF_UNTIL = 400  # and the number of labels by which that has fallen to nothing.
_SELF_ROUNDS = 4
_SELF_SHARPNESS = 10.0
_FOLDS = 5
_LABELS_TO_MEET = 2  # After this many for each class, most classes that occur have a label.
_MOST_TO_CALIBRATE = 400  # labels


@dataclass(frozen=True)
class GaussianProcess(Model):
    """Weighs several views of the data by the answers, and has nothing to tune."""

    name = "gp"

    representation: Representation | None = field(default=None, compare=False)
    class_names: tuple[str, ...] = field(default=(), compare=False)

    def fit(self, x: Floats, y: Ints, classes: int) -> "Fit":
        """Without a task's representation, it makes one from `x` alone."""
        return self.fit_items(x, np.arange(len(x)), y, classes)

    def fit_items(self, pool: Floats, items: Ints, y: Ints, classes: int) -> "Fit":
        representation = self.representation or Representation(pool)
        return Fit(representation, pool, items, y, classes, self.class_names)

    def held_out(self, x: Floats, y: Ints, classes: int) -> Floats:
        return self.fit(x, y, classes).held_out()

    def _fit(self, x: Floats, y: Ints, classes: int) -> Predictor:
        return self.fit(x, y, classes)


class Fit:
    """The model after some labels, whatever their order. Calling it gives log probabilities.

    The labelled `items` are rows of `pool`, of classes `y`. `names` are those of the classes. A
    score is near 1 − 1/classes where a class is certain. Only the classes in `possible` have one.
    """

    def __init__(
        self,
        representation: Representation,
        pool: Floats,
        items: Ints,
        y: Ints,
        classes: int,
        names: tuple[str, ...] = (),
    ) -> None:
        self._classes = classes
        coordinates = cache(lambda each: each(pool))
        self._order = order = shuffled(coordinates(representation)[items], y)
        items = items[order]
        # Once names say something, a class can be predicted before its first label.
        names_help = _named_coefficients(representation, names, classes).any()
        self.possible = np.arange(classes) if names_help or not len(y) else np.unique(y)
        self._y = np.searchsorted(self.possible, y[order])
        counts = np.bincount(self._y, minlength=len(self.possible))
        one_hot = np.eye(len(counts), dtype=np.float32)[self._y] - 1 / len(counts)
        sample = fair_sample(self._y) if np.count_nonzero(counts) > 1 else self._y[:0]

        def named(each: Representation) -> Floats:
            return _named_coefficients(each, names, classes)[:, self.possible]

        def weigh(each: Representation) -> Weighing:
            x, noise = coordinates(each)[items[sample]], np.full(len(sample), _NOISE)
            residuals = one_hot[sample] - x @ named(each)
            return Weighing.of(each.views, x, residuals, noise, freedom=len(counts) - 1)

        self.representation, weighing = likeliest(representation, weigh)
        self._x: Floats = coordinates(self.representation)[items]
        self._named = named(self.representation)
        self._residuals = one_hot - self._x @ self._named
        self.noise = _NOISE * weighing.noise
        # The labels of a rare class count for more.
        commonness = counts[self._y] * np.count_nonzero(counts) / max(len(y), 1)
        self.posterior = Posterior(self._x, self.noise * np.sqrt(commonness), weighing.prior)
        self._supervised = self._named + self.posterior.coefficients(self._residuals)
        self._self_share = _SELF_SHARE * max(1 - len(y) / _SELF_UNTIL, 0)

    def __call__(self, points: Floats) -> Floats:
        """Calibrated log probabilities at prepared points, of shape (classes, points)."""
        return self._log_probabilities(self.scores(self.representation(points)))

    def scores(self, coordinates: Floats) -> Floats:
        """Of shape (possible classes, points)."""
        return np.ascontiguousarray((coordinates @ self._coefficients).T, dtype=float)

    def probabilities(self, coordinates: Floats) -> Floats:
        """Calibrated, of shape (classes, points)."""
        return probabilities(self._log_probabilities(self.scores(coordinates)))

    def guesses(self, points: Floats) -> Floats:
        """Probabilities at prepared points, of shape (classes, points): uncalibrated, so sooner."""
        guesses = np.zeros((self._classes, len(points)))
        scores = self.scores(self.representation(points))
        guesses[self.possible] = probabilities(_SELF_SHARPNESS * scores)
        return guesses

    def balanced(self, weights: Floats) -> Floats:
        """Log weights without the classes' shares. Their leader is best for balanced accuracy."""
        return weights - self._log_shares

    def held_out(self) -> Floats:
        """Each labelled item's log probabilities without its label, of shape (classes, labels).

        The view weights and the calibration, a dozen numbers, are those of all the labels.
        """
        scores = self._held_out_scores(np.arange(len(self._y)))
        return self._log_probabilities(scores)[:, np.argsort(self._order)]

    @cached_property
    def _coefficients(self) -> Floats:
        if not self._self_share:
            return self._supervised
        learnt = self._self_trained(self._supervised[:, :, None])[:, :, 0]
        return (1 - self._self_share) * self._supervised + self._self_share * learnt

    @cached_property
    def _calibration(self) -> Calibration:
        labels = np.arange(min(len(self._y), _MOST_TO_CALIBRATE))
        return Calibration.of(self._held_out_scores(labels), self._y[labels])

    @cached_property
    def _log_shares(self) -> Floats:
        """Each class's share of the pool, as the model sees it, of shape (classes, 1)."""
        weights = self._log_probabilities(self.scores(self.representation.sample))
        shares = probabilities(weights).mean(axis=1)
        # The longer a class has no label, the likelier it is absent, and the less it is favoured.
        unseen = np.setdiff1d(np.arange(self._classes), self.possible[self._y])
        absence = len(self._y) / (len(self._y) + _LABELS_TO_MEET * self._classes)
        shares[unseen] = np.maximum(shares[unseen], absence**2 / self._classes)
        return np.log(shares + 1e-9)[:, None]  # type: ignore[no-any-return]

    def _log_probabilities(self, scores: Floats) -> Floats:
        logits = self._calibration(scores)
        weights = np.full((self._classes, scores.shape[1]), NEVER)
        weights[self.possible] = logits - log_sum(logits)
        return weights

    def _held_out_scores(self, labels: Ints) -> Floats:
        """Leave-one-out in closed form, but for self-training, which is redone in folds."""
        x = self._x[labels]
        scores = x @ self._named + self.posterior.held_out(self._residuals, labels)
        if self._self_share and len(labels):
            folds = np.arange(len(self._y)) % _FOLDS
            without = [
                self._named + self.posterior.coefficients_without(self._residuals, folds == fold)
                for fold in np.unique(folds)
            ]
            learnt = np.tensordot(x, self._self_trained(np.stack(without, axis=2)), 1)
            scores += self._self_share * (learnt[np.arange(len(x)), :, folds[labels]] - scores)
        return scores.T.astype(float)

    def _self_trained(self, supervised: Floats) -> Floats:
        """Coefficients fitted to the models' own guesses over the pool.

        Those given and those returned have shape (coordinates, classes, models).
        """
        width, classes, models = supervised.shape
        directions, smooth = self.representation.smoother
        scores = first = supervised.reshape(width, -1).T @ self.representation.sample.T
        for _ in range(_SELF_ROUNDS):
            guesses = probabilities(_SELF_SHARPNESS * scores.reshape(classes, models, -1))
            shares = guesses.mean(axis=2, keepdims=True)
            # Halfway to equal shares, so that a large class does not swallow a small one.
            guesses = (guesses - shares) / np.sqrt(classes * shares + 1e-6)
            along = guesses.reshape(scores.shape) @ smooth
            scores = (1 - self._self_share) * first + self._self_share * along @ smooth.T
        return np.reshape(directions @ along.T, supervised.shape)


def _named_coefficients(
    representation: Representation, names: tuple[str, ...], classes: int
) -> Floats:
    """The prior mean, of shape (coordinates, classes): "angry" is likelier where anger is high."""
    coefficients = np.zeros((representation.width, classes), np.float32)
    for code, name in enumerate(names):
        if (emotion := emotion_named(name)) and emotion in representation.emotions:
            coefficients[:, code] = _NAME_TRUST * representation.emotion_coefficients(emotion)
    return coefficients - coefficients.mean(axis=1, keepdims=True) if classes else coefficients
