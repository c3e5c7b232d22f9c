"""An item's sound as a picture."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from alcurio_gui.arrays import Floats
from alcurio_gui.speech.listening import Scale, Sound, outline, pitch_track, spectrogram
from alcurio_gui.ui.listener import Listener
from alcurio_gui.ui.plots.drawing import RIGHT, pen, stroke, write
from alcurio_gui.ui.plots.time_view import GESTURES, TimeView
from alcurio_gui.ui.theme import Theme, faded
from alcurio_gui.ui.widgets.basics import described

_WAVE_SHARE = 0.34
_COLUMNS = 600  # of the spectrogram, so that an hour takes no longer to draw than a second
_PITCHES = 55, 700  # Hz at the bottom and the top


class SoundView(TimeView):
    """A waveform, over a spectrogram with the pitch on it."""

    margins = 42, 48

    def __init__(self, listener: Listener) -> None:
        super().__init__("", listener)
        described(self, "Waveform, spectrogram and pitch", f"The line is the pitch. {GESTURES}")
        self._shown: tuple[Sound, Scale] | None = None
        self.setMinimumHeight(70)

    def show_sound(self, sound: Sound | None, scale: Scale | None, why_none: str) -> None:
        """The zoom stays for as long as the clip does."""
        before, self.hint = self._shown, why_none
        self._shown = (sound, scale) if sound and scale else None
        if sound and scale and not (before and (before[0].clip, before[1]) == (sound.clip, scale)):
            self.length, self.first, self.span, self.mark = scale.seconds, 0, scale.seconds, None
        if self._shown != before:
            self.redraw()

    def playing_at(self) -> float | None:
        return self.listener.cursor_in(self._shown[0]) if self._shown else None

    def play(self, start: float, end: float | None) -> None:
        if self._shown and start < self._shown[0].seconds:
            self.listener.play_only(self._shown[0], start, end)

    def paint_still(self, painter: QPainter) -> None:
        if not self._shown:
            return
        (sound, scale), theme, area = self._shown, self.theme, self.area
        wave = area.adjusted(0, 2, 0, -area.height() * (1 - _WAVE_SHARE) - 6)
        spectrum = area.adjusted(0, area.height() * _WAVE_SHARE, 0, 0)
        for hertz in range(1_000, int(scale.hertz), 1_000 * (1 + (spectrum.height() < 110))):
            y = spectrum.bottom() - spectrum.height() * hertz / scale.hertz
            box = QRectF(0, y - 10, area.left() - 6, 20)
            write(painter, box, f"{hertz // 1_000} kHz", theme.muted, RIGHT)
        for hertz in (100, 200, 400) if spectrum.height() > 60 else (100, 400):
            box = QRectF(area.right() + 5, float(_height_of(hertz, spectrum)) - 10, 50, 20)
            write(painter, box, f"{hertz} Hz", theme.text)
        if (last := min(self.first + self.span, sound.seconds)) <= self.first:
            return
        for box in (wave, spectrum):  # The shorter sound of a pair ends early.
            box.setRight(self.x_of(last))
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        times = np.linspace(self.first, last, max(int(wave.width()), 2), endpoint=False)
        cover = _cover(outline(sound, times) / scale.peak, int(wave.height()))
        painter.drawImage(wave, _tinted(cover, theme))
        levels = spectrogram(sound, np.linspace(self.first, last, _COLUMNS), scale)[::-1]
        above = spectrum.height() * (1 - sound.scale.hertz / scale.hertz)
        painter.drawImage(spectrum.adjusted(0, above, 0, 0), _tinted(0.05 + 1.1 * levels**2, theme))
        self._paint_pitch(painter, *pitch_track(sound, self.first, last), spectrum)

    def _paint_pitch(self, painter: QPainter, times: Floats, hertz: Floats, box: QRectF) -> None:
        voiced = np.flatnonzero(hertz)
        is_break = (np.diff(voiced) > 1) | (np.abs(np.diff(np.log2(hertz[voiced]))) > 0.3)
        area = self.area
        x = area.left() + area.width() * (times - self.first) / self.span
        painter.setClipRect(box)
        for run in np.split(voiced, np.flatnonzero(is_break) + 1):
            if len(run) > 1 and x[run[-1]] > box.left() and x[run[0]] < box.right():
                points = np.column_stack([x[run], _height_of(hertz[run], box)])
                stroke(painter, points, pen(faded(self.theme.paper, 0.8), 4.5))
                stroke(painter, points, pen(self.theme.text, 1.8))
        painter.setClipping(False)


def _height_of(hertz: Floats | float, box: QRectF) -> Floats:
    """Where a pitch is drawn. Every octave has the same height, in every picture."""
    low, high = np.log(_PITCHES)
    return np.asarray(box.bottom() - box.height() * (np.log(hertz) - low) / (high - low))


def _cover(extremes: Floats, height: int) -> Floats:
    """(height, columns): how much of each pixel lies between the lowest and the highest sample."""
    levels = np.linspace(1, -1, max(height, 2))[:, None]
    inside = np.minimum(levels - extremes[0], extremes[1] - levels)
    return np.asarray((inside * height / 2 + 1).clip(0, 1))


def _tinted(amounts: Floats, theme: Theme) -> QImage:
    """From the paper at 0, through the accent at 1, to the text's colour at 2."""
    stops = np.array([QColor(c).getRgb() for c in (theme.paper, theme.accent, theme.text)])
    ramp = np.linspace(0, 2, 256)
    table = np.column_stack([np.interp(ramp, range(3), channel) for channel in stops.T])
    pixels = table.astype(np.uint8)[(amounts * 127.5).astype(np.uint8)]
    height, width = amounts.shape
    return QImage(pixels.tobytes(), width, height, QImage.Format.Format_RGBX8888).copy()
