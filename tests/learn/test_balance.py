"""The Parzen window's default decision."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits

from alcurio_gui import load
from alcurio_gui.data.dataset import Labels
from alcurio_gui.learn.balance import PARTNERS, Balance
from alcurio_gui.presenters.controller import Controller
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.simulation import Tasks
from alcurio_gui.studies.outcome import outcome
from alcurio_gui.studies.presets import experiments
from tests.problems import blobs, seeds


def plain_log_divisors(x, y, sigma, classes):
    kernel = np.exp(-cdist(x, x, "sqeuclidean") / (2 * sigma**2))
    pairs = [
        [kernel[i, j] for k, i in enumerate(rows) for j in rows[max(k - PARTNERS, 0) : k]]
        for rows in (np.flatnonzero(y == label) for label in range(classes))
    ]
    typical = np.mean([value for own in pairs for value in own] or [0]) + 1e-200
    tightness = np.array([np.mean([*own, typical]) for own in pairs])
    return np.log(np.maximum(np.bincount(y, minlength=classes), 1) * np.sqrt(tightness / typical))


def assert_equal_to_plain(seed, sigma, classes, labels):
    rng = np.random.default_rng(seed)
    features, items = rng.normal(size=(labels, 3)), rng.permutation(labels)
    answers, balance = rng.integers(classes, size=labels), Balance(sigma, classes)
    for end in [*rng.integers(labels, size=3), labels, 0]:
        ends = [end // 2, end]
        expected = [
            plain_log_divisors(features[items[:n]], answers[:n], sigma, classes) for n in ends
        ]
        found = balance.log_divisors(features, items[:end], answers[:end], ends)
        np.testing.assert_allclose(found, expected, atol=1e-7)


@given(seeds, st.sampled_from([0.001, 0.3, 3.0]), st.integers(2, 6))
def test_the_divisors_equal_plain_ones_at_any_position_in_any_order(seed, sigma, classes):
    assert_equal_to_plain(seed, sigma, classes, labels=25)


def test_a_large_class_pairs_each_label_with_the_latest_only():
    assert_equal_to_plain(0, 1.0, classes=2, labels=5 * PARTNERS)


def balanced_accuracy(data, repeats=3, **values):
    tasks, setup = (
        Tasks(data),
        Setup.of(**{"strategy": "random", "batch": 10, "budget": 200} | values),
    )
    runs = (outcome(tasks, setup.but(repeat=repeat)) for repeat in range(repeats))
    return np.mean([run.curve("balanced_accuracy")[-1] for run in runs])


def labelled(features, codes):
    labels = {"label": Labels(tuple(map(str, range(codes.max() + 1))), codes)}
    return replace(blobs(*features.shape), features=features, labels=labels)


def test_many_features_and_rare_classes_are_classified():
    rng = np.random.default_rng(0)
    codes = rng.choice(6, 900, p=[0.5, 0.2, 0.1, 0.1, 0.05, 0.05])
    data = labelled(rng.normal(size=(900, 150)) + 0.4 * rng.normal(size=(6, 150))[codes], codes)
    assert balanced_accuracy(data, decision="probable") < 0.3
    assert balanced_accuracy(data) > 0.9


@pytest.mark.parametrize("strategy", ["random", "curiosity", "uncertainty"])
def test_a_tight_rare_class_does_not_swallow_a_scattered_common_one(strategy):
    """Dividing by the counts alone calls nearly every digit an eight."""
    features, digits = load_digits(return_X_y=True)
    assert balanced_accuracy(labelled(features, (digits == 8) * 1), strategy=strategy) > 0.8


@pytest.mark.parametrize(("name", "least"), [("emodb", 0.62), ("crema-anger.csv", 0.8)])
def test_real_speech_is_classified(real_data, name, least):
    assert balanced_accuracy(load(str(real_data / name)), repeats=10) > least


def test_the_errors_tint_follows_the_decision_that_is_scored():
    rng = np.random.default_rng(0)
    codes = np.tile(rng.random(200) < 0.1, 3) * 1
    features = np.tile(rng.normal(size=(200, 30)), (3, 1)) + codes[:, None] / 2
    features[400:] += 1e-5  # Exact copies of the pool's items would not be scored.
    data, setup = labelled(features, codes), Setup.of(strategy="random", batch=20, budget=60)
    shown = Bookmark(setup, view=Bookmark().view.but(labels=60, tint="errors"))
    wrong = Controller(data, shown).frame().scene.dots.codes[:200] > 0  # as the test items are
    from_tint = 1 - np.mean([wrong[codes[:200] == label].mean() for label in (0, 1)])
    assert from_tint == pytest.approx(outcome(Tasks(data), setup).curve("balanced_accuracy")[-1])
    assert from_tint > 0.7


def test_the_papers_preset_and_a_saved_set_up_keep_their_rules():
    assert experiments()[1].setup(Setup()).policy.decision == "threshold"
    saved = Setup.of(decision="probable", sigma="auto")
    assert Setup.of(**saved.flat()).essential(decisions=True).policy.decision == "probable"
