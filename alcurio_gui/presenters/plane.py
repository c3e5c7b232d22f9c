"""A task seen along two axes: where its items lie, and fields over them."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from contourpy import contour_generator

from alcurio_gui.arrays import Bools, Floats, Ints
from alcurio_gui.data.space import SPREAD
from alcurio_gui.data.task import Task
from alcurio_gui.phrases import typeset
from alcurio_gui.presenters.axes import NEIGHBOUR_AXES, Placed, emotion_axes
from alcurio_gui.presenters.traits import Traits

GRID = 144  # Cells along each side of a field.
_MOST_SMOOTHED = 20_000
_MOST_OBLONG = 3  # Past this ratio of its sides, a map in true proportion would be a sliver.

Lines = list[Floats]  # each of shape (points, 2)


class Plane:
    """Immutable once made, so that any thread may use it."""

    def __init__(
        self, task: Task, names: tuple[str, ...], traits: Traits, placed: Mapping[str, Placed]
    ) -> None:
        """`placed` has those of the named axes that are no directions in the task's space."""
        self.task = task
        self.traits = traits
        self.names = names
        self._axes = {name: task.space.axis(name) for name in names if name not in placed}
        self._placed = {
            name: Placed(
                axis.name if axis.share is None else f"{name} ({axis.share:.0%})",
                axis.place(task.pool),
                axis.place(task.left_out),
            )
            for name, axis in self._axes.items()
        } | dict(placed)
        self.pool = np.stack([self._placed[name].pool for name in names])  # (2, items)
        self.left_out = np.stack([self._placed[name].left_out for name in names])
        # The left-out items count too, so that the frame stays still while the margin moves.
        everything = np.hstack([self.pool, self.left_out])
        least, most = everything.min(axis=1), everything.max(axis=1)
        padding = np.where(most > least, (most - least) * 0.012, np.maximum(abs(most) * 1e-6, 1))
        self.extent = (
            least[0] - padding[0],
            most[0] + padding[0],
            least[1] - padding[1],
            most[1] + padding[1],
        )
        # One silent clip can lie so far out that all the others would shrink to a blot.
        sample = everything[:, :: everything.shape[1] // _MOST_SMOOTHED + 1]
        low, high = np.quantile(sample, [0.002, 0.998], axis=1)
        reach = np.where(high > low, (high - low) / 5, np.inf)
        near = (everything >= (low - reach)[:, None]) & (everything <= (high + reach)[:, None])
        self.low = everything.min(axis=1, where=near, initial=np.inf) - padding
        self.high = everything.max(axis=1, where=near, initial=-np.inf) + padding
        self.far_out = int(np.count_nonzero(~near.all(axis=0)))
        # With one or two features this is the whole space, and a model can be asked anywhere.
        self.is_whole = set(names) >= set(task.space.features) and not placed
        blends = filter(self._is_blend, (0, 1))
        self._correlations = {axis: traits.correlations(self.pool[axis]) for axis in blends}
        self.titles = self._title(0), self._title(1)

    def _is_blend(self, axis: int) -> bool:
        """Whether an axis is made of many features, as a component is."""
        return self.names[axis] not in (*self.task.dataset.feature_names, SPREAD)

    def _title(self, axis: int) -> str:
        """An axis's name. A blend adds what grows along it, unless it bends, as t-SNE's do."""
        title = self._placed[self.names[axis]].title
        has_words = self._is_blend(axis) and self.names[axis] not in NEIGHBOUR_AXES
        words = self.traits.of_axis(self._correlations[axis]) if has_words else []
        return f"{title}  →  {', '.join(words)}" if words else title

    def drivers(self, axis: int) -> str:
        """For a blend, the features that follow it most closely, with their correlations."""
        if not self._is_blend(axis):
            return ""
        name, features = self.names[axis], self.task.dataset.feature_names
        correlations = self._correlations[axis]
        closest = np.argsort(-np.abs(correlations))[:6]
        rows = [f"{typeset(correlations[k], '+.2f')}  {features[k]}" for k in closest]
        title = (self._axes.get(name) or self._placed[name]).title
        return "\n".join([f"{title} correlates most with:", *rows])

    @cached_property
    def aspect(self) -> float | None:
        """The map's width over its height, if a unit is as long on one axis as on the other."""
        width, height = self.high - self.low
        if not set(self.names) <= set(self._axes):  # The model's axes stretch at every step.
            are_equal = set(self.names) == set(NEIGHBOUR_AXES)
        elif self._is_blend(0) or self._is_blend(1):
            emotions = set(self.names) & set(emotion_axes(self.task))
            are_equal = self._is_blend(0) and self._is_blend(1) and len(emotions) != 1
        else:
            x, y = map(self._axes.__getitem__, self.names)
            are_alike = self.task.dataset.truth is not None or 0.8 < x.scale / y.scale < 1.25
            are_equal = are_alike and SPREAD not in self.names
        is_shapely = 1 / _MOST_OBLONG < width / height < _MOST_OBLONG
        return float(width / height) if are_equal and is_shapely else None

    @cached_property
    def ranks(self) -> Ints:
        """Each item's rank along each axis, of shape (2, items). Ties fall in random order."""
        rng, ranks = np.random.default_rng(0), np.empty(self.pool.shape, np.int32)
        for own, places in zip(ranks, self.pool, strict=True):
            shuffled = rng.permutation(len(places))
            own[shuffled[places[shuffled].argsort(kind="stable")]] = np.arange(len(places))
        return ranks

    @cached_property
    def _centres(self) -> Floats:
        """The middles of a field's columns and rows, of shape (2, GRID)."""
        shares = (np.arange(GRID) + 0.5) / GRID
        return np.asarray(self.low[:, None] + np.outer(self.high - self.low, shares))

    @cached_property
    def grid(self) -> Floats:
        """The prepared features at the middle of each cell, row by row, for a whole plane."""
        along = zip(
            map(self._axes.__getitem__, self.names), np.meshgrid(*self._centres), strict=True
        )
        parts = [np.outer(a.direction, (at.ravel() - a.offset) / a.scale) for a, at in along]
        return np.add(*parts).T

    @cached_property
    def _cells(self) -> Ints:
        """The cell of a field that each item of the sample lies in."""
        shares = (self.pool[:, self.sample] - self.low[:, None]) / (self.high - self.low)[:, None]
        column, row = (shares * GRID).clip(0, GRID - 1).astype(np.intp)
        return row * GRID + column  # type: ignore[no-any-return]

    @cached_property
    def sample(self) -> slice:
        """Enough of the pool to smooth over."""
        return slice(None, None, self.pool.shape[1] // _MOST_SMOOTHED + 1)

    @cached_property
    def crowd(self) -> Floats:
        """About how many items of the sample lie near each cell, of shape (GRID, GRID)."""
        return self._blurred(None)

    def averaged(self, values: Floats) -> Floats:
        """Each row of `values`, given for the sample, averaged over the items near each cell."""
        return np.stack([self._blurred(row) for row in values]) / (self.crowd + 1e-9)

    def contours(self, field: Floats, level: float, where: Bools | None = None) -> Lines:
        """The lines on which a (GRID, GRID) field equals `level`."""
        heights = field if where is None else np.ma.array(field, mask=~where)
        x, y = self._centres
        return contour_generator(x, y, heights, line_type="Separate").lines(level)  # type: ignore[return-value]

    @cached_property
    def _blur(self) -> Floats:
        """A Gaussian blur along one side of a field, of shape (GRID, GRID)."""
        width = GRID * min(0.55 * len(self._cells) ** (-1 / 3), 0.06)
        steps = np.arange(GRID, dtype=np.float32)
        return np.asarray(np.exp(np.maximum(-(((steps[:, None] - steps) / width) ** 2) / 2, -30)))

    def _blurred(self, weights: Floats | None) -> Floats:
        sums = np.bincount(self._cells, weights, GRID * GRID).astype(np.float32)
        return self._blur @ sums.reshape(GRID, GRID) @ self._blur
