"""The silence before and after the sound in a clip."""

import numpy as np

from alcurio_gui.arrays import Floats

_MOMENT = 0.02  # seconds over which loudness is measured


def trimmed(samples: Floats, rate: int, decibels: float, shortest: float) -> Floats:
    """The samples from the first sound to the last, widened to `shortest` seconds if need be.

    Sound is whatever comes within `decibels` of the loudest moment. The cuts fall on samples and
    not on a grid of frames, so added silence does not move them.
    """
    sounding = samples != 0
    first, last = int(sounding.argmax()), len(samples) - int(sounding[::-1].argmax())
    width = max(1, round(_MOMENT * rate))
    power = np.square(samples[first:last] - samples[first:last].mean())
    totals = np.cumsum(np.pad(power, (width, width - 1)), dtype=float)
    energy = totals[width:] - totals[:-width]  # of the moment that ends with each sample
    loud = energy >= energy.max() * 10 ** (-decibels / 10)
    first, last = first + int(loud.argmax()), last - int(loud[::-1].argmax())
    length = max(last - first, round(shortest * rate))
    first = max(0, min(first, len(samples) - length))
    return samples[first : first + length]
