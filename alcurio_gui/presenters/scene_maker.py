"""Making the scene of a step: choosing its axes, layout and tint, and colouring it."""

from collections.abc import Hashable
from dataclasses import replace
from operator import attrgetter

import numpy as np
from cachetools import LRUCache

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.dataset import UNLABELLED
from alcurio_gui.data.task import Task
from alcurio_gui.learn.logspace import probabilities
from alcurio_gui.learn.metrics import leader
from alcurio_gui.learn.parzen import Parzen
from alcurio_gui.presenters.axes import Placer, axes_for, follows_model
from alcurio_gui.presenters.cells import Cells
from alcurio_gui.presenters.explain import in_units
from alcurio_gui.presenters.plane import Plane
from alcurio_gui.presenters.scene import Scene, WeightsAt
from alcurio_gui.presenters.step import Step
from alcurio_gui.presenters.surface import SurfaceMaker, decisive, sub_models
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
from alcurio_gui.presenters.traits import Traits
from alcurio_gui.presenters.unfolding import Unfolder
from alcurio_gui.project.bookmark import View
from alcurio_gui.sampling.known import Known
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.zones import ROOT, Partition

_LARGE_POOL = 40_000  # values. Past this, a Parzen window is asked only about the items needed.
_SLOW_TINTS = "utility", "model", "sub-model", "errors"


class SceneMaker:
    """Makes scenes, keeping the planes and running sums that the next ones will need."""

    def __init__(self) -> None:
        self._planes: LRUCache[Hashable, Plane] = LRUCache(4)
        self.placer = Placer()
        self._surfaces = SurfaceMaker()
        self._traits: LRUCache[Task, Traits] = LRUCache(4)
        self._unfolder = Unfolder()
        self._located: tuple[object, Ints] | None = None  # some cuts, and the zones that they give

    def scene(self, step: Step, task: Task, view: View, blind: bool = False) -> Scene:
        """The map of a step. An axis, tint or layout that does not apply gives way."""
        plane = self._plane(task, _axes(step.setup, task, view, blind), step.known)
        scene = self._without_model(step, plane, view, blind)
        return scene if blind else self._with_model(scene)

    def prepare(self, setup: Setup, task: Task, view: View, blind: bool) -> None:
        """Place the items before a run is replayed, so that drafts can show the replay."""
        if not follows_model(task, names := _axes(setup, task, view, blind)):
            self._plane(task, names, None)

    def draft(self, step: Step, task: Task, view: View, nearby: Scene | None) -> Scene | None:
        """The zones and labels of a step at once, or None if the items are not placed yet.

        The model's colours are left out, or kept from a `nearby` step of the same run.
        """
        names = _axes(step.setup, task, view, blind=False)
        if not (plane := self._planes.get(_plane_key(task, names, step.known))):
            return None
        scene = self._without_model(step, plane, view, blind=False)
        looks = attrgetter("plane", "tint", "layout")
        is_alike = nearby and looks(nearby) == looks(scene)
        if scene.tint in _SLOW_TINTS:
            scene = replace(scene, key=Key(Coding.PLAIN, "colours to follow"))
        if nearby and is_alike and scene.tint in _SLOW_TINTS:
            key = nearby.key._replace(title="counting…") if scene.tint == "errors" else nearby.key
            scene = replace(scene, key=key, dots=nearby.dots, standouts=nearby.standouts)
        return replace(scene, surface=nearby.surface) if nearby and is_alike else scene

    def _without_model(self, step: Step, plane: Plane, view: View, blind: bool) -> Scene:
        """Where everything lies, and the tints that need no prediction."""
        task = plane.task
        usable = [t for t, reason in tints_for(step.policy.strategy, blind).items() if not reason]
        tint = view.tint if view.tint in usable else usable[0]
        zone_of = self._zone_of(step.partition) if step.partition else None
        cells, points, layout = _projected(step, plane), plane.pool, "projection"
        # Left to itself, the map unfolds zones that would overlap, unless axes or a tint are named.
        is_named = view.tint == tint or _if_on_offer(task, blind, view.axes)
        is_free = view.layout == "auto" and not is_named
        if step.partition and (view.layout == "unfolded" or (is_free and not cells.boxes)):
            (cells, points), layout = self._unfolder.unfolding(step.partition, plane), "unfolded"

        key, zone_shade = Key(Coding.PLAIN, ""), None
        dots = Shade(Coding.PLAIN, np.zeros(len(task.pool), np.uint8))
        if tint in ZONE_TINTS and zone_of is not None:
            key, zone_shade = zone_tint(step, tint)
            if not cells.boxes:
                dots = Shade(zone_shade.coding, zone_shade.codes.take(zone_of))
        elif tint == "utility" and step.utility is not None:
            key, dots = Key(Coding.AMOUNT, "Utility", ("less", "more")), by_rank(step.utility)
        return Scene(
            step=step,
            plane=plane,
            layout=layout,
            points=points,
            tint=tint,
            key=key,
            blind=blind,
            dots=dots,
            standouts=standing_out(dots),
            zone_shade=zone_shade,
            zone_of=zone_of,
            boxes=cells.boxes,
            cut_lines=cells.cut_lines,
        )

    def _with_model(self, scene: Scene) -> Scene:
        """The scene with the models' colours and the global model's boundary."""
        step, task, tint, key, dots = scene.step, scene.task, scene.tint, scene.key, scene.dots
        weights_at, weights = _model(step, scene.plane, tint)
        if weights_at and weights is None and tint == "model":
            weights = self._surfaces.on_pool(step)
        by_sub_model = surface = None
        if tint == "errors" and weights is not None:
            wrong = (leader(decisive(step, weights)) != task.truth) & (task.truth != UNLABELLED)
            key = Key(Coding.ERRORS, f"{wrong.sum():,} wrong, by true class")
            dots = Shade(Coding.ERRORS, np.where(wrong, 1 + task.truth, 0))
        elif tint == "sub-model":
            by_sub_model = sub_models(step, task.pool, scene.zone_of)
            key, dots = Key(Coding.CLASSES, "sub-model's guess"), by_class(by_sub_model)
        elif tint == "model" and weights is not None:
            key = Key(Coding.CLASSES, "model's guess")
            dots = by_class(probabilities(decisive(step, weights)))
        if weights_at and step.known.labels and not scene.is_unfolded:
            surface = self._surfaces.surface(step, scene.plane, tint, weights, by_sub_model)
        standouts = standing_out(dots)
        return replace(
            scene, key=key, dots=dots, standouts=standouts, surface=surface, weights_at=weights_at
        )

    def _zone_of(self, partition: Partition) -> Ints:
        """Each pool item's zone, which holds until the next cut."""
        if not (self._located and self._located[0] is partition.cuts):
            self._located = partition.cuts, partition.locate_pool()
        return self._located[1]

    def _plane(self, task: Task, names: tuple[str, ...], known: Known | None) -> Plane:
        """`known` is needed only if an axis follows the model."""
        if task not in self._traits:
            self._traits[task] = Traits(task)
        if (key := _plane_key(task, names, known)) not in self._planes:
            placed = self.placer.placed(task, known, names)
            self._planes[key] = Plane(task, names, self._traits[task], placed)
        return self._planes[key]


