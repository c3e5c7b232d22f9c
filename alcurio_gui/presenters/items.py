"""Sorting, filtering and searching the pool for the items table, on the viewer's thread."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
from cachetools import LRUCache

from alcurio_gui.arrays import Bools, Floats, Ints
from alcurio_gui.data.dataset import UNLABELLED
from alcurio_gui.data.task import Task
from alcurio_gui.labelling.session import Session
from alcurio_gui.presenters.drafts import is_near
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.item_columns import (
    ClassColumn,
    Column,
    DataColumns,
    NumberColumn,
    columns_of,
)
from alcurio_gui.presenters.lasso import enclosed
from alcurio_gui.presenters.likeness import distances_from
from alcurio_gui.presenters.listing import NOT_LISTED, Confusion, Listing, Selection
from alcurio_gui.presenters.scene import Scene
from alcurio_gui.presenters.searches import find_item
from alcurio_gui.presenters.step import Step

NEIGHBOURS = 50  # that "more like this" lists
MOST_CONFUSED = 20  # classes in a confusion matrix


class Lister:
    """Keeps the user's selection, and makes each frame's listing. It only ever reads the run."""

    def __init__(self, session: Session) -> None:
        self.is_open = self.is_busy = False
        self.selection = self._listed = Selection()
        self.session = session
        self._was_blind = False
        self._step: Step | None = None  # of the table on show
        self._undrafted: Frame | None = None  # one that waits for the model's columns
        self._data: DataColumns | None = None
        self._columns: tuple[Hashable, dict[str, Column]] | None = None
        self._latest: tuple[Hashable, Listing] | None = None
        self._orders: LRUCache[tuple[Column, bool, bool], Ints] = LRUCache(2)
        self._distances: LRUCache[tuple[Task, int], Column] = LRUCache(1)

    def open(self, is_open: bool) -> None:
        self.is_open, self._step = is_open, None

    def select(self, **changes: Any) -> None:
        self.selection = replace(self.selection, **changes)

    def clear(self) -> None:
        """Drop every filter, and keep the order."""
        self.selection = Selection(sort=self.selection.sort, descending=self.selection.descending)

    def stop(self) -> None:
        """Give up on a selection that is taking long, and go back to the last one listed."""
        self.selection = self._listed

    def lasso(self, scene: Scene, loop: Floats) -> None:
        """List the items within a loop (2, corners) on a map. An empty loop drops the filter."""
        rows = scene.task.rows[enclosed(scene.points, loop)]
        self.select(lasso=rows if len(rows) else None, like=None)

    def like(self, row: int) -> None:
        """List the nearest to an item, wherever they lie and whatever their class."""
        group = self.selection.group
        self.selection = Selection(group=group, like=row, sort="distance")

    def add_listing(self, frame: Frame) -> Frame:
        """The frame with its listing, while the table is open."""
        if frame.scene.blind and not self._was_blind:
            # It may have been made from what must now be hidden.
            self.selection = self._listed = Selection()
        self._was_blind = frame.scene.blind
        if not self.is_open:
            return frame
        self.is_busy = True
        try:
            listing = self._listing_of(frame)
        finally:
            self.is_busy, self._undrafted = False, None
        self._listed = self.selection
        return replace(frame, listing=listing)

    def draft(self) -> Frame | None:
        """While `add_listing` waits for the model's columns, the frame with a table of the others.

        It is None if the table on show is of a nearby step, as that one can wait.
        """
        frame, self._undrafted = self._undrafted, None
        if not frame:
            return None
        columns = self._columns_of(frame, with_model=False)
        listing = self._listing(frame.scene, columns, frame.view.zone)
        return replace(frame, listing=listing, is_draft=True)

    def _listing_of(self, frame: Frame) -> Listing:
        with self.session.lock:
            state = self._state(frame)
            if not (self._columns and self._columns[0] == state):
                if not (self._step and is_near(self._step, frame.step)):
                    self._undrafted = frame
                self._columns = state, self._columns_of(frame, with_model=True)
                self._undrafted = None
        self._step = frame.step
        if not (self._latest and self._latest[0] == (state, self.selection, frame.view.zone)):
            listing = self._listing(frame.scene, dict(self._columns[1]), frame.view.zone)
            self._latest = (state, self.selection, frame.view.zone), listing
        return self._latest[1]

    def _columns_of(self, frame: Frame, with_model: bool) -> dict[str, Column]:
        if not (self._data and self._data.task is frame.scene.task):
            self._data = DataColumns(frame.scene.task)
        made = columns_of(frame.scene, self._data, self.session, frame.by_person, with_model)
        return {column.key: column for column in made}

    def _state(self, frame: Frame) -> Hashable:
        """All that the columns depend on."""
        scene, step, known = frame.scene, frame.step, frame.step.known
        answers = tuple((a.revision, len(a.final)) for a in self.session.answers.values())
        cuts = len(step.partition.cuts) if step.partition else None
        run = known.learner, known.labels, step.labels, step.policy.decision, cuts
        return scene.task, scene.blind, frame.by_person, run, answers

    def _listing(self, scene: Scene, columns: dict[str, Column], zone: int) -> Listing:
        task, chosen, filters = scene.task, self.selection, {}
        has, decided = _compared(columns, len(task.classes))
        why_not_wrong = _why_no_confusion(scene, decided)
        if decided is None and chosen.group == "wrong":
            chosen = replace(chosen, group="all")
        if decided is None or not set(chosen.cell or ()) <= set(task.classes):
            chosen = replace(chosen, cell=None)

        is_listed = _searched(columns, chosen.search, len(task.rows))
        if chosen.group == "wrong":
            is_listed &= (has != UNLABELLED) & (has != decided)
        elif chosen.group != "all":
            is_listed &= (_codes(columns["label"]) == UNLABELLED) == (chosen.group == "unlabelled")
        if found := scene.step.partition and scene.step.partition.zone(zone):
            filters["zone"] = f"Zone {zone}"
            is_listed &= _marked(found.members, len(task.rows))
        if chosen.lasso is not None:
            filters["lasso"] = "Lasso"
            is_listed &= _marked(chosen.lasso, len(task.dataset))[task.rows]
        if chosen.like is not None and len(like := np.flatnonzero(task.rows == chosen.like)):
            name, *rest = columns.values()
            filters["like"] = f"Like {name.text(like[0])}"
            distance = self._distance(task, int(like[0]))
            columns = {each.key: each for each in (name, distance, *rest)}
            nearest = self._order(distance, False, scene.blind)
            nearest = nearest[is_listed[nearest] & (nearest != like[0])][:NEIGHBOURS]
            is_listed = _marked(np.append(nearest, like), len(task.rows))

        confusion, cell, classes = None, None, len(task.classes)
        if chosen.cell:
            cell = task.classes.index(chosen.cell[0]), task.classes.index(chosen.cell[1])
            filters["cell"] = " → ".join(chosen.cell)
        if decided is not None and classes <= MOST_CONFUSED:
            cells = (has * classes + decided)[is_listed & (has != UNLABELLED)]
            counts = np.bincount(cells, minlength=classes**2).reshape(classes, classes)
            confusion = Confusion(counts, task.classes, "truth" not in columns, cell)
        if cell:
            is_listed &= (has == cell[0]) & (decided == cell[1])

        if chosen.sort not in columns:
            chosen = replace(chosen, sort="", descending=False)
        order = self._order(columns.get(chosen.sort), chosen.descending, scene.blind)
        items, rows = order[is_listed[order]], np.full(len(task.rows), NOT_LISTED, np.int32)
        rows[items] = np.arange(len(items))
        is_narrowed = chosen.search.strip() or chosen.group != "all" or filters.keys() - {"zone"}
        named = (
            find_item(task, chosen.search.strip()) if chosen.search and not scene.blind else None
        )
        too_many = f"The confusion matrix has room for {MOST_CONFUSED} classes."
        return Listing(
            selection=chosen,
            columns=columns,
            items=items,
            rows=rows,
            named=named if named is not None and is_listed[named] else None,
            lit=is_listed if is_narrowed else None,
            filters=filters,
            confusion=confusion,
            no_confusion="" if confusion else why_not_wrong or too_many,
            why_not_wrong=why_not_wrong,
        )

    def _order(self, column: Column | None, descending: bool, blind: bool) -> Ints:
        """The whole pool by a column, with empty cells last.

        Ties stay in the data's order, or for a blind person in that of the items' random numbers.
        """
        assert self._data
        if column is None:
            if not blind:
                return np.arange(len(self._data.task.rows))
            column = self._data.numbers
        if (key := (column, descending, blind)) not in self._orders:
            keys = -column.sort_keys() if descending else column.sort_keys()
            ties = self._data.numbers.values.argsort() if blind else np.arange(len(keys))
            self._orders[key] = ties[keys[ties].argsort(kind="stable")]
        return self._orders[key]

    def _distance(self, task: Task, item: int) -> Column:
        if (task, item) not in self._distances:
            tip, values = "How unlike the chosen item it is.", distances_from(task, item)
            self._distances[task, item] = NumberColumn("distance", "Distance", tip, values, ".2f")
        return self._distances[task, item]


def _codes(column: Column) -> Ints:
    assert isinstance(column, ClassColumn)
    return column.codes


def _compared(columns: dict[str, Column], classes: int) -> tuple[Ints, Ints | None]:
    """The class that each item has, by the data or else by its answer, and the model's decision."""
    has = _codes(columns.get("truth", columns["label"]))
    decided = _codes(columns["model"]) if "model" in columns else None
    return np.where(has < classes, has, UNLABELLED), decided


def _why_no_confusion(scene: Scene, decided: Ints | None) -> str:
    if scene.blind:
        return "Ids, true labels and the model's opinions are hidden. Choose Reveal to see them."
    return "The model has no predictions yet." if decided is None else ""


def _searched(columns: dict[str, Column], search: str, items: int) -> Bools:
    """The items that have every word, each in any of the columns that are searched."""
    has_all = np.ones(items, bool)
    for word in search.lower().split():
        matches = (column.matches(word) for column in columns.values())
        has_all &= np.logical_or.reduce([each for each in matches if each is not None])
    return has_all


def _marked(places: Ints, length: int) -> Bools:
    is_marked = np.zeros(length, bool)
    is_marked[places] = True
    return is_marked
