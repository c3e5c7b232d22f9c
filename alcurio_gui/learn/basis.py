"""A few coordinates in which a flat boundary can stand in for a model.

They are scaled so that, before any label, each coefficient is a standard normal.
"""

from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.learn.logistic import Logistic
from alcurio_gui.learn.parzen import squared_distances
from alcurio_gui.learn.points import rows_of
from alcurio_gui.learn.projection import principal_components

_DIRECTIONS = 40
_BUMPS = 80  # A bump is a Gaussian kernel around one item.
_SAMPLE = 1_000  # Items from which the directions are estimated.
_WIDE = 800  # With more features than this, they come from this many items, which is sooner.
_SITES = 400  # Items among which the bumps are placed. More would draw them to outliers.
_INTERCEPT_VARIANCE = 10.0
_BUMP_VARIANCE = 16.0
_HALF_FAMILIAR = 4  # labels nearby
_NEGLIGIBLE = -40.0  # An exponent. Products of still smaller numbers are slow.


class Basis(NamedTuple):
    """A constant, the leading directions and, for a boundary that may bend, some bumps."""

    points: Floats  # (items, coordinates)
    bumps: int  # how many of the last coordinates are bumps

    @classmethod
    def of(cls, pool: Floats, curved: bool, rng: np.random.Generator) -> "Basis":
        """The basis of a pool of shape (items, features). Only a `curved` one has bumps."""
        rows = rng.permutation(len(pool))[:_SAMPLE]
        if pool.shape[1] > _DIRECTIONS:
            pool = pool @ _leading_directions(pool, rows).T
        bends = pool[:, :0]
        if curved:
            bends = Bumps.around(far_apart(pool[rows[:_SITES]], _BUMPS))(pool)
        parts = (
            np.full((len(pool), 1), _INTERCEPT_VARIANCE**0.5),
            pool * (2 * Logistic().strength(pool.shape[1])) ** 0.5,
            bends * _BUMP_VARIANCE**0.5,
        )
        return cls(np.ascontiguousarray(np.hstack(parts)), bends.shape[1])

    def familiarity(self, items: Ints, labelled: Ints) -> Floats:
        """How far the model can be believed at some items, from 0 to 1.

        A flat boundary holds everywhere. One that bends is only a guess far from any label.
        """
        if not self.bumps:
            return np.ones(len(items))
        bends = self.points[:, -self.bumps :]
        nearby: Floats = (bends[items] @ bends[labelled].sum(axis=0)).clip(0) / _BUMP_VARIANCE
        return nearby / (nearby + _HALF_FAMILIAR)


def _leading_directions(pool: Floats, rows: Ints) -> Floats:
    """The principal components of some rows of a pool, of shape (directions, features)."""
    is_wide = pool.shape[1] > _WIDE
    centred = rows_of(pool, np.sort(rows[:_WIDE] if is_wide else rows)).astype(np.float32)
    centred -= centred.mean(axis=0)
    if not is_wide:
        return principal_components(centred, _DIRECTIONS).directions
    # Each component is a mix of the rows, given by a component of the transposed table.
    mixes = principal_components(centred.T, _DIRECTIONS)
    directions = mixes.directions @ centred
    lengths = np.where(mixes.shares > 1e-6, np.linalg.norm(directions, axis=1), np.inf)
    return directions / lengths[:, None]


def far_apart(points: Floats, most: int) -> Floats:
    """Up to `most` of the points: the first, and then always the farthest from those taken."""
    between = squared_distances(points, points)
    taken, nearest = [0], between[0]
    while len(taken) < most and nearest.max() > 1e-9:
        taken.append(int(nearest.argmax()))
        nearest = np.minimum(nearest, between[taken[-1]])
    return points[taken]


class Bumps(NamedTuple):
    """Gives points coordinates whose dot products approach a Gaussian kernel (Nyström's method)."""

    centres: Floats
    width: float
    whitening: Floats  # (centres, coordinates)

    @classmethod
    def around(cls, centres: Floats) -> "Bumps":
        """With a kernel as wide as the typical distance from one centre to the next."""
        if len(centres) < 2:
            return cls(centres, 1.0, np.empty((len(centres), 0)))
        between = squared_distances(centres, centres)
        width = 2 * float(np.median(np.sort(between, axis=1)[:, 1]))
        values, vectors = np.linalg.eigh(np.exp(-between / width))
        return cls(centres, width, vectors[:, values > 1e-6] / np.sqrt(values[values > 1e-6]))

    def __call__(self, points: Floats) -> Floats:
        """Coordinates of shape (points, coordinates), in the precision of the points."""
        exponents = squared_distances(points, self.centres) / -self.width
        kernel = np.exp(exponents.clip(_NEGLIGIBLE, out=exponents), dtype=points.dtype)
        return kernel @ self.whitening.astype(points.dtype)  # type: ignore[no-any-return]
