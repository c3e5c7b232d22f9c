"""How much a label would shrink the variance of a model's scores: a greedy A-optimal design.

In Laplace's approximation to a logistic model, a label at z with information w = p·(1 − p) takes
the coefficients' covariance from Σ to Σ − w·Σzz'Σ / (1 + w·z'Σz), whatever the answer. The score
at another point u then loses w·(u'Σz)² / (1 + w·z'Σz) of its variance u'Σu.
"""

import numpy as np

from alcurio_gui.arrays import Floats, Ints


def information(probabilities: Floats) -> Floats:
    """p·(1 − p) at each point, given probabilities of shape (classes, points).

    It is a mean over the classes, so that they can share one covariance.
    """
    return (probabilities * (1 - probabilities)).sum(axis=0) / len(probabilities)  # type: ignore[no-any-return]


def likelihoods(probabilities: Floats) -> Floats:
    """P(class | point) / P(class), of shape (classes, points): the evidence for each class.

    It is 1 everywhere for a class with no label yet, and for the only class that has any.
    """
    floored = probabilities + 1e-9
    floored *= floored.shape[1] / floored.sum(axis=1, keepdims=True)
    return floored


def lead(evidence: Floats) -> Floats:
    """How far each point's likeliest class is ahead of the next, as a share of all evidence."""
    first, second = evidence[0], np.zeros(evidence.shape[1])
    for row in evidence[1:]:  # Many times faster than sorting each short column.
        second = np.maximum(second, np.minimum(first, row))
        first = np.maximum(first, row)
    return (first - second) / evidence.sum(axis=0)  # type: ignore[no-any-return]


def stakes(evidence: Floats) -> Floats:
    """How much the variance of each point's score matters.

    It is the squared slope of its probabilities, in a pool where all classes are equally common.
    """
    totals = evidence.sum(axis=0)
    return (information(evidence / totals) * totals / len(evidence)) ** 2  # type: ignore[no-any-return]


class OptimalDesign:
    """Candidates, and the share of the targets' variance that labelling each would remove.

    Each set of points has shape (points, coordinates), and comes with a weight for each point.
    """

    def __init__(
        self,
        labelled: Floats,
        labelled_information: Floats,
        candidates: Floats,
        candidate_information: Floats,
        targets: Floats,
        target_stakes: Floats,
    ) -> None:
        self._candidates = candidates
        precision = labelled.T @ (labelled * labelled_information[:, None])
        precision.flat[:: len(precision) + 1] += 1
        self._covariance = np.linalg.inv(precision)
        self._targets = targets * np.sqrt(target_stakes)[:, None]
        moments = self._targets.T @ self._targets
        self._total = np.vdot(moments, self._covariance) or 1.0
        self._moments = moments / self._total
        moves = candidates @ self._covariance
        # For each candidate z: 1/w + z'Σz, and the sum of (u'Σz)² over the targets.
        self._spreads = 1 / (candidate_information + 1e-300) + np.vecdot(moves, candidates)
        self._reaches = np.vecdot(moves, moves @ self._moments)

    @property
    def gains(self) -> Floats:
        """For each candidate, as a share of the variance that there was before any `take`."""
        return self._reaches / self._spreads  # type: ignore[no-any-return]

    def gains_by_target(self, candidates: Ints) -> Floats:
        """Where those candidates' gains fall, of shape (candidates, targets)."""
        covariances = self._candidates[candidates] @ self._covariance @ self._targets.T
        return covariances**2 / self._spreads[candidates, None] / self._total  # type: ignore[no-any-return]

    def take(self, candidate: int) -> None:
        """Count a candidate as labelled, in O(candidates · coordinates)."""
        move = self._covariance @ self._candidates[candidate]
        scaled = move / self._spreads[candidate]
        # What the other candidates' reaches lose is the product of two functions linear in z.
        across = 2 * self._covariance.dot(self._moments.dot(scaled))
        across -= self._reaches[candidate] / self._spreads[candidate] * scaled
        covariances = self._candidates.dot(move)
        self._reaches -= covariances * self._candidates.dot(across)
        self._spreads -= covariances**2 / self._spreads[candidate]
        self._covariance -= move[:, None] * scaled
