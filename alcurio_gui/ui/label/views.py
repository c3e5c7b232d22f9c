"""An item as a picture: its sound, or else its values against the pool's."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QPixmap

from alcurio_gui.arrays import Floats
from alcurio_gui.sampling.turn import Value
from alcurio_gui.speech.listening import Sound
from alcurio_gui.ui.answering import Listener
from alcurio_gui.ui.plots import drawing
from alcurio_gui.ui.plots.drawing import CENTRE, LINE_HEIGHT, RIGHT, fill, write
from alcurio_gui.ui.plots.plot import round_numbers
from alcurio_gui.ui.plots.sketch import NOTHING, Sketch
from alcurio_gui.ui.theme import Theme, faded

_MARGIN = 42
_WAVE_SHARE = 0.36


class Picture(Sketch):
    """A sketch in which there is nothing to pick."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def part_at(self, at: QPointF) -> int:
        return NOTHING


class SoundView(Picture):
    """A waveform over a spectrogram, with a cursor that follows the playback."""

    def __init__(self, listener: Listener) -> None:
        super().__init__("Waveform and spectrogram")
        self._listener = listener
        self._drawn: tuple[object, QPixmap] | None = None
        self._cursor = 0
        self._timer = QTimer(self, interval=16)
        self._timer.timeout.connect(self._follow)
        listener.started.connect(self._timer.start)
        self.setMinimumHeight(120)

    def draw(self, painter: QPainter, exposed: QRectF) -> None:
        if not (sound := self._listener.sound):
            return
        state = sound, self.size(), self.theme, self.devicePixelRatioF()
        if not (self._drawn and self._drawn[0] == state):
            self._drawn = state, self._picture(sound)
        painter.drawPixmap(0, 0, self._drawn[1])
        if self._cursor:
            line = QRectF(self._cursor - 1, 0, 2, self.height() - LINE_HEIGHT)
            painter.fillRect(line, QColor(self.theme.text))

    def _follow(self) -> None:
        sound, seconds, old = self._listener.sound, self._listener.cursor, self._cursor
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
            for seconds, text in round_numbers(0, sound.seconds, 7).items():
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
    """Each feature's histogram over the pool, with the item's place in it."""

    def __init__(self) -> None:
        super().__init__("The item's values against the pool's")
        self.values: tuple[Value, ...] = ()
        self.setMinimumHeight(120)

    def show_values(self, values: tuple[Value, ...]) -> None:
        self.values = values
        self.update()

    def draw(self, painter: QPainter, exposed: QRectF) -> None:
        theme, top = self.theme, LINE_HEIGHT + 4
        shown = self.values[: max((self.height() - top) // 20, 1)]
        height = min((self.height() - top) / max(len(shown), 1), 64)
        names = min(max((drawing.text_width(v.name) for v in shown), default=0), self.width() / 3)
        left, width = names + 16, self.width() - names - 166
        for box, text, align in (
            (QRectF(left, 0, width, LINE_HEIGHT), "This item among all the others", drawing.LEFT),
            (QRectF(left + width, 0, 75, LINE_HEIGHT), "value", RIGHT),
            (QRectF(left + width + 75, 0, 75, LINE_HEIGHT), "percentile", RIGHT),
        ):
            write(painter, box, text, theme.muted, align)
        for k, value in enumerate(shown):
            y, tall = top + k * height, height * 0.78
            write(painter, QRectF(0, y, names, tall), value.name, theme.text)
            bar = width / len(value.histogram)
            for n, share in enumerate(value.histogram):
                box = QRectF(left + n * bar, y + tall * (1 - share), bar - 1, tall * share)
                painter.fillRect(box, faded(theme.faint, 0.5))
            box = QRectF(left + width, y, 75, tall)
            if math.isnan(value.value):
                write(painter, box, "missing", theme.muted, RIGHT)
                continue
            fill(painter, QRectF(left + value.place * width - 2, y, 4, tall), theme.accent, 2)
            write(painter, box, f"{value.value:.4g}".replace("-", "−"), theme.text, RIGHT)
            write(
                painter, box.translated(75, 0), f"{value.share_below * 100:.0f}", theme.muted, RIGHT
            )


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
