"""The shapes that stand for classes."""

import functools
from collections.abc import Callable

import numpy as np
from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPainterPath, QPen, QPixmap

from alcurio_gui.arrays import Floats
from alcurio_gui.ui.theme import Theme

_SYMBOLS = ("t1", "o", "s", "d", "t", "hourglass", "star", "+", "t2", "x")
_SIZES = {"o": 1, "s": 0.9, "hourglass": 1, "star": 1.5}  # so that they all look equally large
_HOURGLASS = QPainterPath()  # The others are pyqtgraph's. Its pentagon would pass for a circle.
_HOURGLASS.addPolygon(
    [
        QPointF(x, y) / 2
        for x, y in ((-1, -1), (1, -1), (0.25, 0), (1, 1), (-1, 1), (-0.25, 0), (-1, -1))
    ]
)


def marker(painter: QPainter, at: QPointF, label: int, theme: Theme, size: float = 10) -> None:
    """A class's shape in its colour, edged so that it stands out from its neighbours.

    The second ten classes have the same shapes as the first ten, but hollow.
    """
    lap, place = divmod(label, len(_SYMBOLS))
    symbol = _SYMBOLS[(place + lap // 2) % len(_SYMBOLS)]
    size *= _SIZES.get(symbol, 1.2)
    paper, colour = QColor(theme.paper), QColor(theme.of_class(label))
    shape = _HOURGLASS if symbol == "hourglass" else symbol
    painter.save()
    painter.translate(at)
    if lap % 2:
        drawSymbol(painter, shape, 0.85 * size, QPen(colour, 0.2), QBrush(paper))
    elif symbol in ("+", "x"):  # An edge would leave nothing of them.
        drawSymbol(painter, shape, 0.8 * size, QPen(colour, 0.12), QBrush(colour))
    else:
        drawSymbol(painter, shape, size, QPen(paper, 0.09), QBrush(colour))
    painter.restore()


def cross(painter: QPainter, at: QPointF, label: int, theme: Theme, size: float = 10) -> None:
    """The mark of an item that the model gets wrong, in the colour of its true class."""
    arm = 0.4 * size
    lines = [QLineF(-arm, way * arm, arm, -way * arm).translated(at) for way in (-1, 1)]
    for colour, width in ((theme.paper, 0.42), (theme.of_class(label), 0.24)):
        painter.setPen(QPen(QColor(colour), width * size, c=Qt.PenCapStyle.RoundCap))
        painter.drawLines(lines)


Shape = Callable[[QPainter, QPointF, int, Theme, float], None]  # `marker` or `cross`


def stamp(
    painter: QPainter,
    points: Floats,
    label: int,
    theme: Theme,
    size: int,
    ratio: float,
    shape: Shape = marker,
) -> None:
    """A shape at many pixels (points, 2), in one call to Qt. `ratio` is device pixels to one."""
    sprite = _sprite(shape, label, theme, size, ratio)
    fragments = PrimitiveArray(QPainter.PixmapFragment, 10)
    fragments.resize(len(points))
    side = sprite.width()
    fragments.ndarray()[:] = 0, 0, 0, 0, side, side, 1 / ratio, 1 / ratio, 0, 1
    fragments.ndarray()[:, :2] = np.round(points * ratio) / ratio
    painter.drawPixmapFragments(*fragments.drawargs(), sprite)  # type: ignore[call-arg]


@functools.lru_cache(256)
def _sprite(shape: Shape, label: int, theme: Theme, size: int, ratio: float) -> QPixmap:
    half = int(0.85 * size * ratio) + 1
    sprite = QPixmap(2 * half, 2 * half)
    sprite.fill(Qt.GlobalColor.transparent)
    with QPainter(sprite) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        shape(painter, QPointF(half, half), label, theme, size * ratio)
    return sprite
