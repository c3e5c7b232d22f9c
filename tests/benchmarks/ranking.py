"""The Rank-SVM beside scikit-learn, the margin's views, and feature selection, in CPU time.

python -m tests.benchmarks.ranking
"""

import multiprocessing
import os
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import psutil
from threadpoolctl import threadpool_limits

from alcurio_gui.data.source import Source
from alcurio_gui.ranking import methods
from alcurio_gui.ranking.experiment import Experiment
from alcurio_gui.ranking.hinge import minimise
from alcurio_gui.ranking.margins import MarginStudy
from alcurio_gui.ranking.protocol import Design, Partition
from tests.ranking.speakers import rated

DATA = Path(os.environ.get("ALCURIO_TEST_DATA", Path(__file__).parents[3] / "shared" / "data"))
C = 1.0


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def train(by_peer, correlated):
    """Seconds, the growth of the process's peak memory in MB, and the hinge objective."""
    from sklearn.svm import LinearSVC

    rng = np.random.default_rng(0)
    x = rng.normal(size=(5_000, 50)) @ (np.eye(50) + 0.3 * correlated * rng.normal(size=(50, 50)))
    x /= x.std(axis=0)
    truth = x @ rng.normal(size=50)
    wanted = methods.rank_svm(x, truth / truth.std() + rng.normal(size=5_000), 0.4, 500_000, rng)
    found = []

    def peer():
        signs = np.resize([1.0, -1.0], len(wanted.above))
        rows = x[wanted.above] - x[wanted.below]
        rows *= signs[:, None]
        found.append(LinearSVC(C=C, dual=False, fit_intercept=False).fit(rows, signs).coef_[0])

    def ours():
        found.append(minimise(wanted, C))

    before = psutil.Process().memory_info().rss
    with threadpool_limits(1):
        best = min(seconds(peer if by_peer else ours) for _ in range(3))
    grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 - before  # kB, on Linux
    return best, grown / 1e6, wanted.objective(found[0], C)


def rank_svm():
    print("Rank-SVM on 500,000 noisy pairs of 50 features, against LinearSVC(dual=False)")
    # A fresh process for each, so that its peak memory is its own.
    with ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
    ) as pool:
        for correlated, kind in enumerate(("independent", "correlated")):
            peer, ours = pool.map(train, (True, False), [correlated] * 2)
            print(f"  {kind} features")
            for unit, theirs, own in zip(("s", "MB", "objective"), peer, ours, strict=True):
                print(
                    f"    {unit:10} peer {theirs:11.3f}  ours {own:11.3f}  ratio {theirs / own:.2f}"
                )


def selection():
    for name, speakers in (("all of them", 40), ("the development speakers", 90)):
        partition = Partition(rated(speakers, each=25, features=6_373), Design())
        spent = seconds(lambda partition=partition: Experiment(partition))
        print(f"Selecting 50 of 6,373 features, with 1,000 items among {name}: {spent:.1f} s")


def slider():
    from alcurio_gui.sampling.setup import Setup
    from alcurio_gui.ui.app import application
    from alcurio_gui.ui.rank.workspace import Rank

    app, data = application(), Source(str(DATA / "whiser")).read()
    first = seconds(lambda: MarginStudy(data).curves)
    rank = Rank(data, Setup())
    rank.resize(1_920, 1_080)
    rank.show()

    def move(margin):
        rank.adjust({"margin": margin})
        while not rank.worker.is_idle:
            time.sleep(0.0005)
            app.processEvents()
        app.processEvents()

    move(1)
    moves = [1e3 * seconds(lambda step=step: move(step / 100)) for step in range(100)]
    rank.shut()
    print(
        f"WHiSER: {1e3 * first:.0f} ms for the curves, then a move of the slider with its painting "
        f"takes {np.median(moves):.1f} ms, and at most {max(moves):.1f}"
    )


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    rank_svm()
    with threadpool_limits(1):
        selection()
        slider() if DATA.is_dir() else print("No real data for the slider: set ALCURIO_TEST_DATA.")
