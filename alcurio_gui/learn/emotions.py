"""The emotion space: how much a clip sounds like each emotion, by the encoder's features.

`packaging/make_emotion_space.py` fits the one that is shipped. The environment variable
ALCURIO_EMOTION_SPACE may name another file.
"""

import os
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.errors import AlcurioError
from alcurio_gui.paths import RESOURCES

SHIPPED = RESOURCES / "emotion-space.npz"
VARIABLE = "ALCURIO_EMOTION_SPACE"
ENCODER_FEATURES = tuple(f"whisper_{number:03}" for number in range(768))

# The words for each emotion. The first names its axis.
_WORDS = {
    "anger": "angry anger ang mad furious annoyed irritated frustrated frustration",
    "boredom": "bored boredom bor",
    "disgust": "disgusted disgust dis",
    "fear": "afraid fear fearful fea scared anxious anxiety",
    "happiness": "happy happiness hap joy joyful excited",
    "neutral": "neutral neu calm",
    "sadness": "sad sadness",
    "surprise": "surprised surprise sur",
}
_EMOTIONS = {word: emotion for emotion, words in _WORDS.items() for word in words.split()}


def emotion_named(name: str) -> str | None:
    """The emotion that a class's name stands for, such as anger for "Angry", if any."""
    return _EMOTIONS.get(name.strip().casefold())


def axis_name(emotion: str) -> str:
    """What the map calls an emotion's axis, such as "Sounds angry"."""
    return f"Sounds {_WORDS.get(emotion, emotion).split()[0]}"


def encoder_columns(names: tuple[str, ...]) -> Ints | None:
    """Where the encoder's features are among some names, in their own order, if all are there."""
    places = {name: column for column, name in enumerate(names)}
    if all(name in places for name in ENCODER_FEATURES):
        return np.array([places[name] for name in ENCODER_FEATURES])
    return None


@dataclass(frozen=True, eq=False)
class EmotionSpace:
    """Linear scores of the encoder's features, once those are z-scored within their corpus."""

    emotions: tuple[str, ...]
    directions: Floats  # (emotions, encoder features)

    @classmethod
    def load(cls) -> Self:
        """The shipped space, or the one that the environment names."""
        path = Path(os.environ.get(VARIABLE) or SHIPPED)
        try:
            with np.load(path) as saved:
                return cls(tuple(saved["emotions"].tolist()), saved["directions"])
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise AlcurioError(f"{path} is not an emotion space: {error}") from error

    def standardised(self, features: Floats) -> Floats:
        """The directions, scaled so that each score has a deviation of 1 over some clips."""
        deviations = (features @ self.directions.T).std(axis=0)
        return self.directions / np.where(deviations > 1e-9, deviations, 1)[:, None]

    def save(self, path: Path) -> None:
        """Write the file that `load` reads."""
        with path.open("wb") as file:
            np.savez(file, emotions=self.emotions, directions=self.directions.astype(np.float32))
