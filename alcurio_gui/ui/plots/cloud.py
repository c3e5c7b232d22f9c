"""Any number of dots, as one image.

Which item owns which pixel is worked out once for each view. Recolouring then costs the same for
a thousand items as for a million, and finding the item under the pointer is a look-up.
"""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QTransform

from alcurio_gui.arrays import Floats, Ints

_COVERS = 8  # Levels of partial cover, for smooth edges.
_MOST_SHAPES = 20_000  # Past this, dots hide each other, and a figure holds them as an image.
_REACH = 6  # How near the pointer must be, in pixels.


class Cloud:
    """The dots of `points` (2, items) as seen through one transform."""

    def __init__(
        self, points: Floats, to: QTransform, area: QRectF, ratio: float, crowd: int
    ) -> None:
        """`ratio` is device pixels per pixel, and `crowd` the count that sets dot size."""
        self.key = id(points), to, area, ratio
        self._points, self._area, self._ratio = points, area, ratio
        self._width = width = max(int(area.width() * ratio), 1)
        self._height = height = max(int(area.height() * ratio), 1)
        scales = np.array([[to.m11()], [to.m22()]]) * ratio
        places = points * scales  # In float32, values far from 0 would fall on a few pixels.
        places += np.array([[to.dx() - area.left()], [to.dy() - area.top()]]) * ratio
        self._x, self._y = places
        self._inside = (self._x >= 0) & (self._x < width) & (self._y >= 0) & (self._y < height)
        self._visible = items = np.flatnonzero(self._inside).astype(np.int32)
        seen = max(crowd * len(items) / max(points.shape[1], 1), 1)
        self.radius = float(np.clip(0.17 * np.sqrt(area.width() * area.height() / seen), 0.45, 2.3))

        # A border as wide as a dot spares every stamp a test for the edge.
        border = int(self.radius * ratio + 0.5)
        stride = width + 2 * border
        centres = self._y[self._inside].astype(np.int32) * stride
        centres += self._x[self._inside].astype(np.int32) + border * (stride + 1)
        owners = np.full((height + 2 * border) * stride, -1, dtype=np.int32)
        covers = np.zeros(len(owners), dtype=np.uint8)
        down, across = np.mgrid[-border : border + 1, -border : border + 1].reshape(2, -1)
        stamp = (
            np.clip(self.radius * ratio + 0.55 - np.hypot(down, across), 0, 1) * (_COVERS - 1)
        ).round()
        for k in np.argsort(stamp)[np.count_nonzero(stamp == 0) :]:
            pixels = centres + int(down[k] * stride + across[k])
            owners[pixels], covers[pixels] = items, stamp[k]
        crop = np.s_[border : border + height, border : border + width]
        self._owners = np.ascontiguousarray(owners.reshape(-1, stride)[crop])
        self._painted = np.flatnonzero(self._owners >= 0)
        self._items = self._owners.ravel()[self._painted].astype(np.intp)  # each one's owner
        self._covers = covers.reshape(-1, stride)[crop].ravel()[self._painted]
        self._canvas = np.zeros(height * width, dtype=np.uint32)
        self._colours: Floats = np.empty(0)  # the colours on the canvas

    def draw(
        self,
        painter: QPainter,
        codes: Callable[[Ints], Ints],
        colours: Floats,
        as_shapes: bool,
        on_top: Ints | None = None,
    ) -> None:
        """Paint the dots. `codes` gives items their rows in the RGBA `colours`.

        The items `on_top` are seen even where others own their pixels.
        """
        if as_shapes and len(self._visible) <= _MOST_SHAPES:
            self._draw_shapes(painter, codes(self._visible), colours)
            return
        if len(colours) == 1 and np.array_equal(colours, self._colours):
            self._draw_canvas(painter)  # Dots of one colour look the same at every step.
            return
        self._colours = colours
        alpha = colours[:, None, 3:] * np.linspace(0, 1, _COVERS)[:, None]
        channels = np.concatenate([colours[:, None, 2::-1] * alpha / 255, alpha], axis=2)
        packed = channels.astype(np.uint32) @ (1 << np.arange(0, 32, 8, dtype=np.uint32))
        shades = np.multiply(codes(self._items), _COVERS, dtype=np.intp)
        shades += self._covers
        self._canvas[self._painted] = packed.take(shades)
        if on_top is not None and len(self._visible) > _MOST_SHAPES:
            on_top = on_top[self._inside[on_top]]
            pixels = self._y[on_top].astype(np.intp) * self._width + self._x[on_top].astype(np.intp)
            self._canvas[pixels] = packed[codes(on_top), -1]
        self._draw_canvas(painter)

    def _draw_canvas(self, painter: QPainter) -> None:
        image = QImage(
            self._canvas.data, self._width, self._height, QImage.Format.Format_ARGB32_Premultiplied
        )
        image.setDevicePixelRatio(self._ratio)
        painter.drawImage(QPointF(round(self._area.left()), round(self._area.top())), image)

    def _draw_shapes(self, painter: QPainter, codes: Ints, colours: Floats) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        brushes = [QColor(*map(int, row)) for row in colours]
        for item, code in zip(self._visible, codes, strict=True):
            at = (
                QPointF(self._x.item(item), self._y.item(item)) / self._ratio + self._area.topLeft()
            )
            painter.setBrush(brushes[code])
            painter.drawEllipse(at, self.radius, self.radius)

    def item_near(self, at: QPointF) -> int | None:
        """The visible item nearest to a pixel of the widget, if one is near."""
        x, y = (at.x() - self._area.left()) * self._ratio, (at.y() - self._area.top()) * self._ratio
        reach = _REACH * self._ratio
        rows, columns = (slice(max(int(v - reach), 0), max(int(v + reach) + 1, 0)) for v in (y, x))
        near = self._owners[rows, columns]
        near = near[near >= 0]
        if not len(near):
            return None
        return int(near[np.hypot(self._x[near] - x, self._y[near] - y).argmin()])