def _plane_key(task: Task, names: tuple[str, ...], known: Known | None) -> Hashable:
    model = (known.learner, known.labels) if known and follows_model(task, names) else None
    return task, names, model


def _axes(setup: Setup, task: Task, view: View, blind: bool) -> tuple[str, ...]:
    """The view's axes, or else those that zones are cut along, or else the task's first two."""
    named = _if_on_offer(task, blind, view.axes) or _if_on_offer(task, blind, setup.plane)
    return named or task.space.names[:2]


def _if_on_offer(task: Task, blind: bool, axes: tuple[str, ...]) -> tuple[str, ...]:
    offered = axes_for(task, blind) if axes else {}
    return axes if all(offered.get(name) == "" for name in axes) else ()


def _model(step: Step, plane: Plane, tint: str) -> tuple[WeightsAt | None, Floats | None]:
    """The global model as a function of pool items, and its exact weights on all, if need be."""
    task, learner, labels = plane.task, step.known.learner, step.known.labels
    is_large = task.pool.size > _LARGE_POOL and isinstance(learner.model, Parzen)
    if is_large and tint != "errors" and not follows_model(task, plane.names):
        predict = learner.fitted(labels)
        return lambda items: predict(task.pool[items]), None
    if (weights := learner.display_weights(labels)) is None:
        return None, None
    return lambda items: weights[:, items], weights


def _projected(step: Step, plane: Plane) -> Cells:
    """The zones' rectangles, if every cut has to be along a shown axis; and the cuts that are."""
    if not step.partition:
        return Cells({}, {})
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
        return Cells({}, lines)
    boxes = {ROOT: plane.extent}
    for id, (axis, value) in lines.items():
        cut, (left, right, bottom, top) = step.partition.cuts[id], boxes[id]
        boxes[cut.left] = (left, right, bottom, value) if axis else (left, value, bottom, top)
        boxes[cut.right] = (left, right, value, top) if axis else (value, right, bottom, top)
    return Cells(boxes, lines)
