"""A run as an animated GIF, from its first label to the position on show."""

import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtGui import QImage

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.files import writing
from alcurio_gui.interrupts import may_stop
from alcurio_gui.presenters.controller import Controller
from alcurio_gui.presenters.figure import Figure
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.ui import figures

_MOST_FRAMES = 60
_MOST_PIXELS = 1_000  # along the longer side
_FRAME_MS, _LAST_MS = 120, 2_500


class Animation:
    """`next_frame` and `write` may run on any thread, and `draw` only on the GUI's."""

    def __init__(self, dataset: Dataset, bookmark: Bookmark, figure: Figure) -> None:
        self._controller, self._figure = Controller(dataset, bookmark), figure
        self._controller.inspect(figure.plot == "cut")
        last = min(bookmark.view.labels, bookmark.setup.budget)
        self.positions = np.unique(
            np.linspace(min(2, last), last, _MOST_FRAMES).round().astype(int)
        )
        self.pictures: list[Image.Image] = []

    def next_frame(self) -> Frame:
        """The frame after those that have been drawn."""
        self._controller.seek(int(self.positions[len(self.pictures)]))
        return self._controller.frame()

    def draw(self, frame: Frame) -> None:
        figure = self._figure
        dpi = min(figure.dpi, _MOST_PIXELS * 25.4 / max(figure.size))
        image = figures.render(figures.run_subjects(frame)[figure.plot], figure, dpi)
        image = image.convertToFormat(QImage.Format.Format_RGBX8888)
        size = image.width(), image.height()
        self.pictures.append(Image.frombytes("RGBX", size, bytes(image.constBits())).convert("RGB"))

    @property
    def is_drawn(self) -> bool:
        return len(self.pictures) == len(self.positions)

    def write(self, path: Path) -> None:
        first, *rest = self._in_one_palette()
        durations = [_FRAME_MS] * len(rest) + [_LAST_MS]
        content = io.BytesIO()
        first.save(content, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
        with writing(path) as draft:
            draft.write_bytes(content.getvalue())

    def _in_one_palette(self) -> Iterator[Image.Image]:
        """So that no colour flickers from frame to frame."""
        samples = self.pictures[:: -max(len(self.pictures) // 4, 1)]
        strip = Image.fromarray(np.vstack([np.asarray(picture) for picture in samples]))
        palette = strip.quantize(200, Image.Quantize.MAXCOVERAGE, kmeans=1)
        for picture in self.pictures:
            may_stop()
            yield picture.quantize(palette=palette, dither=Image.Dither.NONE)


def animate(dataset: Dataset, bookmark: Bookmark, figure: Figure, path: Path) -> None:
    animation = Animation(dataset, bookmark, figure)
    while not animation.is_drawn:
        animation.draw(animation.next_frame())
    animation.write(path)
