"""What every model offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.learn.logspace import NEVER
from alcurio_gui.settings import Named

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

    @abstractmethod
    def _fit(self, x: Floats, y: Ints, classes: int) -> Predictor:
        """Train, given at least two classes and an example of each."""
