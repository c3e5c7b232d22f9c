"""What the map shows of a step, as numbers that only lack colours."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np
from cachetools import LRUCache

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.dataset import UNLABELLED
from alcurio_gui.data.task import Task
from alcurio_gui.learn.logspace import probabilities
from alcurio_gui.learn.metrics import leader
from alcurio_gui.learn.parzen import Parzen
from alcurio_gui.phrases import counted
from alcurio_gui.presenters.axes import Placer, axes_for, follows_model
from alcurio_gui.presenters.cells import Box, Cells
from alcurio_gui.presenters.explain import condition, in_units
from alcurio_gui.presenters.plane import Lines, Plane
from alcurio_gui.presenters.step import Step
from alcurio_gui.presenters.surface import Surface, SurfaceMaker, decisive, sub_models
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

WeightsAt = Callable[[list[int] | slice], Floats]  # from pool items to (classes, those items)
_LARGE_POOL = 40_000  # values. Past this, a Parzen window is asked only about the items needed.
_SLOW_TINTS = "utility", "model", "sub-model", "errors"


@dataclass(frozen=True, eq=False)
class Scene:
    """One map."""

    step: Step
    plane: Plane
    layout: str  # projection or unfolded
    points: Floats  # (2, pool items): where each is drawn
    tint: str
    key: Key
    blind: bool
    dots: Shade  # each pool item
    standouts: Ints  # the few that a crowd must not hide: errors, or those of a rare class
    zone_shade: Shade | None  # by zone id
    zone_of: Ints | None  # each pool item's zone
    boxes: dict[int, Box]  # by zone id; empty on a projection where zones overlap
    cut_lines: dict[int, tuple[int, float]]  # by the id that was cut: the axis and the value
    surface: Surface | None = None
    weights_at: WeightsAt | None = None  # the global model's, unless it is hidden or not fitted

    @cached_property
    def weights(self) -> Floats | None:
        """The global model's, of shape (classes, pool items)."""
        return self.weights_at(slice(None)) if self.weights_at else None

    @property
    def task(self) -> Task:
        return self.plane.task

    @property
    def is_unfolded(self) -> bool:
        return self.layout == "unfolded"

    @property
    def truth(self) -> Lines:
        """A made-up problem's true boundary, if the axes are its features."""
        truth, names = self.task.dataset.truth, self.task.dataset.feature_names
        if not truth or self.is_unfolded or set(self.plane.names) != set(names):
            return []
        points = truth.boundary[:, list(map(names.index, self.plane.names))]
        lines = np.split(points, np.flatnonzero(np.isnan(points[:, 0])) + 1)
        return [line[:-1] for line in lines if len(line)]

    def rule(self, zone: int) -> str:
        """The rule of a zone's cut, in its feature's own units."""
        assert self.step.partition
        place = self.step.partition.cuts[zone].place
        return condition(self.step.setup, self.task, place, "≤", digits=3)

    def rules_to(self, zone: int, most: int = 4) -> list[str]:
        """The last few conditions that a zone's items meet, the newest last."""
        rules: list[str] = []
        for id, cut in reversed([*self.step.partition.cuts.items()] if self.step.partition else []):
            if zone in (cut.left, cut.right):
                sign, zone = "≤" if zone == cut.left else ">", id
                rules.insert(0, condition(self.step.setup, self.task, cut.place, sign))
        if len(rules) <= most:
            return rules
        return [f"{len(rules) - most + 1} earlier rules", *rules[1 - most :]]

    def traits(self, zone: int) -> list[str]:
        """What sets a zone apart from the pool, such as ["louder", "higher pitch"]."""
        found = self.step.partition.zone(zone) if self.step.partition else None
        if not found:
            return []
        emotion = [] if self.blind else self.plane.traits.emotion(found.members)
        return [*emotion, *self.plane.traits.of_zone(found.members)][:3]

    def about_zone(self, zone: int) -> list[str]:
        """A zone's name, its size and what sets it apart; nothing if there is no such zone."""
        if not (self.step.partition and (found := self.step.partition.zone(zone))):
            return []
        size = f"{counted(len(found.members), 'item')}, {len(found.labelled):,} labelled"
        if zone in self.step.partition.cuts:
            size += " when it was cut"
        usual = "the whole pool" if zone == ROOT else "much like the whole pool"
        return [f"Zone {zone}", ", ".join(self.traits(zone)) or usual, size]

    def about(self, item: int) -> list[str]:
        """A few lines on one item."""
        step, classes = self.step, self.task.classes
        lines = ["An item" if self.blind else f"Item {self.task.id(item)}"]
        if self.zone_of is not None:
            lines.append(": ".join(self.about_zone(int(self.zone_of[item]))[:2]))
        if self.weights_at:
            predicted = probabilities(self.weights_at([item]))[:, 0]
            lines.append(f"P({classes[predicted.argmax()]}) = {predicted.max():.3f}")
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
            predicted = probabilities(self.weights)
            columns |= {f"p_{name}": row for name, row in zip(task.classes, predicted, strict=True)}
            columns["utility"] = step.utility
        if self.is_unfolded:
            columns |= zip(("unfolded_x", "unfolded_y"), self.points, strict=True)
        return {name: column for name, column in columns.items() if column is not None}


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
            key, dots = Key(Coding.AMOUNT, "Utility", ("low", "high")), by_rank(step.utility)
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
    if (weights := learner.glimpse(labels)) is None:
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
