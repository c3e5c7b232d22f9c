"""The corpora of the savings benchmark, each with an emotion space that has not heard it."""

import argparse
import functools
import logging
import os
import sys
from pathlib import Path

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

import alcurio_gui as alcurio
from alcurio_gui.data.dataset import Dataset, Labels
from alcurio_gui.learn.emotions import ENCODER_FEATURES, VARIABLE
from alcurio_gui.paths import cache_folder
from alcurio_gui.speech.extraction import extract
from tests.problems import REAL_DATA

sys.path.append(str(Path(__file__).parents[2] / "packaging"))
import make_emotion_space as spaces

CORPORA = "crema-d", "emodb", "banglaser"
MOST_CLIPS = 3_000


class Features:
    """A folder of NAME.npz, NAME-telephone.npz and NAME-last.npz. What it lacks is measured.

    Each holds `files`, `speakers`, `emotions`, and `whisper` and `builtin` or else `last`.
    """

    def __init__(self, folder):
        self.folder = folder or cache_folder() / "savings"
        self.arrays = functools.cache(self._arrays)
        self._space_without = functools.cache(self._fit_space_without)

    def dataset(self, corpus, sets=("whisper", "builtin"), kind="", named=True, speakers=False):
        """Up to 3,000 clips with their acted emotions. It also sets the emotion space."""
        arrays = self.arrays(corpus, kind)
        rows = np.random.default_rng(0).permutation(np.argsort(arrays["files"]))[:MOST_CLIPS]
        return self._dataset(corpus, arrays, rows, arrays["emotions"], sets, named, speakers)

    def anger(self, sets=("whisper", "builtin"), named=True):
        """5,000 clips of CREMA-D, of which listeners found 8% angry."""
        arrays = self.arrays("crema-d", "")
        path = REAL_DATA / "crema-d" / "processedResults" / "tabulatedVotes.csv"
        by_voice = pl.read_csv(path, infer_schema=False, n_rows=7_442)
        votes = dict(by_voice.select("fileName", "emoVote").iter_rows())
        voted = np.array([votes.get(Path(file).stem, ":") for file in arrays["files"]])
        rows = np.random.default_rng(0).permutation(np.flatnonzero(np.char.str_len(voted) == 1))
        rows = np.r_[rows[voted[rows] == "A"][:400], rows[voted[rows] != "A"][:4_600]]
        labels = np.where(voted == "A", "angry", "other")
        return self._dataset("crema-d", arrays, np.sort(rows), labels, sets, named, False)

    def _dataset(self, corpus, arrays, rows, labels, sets, named, speakers):
        os.environ[VARIABLE] = str(self._space_without(corpus))
        classes, codes = np.unique(labels[rows], return_inverse=True)
        classes = classes.tolist() if named else [f"class {n}" for n in range(len(classes))]
        names = [f"{each}_{n:03}" for each in sets for n in range(arrays[each].shape[1])]
        assert ("whisper" in sets) == (set(ENCODER_FEATURES) <= set(names))
        return Dataset(
            name=corpus,
            ids=np.arange(len(rows)).astype(str).astype(object),
            features=np.hstack([arrays[each][rows] for each in sets]),
            feature_names=tuple(names),
            labels={"emotion": Labels(tuple(classes), codes)},
            speakers=arrays["speakers"][rows].astype(object) if speakers else None,
        )

    def corpus(self, name):
        """What the emotion space is fitted on: a corpus in both bands."""
        clean, narrow = self.arrays(name, ""), self.arrays(name, "telephone")
        copies = np.full_like(clean["whisper"], np.nan)
        _, rows, others = np.intersect1d(clean["files"], narrow["files"], return_indices=True)
        copies[rows] = narrow["whisper"][others]
        return spaces.Corpus([clean["whisper"], copies], clean["emotions"])

    def _fit_space_without(self, corpus):
        path = cache_folder() / "savings" / f"space-without-{corpus}.npz"
        path.parent.mkdir(parents=True, exist_ok=True)
        spaces.fit(self.corpus(other) for other in CORPORA if other != corpus).save(path)
        return path

    def _arrays(self, corpus, kind):
        path = self.folder / ("-".join(filter(None, (corpus, kind))) + ".npz")
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            np.savez(path, **_measured(corpus, kind))
        return dict(np.load(path))


def _measured(corpus, kind):
    data = alcurio.load(REAL_DATA / corpus, set="whisper")
    clips = [data.audio.clip(item) for item in range(len(data))]
    if kind == "last":
        from tests.benchmarks.last_layer import last_layer

        sets = {"last": np.stack([last_layer(clip) for clip in clips])}
    elif kind == "telephone":
        sets = {each: spaces.telephone_features(data, each) for each in ("whisper", "builtin")}
    else:
        sets = {"whisper": data.features, "builtin": extract(clips, "builtin").values}
    texts = {"files": data.audio.files, "speakers": data.speakers}
    texts["emotions"] = spaces.acted_emotions(data)
    kept = (texts["emotions"] != "") & np.isfinite(next(iter(sets.values()))).all(axis=1)
    arrays = sets | {name: np.array(values, dtype=str) for name, values in texts.items()}
    return {name: values[kept] for name, values in arrays.items()}


def run_parts(description, *parts):
    """Run those that the command line names, or all. Each takes the features and a job count."""
    named = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--jobs", type=int, default=8)
    parser.add_argument("--features", type=Path)
    args = parser.parse_args()
    if unknown := set(args.parts) - {*named}:
        parser.error(f"there is no part called {unknown.pop()}")
    logging.disable(logging.WARNING)
    features = Features(args.features)
    with threadpool_limits(1):
        for name in args.parts or named:
            named[name](features, args.jobs)
