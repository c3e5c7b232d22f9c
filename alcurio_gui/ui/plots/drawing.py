"""Small things that every plot draws, in pixels."""

import functools
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QLinearGradient,
    QPainter,
    QPen,
    QPolygonF,
    QStaticText,
    QTransform,
)
from PySide6.QtWidgets import QWidget

from alcurio_gui.arrays import Floats
from alcurio_gui.ui.plots.markers import cross, marker
from alcurio_gui.ui.plots.patterns import PatternedPen
from alcurio_gui.ui.theme import Theme, font

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
SMALL = 0.92
_ONE_LINE = (Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip).value
_NUMBER = re.compile(r"[+−-]?\d[\d.,]*%?")
_CAPTION = 0.85
LINE_HEIGHT = 19
TIGHT_LINE_HEIGHT = 16  # of a figure's legend
_STROKE = 12  # Qt strokes a long smooth line far faster in short pieces.


@contextmanager
def painting(widget: QWidget) -> Iterator[QPainter]:
    """A painter for a paint event. An exception goes to `sys.excepthook` once painting is over.

    Raised at once, it would break every other widget that Qt paints in the same pass.
    """
    with QPainter(widget) as painter:
        try:
            yield painter
        except Exception:
            QTimer.singleShot(0, functools.partial(sys.excepthook, *sys.exc_info()))


def pen(colour: str | QColor, width: float = 1, dashed: bool = False) -> QPen:
    """A pen with flat ends, for the caller to keep or change."""
    return QPen(_pen(colour if isinstance(colour, str) else colour.rgba(), width, dashed))


@functools.lru_cache(512)
def _pen(colour: str | int, width: float, dashed: bool) -> QPen:
    ink = QColor(colour) if isinstance(colour, str) else QColor.fromRgba(colour)
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(ink, width, style, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.BevelJoin)


def outline(colour: str | QColor, width: float) -> QPen:
    """A pen for rectangles, whose corners it keeps square."""
    line = pen(colour, width)
    line.setJoinStyle(Qt.PenJoinStyle.MiterJoin)
    return line


def dotted(colour: str | QColor, width: float) -> QPen:
    line = QPen(QColor(colour), width, Qt.PenStyle.CustomDashLine, Qt.PenCapStyle.RoundCap)
    line.setDashPattern([0.01, 2.2])
    return line


def transformed(x: Floats, y: Floats, by: QTransform) -> Floats:
    """Coordinates after a transform that only scales and shifts, of shape (points, 2)."""
    return np.column_stack([x * by.m11() + by.dx(), y * by.m22() + by.dy()])


def polygon(points: Floats) -> QPolygonF:
    result: QPolygonF = pg.functions.create_qpolygonf(len(points))
    if len(points):  # An empty one has no memory to write to.
        pg.functions.ndarray_from_qpolygonf(result)[:] = points
    return result


def stroke(painter: QPainter, points: Floats, with_pen: QPen) -> None:
    """A line through `points`, of shape (points, 2)."""
    painter.setPen(with_pen)
    line = polygon(np.clip(points, -1e5, 1e5))
    if with_pen.style() != Qt.PenStyle.SolidLine:
        painter.drawPolyline(line)
    else:
        for start in range(0, len(points) - 1, _STROKE):
            painter.drawPolyline(line.mid(start, _STROKE + 1))
    if isinstance(with_pen, PatternedPen):
        with_pen.mark_along(painter, points)


def dot_along(painter: QPainter, points: Floats, with_pen: QPen, within: QRectF) -> None:
    """A `dotted` line through `points` (points, 2). Qt's own dashing takes many times as long."""
    corners = np.array(within.adjusted(-9, -9, 9, 9).getCoords())
    inside = points.clip(corners[:2], corners[2:])  # So that zooming in makes no more dots.
    along = np.append(0, np.hypot(*np.diff(inside, axis=0).T).cumsum())
    stops = np.arange(0, along[-1], with_pen.widthF() * sum(with_pen.dashPattern()))
    painter.setPen(QPen(with_pen.color(), with_pen.widthF(), c=Qt.PenCapStyle.RoundCap))
    painter.drawPoints(polygon(np.column_stack([np.interp(stops, along, v) for v in inside.T])))


def fill(painter: QPainter, box: QRectF, colour: str | QColor, radius: float) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawRoundedRect(box, radius, radius)


