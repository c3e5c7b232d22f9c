"""A sweep's controls, and its heat map."""

from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLineEdit, QWidget

from alcurio_gui.arrays import Columns
from alcurio_gui.presenters.tints import LEVELS, Coding
from alcurio_gui.sampling.measures import MEASURES
from alcurio_gui.studies import sweeps
from alcurio_gui.studies.comparison import Standings
from alcurio_gui.studies.report import optimum
from alcurio_gui.ui.plots import drawing
from alcurio_gui.ui.plots.drawing import CENTRE, LINE_HEIGHT, RIGHT, pen, write
from alcurio_gui.ui.plots.sketch import NOTHING, Sketch
from alcurio_gui.ui.widgets.basics import Picker, described, label
from alcurio_gui.ui.widgets.focus import release
from alcurio_gui.ui.widgets.layouts import row

_LEFT = 64


class SweepBar(QWidget):
    """Up to two settings, each with its values."""

    changed = Signal(list)

    def __init__(self, has_speakers: bool) -> None:
        super().__init__()
        self._why_not = {} if has_speakers else {"per_speaker": "This data names no speakers."}
        tip = "Try several values of a setting of the highlighted strategy."
        self.pickers = [Picker(name, tip, width=8) for name in ("Sweep", "Second setting to sweep")]
        tip = "The values to try, with commas between them."
        self.values = [described(QLineEdit(), "Values to sweep", tip) for _ in self.pickers]
        self._and = label("and", "muted")
        for picker, values in zip(self.pickers, self.values, strict=True):
            picker.picked.connect(values.clear)
            picker.picked.connect(self._report)
            values.returnPressed.connect(partial(release, values))
            values.returnPressed.connect(self._report)
            values.setMaximumWidth(150)
            values.hide()
        parts = self.pickers[0], self.values[0], self._and, self.pickers[1], self.values[1]
        self.setLayout(row(label("Sweep", "muted"), *parts, spacing=6))

    def show_standings(self, standings: Standings) -> None:
        names = {name: s.label for name, s in sweeps.sweepable(standings.setup).items()}
        for k, (picker, values) in enumerate(zip(self.pickers, self.values, strict=True)):
            axis = standings.axes[k] if k < len(standings.axes) else None
            picker.offer({"": "nothing", **names}, axis.setting.name if axis else "", self._why_not)
            values.setVisible(axis is not None)
            if axis and not values.hasFocus():
                values.setText(axis.text)
                values.setCursorPosition(0)
        for widget in (self._and, self.pickers[1]):
            widget.setVisible(bool(standings.axes))

    def _report(self) -> None:
        pairs = zip(self.pickers, self.values, strict=True)
        self.changed.emit([f"{name}={v.text()}" for p, v in pairs if (name := p.currentData())])


