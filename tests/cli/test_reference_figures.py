"""`alcurio compare` against figures from independent prototypes of the paper's two experiments."""

import numpy as np
import polars as pl
import pytest

from alcurio_gui import Setup, load
from alcurio_gui.learn.metrics import Auc
from alcurio_gui.sampling.simulation import Simulation, Tasks


def mean_auc(strategy, labels):
    return pl.read_csv("out/curves.csv").filter(strategy=strategy, labels=labels)["auc"].mean()


def compare(alcurio, data, specs, options):
    strategies = [word for spec in specs for word in ("--strategy", spec)]
    assert alcurio("compare", data, *strategies, *options.split(), "--out", "out")[0] == 0


def test_the_toy_experiment(alcurio):
    expected = {
        "random": (0.24, 0.958),
        "curiosity:alpha=0": (0.41, 0.959),
        "curiosity:alpha=0.25": (0.41, 0.959),
        "curiosity:alpha=1": (0.24, 0.958),
    }
    compare(alcurio, "toy", expected, "--model logistic --repeats 20")
    near = np.abs(3 * load("toy").ratings["height"].values) < 0.5
    queries = pl.read_csv("out/queries.csv")
    for spec, (share, auc) in expected.items():
        assert near[queries.filter(strategy=spec)["id"]].mean() == pytest.approx(share, abs=0.06)
        assert mean_auc(spec, 60) == pytest.approx(auc, abs=0.004)


def test_on_the_toy_exploiting_gains_a_thousandth_and_exploring_nothing():
    """The draw of the data moves every AUC by more than that, so the repeats are paired."""
    setup = Setup.of(model="logistic", budget=60)
    task = Tasks(load("toy:test=10000"))(setup)
    auc = Auc(task.test_truth)

    def final_auc(spec, repeat):
        simulation = Simulation(setup.updated({"strategy": spec, "repeat": repeat}), task)
        simulation.reach(60, scored=False)
        return auc(simulation.run.known().learner.fitted(60)(task.test))

    def final_aucs(spec):
        return np.array([final_auc(spec, repeat) for repeat in range(400)])

    random = final_aucs("random")
    for alpha, gain in ((0, 0.001), (0.25, 0.001), (1, 0)):
        gains = final_aucs(f"curiosity:alpha={alpha}") - random
        assert gains.mean() == pytest.approx(gain, abs=0.00049)


CURIOSITY = "curiosity:split_at=100"


@pytest.mark.parametrize(
    ("sigma", "whole_pool", "expected"),
    [
        (
            0.49,
            0.848,
            {
                "random": [(0.831, 0.019), (0.835, 0.013)],
                "uncertainty": [(0.861, 0.044), (0.865, 0.043)],
                CURIOSITY: [(0.880, 0.013), (0.889, 0.010)],
            },
        ),
        (
            2,
            0.937,
            {
                "random": [(0.926, 0.003), (0.931, 0.002)],
                CURIOSITY: [(0.931, 0.002), (0.934, 0.001)],
            },
        ),
    ],
)
def test_the_emotion_experiment(alcurio, real_data, sigma, whole_pool, expected):
    options = f"--sigma {sigma} --batch 10 --budget 502 --repeats 100"
    compare(alcurio, real_data / "crema-anger.csv", expected, options)
    for spec, figures in expected.items():
        for labels, (auc, stray) in zip((252, 502), figures, strict=True):
            assert mean_auc(spec, labels) == pytest.approx(auc, abs=stray)
    assert pl.read_csv("out/summary.csv")["whole_pool"][0] == pytest.approx(whole_pool, abs=0.001)
