"""Small things that every plot draws, in pixels."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QLinearGradient, QPainter, QPen, QPolygonF

from alcurio_gui.arrays import Floats
from alcurio_gui.ui.plots.markers import marker
from alcurio_gui.ui.theme import Theme, font

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
SMALL = 0.92
_ONE_LINE = (Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip).value
_CAPTION = 0.85
LINE_HEIGHT = 19
_STROKE = 12  # Qt strokes a long smooth line far faster in short pieces.


def pen(colour: str | QColor, width: float = 1, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(QColor(colour), width, style, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.BevelJoin)


def polygon(points: Floats) -> QPolygonF:
    result: QPolygonF = pg.functions.create_qpolygonf(len(points))
    pg.functions.ndarray_from_qpolygonf(result)[:] = points
    return result


def stroke(painter: QPainter, points: Floats, with_pen: QPen) -> None:
    """A line through `points`, of shape (points, 2)."""
    painter.setPen(with_pen)
    line = polygon(np.clip(points, -1e5, 1e5))
    if with_pen.style() != Qt.PenStyle.SolidLine:
        painter.drawPolyline(line)
        return
    for start in range(0, len(points) - 1, _STROKE):
        painter.drawPolyline(line.mid(start, _STROKE + 1))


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
    """One line of plain text, shortened to fit."""
    painter.setFont(font(scale, bold))
    painter.setPen(QColor(colour))
    fitted = _fitted(text, int(box.width()) + 2, scale, bold)
    painter.drawText(box, align.value | _ONE_LINE, fitted)


@functools.lru_cache(2_048)
def _fitted(text: str, width: int, scale: float, bold: bool) -> str:
    return QFontMetricsF(font(scale, bold)).elidedText(text, Qt.TextElideMode.ElideRight, width)


@functools.lru_cache(2_048)
def text_width(text: str, scale: float = SMALL, bold: bool = False) -> float:
    return QFontMetricsF(font(scale, bold)).horizontalAdvance(text) + 1


class LegendEntry(NamedTuple):
    """One entry of a legend: its text, after a class's marker, a line or a ramp, or alone."""

    text: str
    label: int | None = None
    line: QPen | None = None
    ramp: tuple[QColor, ...] = ()
    bold: bool = False

    @property
    def sign_width(self) -> float:
        return 15 * (self.label is not None) + 24 * bool(self.line) + 50 * bool(self.ramp)


def lay_out(entries: Sequence[LegendEntry], width: float, most_rows: int = 4) -> list[QRectF]:
    """Where the entries go, wrapping like words. Those past the last row are left out."""
    boxes: list[QRectF] = []
    x = y = 0.0
    for entry in entries:
        needs = min(entry.sign_width + text_width(entry.text, bold=entry.bold), width)
        if x and entry.ramp:
            x -= 9  # A ramp belongs to the text before it.
        if x + needs > width:
            x, y = 0.0, y + LINE_HEIGHT
        if y >= most_rows * LINE_HEIGHT:
            break
        boxes.append(QRectF(x, y, needs, LINE_HEIGHT))
        x += needs + 14
    return boxes


def draw_entry(painter: QPainter, box: QRectF, entry: LegendEntry, theme: Theme) -> None:
    left, middle = box.left(), box.center().y()
    if entry.label is not None:
        marker(painter, QPointF(left + 5, middle), entry.label, theme)
    elif entry.line:
        painter.setPen(entry.line)
        painter.drawLine(QPointF(left, middle), QPointF(left + 18, middle))
    elif entry.ramp:
        gradient = QLinearGradient(left, 0, left + 45, 0)
        for k, colour in enumerate(entry.ramp):
            gradient.setColorAt(k / (len(entry.ramp) - 1), theme.on_paper(colour))
        painter.fillRect(QRectF(left, middle - 5, 45, 10), gradient)
    ink = theme.text if entry.bold else theme.muted
    write(painter, box.adjusted(entry.sign_width, 0, 0, 0), entry.text, ink, bold=entry.bold)


def caption_height(text: str, width: float) -> float:
    if not text:
        return 0
    room, metrics = QRectF(0, 0, width - 16, 1e4), QFontMetricsF(font(_CAPTION))
    return metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, text).height() + 3


def write_caption(painter: QPainter, box: QRectF, text: str, theme: Theme) -> None:
    """Small wrapped text along the bottom of a box."""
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
