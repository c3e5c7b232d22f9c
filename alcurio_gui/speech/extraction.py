"""Features for many clips."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from alcurio_gui.arrays import Bools, Floats
from alcurio_gui.speech import acoustic, audio
from alcurio_gui.speech.audio import BadClip, Clip


@dataclass(frozen=True)
class FeatureSet:
    """One way to turn a clip into numbers."""

    title: str
    notice: str = ""  # what the user must be told before using it


FEATURE_SETS = {
    "builtin": FeatureSet("Built-in acoustic features"),
    "egemaps": FeatureSet("openSMILE eGeMAPS", "openSMILE is licensed for research only."),
    "compare": FeatureSet("openSMILE ComParE", "openSMILE is licensed for research only."),
    "whisper": FeatureSet("Whisper embeddings", "Downloads a model from Hugging Face."),
}


@dataclass(frozen=True, eq=False)
class Extracted:
    """The features of some clips."""

    names: tuple[str, ...]
    values: Floats  # (clips, features), all NaN for a clip with a problem
    problems: Mapping[Clip, str]  # why a clip has no features, such as "silent"
    usable: Bools  # (clips,)


def extract(
    clips: Sequence[Clip],
    feature_set: str = "builtin",
    jobs: int | None = None,
    progress: Callable[[str, int, int], None] | None = None,
) -> Extracted:
    """Measure every clip. `progress` may raise to cancel."""
    names = tuple(acoustic.measure(np.zeros(audio.RATE)))
    values = np.full((len(clips), len(names)), np.nan)
    problems = {}
    for row, clip in enumerate(clips):
        if progress:
            progress("Measuring clips", row, len(clips))
        try:
            samples = audio.resample(*audio.read(clip))
            if len(samples) < audio.RATE // 10:
                raise BadClip(clip.path, "too short")
            if samples.std() < audio.SILENCE:
                raise BadClip(clip.path, "silent")
            values[row] = list(acoustic.measure(samples).values())
        except BadClip as bad:
            problems[clip] = bad.reason
    return Extracted(names, values, problems, np.array([c not in problems for c in clips], bool))
