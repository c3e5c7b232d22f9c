"""Class weights, kept as logarithms because plain kernel sums underflow.

Every model predicts `weights` of shape (classes, points): the logarithm of something that is
proportional, at each point, to the probability of each class.
"""

from typing import Any

import numpy as np

from alcurio_gui.arrays import Floats

# The weight of a class with no example. Being finite, it makes a model with no labels uniform
# and a model with one class certain, without special cases or NaN.
NEVER = -1e100

# exp() is many times slower where it underflows, and such terms vanish beside the largest anyway.
_NEGLIGIBLE = -700.0
BEYOND_ROUNDING = 40.0  # Beside exp() of this, 1 vanishes even in float64.

Precision = type[np.floating[Any]]


def log_sum(terms: Floats) -> Floats:
    """log Σ exp over the first axis."""
    if len(terms) == 1:
        return terms[0]  # type: ignore[no-any-return]
    if len(terms) == 2:
        return log_add(terms[0], terms[1])
    peak: Floats = terms.max(axis=0)
    return peak + np.log(_exp(terms - peak).sum(axis=0))  # type: ignore[no-any-return]


def log_add(a: Floats, b: Floats) -> Floats:
    """`np.logaddexp`, written with the functions that NumPy vectorises."""
    peak = np.maximum(a, b)
    smaller = np.minimum(a, b)
    smaller -= peak
    peak += np.log1p(_exp(smaller), out=smaller)
    return peak


def add_terms(log_sums: Floats, terms: Floats, precision: Precision) -> None:
    """Add `terms`, of shape (terms, points), to `log_sums` in place.

    Only ratios between terms are held in `precision`. With float32, the sums are therefore right
    to about 1e-6, however large or small they are. A ratio's logarithm may overflow on its way to
    being clipped, so call this within `np.errstate(over="ignore")`.
    """
    if len(terms) == 1:
        ratios = _ratios(terms[0], log_sums, precision)
        ratios += 1
        log_sums += np.log(ratios, out=ratios)
        np.maximum(log_sums, terms[0], out=log_sums)  # where the term dwarfs the sum
        return
    peak = np.maximum(terms.max(axis=0), log_sums)
    total = _ratios(terms, peak, precision).sum(axis=0)
    total += _ratios(log_sums, peak, precision)
    np.add(peak, np.log(total, out=total), out=log_sums)


def _ratios(logs: Floats, base: Floats, precision: Precision) -> Floats:
    """exp(logs − base), kept where it neither overflows nor underflows in float32."""
    ratios = np.subtract(logs, base, out=np.empty(logs.shape, precision))
    return np.exp(ratios.clip(-BEYOND_ROUNDING, BEYOND_ROUNDING, out=ratios), out=ratios)


def probabilities(weights: Floats) -> Floats:
    """P(class | point), of shape (classes, points)."""
    scaled = _exp(weights - weights.max(axis=0))
    scaled /= scaled.sum(axis=0)
    return scaled


def log_odds(weights: Floats, of: int) -> Floats:
    """One class against the rest. It still ranks points where their probabilities round to 1."""
    others = weights[1 - of] if len(weights) == 2 else log_sum(np.delete(weights, of, axis=0))
    return weights[of] - others  # type: ignore[no-any-return]


def all_log_odds(weights: Floats) -> Floats:
    """`log_odds` of every class, in the shape of `weights`, in time linear in the classes."""
    first = weights.argmax(axis=0, keepdims=True)
    peak, others = np.take_along_axis(weights, first, axis=0), weights.copy()
    np.put_along_axis(others, first, -np.inf, axis=0)
    # Taking a class out of the total is exact enough for all but the leader, which may dwarf it.
    scaled = _exp(others - peak)
    odds: Floats = weights - peak - np.log1p(scaled.sum(axis=0) - scaled)
    np.put_along_axis(odds, first, peak - log_sum(others), axis=0)
    return odds


def doubt(weights: Floats) -> Floats:
    """The log odds against each point's most probable class, of shape (points,)."""
    if len(weights) == 2:
        return -np.abs(log_odds(weights, 1))
    ranked = np.sort(weights, axis=0)
    return log_sum(ranked[:-1]) - ranked[-1]  # type: ignore[no-any-return]


def sigmoid(odds: float) -> float:
    """The probability that has these log odds."""
    return float(np.exp(-np.logaddexp(0, -odds)))


def _exp(scratch: Floats) -> Floats:
    """exp() in place, without underflow."""
    return np.exp(np.maximum(scratch, _NEGLIGIBLE, out=scratch), out=scratch)
