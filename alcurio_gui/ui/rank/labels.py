"""What the margin does to the labels: who is left out, how many are left, how reliable they are."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from alcurio_gui.arrays import Columns, Ints
from alcurio_gui.data import margin
from alcurio_gui.phrases import counted
from alcurio_gui.ranking.margins import LabelsLeft, MarginStudy
from alcurio_gui.studies.rank_report import reliability_table, retention_table
from alcurio_gui.ui.plots.cloud import Cloud
from alcurio_gui.ui.plots.curves import Curve
from alcurio_gui.ui.plots.drawing import LegendEntry, pen
from alcurio_gui.ui.plots.plot import Plot, round_numbers
from alcurio_gui.ui.rank.shares import (
    CLASSES,
    PAIRS,
    THIRD,
    SharePlot,
    marked_if_synthetic,
    percent,
)
from alcurio_gui.ui.theme import faded


class AtMargin(NamedTuple):
    """What the views of the labels draw: every margin's figures, and the current one's."""

    study: MarginStudy
    curves: Sequence[LabelsLeft]
    now: LabelsLeft
    classes: Ints


class RatingPlot(Plot):
    """The items by their ratings, under the band that the margin leaves without a class."""

    def __init__(self) -> None:
        self._labels: AtMargin | None = None
        self._cloud: Cloud | None = None
        super().__init__("The items by their ratings")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    @property
    def _inks(self) -> dict[str, str]:
        """In the order of the classes' numbers, from UNLABELLED on."""
        theme = self.theme
        return {"left out": theme.faint, "low": theme.of_class(0), "high": theme.of_class(1)}

    def show_labels(self, labels: AtMargin) -> None:
        self._labels = labels
        self.refresh()

    def refresh(self) -> None:
        if not self._labels:
            return
        study, _, now, classes = self._labels
        ends = [(np.nanmin(values), np.nanmax(values)) for values in study.scatter.dots]
        x, y = ((a - 0.04 * (b - a or 1), b + 0.04 * (b - a or 1)) for a, b in ends)
        self.show_range(x, y)
        counts = [int(np.count_nonzero(classes == label)) for label in (0, 1)]
        caption = f"{counts[1]:,} high · {counts[0]:,} low · {now.items - sum(counts):,} left out"
        legend = [LegendEntry(name, line=pen(ink, 5)) for name, ink in reversed(self._inks.items())]
        caption = marked_if_synthetic(caption, study.dataset, self.is_exporting)
        self.annotate(study.scatter.across or "items, spread out", study.target, legend, caption)

    def ticks(self, axis: int) -> Mapping[float, str]:
        is_rated = axis or (self._labels and self._labels.study.scatter.across)
        return round_numbers(*self.box.viewRange()[axis], 7) if is_rated else {}

    def draw(self, painter: QPainter) -> None:
        if not self._labels:
            return
        study, _, now, classes = self._labels
        area, theme, dots = self.area, self.theme, study.scatter.dots
        low, high = (self.pixel(0, edge).y() for edge in study.band(now.margin))
        band = QRectF(QPointF(area.left(), high), QPointF(area.right(), low))
        painter.fillRect(band, faded(theme.faint, 0.2))
        view = self.to_pixels, area, 3.0 if self.is_exporting else self.devicePixelRatioF()
        if not self._cloud or self._cloud.key != (id(dots), *view):
            self._cloud = Cloud(dots, *view, int(25 * np.sqrt(dots.shape[1])))
        colours = 255 * np.array([faded(ink, 0.85).getRgbF() for ink in self._inks.values()])
        self._cloud.draw(painter, (classes + 1).take, colours, self.is_exporting)
        painter.setPen(pen(theme.muted, 1, dashed=True))
        painter.drawLine(band.topLeft(), band.topRight())
        painter.drawLine(band.bottomLeft(), band.bottomRight())

    def table(self) -> Columns:
        assert self._labels
        study, names = self._labels.study, np.array([*margin.CLASSES, ""], dtype=object)
        across, own = study.scatter.ratings
        second = {study.scatter.across: across} if study.scatter.across else {}
        return {"id": study.dataset.ids, study.target: own, **second} | {
            "class": names[self._labels.classes]
        }


