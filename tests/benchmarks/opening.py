"""Opening a clean table, against polars' bare read of the same file.

python tests/benchmarks/opening.py [TABLE ...]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from alcurio_gui.data.source import Source

BARE = {".csv": pl.read_csv, ".parquet": pl.read_parquet, ".xlsx": pl.read_excel}
WRITE = {".csv": "write_csv", ".parquet": "write_parquet", ".xlsx": "write_excel"}
TABLES = [
    (5_000, 20, ".csv"),
    (7_500, 200, ".csv"),
    (100_000, 200, ".csv"),
    (1_000, 6_373, ".csv"),
    (100_000, 200, ".parquet"),
    (5_000, 20, ".xlsx"),
]


def make(folder, rows, features, suffix):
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
    path = folder / f"{rows}x{features}{suffix}"
    getattr(frame, WRITE[suffix])(path)
    return path


def compare(path):
    """The best time of each, taken in turns so that a busy machine slows both alike."""
    readers = [lambda: BARE[path.suffix](path), Source(str(path)).read]
    times, end = [], time.perf_counter() + 2
    while len(times) < 4 or time.perf_counter() < end:
        times.append([seconds(read) for read in readers])
    bare, ours = np.min(times, axis=0)
    print(f"{path.name:<22} {bare * 1e3:9.1f} {ours * 1e3:9.1f} {ours / bare:6.2f}")


def seconds(read):
    start = time.perf_counter()
    read()
    return time.perf_counter() - start


if __name__ == "__main__":
    print(f"{'table':<22} {'polars ms':>9} {'ours ms':>9} {'ratio':>6}")
    with tempfile.TemporaryDirectory() as scratch:
        for table in (
            map(Path, sys.argv[1:]) if sys.argv[1:] else (make(Path(scratch), *t) for t in TABLES)
        ):
            compare(table)
