"""A comparison's table."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from alcurio_gui.arrays import Columns
from alcurio_gui.studies.comparison import Standings
from alcurio_gui.studies.summary import NO_DIFFERENCE, table_headings, table_row
from alcurio_gui.ui.compare.plot import on_show
from alcurio_gui.ui.plots.drawing import pen, text_width, write
from alcurio_gui.ui.plots.sketch import NOTHING, Rows

_COLUMNS = (0, 0.19, 0.385, 0.545, 0.77, 1)


class SummaryTable(Rows):
    """Each value with its 95% interval."""

    def __init__(self) -> None:
        super().__init__("Summary table")
        self._headings: list[str] = []

    def show_standings(self, standings: Standings, row: int = 0) -> None:
        protocol, entries = standings.protocol, on_show(standings, row)
        self._rows = [
            (colour, entry.title, table_row(summary, protocol), summary.verdict)
            for colour, entry in entries.items()
            if (summary := entry.summary)
        ]
        summaries = [entry.summary for entry in entries.values() if entry.summary]
        self._headings = table_headings(summaries, protocol) if summaries else []
        self.show_rows(list(range(len(self._rows))), NOTHING)
        if not self.is_exporting:  # It keeps its height while the rows come in.
            self.setFixedHeight((len(entries) + 1) * self.ROW)

    def table(self) -> Columns:
        columns: Columns = {"curve": [title for _, title, _, _ in self._rows]}
        for k, heading in enumerate(self._headings):
            columns[heading] = [cells[k][0].replace("−", "-") for _, _, cells, _ in self._rows]
            columns[f"{heading}, 95%"] = [cells[k][1] for _, _, cells, _ in self._rows]
        return columns | {"verdict": [verdict for *_, verdict in self._rows]}

    def draw_heading(self, painter: QPainter, box: QRectF) -> None:
        for column, heading in enumerate(self._headings, 1):
            write(painter, _cell(box, column), heading, self.theme.muted)

    def draw_row(self, painter: QPainter, box: QRectF, row: int) -> None:
        (colour, title, cells, verdict), theme = self._rows[row], self.theme
        painter.setPen(pen(theme.control))
        painter.drawLine(box.topLeft() + QPointF(0, 0.5), box.topRight() + QPointF(0, 0.5))
        painter.setPen(pen(theme.of_curve(colour), 3))
        painter.drawLine(
            QPointF(box.left(), box.center().y()), QPointF(box.left() + 14, box.center().y())
        )
        write(painter, _cell(box, 0).adjusted(21, 0, 0, 0), title, theme.text)
        for column, (value, limits) in enumerate(cells, 1):
            cell = _cell(box, column)
            write(painter, cell, value, theme.text, bold=True)
            cell.setLeft(cell.left() + text_width(value, bold=True) + 6)
            write(painter, cell, limits, theme.muted, scale=0.85)
        is_clear = not verdict.startswith(NO_DIFFERENCE)
        shown = verdict if text_width(verdict) < _cell(box, 4).width() else verdict.split(": ")[-1]
        write(painter, _cell(box, 4), shown, theme.text if is_clear else theme.muted, bold=is_clear)


def _cell(box: QRectF, column: int) -> QRectF:
    left, right = (box.left() + share * box.width() for share in _COLUMNS[column : column + 2])
    return QRectF(left, box.top(), right - left - 6, box.height())
