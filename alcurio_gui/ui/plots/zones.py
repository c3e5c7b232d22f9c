"""The zones as a ranking and as a tree."""

import math

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from alcurio_gui.arrays import Columns
from alcurio_gui.presenters.explain import condition
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.scene import Scene
from alcurio_gui.presenters.tints import score_range
from alcurio_gui.sampling.picks import Best
from alcurio_gui.sampling.strategy import UtilityStrategy, ZoneStrategy
from alcurio_gui.ui.plots import drawing
from alcurio_gui.ui.plots.drawing import RIGHT, pen, write
from alcurio_gui.ui.plots.sketch import NOTHING, Rows
from alcurio_gui.ui.theme import Theme


class Ranking(Rows):
    """The zones by score, each bar split into its terms; or else the best items by utility."""

    def __init__(self) -> None:
        super().__init__("Ranking")
        self.lists_items = False
        self.hint = " "

    def show_frame(self, frame: Frame) -> None:
        self._frame, step = frame, frame.step
        self.lists_items = isinstance(step.question, Best)
        self.hint = ""
        if isinstance(best := step.question, Best):
            self._items = [(best.item, best.utility), *best.runners_up]
            self.hint = "The scores are hidden while you answer." if frame.scene.blind else ""
            selected = NOTHING if frame.item is None else frame.item
            self.show_rows([item for item, _ in self._items], selected)
            return
        if not step.standings:
            ranks = isinstance(step.policy.strategy, UtilityStrategy)
            self.hint = "Nothing is ranked at this step." if ranks else _no_zones(frame)
        self._range = score_range(step)
        self.show_rows([each.zone.id for each in step.standings], frame.view.zone)

    def table(self) -> Columns:
        step, task = self._frame.step, self._frame.scene.task
        if self.lists_items:
            return {"id": list(map(task.id, self.parts)), "utility": [u for _, u in self._items]}
        return _zone_table(self._frame, self.parts) | {"score": [s.score for s in step.standings]}

    def draw_heading(self, painter: QPainter, box: QRectF) -> None:
        strategy, theme = self._frame.step.policy.strategy, self.theme
        if not isinstance(strategy, ZoneStrategy) or self.lists_items:
            write(painter, box, "The choice and its runners-up", theme.muted)
            return
        for name, colour in zip(strategy.term_names, self._colours(), strict=False):
            drawing.fill(painter, QRectF(box.left(), box.center().y() - 4, 8, 8), colour, 2)
            write(painter, box.adjusted(13, 0, 0, 0), name, theme.muted)
            box.setLeft(box.left() + drawing.text_width(name) + 25)

    def draw_row(self, painter: QPainter, box: QRectF, row: int) -> None:
        step, theme = self._frame.step, self.theme
        if self.lists_items and isinstance(strategy := step.policy.strategy, UtilityStrategy):
            item, utility = self._items[row]
            text = strategy.describe(utility)
            write(painter, box, text, theme.muted, RIGHT)
            box.setRight(box.right() - drawing.text_width(text) - 8)
            write(painter, box, self._frame.scene.task.id(item), theme.text, bold=not row)
            return
        zone, _, terms, score, _ = step.standings[row]
        wins = zone.id == step.zone
        write(painter, box, f"Zone {zone.id}", theme.text if wins else theme.muted, bold=wins)
        text = f"{score:.3f}" if math.isfinite(score) else "new" if score > 0 else "used up"
        write(painter, box, text, theme.text if wins else theme.muted, RIGHT, bold=wins)
        track = box.adjusted(66, 6, -50, -6)
        low, high = self._range
        scale = track.width() / (high - low)
        x = track.left() - low * scale
        for term, colour in zip(terms, self._colours(), strict=False):
            if math.isfinite(score):
                bar = QRectF(x, track.top(), term * scale, track.height())
                painter.fillRect(bar.normalized(), QColor(colour))
                x += term * scale

    def _colours(self) -> tuple[str, ...]:
        return self.theme.accent, self.theme.second, self.theme.faint


class ZoneTree(Rows):
    """Every zone under the one that it was cut from, with the condition that parts them."""

    def __init__(self) -> None:
        super().__init__("Zone tree")
        self.hint = " "

    def show_frame(self, frame: Frame) -> None:
        self._frame, partition = frame, frame.step.partition
        self.hint = "" if partition else _no_zones(frame)
        self._nodes = list(partition.walk()) if partition else []
        self._depth = max([1, *(depth for _, _, depth in self._nodes)])
        self.show_rows([id for id, _, _ in self._nodes], frame.view.zone)

    def table(self) -> Columns:
        return _zone_table(self._frame, self.parts) | {
            "parent": [parent or None for _, parent, _ in self._nodes],
            "condition": [self._condition(id, parent) for id, parent, _ in self._nodes],
        }

    def draw_heading(self, painter: QPainter, box: QRectF) -> None:
        write(painter, box, "Zone", self.theme.muted)
        write(painter, box, "labels / items", self.theme.muted, RIGHT)

    def draw_row(self, painter: QPainter, box: QRectF, row: int) -> None:
        (id, parent, depth), scene, theme = self._nodes[row], self._frame.scene, self.theme
        partition = scene.step.partition
        assert partition
        indent = min(11, box.width() / 4 / self._depth)
        painter.setPen(pen(theme.line))
        for level in range(depth):
            x = box.left() + level * indent + 4.5
            painter.drawLine(QPointF(x, box.top()), QPointF(x, box.bottom()))
        box.setLeft(box.left() + depth * indent)
        swatch = QRectF(box.left(), box.center().y() - 4.5, 9, 9)
        if zone := partition.zones.get(id):
            drawing.fill(painter, swatch, _tint(scene, id, theme), 2)
            counts = f"{len(zone.labelled):,} / {len(zone.members):,}"
            write(painter, box, counts, theme.muted, RIGHT)
            box.setRight(box.right() - drawing.text_width(counts) - 6)
        else:
            drawing.fill(painter, swatch.adjusted(2.5, 2.5, -2.5, -2.5), theme.faint, 2)
        colour = theme.text if zone else theme.muted
        text = f"{id}   {self._condition(id, parent)}"
        write(painter, box.adjusted(14, 0, 0, 0), text, colour, bold=id == scene.step.zone)

    def _condition(self, id: int, parent: int) -> str:
        step = self._frame.step
        if not (parent and step.partition):
            return "the whole pool"
        cut = step.partition.cuts[parent]
        return condition(
            step.setup, self._frame.scene.task, cut.place, "≤" if id == cut.left else ">"
        )


def _tint(scene: Scene, id: int, theme: Theme) -> QColor:
    if shade := scene.zone_shade:
        return theme.colour(shade.coding, int(shade.codes[id]), "dot")
    return QColor(theme.faint)


def _no_zones(frame: Frame) -> str:
    return f"{frame.step.policy.strategy.name} makes no zones. Choose curiosity to see some."


def _zone_table(frame: Frame, ids: list[int]) -> Columns:
    partition = frame.step.partition
    zones = [zone for id in ids if partition and (zone := partition.zone(id))]
    return {
        "zone": ids,
        "items": [len(zone.members) for zone in zones],
        "labels": [len(zone.labelled) for zone in zones],
        "mix_rate": [zone.mix_rate for zone in zones],
        "density": [zone.density() for zone in zones],
    }
