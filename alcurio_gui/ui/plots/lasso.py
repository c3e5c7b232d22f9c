"""Drawing a loop on a plot."""

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from alcurio_gui.ui.plots.drawing import pen
from alcurio_gui.ui.plots.plot import Plot
from alcurio_gui.ui.theme import faded

_SPACING = 3  # pixels between corners
_CLOSING = 12  # A click this near to the first corner closes the loop.


class Lasso(QObject):
    """Takes a drag with Shift held, or any while it is armed. Clicks set one corner at a time."""

    closed = Signal(object)  # the corners in the plot's units, of shape (2, corners)

    def __init__(self, plot: Plot) -> None:
        super().__init__(plot)
        self.is_offered = False
        self._plot, self._is_armed = plot, False
        self._corners: list[QPointF] = []
        self._at_press: int | None = None  # the number of corners when the button went down
        plot.viewport().installEventFilter(self)

    def arm(self, is_armed: bool) -> None:
        self._is_armed, self._corners, self._at_press = is_armed, [], None
        shape = Qt.CursorShape.CrossCursor if is_armed else Qt.CursorShape.ArrowCursor
        self._plot.viewport().setCursor(shape)
        self._plot.viewport().update()

    def draw(self, painter: QPainter) -> None:
        if self._corners:
            theme, pixels = self._plot.theme, list(map(self._plot.to_pixels.map, self._corners))
            painter.setPen(pen(theme.text, 1.5, dashed=True))
            painter.setBrush(faded(theme.text, 0.08))
            painter.drawPolygon(pixels)
            painter.drawEllipse(pixels[0], 4, 4)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QMouseEvent) and self.is_offered):
            return False
        at, kind = event.position() / self._plot.zoom, event.type()
        if kind in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick):
            is_wanted = self._is_armed or event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            if not (is_wanted and event.button() == Qt.MouseButton.LeftButton):
                return False
            self._at_press = len(self._corners)
            self._add(at)
        elif self._at_press is None:
            return False
        elif kind == QEvent.Type.MouseMove:
            self._add(at)
        else:
            self._release(at, was_dragged=len(self._corners) - self._at_press > 2)
        self._plot.viewport().update()
        return True

    def _add(self, at: QPointF) -> None:
        if not self._corners or self._gap(at, -1) >= _SPACING:
            self._corners.append(self._plot.from_pixels.map(at))

    def _gap(self, at: QPointF, corner: int) -> float:
        return (self._plot.to_pixels.map(self._corners[corner]) - at).manhattanLength()

    def _release(self, at: QPointF, was_dragged: bool) -> None:
        corners, self._at_press = self._corners, None
        if was_dragged or (len(corners) > 3 and self._gap(at, 0) < _CLOSING):
            self._corners = []
            self.closed.emit(np.array([corner.toTuple() for corner in corners]).T)
        elif not self._is_armed:
            self._corners = []
