"""A table as a figure. Its text wraps to fit any width, and none is ever cut off."""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from alcurio_gui.arrays import Columns
from alcurio_gui.presenters.figure import Figure
from alcurio_gui.presenters.paper_tables import PaperTable, methods_table, value_and_interval
from alcurio_gui.studies.rank_methods import Findings
from alcurio_gui.studies.rank_report import summary_table
from alcurio_gui.ui.plots import drawing
from alcurio_gui.ui.plots.drawing import SMALL, TIGHT_LINE_HEIGHT, pen, text_width
from alcurio_gui.ui.plots.sketch import Picture

_MARGIN, _GAP, _PADDING = 8, 10, 3  # pixels: at the sides, between columns, above and below a row
_SMALLER = 0.85


class Phrase(NamedTuple):
    """Text that starts on a new line of its cell, and wraps between its pieces."""

    pieces: list[str]
    scale: float = SMALL

    def lines(self, width: float) -> Iterator[str]:
        line = ""
        for piece in self.pieces:
            if line and text_width(f"{line} {piece}", self.scale) > width:
                yield line
                line = ""
            line = f"{line} {piece}".strip()
        if line:
            yield line


Cell = list[Phrase]


class PrintedTable(Picture):
    """Subclasses give it a table with `show_table`."""

    figure: Figure

    def __init__(self) -> None:
        super().__init__("Table")
        self.printed = PaperTable([], [], [])
        self.names: list[str] = []

    def show_table(self, table: PaperTable) -> None:
        self.names, self.printed = table.names, table.worded(self.figure)

    def figure_height(self, wanted: int) -> int:
        """The pixels that it needs, whatever was asked for."""
        widths, scale = self._widths()
        rows = sum(_height(row, widths) for row in self._cells())
        return round(scale * rows + drawing.caption_height(self._caption, self.width()) + 8)

    def draw(self, painter: QPainter, exposed: QRectF) -> None:
        (widths, scale), rows = self._widths(), self._cells()
        lefts = list(accumulate([_MARGIN, *(width + _GAP for width in widths)]))
        tops = list(accumulate([2, *(_height(row, widths) for row in rows)]))
        room = self.height() - drawing.caption_height(self._caption, self.width())
        drawing.write_caption(painter, QRectF(self.rect()), self._caption, self.theme)
        scale = min(scale, room / tops[-1])  # Past the tallest figure, it shrinks too.
        painter.save()
        painter.scale(scale, scale)
        painter.setPen(pen(self.theme.text, 0.8))
        for y in (tops[0], tops[1], tops[-1]):
            painter.drawLine(QPointF(_MARGIN, y), QPointF(lefts[-1] - _GAP, y))
        for row, top in zip(rows, tops, strict=False):
            for cell, left, width in zip(row, lefts, widths, strict=False):
                box = QRectF(left, top + _PADDING, width, TIGHT_LINE_HEIGHT)
                for phrase in cell:
                    ink = self.theme.text if phrase.scale == SMALL else self.theme.muted
                    for line in phrase.lines(width):
                        drawing.write(painter, box, line, ink, scale=phrase.scale)
                        box.translate(0, TIGHT_LINE_HEIGHT)
        painter.restore()

    @property
    def _caption(self) -> str:
        return " ".join(self.printed.notes)

    def _cells(self) -> list[list[Cell]]:
        """The headings, and then the rows."""
        (headings, rows, _), count = self.printed, self.printed.columns
        cells = [[[Phrase(heading.split())] for heading in headings[:count]]]
        for row in rows:
            remarks = [Phrase(remark.split(), _SMALLER) for remark in row[count:]]
            cells.append([[Phrase(row[0].split()), *remarks], *map(_number, row[1:count])])
        return cells

    def _widths(self) -> tuple[list[float], float]:
        """The columns' widths, and the scale: under 1 only if wrapping is not enough."""
        columns = list(zip(*self._cells(), strict=True))
        room = self.width() - 2 * _MARGIN - _GAP * (len(columns) - 1)
        widths = [_widest(column, is_wrapped=True) for column in columns]
        if (spare := room - sum(widths)) < 0:
            return widths, self.width() / (self.width() - spare)
        # Spare room goes to whole intervals first, then to the names, and last to the headings.
        wishes = [(k, column[1:]) for k, column in enumerate(columns)]
        for k, cells in (*wishes[1:], wishes[0], *enumerate(columns)):
            more = max(_widest(cells, is_wrapped=False) - widths[k], 0)
            more = more if more <= spare else 0 if k else spare
            widths[k], spare = widths[k] + more, spare - more
        return [width + spare / len(widths) for width in widths], 1


class MethodsTable(PrintedTable):
    """Rank's methods, each at its best settings."""

    def show_findings(self, findings: Findings, waiting: str = "") -> None:
        self._winners = findings.winners
        if findings.done < findings.total or not self._winners:
            self.hint = findings.problem or "The sweep must be finished first."
        else:
            self.show_table(methods_table(findings))

    def table(self) -> Columns:
        return summary_table(self._winners)


def _number(text: str) -> Cell:
    value, interval = value_and_interval(text)
    low, to, high = interval.partition(" to ")
    return [Phrase([value]), Phrase([(low + to).strip(), high], _SMALLER)]


def _widest(cells: tuple[Cell, ...], is_wrapped: bool) -> float:
    return max(
        text_width(text, phrase.scale)
        for cell in cells
        for phrase in cell
        for text in (["", *phrase.pieces] if is_wrapped else [" ".join(phrase.pieces)])
    )


def _height(row: list[Cell], widths: list[float]) -> int:
    lines = (
        sum(len(list(phrase.lines(width))) for phrase in cell)
        for cell, width in zip(row, widths, strict=True)
    )
    return TIGHT_LINE_HEIGHT * max(lines) + 2 * _PADDING
