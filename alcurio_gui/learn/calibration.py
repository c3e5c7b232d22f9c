"""From a model's scores to probabilities that mean what they say."""

from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.learn.logspace import log_sum

_SLOPE, _SLOPE_SPREAD = 4.0, 0.5  # before any label; the spread is that of its logarithm
_SHIFT_SPREAD = 1.0


class Calibration(NamedTuple):
    """One slope for all scores and a shift for each class, before a softmax (Platt scaling)."""

    slope: float
    shifts: Floats  # (classes,)

    @classmethod
    def of(cls, scores: Floats, y: Ints) -> "Calibration":
        """The likeliest, given classes `y` and held-out scores of shape (classes, labels)."""
        truth = y == np.arange(len(scores))[:, None]
        prior = np.r_[np.log(_SLOPE), np.zeros(len(scores))]
        precision = np.r_[_SLOPE_SPREAD, np.full(len(scores), _SHIFT_SPREAD)] ** -2.0

        def evaluate(at: Floats) -> tuple[float, Floats]:
            logs = np.exp(at[0]) * scores + at[1:, None]
            logs = logs - log_sum(logs)
            return precision @ (at - prior) ** 2 / 2 - logs[truth].sum(), np.exp(logs)

        at, (loss, p) = prior, evaluate(prior)
        for _ in range(30):  # Fisher scoring
            spread = np.exp(at[0]) * (scores - (p * scores).sum(axis=0))
            gradient = np.r_[np.vdot(p - truth, spread), (p - truth).sum(axis=1)]
            gradient += precision * (at - prior)
            curvature = np.diag(precision + np.r_[np.vdot(p, spread**2), p.sum(axis=1)])
            curvature[0, 1:] = curvature[1:, 0] = (p * spread).sum(axis=1)
            curvature[1:, 1:] -= p @ p.T
            step = np.linalg.solve(curvature, gradient)
            if not step @ gradient > 1e-6:
                break
            step /= max(abs(step[0]), 1)
            while (trial := evaluate(at - step))[0] > loss:
                step /= 2
            at, (loss, p) = at - step, trial
        return cls(float(np.exp(at[0])), at[1:])

    def __call__(self, scores: Floats) -> Floats:
        """Log weights, of the same shape as the scores: (classes, points)."""
        return self.slope * scores + self.shifts[:, None]
