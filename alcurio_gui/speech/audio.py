"""Clips, and how to read their samples.

soundfile and SciPy are imported on first use, because every data set imports `Clip`.
"""

import contextlib
import functools
import math
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.errors import AlcurioError

SUFFIXES = frozenset(
    f".{suffix}"
    for suffix in (  # noqa: SIM905
        "8svx aif aifc aiff au avr caf flac htk ircam mp2 mp3 nist oga ogg opus paf pvf rf64 sd2 "
        "sds sf snd sph svx voc w64 wav wave wve xi"
    ).split()
)
RATE = 16_000  # Hz; all features are measured at this rate
SILENCE = 10 ** (-70 / 20)  # the root mean square, against full scale, of what nobody would hear

_RUN_UP = 8192  # samples
_SLACK = 0.2  # seconds by which an MP3 file's estimated length may be out
_WRONG_SIZE = re.compile(
    r"(data|SSND|Data Size|riff|Riff size) *: (?P<promised>\d+) \(should be (?P<found>\d+)\)"
)
_UNKNOWN_SIZE = 0x7F00_0000  # programs that write to a pipe promise this many bytes or more


@dataclass(frozen=True)
class Clip:
    """A recording, or a part of one."""

    path: Path
    start: float = 0.0  # seconds
    end: float | None = None  # seconds; None is the end of the file
    channel: int | None = None  # counted from 0; None mixes all channels


class Recording(NamedTuple):
    """What a file's header says."""

    duration: float
    channels: int
    rate: int


class ClipError(AlcurioError):
    """A clip that cannot be used. `reason` is the message without the file's name."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(path, reason)
        self.path, self.reason = path, reason

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}."


def probe(path: Path) -> Recording:
    """A file's length, channels and rate, without decoding it."""
    with _opened(path) as file:
        return Recording(file.frames / file.samplerate, file.channels, file.samplerate)


def read(clip: Clip) -> tuple[Floats, int]:
    """All of a clip's samples, as one channel of float32, and their rate."""
    ((samples, rate),) = pieces(clip, math.inf)
    return samples, rate


def pieces(clip: Clip, seconds: float) -> Iterator[tuple[Floats, int]]:
    """Like `read`, but in equal pieces of at most `seconds`, so that any length fits in memory."""
    with _opened(clip.path) as file:
        rate = file.samplerate
        first, last = _span(clip, file)
        _go_to(file, first)
        count = max(1, math.ceil((last - first) / (seconds * rate)))
        for piece in range(count):
            size = (last - first + piece) // count
            block = file.read(size, dtype="float32", always_2d=True)
            if len(block) < size - _SLACK * rate:
                raise ClipError(clip.path, "truncated")
            if not np.isfinite(block).all():
                raise ClipError(clip.path, "damaged (some samples are not numbers)")
            yield _mono(block, clip), rate


def resample(samples: Floats, rate: int, to: int = RATE) -> Floats:
    """The same sound at another rate."""
    if rate == to:
        return samples
    from scipy.signal import resample_poly

    low_pass = _low_pass(max(rate, to) // math.gcd(rate, to))
    resampled: Floats = resample_poly(samples, to, rate, window=low_pass)
    return resampled


@functools.lru_cache(8)
def _low_pass(factor: int) -> Floats:
    """The filter that `resample_poly` would design anew for every clip."""
    from scipy.signal import firwin

    return np.asarray(firwin(20 * factor + 1, 1 / factor, window=("kaiser", 5)), np.float32)


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import soundfile

    trouble = "unreadable"
    try:
        # soundfile refuses a name that is not valid UTF-8, as from an old archive, unless as bytes.
        with soundfile.SoundFile(os.fsencode(path) if os.name == "posix" else path) as file:
            trouble = "truncated or damaged"
            yield file
    except soundfile.LibsndfileError as error:
        cause = error.error_string.removeprefix("Error : ").rstrip(".")
        reason = f"{trouble} ({cause})" if path.exists() else "no such file"
        raise ClipError(path, reason) from error


def _span(clip: Clip, file: Any) -> tuple[int, int]:
    """The clip's first sample and the one after its last."""
    first = round(clip.start * file.samplerate)
    last = sys.maxsize if clip.end is None else round(clip.end * file.samplerate)
    if last > file.frames and _is_truncated(clip.path, file):
        raise ClipError(clip.path, "truncated")
    if first > last:
        raise ClipError(clip.path, "ends before it starts")
    if not 0 <= first <= file.frames:
        raise ClipError(clip.path, "starts outside the recording")
    return first, min(last, file.frames)


def _is_truncated(path: Path, file: Any) -> bool:
    """Whether the header promises more sound than there is, which libsndfile only logs."""
    if file.format == "NIST":
        with path.open("rb") as raw:
            count = re.search(rb"sample_count -i (\d+)", raw.read(1024))
        return count is not None and int(count[1]) > file.frames
    if size := _WRONG_SIZE.search(file.extra_info):
        return int(size["found"]) + 1 < int(size["promised"]) < _UNKNOWN_SIZE
    return all(sign in file.extra_info for sign in ("lacks an end-of-stream", "Junk after"))


def _go_to(file: Any, first: int) -> None:
    """Get ready to read straight on from a sample."""
    # An MP3 decoder gives silence for a moment after a seek, so it needs a run-up. GSM cannot seek.
    start = max(0, first - _RUN_UP) if file.seekable() else 0
    if start:
        file.seek(start)
    file.seekable = lambda: False  # or soundfile would seek again after every read
    for _ in file.blocks(_RUN_UP, frames=first - start, dtype="float32"):
        pass


def _mono(block: Floats, clip: Clip) -> Floats:
    channels = block.shape[1]
    if clip.channel is None and channels > 1:
        mixed: Floats = block @ np.full(channels, 1 / channels, np.float32)
        return mixed
    if not 0 <= (channel := clip.channel or 0) < channels:
        raise ClipError(clip.path, f"no channel {channel + 1} (it has {channels})")
    return np.ascontiguousarray(block[:, channel])
