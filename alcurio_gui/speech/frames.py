"""Short-time spectra, and runs of frames."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from alcurio_gui.arrays import Bools, Floats, Ints
from alcurio_gui.speech.audio import RATE

HOP = 160  # samples from one frame to the next
FRAME_RATE = RATE // HOP


def hann(width: int) -> Floats:
    """A periodic Hann window."""
    return np.hanning(width + 1)[:-1].astype(np.float32)


def power_spectra(samples: Floats, window: Floats, size: int) -> Floats:
    """(frames, size / 2 + 1). Frame i is centred on sample i × HOP, whatever the window."""
    width = len(window)
    mirrored = np.pad(samples, width // 2, mode="reflect")
    frames = sliding_window_view(mirrored, width)[:-1:HOP]
    padded = np.zeros((len(frames), size), np.float32)
    np.multiply(frames, window, out=padded[:, :width])
    power: Floats = np.abs(fft.rfft(padded))
    return np.square(power, out=power)


def triangles(corners: Floats, hertz: Floats) -> Floats:
    """(bins, bands) filters, each rising from one corner to the next and falling to the third."""
    shapes = [np.interp(hertz, corners[i : i + 3], [0, 1, 0]) for i in range(len(corners) - 2)]
    return np.column_stack(shapes).astype(np.float32)


def run_lengths(mask: Bools) -> Ints:
    """The length of each unbroken run of True."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[1::2] - edges[::2]
