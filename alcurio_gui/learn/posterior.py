"""Bayesian linear regression, which is a Gaussian process with a linear kernel."""

import numpy as np

from alcurio_gui.arrays import Bools, Floats, Ints

_BLOCK = 40


def inverse_root(matrix: Floats) -> Floats:
    """A triangular R with R'R = matrix⁻¹, for a positive definite matrix.

    It works by halves, because NumPy has no triangular inverse, and SciPy's would set a second
    pool of threads against NumPy's.
    """
    if len(matrix) <= _BLOCK:
        return np.linalg.inv(np.linalg.cholesky(matrix))
    half, root = len(matrix) // 2, np.zeros_like(matrix)
    root[:half, :half] = first = inverse_root(matrix[:half, :half])
    link = matrix[half:, :half] @ first.T
    root[half:, half:] = second = inverse_root(matrix[half:, half:] - link @ link.T)
    root[half:, :half] = -second @ link @ first
    return root


class Posterior:
    """What is known of the coefficients after some labels.

    `x` has shape (labels, coordinates), `noise` is the variance of each label, and `prior` that of
    each coefficient. The work is done among the labels or the coordinates, whichever are fewer.
    """

    def __init__(self, x: Floats, noise: Floats, prior: Floats) -> None:
        self._x, self._noise, self._prior = x, noise.astype(x.dtype), prior.astype(x.dtype)
        self._among_labels = len(x) < x.shape[1]
        # With R'R the inverse below, the covariance is prior − F'F, or else just F'F.
        if self._among_labels:
            weighed = x * self._prior
            self._root = inverse_root(weighed @ x.T + np.diag(noise)).astype(x.dtype)
            self._factor: Floats = self._root @ weighed
        else:
            scaled = x / np.sqrt(self._noise)[:, None]
            self._root = inverse_root(scaled.T @ scaled + np.diag(1 / prior)).astype(x.dtype)
            self._factor = self._root

    def coefficients(self, targets: Floats) -> Floats:
        """Their mean, of shape (coordinates, outputs), for targets of shape (labels, outputs)."""
        pull = targets if self._among_labels else self._x.T @ (targets / self._noise[:, None])
        return self._factor.T @ (self._root @ pull)

    def coefficients_without(self, targets: Floats, left_out: Bools) -> Floats:
        """Their mean if some labels were not there: as if those said what the others predict."""
        x, noise = self._x[left_out], self._noise[left_out]
        errors = targets[left_out] - x @ self.coefficients(targets)
        if self._among_labels:
            precision = self._root[:, left_out].T @ self._root[:, left_out]
        else:
            precision = (np.diag(noise) - self.covariance(x, x)) / np.outer(noise, noise)
        filled = targets.copy()
        filled[left_out] -= np.linalg.solve(precision, errors / noise[:, None])
        return self.coefficients(filled)

    def held_out(self, targets: Floats, labels: Ints) -> Floats:
        """For some labels, what all the others predict, of shape (labels, outputs)."""
        x, noise = self._x[labels], self._noise[labels]
        if self._among_labels:
            kept = _squares(self._root.T[labels]) * noise
        else:
            kept = (1 - self.variance(x) / noise).clip(1e-4)
        errors = targets[labels] - x @ self.coefficients(targets)
        return targets[labels] - errors / kept[:, None]

    def variance(self, points: Floats) -> Floats:
        """The variance of the score at each point, without the noise of a label."""
        squares = _squares(points @ self._factor.T)
        return (points**2 @ self._prior - squares).clip(0) if self._among_labels else squares

    def covariance(self, points: Floats, others: Floats) -> Floats:
        """Between the scores at two sets of points. It is quicker with the smaller set first."""
        moved = points @ self._factor.T @ self._factor
        return (points * self._prior - moved if self._among_labels else moved) @ others.T


class VarianceReduction:
    """Candidates, and the share of the targets' variance that labelling each would remove.

    A label with noise s at c takes cov(c, t)² / (var(c) + s) from the variance at t, whatever the
    answer. `stakes` weighs the targets, and `worth` the candidates.
    """

    def __init__(
        self,
        posterior: Posterior,
        candidates: Floats,
        noise: float,
        targets: Floats,
        stakes: Floats,
        worth: Floats,
    ) -> None:
        total = float(posterior.variance(targets) @ stakes) or 1.0
        weighed = targets * np.sqrt(stakes / total)[:, None].astype(targets.dtype)
        both = posterior.covariance(candidates, np.vstack([candidates, weighed])).astype(float)
        self._between, self._reach = np.hsplit(both, [len(candidates)])
        self._noise, self._worth = noise, worth

    @property
    def gains(self) -> Floats:
        """For each candidate, as a share of the variance that there was before any `take`."""
        return self._worth * _squares(self._reach) / self._spreads

    def gains_by_target(self, candidates: Ints) -> Floats:
        """Where those candidates' gains fall, of shape (candidates, targets)."""
        rates = (self._worth / self._spreads)[candidates, None]
        return rates * self._reach[candidates] ** 2  # type: ignore[no-any-return]

    def take(self, candidate: int) -> None:
        """Count a candidate as labelled."""
        pulls = self._between[:, candidate] / self._spreads[candidate]
        self._reach -= np.outer(pulls, self._reach[candidate])
        self._between -= np.outer(pulls, self._between[candidate])

    @property
    def _spreads(self) -> Floats:
        return self._between.diagonal() + self._noise  # type: ignore[no-any-return]


def _squares(rows: Floats) -> Floats:
    return np.einsum("ij,ij->i", rows, rows)  # type: ignore[no-any-return]