class MarginPlot(SharePlot):
    """Shares against the margin, in hundredths. A click or a drag moves the margin."""

    moved = Signal(float)
    units = 0.01, 100
    lines: Mapping[str, tuple[int, Callable[[LabelsLeft], float]]]

    def __init__(self, name: str) -> None:
        self._labels: AtMargin | None = None
        super().__init__(name)

    def show_lines(self, labels: AtMargin, y: str, caption: str) -> None:
        self._labels, curves = labels, []
        for title, (colour, share) in self.lines.items():
            values = np.array([share(each) for each in labels.curves])
            at = np.flatnonzero(~np.isnan(values))
            curves.append(
                Curve(f"{title}  {percent(share(labels.now))}", colour, at * 1.0, values[at])
            )
        caption = marked_if_synthetic(
            (f"Margin {labels.now.margin:g} · " if self.is_exporting else "") + caption,
            labels.study.dataset,
            self.is_exporting,
        )
        self.show_curves(curves, len(labels.curves) - 1, "margin", y, caption)

    def heading(self, at: int) -> str:
        return f"Margin {at / 100:g}"

    def ticks(self, axis: int) -> Mapping[float, str]:
        marks = super().ticks(axis)
        return marks if axis else {at: f"{at / 100:g}" for at in range(0, 101, 20)}

    def draw_over(self, painter: QPainter) -> None:
        if self._labels and not self.hint:
            now = self._labels.now
            self.draw_upright(painter, 100 * now.margin, self.theme.muted)
            painter.setPen(pen(self.theme.paper, 1.5))
            for colour, share in self.lines.values():
                if not np.isnan(share(now)):
                    painter.setBrush(QColor(self.theme.of_curve(colour)))
                    painter.drawEllipse(self.pixel(100 * now.margin, share(now)), 4, 4)
        super().draw_over(painter)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.area.contains(event.position()) and not self.hint:
            self.moved.emit(min(self._labels_at(event.position()), 100) / 100)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if event.buttons():
            self.mousePressEvent(event)

    def _value_range(self) -> tuple[float, float]:
        lowest = np.floor(10 * min(curve.values.min() for curve in self._curves)) / 10
        room = 0.04 * max(1 - lowest, 0.1)
        return lowest - room, 1 + room


class RetentionPlot(MarginPlot):
    """The share of the items and of the pairs that each margin leaves."""

    def __init__(self) -> None:
        self.lines = {
            "in a class": (CLASSES, lambda each: each.shares[0]),
            "in a pair": (THIRD, lambda each: each.shares[1]),
            "pairs": (PAIRS, lambda each: each.shares[2]),
        }
        super().__init__("Labels left by the margin")

    def show_labels(self, labels: AtMargin) -> None:
        now = labels.now
        left = f"{counted(now.in_a_class, 'class label')} · {counted(now.pairs, 'pair')}"
        self.show_lines(labels, "share left", left)

    def table(self) -> Columns:
        assert self._labels
        return retention_table(self._labels.curves)


class ReliabilityPlot(MarginPlot):
    """How far raters agree on classes and on pairs, at each margin."""

    def __init__(self) -> None:
        self.lines = {
            "binary": (CLASSES, lambda each: each.binary.share),
            "pairwise": (PAIRS, lambda each: each.pairwise.share),
        }
        super().__init__("Agreement between raters")

    def show_labels(self, labels: AtMargin) -> None:
        self.hint, now = labels.study.why_no_agreement, labels.now
        cases = f"Cases: {now.binary.cases:,} binary · {now.pairwise.cases:,} pairwise"
        self.show_lines(labels, "agreement", cases)

    def table(self) -> Columns:
        assert self._labels
        return reliability_table(self._labels.curves)
