"""What the map shows of a step, as numbers that only lack colours."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.dataset import UNLABELLED
from alcurio_gui.data.task import Task
from alcurio_gui.learn.learner import Glimpse, Learner
from alcurio_gui.learn.logspace import probabilities
from alcurio_gui.learn.metrics import leader
from alcurio_gui.presenters.explain import in_units
from alcurio_gui.presenters.plane import GRID, Lines, Plane
from alcurio_gui.presenters.step import Step
from alcurio_gui.presenters.tints import (
    ZONE_TINTS,
    Coding,
    Key,
    Shade,
    by_class,
    by_rank,
    standing_out,
    tints_for,
    zone_tint,
)
from alcurio_gui.project.bookmark import View
from alcurio_gui.sampling.strategy import ZoneStrategy
from alcurio_gui.sampling.zones import ROOT

_ENOUGH_CROWD = 1.5  # Items near a cell, below which an average there says little.


class Surface(NamedTuple):
    """A model's prediction over the plane."""

    shade: Shade  # (GRID, GRID)
    strength: Floats | None  # from 0 to 1: how much there is to go on in each cell
    boundary: Lines
    how: str


@dataclass(frozen=True, eq=False)
class Scene:
    """One map."""

    step: Step
    plane: Plane
    tint: str
    key: Key
    blind: bool
    dots: Shade  # each pool item
    standouts: Ints  # the few that a crowd must not hide: errors, or those of a rare class
    zone_shade: Shade | None  # by zone id
    zone_of: Ints | None  # each pool item's zone
    boxes: dict[int, tuple[float, float, float, float]]  # left, right, bottom, top, where exact
    cut_lines: dict[int, tuple[int, float]]  # by the id that was cut: the axis and the value
    surface: Surface | None
    weights: Floats | None  # the global model's, on the pool

    @property
    def task(self) -> Task:
        return self.plane.task

    @property
    def truth(self) -> Lines:
        """A made-up problem's true boundary, if the axes are its features."""
        truth, names = self.task.dataset.truth, self.task.dataset.feature_names
        if not truth or set(self.plane.names) != set(names):
            return []
        points = truth.boundary[:, list(map(names.index, self.plane.names))]
        lines = np.split(points, np.flatnonzero(np.isnan(points[:, 0])) + 1)
        return [line[:-1] for line in lines if len(line)]

    def about(self, item: int) -> list[str]:
        """A few lines on one item."""
        step, classes = self.step, self.task.classes
        lines = ["An item" if self.blind else f"Item {self.task.id(item)}"]
        if self.zone_of is not None:
            lines.append(f"Zone {self.zone_of[item]}")
        if self.weights is not None:
            chances = probabilities(self.weights[:, [item]])[:, 0]
            lines.append(f"P({classes[chances.argmax()]}) = {chances.max():.3f}")
        for position in np.flatnonzero(step.labelled == item):
            lines.append(f"Label {position + 1:,}: {classes[step.answers[position]]}")
        return lines

    def table(self) -> dict[str, Any]:
        """A row for each pool item."""
        step, task = self.step, self.task
        order, label = np.full((2, len(task.pool)), None)
        order[step.labelled] = range(1, step.labels + 1)
        label[step.labelled] = np.array(task.classes, dtype=object)[step.answers]
        columns: dict[str, Any] = {} if self.blind else {"id": task.dataset.ids[task.rows]}
        columns |= zip(self.plane.names, self.plane.pool, strict=True)
        columns |= {"zone": self.zone_of, "asked": order, "label": label}
        if self.weights is not None:
            chances = probabilities(self.weights)
            columns |= {f"p_{name}": row for name, row in zip(task.classes, chances, strict=True)}
            columns["utility"] = step.utility
        return {name: column for name, column in columns.items() if column is not None}