def write(
    painter: QPainter,
    box: QRectF,
    text: str,
    colour: str | QColor,
    align: Qt.AlignmentFlag = LEFT,
    scale: float = SMALL,
    bold: bool = False,
) -> None:
    """One line of plain text, shortened to fit. In a figure, a number shrinks instead."""
    is_figure = not isinstance(painter.device(), QWidget)
    if is_figure and _NUMBER.fullmatch(text):
        while scale > 0.2 and text_width(text, scale, bold) > box.width() + 2:
            scale -= 0.05
    painter.setFont(font(scale, bold))
    painter.setPen(QColor(colour))
    fitted = _fitted(text, int(box.width()) + 2, scale, bold)
    if is_figure:  # A figure keeps its text as text.
        painter.drawText(box, align.value | _ONE_LINE, fitted)
        return
    static, width, height = _laid_out(fitted, scale, bold)
    across, up = _anchor(align)
    x, y = box.x() + across * (box.width() - width), box.y() + up * (box.height() - height)
    painter.drawStaticText(QPointF(x, y), static)


@functools.lru_cache(2_048)
def _laid_out(text: str, scale: float, bold: bool) -> tuple[QStaticText, float, float]:
    """Text whose glyphs are chosen once and not at every repaint, with its width and height."""
    static = QStaticText(" ".join(text.splitlines()))
    static.setTextFormat(Qt.TextFormat.PlainText)
    static.prepare(font=font(scale, bold))
    return static, static.size().width(), QFontMetricsF(font(scale, bold)).height()


@functools.cache
def _anchor(align: Qt.AlignmentFlag) -> tuple[float, float]:
    """The shares of the spare room that an alignment leaves to the left and above."""
    flags = Qt.AlignmentFlag
    across = 1 if align & flags.AlignRight else 0.5 if align & flags.AlignHCenter else 0
    return across, 1 if align & flags.AlignBottom else 0.5 if align & flags.AlignVCenter else 0


@functools.lru_cache(2_048)
def _fitted(text: str, width: int, scale: float, bold: bool) -> str:
    return QFontMetricsF(font(scale, bold)).elidedText(text, Qt.TextElideMode.ElideRight, width)


@functools.lru_cache(2_048)
def text_width(text: str, scale: float = SMALL, bold: bool = False) -> float:
    return QFontMetricsF(font(scale, bold)).horizontalAdvance(text) + 1


def elided_within(text: str, width: float, scale: float) -> str:
    """A name with as much of its middle left out as does not fit."""
    return QFontMetricsF(font(scale)).elidedText(text, Qt.TextElideMode.ElideMiddle, width)


def shortened(text: str, width: float, scale: float = SMALL) -> str:
    """A list of phrases, without as many of the last ones as do not fit."""
    while ", " in text and text_width(text, scale) > width:
        text = text.rpartition(", ")[0]
    return text


class LegendEntry(NamedTuple):
    """One entry of a legend: its text, after at most one sign, or a ring and a box."""

    text: str
    label: int | None = None  # a class's marker
    line: QPen | None = None
    ramp: tuple[QColor, ...] = ()
    bold: bool = False
    dots: tuple[QColor, ...] = ()
    crosses: int = 0  # for this many classes
    ring: QPen | None = None
    box: QPen | None = None
    room: float = 0  # The least width, so that the legend stays still while its text changes.

    @property
    def sign_width(self) -> float:
        if self.ramp:
            return 50
        if self.crosses:
            return 12 * self.crosses + 4
        if self.line:
            return 38 if isinstance(self.line, PatternedPen) else 24
        if self.ring or self.box:
            return 38 if self.ring and self.box else 19
        return 15 if self.label is not None or self.dots else 0

    @property
    def width(self) -> float:
        return max(self.sign_width + text_width(self.text, bold=self.bold), self.room)


def lay_out(
    entries: Sequence[LegendEntry],
    width: float,
    most_rows: int = 4,
    is_column: bool = False,
    is_figure: bool = False,
) -> list[QRectF]:
    """Where the entries go, wrapping like words. Those past the last row are left out.

    In a column, only classes share a row. A figure packs them closer, and leaves none out.
    """
    boxes: list[QRectF] = []
    x = y = 0.0
    line, gap = (TIGHT_LINE_HEIGHT, 10) if is_figure else (LINE_HEIGHT, 14)
    if is_figure:
        entries = [entry._replace(room=0) for entry in entries]
    for entry, after in pairwise([*entries, LegendEntry("")]):
        needs = min(entry.width, width)
        with_ramp = after.width + 5 if after.ramp else 0
        if x and entry.ramp:
            x -= gap - 5  # A ramp belongs to the text before it.
        if x and x + needs + with_ramp > width:
            x, y = 0.0, y + line
        if y >= most_rows * line and not is_figure:
            break
        boxes.append(QRectF(x, y, needs, line))
        shares_row = after.ramp or (entry.label is not None and after.label is not None)
        x += width if is_column and not shares_row else needs + gap
    return boxes


