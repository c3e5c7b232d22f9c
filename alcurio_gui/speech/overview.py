"""The outline of a whole recording, found as it is looked at and then kept in the cache."""

import hashlib
import math
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from alcurio_gui.arrays import Floats
from alcurio_gui.errors import AlcurioError
from alcurio_gui.files import writing
from alcurio_gui.paths import cache_folder
from alcurio_gui.speech import audio, cache

_PEAKS = 200  # a second
_BLOCK = 15  # seconds read at once
_LONG = 120  # seconds; a shorter recording's outline is not worth a file


class Overview:
    """One thread may `fill` it while another draws it."""

    def __init__(self, path: Path) -> None:
        self.path, self._key = path, _key(path)
        duration, channels, self._rate = audio.probe(path)
        # (channels, peaks): the square root of each peak, from 1 to 255; 0 until it is known.
        self._peaks = _kept(self._key, (channels, math.ceil(duration * _PEAKS) + 1))
        self._loudest = max(int(self._peaks.max()), 2)

    def is_of(self, path: Path) -> bool:
        """Whether it shows a recording as that is now."""
        return _key(path) == self._key

    def heights(self, channel: int, edges: Floats) -> Floats:
        """The peak between each two of some rising times, with the loudest so far at 1.

        It is NaN where that is not known yet.
        """
        places = (edges * _PEAKS).astype(np.intp).clip(0, self._peaks.shape[1] - 1)
        peaks = np.maximum.reduceat(self._peaks[channel, : places[-1] + 1], places[:-1])
        return np.where(peaks, ((peaks - 1.0) / (self._loudest - 1)) ** 2, np.nan)

    def lacking(self, start: float, end: float) -> list[int]:
        """The blocks of a stretch that are still to be filled, from its middle outwards."""
        blocks = np.flatnonzero(self._peaks[-1, :: _BLOCK * _PEAKS] == 0)
        blocks = blocks[(blocks * _BLOCK < end) & ((blocks + 1) * _BLOCK > start)]
        return sorted(blocks.tolist(), key=lambda k: abs((k + 0.5) * _BLOCK - (start + end) / 2))

    def fill(self, block: int) -> None:
        """Read one block of the recording. What cannot be read is left flat."""
        start = block * _BLOCK
        peaks = self._peaks[:, start * _PEAKS :][:, : _BLOCK * _PEAKS]
        found = np.ones(peaks.shape, np.uint8)
        with suppress(audio.ClipError):
            for samples in audio.all_channels(audio.Clip(self.path, start, start + _BLOCK), _BLOCK):
                starts = np.arange(len(samples) * _PEAKS // self._rate) * self._rate // _PEAKS
                sizes = np.maximum.reduceat(np.abs(samples.T, order="C"), starts, axis=1)
                found[:, : len(starts)] = 1 + 254 * np.sqrt(np.fmin(sizes, 1))
        self._loudest = max(self._loudest, int(found.max()))
        peaks[:] = found


def _key(path: Path) -> str:
    with suppress(OSError):
        return hashlib.sha256(cache.key(audio.Clip(path)).encode()).hexdigest()[:32]
    return ""


def _kept(name: str, shape: tuple[int, int]) -> NDArray[np.uint8]:
    """The recording's array in the cache, to which every change is written; or else a new one."""
    if shape[1] > _LONG * _PEAKS:
        with suppress(AlcurioError, OSError, ValueError):
            if not (saved := cache_folder() / "outlines" / f"{name}.npy").exists():
                with writing(saved) as draft:
                    np.save(draft, np.zeros(shape, np.uint8))
            if (peaks := np.asarray(np.load(saved, mmap_mode="r+"))).shape == shape:
                return peaks
    return np.zeros(shape, np.uint8)
