"""Clips, and how to read their samples.

soundfile, PyAV and SciPy are imported on first use, because every data set imports `Clip`.
"""

import contextlib
import functools
import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.errors import AlcurioError
from alcurio_gui.speech.decoding import Decoder, DecodingError

SUFFIXES = frozenset(
    f".{suffix}"
    for suffix in (  # noqa: SIM905
        "8svx aif aifc aiff au avr caf flac htk ircam mp2 mp3 nist oga ogg opus paf pvf rf64 sd2 "
        "sds sf snd sph svx voc w64 wav wave wve xi "
        "3g2 3ga 3gp 3gpp aac ac3 amr avi awb m4a m4b m4v mka mkv mov mp4 mpga qta spx weba webm "
        "wma wmv"
    ).split()
)
RATE = 16_000  # Hz; all features are measured at this rate
SILENCE = 10 ** (-70 / 20)  # the root mean square, against full scale, of what nobody would hear


@dataclass(frozen=True)
class Clip:
    """A recording, or a part of one."""

    path: Path
    start: float = 0.0  # seconds
    end: float | None = None  # seconds; None is the end of the file
    channel: int | None = None  # counted from 0; None mixes all channels


class Recording(NamedTuple):
    """A file's true duration in seconds, its number of channels and its sample rate."""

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
    """A file's length, channels and rate. One that states no exact length is decoded, once."""
    with _opened(path) as file:
        return Recording(file.length / file.rate, file.channels, file.rate)


def read(clip: Clip) -> tuple[Floats, int]:
    """All of a clip's samples, as one channel of float32, and their rate."""
    ((samples, rate),) = pieces(clip, math.inf)
    return samples, rate


def pieces(clip: Clip, seconds: float) -> Iterator[tuple[Floats, int]]:
    """Like `read`, but in equal pieces of at most `seconds`, so that any length fits in memory."""
    with _opened(clip.path) as file:
        first, last = _span(clip, file)
        count = max(1, math.ceil((last - first) / (seconds * file.rate)))
        blocks, rest = file.blocks(first, last), np.empty(0, np.float32)
        for piece in range(count):
            samples, filled = np.empty((last - first + piece) // count, np.float32), 0
            while filled < len(samples):
                if not len(rest):
                    if (block := next(blocks, None)) is None:
                        raise ClipError(clip.path, "truncated")
                    rest = _mono(block, clip.channel)
                taken, rest = rest[: len(samples) - filled], rest[len(samples) - filled :]
                samples[filled : filled + len(taken)] = taken
                filled += len(taken)
            if not np.isfinite(samples).all():
                raise ClipError(clip.path, "damaged (some samples are not numbers)")
            yield samples, file.rate


def all_channels(clip: Clip, seconds: int) -> Iterator[Floats]:
    """A clip's stretch in pieces of (samples, channels). All but the last are `seconds` long."""
    with _opened(clip.path) as file:
        size, waiting, count = seconds * file.rate, [], 0
        for block in file.blocks(*_span(clip, file)):
            waiting.append(block)
            count += len(block)
            while count >= size:
                piece, rest = np.split(np.concatenate(waiting), [size])
                waiting, count = [rest], len(rest)
                yield piece
        if count:
            yield np.concatenate(waiting)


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
def _opened(path: Path) -> Iterator[Decoder]:
    try:
        with contextlib.closing(_decoder(path)) as file:
            yield file
    except DecodingError as error:
        raise ClipError(path, str(error)) from error
    except FileNotFoundError as error:
        raise ClipError(path, "no such file") from error
    except OSError as error:
        raise ClipError(path, f"unreadable ({error.strerror})") from error


def _decoder(path: Path) -> Decoder:
    """libsndfile for what it reads exactly, and FFmpeg for the rest. Both go by the content."""
    import soundfile

    from alcurio_gui.speech.libsndfile import SoundFile

    outgrew_header = False
    with contextlib.suppress(soundfile.LibsndfileError):
        file = SoundFile(path)
        if file.is_exact():
            return file
        outgrew_header = file.outgrew_header()
        file.close()

    from alcurio_gui.speech.ffmpeg import MediaFile

    return MediaFile(path, ignore_length=outgrew_header)


def _span(clip: Clip, file: Decoder) -> tuple[int, int]:
    """The clip's first sample and the one after its last. Raises if the file lacks the clip."""
    first = round(clip.start * file.rate)
    last = sys.maxsize if clip.end is None else round(clip.end * file.rate)
    if last > file.length and file.fault:
        raise ClipError(clip.path, file.fault)
    if first > last:
        raise ClipError(clip.path, "ends before it starts")
    if not 0 <= first <= file.length:
        raise ClipError(clip.path, "starts outside the recording")
    if clip.channel is not None and not 0 <= clip.channel < file.channels:
        raise ClipError(clip.path, f"no channel {clip.channel + 1} (it has {file.channels})")
    return first, min(last, file.length)


def _mono(block: Floats, channel: int | None) -> Floats:
    """One channel of (samples, channels), or their mean."""
    channels = block.shape[1]
    if channel is None and channels > 1:
        mixed: Floats = block @ np.full(channels, 1 / channels, np.float32)
        return mixed
    return block[:, channel or 0]
