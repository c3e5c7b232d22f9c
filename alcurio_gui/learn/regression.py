"""Ratings learnt from the same views as `gp`'s classes."""

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.learn.evidence import MOST_JUDGES, Weighing, likeliest, shuffled
from alcurio_gui.learn.posterior import Posterior, VarianceReduction
from alcurio_gui.learn.representation import Representation

_NOISE = 0.7  # A rating's variance beside the views' weights, before the ratings have had a say.
_CANDIDATES, _TARGETS = 300, 600


class Regression:
    """A Gaussian process for a real target, such as the mean rating of each item.

        model = Regression(task.space.representation, task.pool, items, targets, noise)
        mean, deviation = model.predict(task.pool)

    `items` are rows of `pool`, and `targets` their values, in any unit. `noise` is each target's
    standard deviation relative to the others', such as 1 / √raters; its level is learnt. The
    result does not depend on the order of the items.
    """

    def __init__(
        self,
        representation: Representation,
        pool: Floats,
        items: Ints,
        targets: Floats,
        noise: Floats | float = 1.0,
    ) -> None:
        items, targets = np.asarray(items, np.intp), np.asarray(targets, float)
        order = shuffled(representation(pool)[items], targets)
        items, targets = items[order], targets[order]
        relative = np.broadcast_to(noise, len(items))[order] ** 2.0
        relative = (relative / (relative.mean() or 1)).clip(0.01) if len(items) else relative
        self._middle = float(targets.mean()) if len(items) else 0.0
        self._unit = (float(targets.std()) if len(items) else 0.0) or 1.0
        standard = ((targets - self._middle) / self._unit).astype(np.float32)[:, None]
        judges = slice(MOST_JUDGES if standard.any() else 0)

        def weigh(each: Representation) -> Weighing:
            x, variances = each(pool)[items[judges]], _NOISE * relative[judges]
            return Weighing.of(each.views, x, standard[judges], variances, freedom=1)

        self._representation, weighing = likeliest(representation, weigh)
        self._pool, self._noise = self._representation(pool), _NOISE * weighing.noise
        x = self._pool[items]
        self._posterior = Posterior(x, self._noise * relative, weighing.prior)
        self._coefficients = self._posterior.coefficients(standard)[:, 0]
        # The kernel's scale is that at which the targets are as surprising as it expects.
        surprise = standard[:, 0] @ ((standard[:, 0] - x @ self._coefficients) / relative)
        self._scale = self._unit * ((surprise / self._noise + 1) / (len(items) + 1)) ** 0.5

    @property
    def noise(self) -> float:
        """The standard deviation of a typical target around its item's true value."""
        return float(self._scale * self._noise**0.5)

    def predict(self, points: Floats) -> tuple[Floats, Floats]:
        """The posterior mean and standard deviation at prepared points, in the targets' unit.

        The deviation is that of the mean. A new target strays by `noise` on top of it.
        """
        coordinates = self._representation(points)
        deviations = self._scale * np.sqrt(self._posterior.variance(coordinates), dtype=float)
        return self._middle + self._unit * (coordinates @ self._coefficients).astype(
            float
        ), deviations

    def most_useful(self, candidates: Ints, rng: np.random.Generator) -> int:
        """The row of the pool whose target should remove most variance from the pool.

        It is the best of up to 300 of the candidates, drawn by `rng`.
        """
        drawn = rng.choice(candidates, min(len(candidates), _CANDIDATES), replace=False)
        targets = rng.choice(len(self._pool), min(len(self._pool), _TARGETS), replace=False)
        design = VarianceReduction(
            self._posterior,
            self._pool[drawn],
            self._noise,
            self._pool[targets],
            stakes=np.ones(len(targets)),
            worth=np.ones(len(drawn)),
        )
        return int(drawn[design.gains.argmax()])
