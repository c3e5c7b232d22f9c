"""A run's model, as the classifier that scikit-activeml expects. It needs the `peers` extra."""

from typing import Self

import numpy as np
from skactiveml.base import SkactivemlClassifier

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.learn.logspace import probabilities
from alcurio_gui.learn.model import Model
from alcurio_gui.sampling.known import Known


class PeerModel(SkactivemlClassifier):  # type: ignore[misc]
    """Classes are numbered from 0, and NaN stands for no label."""

    def __init__(self, model: Model, classes: Ints, random_state: int) -> None:
        super().__init__(classes=classes, random_state=random_state)
        self.model = model

    @classmethod
    def of(cls, known: Known, seed: int) -> Self:
        """The model as the run has trained it."""
        trained = cls(known.model, np.arange(known.classes), seed)
        trained._validate_data(known.features[:1], [np.nan])  # It sets what a fit would.
        trained.predictor_ = known.learner.fitted(known.labels)
        return trained

    def fit(self, x: Floats, y: Floats, sample_weight: None = None) -> Self:
        """Train again, for the strategies that try out answers."""
        x, codes, _ = self._validate_data(x, y)
        self.predictor_ = self.model.fit(x[codes >= 0], codes[codes >= 0], len(self.classes))
        return self

    def predict_proba(self, x: Floats) -> Floats:
        return probabilities(self.predictor_(x)).T
