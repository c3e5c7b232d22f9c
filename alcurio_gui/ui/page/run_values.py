"""A run as JSON values for a web page.

A *moment* is what the window would show at one position of the run: its maps, its sentence and its
ranking. The keys are those that the scripts in resources/page read.
"""

import json
import math
import sys
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from cachetools import LRUCache

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.phrases import counted
from alcurio_gui.presenters.controller import Controller
from alcurio_gui.presenters.explain import Narrator, why_chosen
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.illustrations import mistakes
from alcurio_gui.presenters.plane import Lines
from alcurio_gui.presenters.scene import Scene
from alcurio_gui.presenters.step import Stage
from alcurio_gui.presenters.tints import Coding, score_range
from alcurio_gui.presenters.web_page import AnonymousNarrator, WebPage
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.sampling.measures import MEASURES, how_often_right
from alcurio_gui.sampling.picks import Best
from alcurio_gui.sampling.simulation import Lane
from alcurio_gui.sampling.strategy import UtilityStrategy, ZoneStrategy
from alcurio_gui.ui.plots import map_notes
from alcurio_gui.ui.plots.map_items import has_crosses
from alcurio_gui.ui.plots.plot import round_numbers

MOST_DOTS = 4_000  # of the pool, and as many again of the labelled items
SIDE = 1_000  # Places on a map are whole numbers from 0 to this.
_MOST_ROWS = 12
_MOST_CURVE_POINTS = 600
_COARSER = 3  # A surface keeps every third cell, and a line every third point.

Values = dict[str, Any]


@dataclass(frozen=True)
class Shared:
    """A value that many moments may have in common, and that a page holds once."""

    text: str  # as JSON

    @classmethod
    def of(cls, value: object) -> "Shared":
        plain = value.tolist() if isinstance(value, np.ndarray) else value
        return cls(sys.intern(json.dumps(plain, separators=(",", ":"), allow_nan=False)))


