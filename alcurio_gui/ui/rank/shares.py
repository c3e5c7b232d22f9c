"""Curves of percentages."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.ui.plots import drawing
from alcurio_gui.ui.plots.curves import CurvePlot
from alcurio_gui.ui.plots.drawing import pen
from alcurio_gui.ui.plots.plot import round_numbers

# The same colour for pairs, and for classes, in every view.
PAIRS, CLASSES, THIRD = 0, 3, 4


def percent(share: float) -> str:
    """Of a steady width, so that a legend does not jump as its numbers change."""
    return ("none" if np.isnan(share) else f"{share:.1%}").ljust(6, "\N{FIGURE SPACE}")


def marked_if_synthetic(caption: str, dataset: Dataset, is_exporting: bool) -> str:
    """The window's title says that data is made up, so an exported figure must say it too."""
    return ("Synthetic data · " if dataset.synthetic and is_exporting else "") + caption


class SharePlot(CurvePlot):
    """Shares against a whole number, which `heading` puts into words."""

    units = 1.0, 100.0

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)

    def heading(self, at: int) -> str:
        """The hover card's first line, for a place on the horizontal axis."""
        raise NotImplementedError

    def ticks(self, axis: int) -> Mapping[float, str]:
        if not axis:
            return super().ticks(axis)
        low, high = self.box.viewRange()[1]
        marks = round_numbers(100 * low, 100 * high, int(min(max(self.area.height() / 28, 3), 8)))
        return {value / 100: f"{text}%" for value, text in marks.items() if value <= 100}

    def draw_over(self, painter: QPainter) -> None:
        if self.hint or not (self._pointer and (readings := self._readings(self._pointer))):
            return
        at = self._labels_at(self._pointer)
        self.draw_upright(painter, at, self.theme.faint)
        names = [curve.title.partition("  ")[0] for curve in self._curves]
        lines = [self.heading(at), *(f"{value:.1%}  {names[k]}" for k, value in readings)]
        drawing.draw_card(painter, self._pointer, lines, self.area, self.theme)

    def draw_upright(self, painter: QPainter, at: float, colour: str) -> None:
        """Draw a vertical line across the plot."""
        x = round(self.pixel(at, 0).x()) + 0.5
        painter.setPen(pen(colour))
        painter.drawLine(QPointF(x, self.area.top()), QPointF(x, self.area.bottom()))
