"""What several annotators' votes come to, allowing for how each of them answers.

Only items with two or more votes say anything about an annotator, so the fits are given no others.
Both models are held close to the plain majority or mean until the votes show otherwise.
"""

from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints

_ROUNDS = 12
_USUAL_ACCURACY = 0.7  # of an annotator about whom nothing is known
_TEAM_VOTES = 10  # The team's accuracy counts as this many of an annotator's own votes.
_CLASS_VOTES = 30  # Their overall accuracy counts as this many of their votes on each class.
_SHIFT_VOTES = 5  # Using a scale as the team does counts as this many of their ratings.
_LEAST_STRETCH = 0.5


class VoteTable(NamedTuple):
    """Annotator `annotators[i]` gave `values[i]` to item `items[i]`. Both are numbered from 0."""

    items: Ints
    annotators: Ints
    values: Floats  # ratings, or classes numbered from 0


class ScaleConsensus(NamedTuple):
    """An annotator gives about `centre + shift + stretch * (true value - centre)`."""

    values: Floats  # (items,) on the scale as the team uses it
    centre: float
    shifts: Floats  # (annotators,)
    stretches: Floats  # (annotators,)

    def adjusted(self, annotator: int, value: float) -> float:
        """One rating, on the scale as the team uses it."""
        stretch = max(self.stretches[annotator], 1)  # A lone rating's noise is never magnified.
        return float(self.centre + (value - self.centre - self.shifts[annotator]) / stretch)


def class_consensus(votes: VoteTable) -> Floats:
    """The probability of each item's true class, of shape (items, classes).

    It is Dawid & Skene's model (1979), with each confusion matrix drawn towards a single accuracy.
    """
    items, annotators, said = votes.items, votes.annotators, votes.values.astype(np.intp)
    size, people, classes = items.max() + 1, annotators.max() + 1, max(said.max() + 1, 2)
    counts = np.bincount(items * classes + said, minlength=size * classes).reshape(size, classes)
    probabilities = counts / counts.sum(axis=1, keepdims=True)
    cells, identity = annotators * classes + said, np.eye(classes)
    given = np.bincount(annotators)
    for _ in range(_ROUNDS):
        # (annotators, said, true)
        seen = _sums(cells, probabilities[items], people * classes).reshape(-1, classes, classes)
        right = np.trace(seen, axis1=1, axis2=2)
        team = (right.sum() + _TEAM_VOTES * _USUAL_ACCURACY) / (len(items) + _TEAM_VOTES)
        accuracies = (right + _TEAM_VOTES * team) / (given + _TEAM_VOTES)
        hits = np.maximum(accuracies, 1 / classes)[:, None, None]
        seen += _CLASS_VOTES * (hits * identity + (1 - hits) * (1 - identity) / (classes - 1))
        confusions = np.log(seen / seen.sum(axis=1, keepdims=True)).reshape(-1, classes)
        weights = _sums(items, confusions[cells], size) + np.log(probabilities.sum(axis=0) + 10)
        weights[counts == 0] = -np.inf  # The consensus is a class that somebody gave.
        probabilities = np.exp(weights - weights.max(axis=1, keepdims=True))
        probabilities /= probabilities.sum(axis=1, keepdims=True)
    return np.asarray(probabilities)


def scale_consensus(votes: VoteTable) -> ScaleConsensus:
    """A one-factor model: each annotator has a shift, a stretch and a noise of their own."""
    items, annotators = votes.items, votes.annotators
    centre, spread = float(votes.values.mean()), float(votes.values.std()) or 1.0
    ratings, given = (votes.values - centre) / spread, np.bincount(annotators)
    shifts: Floats = np.zeros(len(given))
    stretches: Floats = np.ones(len(given))
    noises: Floats = np.full(len(given), 0.4)
    signal = 0.6  # the variance of the true values

    for _ in range(_ROUNDS):
        weights = (stretches / noises)[annotators]
        variances = 1 / (_totals(items, weights * stretches[annotators]) + 1 / signal)
        means = _totals(items, weights * (ratings - shifts[annotators])) * variances
        signal = max(float(np.mean(means**2 + variances)), 1e-3)
        true, variance = means[items], variances[items]
        shifts = _totals(annotators, ratings - stretches[annotators] * true)
        shifts /= given + _SHIFT_VOTES
        shifts -= np.average(shifts, weights=given)
        centred, prior = ratings - shifts[annotators], _SHIFT_VOTES * signal
        stretches = _totals(annotators, centred * true) + prior
        stretches /= _totals(annotators, true**2 + variance) + prior
        stretches = np.maximum(stretches, 0.01)
        stretches /= np.average(stretches, weights=given)
        own = stretches[annotators]
        errors = (centred - own * true) ** 2 + own**2 * variance
        noises = _totals(annotators, errors) + _TEAM_VOTES * errors.mean()
        noises = np.maximum(noises / (given + _TEAM_VOTES), 1e-3)
    weights = (stretches / noises)[annotators]
    sums = _totals(items, weights * (ratings - shifts[annotators]))
    sizes = _totals(items, weights * np.maximum(stretches, _LEAST_STRETCH)[annotators])
    return ScaleConsensus(centre + spread * sums / sizes, centre, spread * shifts, stretches)


def _sums(groups: Ints, rows: Floats, size: int) -> Floats:
    """(size, columns): the rows summed within each group."""
    return np.column_stack([np.bincount(groups, column, size) for column in rows.T])


def _totals(groups: Ints, values: Floats) -> Floats:
    return np.asarray(np.bincount(groups, values), float)