class RunValues:
    """Runs a bookmark's set-up to its end, and then gives the values of any moment of it."""

    def __init__(self, controller: Controller, bookmark: Bookmark, page: WebPage) -> None:
        """Several runs may share the controller, and so its tasks and its random baselines."""
        self._controller, self._bookmark, self._page = controller, bookmark, page
        self._places: LRUCache[Hashable, Values] = LRUCache(2)
        self.last = self._frame(labels=bookmark.setup.budget)
        if self.last.problem:
            raise self.last.problem
        self.task, labelled = self.last.scene.task, self.last.step.labelled
        self._marked = _sample(len(labelled))  # the positions whose labels are drawn
        self.items = np.union1d(_sample(len(self.task.pool)), labelled[self._marked])

    def whole(self) -> Values:
        """What holds for the whole run. A dot's number is its place in `items`."""
        frame, step, task = self.last, self.last.step, self.task
        marked = self.items.searchsorted(step.labelled[self._marked])
        wrong = np.intersect1d(mistakes(frame.scene), step.labelled[self._marked])
        return {
            "classes": Shared.of(task.classes),
            "marks": np.stack([self._marked, marked, step.answers[self._marked]], 1).tolist(),
            "mistakes": self.items.searchsorted(wrong).tolist(),
            "ids": Shared.of(list(map(task.id, self.items))) if self._page.with_ids else None,
            "cuts": [labels for labels, _ in frame.cuts][:_MOST_CURVE_POINTS],
            "measure": MEASURES[frame.view.measure],
            "curve": self._curve(frame.lanes[0]),
            "baseline": self._curve(frame.baseline) if frame.baseline else None,
            "sampled": self._note_on_sampling(),
        }

    def moment(self, labels: int, stage: str = "b") -> Values:
        """What the window shows at one position, in each layout."""
        frame = self._frame(labels=labels, stage=stage, layout="projection")
        step, scene = frame.step, frame.scene
        maps = {"projection": self._map(frame)}
        if step.partition:
            maps["unfolded"] = self._map(self._frame(labels=labels, stage=stage, layout="unfolded"))
        narrator = (Narrator if self._page.with_ids else AnonymousNarrator)(step, self.task)
        reason = narrator.sentence(Stage.CHOOSE) if step.is_asking else ""
        scores = frame.lanes[0].scores_at(step.known.labels)
        right = how_often_right(scores["accuracy"], scores["balanced_accuracy"]) if scores else []
        asked = step.question.item if step.is_asking and step.question else -1
        return {
            "labels": step.labels,
            "learnt": step.known.labels,
            "sentence": f"{reason} {narrator.sentence()}".strip(),
            "score": _reading(frame, frame.lanes[0]),
            "baseline": _reading(frame, frame.baseline),
            "right": ", ".join(right),
            "ranking": self._ranking(frame),
            "key": Shared.of([scene.key.coding.name, scene.key.title, *scene.key.ends]),
            "crosses": has_crosses(scene),
            "asked": int(self.items.searchsorted(asked)) if asked in self.items else None,
            "zones": self._zones(scene),
            "maps": maps,
        }

    def _frame(self, **view: Any) -> Frame:
        self._controller.go(self._bookmark)
        self._controller.look(**view)
        return self._controller.frame()

    def _zones(self, scene: Scene) -> Values | None:
        step = scene.step
        if not step.partition or scene.zone_of is None:
            return None
        return {
            "count": counted(len(step.partition.zones), "zone"),
            "chosen": step.zone,
            "lit": step.partition.leaves(step.zone) if step.zone else [],
            "why": why_chosen(step),
            "ofDots": Shared.of(scene.zone_of[self.items]),
            "codes": Shared.of(scene.zone_shade.codes) if scene.zone_shade else None,
        }

    def _map(self, frame: Frame) -> Values:
        scene, step = frame.scene, frame.step
        ringed = [step.question.item] if step.is_asking and step.question else []
        if step.is_asking and isinstance(step.question, Best):
            ringed += [item for item, _ in step.question.runners_up]
        has_codes = scene.dots.coding is not Coding.PLAIN and not scene.zone_shade
        values = self._placed(scene) | {
            "rings": _places(scene, scene.points[:, ringed].T).tolist(),
            "codes": Shared.of(scene.dots.codes[self.items]) if has_codes else None,
            "caption": Shared.of(map_notes.caption(frame, 0, False)),
        }
        if scene.is_unfolded:
            return values
        return values | {
            "boundary": Shared.of(_lines(scene, scene.surface.boundary if scene.surface else [])),
            "surface": Shared.of(_surface(scene)),
        }

    def _placed(self, scene: Scene) -> Values:
        """What stays where it is until the next cut, or until the axes move."""
        plane, partition = scene.plane, scene.step.partition
        key = plane, scene.layout, tuple(partition.cuts) if partition else None
        if key not in self._places:
            values: Values = {
                "points": Shared.of(_places(scene, scene.points[:, self.items].T)),
                "cells": Shared.of(_cells(scene)) if scene.boxes else None,
            }
            if not scene.is_unfolded:
                left_out = plane.left_out[:, _sample(plane.left_out.shape[1])]
                values |= {
                    "axes": Shared.of([_axis(scene, axis) for axis in (0, 1)]),
                    "aspect": plane.aspect,
                    "leftOut": Shared.of(_places(scene, left_out.T)),
                    "truth": Shared.of(_lines(scene, scene.truth)),
                }
            self._places[key] = values
        return self._places[key]

    def _ranking(self, frame: Frame) -> Values:
        """Rows of a name, a score in words, and each term's start and length along the bar."""
        step, strategy = frame.step, frame.step.policy.strategy
        if isinstance(best := step.question, Best) and isinstance(strategy, UtilityStrategy):
            rows: list[list[object]] = []
            for place, (item, utility) in enumerate([(best.item, best.utility), *best.runners_up]):
                anonymous = f"Runner-up {place}" if place else "The choice"
                name = self.task.id(item) if self._page.with_ids else anonymous
                rows.append([name, strategy.describe(utility), []])
            return {"terms": [], "rows": rows, "wins": True, "note": ""}
        if not (step.standings and isinstance(strategy, ZoneStrategy)):
            return {"terms": [], "rows": [], "wins": False, "note": "Nothing is ranked here."}
        (low, high), rows = score_range(step), []
        for zone, _, terms, score, _ in step.standings[:_MOST_ROWS]:
            if math.isfinite(score):
                ends = (np.cumsum([0, *terms]) - low) / (high - low) * 100
                bars = np.stack([np.minimum(ends[:-1], ends[1:]), abs(np.diff(ends))], 1)
                rows.append([f"Zone {zone.id}", f"{score:.3f}", bars.round().astype(int).tolist()])
            else:
                rows.append([f"Zone {zone.id}", "new" if score > 0 else "used up", []])
        rest = len(step.standings) - len(rows)
        return {
            "terms": Shared.of(strategy.term_names),
            "rows": rows,
            "wins": step.standings[0].zone.id == step.zone,
            "note": f"and {counted(rest, 'more zone')}" if rest else "",
        }

    def _curve(self, lane: Lane) -> Shared:
        kept = spread(len(lane.labels), _MOST_CURVE_POINTS)
        scores = lane.curves[self.last.view.measure][kept].round(4)
        return Shared.of(np.stack([lane.labels[kept], scores], 1)[np.isfinite(scores)])

    def _note_on_sampling(self) -> str:
        pool, labels = len(self.task.pool), self.last.step.labels
        if len(self.items) == pool and len(self._marked) == labels:
            return ""
        drawn = f"The map draws a sample of {len(self.items):,} of the pool's {pool:,} items"
        if len(self._marked) < labels:
            drawn += f", and {len(self._marked):,} of the {labels:,} labels"
        return f"{drawn}. The numbers come from all of them."


