"""The curves on show, each of which can be made current or removed."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from alcurio_gui.ui.plots.drawing import RIGHT, pen, write
from alcurio_gui.ui.plots.sketch import NOTHING, Rows
from alcurio_gui.ui.widgets.basics import plain_tip


class CurveList(Rows):
    row_height = 25

    removed = Signal(int)

    def __init__(self, heading: str) -> None:
        super().__init__(heading)
        self._rows: Sequence[tuple[str, int]] = ()

    def show_curves(self, rows: Sequence[tuple[str, int]], current: int) -> None:
        """Each row is a title and a colour."""
        if (rows, current) != (self._rows, self.selected):
            self._rows = rows
            self.show_rows(list(range(len(rows))), current)
            self.setMaximumHeight(self.minimumHeight())

    def draw_heading(self, painter: QPainter, box: QRectF) -> None:
        write(painter, box.adjusted(-6, 0, 0, 0), self.accessibleName(), self.theme.muted)

    def draw_row(self, painter: QPainter, box: QRectF, row: int) -> None:
        (title, colour), middle = self._rows[row], box.center().y()
        painter.setPen(pen(self.theme.of_curve(colour), 3))
        painter.drawLine(QPointF(box.left(), middle), QPointF(box.left() + 14, middle))
        write(
            painter, box.adjusted(21, 0, -14, 0), title, self.theme.text, bold=row == self.selected
        )
        if len(self._rows) > 1 and row in (self.selected, self.hovering):
            write(painter, box, "✕", self.theme.muted, RIGHT)

    def hover(self, part: int) -> None:
        super().hover(part)
        title = f"{self._rows[part][0]}\n" if part != NOTHING else ""
        self.setToolTip(plain_tip(f"{title}The settings below apply to the highlighted one."))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (row := self.part_at(event.position())) != NOTHING:
            on_cross = event.position().x() > self.width() - 22
            (self.removed if on_cross else self.picked).emit(row)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.removed.emit(self.selected)
        else:
            super().keyPressEvent(event)
