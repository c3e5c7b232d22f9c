"""An item as a picture: its sound, or else its values against the pool's."""

import math

import numpy as np
from PySide6.QtCore import QRectF, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QPixmap

from alcurio_gui.arrays import Floats
from alcurio_gui.phrases import typeset
from alcurio_gui.presenters.cards import Value
from alcurio_gui.speech.listening import Sound
from alcurio_gui.ui.listener import Listener
from alcurio_gui.ui.plots import drawing
from alcurio_gui.ui.plots.drawing import CENTRE, LINE_HEIGHT, RIGHT, fill, write
from alcurio_gui.ui.plots.plot import round_numbers
from alcurio_gui.ui.plots.sketch import Picture
from alcurio_gui.ui.theme import Theme, faded

_MARGIN = 42
_CELL = 80
_WAVE_SHARE = 0.36


class SoundView(Picture):
    """A waveform over a spectrogram, with a cursor that follows the playback."""

    def __init__(self, listener: Listener) -> None:
        super().__init__("Waveform and spectrogram")
        self._listener = listener
        self._sound: Sound | None = None
        self._drawn: tuple[object, QPixmap] | None = None
        self._cursor = 0
        self._timer = QTimer(self, interval=16)
        self._timer.timeout.connect(self._follow)
        listener.started.connect(self._timer.start)
        self.setMinimumHeight(120)

    def show_sound(self, sound: Sound | None, why_none: str) -> None:
        self._sound, self.hint = sound, why_none
        self.update()

    def draw(self, painter: QPainter, exposed: QRectF) -> None:
        if not (sound := self._sound):
            return
        state = sound, self.size(), self.theme, self.devicePixelRatioF()
        if not (self._drawn and self._drawn[0] == state):
            self._drawn = state, self._picture(sound)
        painter.drawPixmap(0, 0, self._drawn[1])
        if self._cursor:
            line = QRectF(self._cursor - 1, 0, 2, self.height() - LINE_HEIGHT)
            painter.fillRect(line, QColor(self.theme.text))

    def _follow(self) -> None:
        sound, seconds, old = self._sound, self._listener.cursor_in(self._sound), self._cursor
        if sound and seconds is not None:
            self._cursor = round(_MARGIN + (self.width() - _MARGIN - 2) * seconds / sound.seconds)
        else:
            self._cursor = 0
            self._timer.stop()
        for x in (old, self._cursor):
            self.update(x - 2, 0, 4, self.height())

    def _picture(self, sound: Sound) -> QPixmap:
        ratio, theme = self.devicePixelRatioF(), self.theme
        picture = QPixmap(self.size() * ratio)
        picture.setDevicePixelRatio(ratio)
        picture.fill(QColor(theme.paper))
        area = QRectF(self.rect()).adjusted(_MARGIN, 0, -2, -LINE_HEIGHT)
        wave = area.adjusted(0, 2, 0, -area.height() * (1 - _WAVE_SHARE) - 8)
        spectrum = area.adjusted(0, area.height() * _WAVE_SHARE, 0, 0)
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(wave, _tinted(_waveform(sound, int(wave.height())), theme))
            painter.drawImage(spectrum, _tinted(0.05 + 1.5 * sound.spectrogram[::-1] ** 2, theme))
            for seconds, text in round_numbers(
                0, sound.seconds, min(self.width() // 75, 9)
            ).items():
                x = area.left() + area.width() * seconds / sound.seconds
                if x < area.right() - 18:
                    box = QRectF(x - 40, area.bottom() + 1, 80, LINE_HEIGHT)
                    write(painter, box, f"{text} s" if seconds else "0", theme.muted, CENTRE)
            for hertz in range(1_000, int(sound.highest), 1_000 * (1 + (spectrum.height() < 130))):
                y = spectrum.bottom() - spectrum.height() * hertz / sound.highest
                box = QRectF(0, y - 10, _MARGIN - 6, 20)
                write(painter, box, f"{hertz // 1_000} kHz", theme.muted, RIGHT)
        return picture


class ValuesView(Picture):
    """Each feature's histogram over the pool, with the item's place in it, or A's and B's."""

    def __init__(self) -> None:
        super().__init__("The item's values against the pool's")
        self.values: list[tuple[Value, ...]] = []  # for each feature, each side's
        self.setMinimumHeight(120)

    def show_values(self, *sides: tuple[Value, ...]) -> None:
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
            bar = width / len(first.histogram)
            for n, share in enumerate(first.histogram):
                box = QRectF(left + n * bar, y + tall * (1 - share), bar - 1, tall * share)
                painter.fillRect(box, faded(theme.faint, 0.5))
            for n, value in enumerate(sides):
                box = QRectF(left + width + n * _CELL, y, _CELL, tall)
                if math.isnan(value.value):
                    write(painter, box, "missing", theme.muted, RIGHT)
                    continue
                x = left + value.place * width
                fill(painter, QRectF(x - 2, y, 4, tall), colours[n], 2)
                write(painter, box, typeset(value.value, ".4g"), theme.text, RIGHT)
                if (
                    is_pair
                ):  # Each letter is on the side of its line that faces away from the other.
                    is_left = (value.place, n) < (sides[1 - n].place, 1 - n)
                    letter = QRectF(x - 17 if is_left else x + 3, y, 14, tall)
                    write(painter, letter, "AB"[n], colours[n], CENTRE, bold=True)
                else:
                    share = f"{value.share_below * 100:.0f}"
                    write(painter, box.translated(_CELL, 0), share, theme.muted, RIGHT)


def _waveform(sound: Sound, height: int) -> Floats:
    """How much of each pixel the outline covers."""
    levels = np.linspace(1, -1, max(height, 2))[:, None]
    inside = np.minimum(levels - sound.outline[0], sound.outline[1] - levels)
    return np.asarray((inside * height / 2 + 1).clip(0, 1))


def _tinted(amounts: Floats, theme: Theme) -> QImage:
    """From the paper at 0, through the accent at 1, to the text's colour at 2."""
    stops = np.array([QColor(c).getRgb() for c in (theme.paper, theme.accent, theme.text)])
    ramp = np.linspace(0, 2, 256)
    table = np.column_stack([np.interp(ramp, range(3), channel) for channel in stops.T])
    pixels = table.astype(np.uint8)[(amounts * 127.5).astype(np.uint8)]
    height, width = amounts.shape
    return QImage(pixels.tobytes(), width, height, QImage.Format.Format_RGBX8888).copy()
