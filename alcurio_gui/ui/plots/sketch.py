"""Views without axes, whose parts can be picked."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from alcurio_gui.arrays import Columns
from alcurio_gui.presenters.figure import ON_SCREEN
from alcurio_gui.ui.plots import drawing
from alcurio_gui.ui.theme import Themed, faded

NOTHING = -1


class Sketch(Themed, QWidget):
    """Each part has a number. The pointer or the up and down keys pick one."""

    picked = Signal(int)
    hovered = Signal(int)

    def __init__(self, name: str) -> None:
        QWidget.__init__(self)
        self.is_exporting, self.figure = False, ON_SCREEN
        self.hint = ""
        self.parts: list[int] = []
        self.selected = self.hovering = NOTHING
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def draw(self, painter: QPainter, exposed: QRectF) -> None:
        raise NotImplementedError

    def part_at(self, at: QPointF) -> int:
        raise NotImplementedError

    def table(self) -> Columns:
        raise NotImplementedError

    def hover(self, part: int) -> None:
        if part != self.hovering:
            self.hovering = part
            self.update()

    def paint_to(self, painter: QPainter, exposed: QRectF | None = None) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self.hint:
            drawing.write_hint(painter, QRectF(self.rect()), self.hint, self.theme)
        else:
            self.draw(painter, exposed or QRectF(self.rect()))

    def paintEvent(self, event: QPaintEvent) -> None:
        with drawing.painting(self) as painter:
            self.paint_to(painter, QRectF(event.rect()))
            if self.hasFocus():
                painter.setPen(drawing.pen(self.theme.text))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.hover(self.part_at(event.position()))
        self.hovered.emit(self.hovering)

    def leaveEvent(self, event: QEvent) -> None:
        self.hover(NOTHING)
        self.hovered.emit(NOTHING)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        part = self.part_at(event.position())
        self.picked.emit(NOTHING if part == self.selected else part)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        move = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1}.get(Qt.Key(event.key()))
        if not (move and self.parts):
            super().keyPressEvent(event)
            return
        index = self.parts.index(self.selected) + move if self.selected in self.parts else 0
        self.picked.emit(self.parts[index % len(self.parts)])


class Picture(Sketch):
    """A sketch in which there is nothing to pick."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def part_at(self, at: QPointF) -> int:
        return NOTHING


class Rows(Sketch):
    """A list, with a row for each part under a heading. Only the rows in sight are painted."""

    row_height = 23

    @property
    def whole_height(self) -> int:
        return (len(self.parts) + 1) * self.row_height

    def figure_height(self, wanted: int) -> int:
        """The pixels that it needs as a figure."""
        return max(wanted, self.whole_height)

    def show_rows(self, parts: list[int], selected: int) -> None:
        self.parts, self.selected = parts, selected
        if not self.is_exporting:
            self.setMinimumHeight(self.whole_height)
        self.update()

    def inputMethodQuery(self, query: Qt.InputMethodQuery) -> object:
        """When the list gets the focus, this is the part of it that Qt scrolls into sight."""
        if query != Qt.InputMethodQuery.ImCursorRectangle:
            return super().inputMethodQuery(query)
        row = self.parts.index(self.selected) if self.selected in self.parts else -1
        return self.row_box(row).toRect()

    def draw_heading(self, painter: QPainter, box: QRectF) -> None:
        pass

    def draw_row(self, painter: QPainter, box: QRectF, row: int) -> None:
        raise NotImplementedError

    def row_box(self, row: int) -> QRectF:
        return QRectF(0, (row + 1) * self.row_height, self.width(), self.row_height)

    def draw(self, painter: QPainter, exposed: QRectF) -> None:
        self.draw_heading(painter, self.row_box(-1).adjusted(6, 0, -6, 0))
        first, last = (
            int(exposed.top()) // self.row_height - 1,
            int(exposed.bottom()) // self.row_height,
        )
        if self.is_exporting and self.height() < self.whole_height:
            last -= 2  # A figure ends on a whole row, and says what it lacks.
            box, rest = self.row_box(last).adjusted(6, 0, 0, 0), len(self.parts) - last
            drawing.write(painter, box, f"and {rest:,} more", self.theme.muted)
        for row in range(max(first, 0), min(last, len(self.parts))):
            box, part = self.row_box(row), self.parts[row]
            if part in (self.selected, self.hovering):
                strength = 0.12 if part == self.selected else 0.05
                drawing.fill(painter, box, faded(self.theme.text, strength), 5)
            self.draw_row(painter, box.adjusted(6, 0, -6, 0), row)

    def part_at(self, at: QPointF) -> int:
        row = int(at.y() // self.row_height) - 1
        return self.parts[row] if 0 <= row < len(self.parts) and not self.hint else NOTHING
