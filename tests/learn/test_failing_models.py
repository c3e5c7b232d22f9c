"""A model that fails is an error that names it, and one that is not fitted yet has no score."""

from dataclasses import dataclass

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

from alcurio_gui import load, simulate
from alcurio_gui.errors import AlcurioError
from alcurio_gui.learn.metrics import roc_area
from alcurio_gui.learn.model import Model
from alcurio_gui.learn.models import add_model
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.simulation import Simulation, Tasks
from alcurio_gui.studies.outcome import outcome
from tests.problems import asked, blobs

QDA = "QuadraticDiscriminantAnalysis"


class Spoilt(GaussianNB):
    """Sound for one item, and wrong about the last of several."""

    def __init__(self, fault="nan"):
        super().__init__()
        self.fault = fault

    def predict_proba(self, x):
        probabilities = super().predict_proba(x)
        if len(x) > 1:
            probabilities[-1] = {"nan": np.nan, "zero": 0, "negative": [2, -1]}[self.fault]
        return probabilities


@dataclass(frozen=True)
class NotNumbers(Model):
    name = "not-numbers"

    def _fit(self, x, y, classes):
        return lambda points: np.full((classes, len(points)), np.nan)


@pytest.mark.parametrize("strategy", ["random", "uncertainty", "risk", "progress"])
@pytest.mark.parametrize("fault", ["nan", "zero", "negative", "raises"])
def test_predictions_that_are_not_probabilities_are_an_error(fault, strategy):
    add_model("spoilt", Spoilt(fault))
    with pytest.raises(AlcurioError, match="spoilt cannot predict after 2 labels"):
        simulate(blobs(), Setup.of(model="spoilt", strategy=strategy, budget=10))


def test_label_spreading_on_the_demo_is_an_error():
    with pytest.raises(AlcurioError, match=r"LabelSpreading .* NaN"):
        simulate(load("demo"), Setup.of(model="LabelSpreading", budget=10))


def test_nan_from_any_kind_of_model_is_an_error():
    with pytest.raises(AlcurioError, match="not-numbers gives predictions that are not numbers"):
        simulate(blobs(), Setup.of(model=NotNumbers(), budget=5))


@pytest.mark.parametrize("scores", [([np.nan], [0.0, 1.0]), ([1.0], [np.nan, 0.0])])
def test_nan_has_no_auc(scores):
    with pytest.raises(ValueError, match="NaN"):
        roc_area(*map(np.array, scores))


def test_a_run_may_not_end_with_a_model_that_was_never_fitted():
    with pytest.raises(AlcurioError, match=f"{QDA} cannot learn from this data with 20 labels"):
        simulate(blobs(features=40), Setup.of(model=QDA, budget=20, batch=6))


def test_until_a_classifier_can_be_fitted_it_has_no_score_and_items_are_drawn_at_random():
    data, setup = blobs(), Setup.of(model="KNeighborsClassifier", strategy="uncertainty", budget=8)
    simulation = simulate(data, setup)
    assert simulation.positions == outcome(Tasks(data), setup).labels.tolist() == [5, 6, 7, 8]
    assert asked(simulation)[:5] == asked(simulate(data, Setup.of(strategy="random", budget=5)))
    learner = simulation.run.known().learner
    assert learner.display_weights(4) is None
    assert "KNeighborsClassifier" in learner.why_unfitted(4)
    assert not learner.why_unfitted(5)


@pytest.mark.parametrize("labels", [3, 6])
def test_a_branch_inherits_a_curve_that_starts_late(labels):
    parent = simulate(blobs(), Setup.of(model="KNeighborsClassifier", budget=9))
    branch = Simulation(parent.run.setup, parent.task)
    branch.inherit(parent, labels)
    assert branch.positions == list(range(5, labels + 1))
    assert (branch.finish().positions, branch.aucs) == (parent.positions, parent.aucs)
