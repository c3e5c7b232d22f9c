import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist
from scipy.special import logsumexp, softmax
from sklearn.metrics import balanced_accuracy_score

from alcurio_gui.learn.learner import CurveWeights, Learner, TrainingSet
from alcurio_gui.learn.logspace import (
    NEVER,
    add_terms,
    all_log_odds,
    doubt,
    log_odds,
    probabilities,
)
from alcurio_gui.learn.parzen import Parzen, automatic_sigma, cross_validated_sigma
from alcurio_gui.learn.risk import parzen_risk, refitted_risk
from tests.problems import seeds

sigmas = st.sampled_from([0.01, 0.1, 0.5, 3.0])


def plain_log_sums(x, y, points, sigma, classes):
    logs = -cdist(x, points, "sqeuclidean") / (2 * sigma**2)
    none = np.full(len(points), -np.inf)
    return np.array([logsumexp(logs[y == c], 0) if c in y else none for c in range(classes)])


def plain_parzen(x, y, points, sigma, classes):
    return softmax(plain_log_sums(x, y, points, sigma, classes), axis=0)


def plain_risk(x, y, candidates, reference, sigma, classes, with_candidate):
    risks = []
    for candidate in candidates:
        points = np.vstack([reference, candidate]) if with_candidate else reference
        grown = np.vstack([x, candidate])
        after = [
            plain_parzen(grown, np.append(y, c), points, sigma, classes) for c in range(classes)
        ]
        chances = plain_parzen(x, y, candidate[None], sigma, classes)[:, 0]
        risks.append(chances @ [1 - each.max(axis=0).mean() for each in after])
    return risks


def problem(seed, classes, labels=12):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(40, rng.integers(1, 21))), rng.integers(classes, size=labels)


@given(seeds, sigmas, st.integers(2, 4))
def test_running_sums_equal_plain_ones_at_any_position_in_any_order(seed, sigma, classes):
    pool, y = problem(seed, classes, labels=40)
    rng, training = np.random.default_rng(seed), TrainingSet(pool, classes)
    for batch in np.split(np.arange(40), np.unique(rng.integers(1, 40, 15))):
        training.add(batch.tolist(), y[batch].tolist())
    learner = Learner(Parzen(sigma), training)
    running = learner.on_pool
    for labels in rng.permutation(training.ends[1:]).tolist():
        expected = plain_parzen(pool[:labels], y[:labels], pool, sigma, classes)
        np.testing.assert_allclose(
            probabilities(learner.display_weights(labels)), expected, atol=1e-8
        )
        np.testing.assert_allclose(probabilities(running.at(labels)), expected, atol=1e-8)
        assert (running.at(labels) == Learner(Parzen(sigma), training).on_pool.at(labels)).all()


@given(seeds, st.sampled_from([0.01, 0.5, 3.0, 1e4]), st.integers(2, 4))
def test_a_runs_window_follows_plain_sums_in_whichever_precision_it_takes(seed, sigma, classes):
    pool, y = problem(seed, classes, labels=40)
    y[:classes] = range(classes)
    rng, training = np.random.default_rng(seed), TrainingSet(pool, classes)
    for batch in np.split(np.arange(40), np.unique(rng.integers(classes, 40, 15))):
        training.add(batch.tolist(), y[batch].tolist())
    learner = Learner(Parzen().ready(pool, lambda: sigma, 0), training)
    running, ends = CurveWeights(learner, pool), training.ends[1:]
    for positions in (ends[:3], ends[:2], ends[3::2]):  # The second is asked after an interruption.
        for labels, weights in zip(positions, running.along(positions), strict=True):
            plain = plain_log_sums(pool[:labels], y[:labels], pool, sigma, classes)
            # At the widest σ the odds differ by only 1e-8 between points, and must still rank them.
            atol = 1e-13 if sigma > 100 else 1e-5
            np.testing.assert_allclose(log_odds(weights, 1), log_odds(plain, 1), 1e-9, atol)


@pytest.mark.parametrize("precision", [np.float32, np.float64])
@pytest.mark.parametrize("shift", [0, -60])
@pytest.mark.parametrize("count", [1, 3])
def test_adding_terms_equals_a_plain_log_sum(precision, shift, count):
    rng = np.random.default_rng(0)
    sums, terms = rng.normal(0, 20, 3_000), rng.normal(shift, 20, (count, 3_000))
    sums[:9] = NEVER
    expected = logsumexp([sums, *terms], axis=0)
    with np.errstate(over="ignore"):
        add_terms(sums, terms, precision)
    np.testing.assert_allclose(sums, expected, rtol=0, atol=200 * np.finfo(precision).eps)


@given(seeds, st.integers(3, 6), st.sampled_from([1e-6, 1, 2_000]))
def test_the_log_odds_of_all_classes_equal_those_of_each(seed, classes, scale):
    weights = np.random.default_rng(seed).normal(size=(classes, 2, 30)).round(1) * scale
    weights[seed % classes, 0] = NEVER
    expected = [log_odds(weights, label) for label in range(classes)]
    np.testing.assert_allclose(all_log_odds(weights), expected, rtol=1e-12, atol=1e-12)


