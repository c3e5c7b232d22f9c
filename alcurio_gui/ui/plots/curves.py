"""Learning curves."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen

from alcurio_gui.arrays import Columns, Floats
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.sampling.measures import MEASURES
from alcurio_gui.ui.plots import drawing
from alcurio_gui.ui.plots.drawing import LegendEntry, pen, stroke
from alcurio_gui.ui.plots.plot import Plot
from alcurio_gui.ui.theme import BASELINE, Theme, faded

NO_CURVE = -1
SHORT_NAMES = MEASURES | {"balanced_accuracy": "balanced", "found": "found"}


class Curve(NamedTuple):
    title: str
    colour: int
    labels: Floats
    values: Floats
    band: tuple[Floats, Floats] | None = None
    is_trace: bool = False  # drawn faintly, and left out of the legend
    is_current: bool = False
    is_reference: bool = False  # dashed, and out of reach of the pointer
    group: str = ""  # Curves of one group are thin, and share this entry in the legend.
    shade: float = 0  # see `shaded`
    key: int = NO_CURVE  # what a click on it reports


@functools.lru_cache(256)
def shaded(theme: Theme, colour: int, shade: float) -> str:
    """A curve's colour: paler towards a shade of −1, and nearer to the text's towards 1."""
    own, other = QColor(theme.of_curve(colour)), QColor(theme.text if shade > 0 else theme.paper)
    share = abs(shade) * 0.5
    rgb = np.array([[each.red(), each.green(), each.blue()] for each in (own, other)])
    return QColor(*map(round, rgb[0] + share * (rgb[1] - rgb[0]))).name()


class CurvePlot(Plot):
    """Curves against the number of labels, with their values under the pointer."""

    clicked = Signal(int, int, float)  # the number of labels, the nearest curve's key, the value

    def __init__(self) -> None:
        self._curves: Sequence[Curve] = ()
        self._texts = "", "", ""
        self._budget = 1
        self._pointer: QPointF | None = None
        super().__init__("Learning curves")

    def show_curves(
        self, curves: Sequence[Curve], budget: int, x: str, y: str, caption: str = ""
    ) -> None:
        self._curves = [curve for curve in curves if len(curve.labels)]
        self._budget, self._texts = budget, (x, y, caption)
        self.refresh()

    def refresh(self) -> None:
        if self._curves:
            self.show_range((0, self._budget * 1.01), self._value_range())
        listed = {c.group or k: c for k, c in enumerate(self._curves) if not c.is_trace}
        legend = [
            LegendEntry(curve.group or curve.title, line=self._pen(curve), bold=curve.is_current)
            for curve in listed.values()
        ]
        x, y, caption = self._texts
        self.annotate(x, y, legend, caption)

    def table(self) -> Columns:
        columns: Columns = {"curve": [], "labels": [], "value": [], "low": [], "high": []}
        for curve in (each for each in self._curves if not each.is_trace):
            none = [None] * len(curve.labels)
            titles = [curve.title.partition("  ")[0]] * len(none)
            cells = titles, curve.labels.astype(int), curve.values, *(curve.band or (none, none))
            for column, more in zip(columns.values(), cells, strict=True):
                column += np.asarray(more).tolist()
        return columns

    def draw(self, painter: QPainter) -> None:
        if self.hint:
            return
        self.draw_grid(painter)
        painter.setPen(Qt.PenStyle.NoPen)
        strength = min(0.12, 0.3 / max(sum(bool(curve.band) for curve in self._curves), 1))
        for curve in self._curves:
            if curve.band and np.isfinite(curve.band).all():
                low, high = (self._line(curve.labels, edge) for edge in curve.band)
                painter.setBrush(faded(self._colour(curve), strength))
                painter.drawPolygon(drawing.polygon(np.vstack([low, high[::-1]])))
        for curve in sorted(self._curves, key=lambda each: (not each.is_trace, each.is_current)):
            colour, line = self._colour(curve), self._line(curve.labels, curve.values)
            stroke(painter, line, self._pen(curve))
            if not (curve.is_trace or curve.is_reference or self.figure.patterns):
                painter.setBrush(faded(colour, 1))
                painter.drawEllipse(QPointF(*line[-1]), 2, 2)

    def draw_over(self, painter: QPainter) -> None:
        if not (self._pointer and (readings := self._readings(self._pointer))):
            return
        area, x = self.area, self._pointer.x()
        painter.setPen(pen(self.theme.faint))
        painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom()))
        lines = [
            f"{value:.4f}  {self._curves[k].title.partition('  ')[0]}" for k, value in readings
        ]
        heading = f"{self._labels_at(self._pointer):,} labels"
        drawing.draw_card(painter, self._pointer, [heading, *lines], area, self.theme)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position() / self.zoom
        self._pointer = at if self.area.contains(at) else None
        self.viewport().update()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.viewport().update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position() / self.zoom
        if self.area.contains(at) and not self.hint:
            gaps = {k: abs(self.pixel(0, value).y() - at.y()) for k, value in self._readings(at)}
            nearest = self._curves[min(gaps, key=gaps.__getitem__)].key if gaps else NO_CURVE
            self.clicked.emit(self._labels_at(at), nearest, self.from_pixels.map(at).y())

    def _labels_at(self, at: QPointF) -> int:
        return max(round(self.from_pixels.map(at).x()), 0)

    def _readings(self, at: QPointF) -> list[tuple[int, float]]:
        """Each curve's latest value at a pixel, highest first."""
        labels = self._labels_at(at)
        readings = [
            (k, float(curve.values[curve.labels.searchsorted(labels, "right") - 1]))
            for k, curve in enumerate(self._curves)
            if not (curve.is_trace or curve.is_reference)
            and curve.labels[0] <= labels <= curve.labels[-1]
        ]
        return sorted(readings, key=lambda reading: -reading[1])

    def _colour(self, curve: Curve) -> str:
        return shaded(self.theme, curve.colour, curve.shade)

    def _pen(self, curve: Curve) -> QPen:
        colour = self._colour(curve)
        if curve.is_trace:
            return pen(faded(colour, 0.35), 1)
        if curve.is_reference:
            return pen(colour, 1.2, dashed=True)
        line = pen(colour, 2.5 if curve.is_current else 1.1 if curve.group else 1.8)
        names = dict.fromkeys(
            each.group or each.title for each in self._curves if not each.is_trace
        )
        return self.patterned(line, list(names).index(curve.group or curve.title))

    def _line(self, labels: Floats, values: Floats) -> Floats:
        """At most a point for each pixel, and always the last."""
        every = len(labels) // max(int(self.area.width()), 1) + 1
        kept = np.s_[(len(labels) - 1) % every :: every]
        return self.pixels(labels[kept], values[kept])

    def _value_range(self) -> tuple[float, float]:
        """The first few labels give wild values, which would flatten all that follows."""
        reach = max(curve.labels[-1] for curve in self._curves)
        settled = [c.values[c.labels >= min(0.06 * reach, c.labels[-1])] for c in self._curves]
        low = min(values.min() for values in settled)
        high = max(curve.values.max() for curve in self._curves)
        unit = 10 ** np.floor(np.log10(max(high - low, 0.01) / 2))  # Steady while playing.
        room = 0.06 * (high - low) + max(0.005 - (high - low), 0)
        return np.floor((low - room) / unit) * unit, np.ceil(high / unit) * unit + unit / 3


