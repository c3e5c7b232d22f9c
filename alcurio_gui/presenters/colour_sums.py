"""A Parzen window's weights at many points, only as exact as the map's colours need."""

from collections.abc import Iterator

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.learn.learner import LeapWeights, Learner, RunningWeights, display_sums
from alcurio_gui.learn.logspace import log_add
from alcurio_gui.learn.parzen import Parzen, blocks

_LEAP = 256  # labels that are added at once
_LOWEST = -80.0  # The least exponent. Lower ones would underflow in float32, which is slow.
_FAINT = -50.0  # Where the largest log kernel sum is below this, that floor could show.
_FAR = 1_000.0  # Beyond this ‖point‖² / 2σ², float32 rounds the exponents by more than 0.001.


def colour_sums(learner: Learner, points: Floats) -> RunningWeights:
    """Weights that take far jumps in float32, three times as fast. Show no number from them."""
    return display_sums(learner, points, _RoughLeaps(learner, points, _LEAP))


class _RoughLeaps(LeapWeights):
    def _steps(
        self, model: Parzen, weights: Floats, done: int, labels: int
    ) -> Iterator[tuple[int, Floats]]:
        add = add_roughly if model.precision is np.float32 else Parzen.add
        for end in range(done + self.leap, labels + 1, self.leap):
            x, y = self._learner.training.examples(end, since=end - self.leap)
            weights = add(model, weights, self._points, x, y)
            yield end, weights


def add_roughly(model: Parzen, weights: Floats, points: Floats, x: Floats, y: Ints) -> Floats:
    """`Parzen.add`, with probabilities that are right to 0.001.

    `weights` has shape (classes, points), `points` (points, features) and `x` (items, features).
    """
    # With two more columns, one matrix product gives every exponent −‖point − item‖² / 2σ².
    items = x / model.sigma
    items = np.column_stack([items, -np.vecdot(items, items) / 2, np.ones(len(x))])
    items = items.astype(np.float32)
    voting = np.unique(y)
    is_of_class = (y == voting[:, None]).astype(np.float32)
    halves = np.einsum("ij,ij->i", points, points) / (2 * model.sigma**2)
    sums = np.empty((len(voting), len(points)))
    for part in blocks(len(points), len(x)):
        block = np.ones((items.shape[1], len(halves[part])), np.float32)
        block[:-2], block[-1] = points[part].T / model.sigma, -halves[part]
        exponents = items @ block
        sums[:, part] = is_of_class @ np.exp(exponents.clip(_LOWEST, 0, out=exponents))
    added = weights.copy()
    added[voting] = log_add(weights[voting], np.log(sums) + halves)
    unsafe = np.flatnonzero((added.max(axis=0) - halves < _FAINT) | (halves > _FAR))
    added[:, unsafe] = model.add(weights[:, unsafe], points[unsafe], x, y)
    return added