def draw_entry(painter: QPainter, box: QRectF, entry: LegendEntry, theme: Theme) -> None:
    left, middle = box.left(), box.center().y()
    if entry.label is not None:
        marker(painter, QPointF(left + 5, middle), entry.label, theme)
    elif entry.line:
        painter.setPen(entry.line)
        painter.drawLine(QPointF(left, middle), QPointF(left + entry.sign_width - 6, middle))
        if isinstance(entry.line, PatternedPen):
            entry.line.mark(painter, QPointF(left + entry.sign_width / 2 - 3, middle))
    elif entry.crosses:
        for label in range(entry.crosses):
            cross(painter, QPointF(left + 5 + 12 * label, middle), label, theme)
    elif entry.dots:
        for k, colour in enumerate(entry.dots):
            fill(
                painter,
                QRectF(left + 6 * k + 3 * (2 - len(entry.dots)), middle - 2.5, 5, 5),
                colour,
                2.5,
            )
    elif entry.ring or entry.box:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        sign = QRectF(left + 1, middle - 5.5, 11, 11)
        if entry.ring:
            painter.setPen(entry.ring)
            painter.drawEllipse(sign)
        if entry.box:
            painter.setPen(entry.box)
            painter.drawRect(sign.translated(19 if entry.ring else 0, 0))
    elif entry.ramp:
        gradient = QLinearGradient(left, 0, left + 45, 0)
        for k, colour in enumerate(entry.ramp):
            gradient.setColorAt(k / (len(entry.ramp) - 1), theme.on_paper(colour))
        painter.fillRect(QRectF(left, middle - 5, 45, 10), gradient)
    ink = theme.text if entry.bold else theme.muted
    write(painter, box.adjusted(entry.sign_width, 0, 0, 0), entry.text, ink, bold=entry.bold)


@functools.lru_cache(64)
def caption_height(text: str, width: float) -> float:
    if not text:
        return 0
    room, metrics = QRectF(0, 0, width - 16, 1e4), QFontMetricsF(font(_CAPTION))
    return metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, text).height() + 3


def write_caption(painter: QPainter, box: QRectF, text: str, theme: Theme) -> None:
    """Small wrapped text along the bottom of a box."""
    if text:
        painter.setFont(font(_CAPTION))
        painter.setPen(QColor(theme.muted))
        flags = Qt.AlignmentFlag.AlignBottom | Qt.TextFlag.TextWordWrap
        painter.drawText(box.adjusted(8, 0, -8, -1), flags, text)


def write_hint(painter: QPainter, box: QRectF, text: str, theme: Theme) -> None:
    """What an empty view says."""
    painter.setFont(font())
    painter.setPen(QColor(theme.muted))
    painter.drawText(box.adjusted(20, 0, -20, 0), CENTRE | Qt.TextFlag.TextWordWrap, text)


def draw_card(
    painter: QPainter, at: QPointF, lines: Sequence[str], within: QRectF, theme: Theme
) -> None:
    """A few lines beside the pointer."""
    width = min(max(text_width(line, bold=True) for line in lines) + 16, within.width())
    box = QRectF(at.x() + 14, at.y() + 12, width, len(lines) * LINE_HEIGHT + 8)
    if box.right() > within.right():
        box.moveLeft(max(at.x() - 14 - width, within.left()))
    if box.bottom() > within.bottom():
        box.moveTop(max(at.y() - 12 - box.height(), within.top()))
    painter.setPen(pen(theme.faint))
    painter.setBrush(QColor(theme.paper))
    painter.drawRoundedRect(box, 6, 6)
    for k, line in enumerate(lines):
        row = QRectF(box.left() + 8, box.top() + 4 + k * LINE_HEIGHT, width - 16, LINE_HEIGHT)
        write(painter, row, line, theme.text, bold=not k)
