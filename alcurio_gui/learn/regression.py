"""Ratings learnt from the same views as `gp`'s classes."""

from statistics import NormalDist

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.learn.evidence import MOST_TO_WEIGH, Weighing, likeliest, shuffled
from alcurio_gui.learn.posterior import Posterior
from alcurio_gui.learn.representation import Representation

_NOISE = 0.7  # A rating's variance beside the views' weights, before it is learnt.
_PAIR_NOISE = 4.0  # The variance of a pair's answer as a difference, beside a rating's.
_CANDIDATES = 1_000
_FLATTENING = 0.3  # How much less a candidate is worth for each squared deviation from the middle.


class Regression:
    """A Gaussian process for a real target, such as the mean rating of each item.

        model = Regression(task.space.representation, task.pool, items, targets, noise)
        mean, deviation = model.predict(task.pool)

    `items` are rows of `pool`, and `targets` their values, in any unit. `noise` is each target's
    standard deviation relative to the others', such as 1 / √raters; its level is learnt. The
    result does not depend on the order of the items.

    `spread` is the targets' standard deviation before any is known. `pairs` has a row for each
    comparison: two rows of `pool`, and 1, −1 or 0 as the first is higher, lower or about the same.
    """

    def __init__(
        self,
        representation: Representation,
        pool: Floats,
        items: Ints,
        targets: Floats,
        noise: Floats | float = 1.0,
        spread: float = 0.0,
        pairs: Ints | None = None,
    ) -> None:
        items, targets = np.asarray(items, np.intp), np.asarray(targets, float)
        self._order = order = shuffled(representation(pool)[items], targets)
        items, targets = items[order], targets[order]
        relative = np.broadcast_to(noise, len(items))[order] ** 2.0
        relative = (relative / (relative.mean() or 1)).clip(0.01) if len(items) else relative
        self._middle = float(targets.mean()) if len(items) else 0.0
        squares = np.square(targets - self._middle).sum() + spread**2
        self._unit = float(np.sqrt(squares / max(len(items), 1))) or 1.0
        a, b, signs = (np.empty((0, 3), np.intp) if pairs is None else pairs).T
        standard = np.r_[(targets - self._middle) / self._unit, _differences(signs)]
        self._standard = standard = standard.astype(np.float32)[:, None]
        relative = np.r_[relative, np.full(len(signs), _PAIR_NOISE)]
        sample = slice(MOST_TO_WEIGH if standard.any() else 0)

        def observed(each: Representation) -> Floats:
            points = each(pool)
            return np.vstack([points[items], points[a] - points[b]])

        def weigh(each: Representation) -> Weighing:
            x, variances = observed(each)[sample], _NOISE * relative[sample]
            return Weighing.of(each.views, x, standard[sample], variances, freedom=1)

        self._representation, weighing = likeliest(representation, weigh)
        self._pool, self._noise = self._representation(pool), _NOISE * weighing.noise
        x = observed(self._representation)
        self._posterior = Posterior(x, self._noise * relative, weighing.prior)
        self._coefficients = self._posterior.coefficients(standard)[:, 0]
        # The kernel's scale is that at which the targets are as surprising as it expects.
        surprise = standard[:, 0] @ ((standard[:, 0] - x @ self._coefficients) / relative)
        self._scale = self._unit * ((surprise / self._noise + 1) / (len(x) + 1)) ** 0.5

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
        standard = (coordinates @ self._coefficients).astype(float)
        return self._middle + self._unit * standard, deviations

    def held_out(self) -> Floats:
        """For each of the items, what all the other answers predict, of shape (items,)."""
        standard = self._posterior.held_out(self._standard, np.argsort(self._order))[:, 0]
        return self._middle + self._unit * standard.astype(float)  # type: ignore[no-any-return]

    def most_useful(self, candidates: Ints, rng: np.random.Generator) -> int:
        """The row of the pool whose target should remove most variance from the pool.

        It is the best of up to 1,000 of the candidates, drawn by `rng`. One that is predicted to
        be extreme is worth less, since ratings flatten out towards the ends of their scale.
        """
        drawn = rng.choice(candidates, min(len(candidates), _CANDIDATES), replace=False)
        points = self._pool[drawn]
        removed = np.square(self._posterior.covariance(self._representation.outline, points))
        gains = removed.sum(axis=0) / (self._posterior.variance(points) + self._noise)
        return int(drawn[(gains / (1 + _FLATTENING * (points @ self._coefficients) ** 2)).argmax()])


def _differences(signs: Ints) -> Floats:
    """Answers about pairs, scaled so that they regress on the difference of two standard ratings.

    That difference has deviation √2, and is called the same within the t deviations that hold the
    share of ties. The sign's slope on it is then 2·φ(t) / √2.
    """
    normal, ties = NormalDist(), np.count_nonzero(signs == 0) / (len(signs) + 1)
    return signs * 2**0.5 / (2 * normal.pdf(normal.inv_cdf((1 + ties) / 2)))
