"""What a model predicts over a plane, and where its decision changes."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.learn.learner import Learner, RunningWeights
from alcurio_gui.learn.logspace import probabilities
from alcurio_gui.learn.metrics import leader
from alcurio_gui.presenters.colour_sums import colour_sums
from alcurio_gui.presenters.plane import GRID, Lines, Plane
from alcurio_gui.presenters.step import Step
from alcurio_gui.presenters.tints import Shade, by_class
from alcurio_gui.sampling.strategy import ZoneStrategy

_ENOUGH_CROWD = 1.5  # Items near a cell, below which an average there says little.


class Surface(NamedTuple):
    """A model's prediction over the plane."""

    shade: Shade | None  # (GRID, GRID), if the tint calls for it
    strength: Floats | None  # from 0 to 1: how much there is to go on in each cell
    boundary: Lines
    how: str


class SurfaceMaker:
    """Makes surfaces, keeping the running sums that the next ones will need."""

    def __init__(self) -> None:
        self._sums: LRUCache[tuple[Learner, Plane | None], RunningWeights] = LRUCache(6)
        self._surfaces: LRUCache[Hashable, Surface] = LRUCache(4)

    def surface(
        self, step: Step, plane: Plane, tint: str, on_pool: Floats | None, sub: Floats | None
    ) -> Surface:
        """The global model's boundary, over its own prediction or over the sub-models'.

        `on_pool` is its weights, and `sub` their probabilities, where those are already known.
        """
        # Within a batch the global model stands still, and so does its surface.
        state = step.known.learner, step.known.labels, plane, step.policy.decision, tint
        if sub is None and state in self._surfaces:
            return self._surfaces[state]
        if plane.is_whole:
            made = _exact(step, plane, tint, self._weights(step, plane))
        else:
            weights = self._weights(step, plane) if on_pool is None else on_pool[:, plane.sample]
            predicted = probabilities(decisive(step, weights)) if tint == "model" else None
            made = _averaged(
                step, plane, weights, predicted if sub is None else sub[:, plane.sample]
            )
        self._surfaces[state] = made
        return made

    def _weights(self, step: Step, plane: Plane) -> Floats:
        """On the grid of a whole plane, and otherwise on the plane's sample of the pool."""
        if not plane.is_whole and plane.sample.step == 1:
            return self.on_pool(step)
        key = step.known.learner, plane
        if key not in self._sums:
            pool = plane.task.pool
            points = plane.grid if plane.is_whole else np.asfortranarray(pool[plane.sample])
            self._sums[key] = colour_sums(step.known.learner, points)
        return self._sums[key].at(step.known.labels)

    def on_pool(self, step: Step) -> Floats:
        """The global model's weights for colouring the pool, of shape (classes, pool items)."""
        key = step.known.learner, None
        if key not in self._sums:
            self._sums[key] = colour_sums(step.known.learner, step.known.features)
        return self._sums[key].at(step.known.labels)


def decisive(step: Step, weights: Floats) -> Floats:
    """Weights whose leader is the hard decision."""
    return step.policy.decisive(step.known.learner, weights, step.known.labels)


def sub_models(step: Step, points: Floats, zone_of: Ints | None) -> Floats:
    """Each point's probabilities, from the sub-model of the zone that it lies in."""
    strategy = step.policy.strategy
    assert isinstance(strategy, ZoneStrategy)
    assert step.partition
    predicted = np.empty((step.known.classes, len(points)))
    for zone in step.partition.zones.row:
        if len(inside := np.flatnonzero(zone_of == zone.id)):
            predicted[:, inside] = strategy.predictions(step.known, zone, points[inside])
    return predicted


def _exact(step: Step, plane: Plane, tint: str, on_grid: Floats) -> Surface:
    predicted = probabilities(decisive(step, on_grid)) if tint == "model" else None
    if tint == "sub-model" and step.partition:
        cut_along = [plane.task.space.axis(name).place(plane.grid) for name in step.setup.plane]
        coordinates = np.stack(cut_along).T if cut_along else plane.grid
        predicted = sub_models(step, plane.grid, step.partition.locate_all(coordinates))
    shade = None if predicted is None else by_class(predicted.reshape(-1, GRID, GRID))
    votes = decisive(step, on_grid).reshape(-1, GRID, GRID)
    return Surface(shade, None, _boundary(plane, votes), "")


def _averaged(step: Step, plane: Plane, weights: Floats, predicted: Floats | None) -> Surface:
    """From `weights` and any `predicted` probabilities, both (classes, the plane's sample)."""
    decided = leader(decisive(step, weights))
    votes = plane.averaged(decided == np.arange(1, len(weights))[:, None])
    votes = np.concatenate([1 - votes.sum(axis=0, keepdims=True), votes])  # with the first class's
    return Surface(
        None if predicted is None else by_class(plane.averaged(predicted)),
        np.minimum(plane.crowd / (3 * _ENOUGH_CROWD), 1),
        _boundary(plane, votes),
        "the model is averaged over nearby items",
    )


def _boundary(plane: Plane, votes: Floats) -> Lines:
    """Where the leader of `votes` (classes, GRID, GRID) changes."""
    where = None if plane.is_whole else plane.crowd > _ENOUGH_CROWD
    if len(votes) < 3:
        return plane.contours(votes[0] - votes[1], 0, where) if len(votes) == 2 else []
    second, first = np.argsort(votes, axis=0)[-2:]
    lines = []
    for label in np.unique(first)[:-1]:
        rival = np.where(first == label, second, first)
        lead = votes[label] - np.take_along_axis(votes, rival[None], axis=0)[0]
        is_own = rival > label  # Each border is drawn once, by the first of its two classes.
        lines += plane.contours(lead, 0, is_own if where is None else is_own & where)
    return lines
