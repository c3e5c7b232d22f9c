"""A plot with axes, a legend above and a caption below."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QFocusEvent,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QTransform,
)
from PySide6.QtWidgets import QFrame

from alcurio_gui.arrays import Columns, Floats
from alcurio_gui.phrases import typeset
from alcurio_gui.presenters.figure import AUTO, ON_SCREEN, Figure
from alcurio_gui.ui.plots import drawing
from alcurio_gui.ui.plots.drawing import CENTRE, LINE_HEIGHT, LegendEntry, painting, pen, write
from alcurio_gui.ui.plots.key_pointer import KeyPointer
from alcurio_gui.ui.plots.patterns import PatternedPen
from alcurio_gui.ui.theme import Theme, Themed
from alcurio_gui.ui.widgets.focus import release

_AXIS_WIDTH = 46
_KEY_WIDTH = 186  # of a legend that stands beside the plot


class Layer(pg.GraphicsObject):
    """Covers the plotting area, and has a function paint on it in the widget's pixels.

    Pens are then never cosmetic, so a figure scales as a whole when it is exported.
    """

    def __init__(self, draw: Callable[[QPainter], None], z: int) -> None:
        super().__init__()
        self._draw = draw
        self.fault: Exception | None = None  # in the latest painting, for the plot to raise
        self.setZValue(z)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: Any) -> None:
        # Qt's own `inverted` gives up once an axis spans about 1e15.
        painter.setWorldTransform(pg.invertQTransform(self.sceneTransform()), combine=True)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        try:
            self._draw(painter)
        except Exception as error:  # PySide crashes if one passes through a scene's painting.
            self.fault = error


class Plot(Themed, pg.GraphicsView):
    """Subclasses paint in `draw` and then `draw_over`, in pixels."""

    figure = ON_SCREEN
    units: tuple[float, float] = 1, 1  # What each axis shows for a value of 1: 100 for per cent.

    def __init__(self, name: str) -> None:
        self.is_exporting = False
        self.names: list[str] = []  # of the lines, classes and axes, before any renaming
        self._whole: tuple[tuple[float, float], ...] = ()  # the ranges before any limits
        self._legend: Sequence[LegendEntry] = ()
        self._caption = ""
        self._titles = "", ""
        self._boxes: list[QRectF] = []
        self.box: Any = None
        self.zoom = 1.0
        self._aspect: float | None = None
        self._axis_width: float = _AXIS_WIDTH
        pg.GraphicsView.__init__(self)
        self.hint = ""  # Shown in place of a plot that has nothing to show.
        self.box = pg.ViewBox(enableMenu=False, enableMouse=False)
        self.addItem(self.box)
        self.box.disableAutoRange()
        self._layers = Layer(self.draw, -10), Layer(self.draw_over, 10)
        for layer in self._layers:
            self.box.addItem(layer, ignoreBounds=True)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(name)
        self.key_pointer = KeyPointer(self)
        self.set_theme(self.theme)

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self.setBackground(theme.paper)
        self.refresh()

    def set_zoom(self, zoom: float) -> None:
        """Draw everything this much larger, for the back of a room."""
        self.zoom = zoom
        self.resizeEvent(None)

    @property
    def page(self) -> QRectF:
        """The whole widget, in the pixels that it is drawn in before any zoom."""
        return QRectF(0, 0, self.width() / self.zoom, self.height() / self.zoom)

    def updateMatrix(self, propagate: bool = True) -> None:
        self.setSceneRect(self.page)
        self.setTransform(QTransform.fromScale(self.zoom, self.zoom))

    def ticks(self, axis: int) -> Mapping[float, str]:
        """The marks along the horizontal (0) or the vertical (1) axis."""
        room = self.area.height() / 34 if axis else max(self.area.width() / 70, 5)
        low, high = self.box.viewRange()[axis]
        marks = round_numbers(low, high, most=int(min(max(room, 3), 9)))
        return marks if len(marks) > 1 else round_numbers(low, high, most=5)

    def refresh(self) -> None:
        """Bring the legend and any items up to date with the state and the theme."""

    def draw(self, painter: QPainter) -> None:
        pass

    def draw_over(self, painter: QPainter) -> None:
        pass

    def table(self) -> Columns:
        """The data behind the plot."""
        raise NotImplementedError

    def annotate(self, x: str, y: str, legend: Sequence[LegendEntry], caption: str = "") -> None:
        """Set the text around the plot, and repaint."""
        if self.is_exporting:
            named = (entry.text for entry in legend if entry.line or entry.label is not None)
            names = [*(text.partition("  ")[0] for text in named), x, y]
            self.names = list(filter(None, names))
            x, y = self.figure.name_for(x), self.figure.name_for(y)
            legend = [self._reworded(entry) for entry in legend if entry.text]
            caption = caption if self.figure.caption else ""
        if ((x, y), legend, caption) != (self._titles, self._legend, self._caption):
            self._titles, self._legend, self._caption = (x, y), legend, caption
            self._arrange()
        self.viewport().update()

    def _reworded(self, entry: LegendEntry) -> LegendEntry:
        """An entry as the figure has it. Two spaces part a curve's name from its score."""
        name, gap, score = entry.text.partition("  ")
        rest = gap + score if self.figure.scores or not entry.line else ""
        return entry._replace(text=self.figure.name_for(name) + rest)

    def patterned(self, line: QPen, place: int) -> QPen:
        """The pen of the curve at a place in the legend, with any pattern that a figure adds."""
        return PatternedPen(line, place, self.theme.paper) if self.figure.patterns else line

    @property
    def has_axes(self) -> bool:
        return bool(self._axis_width)

    def become(self, figure: Figure) -> None:
        """Take on a figure's wording, lines and limits, once the plot has its state and size."""
        self.is_exporting, self.figure = True, figure
        self.refresh()
        if self._whole:
            self.show_range(*self._whole)
        for _ in range(2):  # The numbers at the left follow the area's height, and move its edge.
            self._arrange()

    def set_shape(self, aspect: float | None, axis_width: float) -> None:
        """Fix the plotting area's width over its height, and the room for the numbers at its left.

        With no room, there are no axes.
        """
        if (aspect, axis_width) != (self._aspect, self._axis_width):
            self._aspect, self._axis_width = aspect, axis_width
            self._arrange()

    def show_range(self, x: tuple[float, float], y: tuple[float, float]) -> None:
        self._whole = x, y
        if self.figure.has_limits:
            x, y = self._limited(0, x), self._limited(1, y)
        if [list(x), list(y)] != self.box.viewRange():
            self.box.setRange(xRange=x, yRange=y, padding=0)

    def _limited(self, axis: int, own: tuple[float, float]) -> tuple[float, float]:
        unit = self.units[axis]
        low, high = self.figure.limits(axis, (own[0] * unit, own[1] * unit))
        return low / unit, high / unit

    @property
    def area(self) -> QRectF:
        """The plotting area, in the widget's pixels."""
        return self.box.mapRectToScene(self.box.rect())  # type: ignore[no-any-return]

    @property
    def to_pixels(self) -> QTransform:
        self.box.updateMatrix()
        return self.box.childGroup.sceneTransform()  # type: ignore[no-any-return]

    @property
    def from_pixels(self) -> QTransform:
        return pg.invertQTransform(self.to_pixels)  # type: ignore[no-any-return]

    def pixels(self, x: Floats, y: Floats) -> Floats:
        """Data coordinates as the widget's pixels, of shape (points, 2)."""
        return drawing.transformed(x, y, self.to_pixels)

    def pixel(self, x: float, y: float) -> QPointF:
        return self.to_pixels.map(QPointF(x, y))

    def draw_grid(self, painter: QPainter) -> None:
        """Faint level lines at the vertical axis's numbers."""
        area = self.area
        painter.setPen(pen(self.theme.control))
        for y in (round(self.pixel(0, value).y()) + 0.5 for value in self.ticks(1)):
            painter.drawLine(QPointF(area.left(), y), QPointF(area.right(), y))

    def paint_to(self, painter: QPainter) -> None:
        """Paint the whole plot on another device, with shapes in place of bitmaps."""
        self.is_exporting = True
        self.refresh()
        self.scene().prepareForPaint()
        self.scene().render(painter, self.page, self.page)
        self._raise_any_fault()
        self._draw_notes(painter)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with painting(self.viewport()) as painter:
            self._raise_any_fault()
            painter.scale(self.zoom, self.zoom)
            self._draw_notes(painter)

    def _raise_any_fault(self) -> None:
        for layer in self._layers:
            if fault := layer.fault:
                layer.fault = None
                raise fault

    def _draw_notes(self, painter: QPainter) -> None:
        """The legend, the caption and the axes, or else the hint."""
        theme = self.theme
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self.hint:
            drawing.write_hint(painter, self.page, self.hint, theme)
            return
        for box, entry in zip(self._boxes, self._legend, strict=False):
            drawing.draw_entry(painter, box, entry, theme)
        drawing.write_caption(painter, self.page, self._caption, theme)
        if self._axis_width:
            self._draw_axes(painter)
        if self.hasFocus():
            self.key_pointer.draw(painter)

    def _draw_axes(self, painter: QPainter) -> None:
        theme, area, to = self.theme, self.area, self.to_pixels
        for value, text in self.ticks(0).items():
            box = QRectF(to.map(QPointF(value, 0)).x() - 45, area.bottom() + 1, 90, LINE_HEIGHT)
            write(painter, box, text, theme.muted, CENTRE)
        for value, text in self.ticks(1).items():
            box = QRectF(0, to.map(QPointF(0, value)).y() - 10, area.left() - 6, 20)
            write(painter, box, text, theme.muted, drawing.RIGHT)
        below = QRectF(area.left(), area.bottom() + LINE_HEIGHT - 2, area.width(), LINE_HEIGHT)
        write(painter, below, drawing.shortened(self._titles[0], area.width()), theme.muted, CENTRE)
        painter.save()
        painter.translate(area.left() - self._numbers_width - 14, area.bottom())
        painter.rotate(-90)
        title = drawing.shortened(self._titles[1], area.height())
        write(painter, QRectF(0, 0, area.height(), LINE_HEIGHT), title, theme.muted, CENTRE)
        painter.restore()

    @property
    def _numbers_width(self) -> float:
        """The room at the left for the vertical axis's numbers. A figure has none to spare."""
        if not (self.is_exporting and self.has_axes):
            return self._axis_width
        return max(map(drawing.text_width, self.ticks(1).values()), default=0) + 10

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            release(self)
        event.setAccepted(not self.hint and self.key_pointer.press(event))

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.leaveEvent(QEvent(QEvent.Type.Leave))
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self.box:
            self._arrange()

    def _arrange(self) -> None:
        """The legend goes above, or beside a plot of fixed shape if that leaves the plot larger."""
        page, has_axes = self.page, bool(self._axis_width)
        left = self._numbers_width + (16 if self._titles[1] else 0) if has_axes else 8
        bottom: float = (LINE_HEIGHT if has_axes else 3) + (
            LINE_HEIGHT - 3 if self._titles[0] else 0
        )
        bottom += drawing.caption_height(self._caption, page.width()) + 2
        room = page.adjusted(left, 8, -14 if has_axes else -8, -round(bottom))
        lay_out = functools.partial(drawing.lay_out, self._legend, is_figure=self.is_exporting)
        indent = 8 if self._aspect and len(self._legend) > 1 else left
        boxes = lay_out(max(page.width() - indent - 8, 1), most_rows=8)
        if self.is_exporting and boxes and boxes[-1].top():  # It wraps, so it gets the whole width.
            indent, boxes = 8, lay_out(page.width() - 16)
        below = room.adjusted(0, boxes[-1].bottom() if boxes else 0, 0, 0)
        area, above = self._shaped(below), boxes
        corner = QPointF(area.left() if len(self._legend) == 1 else indent, 3)
        if self._aspect and len(self._legend) > 1 and not self.figure.has_limits:
            beside = self._shaped(room.adjusted(0, 0, -_KEY_WIDTH - 8, 0))
            column = lay_out(_KEY_WIDTH, 99, is_column=True)
            if beside.width() > 0.93 * area.width() and column[-1].bottom() < room.height() + 30:
                area, boxes, corner = beside, column, beside.topRight() + QPointF(16, -3)
        if self._is_cramped(area):
            area, boxes, corner = _at_least_a_pixel(below), above, QPointF(indent, 3)
        self._boxes = [box.translated(corner) for box in boxes]
        self.box.setGeometry(area)

    def _is_cramped(self, area: QRectF) -> bool:
        """Whether a low figure of a set height is better filled than kept to the plot's shape."""
        page = self.page
        is_low = self.figure.height != AUTO and area.width() < 0.7 * page.width()
        return is_low and area.width() * area.height() < page.width() * page.height() / 2

    def _shaped(self, room: QRectF) -> QRectF:
        """The largest area of the plot's shape in the middle of some room."""
        width, height = max(room.width(), 1), max(room.height(), 1)
        if not self._aspect or self.figure.has_limits:
            return _at_least_a_pixel(room)
        across, up = min(width, height * self._aspect), min(height, width / self._aspect)
        left, top = room.left() + (width - across) // 2, room.top() + (height - up) // 2
        return QRectF(left, top, across, up)


def _at_least_a_pixel(room: QRectF) -> QRectF:
    return QRectF(room.left(), room.top(), max(room.width(), 1), max(room.height(), 1))


@functools.lru_cache(64)
def round_numbers(low: float, high: float, most: int) -> Mapping[float, str]:
    """Up to `most` evenly spaced round numbers within a range, each with its text."""
    if not 0 < high - low < math.inf:
        return {}
    power = math.floor(math.log10((high - low) / most))
    step = next(
        s * 10.0**power for s in (1, 2, 5, 10) if (high - low) / (s * 10.0**power) <= most + 1e-9
    )
    values = (k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1))
    decimals = max(-math.floor(math.log10(step) + 1e-9), 0)
    style = f",.{decimals}f" if decimals < 5 and max(-low, high) < 1e6 else ".3g"
    return {value: typeset(value, style) for value in values}
