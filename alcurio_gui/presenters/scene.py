"""A scene: the map of one step, as places and colour codes that a view only has to paint."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.task import Task
from alcurio_gui.learn.logspace import probabilities
from alcurio_gui.phrases import counted
from alcurio_gui.presenters.cells import Box
from alcurio_gui.presenters.explain import condition
from alcurio_gui.presenters.plane import Lines, Plane
from alcurio_gui.presenters.step import Step
from alcurio_gui.presenters.surface import Surface
from alcurio_gui.presenters.tints import (
    Key,
    Shade,
)
from alcurio_gui.sampling.zones import ROOT

WeightsAt = Callable[[list[int] | slice], Floats]  # from pool items to (classes, those items)


@dataclass(frozen=True, eq=False)
class Scene:
    """A step laid out on a plane. A frame has one scene for each run that is on show."""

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
