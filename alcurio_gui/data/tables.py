"""A table as a data set."""

from pathlib import Path

import numpy as np
import polars as pl

from alcurio_gui.arrays import Texts
from alcurio_gui.data.dataset import UNLABELLED, Dataset, Labels, Rating

_CLASSES = ("label", "emotion")
_RATINGS = ("arousal", "valence")
_TEXTS = ("id", "file", "speaker", "split", *_CLASSES)


def read_table(path: Path) -> Dataset:
    frame = pl.read_csv(path, infer_schema_length=None).rename(str.lower)
    names = [name for name in frame.columns if name not in (*_TEXTS, *_RATINGS)]

    def texts(name: str) -> Texts:
        return frame[name].cast(pl.String).to_numpy()

    def labels(name: str) -> Labels:
        column = frame[name].cast(pl.String)
        classes = column.drop_nulls().unique().sort()
        codes = column.cast(pl.Enum(classes)).to_physical().cast(pl.Int64).fill_null(UNLABELLED)
        return Labels(tuple(classes), codes.to_numpy())

    return Dataset(
        name=path.stem,
        ids=texts("id") if "id" in frame else np.arange(len(frame)).astype(str).astype(object),
        features=frame.select(names).cast(pl.Float64).to_numpy(),
        feature_names=tuple(names),
        labels={name: labels(name) for name in _CLASSES if name in frame},
        ratings={n: Rating(frame[n].cast(pl.Float64).to_numpy()) for n in _RATINGS if n in frame},
        speakers=texts("speaker") if "speaker" in frame else None,
        is_test=texts("split") == "test" if "split" in frame else None,
    )
