"""A plot with axes, a legend above and a caption below."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QResizeEvent, QTransform
from PySide6.QtWidgets import QFrame

from alcurio_gui.arrays import Floats
from alcurio_gui.ui.plots import drawing
from alcurio_gui.ui.plots.drawing import CENTRE, LINE_HEIGHT, SMALL, Entry, Table, pen, write
from alcurio_gui.ui.theme import Theme, Themed, font

_AXIS_WIDTH = 44


class Layer(pg.GraphicsObject):
    """Covers the plotting area, and has a function paint on it in the widget's pixels.

    Pens are then never cosmetic, so a figure scales as a whole when it is exported.
    """

    def __init__(self, draw: Callable[[QPainter], None], z: int) -> None:
        super().__init__()
        self._draw = draw
        self.setZValue(z)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setWorldTransform(self.sceneTransform().inverted()[0], combine=True)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._draw(painter)


class Plot(Themed, pg.GraphicsView):
    """Subclasses paint in `draw`, and under any pyqtgraph items; `draw_over` comes on top."""

    def __init__(self, name: str) -> None:
        self._legend: Sequence[Entry] = ()
        self._caption = ""
        self._titles = "", ""
        self._boxes: list[QRectF] = []
        self._caption_height = 0.0
        self._frame: Any = None
        pg.GraphicsView.__init__(self)
        self.is_exporting = False
        self.hint = ""  # Shown in place of a plot that has nothing to show.
        self._frame = pg.PlotItem(enableMenu=False)
        self._frame.hideButtons()
        self.setCentralItem(self._frame)
        self.box = self._frame.getViewBox()
        self.box.disableAutoRange()
        self.box.setMouseEnabled(False, False)
        self.box.addItem(Layer(self.draw, -10), ignoreBounds=True)
        self.box.addItem(Layer(self.draw_over, 10), ignoreBounds=True)
        self._axes = [self._frame.getAxis(side) for side in ("bottom", "left")]
        for axis in self._axes:
            axis.setPen(pg.mkPen(None))
            axis.setTickPen(pg.mkPen(None))
            axis.setStyle(tickLength=0, maxTickLevel=0, tickFont=font(SMALL), tickTextOffset=4)
        self._axes[0].setHeight(LINE_HEIGHT)
        self._axes[1].setWidth(_AXIS_WIDTH)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAccessibleName(name)
        self.set_theme(self.theme)

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self.setBackground(theme.paper)
        for axis in self._axes:
            axis.setTextPen(theme.muted)
        self.refresh()

    def refresh(self) -> None:
        """Bring the legend and any items up to date with the state and the theme."""

    def draw(self, painter: QPainter) -> None:
        pass

    def draw_over(self, painter: QPainter) -> None:
        pass

    def table(self) -> Table:
        """The data behind the plot."""
        raise NotImplementedError

    def annotate(self, x: str, y: str, legend: Sequence[Entry], caption: str = "") -> None:
        """Set the text around the plot, and repaint."""
        if ((x, y), legend, caption) != (self._titles, self._legend, self._caption):
            self._titles, self._legend, self._caption = (x, y), legend, caption
            self._arrange()
        for axis in self._axes:
            axis.setVisible(not self.hint)
        self.viewport().update()

    def show_range(self, x: tuple[float, float], y: tuple[float, float]) -> None:
        if [list(x), list(y)] != self.box.viewRange():
            self.box.setRange(xRange=x, yRange=y, padding=0)

    @property
    def area(self) -> QRectF:
        """The plotting area, in the widget's pixels."""
        return self.box.mapRectToScene(self.box.rect())  # type: ignore[no-any-return]

    @property
    def to_pixels(self) -> QTransform:
        self.box.updateMatrix()
        return self.box.childGroup.sceneTransform()  # type: ignore[no-any-return]

    def pixels(self, x: Floats, y: Floats) -> Floats:
        """Data coordinates as the widget's pixels, of shape (points, 2)."""
        to = self.to_pixels
        return np.column_stack([x * to.m11() + to.dx(), y * to.m22() + to.dy()])

    def pixel(self, x: float, y: float) -> QPointF:
        return self.to_pixels.map(QPointF(x, y))

    def draw_grid(self, painter: QPainter) -> None:
        """Faint level lines at the vertical axis's numbers."""
        area = self.area
        painter.setPen(pen(self.theme.control))
        for _, values in self._axes[1].tickValues(*self.box.viewRange()[1], area.height())[:1]:
            for y in (round(self.pixel(0, value).y()) + 0.5 for value in values):
                painter.drawLine(QPointF(area.left(), y), QPointF(area.right(), y))

    def paint_to(self, painter: QPainter) -> None:
        """Paint the whole plot on another device, with shapes in place of bitmaps."""
        self.is_exporting = True
        self.refresh()
        self._frame.layout.activate()
        for item in self.box.addedItems:
            if isinstance(item, pg.ScatterPlotItem):
                item.setExportMode(True, {"antialias": True})
        self.scene().prepareForPaint()
        self.scene().render(painter, QRectF(self.rect()), QRectF(self.rect()))
        self.drawForeground(painter, self.rect())

    def drawForeground(self, painter: QPainter, _: QRectF | QRect) -> None:
        theme, area = self.theme, self.area
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self.hint:
            drawing.write_hint(painter, QRectF(self.rect()), self.hint, theme)
            return
        for box, entry in zip(self._boxes, self._legend, strict=False):
            drawing.draw_entry(painter, box, entry, theme)
        below = QRectF(area.left(), area.bottom() + LINE_HEIGHT - 2, area.width(), LINE_HEIGHT)
        write(painter, below, self._titles[0], theme.muted, CENTRE)
        if self._caption:
            painter.setFont(font(0.85))
            box = QRectF(8, self.height() - self._caption_height, self.width() - 16, self.height())
            painter.drawText(box, Qt.TextFlag.TextWordWrap, self._caption)
        painter.save()
        painter.translate(2, area.bottom())
        painter.rotate(-90)
        write(
            painter, QRectF(0, 0, area.height(), LINE_HEIGHT), self._titles[1], theme.muted, CENTRE
        )
        painter.restore()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self._frame:
            self._arrange()

    def _arrange(self) -> None:
        x_title, y_title = (LINE_HEIGHT - 3) * bool(self._titles[0]), 16 * bool(self._titles[1])
        left = y_title + _AXIS_WIDTH
        boxes = drawing.lay_out(self._legend, max(self.width() - left - 8, 1))
        self._boxes = [box.translated(left, 3) for box in boxes]
        top = 8 + (boxes[-1].bottom() if boxes else 0)
        self._caption_height = drawing.text_height(self._caption, self.width() - 16, 0.85)
        self._frame.layout.setContentsMargins(y_title, top, 12, x_title + self._caption_height + 2)
