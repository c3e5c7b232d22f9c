"""The closed forms of a Gaussian process, each beside its plain twin."""

import numpy as np
import pytest

from alcurio_gui.learn.calibration import Calibration
from alcurio_gui.learn.evidence import MOST_TO_WEIGH, fair_sample, learnt_factors
from alcurio_gui.learn.logspace import probabilities
from alcurio_gui.learn.posterior import Posterior, VarianceReduction, inverse_root

WIDTH = 50


@pytest.fixture(params=[12, 90], ids=["few labels", "many labels"])
def case(request):
    rng, labels = np.random.default_rng(0), request.param
    x, targets = rng.normal(size=(labels, WIDTH)), rng.normal(size=(labels, 3))
    return x, rng.uniform(0.5, 2, labels), rng.uniform(0.01, 0.1, WIDTH), targets


def covariance(x, noise, prior):
    return np.linalg.inv(x.T / noise @ x + np.diag(1 / prior))


def mean(x, noise, prior, targets):
    return covariance(x, noise, prior) @ (x.T / noise) @ targets


def test_the_inverse_root_multiplies_to_the_inverse():
    half = np.random.default_rng(0).normal(size=(131, 200))
    root = inverse_root(half @ half.T)
    np.testing.assert_allclose(root.T @ root, np.linalg.inv(half @ half.T), atol=1e-12)


def test_the_posterior_is_that_of_the_textbook(case):
    *model, targets = case
    posterior, points = Posterior(*model), np.random.default_rng(1).normal(size=(7, WIDTH))
    expected = points @ covariance(*model) @ points.T
    np.testing.assert_allclose(posterior.coefficients(targets), mean(*case))
    np.testing.assert_allclose(posterior.variance(points), expected.diagonal())
    np.testing.assert_allclose(posterior.covariance(points[:2], points), expected[:2])


def test_leaving_labels_out_equals_fitting_again_without_them(case):
    x, noise, prior, targets = case
    posterior, rows = Posterior(x, noise, prior), np.arange(len(x))

    def without(out):
        return mean(x[~out], noise[~out], prior, targets[~out])

    expected = [x[row] @ without(rows == row) for row in rows]
    np.testing.assert_allclose(posterior.held_out(targets, rows), expected)
    fold = rows % 5 == 2
    np.testing.assert_allclose(posterior.coefficients_without(targets, fold), without(fold))


def test_a_gain_is_the_share_of_variance_that_the_label_removes(case):
    x, noise, prior, _ = case
    rng = np.random.default_rng(1)
    (candidates, targets), stakes = rng.normal(size=(2, 6, WIDTH)), rng.random(6)

    def left(*taken):
        more = np.vstack([x, candidates[list(taken)]]), np.r_[noise, [0.7] * len(taken)]
        return (targets @ covariance(*more, prior) @ targets.T).diagonal() @ stakes

    posterior = Posterior(x, noise, prior)
    design = VarianceReduction(posterior, candidates, 0.7, targets, stakes, np.ones(6))
    np.testing.assert_allclose(design.gains, [1 - left(c) / left() for c in range(6)])
    design.take(2)
    np.testing.assert_allclose(design.gains, [(left(2) - left(2, c)) / left() for c in range(6)])
    np.testing.assert_allclose(design.gains_by_target(np.arange(6)).sum(axis=1), design.gains)


def test_the_view_that_explains_the_targets_gains_weight():
    rng = np.random.default_rng(0)
    useful, useless = rng.normal(size=(2, 150, 10)) / 10**0.5
    targets = useful @ rng.normal(size=(10, 4)) + 0.5 * rng.normal(size=(150, 4))
    kernels = useful @ useful.T, useless @ useless.T, np.eye(150)
    (first, second, noise), _ = learnt_factors(kernels, targets, 4, np.ones(3))
    assert first > 10 * second
    assert noise / first == pytest.approx(0.25, rel=0.5)


def test_a_rare_class_is_all_among_the_labels_that_weigh_the_views():
    y = np.r_[np.zeros(900, int), np.ones(9, int)]
    assert np.bincount(y[fair_sample(y)]).tolist() == [MOST_TO_WEIGH - 9, 9]


def test_calibration_finds_the_slope_and_shifts_that_made_the_labels():
    rng = np.random.default_rng(0)
    scores, true = rng.normal(0, 0.2, (3, 5_000)), Calibration(7.0, np.array([1.0, 0, -1]))
    y = (probabilities(true(scores)).cumsum(axis=0) < rng.random(5_000)).sum(axis=0)
    found = Calibration.of(scores, y)
    assert found.slope == pytest.approx(7, rel=0.06)
    np.testing.assert_allclose(found.shifts, true.shifts, atol=0.1)
