"""Dashes and markers, which tell a figure's curves apart without colour."""

import numpy as np
from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QPointF
from PySide6.QtGui import QBrush, QColor, QPainter, QPen

from alcurio_gui.arrays import Floats

# In line widths. Five kinds of dash and twelve of marker make sixty different lines.
_DASHES = (), (4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (2.2, 2.2)
_SYMBOLS = {"o": 6.5, "s": 6, "t1": 7.5, "d": 9, "t": 7.5, "star": 10}  # with their sizes
_MARKS = 6  # along a curve


class PatternedPen(QPen):
    """The pen of the curve that comes at `place` in a legend."""

    def __init__(self, plain: QPen, place: int, paper: str) -> None:
        super().__init__(plain)
        self.place, self._paper = place, paper
        self.setWidthF(min(plain.widthF(), 1.6))  # A thick line would swallow its markers.
        if dashes := _DASHES[place % len(_DASHES)]:
            self.setDashPattern(dashes)

    def mark(self, painter: QPainter, at: QPointF) -> None:
        """Hollow and filled markers take turns, and swap when the shapes come round again."""
        lap, place = divmod(self.place, len(_SYMBOLS))
        symbol, size = list(_SYMBOLS.items())[place]
        inside = self.color() if (place + lap) % 2 else QColor(self._paper)
        painter.save()
        painter.translate(at)
        drawSymbol(painter, symbol, size, QPen(self.color(), 1.1 / size), QBrush(inside))
        painter.restore()

    def mark_along(self, painter: QPainter, points: Floats) -> None:
        """A few markers on the part in sight of a line of pixels (points, 2), from left to right.

        Each curve's are shifted, so that curves that coincide do not hide each other's.
        """
        left, right = points[0, 0], points[-1, 0]
        if painter.hasClipping():
            sight = painter.clipBoundingRect()
            left, right = max(left, sight.left()), min(right, sight.right())
        shift = (0.3 + 0.382 * self.place) % 1
        for x in left + (right - left) * (np.arange(_MARKS) + shift) / _MARKS:
            if left <= right:
                self.mark(painter, QPointF(x, np.interp(x, *points.T)))
