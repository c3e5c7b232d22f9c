"""The demo: synthetic call-centre turns, made by packaging/make_demo.py."""

import csv
from pathlib import Path

import numpy as np

from alcurio_gui.arrays import Texts
from alcurio_gui.data.dataset import MIXED, Audio, Dataset, Labels, Rating, Votes
from alcurio_gui.paths import RESOURCES

FOLDER = RESOURCES / "demo"
TURNS, RATINGS, FEATURES = FOLDER / "turns.csv", FOLDER / "ratings.csv", FOLDER / "features.npz"
SCALE = (1, 7)
NOTE = (
    "The demo is synthetic: its voices come from a speech synthesiser, and its labels and raters "
    "are simulated. It is no evidence about real speech."
)


def demo() -> Dataset:
    """About a thousand turns, each with its sound, words, label and simulated ratings."""
    turns, votes = columns(TURNS), columns(RATINGS)
    classes, codes = np.unique(turns["label"], return_inverse=True)
    rows = {name: row for row, name in enumerate(turns["id"])}
    items = np.array([rows[name] for name in votes["id"]])

    def rating(name: str) -> Rating:
        values = votes[name].astype(float)
        means = np.bincount(items, values) / np.bincount(items)
        return Rating(means, SCALE, votes=Votes(items, votes["rater"], values))

    with np.load(FEATURES) as stored:
        features, names = stored["values"].astype(float), tuple(stored["names"].tolist())
    starts, ends = turns["start"].astype(float), turns["end"].astype(float)
    return Dataset(
        name="demo",
        ids=turns["id"],
        features=features,
        feature_names=names,
        labels={"label": Labels(tuple(classes), codes)},
        ratings={name: rating(name) for name in ("arousal", "valence")},
        speakers=turns["speaker"],
        audio=Audio(FOLDER, turns["file"], starts, ends, np.full(len(starts), MIXED)),
        transcripts=turns["transcript"],
        synthetic=True,
        notes=(NOTE,),
    )


def columns(path: Path) -> dict[str, Texts]:
    """One of the demo's tables. It is clean, so it needs none of the general reader's imports."""
    with path.open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    return dict(zip(header, np.array(rows, dtype=object).T, strict=True))