def spread(count: int, most: int) -> Ints:
    """Up to `most` evenly spaced numbers below `count`, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def _sample(count: int) -> Ints:
    """Up to MOST_DOTS numbers below `count`, in order. They are random, but always the same."""
    rng = np.random.default_rng(0)
    return np.sort(rng.choice(count, min(count, MOST_DOTS), replace=False))


def _reading(frame: Frame, lane: Lane | None) -> str:
    """A curve's value at the frame's position."""
    scores, measure = lane.scores_at(frame.step.known.labels) if lane else {}, frame.view.measure
    return format(scores[measure], ".0f" if measure == "found" else ".3f") if scores else ""


def _places(scene: Scene, points: Floats) -> Ints:
    """Points of shape (points, 2) in the map's units, as x, y, x, y… from 0 to SIDE."""
    if not scene.is_unfolded:
        points = (points - scene.plane.low) / (scene.plane.high - scene.plane.low)
    return np.asarray((points.clip(-1, 2) * SIDE).round(), np.intp).ravel()


def _lines(scene: Scene, lines: Lines) -> list[list[int]]:
    """Each line as its first place, and then the moves from place to place, which pack well."""
    coarse = (line[spread(len(line), len(line) // _COARSER + 4)] for line in lines)
    places = (_places(scene, line).reshape(-1, 2) for line in coarse)
    return [np.diff(each, axis=0, prepend=0).ravel().tolist() for each in places]


def _axis(scene: Scene, axis: int) -> Values:
    low, high = float(scene.plane.low[axis]), float(scene.plane.high[axis])
    numbers = round_numbers(low, high, most=6).items()
    ticks = [[round((value - low) / (high - low) * SIDE), text] for value, text in numbers]
    return {"title": scene.plane.titles[axis], "ticks": ticks}


def _cells(scene: Scene) -> list[Values]:
    """Each zone's left, bottom, right and top; if it has been cut, the line and its rule."""
    partition, cells = scene.step.partition, []
    assert partition

    def corners(id: int) -> list[int]:
        places = _places(scene, np.reshape(scene.boxes[id], (2, 2)).T)
        return [int(place) for place in places.clip(0, SIDE)]

    for id in scene.boxes:
        cell: Values = {"id": id, "box": corners(id)}
        if cut := partition.cuts.get(id):
            cell["line"] = corners(cut.right)[:2] + corners(cut.left)[2:]
            cell["rule"] = scene.rule(id) if scene.is_unfolded else ""
        elif not scene.plane.is_whole:
            cell["traits"] = ", ".join(scene.traits(id))
        cells.append(cell)
    return cells


def _surface(scene: Scene) -> Values | None:
    """The colours behind the dots: square grids of codes and of strengths in tenths, bottom up."""
    if not (scene.surface and scene.surface.shade):
        return None
    kept = np.s_[_COARSER // 2 :: _COARSER, _COARSER // 2 :: _COARSER]
    codes, strength = scene.surface.shade.codes[kept], scene.surface.strength
    tenths = np.full(codes.shape, 10) if strength is None else (strength[kept] * 10).round()
    return {"codes": codes.ravel().tolist(), "tenths": tenths.astype(int).ravel().tolist()}
