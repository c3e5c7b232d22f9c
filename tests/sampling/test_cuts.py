import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from alcurio_gui import simulate
from alcurio_gui.sampling.cuts import FLAT, best_cut, best_of, most_removable, survey
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.simulation import Simulation, Tasks
from tests.problems import blobs, seeds


def allowed_cuts(points, labelled, balance):
    for feature, column in enumerate(points.T):
        values = np.unique(column)
        for value in (values[:-1] + values[1:]) / 2:
            if balance - 1e-12 <= (labelled[:, feature] <= value).mean() <= 1 - balance + 1e-12:
                yield feature, value


def plain_variance(points, predictions, feature, value):
    sides = (predictions[:, (points[:, feature] <= value) == side] for side in (True, False))
    return sum(((side - side.mean(axis=1, keepdims=True)) ** 2).sum() for side in sides)


def zone(seed, decimals):
    rng = np.random.default_rng(seed)
    points = (rng.normal(size=(rng.integers(4, 40), 3)) * rng.uniform(0.1, 2, 3)).round(decimals)
    return rng, points, points[: rng.integers(2, len(points) + 1)]


@given(seeds, st.sampled_from([0, 1, 9]), st.integers(2, 4), st.sampled_from([0.1, 0.25, 0.5]))
def test_prefix_sums_find_the_cut_that_trying_them_all_finds(seed, decimals, classes, balance):
    rng, points, labelled = zone(seed, decimals)
    predictions = rng.dirichlet(np.ones(classes), len(points)).T
    cuts = {
        c: plain_variance(points, predictions, *c) for c in allowed_cuts(points, labelled, balance)
    }
    place = best_cut(points, labelled, predictions, balance, rng.random())
    if not cuts:
        assert place is None
        return
    assert cuts[place.feature, place.value] == pytest.approx(min(cuts.values()))
    assert place.variance == pytest.approx(min(cuts.values()))


@given(seeds)
def test_a_pure_zone_is_cut_along_its_widest_feature_near_the_median(seed):
    _, points, labelled = zone(seed, 9)
    cuts = list(allowed_cuts(points, labelled, 0.25))
    widest = max({feature for feature, _ in cuts}, key=lambda f: points[:, f].std())
    median = np.median(points[:, widest])
    place = best_cut(points, labelled, np.eye(2)[:, [0] * len(points)], 0.25, 0.5)
    assert (place.feature, place.flat) == (widest, True)
    assert abs(place.value - median) == min(abs(v - median) for f, v in cuts if f == widest)


def large_zone(seed, classes, signal):
    """Features of many kinds, two of them equal, and labelled items that need not be among them."""
    rng = np.random.default_rng(seed)
    normal = rng.normal(size=(rng.integers(100, 400), 6))
    kinds = normal, normal.round(), normal > 1, np.exp(4 * normal), 1 + normal * 1e-14, 0 * normal
    points = np.hstack([rng.permutation(each) for each in kinds] + [normal[:, :1]] * 2)
    scores = rng.normal(size=(classes, len(points))) * 3 + np.outer(range(classes), normal[:, 0])
    predictions = softmax(scores * signal, axis=0)
    skipped = rng.integers(2) * 20
    return points[skipped:], points[: rng.integers(2, 40)], predictions[:, skipped:]


@given(
    seeds, st.integers(2, 4), st.sampled_from([0, 1e-4, 1, 30]), st.sampled_from([0.01, 0.25, 0.5])
)
def test_ruling_features_out_finds_the_cut_that_sorting_them_all_finds(
    seed, classes, signal, balance
):
    points, _, predictions = evidence = large_zone(seed, classes, signal)
    flat = np.ptp(predictions, axis=1).max() < FLAT
    expected = best_of(survey(*evidence, balance), 0.7, points if flat else None)
    assert best_cut(*evidence, balance, 0.7) == expected
    every = survey(*evidence, balance)
    best = np.hstack([np.where(p.allowed, p.variances, np.inf).min(axis=1) for p in every.profiles])
    assert (most_removable(*evidence, balance) >= every.uncut * (1 - 1e-9) - best - 1e-20).all()


def test_runs_that_share_their_cuts_equal_runs_that_do_not():
    data, setup = blobs(items=300), Setup.of(strategy="curiosity:split_at=8", budget=80)
    tasks = Tasks(data)
    changes = {"alpha": 0.1}, {"sigma": 0.2}, {"balance": 0.4}, {"noise": 0.3}, {"batch": 3}
    for values in ({}, *changes, {"sub_model": "logistic"}, {"plane": ("PC1", "PC2")}):
        each = setup.updated(values)
        shared, alone = Simulation(each, tasks(each)).finish(), simulate(data, each)
        assert [b.cuts for b in shared.run.batches] == [b.cuts for b in alone.run.batches]


def test_a_random_number_settles_a_tie_between_features():
    points = np.repeat(np.arange(8.0)[:, None], 3, axis=1)
    predictions = np.eye(2)[:, [0] * 4 + [1] * 4]
    places = [best_cut(points, points, predictions, 0.25, draw) for draw in (0, 0.5, 0.99)]
    assert [(p.feature, p.value, p.ties) for p in places] == [(k, 3.5, 3) for k in range(3)]


def test_a_cut_between_neighbouring_floats_still_parts_them():
    low = np.nextafter(1, 2)
    points = np.array([[low], [np.nextafter(low, 2)]])
    assert best_cut(points, points, np.eye(2), 0.25, 0).value == low
