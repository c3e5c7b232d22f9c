"""The cut inspector's two views: one feature in full, and the best of every feature."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from alcurio_gui.arrays import Columns
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.inspection import Inspection
from alcurio_gui.ui.plots.drawing import RIGHT, LegendEntry, pen, stroke, write
from alcurio_gui.ui.plots.markers import marker
from alcurio_gui.ui.plots.plot import Plot
from alcurio_gui.ui.plots.sketch import NOTHING, Rows
from alcurio_gui.ui.theme import faded

_MOST_MARKS = 300


class CutPlot(Plot):
    """The score of each cut along one feature, and where a cut is allowed."""

    def __init__(self) -> None:
        self._shown: Inspection | None = None
        super().__init__("Cut inspector")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def show_frame(self, frame: Frame) -> None:
        self._shown = frame.inspection
        self.hint = "" if self._shown else "Select a zone with two labels or more to see its cuts."
        if frame.is_draft and not self._shown:
            self.hint = "Scoring every cut of the zone…"
        if self._shown and not len(self._shown.values):
            self.hint = "This feature is the same throughout the zone, so it cannot be cut."
        self.refresh()

    def refresh(self) -> None:
        shown, theme = self._shown, self.theme
        if not shown or self.hint:
            self.annotate("", "", [])
            return
        along = np.concatenate([shown.values, shown.marks])
        room, top = np.ptp(along) * 0.03 or 1, max(shown.uncut, shown.scores.max(), 1e-9)
        self.show_range((along.min() - room, along.max() + room), (-0.14 * top, 1.06 * top))
        legend = [
            LegendEntry(f"Zone {shown.zone}", bold=True),
            LegendEntry("allowed", line=pen(faded(theme.accent, 0.25), 9)),
            LegendEntry("the cut" if shown.was_made else "best now", line=pen(theme.text, 2)),
        ]
        self.annotate(shown.features[shown.feature], shown.measure, legend)

    def table(self) -> Columns:
        assert self._shown
        shown = self._shown
        measure = shown.measure.replace(" ", "_")
        return {"value": shown.values, measure: shown.scores, "allowed": shown.allowed}

    def draw(self, painter: QPainter) -> None:
        shown, theme, area = self._shown, self.theme, self.area
        if not shown or self.hint:
            return
        self.draw_grid(painter)
        line = self.pixels(shown.values, shown.scores)
        stroke(painter, line, pen(theme.faint, 1.5))
        if len(allowed := line[shown.allowed]):
            band = QRectF(
                QPointF(allowed[0, 0] - 1, area.top()), QPointF(allowed[-1, 0] + 1, area.bottom())
            )
            painter.fillRect(band, faded(theme.accent, 0.12))
            stroke(painter, allowed, pen(theme.accent, 2.2))
        for value, label in zip(
            shown.marks[-_MOST_MARKS:], shown.answers[-_MOST_MARKS:], strict=True
        ):
            marker(painter, QPointF(self.pixel(value, 0).x(), area.bottom() - 7), label, theme, 8)
        if shown.winner and shown.winner[0] == shown.feature:
            at = self.pixel(*shown.winner[1:])
            painter.setPen(pen(theme.text, 1.5))
            painter.setBrush(QColor(theme.text))
            painter.drawLine(QPointF(at.x(), area.top()), QPointF(at.x(), area.bottom()))
            painter.drawEllipse(at, 3, 3)


class FeatureList(Rows):
    """The features, by how much of the score their best allowed cut removes."""

    def __init__(self) -> None:
        super().__init__("Features by their best cut")
        self.inspection: Inspection | None = None

    def show_frame(self, frame: Frame) -> None:
        self.inspection = shown = frame.inspection
        if shown:
            self.show_rows(np.argsort(shown.best, kind="stable").tolist(), shown.feature)
        else:
            self.show_rows([], NOTHING)

    def draw_heading(self, painter: QPainter, box: QRectF) -> None:
        if self.inspection:
            write(painter, box, "Feature", self.theme.muted)
            write(painter, box, f"{self.inspection.measure} removed", self.theme.muted, RIGHT)

    def draw_row(self, painter: QPainter, box: QRectF, row: int) -> None:
        shown, theme, feature = self.inspection, self.theme, self.parts[row]
        assert shown
        wins = bool(shown.winner and shown.winner[0] == feature)
        name = QRectF(box.left(), box.top(), box.width() / 2 - 6, box.height())
        write(painter, name, shown.features[feature], theme.text, bold=wins)
        if not np.isfinite(shown.best[feature]):
            write(painter, box, "no allowed cut", theme.muted, RIGHT)
            return
        share = max(1 - shown.best[feature] / shown.uncut, 0) if shown.uncut > 1e-15 else 0
        write(painter, box, f"{share:.0%}", theme.muted, RIGHT)
        bar = box.adjusted(box.width() / 2, 7, -40, -7)
        bar.setWidth(bar.width() * share)
        painter.fillRect(bar, QColor(theme.accent if wins else theme.second))