def test_points_are_still_ranked_where_every_kernel_underflows():
    x, y, points = np.array([[0.0], [1.0]]), np.array([0, 1]), np.array([[50.0], [60], [-70]])
    weights = Parzen(0.01).fit(x, y, 2)(points)
    sums = plain_log_sums(x, y, points, 0.01, 2)
    np.testing.assert_allclose(log_odds(weights, 1), sums[1] - sums[0])
    assert probabilities(weights)[1] == pytest.approx([1, 1, 0])
    assert doubt(weights).argsort().tolist() == [2, 1, 0]


@given(seeds, sigmas, st.integers(2, 4), st.booleans())
def test_closed_form_risk_equals_training_again(seed, sigma, classes, with_candidate):
    pool, y = problem(seed, classes)
    x, model, candidates = pool[:12], Parzen(sigma), pool[12:20]
    reference, predict = x if with_candidate else pool, model.fit(x, y, classes)
    expected = plain_risk(x, y, candidates, reference, sigma, classes, with_candidate)
    shared = candidates, predict(candidates), reference
    fast = parzen_risk(model, *shared, predict(reference), with_candidate=with_candidate)
    np.testing.assert_allclose(fast, expected, atol=2e-5)
    refitted = refitted_risk(model, x, y, *shared, with_candidate=with_candidate)
    np.testing.assert_allclose(refitted, expected, atol=1e-8)


@pytest.mark.parametrize("classes", [2, 3])
def test_probabilities_and_risk_agree_with_scikit_activeml(classes):
    pytest.importorskip("skactiveml")
    from skactiveml.classifier import ParzenWindowClassifier
    from skactiveml.pool import MonteCarloEER

    pool = np.random.default_rng(1).normal(size=(60, 3))
    x, y, candidates, model = pool[:15], np.arange(15) % classes, pool[15:], Parzen(0.8)
    peer = ParzenWindowClassifier(classes=range(classes), metric_dict={"gamma": 1 / (2 * 0.8**2)})
    predict = model.fit(x, y, classes)
    np.testing.assert_allclose(probabilities(predict(pool)).T, peer.fit(x, y).predict_proba(pool))
    _, [theirs] = MonteCarloEER().query(
        x, y.astype(float), peer, candidates=candidates, X_eval=pool, return_utilities=True
    )
    ours = parzen_risk(
        model, candidates, predict(candidates), pool, predict(pool), with_candidate=False
    )
    np.testing.assert_allclose(ours * len(pool), -theirs, rtol=1e-5)


@given(seeds, sigmas)
def test_the_threshold_gives_the_best_leave_one_out_balanced_accuracy(seed, sigma):
    x, _ = problem(seed, 2)
    x, y = x[:14], (np.arange(14) < 4).astype(int)
    rest = (np.delete(np.arange(14), k) for k in range(14))
    sums = np.hstack([plain_log_sums(x[r], y[r], x[[k]], sigma, 2) for k, r in enumerate(rest)])
    scores = sums[1] - sums[0]
    best = max(
        ((scores > t)[y == 1].mean() + (scores <= t)[y == 0].mean()) / 2
        for t in np.sort(scores)[:-1]
    )
    threshold = Parzen(sigma).threshold(x, y, 2)
    assert balanced_accuracy_score(y, scores > threshold) == pytest.approx(best)


def test_one_label_of_a_class_leaves_the_threshold_at_the_most_probable_class():
    assert Parzen(1).threshold(np.arange(4.0)[:, None], np.array([0, 0, 0, 1]), 2) == 0


def test_automatic_sigma_is_the_first_percentile_of_the_distances_that_are_not_zero():
    pool = np.repeat(np.random.default_rng(0).normal(size=(100, 5)), 3, axis=0)
    distances = pdist(pool)
    assert automatic_sigma(pool) == pytest.approx(np.percentile(distances[distances > 0], 1), 0.02)
    assert automatic_sigma(np.zeros((5, 2))) == 1


def test_cross_validation_takes_a_narrower_window_for_a_finer_pattern():
    pool = np.random.default_rng(0).uniform(size=(600, 2))
    noise = np.random.default_rng(1).normal(size=600)
    fine, coarse = (pool[:, 0] * 10).astype(int) % 2, (pool[:, 0] + noise / 3 > 0.5).astype(int)
    assert cross_validated_sigma(pool, fine, 2) < cross_validated_sigma(pool, coarse, 2) / 2


def test_cross_validation_is_not_misled_by_near_copies_within_a_group():
    rng = np.random.default_rng(0)
    centres = rng.uniform(size=(150, 2))
    labels = (centres[:, 0] + rng.normal(size=150) / 3 > 0.5).astype(int)
    groups = np.repeat(np.arange(150), 4)
    pool = centres[groups] + rng.normal(size=(600, 2)) / 300
    by_item, by_group = (cross_validated_sigma(pool, labels[groups], 2, g) for g in (None, groups))
    assert by_group > 4 * by_item
