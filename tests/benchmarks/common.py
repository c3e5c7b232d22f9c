"""What the timed comparisons share."""

import time
from typing import NamedTuple

import numpy as np

from alcurio_gui.data.dataset import Dataset, Labels
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import Source
from alcurio_gui.sampling.setup import Setup
from tests.problems import REAL_DATA


class Row(NamedTuple):
    what: str
    target: str
    measured: str
    met: bool | None = None  # None where there is no target

    def __str__(self):
        verdict = {True: "yes", False: "**no**", None: ""}[self.met]
        return f"| {self.what} | {self.target} | {self.measured} | {verdict} |"


def seconds(work, tries=1):
    """The best of some tries."""
    times = []
    for _ in range(tries):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def side_by_side(ours, theirs, tries=3):
    """The median processor time of each, over the same number of alternating runs."""
    times = np.empty((tries, 2))
    for attempt, side in np.ndindex(times.shape):
        start = time.process_time()
        (ours, theirs)[side]()
        times[attempt, side] = time.process_time() - start
    return np.median(times, axis=0)


def ms(time_in_seconds):
    value = 1e3 * time_in_seconds
    return f"{value:,.0f} ms" if value >= 20 else f"{value:.1f} ms"


def made_up(pool, features, classes=2, test=1_613):
    """Overlapping Gaussian classes, the first of them 8%."""
    rng = np.random.default_rng(0)
    shares = [0.08, *[0.92 / (classes - 1)] * (classes - 1)]
    codes = rng.choice(classes, pool + test, p=shares)
    values = rng.standard_normal((pool + test, features))
    for label, centre in enumerate(rng.normal(0, 2 / features**0.5, (classes, features))):
        np.add(values, centre, out=values, where=(codes == label)[:, None])
    return Dataset(
        name=f"{pool:,} × {features:,}",
        ids=np.array(list(map(str, range(pool + test))), dtype=object),
        features=values,
        feature_names=tuple(f"f{k}" for k in range(features)),
        labels={"label": Labels(tuple("abcdefgh"[:classes]), codes)},
        is_test=np.arange(pool + test) >= pool,
    )


def paper_sizes():
    """The paper's two experiments with a Parzen window: a name, the data and the set-up."""
    yield "toy", read_source(Source()), Setup.of(sigma=0.02**0.5)
    table = REAL_DATA / "crema-anger.csv"
    speech = read_source(Source(str(table))) if table.exists() else made_up(3_783, 20)
    yield "3,783 × 20", speech, Setup.of(sigma=0.49, batch=10, budget=1_200, split_at=100)
