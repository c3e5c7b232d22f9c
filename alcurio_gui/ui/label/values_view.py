"""An item that has no sound, as a picture of its values against the pool's."""

import math
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from alcurio_gui.arrays import Floats
from alcurio_gui.phrases import typeset
from alcurio_gui.presenters.cards import FeatureValue
from alcurio_gui.ui.plots import drawing
from alcurio_gui.ui.plots.drawing import CENTRE, LINE_HEIGHT, RIGHT, fill, write
from alcurio_gui.ui.plots.sketch import Picture
from alcurio_gui.ui.theme import Theme, faded

_CELL = 80


class ValuesView(Picture):
    """Each feature's histogram over the pool, with the item's place in it, or A's and B's."""

    def __init__(self) -> None:
        super().__init__("The item's values against the pool's")
        self.values: list[tuple[FeatureValue, ...]] = []  # for each feature, each side's
        self.setMinimumHeight(70)

    def show_values(self, *sides: tuple[FeatureValue, ...]) -> None:
        self.values = list(zip(*sides, strict=True))
        self.update()

    def draw(self, painter: QPainter, exposed: QRectF) -> None:
        theme, top = self.theme, LINE_HEIGHT + 4
        if not (shown := self.values[: max((self.height() - top) // 20, 1)]):
            return
        height = min((self.height() - top) / len(shown), 64)
        names = min(max(drawing.text_width(sides[0].name) for sides in shown) + 2, self.width() / 3)
        left, width = names + 16, self.width() - names - 16 - 2 * _CELL
        is_pair = len(shown[0]) > 1
        title = "A and B among all the items" if is_pair else "This item among all the others"
        write(painter, QRectF(left, 0, width, LINE_HEIGHT), title, theme.muted)
        colours = [theme.of_class(0), theme.of_class(1)] if is_pair else [theme.accent]
        for n, text in enumerate("AB" if is_pair else ("value", "percentile")):
            box = QRectF(left + width + n * _CELL, 0, _CELL, LINE_HEIGHT)
            write(painter, box, text, colours[n] if is_pair else theme.muted, RIGHT, bold=is_pair)
        for k, sides in enumerate(shown):
            y, tall, first = top + k * height, height * 0.78, sides[0]
            write(painter, QRectF(0, y, names, tall), first.name, theme.text)
            _draw_histogram(painter, QRectF(left, y, width, tall), first.histogram, theme)
            for n, value in enumerate(sides):
                box = QRectF(left + width + n * _CELL, y, _CELL, tall)
                if math.isnan(value.value):
                    write(painter, box, "missing", theme.muted, RIGHT)
                    continue
                x = left + value.place * width
                fill(painter, QRectF(x - 2, y, 4, tall), colours[n], 2)
                write(painter, box, typeset(value.value, ".4g"), theme.text, RIGHT)
                if is_pair:  # Each letter is on the side that faces away from the other's line.
                    is_left = (value.place, n) < (sides[1 - n].place, 1 - n)
                    letter = QRectF(x - 17 if is_left else x + 3, y, 14, tall)
                    write(painter, letter, "AB"[n], colours[n], CENTRE, bold=True)
                else:
                    share = f"{value.share_below * 100:.0f}"
                    write(painter, box.translated(_CELL, 0), share, theme.muted, RIGHT)


def _draw_histogram(painter: QPainter, box: QRectF, heights: Floats, theme: Theme) -> None:
    """Its bars lie on whole pixels, which are far quicker to fill."""
    edges = np.linspace(box.left(), box.right(), len(heights) + 1).round().astype(int).tolist()
    bottom, colour = round(box.bottom()), faded(theme.faint, 0.5)
    pixels = np.ceil(heights * box.height()).astype(int).tolist()
    for (left, right), height in zip(pairwise(edges), pixels, strict=True):
        painter.fillRect(left, bottom - height, max(right - left - 1, 1), height, colour)
