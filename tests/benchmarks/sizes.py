"""Every feature through every interface, on inputs that nothing was tuned to."""

import gc
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

import alcurio_gui as alcurio
from alcurio_gui.ui.app import application, share_threads
from tests.benchmarks import sizes_labelling
from tests.benchmarks.common import made_up, ms, seconds
from tests.benchmarks.sizes_labelling import label_workspace
from tests.benchmarks.sizes_views import compare_workspace, explore_workspace, rank_workspace
from tests.benchmarks.window import freezes, showing


class Size(NamedTuple):
    pool: int
    features: int
    classes: int = 2
    labels: int = 250

    def __str__(self):
        classes = f", {self.classes} classes" if self.classes > 2 else ""
        labels = f", {self.labels:,} labels" if self.labels > 250 else ""
        return f"{self.pool:,} × {self.features:,}{classes}{labels}"

    @property
    def batch(self):
        """A model that is trained anew for each batch gets 250 of them."""
        return self.labels // 250

    def write(self, path):
        """With speakers, and three raters who follow the first feature."""
        data, rng = made_up(self.pool, self.features, self.classes), np.random.default_rng(1)
        labels, noise = data.labels["label"], rng.normal(size=(3, len(data)))
        columns = {
            "speaker": rng.integers(100, 190, len(data)),
            "split": np.where(data.is_test, "test", "train"),
            "label": np.array(labels.classes)[labels.codes],
            **{f"arousal_r{k}": (4 + data.features[:, 0] + noise[k]).round() for k in range(3)},
        }
        pl.DataFrame(columns).hstack(pl.from_numpy(data.features.round(6))).write_csv(path)


SIZES = (
    Size(2_000, 2),
    Size(2_000, 6_000),
    Size(2_000, 200, classes=8),
    Size(100_000, 200, classes=8),
    Size(100_000, 20, labels=10_000),
)


def api(table, size):
    yield "`load`", seconds(lambda: alcurio.load(table), tries=2)
    data = alcurio.load(table)
    for strategy, model, batch in (
        ("curiosity", "parzen", 1),
        ("curiosity", "logistic", size.batch),
        ("uncertainty", "parzen", size.batch),
        ("curiosity-plus", "logistic", size.batch),
        ("curiosity-plus", "gp", size.batch),
    ):
        setup = alcurio.Setup.of(strategy=strategy, model=model, batch=batch, budget=size.labels)
        yield f"`simulate`, {strategy}, {model}", seconds(lambda: alcurio.simulate(data, setup))
    yield from sizes_labelling.api(table, size)


def commands(table, size):
    def timed(*words):
        command = [sys.executable, "-m", "alcurio_gui", *map(str, words)]
        return seconds(lambda: subprocess.run(command, check=True, capture_output=True))

    out = table.with_name("out")
    yield "`alcurio info`", timed("info", table)
    study = "--budget", size.labels, "--repeats", 4, "--out", out
    yield "`alcurio compare`, 4 repeats", timed("compare", table, *study)
    picture = "--labels", size.labels, "--out", out / "map.png"
    yield "`alcurio snapshot`", timed("snapshot", table, *picture)
    page = "--budget", 100, "--out", out / "run.html"
    yield "`alcurio snapshot`, a page of 100 labels", timed("snapshot", table, *page)
    yield "`alcurio reliability`", timed("reliability", table, "--out", out)
    yield (
        "`alcurio rank`, one cell",
        timed("rank", table, "--margin=.4", "--pairs=5000", "--out", out),
    )
    project = table.with_suffix(".alcurio")
    yield "`alcurio export`", timed("export", project, "--out", out / "labels.csv")
    yield "`alcurio add`, nothing new", timed("add", project, table)
    yield "`alcurio handout` to two", timed("handout", project, "ana", "ben", "--out", out)
    handouts = sorted(out.glob("*.alcurio"))
    yield "`alcurio merge`", timed("merge", *handouts, "--out", out / "all.alcurio")
    yield "`alcurio agreement`", timed("agreement", table, "--target", "arousal")


def window(table, size):
    data, setup = alcurio.load(table), alcurio.Setup.of(budget=size.labels + 100)
    gc.collect()  # What the other parts left behind is not the window's.
    collector = share_threads()
    with freezes() as longest, showing(data, setup, 60) as shown:
        for part in (explore_workspace, compare_workspace, rank_workspace, label_workspace):
            yield from part(shown, size)
        yield "Longest freeze in all of that", longest()
    collector.timer.stop()
    gc.unfreeze()
    gc.enable()


PARTS = api, commands, window


def rows(parts, sizes=SIZES):
    application()
    threadpool_limits(1)
    times = {}
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            os.environ.update(ALCURIO_CACHE=folder, ALCURIO_DATA=folder)
            size.write(table := Path(folder, "table.csv"))
            for part in parts:
                for what, taken in part(table, size):
                    times.setdefault(what, []).append(ms(taken))
    yield f"\n| | {' | '.join(map(str, sizes))} |\n|---|{'--:|' * len(sizes)}"
    yield from (f"| {what} | {' | '.join(cells)} |" for what, cells in times.items())
