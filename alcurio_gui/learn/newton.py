"""The coefficients of a logistic regression with an L2 term, by Newton's method.

A run refits after every label, and this is done before scikit-learn has checked its input. It
always starts afresh, so that a fit depends on the labels alone and not on earlier fits.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from alcurio_gui.arrays import Bools, Floats, Ints
from alcurio_gui.learn.logspace import log_sum

_HESSIAN_LIMIT = 100  # Past this many coefficients, forming the Hessian costs more than it saves.
_TOLERANCE = 1e-7  # of the loss


def logistic_coefficients(x: Floats, y: Ints, classes: int, strength: float) -> Floats:
    """They minimise scikit-learn's objective with C = `strength`. Every class needs an example.

    The result has a row for each class, or with two classes one row, for the second against the
    first. It has a column for each feature of `x` (items, features), and last the intercept's.
    """
    design = np.ones((x.shape[1] + 1, len(x)))
    design[:-1] = x.T
    # A trace of penalty on the intercepts pins the constant that the softmax ignores.
    penalty = np.full(len(design), 1 / strength)
    penalty[-1] = 1e-9
    targets = y == np.arange(classes == 2, classes)[:, None]
    coefficients = np.zeros((len(targets), len(design)))
    log_counts = np.log(np.bincount(y))
    coefficients[:, -1] = log_counts[-len(targets) :] - log_counts[0]
    solve: Callable[[Floats, Floats, Floats, Floats], Floats] = _exact_step
    if coefficients.size > _HESSIAN_LIMIT:
        solve = partial(_conjugate_step, squares=design**2)

    def evaluate(at: Floats) -> tuple[float, Floats]:
        loss, probabilities = _log_loss(at @ design, targets)
        return loss + np.vdot(at, penalty * at) / 2, probabilities

    loss, probabilities = evaluate(coefficients)
    for _ in range(100):
        gradient = (probabilities - targets) @ design.T + penalty * coefficients
        step = solve(design, probabilities, penalty, gradient)
        if (slope := np.vdot(step, gradient)) < _TOLERANCE * loss:
            return coefficients - step
        while (trial := evaluate(coefficients - step))[0] > loss:
            step /= 2
        # Where the classes lie apart, the loss falls for much longer than its parabola says.
        if loss - trial[0] > 0.55 * slope:
            while (further := evaluate(coefficients - 1.7 * step))[0] < trial[0]:
                step, trial = 1.7 * step, further
        coefficients, (loss, probabilities) = coefficients - step, trial
    return coefficients


def _log_loss(scores: Floats, targets: Bools) -> tuple[float, Floats]:
    """The loss, and the probabilities, of shape (classes, items). One row is scored against 0."""
    totals = np.logaddexp(0, scores) if len(scores) == 1 else log_sum(scores)
    return (totals.sum() - np.vdot(scores, targets)), np.exp(scores - totals)


def _exact_step(design: Floats, probabilities: Floats, penalty: Floats, gradient: Floats) -> Floats:
    """Hessian⁻¹ · gradient. `design` has shape (coefficients of a class, items)."""
    if len(probabilities) == 1:
        hessian = (probabilities * (1 - probabilities) * design) @ design.T
    else:
        spread = probabilities[:, None] * (np.eye(len(probabilities))[:, :, None] - probabilities)
        blocks = (spread[:, :, None] * design) @ design.T
        hessian = blocks.transpose(0, 2, 1, 3).reshape(gradient.size, -1)
        penalty = np.tile(penalty, len(probabilities))
    hessian.flat[:: len(hessian) + 1] += penalty
    return np.linalg.solve(hessian, gradient.ravel()).reshape(gradient.shape)


def _conjugate_step(
    design: Floats, probabilities: Floats, penalty: Floats, gradient: Floats, squares: Floats
) -> Floats:
    """Nearly the same by conjugate gradients, scaled by the Hessian's diagonal."""
    diagonal = squares @ (probabilities * (1 - probabilities)).mean(axis=0) + penalty
    step, residual = np.zeros_like(gradient), gradient.copy()
    direction = residual / diagonal
    error = np.vdot(residual, direction)
    small = 0.01 * error
    for _ in range(gradient.size):
        if error <= small:
            break
        moved = probabilities * (direction @ design)
        curved = (moved - probabilities * moved.sum(axis=0)) @ design.T + penalty * direction
        length = error / np.vdot(direction, curved)
        step += length * direction
        residual -= length * curved
        scaled = residual / diagonal
        error, previous = np.vdot(residual, scaled), error
        direction = scaled + error / previous * direction
    return step
