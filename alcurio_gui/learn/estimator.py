"""Any scikit-learn classifier with probabilities, as a model."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.errors import AlcurioError
from alcurio_gui.learn.model import Model, Predictor
from alcurio_gui.phrases import counted

_PLENTY = 30  # With this many labels of each class, a failure to fit is an error.


@dataclass(frozen=True)
class Unfitted:
    """Stands in for a classifier that needs more labels. Like one with no labels, it is uniform.

    That lets a strategy go on asking. It is no prediction, and must not be scored, shown or saved.
    """

    classes: int
    reason: str

    def __call__(self, points: Floats) -> Floats:
        return np.zeros((self.classes, len(points)))


class _RefusalError(AlcurioError):
    """A classifier could not be fitted to some labels."""


@dataclass(frozen=True)
class Estimator(Model):
    """A scikit-learn classifier."""

    name = "scikit-learn"

    typed: str  # its name and parameters, as the user gave them
    prototype: Any = field(compare=False)
    edition: int = 0  # Tells a classifier from an earlier one that was added under its name.
    seed: int = 0

    @property
    def spec(self) -> str:
        return self.typed

    def ready(self, pool: Floats, sigma: Callable[[], float], seed: int) -> Self:
        """Try it on made-up items, so that a classifier that can never work says so at once."""
        if not hasattr(self.prototype, "predict_proba"):
            raise AlcurioError(
                f"{self.typed} gives no probabilities, so it cannot be the model. "
                "A classifier gains them when you wrap it in CalibratedClassifierCV."
            )
        seeded = self.but(seed=seed)
        x = np.random.default_rng(0).normal(size=(4 * _PLENTY, min(pool.shape[1], _PLENTY)))
        try:
            seeded._fit(x, np.arange(len(x)) % 2, 2)
        except _RefusalError as error:
            raise AlcurioError(
                f"{self.typed} cannot learn from this data: {error.__cause__}"
            ) from error
        return seeded

    def fit(self, x: Floats, y: Ints, classes: int) -> Predictor:
        """Train on items `x` of classes `y`, or give `Unfitted` while more labels may help."""
        try:
            return super().fit(x, y, classes)
        except _RefusalError as error:
            if np.unique(y, return_counts=True)[1].min() >= _PLENTY:
                raise
            return Unfitted(classes, str(error))

    def _fit(self, x: Floats, y: Ints, classes: int) -> Predictor:
        from sklearn.base import clone

        fitted = clone(self.prototype)
        unseeded = (k for k, v in fitted.get_params().items() if v is None and "random_state" in k)
        fitted.set_params(**dict.fromkeys(unseeded, self.seed % 2**32))
        labels = counted(len(y), "label")
        try:
            with warnings.catch_warnings(action="ignore"):
                fitted.fit(x, y)
            # Some classifiers, such as k nearest neighbours, object only when they predict.
            _log_probabilities(fitted, x[:1], classes)
        except Exception as error:  # A user's own classifier may raise anything.
            message = f"{self.typed} cannot learn from this data with {labels}: {error}"
            raise _RefusalError(message) from error

        def predict(points: Floats) -> Floats:
            try:
                return _log_probabilities(fitted, points, classes)
            except Exception as error:
                raise AlcurioError(
                    f"{self.typed} cannot predict after {labels}: {str(error).rstrip('.')}. "
                    "Change its parameters, or choose another model."
                ) from error

        return predict


def _log_probabilities(fitted: Any, points: Floats, classes: int) -> Floats:
    """A classifier's log probabilities, of shape (classes, points), if they are probabilities."""
    if not len(points):
        return np.empty((classes, 0))
    with warnings.catch_warnings(action="ignore"):
        probabilities = np.asarray(fitted.predict_proba(points), dtype=float).T
    if probabilities.shape != (classes, len(points)):
        raise ValueError("it does not give one probability for each item and class")
    is_sound = (probabilities >= 0).all(axis=0) & (np.abs(probabilities.sum(axis=0) - 1) < 0.01)
    if not is_sound.all():
        raise ValueError(
            f"for {np.count_nonzero(~is_sound):,} of {counted(len(points), 'item')}, "
            "its probabilities are NaN or do not add up to 1"
        )
    return np.asarray(np.log(np.maximum(probabilities, 1e-300)))
