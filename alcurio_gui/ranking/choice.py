"""Which pair to ask about. A strategy gives every pair of some candidate items a utility."""

from collections.abc import Callable

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import listing
from alcurio_gui.ranking.preference import Belief, sigmoid

# From the belief, the candidates' points (candidates, features) and the covariance of the pool's
# points, to utilities of shape (candidates, candidates).
PairStrategy = Callable[[Belief, Floats, Floats], Floats]


def random(belief: Belief, points: Floats, spread: Floats) -> Floats:
    """Any two items."""
    return np.zeros((len(points), len(points)))


def uncertainty(belief: Belief, points: Floats, spread: Floats) -> Floats:
    """The two items whose order is most in doubt."""
    gaps, variances = _differences(belief, points)
    return np.asarray(-np.abs(gaps) / np.sqrt(variances + 1e-12))


def information(belief: Belief, points: Floats, spread: Floats) -> Floats:
    """The two items whose answer should tell most about the order of all the others.

    That is the expected fall in the variance of the pool's scores, an A-optimal design. The part
    that would only stretch the scores is left out, since it changes no order.
    """
    gaps, variances = _differences(belief, points)
    blur = 1 / np.sqrt(1 + np.pi * variances / 8)  # MacKay's average of σ over a normal.
    a, b = (sigmoid(blur * (side - belief.threshold)) for side in (gaps, -gaps))
    fisher = blur * (a + b) * (1 - a) * (1 - b)
    along = spread @ belief.weights
    across = spread - np.outer(along, along) / (belief.weights @ along + 1e-9)
    moves = points @ belief.covariance
    return np.asarray(
        fisher * _squared_distances(moves @ across @ moves.T) / (1 + fisher * variances)
    )


STRATEGIES: dict[str, PairStrategy] = {
    "random": random,
    "uncertainty": uncertainty,
    "information": information,
}


def checked(strategy: str) -> str:
    """The name itself, if a strategy has it."""
    if strategy not in STRATEGIES:
        raise AlcurioError(f'Pairs are chosen by {listing(STRATEGIES)}, not by "{strategy}".')
    return strategy


def _differences(belief: Belief, points: Floats) -> tuple[Floats, Floats]:
    """The mean and the variance of each pair's difference in score."""
    scores = points @ belief.weights
    return scores[:, None] - scores, _squared_distances(points @ belief.covariance @ points.T)


def _squared_distances(products: Floats) -> Floats:
    """Squared distances, from inner products."""
    own = products.diagonal()
    return np.maximum(own[:, None] + own - 2 * products, 0)
