"""How often each answer was given."""

from collections.abc import Mapping

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from alcurio_gui.ui.plots.drawing import RIGHT, fill, write
from alcurio_gui.ui.plots.sketch import Picture
from alcurio_gui.ui.widgets.basics import described

_LINE = 24


class Tally(Picture):
    """A bar for each answer, which starts `indent` pixels from the left."""

    def __init__(self, about: str, indent: int) -> None:
        super().__init__("Your answers")
        described(self, self.accessibleName(), about)
        self.counts: Mapping[str, int] = {}
        self._indent = indent

    def show_counts(self, counts: Mapping[str, int]) -> None:
        self.counts = counts
        self.setFixedHeight(len(counts) * _LINE)
        self.update()

    def draw(self, painter: QPainter, exposed: QRectF) -> None:
        theme, most = self.theme, max([1, *self.counts.values()])
        for k, (words, count) in enumerate(self.counts.items()):
            box = QRectF(0, k * _LINE, self.width() - 4, _LINE)
            write(painter, box, words, theme.text)
            write(painter, box, f"{count:,}", theme.muted, RIGHT)
            bar = QRectF(self._indent, box.center().y() - 4, box.width() - self._indent - 40, 8)
            fill(painter, bar, theme.control, 4)
            if count:
                bar.setWidth(bar.width() * count / most)
                fill(painter, bar, theme.accent, 4)
