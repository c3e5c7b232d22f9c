import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, f1_score, roc_auc_score
from sklearn.pipeline import make_pipeline

from alcurio_gui import simulate
from alcurio_gui.errors import AlcurioError
from alcurio_gui.learn.logistic import Logistic
from alcurio_gui.learn.logspace import NEVER, probabilities
from alcurio_gui.learn.metrics import Auc, HardScores, roc_area, roc_areas
from alcurio_gui.learn.models import add_model, parse_model
from alcurio_gui.learn.projection import principal_components
from alcurio_gui.learn.selection import forward_selection
from alcurio_gui.sampling.setup import Setup
from tests.problems import blobs, seeds


@given(seeds, st.integers(1, 30), st.integers(1, 30))
def test_roc_area_counts_every_pair_and_half_of_each_tie(seed, positives, negatives):
    rng = np.random.default_rng(seed)
    high, low = rng.integers(6, size=positives) * 1.0, rng.integers(5, size=negatives) * 1.0
    expected = np.mean([(p > n) + (p == n) / 2 for p in high for n in low])
    assert roc_area(high, low) == pytest.approx(expected)


@pytest.mark.parametrize("items", [5, 300, 20_000])
def test_many_roc_areas_at_once_equal_each_alone(items):
    rng = np.random.default_rng(items)
    is_positive = np.arange(items) % 3 == 1
    plain = rng.normal(size=items) + is_positive
    beyond_float32 = 1 + plain * 1e-10, plain * 1e100, plain * 1e-100
    scores = np.stack([plain, -plain, plain.round(1), np.zeros(items), *beyond_float32])
    expected = [roc_auc_score(is_positive, row) for row in scores]
    np.testing.assert_allclose(roc_areas(scores, is_positive), expected, rtol=0, atol=1e-6)


@given(seeds, st.integers(2, 5))
def test_auc_agrees_with_scikit_learn(seed, classes):
    rng = np.random.default_rng(seed)
    truth = np.append(np.arange(classes), rng.integers(classes, size=50))
    weights = rng.normal(size=(classes, 20))[:, rng.integers(20, size=len(truth))]
    chances = probabilities(weights)
    scores = chances[1] if classes == 2 else chances.T
    expected = roc_auc_score(truth, scores, multi_class="ovr", average="weighted")
    assert Auc(truth)(weights) == pytest.approx(expected)


def test_a_class_that_the_model_has_not_seen_scores_a_half():
    weights = np.array([[1.0, 0, 0.5], [0, 1, 0.5], [NEVER] * 3])
    assert Auc(np.arange(3))(weights) == pytest.approx((1 + 1 + 0.5) / 3)


@given(seeds, st.integers(2, 4), st.sampled_from([0.1, 100.0]), st.sampled_from([1, 2, 20]))
def test_logistic_regression_agrees_with_scikit_learn(seed, classes, strength, features):
    rng = np.random.default_rng(seed)
    y = np.arange(rng.integers(classes, 60)) % classes
    x = rng.normal(size=(len(y), features)) + rng.choice([0.3, 5]) * y[:, None]
    theirs = LogisticRegression(C=strength, solver="newton-cg", tol=1e-10).fit(x, y)
    ours = probabilities(Logistic(strength).fit(x, y, classes)(x))
    np.testing.assert_allclose(ours.T, theirs.predict_proba(x), atol=1e-4)


@pytest.mark.parametrize("classes", [2, 3])
def test_logistic_regression_takes_hundreds_of_features(classes):
    data = blobs(features=300, classes=classes)
    x, y = data.features, data.labels["label"].codes
    assert (Logistic().fit(x[:30], y[:30], classes)(x).argmax(axis=0) == y).all()


