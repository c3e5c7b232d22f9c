"""Rank-SVM and its two rivals. All three are linear, and one solver trains them.

A constraint on a single item is written as a pair of that item and the origin.
"""

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.data.dataset import UNLABELLED
from alcurio_gui.data.margin import training_classes
from alcurio_gui.errors import AlcurioError
from alcurio_gui.ranking.hinge import Constraints
from alcurio_gui.ranking.pairs import Pairs

METHODS = {"rank-svm": "Rank-SVM", "svm": "SVM", "svr": "SVR"}
_BIAS = 100.0  # A constant feature this large gives an intercept that is all but free.


def rank_svm(
    x: Floats, offsets: Floats, margin: float, pairs: int, rng: np.random.Generator
) -> Constraints:
    """⟨w, x₁ − x₂⟩ ≥ 1, for a uniform sample of the pairs that the margin leaves."""
    above, below = Pairs(offsets, margin).sample(pairs, rng)
    return Constraints(x, above, below, np.ones(len(above)))


def svm(x: Floats, offsets: Floats, margin: float) -> Constraints:
    """⟨w, x⟩ + b ≥ 1 for high items and ≤ −1 for low ones. The last weight stands for b."""
    classes = training_classes(offsets, margin)
    items = np.flatnonzero(classes != UNLABELLED)
    high, origin = classes[items] == 1, len(x)
    if high.all() or not high.any():
        raise AlcurioError(
            f"A margin of {margin:g} leaves the SVM no {'low' if high.any() else 'high'} item to "
            "train on. Lower the margin."
        )
    above, below = np.where(high, items, origin), np.where(high, origin, items)
    return Constraints(_with_origin(x), above, below, np.ones(len(items)))


def svr(x: Floats, offsets: Floats, epsilon: float) -> Constraints:
    """|⟨w, x⟩ + b − e| ≤ ε, for the z-score e of every item's rating."""
    scores = (offsets - offsets.mean()) / offsets.std()
    items, origin = np.arange(len(x)), np.full(len(x), len(x))
    gaps = np.r_[scores, -scores] - epsilon
    return Constraints(_with_origin(x), np.r_[items, origin], np.r_[origin, items], gaps)


def _with_origin(x: Floats) -> Floats:
    rows = np.zeros((len(x) + 1, x.shape[1] + 1))
    rows[:-1, :-1], rows[:-1, -1] = x, _BIAS
    return rows
