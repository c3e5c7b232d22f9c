"""A comparison's table."""

import math
from itertools import accumulate

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from alcurio_gui.arrays import Columns
from alcurio_gui.presenters.paper_tables import comparison_table
from alcurio_gui.studies.comparison import Standings
from alcurio_gui.studies.summary import NO_DIFFERENCE, table_headings, table_row
from alcurio_gui.ui.compare.plot import on_show
from alcurio_gui.ui.plots.curves import shaded
from alcurio_gui.ui.plots.drawing import pen, text_width, write
from alcurio_gui.ui.plots.printed_table import PrintedTable
from alcurio_gui.ui.plots.sketch import NOTHING, Rows

_GRID = 8  # pixels, so that the columns stand still while their numbers change


class SummaryTable(Rows):
    """Each value with its 95% interval beside it."""

    def __init__(self) -> None:
        super().__init__("Summary table")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._headings: list[str] = []

    def show_standings(self, standings: Standings, row: int = 0) -> None:
        protocol, shown = standings.protocol, on_show(standings, row)
        entries = [each.entry for each in shown]
        # Looked at after every repeat, an interval would now and then exclude 0 by chance.
        is_final = not standings.is_running
        self._rows = [
            (
                (colour, shade),
                entry.title,
                table_row(summary, protocol),
                summary.verdict if is_final else "",
            )
            for entry, colour, shade in shown
            if (summary := entry.summary)
        ]
        summaries = [entry.summary for entry in entries if entry.summary]
        self._headings = table_headings(summaries, protocol) if summaries else []
        self.show_rows(list(range(len(self._rows))), NOTHING)
        self.setFixedHeight((len(entries) + 1) * self.row_height)  # Steady while rows come in.

    def table(self) -> Columns:
        columns: Columns = {"curve": [title for _, title, _, _ in self._rows]}
        for k, heading in enumerate(self._headings):
            columns[heading] = [cells[k][0].replace("−", "-") for _, _, cells, _ in self._rows]
            columns[f"{heading}, 95%"] = [cells[k][1] for _, _, cells, _ in self._rows]
        return columns | {"verdict": [verdict for *_, verdict in self._rows]}

    def draw(self, painter: QPainter, exposed: QRectF) -> None:
        self._edges = self._column_edges(self.width() - 12)
        super().draw(painter, exposed)

    def draw_heading(self, painter: QPainter, box: QRectF) -> None:
        for column, heading in enumerate(self._headings, 1):
            write(painter, self._cell(box, column), heading, self.theme.muted)

    def draw_row(self, painter: QPainter, box: QRectF, row: int) -> None:
        (look, title, cells, verdict), theme = self._rows[row], self.theme
        painter.setPen(pen(theme.control))
        painter.drawLine(box.topLeft() + QPointF(0, 0.5), box.topRight() + QPointF(0, 0.5))
        painter.setPen(pen(shaded(theme, *look), 3))
        left = QPointF(box.left(), box.center().y())
        painter.drawLine(left, left + QPointF(14, 0))
        write(painter, self._cell(box, 0).adjusted(21, 0, 0, 0), title, theme.text)
        for column, (value, limits) in enumerate(cells, 1):
            first = self._cell(box, column)
            second = first.adjusted(text_width(value, bold=True) + 6, 0, 0, 0)
            write(painter, first, value, theme.text, bold=True)
            write(painter, second, limits, theme.muted, scale=0.85)
        is_clear, cell = not verdict.startswith(NO_DIFFERENCE), self._cell(box, 4)
        shown = verdict if text_width(verdict) < cell.width() else verdict.split(": ")[-1]
        write(painter, cell, shown, theme.text if is_clear else theme.muted, bold=is_clear)

    def _column_edges(self, width: float) -> list[float]:
        """Numbers get the room that they need, and the titles what is left."""
        needs: list[float] = []
        for column, heading in enumerate(self._headings):
            pairs = [cells[column] for _, _, cells, _ in self._rows]
            widths = [(text_width(a, bold=True) + 6, text_width(b, 0.85)) for a, b in pairs]
            widest = max(map(sum, widths), default=0)
            needs.append(_GRID * math.ceil(max(widest, text_width(heading)) / _GRID + 1))
        needs.append(text_width("better than random", bold=True) + 6)
        titles = min(max(width - sum(needs), 80), width / 3.5)
        slack = max(width - titles - sum(needs), 0) / len(needs)
        return list(accumulate([0, titles, *(each + slack for each in needs)]))

    def _cell(self, box: QRectF, column: int) -> QRectF:
        left, right = self._edges[column : column + 2]
        return QRectF(box.left() + left, box.top(), right - left - 4, box.height())


class ComparisonTable(PrintedTable):
    """The same table as a figure, or as LaTeX or Markdown."""

    def show_standings(self, standings: Standings, row: int = 0) -> None:
        self._standings, self._row = standings, row
        entries = [each.entry for each in on_show(standings, row)]
        results = [r._replace(name=e.title, swept={}) for e in entries if (r := e.result)]
        repeats = {len(result.summary.outcomes) for result in results}
        if standings.is_running or len(repeats) != 1:  # Its notes and verdicts would be wrong.
            self.hint = "The comparison must be finished first."
        else:
            self.show_table(comparison_table(results, standings.protocol.but(repeats=min(repeats))))

    def table(self) -> Columns:
        on_screen = SummaryTable()
        on_screen.show_standings(self._standings, self._row)
        return on_screen.table()
