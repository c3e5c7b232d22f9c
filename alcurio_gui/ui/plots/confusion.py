"""A confusion matrix whose cells can be picked."""

from PySide6.QtCore import QEvent, QPointF, QRectF
from PySide6.QtGui import QHelpEvent, QPainter
from PySide6.QtWidgets import QToolTip

from alcurio_gui.phrases import counted
from alcurio_gui.presenters.listing import Confusion
from alcurio_gui.ui.plots.drawing import CENTRE, LINE_HEIGHT, fill, outline, text_width, write
from alcurio_gui.ui.plots.markers import marker
from alcurio_gui.ui.plots.sketch import NOTHING, Sketch
from alcurio_gui.ui.theme import faded
from alcurio_gui.ui.widgets.basics import plain_tip

_TALLEST = 150  # of all the cells
_TOP = 2 * LINE_HEIGHT


class ConfusionMatrix(Sketch):
    """Its parts are the cells, row by row. A cell is as dark as its share of its row."""

    def __init__(self) -> None:
        super().__init__("Confusion matrix")
        self.confusion: Confusion | None = None
        self._left = self._row_height = 1

    def show_confusion(self, confusion: Confusion) -> None:
        self.confusion, classes, cell = confusion, len(confusion.classes), confusion.cell
        self.parts = list(range(classes**2))
        self.selected = cell[0] * classes + cell[1] if cell else NOTHING
        self._left = int(min(max(map(text_width, confusion.classes)), 70)) + 26
        self._row_height = max(min(_TALLEST // classes, 24), 11)
        self.setFixedHeight(_TOP + classes * self._row_height + 1)
        self.update()

    def cell_box(self, row: int, column: int) -> QRectF:
        assert self.confusion
        width = (self.width() - self._left - 1) / len(self.confusion.classes)
        return QRectF(
            self._left + column * width, _TOP + row * self._row_height, width, self._row_height
        )

    def part_at(self, at: QPointF) -> int:
        if not self.confusion:
            return NOTHING
        first, classes = self.cell_box(0, 0), len(self.confusion.classes)
        row, column = (at.y() - _TOP) // first.height(), (at.x() - self._left) // first.width()
        return (
            int(row * classes + column)
            if 0 <= min(row, column) <= max(row, column) < classes
            else NOTHING
        )

    def draw(self, painter: QPainter, exposed: QRectF) -> None:
        if not self.confusion:
            return
        (counts, classes, is_of_answers, _), theme = self.confusion, self.theme
        scale = 0.92 if self._row_height > 16 else 0.75
        across = QRectF(self._left, 0, self.width() - self._left, LINE_HEIGHT)
        write(painter, across, "The model's decisions on the pool", theme.muted, CENTRE)
        corner = QRectF(0, LINE_HEIGHT, self._left, LINE_HEIGHT)
        write(painter, corner, "Label" if is_of_answers else "True", theme.muted)
        is_named = max(map(text_width, classes)) + 18 < self.cell_box(0, 0).width()
        for label, name in enumerate(classes):
            side = QRectF(0, _TOP + label * self._row_height, self._left - 4, self._row_height)
            marker(painter, QPointF(7, side.center().y()), label, theme, 9)
            write(painter, side.adjusted(18, 0, 0, 0), name, theme.text, scale=scale)
            width = text_width(name) + 4 if is_named else 0
            x = self.cell_box(0, label).center().x() - width / 2
            marker(painter, QPointF(x, corner.center().y()), label, theme, 9)
            if is_named:
                write(painter, QRectF(x + 9, LINE_HEIGHT, width, LINE_HEIGHT), name, theme.text)
        shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
        for part in self.parts:
            row, column = divmod(part, len(classes))
            box, count = self.cell_box(row, column).adjusted(1, 1, -1, -1), counts[row, column]
            strength = 0.1 + 0.4 * shares[row, column] if count else 0.04
            fill(painter, box, faded(theme.muted, strength), 3)
            if count and text_width(f"{count:,}") * scale < box.width():
                write(painter, box, f"{count:,}", theme.text, CENTRE, scale, bold=row == column)
            if part in (self.selected, self.hovering):
                painter.setPen(outline(theme.text, 2 if part == self.selected else 1))
                painter.setBrush(faded(theme.text, 0))
                painter.drawRoundedRect(box, 3, 3)

    def event(self, event: QEvent) -> bool:
        if not (isinstance(event, QHelpEvent) and self.confusion):
            return super().event(event)
        tip, (counts, classes, *_) = "Click a cell to list its items.", self.confusion
        if (part := self.part_at(QPointF(event.pos()))) != NOTHING:
            row, column = divmod(part, len(classes))
            items = counted(counts[row, column], "item")
            tip = f"{items} of {classes[row]} that the model calls {classes[column]}.\n{tip}"
        QToolTip.showText(event.globalPos(), plain_tip(tip), self)
        return True
