"""A pointer that the keys move, so that whatever the mouse does in a plot, they can do too."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication

from alcurio_gui.ui.plots.drawing import pen

KEYS = {
    "Arrows": "Move a pointer, with Shift in longer steps. At the edge, the map pans",
    "Enter": "Click there",
    "+, −": "Zoom the map in or out",
    "Backspace": "Show the whole map",
}
_STEP, _STRIDE = 5, 35  # pixels
_MOVES = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
_ZOOMS = {Qt.Key.Key_Plus: 0.8, Qt.Key.Key_Equal: 0.8, Qt.Key.Key_Minus: 1.25}


class KeyPointer:
    def __init__(self, plot: pg.GraphicsView) -> None:
        self._plot = plot
        self._offset = QPointF()  # from the middle of the plotting area

    @property
    def at(self) -> QPointF:
        return QPointF(self._plot.area.center() + self._offset)

    def press(self, event: QKeyEvent) -> bool:
        """Returns whether the key is one of its own."""
        key, box = event.key(), self._plot.box
        can_pan = all(box.mouseEnabled())
        if key in _MOVES:
            is_long = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            step = QPointF(*_MOVES[Qt.Key(key)]) * (_STRIDE if is_long else _STEP)
            if self._plot.area.contains(self.at + step):
                self._offset += step
            elif can_pan:
                box.translateBy(box.mapSceneToView(self.at + step) - box.mapSceneToView(self.at))
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._send(QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonRelease)
        elif key in _ZOOMS and can_pan:
            box.scaleBy([_ZOOMS[Qt.Key(key)]] * 2, box.mapSceneToView(self.at))
        elif key == Qt.Key.Key_Backspace and can_pan:
            self._send(QEvent.Type.MouseButtonDblClick)
        else:
            return False
        self._send(QEvent.Type.MouseMove)
        self._plot.viewport().update()
        return True

    def draw(self, painter: QPainter) -> None:
        theme, at = self._plot.theme, self.at
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(pen(theme.text))
        painter.drawRoundedRect(self._plot.page.adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
        for colour, width in ((theme.paper, 6), (theme.text, 2.5)):
            painter.setPen(pen(colour, width))
            for arm in (QPointF(*move) for move in _MOVES.values()):
                painter.drawLine(at + arm * 6, at + arm * 20)

    def _send(self, *kinds: QEvent.Type) -> None:
        viewport, at = self._plot.viewport(), self.at * self._plot.zoom
        none, left = Qt.MouseButton.NoButton, Qt.MouseButton.LeftButton
        for kind in kinds:
            button = none if kind == QEvent.Type.MouseMove else left
            held = left if kind == QEvent.Type.MouseButtonPress else none
            modifiers = Qt.KeyboardModifier.NoModifier
            event = QMouseEvent(kind, at, viewport.mapToGlobal(at), button, held, modifiers)
            QApplication.sendEvent(viewport, event)
