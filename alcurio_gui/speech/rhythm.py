"""Speech rate, pauses and the beat of the loudness."""

import itertools

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from alcurio_gui.arrays import Bools, Floats, Ints
from alcurio_gui.speech.frames import FRAME_RATE, hann, run_lengths

_SMOOTHING = hann(8)[1:] / 4
_REACH = 6  # frames on each side that a syllable's peak must top
_BEATS = (0, 2, 4, 6, 9, 14, 24, 50)  # Hz, the edges of the modulation bands


def measure(loudness: Floats, speech: Bools, voiced: Bools) -> dict[str, float]:
    """Rates are per second and lengths in seconds, from the first sound to the last."""
    first, last = np.flatnonzero(speech)[[0, -1]]
    spoken = slice(first, last + 1)
    seconds = (last + 1 - first) / FRAME_RATE
    peaks = syllables(loudness, voiced)
    stretches = run_lengths(voiced[spoken])
    return {
        "syllable_rate": len(peaks) / seconds,
        "voicing_rate": len(stretches) / seconds,
        "voiced_share": float(voiced[spoken].mean()),
        "pause_share": 1 - float(speech[spoken].mean()),
        **_lengths("syllable", np.diff(peaks)),
        **_lengths("voiced", stretches),
        **_lengths("unvoiced", run_lengths(~voiced[spoken])),
        **_lengths("pause", run_lengths(~speech[spoken])),
        **_modulation(loudness),
    }


def syllables(loudness: Floats, voiced: Bools) -> Ints:
    """The frames where voiced sound peaks, clear of the ripple on a held vowel."""
    smooth = np.convolve(loudness, _SMOOTHING, "same")
    around = sliding_window_view(np.pad(smooth, _REACH, mode="edge"), 2 * _REACH + 1)
    is_peak = (around.argmax(axis=1) == _REACH) & (around.min(axis=1) < 0.9 * smooth)
    return np.flatnonzero(is_peak & voiced)


def _lengths(name: str, frames: Ints) -> dict[str, float]:
    seconds = (frames / FRAME_RATE).tolist() or [0.0]
    mean = sum(seconds) / len(seconds)
    variance = sum((each - mean) ** 2 for each in seconds) / len(seconds)
    return {f"{name}_length_mean": mean, f"{name}_length_std": variance**0.5}


def _modulation(loudness: Floats) -> dict[str, float]:
    """How strongly the loudness swings at each rate, in dB against its mean."""
    size = fft.next_fast_len(max(len(loudness), FRAME_RATE), real=True)
    power = np.abs(fft.rfft(loudness / loudness.mean() - 1, size)) ** 2 / (size * len(loudness))
    bands = np.add.reduceat(power, [beat * size // FRAME_RATE for beat in _BEATS[:-1]])
    names = (f"modulation_{low}_{high}hz" for low, high in itertools.pairwise(_BEATS))
    return dict(zip(names, (10 * np.log10(bands + 1e-6)).tolist(), strict=True))
