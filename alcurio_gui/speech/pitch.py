"""Pitch by autocorrelation, after Boersma (1993).

Each frame offers a few periods at which it resembles itself, or "unvoiced". The track is the path
through those candidates that best trades their strength against jumps.
"""

import functools
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Bools, Floats, Ints
from alcurio_gui.speech.audio import RATE
from alcurio_gui.speech.frames import hann, power_spectra

LOWEST, HIGHEST = 60, 650  # Hz
CANDIDATES = 4
VOICING = 0.5  # the correlation at which voiced and unvoiced are equally likely
QUIET = 0.04  # below this share of the loudest frame's amplitude, unvoiced gains strength
OCTAVE_COST = 0.02  # a periodic sound also repeats at twice its period, so favour the shortest
JUMP_COST = 0.35  # per octave between neighbouring frames
SWITCH_COST = 0.2  # between voiced and unvoiced

_WINDOW, _SIZE = hann(736), 1024
_BIN = RATE / _SIZE
_HERTZ = np.arange(0, 2000, _BIN)
_LAG = 1 / 8000  # seconds
_LAGS = np.arange(int(1 / HIGHEST / _LAG) - 1, int(1 / LOWEST / _LAG) + 3) * _LAG
# Rumble and hiss only blur the period; without them, telephone and studio speech also track alike.
_PASSED = np.interp(_HERTZ, [10, 30, 800, 2000], [0, 1, 1, 0]).astype(np.float32)


def _correlator() -> Floats:
    """(bins, lags): takes a power spectrum to its autocorrelation, less the window's own taper."""
    own = np.correlate(_WINDOW, _WINDOW, "full")[len(_WINDOW) - 1 :]
    taper = own[np.rint(_LAGS * RATE).astype(int)] / own[0]
    cosines = np.cos(2 * np.pi * np.outer(_HERTZ, _LAGS))
    return np.asarray(_PASSED[:, None] * cosines / taper, np.float32)


_CORRELATOR = _correlator()


class Track(NamedTuple):
    """The voice, frame by frame."""

    hertz: Floats  # (frames,) 0 where unvoiced
    periodicity: Floats  # (frames,) 0 for noise, 1 for a sound that repeats exactly
    spectra: Floats  # (frames, bins) power, fine enough to tell harmonics apart

    @property
    def voiced(self) -> Bools:
        return self.hertz > 0

    def harmonics(self, count: int) -> Floats:
        """(frames, count): the power of the first harmonics."""
        bins = np.rint(np.outer(self.hertz, np.arange(1, count + 1)) / _BIN).astype(int)
        return np.take_along_axis(self.spectra, bins, axis=1)


def track(samples: Floats) -> Track:
    """The pitch of samples at `RATE`."""
    spectra = power_spectra(samples, _WINDOW, _SIZE)
    low = spectra[:, : len(_HERTZ)]
    energy = low @ _PASSED + 1e-12
    hertz, heights = _peaks(low @ _CORRELATOR / energy[:, None])

    octaves = np.log2(hertz / LOWEST)
    unvoiced = VOICING + np.maximum(0, 1 - np.sqrt(energy / energy.max()) / QUIET)
    strengths = np.column_stack([heights + OCTAVE_COST * octaves, unvoiced])
    costs = np.full((len(hertz) - 1, CANDIDATES + 1, CANDIDATES + 1), SWITCH_COST)
    costs[:, :-1, :-1] = JUMP_COST * np.abs(octaves[:-1, :, None] - octaves[1:, None, :])
    costs[:, -1, -1] = 0

    chosen = np.column_stack([hertz, np.zeros(len(hertz))])[
        np.arange(len(hertz)), best_path(strengths, costs)
    ]
    return Track(chosen, heights.max(axis=1).clip(0, 1), spectra)


def _peaks(correlation: Floats) -> tuple[Floats, Floats]:
    """The pitch and height of each frame's best peaks, from a parabola through three lags."""
    is_peak = np.zeros(correlation.shape, bool)
    inner = correlation[:, 1:-1]
    is_peak[:, 1:-1] = (inner > correlation[:, :-2]) & (inner >= correlation[:, 2:])
    places = np.flatnonzero(is_peak)
    before, at, after = (correlation.take(places + step) for step in (-1, 0, 1))
    shift, heights = np.zeros_like(correlation), np.full_like(correlation, -1)
    shift.put(places, offset := 0.5 * (after - before) / ((at - before) + (at - after)))
    heights.put(places, np.minimum(at + 0.25 * (after - before) * offset, 1))
    shift, heights = shift[:, 1:-1], heights[:, 1:-1]
    favoured = heights - OCTAVE_COST * np.log2(_LAGS[1:-1], dtype=np.float32)
    best = np.argpartition(-favoured, CANDIDATES, axis=1)[:, :CANDIDATES]
    rows = np.arange(len(best))[:, None]
    return 1 / (_LAGS[1:-1][best] + shift[rows, best] * _LAG), heights[rows, best]


def best_path(strengths: Floats, costs: Floats) -> Ints:
    """The state in each frame that maximises the summed strengths less the costs (Viterbi).

    `strengths` is (frames, states) and `costs` is (frames − 1, from, to).
    """
    gains = strengths[1:, None, :] - costs
    totals = _best_totals(strengths[0], gains)
    gains += totals[:-1, :, None]
    path = [int(totals[-1].argmax())]
    for origins in gains.argmax(axis=1)[::-1].tolist():
        path.append(origins[path[-1]])
    return np.array(path[::-1])


def _best_totals(first: Floats, gains: Floats) -> Floats:
    """(frames, states): the most that a path can have gained on reaching each state.

    Each two steps are made one, which gives the even frames. The odd ones follow from those.
    """
    totals = np.empty((len(gains) + 1, len(first)))
    totals[0] = first
    if len(gains):
        out, on = gains[::2], gains[1::2]
        through = (out[: len(on), :, k, None] + on[:, None, k] for k in range(len(first)))
        totals[::2] = _best_totals(first, functools.reduce(np.maximum, through))
        totals[1::2] = (totals[:-1:2, :, None] + out).max(axis=1)
    return totals
