"""Explore's "Run until": finding the step at which something happens."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from alcurio_gui.data.task import Task
from alcurio_gui.presenters.step import Stage
from alcurio_gui.sampling.simulation import Simulation

DROP = 0.002  # The least fall in AUC, from one batch to the next, that counts as a drop.


def find_item(task: Task, id: str) -> int | None:
    """The pool item that has an id. `Task.item` would first index them all, for a second or so."""
    items = np.flatnonzero((task.dataset.ids == id)[task.rows])
    return int(items[0]) if len(items) else None


@dataclass(frozen=True)
class Search:
    """For the next `cut` or `drop`, or the next question in a `zone` or about an `item`."""

    goal: str
    after: int  # the number of labels from which to look
    zone: int
    item: str

    def find(
        self, simulation: Simulation, reach: Callable[[int], int]
    ) -> tuple[dict[str, Any], str]:
        """The changes to the view that show it, and a notice. An item may be in the past.

        `reach` takes the simulation to a number of labels, and returns the number that it got to.
        """
        first = 0 if self.goal == "item" else self.after + 1
        wanted = self._wanted_items(simulation)
        for labels in range(first, simulation.run.budget + 1):
            if reach(labels) < labels:
                break
            if found := self._at(simulation, labels, wanted):
                return {"labels": labels, **found[0]}, found[1]
        missing = {
            "cut": "No zone is cut",
            "drop": f"The AUC never drops by {DROP}",
            "zone": f"Nothing more is asked in zone {self.zone}",
            "item": "That item is not asked",
        }
        return {}, f"{missing[self.goal]} before the run ends."

    def _wanted_items(self, simulation: Simulation) -> set[int | None]:
        if self.goal == "zone":
            batch = simulation.run.batch_at(self.after)
            partition = (batch.known if batch else simulation.run.known()).partition
            zone = partition.zone(self.zone) if partition else None
            return set(zone.members.tolist()) if zone else set()
        return {find_item(simulation.task, self.item)} if self.goal == "item" else set()

    def _at(
        self, simulation: Simulation, labels: int, wanted: set[int | None]
    ) -> tuple[dict[str, Any], str] | None:
        batch = simulation.run.batch_at(labels)
        if batch and batch.questions[labels - batch.start].item in wanted:
            return {"stage": Stage.DRAW.value}, ""
        last = simulation.run.batch_at(labels - 1) if labels else None
        if not last or last.end != labels:
            return None
        if self.goal == "cut" and last.cuts:
            return {"stage": Stage.CUT.value, "zone": 0}, ""
        if self.goal == "drop" and labels in simulation.positions[1:]:
            k = simulation.positions.index(labels)
            before, after = simulation.aucs[k - 1 : k + 1]
            if before - after >= DROP:
                notice = f"The AUC drops from {before:.4f} to {after:.4f}."
                return {"stage": Stage.TRAIN.value}, notice
        return None