@pytest.mark.parametrize("spec", ["parzen", "logistic", "GaussianNB"])
def test_a_model_is_uniform_without_labels_and_certain_with_one_class(spec):
    x, model = np.arange(6.0).reshape(3, 2), parse_model(spec)
    assert probabilities(model.fit(x[:0], np.array([], int), 3)(x)) == pytest.approx(1 / 3)
    assert probabilities(model.fit(x, np.array([1, 1, 1]), 3)(x))[1] == pytest.approx(1)


@pytest.mark.parametrize(
    "spec",
    [
        "KNeighborsClassifier",
        "quadraticdiscriminantanalysis:reg_param=0.1",
        "RandomForestClassifier:n_estimators=4",
        "own",
    ],
)
def test_a_scikit_learn_classifier_learns_from_two_labels_on_and_obeys_the_seed(spec):
    add_model("own", make_pipeline(PCA(2), LogisticRegression()))
    setup = Setup.of(model=spec, strategy="curiosity:split_at=8", budget=40, batch=3)
    first, again = (simulate(blobs(features=8), setup).aucs for _ in range(2))
    assert first == again
    assert first[-1] > 0.75


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("LinearSVC", "gives no probabilities"),
        ("MultinomialNB", "cannot learn from this data"),
        ("KNeighborsClassifier:n_neighbors=-1", "n_neighbors"),
        ("GaussianNB:colour=red", "colour"),
        ("VotingClassifier", "wraps other classifiers"),
        ("os.system", "There is no model"),
    ],
)
def test_a_classifier_that_cannot_work_says_why(spec, message):
    with pytest.raises(AlcurioError, match=message):
        simulate(blobs(), Setup.of(model=spec, budget=5))


@pytest.mark.parametrize("features", [6, 900])
def test_components_agree_with_scikit_learn(features):
    x = np.random.default_rng(0).normal(size=(80, features))
    x[:, :3] *= [60, 40, 20]
    x -= x.mean(axis=0)
    ours, theirs = principal_components(x, 3), PCA(3, svd_solver="full").fit(x)
    np.testing.assert_allclose(ours.directions, theirs.components_, atol=1e-3)
    np.testing.assert_allclose(ours.shares, theirs.explained_variance_ratio_, atol=1e-5)


def plain_selection(bins, y):
    def loss(chosen):
        total = 0
        for k in range(len(y)):
            rest, labels = np.delete(bins, k, axis=0), np.delete(y, k)
            joint = np.bincount(labels) + 1.0
            for c, f in np.ndindex(len(joint), len(chosen)):
                column = rest[labels == c, chosen[f]]
                kinds = len(set(bins[:, chosen[f]]))
                joint[c] *= ((column == bins[k, chosen[f]]).sum() + 1) / (len(column) + kinds)
            total -= np.log(joint[y[k]] / joint.sum())
        return total

    chosen = []
    while simulations := [[*chosen, f] for f in range(bins.shape[1]) if f not in chosen]:
        best = min(simulations, key=loss)
        if chosen and loss(best) >= loss(chosen):
            break
        chosen = best
    return chosen


@pytest.mark.parametrize("seed", range(6))
def test_forward_selection_equals_a_plain_leave_one_out_search(seed):
    data = blobs(items=50, features=5, classes=2 + seed % 2, seed=seed)
    y, deciles = data.labels["label"].codes, data.features.argsort(axis=0).argsort(axis=0) // 5
    assert forward_selection(data.features, y) == plain_selection(deciles, y)


@given(seeds, st.integers(2, 5))
def test_hard_scores_equal_scikit_learns(seed, classes):
    truth, decided = np.random.default_rng(seed).integers(classes, size=(2, 60))
    truth[:classes] = range(classes)
    f1 = f1_score(truth, decided, average=None)
    expected = balanced_accuracy_score(truth, decided), f1[0] if classes == 2 else f1.mean()
    found = HardScores(truth, classes, rare=0)(np.stack([truth, decided]))
    np.testing.assert_allclose(
        np.transpose(found), [(1, 1, 1), (*expected, np.mean(truth == decided))]
    )
