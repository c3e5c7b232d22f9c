import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from alcurio_gui.learn.logistic import Logistic, weights_of_each
from alcurio_gui.learn.logspace import NEVER, probabilities
from alcurio_gui.learn.points import ArrayCache, rows_of
from tests.problems import seeds


def wide_pool(rng, classes, features=600):
    """Correlated features, stored as a task's are. Some rows are copies, and one is all zeros."""
    y = np.arange(60) % classes
    pool = rng.normal(size=(60, features)) + rng.normal(size=(60, 1)) + 0.1 * y[:, None]
    pool[7], pool[8], pool[9] = pool[0], pool[0], 0
    pool = np.asfortranarray(pool)
    pool.flags.writeable = False
    return pool, y


@settings(max_examples=15)
@given(seeds, st.integers(2, 4), st.sampled_from([0.03, 10.0]))
def test_a_fit_in_the_span_of_the_labels_agrees_with_scikit_learn(seed, classes, strength):
    pool, y = wide_pool(np.random.default_rng(seed), classes)
    theirs = LogisticRegression(C=strength, solver="newton-cg", tol=1e-10).fit(pool[:40], y[:40])
    model = Logistic(strength).ready(pool, float, 0)
    ours = probabilities(model.fit_items(pool, np.arange(40), y[:40], classes)(pool))
    np.testing.assert_allclose(ours.T, theirs.predict_proba(pool), atol=1e-3)


@given(seeds)
def test_a_fit_does_not_depend_on_the_fits_before_it(seed):
    rng = np.random.default_rng(seed)
    pool, y = wide_pool(rng, 3, features=150)
    model, order = Logistic().ready(pool, float, 0), rng.permutation(60)
    for count in rng.integers(60, size=6):
        if rng.random() < 0.3:  # A branch: the labels differ from some point on.
            rng.shuffle(order[rng.integers(60) :])
        items = order[:count]
        fresh = probabilities(Logistic().fit(pool[items], y[items], 3)(pool))
        found = probabilities(model.fit_items(pool, items, y[items], 3)(pool))
        np.testing.assert_allclose(found, fresh, atol=1e-7)


def test_a_class_without_a_label_is_never_predicted():
    pool, y = wide_pool(np.random.default_rng(0), 2)
    weights = Logistic().fit(pool, 2 * y + 1, 4)(pool)
    assert (weights[[0, 2]] == NEVER).all()
    np.testing.assert_allclose(weights[[1, 3]], Logistic().fit(pool, y, 2)(pool))


def test_several_fits_predict_together_as_each_does_alone():
    pool, y = wide_pool(np.random.default_rng(0), 3)
    fits = [Logistic().fit(pool[:count], y[:count], 3) for count in (0, 1, 2, 3, 40)]
    alone = [fit(pool.copy()) for fit in fits]  # A copy can be written to, and stays float64.
    np.testing.assert_allclose(weights_of_each(fits, pool), alone, atol=1e-5)


def test_a_value_beyond_single_precision_still_gets_a_prediction():
    pool, y = wide_pool(np.random.default_rng(0), 2)
    predict, wild = Logistic().fit(pool, y, 2), pool.copy()
    wild[0, 0] = 1e200
    expected = probabilities(predict(wild))
    wild.flags.writeable = False
    assert probabilities(predict(wild)) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("order", "CF")
def test_rows_are_the_same_however_points_are_stored(order):
    points, rows = np.arange(12.0).reshape(4, 3).copy(order), np.array([3, 0, 3])
    assert (rows_of(points, rows) == points[rows]).all()


def test_only_a_read_only_arrays_result_is_kept():
    cache, points = ArrayCache(), np.ones(3)
    assert cache.get(points, np.copy) is not cache.get(points, np.copy)
    points.flags.writeable = False
    assert cache.get(points, np.copy) is cache.get(points, np.copy)
