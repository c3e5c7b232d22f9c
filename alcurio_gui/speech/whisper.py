"""Features from the middle layers of Whisper-small's encoder.

Its last layers hold the words. Those in the middle hold more of how the words were said.
"""

from collections.abc import Sequence

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.speech import encoder, weights
from alcurio_gui.speech.audio import RATE
from alcurio_gui.speech.frames import hann, power_spectra, triangles
from alcurio_gui.speech.sets import Extractor

_MIDDLE = slice(2, 6)  # layers 3 to 6
_WINDOW = hann(400)


def _mel_filters() -> Floats:
    """Slaney's 80 bands of equal area: evenly spaced to 1 kHz, which is 15 mels, then by ratio."""
    ratio = 6.4 ** (1 / 27)
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / np.log(ratio), 82)
    corners = np.where(mels < 15, mels * 1000 / 15, 1000 * ratio ** (mels - 15))
    filters = triangles(corners, np.fft.rfftfreq(len(_WINDOW), 1 / RATE))
    scaled: Floats = filters * (2 / (corners[2:] - corners[:-2])).astype(np.float32)
    return scaled


_MEL_FILTERS = _mel_filters()


def log_mel(samples: Floats) -> Floats:
    """(80, frames): the input that Whisper was trained on."""
    bands = power_spectra(samples, _WINDOW, len(_WINDOW)) @ _MEL_FILTERS
    logs = np.log10(np.maximum(bands, 1e-10))
    scaled: Floats = (np.maximum(logs, logs.max() - 8) + 4) / 4
    return scaled.T


def pooled(states: Sequence[Floats]) -> Floats:
    """(width,): the mean over layers and frames, each frame scaled to mean 0 and variance 1."""
    frames = np.concatenate(states)
    frames -= frames.mean(axis=1, keepdims=True)
    frames /= frames.std(axis=1, keepdims=True)
    mean: Floats = frames.mean(axis=0)
    return mean


def middle_layers(int8: bool = True) -> Extractor:
    """The `whisper` feature set. Its weights must have been downloaded."""
    stem, *layers = weights.read()
    encode = encoder.load(stem, layers, int8)
    names = tuple(f"whisper_{i:03}" for i in range(weights.WIDTH))
    return Extractor(names, lambda samples: pooled(encode(log_mel(samples))[_MIDDLE]))