class Stagehand:
    """Makes scenes, keeping the planes and running sums that the next ones will need."""

    def __init__(self) -> None:
        self._planes: LRUCache[tuple[Task, tuple[str, ...]], Plane] = LRUCache(4)
        self._forecasts: LRUCache[tuple[Learner, Plane], Glimpse] = LRUCache(6)
        self._surfaces: LRUCache[Hashable, Surface] = LRUCache(4)

    def scene(self, step: Step, task: Task, view: View, blind: bool = False) -> Scene:
        """The map of a step. An axis or a tint that does not apply gives way to the default."""
        axes = view.axes if view.axes and set(view.axes) <= set(task.space.names) else ()
        names = axes or step.setup.plane or task.space.names[:2]
        if (task, names) not in self._planes:
            self._planes[task, names] = Plane(task, names)
        plane = self._planes[task, names]
        usable = [t for t, reason in tints_for(step.policy.strategy, blind).items() if not reason]
        weights = None if blind else step.known.learner.glimpse(step.known.labels)
        zone_of = step.partition.locate_pool() if step.partition else None
        boxes, cut_lines = _geometry(step, plane)
        # Where zones overlap, telling them apart comes before their scores.
        tint = next(t for t in (view.tint, "" if boxes else "zones", *usable) if t in usable)

        zone_shade, chances = None, None
        key, dots = Key(Coding.PLAIN, ""), Shade(Coding.PLAIN, np.zeros(len(task.pool), np.uint8))
        if tint in ZONE_TINTS and zone_of is not None:
            key, zone_shade = zone_tint(step, tint)
            if not boxes:
                dots = Shade(zone_shade.coding, zone_shade.codes[zone_of])
            elif weights is not None:
                dots = by_class(probabilities(weights))
        elif tint == "utility" and step.utility is not None:
            key, dots = Key(Coding.AMOUNT, "Utility", ("low", "high")), by_rank(step.utility)
        elif tint == "errors" and weights is not None:
            wrong = (leader(_decisive(step, weights)) != task.truth) & (task.truth != UNLABELLED)
            title = f"Wrong on {wrong.sum():,} of {len(wrong):,}"
            key, dots = Key(Coding.ERRORS, title), Shade(Coding.ERRORS, wrong.astype(np.uint8))
        elif tint == "sub-model":
            chances = _sub_models(step, task.pool, zone_of)
            key, dots = Key(Coding.CLASSES, "Sub-models' predictions"), by_class(chances)
        elif tint == "model" and weights is not None:
            key, dots = Key(Coding.CLASSES, "Model's prediction"), by_class(probabilities(weights))
        surface = None
        if weights is not None and step.known.labels:
            # Within a batch the models stand still, and so does their surface.
            state = step.known.learner, step.known.labels, plane, step.policy.decision
            if chances is not None:
                surface = self._surface(step, plane, weights, chances)
            elif not (surface := self._surfaces.get(state)):
                surface = self._surfaces[state] = self._surface(step, plane, weights, None)
        return Scene(
            step,
            plane,
            tint,
            key,
            blind,
            dots,
            standing_out(dots),
            zone_shade,
            zone_of,
            boxes,
            cut_lines,
            surface,
            weights,
        )

    def _surface(self, step: Step, plane: Plane, weights: Floats, sub: Floats | None) -> Surface:
        """The global model's boundary, over its own prediction or over the sub-models'."""
        known = step.known
        if plane.is_whole:
            if (known.learner, plane) not in self._forecasts:
                self._forecasts[known.learner, plane] = Glimpse(known.learner, plane.grid)
            on_grid = self._forecasts[known.learner, plane].at(known.labels)
            if sub is not None and step.partition:
                cut_along = [plane.task.space.axis(n).place(plane.grid) for n in step.setup.plane]
                coordinates = np.stack(cut_along).T if cut_along else plane.grid
                chances = _sub_models(step, plane.grid, step.partition.locate_all(coordinates))
            else:
                chances = probabilities(on_grid)
            votes = _decisive(step, on_grid).reshape(-1, GRID, GRID)
            strength, where, how = None, None, ""
        else:
            sampled = weights[:, plane.sample]
            chances = plane.averaged(
                probabilities(sampled) if sub is None else sub[:, plane.sample]
            )
            votes = plane.averaged(
                leader(_decisive(step, sampled)) == np.arange(len(weights))[:, None]
            )
            strength, where = (
                np.minimum(plane.crowd / (3 * _ENOUGH_CROWD), 1),
                plane.crowd > _ENOUGH_CROWD,
            )
            how = "surface: predictions from all features, averaged over nearby items"
        boundary = []
        for label in range(len(votes) - 1):  # The last class's borders are the others'.
            lead = votes[label] - np.delete(votes, label, axis=0).max(axis=0)
            boundary += plane.contours(lead, 0, where)
        return Surface(by_class(chances.reshape(-1, GRID, GRID)), strength, boundary, how)


def _decisive(step: Step, weights: Floats) -> Floats:
    return step.policy.decisive(step.known.learner, weights, step.known.labels)


def _sub_models(step: Step, points: Floats, zone_of: Ints | None) -> Floats:
    """Each point's probabilities, from the sub-model of the zone that it lies in."""
    strategy = step.policy.strategy
    assert isinstance(strategy, ZoneStrategy)
    assert step.partition
    chances = np.empty((step.known.classes, len(points)))
    for zone in step.partition.zones.row:
        if len(inside := np.flatnonzero(zone_of == zone.id)):
            chances[:, inside] = strategy.predictions(step.known, zone, points[inside])
    return chances


def _geometry(
    step: Step, plane: Plane
) -> tuple[dict[int, tuple[float, float, float, float]], dict[int, tuple[int, float]]]:
    """The zones' rectangles, if every cut has to be along a shown axis; and the cuts that are."""
    if not step.partition:
        return {}, {}
    names = step.setup.plane or plane.task.space.features
    shown = {
        names.index(name): (axis, *in_units(step.setup, plane.task, names.index(name)))
        for axis, name in enumerate(plane.names)
        if name in names
    }
    lines = {}
    for id, cut in step.partition.cuts.items():
        if cut.place.feature in shown:
            axis, scale, offset = shown[cut.place.feature]
            lines[id] = axis, cut.place.value * scale + offset
    if len(shown) < len(names):
        return {}, lines
    boxes = {ROOT: plane.extent}
    for id, (axis, value) in lines.items():
        cut, (left, right, bottom, top) = step.partition.cuts[id], boxes[id]
        boxes[cut.left] = (left, right, bottom, value) if axis else (left, value, bottom, top)
        boxes[cut.right] = (left, right, value, top) if axis else (value, right, bottom, top)
    return boxes, lines
