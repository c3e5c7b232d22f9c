"""What a voice does frame by frame: its loudness, timbre and quality."""

import itertools
import math

import numpy as np
from scipy import fft

from alcurio_gui.arrays import Floats
from alcurio_gui.speech import pitch
from alcurio_gui.speech.audio import RATE
from alcurio_gui.speech.frames import hann, power_spectra, triangles

_WINDOW, _SIZE = hann(400), 512
_HERTZ = np.fft.rfftfreq(_SIZE, 1 / RATE).astype(np.float32)
_FULL_SCALE = float(_SIZE * np.sum(_WINDOW**2) / 2)  # a frame's summed power at 0 dB
_FLOOR = 1e-7  # about the noise of 16-bit sound in one bin


def _mel_corners(bands: int) -> Floats:
    return np.geomspace(700 + 20, 700 + RATE / 2, bands + 2) - 700


def _slope(low: float, high: float) -> Floats:
    """Weights that give the least-squares slope of a spectrum between two frequencies, per kHz."""
    inside = (low <= _HERTZ) & (high > _HERTZ)
    centred = np.where(inside, _HERTZ - _HERTZ[inside].mean(), 0) / 1000
    weights: Floats = centred / (centred @ centred)
    return weights


def _bins(low: float, high: float) -> slice:
    return slice(*np.searchsorted(_HERTZ, [low, high]))


MFCCS = tuple(f"mfcc{number}" for number in range(1, 13))
BANDS = tuple(f"band_{round(centre, -1):.0f}hz" for centre in _mel_corners(12)[1:-1])

_MEL_FILTERS = triangles(_mel_corners(26), _HERTZ)
_BAND_FILTERS = triangles(_mel_corners(len(BANDS)), _HERTZ)
_COSINES = fft.dct(np.eye(26, dtype=np.float32), norm="ortho")[:, 1 : len(MFCCS) + 1]
_LOW_SLOPE, _MID_SLOPE = _slope(50, 500), _slope(500, 1500)
_BASS, _TREBLE = _bins(50, 1000), _bins(1000, 5000)
_BELOW_2K, _ABOVE_2K = _bins(0, 2000), _bins(2000, 5000)


def decibels(power: Floats) -> Floats:
    level: Floats = np.log(power + _FLOOR)  # It is quicker than log10.
    level *= 10 / math.log(10)
    return level


def of_spectrum(samples: Floats) -> dict[str, Floats]:
    """Intensity and timbre, each (frames,)."""
    power = power_spectra(samples, _WINDOW, _SIZE)
    power += _FLOOR
    total = power.sum(axis=1)
    level, levels = decibels(total), decibels(power)
    shares = power / total[:, None]
    centroid = shares @ _HERTZ
    mel = power @ _MEL_FILTERS
    mel_levels, mel_loudness = decibels(mel), mel**0.3  # Stevens's power law
    return {
        "intensity": decibels(total / _FULL_SCALE),
        "loudness": mel_loudness.sum(axis=1),
        "high_low_ratio": decibels(power[:, _TREBLE].sum(1)) - decibels(power[:, _BASS].sum(1)),
        "hammarberg": levels[:, _BELOW_2K].max(axis=1) - levels[:, _ABOVE_2K].max(axis=1),
        "low_slope": levels @ _LOW_SLOPE,
        "mid_slope": levels @ _MID_SLOPE,
        "centroid": np.log2(centroid + 1),
        "bandwidth": np.log2(np.abs(shares @ _HERTZ**2 - centroid**2) + 1) / 2,
        "flatness": levels.mean(axis=1) - level,
        "entropy": level - np.vecdot(shares, levels),
        "spectral_flux": _flux(np.sqrt(shares)),
        "timbre_flux": _flux(mel_levels),
        "loudness_flux": _flux(mel_loudness),
        **dict(zip(MFCCS, (mel_levels @ _COSINES).T, strict=True)),
        **dict(zip(BANDS, decibels(power @ _BAND_FILTERS).T - level, strict=True)),
    }


def of_voice(track: pitch.Track) -> dict[str, Floats]:
    """Pitch and voice quality, each (frames,), and meaningful where the frame is voiced."""
    harmonics = decibels(track.harmonics(3)).T
    h1_h2, h2_h3 = (lower - upper for lower, upper in itertools.pairwise(harmonics))
    periodic = track.periodicity.clip(1e-3, 1 - 1e-3)
    return {
        "pitch": 12 * np.log2(np.maximum(track.hertz / 27.5, 1)),  # semitones above A0
        "periodicity": track.periodicity,
        "harmonics_to_noise": decibels(periodic / (1 - periodic)),
        "first_harmonic": harmonics[0] - decibels(track.spectra.sum(axis=1)),
        "h1_h2": h1_h2,
        "h2_h3": h2_h3,
    }


def _flux(spectra: Floats) -> Floats:
    """How far each frame's two neighbours are from each other."""
    change = spectra[2:] - spectra[:-2]
    distance = np.sqrt(np.vecdot(change, change))
    return np.concatenate([distance[:1], distance, distance[-1:]])
