"""Sounds whose properties are known."""

import numpy as np

from alcurio_gui.speech.audio import RATE


def voice(hertz=150, seconds=1.0, rate=RATE, tilt=1.0, first=1):
    """A buzz whose k-th harmonic has amplitude k^-tilt. `hertz` may be a (from, to) glide."""
    count = round(seconds * rate)
    glide = np.geomspace(*np.broadcast_to(hertz, 2), count)
    phase = 2 * np.pi * np.cumsum(glide) / rate
    harmonics = range(first, int(min(rate / 2, 5000) / glide.max()))
    sound = sum(np.sin(k * phase) / k**tilt for k in harmonics)
    return (0.1 * sound / sound.std()).astype(np.float32)


def noise(seconds=1.0, level=0.1, rate=RATE):
    return np.random.default_rng(0).normal(0, level, round(seconds * rate)).astype(np.float32)


def silence(seconds=1.0, rate=RATE):
    return np.zeros(round(seconds * rate), np.float32)