class HeatMap(Sketch):
    """The area under each curve of a sweep. A part is a cell's place among the entries."""

    def __init__(self) -> None:
        super().__init__("Heat map")
        described(self, "Heat map", "Click a row to see its curves.")
        self.hint = "Choose a setting to sweep."

    def show_standings(self, standings: Standings, row: int = 0) -> None:
        self._standings, self._row = standings, row
        self.hint = "" if standings.axes else "Choose a setting to sweep."
        self.parts = list(range(len(standings.entries)))
        self.update()

    def table(self) -> Columns:
        results = self._standings.results
        columns: Columns = {name: [r.swept[name] for r in results] for name in results[0].swept}
        limits = zip(*(map(float, result.summary.area) for result in results), strict=True)
        return columns | dict(zip(("area", "low", "high"), limits, strict=True))

    def part_at(self, at: QPointF) -> int:
        return next(
            (part for part in self.parts if not self.hint and self.cell(part).contains(at)), NOTHING
        )

    def cell(self, part: int) -> QRectF:
        columns = len(self._standings.axes[0].values)
        rows, (row, column) = len(self.parts) // columns, divmod(part, columns)
        below = 2 * LINE_HEIGHT + drawing.caption_height(self._caption, self.width())
        left = _LEFT if len(self._standings.axes) > 1 else 8
        width = (self.width() - left - 8) / columns
        height = min((self.height() - below - LINE_HEIGHT - 6) / rows, 1.2 * width)
        return QRectF(
            left + column * width, LINE_HEIGHT + 6 + (rows - 1 - row) * height, width, height
        )

    @property
    def _caption(self) -> str:
        if not self.figure.caption:
            return ""
        splits = [result.summary.outcomes[0].split for result in self._standings.results[:1]]
        return " · ".join([f"★ The optimum is {sweeps.EXPLORATORY}", *splits])

    def draw(self, painter: QPainter, exposed: QRectF) -> None:
        across, *up = self._standings.axes
        self._draw_cells(painter)
        self._draw_columns(painter, across)
        if up:
            self._draw_rows(painter, up[0], len(across.values))
        drawing.write_caption(painter, QRectF(self.rect()), self._caption, self.theme)

    def _draw_cells(self, painter: QPainter) -> None:
        standings, theme = self._standings, self.theme
        best, protocol = optimum(standings.results), standings.protocol
        areas = [float(result.summary.area.mean) for result in standings.results] or [0.0]
        span = max(max(areas) - min(areas), 2 * protocol.least_that_matters)
        for part, entry in enumerate(standings.entries):
            cell = self.cell(part).adjusted(1, 1, -1, -1)
            drawing.fill(painter, cell, theme.window, 3)
            if not entry.summary:
                write(painter, cell, "fails" if entry.problem else "", theme.muted, CENTRE, 0.85)
                continue
            area = float(entry.summary.area.mean)
            is_best = bool(best and best.summary is entry.summary)
            level = round((1 - (max(areas) - area) / span) * (LEVELS - 1))
            for _ in range(2):  # Twice, for a stronger scale than the map's.
                drawing.fill(painter, cell, theme.colour(Coding.AMOUNT, level, "area"), 3)
            text = f"{area:.1f}" if protocol.measure == "found" else f"{area:.3f}"
            write(painter, cell, text, theme.text, CENTRE, 0.85, is_best)
            if is_best:
                corner = QRectF(cell.right() - 15, cell.top(), 14, 15)
                write(painter, corner, "★", theme.text, CENTRE, 0.85)

    def _draw_columns(self, painter: QPainter, axis: sweeps.Axis) -> None:
        """The title above, and the first setting's values and name below."""
        first, last, ink = self.cell(0), self.cell(len(self.parts) - 1), self.theme.muted
        above = QRectF(first.left(), 3, self.width() - first.left(), LINE_HEIGHT)
        measure = MEASURES[self._standings.protocol.measure]
        write(painter, above, f"Mean {measure} over the run", ink)
        under = QRectF(first.left(), first.bottom(), first.width(), LINE_HEIGHT)
        for column, value in enumerate(axis.values):
            box = under.translated(column * first.width(), 0)
            write(painter, box, sweeps.shown(value), ink, CENTRE)
        under.setRight(last.right())
        write(painter, under.translated(0, LINE_HEIGHT - 3), axis.setting.label, ink, CENTRE)

    def _draw_rows(self, painter: QPainter, axis: sweeps.Axis, columns: int) -> None:
        """The second setting's name and values, and a frame around the row whose curves show."""
        theme, corner = self.theme, QRectF(0, 3, _LEFT - 6, LINE_HEIGHT)
        write(painter, corner, axis.setting.label, theme.muted, RIGHT)
        for number, value in enumerate(axis.values):
            band = self.cell(number * columns) | self.cell((number + 1) * columns - 1)
            is_shown = number == self._row and not self.is_exporting
            name = QRectF(0, band.top(), _LEFT - 6, band.height())
            ink = theme.text if is_shown else theme.muted
            write(painter, name, sweeps.shown(value), ink, RIGHT, bold=is_shown)
            if is_shown:
                painter.setPen(pen(theme.text, 1.2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(band, 4, 4)
