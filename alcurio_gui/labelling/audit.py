"""Precision and recall without a test set.

A score on the items that a strategy chose is biased, because it chose the hard ones. So a few
questions are drawn at random instead, with known probabilities, and each is judged by a model that
was taught without it. Weighted back, they stand for the items that are still unanswered.
"""

from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Bools, Floats
from alcurio_gui.learn.logspace import doubt

LEVEL = 0.95

_MOST_BOOST = 10  # A predicted class is drawn at most this many times as often as its size says.
_DOUBTFUL = 0.25  # This share of each predicted class, the least sure, is drawn twice as often.
_FEWEST = 5  # audit items, as their weights count them, below which it is too early to tell
_DRAWS = 4_000


class Estimate(NamedTuple):
    estimate: float
    low: float
    high: float


class Quality(NamedTuple):
    """One class's predictions. None means that it is too early to tell."""

    precision: Estimate | None = None
    recall: Estimate | None = None


def probabilities(weights: Floats) -> Floats:
    """Each item's probability of being drawn, stratified by log weights (classes, items)."""
    predicted, doubts = weights.argmax(axis=0), doubt(weights)
    result = np.empty(len(predicted))
    for label in np.unique(predicted):
        inside = predicted == label
        boost = 1.0 + (doubts[inside] > np.quantile(doubts[inside], 1 - _DOUBTFUL))
        share = min(1 / len(weights), _MOST_BOOST * inside.mean())
        result[inside] = share * boost / boost.sum()
    return result / float(result.sum())


def quality(flagged: Bools, inside: Bools, is_member: Bools, weights: Floats) -> Quality:
    """How well `flagged`, over the unanswered items, finds a class.

    Of each audit item, `inside` says if it is flagged, and `is_member` if it has the class.
    """
    rng = np.random.default_rng(0)
    hits = _share(is_member[inside], weights[inside], rng)
    misses = _share(is_member[~inside], weights[~inside], rng)
    if hits is None:
        return Quality()
    if misses is None or not is_member.any():
        return Quality(_interval(hits))
    found, missed = hits * flagged.sum(), misses * (~flagged).sum()
    return Quality(_interval(hits), _interval(found / (found + missed)))


def _share(is_member: Bools, weights: Floats, rng: np.random.Generator) -> Floats | None:
    """Draws from the Jeffreys posterior of a weighted share, at Kish's effective sample size."""
    if not len(weights) or (size := weights.sum() ** 2 / (weights @ weights)) < _FEWEST:
        return None
    share = np.average(is_member, weights=weights)
    return rng.beta(size * share + 0.5, size * (1 - share) + 0.5, _DRAWS)


def _interval(draws: Floats) -> Estimate:
    """Rounded outward to whole percents, so that it can reach 0 and 1."""
    low, middle, high = np.quantile(draws, [(1 - LEVEL) / 2, 0.5, (1 + LEVEL) / 2]) * 100
    return Estimate(float(middle) / 100, float(np.floor(low)) / 100, float(np.ceil(high)) / 100)
