"""A clip made ready for a listener: its samples, its pictures, and a slower version."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from alcurio_gui.arrays import Floats
from alcurio_gui.interrupts import may_stop
from alcurio_gui.speech import audio

SLOWER = 0.7  # of the true speed

_COLUMNS = 600
_HIGHEST = 5_000  # Hz; little of the voice is above
_RANGE = 60  # dB
_WINDOW = 0.03  # seconds


@dataclass(frozen=True, eq=False)
class Sound:
    samples: Floats
    rate: int
    outline: Floats  # (2, columns): the lowest and the highest sample, with the peak at 1
    spectrogram: Floats  # (frequencies from 0 to `highest`, columns), from 0 to 1
    highest: float  # Hz

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate


def listen(clip: audio.Clip) -> Sound:
    """The pictures have a fixed width, so an hour takes no longer to draw than a second."""
    samples, rate = audio.read(clip)
    if not len(samples):
        raise audio.ClipError(clip.path, "empty")
    starts = np.linspace(0, len(samples), _COLUMNS, endpoint=False).astype(np.intp)
    outline = np.array([each.reduceat(samples, starts) for each in (np.minimum, np.maximum)])
    width = max(round(_WINDOW * rate), 2)
    frames = sliding_window_view(np.pad(samples, width // 2), width)[starts] * np.hanning(width)
    highest = min(_HIGHEST, rate / 2)
    sizes = np.abs(np.fft.rfft(frames)[:, : round(highest * width / rate) + 1]).T
    # Speech falls by about 6 dB an octave, which would leave the upper formants unseen.
    decibels = 20 * np.log10(sizes * np.sqrt(np.arange(1, len(sizes) + 1))[:, None] + 1e-9)
    levels = (1 + (decibels - max(decibels.max(), -_RANGE)) / _RANGE).clip(0, 1)
    return Sound(samples, rate, outline / (np.abs(outline).max() or 1), levels, highest)


def slowed(sound: Sound) -> Floats:
    """Slower at the same pitch, which carries emotion: overlap-add of similar waveforms (WSOLA)."""
    hop = max(round(_WINDOW * sound.rate / 2), 2)
    width, reach = 2 * hop, hop // 2
    source = np.pad(sound.samples, (hop + reach, 3 * width))
    count = int(len(sound.samples) / SLOWER / hop) + 2
    result, fade = np.zeros((count + 1) * hop, np.float32), np.hanning(width + 1)[:-1]
    follows = reach  # where the last piece would have gone on
    for piece in range(count):
        may_stop()
        first = round(piece * hop * SLOWER)
        nearby = source[first : first + width + 2 * reach]
        best = first + int(np.correlate(nearby, source[follows : follows + width]).argmax())
        result[piece * hop : piece * hop + width] += source[best : best + width] * fade
        follows = best + hop
    return result[hop:]
