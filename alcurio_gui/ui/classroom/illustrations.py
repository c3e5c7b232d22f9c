"""The small picture under a lesson's controls: the kernel, or the ratings with the margin."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter

from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.illustrations import Kernel, RatingAxis
from alcurio_gui.ui.plots import drawing
from alcurio_gui.ui.plots.drawing import CENTRE, LINE_HEIGHT, RIGHT, pen, stroke, write
from alcurio_gui.ui.plots.plot import round_numbers
from alcurio_gui.ui.plots.sketch import Picture
from alcurio_gui.ui.theme import faded

_HEIGHT = 116


class Illustration(Picture):
    """The kernel or the rating axis. It hides while there is neither to show."""

    def __init__(self) -> None:
        super().__init__("Illustration")
        self.shown: Kernel | RatingAxis | None = None
        self.set_zoom(1)
        self.hide()

    def set_zoom(self, zoom: float) -> None:
        self._zoom = zoom
        self.setFixedHeight(round(_HEIGHT * zoom))

    def show_frame(self, frame: Frame, figure: str) -> None:
        self.shown = None
        if figure != "none":
            self.shown = (Kernel if figure == "kernel" else RatingAxis).of(frame.scene)
        self.setVisible(self.shown is not None)
        self.update()

    def draw(self, painter: QPainter, exposed: QRectF) -> None:
        painter.scale(self._zoom, self._zoom)
        page = QRectF(0, 0, self.width() / self._zoom, _HEIGHT)
        drawing.fill(painter, page, self.theme.paper, 8)
        area = page.adjusted(12, LINE_HEIGHT + 6, -12, -2 * LINE_HEIGHT + 2)
        if isinstance(self.shown, Kernel):
            self._draw_kernel(painter, area, self.shown)
        elif self.shown:
            self._draw_ratings(painter, area, self.shown)

    def _draw_kernel(self, painter: QPainter, area: QRectF, kernel: Kernel) -> None:
        theme, ends = self.theme, (-kernel.reach, kernel.reach)
        distances = np.linspace(*ends, 601)
        x = np.interp(distances, ends, (area.left(), area.right()))
        line = np.column_stack([x, area.bottom() - area.height() * kernel.votes(distances)])
        corners = [area.bottomRight().toTuple(), area.bottomLeft().toTuple()]
        painter.setBrush(faded(theme.accent, 0.25))
        painter.drawPolygon(drawing.polygon(np.vstack([line, corners])))
        stroke(painter, line, pen(theme.accent, 2))
        write(painter, _above(area), "One label's vote", theme.text, bold=True)
        write(painter, _above(area), f"σ = {kernel.sigma:.3g}", theme.text, RIGHT)
        self._draw_axis(painter, area, ends, "distance, in standard deviations")

    def _draw_ratings(self, painter: QPainter, area: QRectF, axis: RatingAxis) -> None:
        theme, ends = self.theme, (float(axis.edges[0]), float(axis.edges[-1]))
        sides = area.left(), area.right()
        x, (left, right) = np.interp(axis.edges, ends, sides), np.interp(axis.band, ends, sides)
        band = QRectF(left, area.top(), right - left, area.height())
        drawing.fill(painter, band, faded(theme.text, 0.08), 0)
        unit = area.height() / axis.counts.sum(axis=0).max()
        tops = area.bottom() - unit * axis.counts.cumsum(axis=0)
        colours = theme.of_class(0), theme.of_class(1), theme.faint
        for group, k in np.argwhere(axis.counts):
            bar = QRectF(x[k], tops[group, k], x[k + 1] - x[k] - 1, unit * axis.counts[group, k])
            drawing.fill(painter, bar, colours[group], 0)
        painter.setPen(pen(theme.text, 1.2))
        for at in (left, right):
            painter.drawLine(QLineF(at, area.top(), at, area.bottom()))
        low, high, left_out = axis.counts.sum(axis=1)
        write(painter, _above(area), f"{low:,} low", colours[0], bold=True)
        write(painter, _above(area), f"{left_out:,} left out", theme.muted, CENTRE)
        write(painter, _above(area), f"{high:,} high", colours[1], RIGHT, bold=True)
        self._draw_axis(painter, area, ends, f"mean rating of {axis.name}")

    def _draw_axis(
        self, painter: QPainter, area: QRectF, ends: tuple[float, float], title: str
    ) -> None:
        for value, text in round_numbers(*ends, most=7).items():
            x = float(np.interp(value, ends, (area.left(), area.right())))
            box = QRectF(x - 30, area.bottom(), 60, LINE_HEIGHT)
            write(painter, box, text, self.theme.muted, CENTRE)
        below = QRectF(area.left(), area.bottom() + LINE_HEIGHT - 4, area.width(), LINE_HEIGHT)
        write(painter, below, title, self.theme.muted, CENTRE)


def _above(area: QRectF) -> QRectF:
    return QRectF(area.left(), 3, area.width(), LINE_HEIGHT)
