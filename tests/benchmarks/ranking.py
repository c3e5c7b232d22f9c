"""The Rank-SVM beside scikit-learn, the margin's views, and feature selection, in CPU time.

python -m tests.benchmarks.ranking
"""

import multiprocessing
import os
import resource
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import psutil
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from alcurio_gui.ranking import methods
from alcurio_gui.ranking.experiment import Experiment
from alcurio_gui.ranking.hinge import minimise
from alcurio_gui.ranking.margins import MarginStudy
from alcurio_gui.ranking.protocol import Design, Splits
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import Source
from tests.problems import REAL_DATA as DATA
from tests.ranking.speakers import rated

C = 1.0


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def problem():
    """The features are independent, which is the peer's best case."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(5_000, 50))
    truth = x @ rng.normal(size=50)
    return methods.rank_svm(x, truth / truth.std() + rng.normal(size=5_000), 0.4, 500_000, rng)


def peer(wanted, c):
    signs = np.resize([1.0, -1.0], len(wanted.above))
    rows = wanted.x[wanted.above] - wanted.x[wanted.below]
    rows *= signs[:, None]
    return LinearSVC(C=c, dual=False, fit_intercept=False).fit(rows, signs).coef_[0]


def measure(train, wanted):
    """Seconds, the growth of the process's peak memory in MB, and the hinge objective."""
    with threadpool_limits(1):
        before = psutil.Process().memory_info().rss
        start, weights = time.process_time(), train(wanted, C)
        spent = time.process_time() - start
    grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 - before  # kB, on Linux
    return spent, grown / 1e6, wanted.objective(weights, C)


def alone(work, *args):
    """In a fresh process, whose peak memory is then the work's own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(work, *args).result()


def rank_svm():
    print("Rank-SVM on 500,000 noisy pairs of 50 features, against LinearSVC(dual=False)")
    wanted = alone(problem)
    figures = (alone(measure, train, wanted) for train in (peer, minimise))
    for unit, theirs, ours in zip(("s", "MB", "objective"), *figures, strict=True):
        print(f"  {unit:10} peer {theirs:11.3f}  ours {ours:11.3f}  ratio {theirs / ours:.2f}")


def selection():
    for name, speakers in (("all of them", 40), ("the development speakers", 90)):
        splits = Splits(rated(speakers, each=25, features=6_373), Design())
        spent = seconds(lambda splits=splits: Experiment(splits))
        print(f"Selecting 50 of 6,373 features, with 1,000 items among {name}: {spent:.1f} s")


def slider():
    from alcurio_gui.sampling.setup import Setup
    from alcurio_gui.ui.app import application
    from alcurio_gui.ui.rank.workspace import Rank

    app, data = application(), read_source(Source(str(DATA / "whiser")))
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
