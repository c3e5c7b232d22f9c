"""A pairwise oracle that answers from the ratings, and how fast each strategy learns from it."""

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.margin import ROUNDING
from alcurio_gui.interrupts import may_stop
from alcurio_gui.ranking.pair_run import Pair, PairRun, Preference
from alcurio_gui.ranking.precision import precision_at
from alcurio_gui.ranking.protocol import Fold

_POSITIONS = 40


def simulated_answer(offsets: Floats, pair: Pair, margin: float) -> Preference:
    """About the same, unless the two ratings differ by more than the margin."""
    difference = offsets[pair.a] - offsets[pair.b]
    if abs(difference) <= margin + ROUNDING:
        return Preference.SAME
    return Preference.A if difference > 0 else Preference.B


def positions(comparisons: int) -> Ints:
    """The numbers of comparisons at which a curve is measured."""
    return np.unique(np.ceil(np.arange(1, _POSITIONS + 1) * comparisons / _POSITIONS)).astype(int)


def simulate(fold: Fold, strategy: str, margin: float, comparisons: int, seed: int) -> Floats:
    """The test items' P@K, of shape (positions, KS), as a run asks about the training items.

    A run that has used up its pairs keeps its last precision.
    """
    run, scores = PairRun(fold.train, strategy, seed), []
    for more in np.diff(positions(comparisons), prepend=0):
        for _ in range(more):
            may_stop()
            if pair := run.ask():
                run.tell(pair, simulated_answer(fold.offsets, pair, margin))
        scores.append(run.scores(fold.test).mean)
    return precision_at(np.array(scores), fold.sides)


def needed_to_match(comparisons: Ints, curve: Floats, level: float) -> int | None:
    """The comparisons from which a curve stays at or above a level, if it ends there."""
    stays = np.minimum.accumulate(curve[::-1])[::-1] >= level
    return int(comparisons[stays.argmax()]) if stays.any() else None
