"""What every model offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.learn.logspace import NEVER
from alcurio_gui.settings import Named

_FOLDS = 5

# From points of shape (points, features) to log weights of shape (classes, points).
Predictor = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Model(Named, ABC):
    """A kind of classifier with its settings. It holds no fitted state."""

    uses_sigma: ClassVar[bool] = False

    def ready(self, pool: Floats, sigma: Callable[[], float], seed: int) -> Self:
        """This model with whatever it takes from the pool's features, fixed for the run."""
        return self

    def fit(self, x: Floats, y: Ints, classes: int) -> Predictor:
        """Train on items `x` of classes `y`. With fewer than two classes, there is no need."""
        seen, compact = np.unique(y, return_inverse=True)
        predict = self._fit(x, compact, len(seen)) if len(seen) > 1 else None

        def predictor(points: Floats) -> Floats:
            weights = np.full((classes, len(points)), NEVER)
            weights[seen] = predict(points) if predict else 0
            return weights

        return predict if predict and len(seen) == classes else predictor

    def fit_items(self, pool: Floats, items: Ints, y: Ints, classes: int) -> Predictor:
        """`fit` on some rows of a pool, which a model may have prepared as a whole."""
        return self.fit(pool[items], y, classes)

    def held_out(self, x: Floats, y: Ints, classes: int) -> Floats:
        """Each item's log weights from the model trained without it, of shape (classes, items).

        Unless a model has a closed form, there are five folds with the same mix of classes.
        """
        folds = np.empty(len(y), dtype=np.intp)
        folds[np.argsort(y, kind="stable")] = np.arange(len(y)) % _FOLDS
        weights = np.empty((classes, len(y)))
        for fold in np.unique(folds):
            held = folds == fold
            weights[:, held] = self.fit(x[~held], y[~held], classes)(x[held])
        return weights

    @abstractmethod
    def _fit(self, x: Floats, y: Ints, classes: int) -> Predictor:
        """Train, given at least two classes and an example of each."""
