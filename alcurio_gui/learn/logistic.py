"""Logistic regression with an L2 term: scikit-learn's objective, solved by Newton's method."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.learn.logspace import log_sum
from alcurio_gui.learn.model import Model, Predictor
from alcurio_gui.settings import setting

# A run refits after every label, and Newton's method is done before scikit-learn has checked its
# input. Past this many coefficients, forming the Hessian costs more than it saves.
_HESSIAN_LIMIT = 100


@dataclass(frozen=True)
class Logistic(Model):
    """A flat boundary between the classes, with probabilities that fade across it."""

    name = "logistic"

    C: float | str = setting(
        "auto",
        "How closely the boundary may follow the labels. auto is 100 for two features and "
        "falls as there are more, to 0.03.",
        kind=float,
        low=1e-6,
        high=1e6,
        words=("auto",),
        slider=(0.01, 100),
    )

    def strength(self, features: int) -> float:
        """C, for this many features."""
        return max(800 / features**3, 0.03) if isinstance(self.C, str) else self.C

    def _fit(self, x: Floats, y: Ints, classes: int) -> Predictor:
        coefficients = _newton(x, y, classes, self.strength(x.shape[1]))
        slopes, intercepts = coefficients[:, :-1].copy(), coefficients[:, -1:]
        if classes == 2:  # One vector meets the points far faster than a matrix of two rows.
            return lambda points: np.stack([np.zeros(len(points)), points @ slopes[1]]) + intercepts
        return lambda points: slopes @ points.T + intercepts


def _newton(x: Floats, y: Ints, classes: int, strength: float) -> Floats:
    """Coefficients of shape (classes, features + 1), the intercept last."""
    design = np.column_stack([x, np.ones(len(x))])
    width = design.shape[1]
    targets = y == np.arange(classes)[:, None]
    first = 1 if classes == 2 else 0  # With two classes, the first one's weight stays 0.
    # A trace of penalty on the intercepts pins the constant that the softmax ignores.
    penalty = np.append(np.full(width - 1, 1 / strength), 1e-9)
    is_small = (classes - first) * width <= _HESSIAN_LIMIT
    solve = _exact_step if is_small else partial(_conjugate_step, squares=design**2)

    def evaluate(coefficients: Floats) -> tuple[float, Floats]:
        logs = np.zeros(targets.shape)
        logs[first:] = coefficients[first:] @ design.T
        logs -= log_sum(logs)
        return (coefficients**2 @ penalty).sum() / 2 - logs[targets].sum(), np.exp(logs[first:])

    coefficients, step = np.zeros((2, classes, width))
    loss, probabilities = evaluate(coefficients)
    for _ in range(100):
        gradient = (probabilities - targets[first:]) @ design + penalty * coefficients[first:]
        step[first:] = solve(design, probabilities, penalty, gradient)
        if np.vdot(step[first:], gradient) < 1e-7:
            return coefficients - step  # type: ignore[no-any-return]
        while (trial := evaluate(coefficients - step))[0] > loss:
            step /= 2
        coefficients, (loss, probabilities) = coefficients - step, trial
    return coefficients  # type: ignore[no-any-return]


def _exact_step(design: Floats, probabilities: Floats, penalty: Floats, gradient: Floats) -> Floats:
    """Hessian⁻¹ · gradient."""
    spread = probabilities[:, None] * (np.eye(len(probabilities))[:, :, None] - probabilities)
    blocks = (spread[:, :, None] * design.T) @ design
    hessian = blocks.transpose(0, 2, 1, 3).reshape(gradient.size, -1)
    hessian += np.diag(np.tile(penalty, len(probabilities)))
    return np.linalg.solve(hessian, gradient.ravel()).reshape(gradient.shape)


def _conjugate_step(
    design: Floats, probabilities: Floats, penalty: Floats, gradient: Floats, squares: Floats
) -> Floats:
    """Nearly the same by conjugate gradients, scaled by the Hessian's diagonal."""
    diagonal = (probabilities * (1 - probabilities)).mean(axis=0) @ squares + penalty
    step, residual = np.zeros_like(gradient), gradient.copy()
    direction = residual / diagonal
    error = np.vdot(residual, direction)
    small = 0.01 * error
    for _ in range(gradient.size):
        if error <= small:
            break
        moved = probabilities * (direction @ design.T)
        curved = (moved - probabilities * moved.sum(axis=0)) @ design + penalty * direction
        length = error / np.vdot(direction, curved)
        step += length * direction
        residual -= length * curved
        scaled = residual / diagonal
        error, previous = np.vdot(residual, scaled), error
        direction = scaled + error / previous * direction
    return step
