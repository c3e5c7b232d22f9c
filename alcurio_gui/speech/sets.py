"""The feature sets on offer, and the features of one clip."""

import functools
import hashlib
import importlib
import importlib.metadata
import math
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress, unwatched
from alcurio_gui.speech import audio, weights
from alcurio_gui.speech.audio import Clip, ClipError
from alcurio_gui.speech.silence import trimmed

SHORTEST = 0.1  # seconds
PIECE = 30  # seconds measured at once, which bounds memory and is all that Whisper can take


class Extractor(NamedTuple):
    """A feature set, loaded."""

    names: tuple[str, ...]
    measure: Callable[[Floats], Floats]  # from at most PIECE seconds at `audio.RATE`


@dataclass(frozen=True)
class Recipe:
    """One way to turn a clip into numbers."""

    title: str
    maker: str  # "module:function" in this package, which gives the Extractor
    version: str  # changes only when the meaning of the values does; projects store it
    trim: float | None = None  # dB below the loudest moment, beyond which a clip's ends are cut off
    terms: str = ""
    extra: str = ""
    libraries: tuple[str, ...] = ()

    @property
    def notice(self) -> str:
        """What the user must be told before using it: its terms, or of a download to come."""
        return self.terms

    def is_ready(self) -> bool:
        """Whether it can be used without a download."""
        return True

    def download(self, progress: Progress = unwatched) -> None:
        """Fetch whatever it still needs. `progress` may raise to cancel."""

    def fingerprint(self) -> str:
        """Changes with the code or libraries behind the values. Raises if the extra is missing."""
        libraries = ("alcurio-gui", "av", "numpy", "scipy", "soundfile", *self.libraries)
        try:
            versions = [importlib.metadata.version(name) for name in libraries]
        except importlib.metadata.PackageNotFoundError as error:
            wanted = f".[{self.extra}]" if self.extra else "."
            raise AlcurioError(
                f"{self.title}: {error.name} is not installed. "
                f'In Alcurio\'s folder, run: pip install "{wanted}"'
            ) from error
        code = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
        return hashlib.sha256(repr((self.maker, versions, code)).encode()).hexdigest()[:16]


class _WhisperSet(Recipe):
    """The one feature set that needs a download."""

    @property
    def notice(self) -> str:
        return "" if self.is_ready() else weights.notice()

    def is_ready(self) -> bool:
        return weights.is_ready()

    def download(self, progress: Progress = unwatched) -> None:
        weights.download(progress)


_RESEARCH_ONLY = (
    "openSMILE is licensed for research, teaching and personal use only. "
    "Commercial use needs a licence from audEERING."
)


def _opensmile(title: str, maker: str) -> Recipe:
    """Clips are not trimmed, so that the values are openSMILE's own."""
    return Recipe(
        title, maker, "1", terms=_RESEARCH_ONLY, extra="opensmile", libraries=("opensmile",)
    )


FEATURE_SETS = {
    # The built-in features describe the quiet frames too, so they lose less of each end.
    "builtin": Recipe("Built-in acoustic features", "acoustic:builtin", "2", trim=45),
    "egemaps": _opensmile("openSMILE eGeMAPS", "smile:egemaps"),
    "compare": _opensmile("openSMILE ComParE", "smile:compare"),
    # Version 1 was the last layer of Whisper-tiny.
    "whisper": _WhisperSet(
        "Whisper's middle layers",
        "whisper:middle_layers",
        "2",
        trim=30,
        libraries=("onnx", "onnxruntime"),
    ),
}

_loading = threading.Lock()  # A cluster's worker may have many threads, which share one encoder.


def extractor(feature_set: str) -> Extractor:
    """Load a feature set, once in each process."""
    with _loading:
        return _load(feature_set)


@functools.cache
def _load(feature_set: str) -> Extractor:
    module, function = FEATURE_SETS[feature_set].maker.split(":")
    loaded: Extractor = getattr(importlib.import_module(f"{__package__}.{module}"), function)()
    return loaded


def features(clip: Clip, feature_set: str) -> Floats:
    """One clip's features. A long clip gets the mean over its pieces that are not silent.

    A feature that no piece has, such as the pitch of a whisper, is 0.
    """
    names, measure = extractor(feature_set)
    totals, counts = np.zeros(len(names)), np.zeros(len(names))
    for samples in pieces(clip, FEATURE_SETS[feature_set].trim):
        values = measure(samples)
        known = np.isfinite(values)
        totals[known] += values[known]
        counts += known
    if not counts.any():
        raise ClipError(clip.path, "silent")
    return (totals / np.maximum(counts, 1)).astype(np.float32)


def pieces(clip: Clip, trim: float | None) -> Iterator[Floats]:
    """The pieces of a clip that are not silent, each of at most PIECE seconds at `audio.RATE`.

    Ends that are `trim` dB below the loudest moment are cut off first.
    """
    # Trimming comes before the cut into pieces, so that added silence does not move that cut.
    for samples, rate in audio.pieces(clip, PIECE if trim is None else 2 * PIECE):
        if len(samples) < SHORTEST * rate:
            raise ClipError(clip.path, f"too short ({len(samples) / rate:.2f} s)")
        sound = samples if trim is None else trimmed(samples, rate, trim, SHORTEST)
        for piece in np.array_split(sound, math.ceil(len(sound) / (PIECE * rate))):
            if piece.std() > audio.SILENCE:
                yield audio.resample(piece, rate)
