"""The built-in acoustic features."""

import numpy as np

from alcurio_gui.arrays import Floats


def measure(samples: Floats) -> dict[str, float]:
    frames = np.lib.stride_tricks.sliding_window_view(samples, 512)[::160] * np.hanning(512)
    power = np.abs(np.fft.rfft(frames))[:, 1:] ** 2
    bands = 10 * np.log10(power.reshape(len(power), 16, -1).sum(axis=2) + 1e-9)
    return {
        f"band{band}_{name}": float(value)
        for name, values in (("mean", bands.mean(axis=0)), ("std", bands.std(axis=0)))
        for band, value in enumerate(values, 1)
    }
