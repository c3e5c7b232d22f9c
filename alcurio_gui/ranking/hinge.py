"""Minimises ½‖w‖² + C·Σ max(0, gap − ⟨w, x[above] − x[below]⟩), with pairs kept as indices.

Newton's method runs on a hinge whose corner is rounded. The rounding narrows until the duality gap
proves that the true objective is within `TOLERANCE` of its minimum.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.interrupts import may_stop

TOLERANCE = 0.005
_MOST_STEPS = 2_000
_FIRST_WIDTH = 0.25  # of the rounded corner
_MANY = 50_000  # Pairs past which a sample of them gives the starting point.
_CURVATURE_PAIRS = 4_000  # The most whose differences are formed, to estimate the Hessian.


class Constraints(NamedTuple):
    """Row `above[i]` of `x` should score `gaps[i]` more than row `below[i]`."""

    x: Floats
    above: Ints
    below: Ints
    gaps: Floats

    def differences(self, w: Floats) -> Floats:
        """⟨w, x[above] − x[below]⟩ for each constraint."""
        scores = self.x @ w
        result = scores.take(self.above)
        result -= scores.take(self.below)
        return result

    def weighted_sum(self, weights: Floats) -> Floats:
        """Σ weight · (x[above] − x[below])."""
        rows = len(self.x)
        net = np.bincount(self.above, weights, rows) - np.bincount(self.below, weights, rows)
        return np.asarray(net @ self.x)

    def objective(self, w: Floats, c: float) -> float:
        """The value that `minimise` minimises."""
        return float(w @ w / 2 + c * (self.gaps - self.differences(w)).clip(0).sum())


def minimise(constraints: Constraints, c: float) -> Floats:
    """The weights, one for each column of `constraints.x`."""
    return minimise_along(constraints, [c])[0]  # type: ignore[no-any-return]


def minimise_along(constraints: Constraints, cs: Iterable[float]) -> Floats:
    """The weights for each C, of shape (Cs, columns). Each search starts where the last ended."""
    found: list[Floats] = []
    width = _FIRST_WIDTH
    for c in cs:
        w, width = _search(
            constraints, c, found[-1] if found else _first_guess(constraints, c), width
        )
        found.append(w)
    return np.array(found)


def _search(constraints: Constraints, c: float, w: Floats, width: float) -> tuple[Floats, float]:
    """The best weights, and the width to which the corner has narrowed."""
    shortfalls = constraints.gaps - constraints.differences(w)
    for _ in range(_MOST_STEPS):
        may_stop()
        slopes = _hinge_slopes(shortfalls, width)
        gradient = w - c * constraints.weighted_sum(slopes)
        loss = c * np.maximum(shortfalls, 0).sum()
        allowed = TOLERANCE * (w @ w / 2 + loss)
        # With c · slopes as the dual variables, the duality gap has these two parts.
        rounding, unfinished = loss - c * (slopes @ shortfalls), gradient @ gradient / 2
        if rounding + unfinished <= allowed + 1e-12:
            break
        step = -np.linalg.solve(_hessian(constraints, slopes, c / width), gradient)
        if rounding > 0.8 * allowed and -gradient @ step < rounding / 4:
            width /= 4
            continue
        gains = constraints.differences(step)
        length = _root(_along(w, step, shortfalls, gains, c, width), gradient @ step)
        w = w + length * step
        shortfalls -= length * gains
    return w, width


def _first_guess(constraints: Constraints, c: float) -> Floats:
    """Zeros or, with many constraints, the weights for a sample of them."""
    x, above, below, gaps = constraints
    if len(above) <= _MANY:
        return np.zeros(x.shape[1])
    every = 31  # Odd, in case the constraints alternate between two kinds.
    few = Constraints(x, above[::every].copy(), below[::every].copy(), gaps[::every].copy())
    return minimise(few, c * every)


def _hinge_slopes(shortfalls: Floats, width: float) -> Floats:
    """The slope of the rounded hinge, from 0 to 1."""
    slopes = shortfalls * (1 / width)
    slopes += 0.5
    return slopes.clip(0, 1, out=slopes)


def _hessian(constraints: Constraints, slopes: Floats, curvature: float) -> Floats:
    """That of the rounded objective, from the constraints that lie in the rounded corner."""
    bent = np.flatnonzero((slopes > 0) & (slopes < 1))
    some = bent[:: len(bent) // _CURVATURE_PAIRS + 1]
    rows = constraints.x.take(constraints.above[some], axis=0)
    rows -= constraints.x.take(constraints.below[some], axis=0)
    return np.eye(rows.shape[1]) + curvature * len(bent) / max(len(some), 1) * (rows.T @ rows)


def _along(
    w: Floats, step: Floats, shortfalls: Floats, gains: Floats, c: float, width: float
) -> Callable[[float], float]:
    """The rounded objective's slope, as a function of the step's length."""

    def slope(length: float) -> float:
        slopes = _hinge_slopes(shortfalls - length * gains, width)
        return float((w + length * step) @ step - c * (slopes @ gains))

    return slope


def _root(slope: Callable[[float], float], at_zero: float) -> float:
    """Roughly where a rising slope is 0. A whole step is tried first, and is usually right."""
    low, high, at_low, at_high, length = 0.0, np.inf, at_zero, 0.0, 1.0
    for _ in range(50):
        if abs(here := slope(length)) <= -0.1 * at_zero:
            break
        if here < 0:
            low, at_low = length, here
        else:
            high, at_high = length, here
        if high == np.inf:
            length *= 2
        else:
            length = low + (high - low) * min(max(at_low / (at_low - at_high), 0.1), 0.9)
    return length
