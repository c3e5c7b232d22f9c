"""Painting a data set by hand."""

import math

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QMouseEvent, QPainter
from PySide6.QtWidgets import QDialog, QWidget

from alcurio_gui.data.painted import BRUSH, CLASSES, MOST_DABS, sprayed, stroke_text
from alcurio_gui.readers.source import Source
from alcurio_gui.ui.plots.drawing import LegendEntry
from alcurio_gui.ui.plots.markers import stamp
from alcurio_gui.ui.plots.plot import Plot
from alcurio_gui.ui.theme import LIGHT
from alcurio_gui.ui.widgets.basics import Tabs, allow, button, label
from alcurio_gui.ui.widgets.layouts import column, holding, row


class Canvas(Plot):
    changed = Signal()

    def __init__(self, strokes: tuple[str, ...]) -> None:
        super().__init__("Canvas")
        self.strokes = list(strokes)
        self.brush = 0
        self._points: list[tuple[float, float]] = []
        self.show_range((-2, 2), (-2, 2))
        self.annotate("x", "y", [LegendEntry(name, label=k) for k, name in enumerate(CLASSES)])
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.changed.connect(self.viewport().update)

    def draw(self, painter: QPainter) -> None:
        self.draw_grid(painter)
        items, labels = sprayed(self.strokes)
        for each in np.unique(labels).tolist():
            points = self.pixels(*items[labels == each].T)
            stamp(painter, points, each, self.theme, 7, self.devicePixelRatioF())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._points = []
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        is_full = sum(stroke.count(",") for stroke in self.strokes) >= MOST_DABS
        if is_full or not (event.buttons() and self.area.contains(event.position())):
            return
        at = self.from_pixels.map(event.position())
        point = at.x(), at.y()
        if self._points and math.dist(point, self._points[-1]) < BRUSH:
            return
        stroke = stroke_text(CLASSES[self.brush], [*self._points, point])
        if self._points:  # The stroke that is being drawn has grown.
            self.strokes.pop()
        self.strokes.append(stroke)
        self._points.append(point)
        self.changed.emit()

    def undo(self) -> None:
        self.strokes, self._points = self.strokes[:-1], []
        self.changed.emit()

    def wipe(self) -> None:
        self.strokes = []
        self.undo()


class PaintDialog(QDialog):
    chosen = Signal(Source)
    left = Signal(list)  # the strokes, however the dialog ended

    def __init__(self, parent: QWidget, strokes: tuple[str, ...]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Paint your own data")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.canvas = Canvas(strokes)
        self.canvas.set_theme(getattr(parent, "theme", LIGHT))
        self.brushes = Tabs(
            {name: f"Paint class {name} ({k})." for k, name in enumerate(CLASSES, 1)}, ""
        )
        for k, each in enumerate(self.brushes.buttons, 1):
            each.setShortcut(QKeySequence(str(k)))
        self.undo = button("Undo", "Take back the last stroke (Ctrl+Z).", self.canvas.undo)
        self.undo.setShortcut(QKeySequence.StandardKey.Undo)
        wipe = button("Clear", "Start again.", self.canvas.wipe)
        self.ok = button("Use this data", "Run on what you have painted.", self._accept, "primary")
        tools = row(label("Drag to paint class", "muted"), self.brushes, None, self.undo, wipe)
        footer = row(None, button("Cancel", "Keep the data that is open.", self.reject), self.ok)
        self.setLayout(
            column(tools, holding(column(self.canvas, margins=6), "card"), footer, margins=14)
        )
        self.resize(700, 660)
        self.brushes.picked.connect(self._pick_brush)
        self.canvas.changed.connect(self._check)
        self._check()

    def done(self, result: int, /) -> None:
        self.left.emit(self.canvas.strokes)
        super().done(result)

    def _pick_brush(self, brush: int) -> None:
        self.canvas.brush = brush

    def _check(self) -> None:
        classes = {stroke.split()[0] for stroke in self.canvas.strokes}
        allow(self.ok, "Paint at least two classes." if len(classes) < 2 else "")

    def _accept(self) -> None:
        self.chosen.emit(Source("painted", paint=tuple(self.canvas.strokes)))
        self.accept()
