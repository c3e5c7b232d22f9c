"""The built-in acoustic features: statistics of contours, and rhythm."""

import functools
import itertools
import math

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.speech import contours, pitch, rhythm
from alcurio_gui.speech.audio import RATE
from alcurio_gui.speech.contours import BANDS, MFCCS
from alcurio_gui.speech.sets import PIECE, Extractor
from alcurio_gui.speech.summaries import Statistics

SPEECH_RANGE = 30  # dB below the loud frames, beyond which a frame is a pause

_EVERY = "mean std min low median high max range skew trend arch change rising jitter"
_QUALITY = ("periodicity", "harmonics_to_noise", "first_harmonic", "h1_h2", "h2_h3")
_BALANCE = ("high_low_ratio", "hammarberg", "low_slope", "mid_slope")
_SHAPE = (*_BALANCE, "centroid", "bandwidth", "flatness", "entropy")
_FLUX = ("spectral_flux", "timbre_flux", "loudness_flux")

# Which contours, over which frames, are summed up by which statistics, and the feature's name.
_PLAN = (
    (("pitch",), "voiced", _EVERY, "{}_{}"),
    (("intensity", "loudness"), "speech", _EVERY, "{}_{}"),
    (("intensity", "loudness"), "voiced", "mean std jitter", "voiced_{}_{}"),
    (_QUALITY + _SHAPE, "voiced", "mean std", "{}_{}"),
    (MFCCS, "voiced", "mean std change", "{}_{}"),
    (_SHAPE + MFCCS, "unvoiced", "mean", "unvoiced_{}_{}"),
    (_FLUX, "speech", "mean std low high change", "{}_{}"),
    (BANDS, "speech", "mean std change", "{}_{}"),
)


def measure(samples: Floats) -> dict[str, float]:
    """The features of samples at `RATE`, by name. Those of frames that the clip lacks are NaN."""
    samples = samples - samples.mean()
    track = pitch.track(samples)
    found = contours.of_spectrum(samples) | contours.of_voice(track)
    intensity = found["intensity"]
    speech = intensity > np.sort(intensity)[len(intensity) * 95 // 100] - SPEECH_RANGE
    frames = {"speech": speech, "voiced": track.voiced, "unvoiced": ~track.voiced}

    features: dict[str, float] = {}
    for names, where, statistics, title in _PLAN:
        titles = _titles(names, statistics, title)
        if frames[where].any():
            summary = Statistics(np.array([found[name] for name in names]), frames[where])
            values = np.array([getattr(summary, statistic) for statistic in statistics.split()])
            features.update(zip(titles, values.T.ravel().tolist(), strict=True))
        else:
            features.update(dict.fromkeys(titles, math.nan))
    # Capped at the shortest piece of a long clip, so that the number of pieces does not show.
    features["log_duration"] = math.log2(min(len(samples) / RATE, PIECE / 2))
    return features | rhythm.measure(found["loudness"], speech, track.voiced)


@functools.cache
def _titles(names: tuple[str, ...], statistics: str, title: str) -> list[str]:
    return [title.format(*pair) for pair in itertools.product(names, statistics.split())]


def builtin() -> Extractor:
    names = tuple(measure(np.zeros(RATE, np.float32)))
    return Extractor(names, lambda samples: np.array(list(measure(samples).values())))
