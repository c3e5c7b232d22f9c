"""A clip made ready for a listener: its samples, its pictures, and a slower version."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.interrupts import may_stop
from alcurio_gui.speech import audio

SLOWER = 0.7  # of the true speed
LONGEST_PITCH = 30  # seconds whose pitch is tracked at once

_HIGHEST = 5_000  # Hz; little of the voice is above
_RANGE = 60  # dB
_WINDOW = 0.03  # seconds
_MOST_SAMPLES = 4_000_000  # looked at for one outline


@dataclass(frozen=True, eq=False)
class Sound:
    """Its times count from the clip's start."""

    samples: Floats
    rate: int
    clip: audio.Clip

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    @cached_property
    def scale(self) -> "Scale":
        times = np.linspace(0, self.seconds, 600, endpoint=False)
        peak = float(np.abs(outline(self, times)).max()) or 1
        highest = min(_HIGHEST, self.rate / 2)
        return Scale(self.seconds, peak, max(_decibels(self, times).max(), -100), highest)

    @cached_property
    def whole_pitch(self) -> tuple[Floats, Floats]:
        return _pitch(self, 0, self.seconds)


class Scale(NamedTuple):
    """The ends of a picture's axes."""

    seconds: float
    peak: float
    decibels: float  # of the darkest spot in the spectrogram
    hertz: float


def listen(clip: audio.Clip) -> Sound:
    samples, rate = audio.read(clip)
    if not len(samples):
        raise audio.ClipError(clip.path, "empty")
    return Sound(samples, rate, clip)


def shared_scale(sounds: Sequence[Sound]) -> Scale:
    """The scale on which a longer, louder or higher sound also looks so."""
    return Scale(*map(max, zip(*(sound.scale for sound in sounds), strict=True)))


def outline(sound: Sound, times: Floats) -> Floats:
    """(2, times): the lowest and the highest sample from each of some evenly spaced times on."""
    starts = _samples_at(sound, times)
    last = starts[-1] + max(1, (starts[-1] - starts[0]) // len(starts))
    stride = (last - starts[0]) // _MOST_SAMPLES + 1
    part, starts = sound.samples[starts[0] : last : stride], (starts - starts[0]) // stride
    return np.array([each.reduceat(part, starts) for each in (np.minimum, np.maximum)])


def spectrogram(sound: Sound, times: Floats, scale: Scale) -> Floats:
    """(frequencies from 0 to the sound's own `scale.hertz`, times), from 0 to 1."""
    return np.asarray((1 + (_decibels(sound, times) - scale.decibels) / _RANGE).clip(0, 1))


def pitch_track(sound: Sound, start: float, end: float) -> tuple[Floats, Floats]:
    """Times that cover a stretch, and the pitch at each in Hz, or 0. Too long a one has none."""
    if sound.seconds <= LONGEST_PITCH:
        return sound.whole_pitch
    return _pitch(sound, start, end if end - start <= LONGEST_PITCH else start)


def _pitch(sound: Sound, start: float, end: float) -> tuple[Floats, Floats]:
    from alcurio_gui.speech import frames, pitch

    samples = sound.samples[round(start * sound.rate) : round(end * sound.rate)]
    if len(samples) < 2 * _WINDOW * sound.rate:
        return np.empty(0), np.empty(0)
    hertz = pitch.track(audio.resample(samples, sound.rate)).hertz
    return start + np.arange(len(hertz)) / frames.FRAME_RATE, hertz


def _decibels(sound: Sound, times: Floats) -> Floats:
    width = max(round(_WINDOW * sound.rate), 2)
    places = _samples_at(sound, times)[:, None] + np.arange(width) - width // 2
    frames = sound.samples.take(places, mode="clip") * np.hanning(width).astype(np.float32)
    bins = round(min(_HIGHEST, sound.rate / 2) * width / sound.rate) + 1
    sizes = np.abs(np.fft.rfft(frames)[:, :bins]).T / width
    # Speech falls by about 6 dB an octave, which would leave the upper formants unseen.
    return np.asarray(20 * np.log10(sizes * np.sqrt(np.arange(1, len(sizes) + 1))[:, None] + 1e-12))


def _samples_at(sound: Sound, times: Floats) -> Ints:
    return np.asarray((times * sound.rate).astype(np.intp).clip(0, len(sound.samples) - 1))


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
