"""Fit the emotion space that Alcurio ships, from acted corpora and telephone-band copies of them.

    python packaging/make_emotion_space.py crema-d emodb banglaser

Each argument is a corpus's folder. The clips are measured by the encoder, through the cache.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from telephone import telephone_copy

import alcurio_gui as alcurio
from alcurio_gui.arrays import Floats, Texts
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.learn.emotions import SHIPPED, EmotionSpace, emotion_named
from alcurio_gui.speech.extraction import extract

MOST_COPIES = 1_500  # of one corpus
PENALTY = 4.0  # For each clip. Weaker ones fit a corpus better, and carry over to others less.


class Corpus(NamedTuple):
    """The encoder's features of some clips, in one or more bands, and each clip's emotion."""

    bands: list[Floats]  # each of shape (clips, 768), with NaN where a clip has no speech
    emotions: Texts


def fit(corpora: Iterable[Corpus]) -> EmotionSpace:
    """A ridge regression to each emotion within each corpus, averaged over those that have it."""
    directions = defaultdict(list)
    for corpus in corpora:
        emotions = np.tile(
            [emotion_named(name) or "" for name in corpus.emotions], len(corpus.bands)
        )
        x = np.vstack([(b - np.nanmean(b, axis=0)) / np.nanstd(b, axis=0) for b in corpus.bands])
        usable = np.isfinite(x).all(axis=1) & (emotions != "")
        x, emotions = x[usable].astype(float), emotions[usable]
        names = np.unique(emotions)
        targets = emotions[:, None] == names
        moments = x.T @ x / len(x) + PENALTY * np.eye(x.shape[1])
        fitted = np.linalg.solve(moments, x.T @ (targets - targets.mean(axis=0)) / len(x))
        for name, direction in zip(names.tolist(), fitted.T, strict=True):
            directions[name].append(direction)
    kept = tuple(sorted(directions))
    return EmotionSpace(kept, np.stack([np.mean(directions[name], axis=0) for name in kept]))


def acted_emotions(data: Dataset) -> Texts:
    """The emotion that each clip's actor was asked for, or ""."""
    labels = data.labels["emotion"]
    return np.array([*labels.classes, ""], dtype=object)[labels.codes]


def telephone_features(data: Dataset, feature_set: str) -> Floats:
    """The features of telephone-band copies: of every clip, or of a large corpus's share.

    A clip with no copy has NaN.
    """
    assert data.audio
    rows = range(0, len(data), len(data) // MOST_COPIES + 1)
    with tempfile.TemporaryDirectory() as folder:
        clips = map(data.audio.clip, rows)
        copies = [telephone_copy(clip, Path(folder, f"{n}.wav")) for n, clip in enumerate(clips)]
        measured = extract(copies, feature_set).values
    features = np.full((len(data), measured.shape[1]), np.nan, np.float32)
    features[rows] = measured
    return features


def measure(folder: Path) -> Corpus:
    """A corpus as recorded, and as a telephone would carry it."""
    data = alcurio.load(folder, set="whisper")
    return Corpus([data.features, telephone_features(data, "whisper")], acted_emotions(data))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--out", type=Path, default=SHIPPED)
    arguments = parser.parse_args()
    fit(map(measure, arguments.folders)).save(arguments.out)


if __name__ == "__main__":
    main()
