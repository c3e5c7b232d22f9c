"""How much a label would shrink the variance of a model's scores: a greedy A-optimal design.

In Laplace's approximation to a logistic model, a label at z with information w = p·(1 − p) takes
the coefficients' covariance from Σ to Σ − w·Σzz'Σ / (1 + w·z'Σz), whatever the answer. The score
at another point u then loses w·(u'Σz)² / (1 + w·z'Σz) of its variance u'Σu.
"""

import numpy as np

from alcurio_gui.arrays import Floats, Ints


def information(chances: Floats) -> Floats:
    """p·(1 − p) at each point, as a mean over the classes, which so share one covariance."""
    return (chances * (1 - chances)).mean(axis=0)  # type: ignore[no-any-return]


def likelihoods(chances: Floats) -> Floats:
    """P(class | point) / P(class): the evidence for each class, however rare it is.

    It is 1 everywhere for a class with no label yet, and for the only class that has any.
    """
    floored = chances + 1e-9
    return floored / floored.mean(axis=1, keepdims=True)  # type: ignore[no-any-return]


def lead(evidence: Floats) -> Floats:
    """How far each point's likeliest class is ahead of the next, as a share of all evidence."""
    first, second = np.zeros((2, evidence.shape[1]))
    for row in evidence:  # Many times faster than sorting each short column.
        second = np.maximum(second, np.minimum(first, row))
        first = np.maximum(first, row)
    return (first - second) / evidence.sum(axis=0)  # type: ignore[no-any-return]


def stakes(evidence: Floats) -> Floats:
    """How much the variance of each point's score matters.

    It is the squared slope of its probabilities, in a pool where all classes are equally common.
    """
    return (information(evidence / evidence.sum(axis=0)) * evidence.mean(axis=0)) ** 2  # type: ignore[no-any-return]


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
        self._candidates, self._information = candidates, candidate_information
        precision = (labelled_information * labelled.T) @ labelled + np.eye(labelled.shape[1])
        self._covariance = np.linalg.inv(precision)
        targets = targets * np.sqrt(target_stakes)[:, None]
        moments = targets.T @ targets
        total = np.vdot(moments, self._covariance) or 1.0
        self._targets, self._moments = targets / np.sqrt(total), moments / total
        moves = candidates @ self._covariance
        self._variances = np.einsum("ij,ij->i", moves, candidates)  # z'Σz
        self._reaches = np.einsum("ij,ij->i", moves, moves @ self._moments)  # the sum of (u'Σz)²

    @property
    def gains(self) -> Floats:
        """For each candidate, as a share of the variance that there was before any `take`."""
        return self._rates * self._reaches  # type: ignore[no-any-return]

    def gains_by_target(self, candidates: Ints) -> Floats:
        """Where those candidates' gains fall, of shape (candidates, targets)."""
        covariances = self._candidates[candidates] @ self._covariance @ self._targets.T
        return self._rates[candidates, None] * covariances**2  # type: ignore[no-any-return]

    def take(self, candidate: int) -> None:
        """Count a candidate as labelled, in O(candidates · coordinates)."""
        move, rate = self._covariance @ self._candidates[candidate], self._rates[candidate]
        covariances = self._candidates @ move
        overlaps = self._candidates @ (self._covariance @ (self._moments @ move))
        pulls = rate * covariances
        self._reaches += pulls * (pulls * self._reaches[candidate] - 2 * overlaps)
        self._variances -= pulls * covariances
        self._covariance -= rate * np.outer(move, move)

    @property
    def _rates(self) -> Floats:
        return self._information / (1 + self._information * self._variances)  # type: ignore[no-any-return]