class RunCurves(CurvePlot):
    """Each run's score so far by the view's measure, against random sampling."""

    stands_alone = True  # As a figure, it then carries the caption that a map beside it would.
    first_colour = 0  # The runs take the colours in turn from this one.

    def show_frame(self, frame: Frame) -> None:
        lanes = [(BASELINE, frame.baseline)] if frame.baseline else []
        curves, measure = [], frame.view.measure
        style = ".0f" if measure == "found" else ".3f"
        for colour, lane in [*lanes, *enumerate(frame.lanes, self.first_colour)]:
            now = int(lane.labels.searchsorted(frame.step.known.labels, "right"))
            ahead, scores = max(now - 1, 0), lane.curves[measure]
            curves.append(Curve("", colour, lane.labels[ahead:], scores[ahead:], is_trace=True))
            if now:
                score = frame.scores_of(lane).get(measure)
                current = colour == self.first_colour + frame.current
                title = lane.title if score is None else f"{lane.title}  {score:{style}}"
                curves.append(
                    Curve(title, colour, lane.labels[:now], scores[:now], is_current=current)
                )
        task = frame.scene.task
        if not len(task.test_truth):
            self.hint = "This data has no true labels for these classes, so there is no curve."
        else:
            has_begun = any(len(curve.labels) for curve in curves)
            why = "follows." if frame.is_draft else "starts with the first labels."
            self.hint = "" if has_begun else f"The curve {why}"
        budget = min(max(lane.setup.budget for lane in frame.lanes), len(task.pool))
        reach = max(50, 2 ** frame.reached.bit_length()) if frame.by_person else budget
        name = MEASURES[measure]
        if self.is_exporting and self.stands_alone:
            name += f" {task.split}" if frame.by_person and not task.dataset.truth else ""
            self.show_curves(curves, reach, "labels", name, frame.caption)
        else:
            self.show_curves(curves, reach, "", SHORT_NAMES[measure])
