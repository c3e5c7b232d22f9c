"""The engine against scikit-activeml's tuned calls, on one thread, and how it scales."""

import os
import tempfile
import warnings

import numpy as np
from skactiveml.classifier import ParzenWindowClassifier
from skactiveml.pool import MonteCarloEER, RandomSampling, UncertaintySampling
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from alcurio_gui import compare, simulate
from alcurio_gui.sampling.catalogue import strategies
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.simulation import Simulation, Tasks
from tests.benchmarks.common import Row, made_up, ms, paper_sizes, seconds, side_by_side

PEER_CANDIDATES = 150  # Its time is the same for each, so a sample gives the whole.


def peer_model(setup):
    gamma = 1 / (2 * setup.policy.sigma**2)
    return ParzenWindowClassifier(classes=[0, 1], metric_dict={"gamma": gamma}, random_state=0)


def peer_run(task, setup, random):
    x, y, model = (
        np.ascontiguousarray(task.pool),
        np.full(len(task.pool), np.nan),
        peer_model(setup),
    )
    strategy = (RandomSampling if random else UncertaintySampling)(random_state=0)
    asked = [np.flatnonzero(task.truth == label)[0] for label in (0, 1)]
    while True:
        y[asked] = task.truth[asked]
        known = ~np.isnan(y)
        model.fit(x[known], y[known])
        roc_auc_score(task.test_truth, model.predict_proba(task.test)[:, 1])
        if not (size := int(min(setup.policy.batch, setup.budget - known.sum()))):
            return
        tuned = {} if random else {"clf": model, "fit_clf": False}
        asked = strategy.query(x, y, batch_size=size, **tuned)


def using(setup, name):
    return setup.with_strategy(strategies()[name].like(setup.policy.strategy))


def whole_runs():
    large = (
        "100,000 × 20",
        made_up(100_000, 20),
        Setup.of(sigma=2, batch=10, budget=1_200, split_at=100),
    )
    for size, dataset, setup in (*paper_sizes(), large):
        task = Tasks(dataset)(setup)
        for name in ("random", "uncertainty"):
            ours, theirs = side_by_side(
                lambda: Simulation(using(setup, name), task).finish(),
                lambda: peer_run(task, setup, random=name == "random"),
            )
            ratio = theirs / ours
            yield Row(
                f"Whole run, {name}, {size}", "100 ×", f"{ratio:.0f} × ({ms(ours)})", ratio >= 100
            )


def risk():
    for size, dataset, setup in paper_sizes():
        task = Tasks(dataset)(setup)
        known = (
            Simulation(using(setup, "random").but(budget=setup.budget // 2), task)
            .finish()
            .run.known()
        )
        examples = task.pool[known.labelled], known.answers.astype(float), peer_model(setup)
        sample = {"candidates": task.pool[known.unlabelled[:PEER_CANDIDATES]], "X_eval": task.pool}
        ours, theirs = side_by_side(
            lambda: strategies()["risk"]().choose(known, setup.policy.batch),
            lambda: MonteCarloEER().query(*examples, **sample),
        )
        ratio = theirs * len(known.unlabelled) / PEER_CANDIDATES / ours
        yield Row(
            f"One risk query, {size}", "2,000 ×", f"{ratio:,.0f} × ({ms(ours)})", ratio >= 2_000
        )
    known = simulate(made_up(100_000, 20), Setup.of(strategy="random", batch=50)).run.known()
    ours = seconds(lambda: strategies()["risk"]().choose(known, 10), tries=3)
    yield Row("One risk query, 100,000 × 20, on a sample", "usable", ms(ours), ours < 1)


def curiosity_plus():
    _, dataset, setup = list(paper_sizes())[1]
    task = Tasks(dataset)(setup)
    plus, badge = (
        setup.updated({"strategy": s, "model": "logistic", "budget": 300})
        for s in ("curiosity-plus", "skactiveml:Badge")
    )
    ours, theirs = side_by_side(
        lambda: Simulation(plus, task).finish(), lambda: Simulation(badge, task).finish()
    )
    what = "Whole run, curiosity-plus against Badge, 3,783 × 20"
    yield Row(what, "10 ×", f"{theirs / ours:.1f} × ({ms(ours)})", theirs / ours >= 10)


def two_cores():
    _, dataset, setup = next(paper_sizes())
    times = []
    for jobs in (1, 2):
        with tempfile.TemporaryDirectory() as os.environ["ALCURIO_CACHE"]:
            times.append(seconds(lambda: compare(dataset, [setup], 150, jobs)))
    ratio = times[0] / times[1]
    yield Row("A study on two cores against one", "1.7 ×", f"{ratio:.2f} ×", ratio >= 1.7)


def scaling():
    def cost(pool, **settings):
        dataset, setup = made_up(pool, 20), Setup.of(**settings)
        return seconds(lambda: simulate(dataset, setup), tries=2)

    for name in ("curiosity", "uncertainty"):
        small, large = (cost(pool, strategy=name, batch=10) for pool in (100_000, 1_000_000))
        measured = f"{large / small:.1f} × ({ms(small)}, {ms(large)})"
        yield Row(
            f"A run of {name} at 1,000,000 items against 100,000",
            "about 10 ×",
            measured,
            large / small < 20,
        )


PARTS = (whole_runs, risk, curiosity_plus, two_cores, scaling)


def rows(parts):
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for part in parts:
            yield from part()
