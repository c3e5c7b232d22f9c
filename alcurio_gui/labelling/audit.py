"""Questions drawn at random, which keep the estimate of the predictions' quality honest.

A strategy asks for hard items. Audits show how far the other items differ from those.
"""

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.learn.gaussian import Fit
from alcurio_gui.learn.logspace import doubt
from alcurio_gui.sampling.known import Known

_MOST_BOOST = 10  # A predicted class is drawn at most this many times as often as its size says.
_DOUBTFUL = 0.25  # This share of each predicted class, the least sure, is drawn twice as often.
_MOST_SCANNED = 4_000  # items


def draw(known: Known, seed: int) -> tuple[int, float]:
    """An unlabelled item, and 1 / the probability with which it was drawn."""
    unlabelled, fit = known.unlabelled, known.learner.fitted(known.labels)
    rng = np.random.default_rng([seed, len(unlabelled)])
    items = rng.choice(unlabelled, min(len(unlabelled), _MOST_SCANNED), replace=False)
    if isinstance(fit, Fit):  # It need not score the whole pool.
        weights = np.log(fit.probabilities(fit.representation(known.features)[items]) + 1e-300)
    else:
        weights = known.weights[:, items]
    shares = probabilities(weights)
    drawn = rng.choice(len(items), p=shares)
    return int(items[drawn]), float(len(unlabelled) / len(items) / shares[drawn])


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
