"""Scores from answers about pairs, with their uncertainty.

An item's score is ⟨w, x⟩. For a difference d between two scores, Rao & Kupper's model gives
P(A) = σ(d − τ) and P(B) = σ(−d − τ), and the rest to "about the same". A normal prior on w keeps
the scores finite, and Laplace's approximation gives their spread.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints


class Scores(NamedTuple):
    """Some items' scores with their standard deviations, each of shape (items,)."""

    mean: Floats
    deviation: Floats


def sigmoid(x: Floats) -> Floats:
    """The probabilities that have these log odds."""
    return 0.5 + 0.5 * np.tanh(x / 2)


@dataclass(frozen=True, eq=False)
class Belief:
    """A normal posterior over the weights w, given the answers so far."""

    weights: Floats
    covariance: Floats
    threshold: float  # τ: the difference in score within which items sound about the same

    @classmethod
    def prior(cls, features: int) -> "Belief":
        """The belief before any answer."""
        return cls(np.zeros(features), np.eye(features), 0.5)

    def scores(self, points: Floats) -> Scores:
        """Those of points of shape (items, features)."""
        variances = np.einsum("if,if->i", points @ self.covariance, points)
        return Scores(points @ self.weights, np.sqrt(variances))

    def refitted(self, differences: Floats, signs: Ints) -> "Belief":
        """The belief after these answers alone: 1 for A, −1 for B, and 0 for about the same.

        `differences` are A's features minus B's. This belief is only where the search starts.
        """
        # P(same) = σ(τ − d)·σ(τ + d)·(1 − exp(−2τ)), so a tie counts as two logistic terms.
        tied = signs == 0
        terms = np.column_stack([differences * np.where(tied, 1, signs)[:, None], 2.0 * tied - 1])
        terms = np.vstack([terms, terms[tied] * np.r_[-np.ones(len(self.weights)), 1]])
        ties = tied.sum() + 1  # The prior's one tie keeps τ above 0.

        def cost(at: Floats) -> float:
            if at[-1] <= 0:
                return np.inf
            fit = np.logaddexp(0, -terms @ at).sum() - ties * np.log(-np.expm1(-2 * at[-1]))
            return float(fit + at @ at / 2)

        at = np.r_[self.weights, self.threshold]
        while True:
            misses, odds = sigmoid(-terms @ at), 1 / np.expm1(2 * at[-1])
            gradient = at - misses @ terms
            gradient[-1] -= 2 * ties * odds
            weighted = terms * np.sqrt(misses * (1 - misses))[:, None]
            hessian = np.eye(len(at)) + weighted.T @ weighted
            hessian[-1, -1] += 4 * ties * odds * (1 + odds)
            step = np.linalg.solve(hessian, gradient)
            if gradient @ step < 1e-9:
                break
            before = cost(at)
            while cost(at - step) > before:
                step /= 2
            at = at - step
        at = at - step
        return Belief(at[:-1], np.linalg.inv(hessian)[:-1, :-1], float(at[-1]))
