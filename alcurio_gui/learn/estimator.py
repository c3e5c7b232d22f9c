"""Any scikit-learn classifier with probabilities, as a model."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.errors import AlcurioError
from alcurio_gui.learn.model import Model, Predictor

_PLENTY = 30  # Labels of each class, from which a classifier's refusal counts as a fault.


@dataclass(frozen=True)
class Estimator(Model):
    """A scikit-learn classifier."""

    name = "scikit-learn"

    typed: str
    prototype: Any = field(compare=False)
    edition: int = 0  # Tells a classifier from an earlier one that was added under its name.
    seed: int = 0

    @property
    def spec(self) -> str:
        return self.typed

    def ready(self, pool: Floats, sigma: Callable[[], float], seed: int) -> Self:
        """Try it on made-up items, so that a classifier that can never work says so at once."""
        if not hasattr(self.prototype, "predict_proba"):
            raise AlcurioError(f"{self.typed} gives no probabilities, so it cannot be the model.")
        seeded = self.but(seed=seed)
        x = np.random.default_rng(0).normal(size=(4 * _PLENTY, min(pool.shape[1], _PLENTY)))
        seeded._fit(x, np.arange(len(x)) % 2, 2)
        return seeded

    def _fit(self, x: Floats, y: Ints, classes: int) -> Predictor:
        from sklearn.base import clone

        fitted = clone(self.prototype)
        unseeded = (k for k, v in fitted.get_params().items() if v is None and "random_state" in k)
        fitted.set_params(**dict.fromkeys(unseeded, self.seed % 2**32))
        counts = np.bincount(y)
        try:
            with warnings.catch_warnings(action="ignore"):
                # Some classifiers, such as k nearest neighbours, object only when they predict.
                if not np.isfinite(fitted.fit(x, y).predict_proba(x[:1])).all():
                    raise ValueError("its probabilities are not numbers")
        except (ValueError, TypeError) as error:
            if counts.min() >= _PLENTY:
                raise AlcurioError(f"{self.typed} cannot learn from this data: {error}") from error
            # Too few labels for it so far: the class shares are all that can be said.
            return lambda points: np.repeat(np.log(counts)[:, None], len(points), axis=1)
        return lambda points: np.log(
            np.maximum(fitted.predict_proba(points).T, 1e-300, dtype=float)
        )
