"""Opening tables and projects, and measuring recordings on two cores."""

import os
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import alcurio_gui as alcurio
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import Source
from tests.benchmarks.common import REAL_DATA, Row, made_up, ms, seconds

BARE = {".csv": pl.read_csv, ".parquet": pl.read_parquet, ".xlsx": pl.read_excel}
WRITE = {".csv": "write_csv", ".parquet": "write_parquet", ".xlsx": "write_excel"}
TABLES = [
    (5_000, 20, ".csv"),
    (100_000, 200, ".csv"),
    (1_000_000, 20, ".csv"),
    (2_000, 6_000, ".csv"),
    (100_000, 200, ".parquet"),
    (5_000, 20, ".xlsx"),
]


def write_table(path, rows, features):
    rng = np.random.default_rng(0)
    frame = pl.DataFrame(
        {
            "id": [f"clip{row}" for row in range(rows)],
            "speaker": rng.integers(100, 190, rows),
            "split": rng.choice(["train", "test"], rows),
            "label": rng.choice(["angry", "other"], rows),
            "arousal": rng.random(rows).round(3),
        }
    ).hstack(pl.from_numpy(rng.normal(size=(rows, features)).round(6)))
    getattr(frame, WRITE[path.suffix])(path)


def tables(folder):
    for rows, features, suffix in TABLES:
        write_table(path := folder / f"table{suffix}", rows, features)
        readers = lambda: BARE[suffix](path), lambda: read_source(Source(str(path)))
        bare, ours = np.min([list(map(seconds, readers)) for _ in range(5)], axis=0)
        what = f"Opening {rows:,} × {features:,} as {suffix[1:]}, against polars' bare read"
        yield Row(what, "1.5 × at most", f"{ours / bare:.2f} × ({ms(ours)})", ours / bare <= 1.5)


def project(folder):
    data, path = made_up(5_829, 201), folder / "many.alcurio"
    labels = data.labels["label"]
    with alcurio.Project.create(path, data, labels.classes) as made:
        for _ in range(5_000):
            id = made.ask().id
            made.tell(id, labels.classes[labels.codes[int(id)]])

    def reopen():
        with alcurio.Project.open(path) as opened:
            opened.ask()

    taken = seconds(reopen, tries=3)
    yield Row("Reopening 5,000 answers on 7,442 × 201", "1 s", ms(taken), taken < 1)


def extraction(folder):
    if not REAL_DATA.is_dir():
        return
    times = []
    for jobs in (1, 2):
        os.environ["ALCURIO_CACHE"] = str(folder / f"cache{jobs}")
        times.append(seconds(lambda: read_source(Source(str(REAL_DATA / "crema-d")), jobs=jobs)))
    ratio = times[0] / times[1]
    measured = f"{ratio:.2f} × ({times[1]:.0f} s)"
    yield Row("Measuring CREMA-D on two cores against one", "1.7 ×", measured, ratio >= 1.7)


PARTS = tables, project, extraction


def rows(parts):
    with tempfile.TemporaryDirectory() as os.environ["ALCURIO_DATA"]:
        for part in parts:
            yield from part(Path(os.environ["ALCURIO_DATA"]))
