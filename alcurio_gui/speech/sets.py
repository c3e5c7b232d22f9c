"""The feature sets on offer, and the features of one clip."""

import functools
import hashlib
import importlib
import importlib.metadata
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.errors import AlcurioError
from alcurio_gui.speech import audio
from alcurio_gui.speech.audio import Clip, ClipError

SHORTEST = 0.1  # seconds
PIECE = 30  # seconds measured at once, which bounds memory and is all that Whisper can take


class Extractor(NamedTuple):
    """A feature set, loaded."""

    names: tuple[str, ...]
    measure: Callable[[Floats], Floats]  # from at most PIECE seconds at `audio.RATE`


@dataclass(frozen=True)
class FeatureSet:
    """One way to turn a clip into numbers."""

    title: str
    maker: str  # "module:function" in this package, which gives the Extractor
    notice: str = ""  # what the user must be told before using it
    extra: str = ""
    libraries: tuple[str, ...] = ()

    def fingerprint(self) -> str:
        """Changes with the code or libraries behind the values. Raises if the extra is missing."""
        libraries = ("alcurio-gui", "numpy", "scipy", "soundfile", *self.libraries)
        try:
            versions = [importlib.metadata.version(name) for name in libraries]
        except importlib.metadata.PackageNotFoundError as error:
            raise AlcurioError(
                f"{self.title}: {error.name} is not installed. "
                f'In Alcurio\'s folder, run: pip install ".[{self.extra}]"'
            ) from error
        code = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
        return hashlib.sha256(repr((self.maker, versions, code)).encode()).hexdigest()[:16]


_RESEARCH_ONLY = (
    "openSMILE is licensed for research, teaching and personal use only. "
    "Commercial use needs a licence from audEERING."
)
_SMILE = (_RESEARCH_ONLY, "opensmile", ("opensmile",))

FEATURE_SETS = {
    "builtin": FeatureSet("Built-in acoustic features", "acoustic:builtin"),
    "egemaps": FeatureSet("openSMILE eGeMAPS", "smile:egemaps", *_SMILE),
    "compare": FeatureSet("openSMILE ComParE", "smile:compare", *_SMILE),
    "whisper": FeatureSet(
        "Whisper embeddings",
        "whisper:embeddings",
        "The first use downloads Whisper's encoder (33 MB) from huggingface.co. "
        "No audio leaves this computer.",
        "embeddings",
        ("huggingface-hub", "onnx", "onnxruntime"),
    ),
}


@functools.cache
def extractor(feature_set: str) -> Extractor:
    """Load a feature set, once in each process."""
    module, function = FEATURE_SETS[feature_set].maker.split(":")
    loaded: Extractor = getattr(importlib.import_module(f"{__package__}.{module}"), function)()
    return loaded


def features(clip: Clip, feature_set: str) -> Floats:
    """One clip's features. A long clip gets the mean over its pieces that are not silent.

    A feature that no piece has, such as the pitch of a whisper, is 0.
    """
    names, measure = extractor(feature_set)
    totals, counts = np.zeros(len(names)), np.zeros(len(names))
    for samples, rate in audio.pieces(clip, PIECE):
        if len(samples) < SHORTEST * rate:
            raise ClipError(clip.path, f"too short ({len(samples) / rate:.2f} s)")
        if samples.std() > audio.SILENCE:
            values = measure(audio.resample(samples, rate))
            known = np.isfinite(values)
            totals[known] += values[known]
            counts += known
    if not counts.any():
        raise ClipError(clip.path, "silent")
    return (totals / np.maximum(counts, 1)).astype(np.float32)
