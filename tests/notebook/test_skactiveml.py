import numpy as np
import pytest
from sklearn.base import clone

from alcurio_gui import Setup
from alcurio_gui.data.task import labelling_task
from alcurio_gui.sampling.run import Run
from tests.problems import blobs

AdaptiveCuriosity = pytest.importorskip("alcurio_gui.skactiveml").AdaptiveCuriosity

DATA = blobs(items=120)
X, TRUTH = DATA.features, DATA.labels["label"].codes


@pytest.mark.parametrize(
    ("strategy", "batch"), [("curiosity:split_at=6", 1), ("curiosity:split_at=6", 4), ("risk", 1)]
)
def test_their_loop_asks_what_our_run_asks(strategy, batch):
    sampler = clone(AdaptiveCuriosity(strategy, classes=[0, 1], random_state=3))
    y, asked = np.full(len(X), np.nan), []
    while len(asked) < 32:
        rows = sampler.query(X, y, batch_size=batch)
        assert (sampler.query(X, y, batch_size=batch) == rows).all()
        y[rows] = TRUTH[rows]
        asked += rows.tolist()
    setup = Setup.of(strategy=strategy, batch=batch, start="none", seed=3, budget=32)
    run = Run(setup, labelling_task(DATA, setup.preparation, ("a", "b")))
    while question := run.ask():
        run.tell(TRUTH[question.item])
    assert asked == run.known().labelled.tolist()


def test_candidates_utilities_and_names_for_classes_follow_their_conventions():
    sampler = AdaptiveCuriosity("curiosity-plus", "gp", missing_label="?", random_state=0)
    y = np.full(len(X), "?")
    y[:6] = np.array(["a", "b"])[TRUTH[:6]]
    for candidates in (np.arange(10, 20), np.arange(50, 120), None):
        rows, utilities = sampler.query(X, y, candidates, 3, return_utilities=True)
        allowed = np.flatnonzero(y == "?") if candidates is None else candidates
        assert len(set(rows) & set(allowed)) == 3
        assert (np.nanargmax(utilities, axis=1) == rows).all()
        assert np.flatnonzero(~np.isnan(utilities[0])).tolist() == allowed.tolist()
        y[rows] = np.array(["a", "b"])[TRUTH[rows]]


def test_a_label_that_is_taken_back_is_asked_again_and_copies_still_fill_a_batch():
    sampler, y = AdaptiveCuriosity("uncertainty", random_state=0), TRUTH[:8].astype(float)
    y[5:] = np.nan
    assert sorted(sampler.query(X[[0, 1, 2, 3, 4, 5, 5, 5]], y, batch_size=3)) == [5, 6, 7]
    y[5:], y[2] = 1, np.nan
    assert sampler.query(X[[0, 1, 2, 3, 4, 5, 5, 5]], y).tolist() == [2]
