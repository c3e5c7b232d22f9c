import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import balanced_accuracy_score, f1_score

from alcurio_gui.errors import AlcurioError
from alcurio_gui.learn.metrics import Auc
from alcurio_gui.learn.parzen import Parzen
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.simulation import Tasks
from alcurio_gui.studies import sweeps
from alcurio_gui.studies.outcome import Outcome, outcome
from alcurio_gui.studies.statistics import Curves, Interval, confidence, spread
from alcurio_gui.studies.study import by_repeat, run_all
from alcurio_gui.studies.summary import Plan, Protocol, Summary, in_words, verdict
from tests.problems import blobs


@pytest.mark.parametrize(
    ("classes", "decision"), [(2, "probable"), (2, "threshold"), (3, "probable")]
)
def test_the_hard_measures_agree_with_scikit_learn(classes, decision):
    data = blobs(items=300, classes=classes)
    data.labels["label"].codes[::5] = 0  # Now the second class is the rarest.
    setup = Setup.of(strategy="uncertainty", budget=40, sigma=0.6, decision=decision)
    task, result = Tasks(data)(setup), outcome(Tasks(data), setup)
    x, y = task.pool[result.rows], task.truth[result.rows]
    weights = Parzen(0.6).fit(x, y, classes)(task.test)
    weights[0] += Parzen(0.6).threshold(x, y, classes) * (decision == "threshold")
    pair = task.test_truth, weights.argmax(axis=0)
    f1 = f1_score(*pair, average="binary" if classes == 2 else "macro")
    rare = np.bincount(task.truth).argmin()
    assert result.scores[1:, -1] == pytest.approx(
        [balanced_accuracy_score(*pair), f1, (y == rare).sum(), np.mean(pair[0] == pair[1])]
    )


def test_bands_are_students_interval_or_two_standard_deviations():
    samples = np.random.default_rng(0).normal(size=7)
    assert confidence(samples)[1:] == pytest.approx(
        stats.ttest_1samp(samples, 0).confidence_interval()
    )
    assert spread(samples).high == pytest.approx(samples.mean() + 2 * samples.std(ddof=1))
    assert np.isnan(confidence(samples[:1]).low)


def test_repeats_that_end_their_batches_elsewhere_keep_their_latest_score():
    def made(labels, aucs):
        return Outcome(np.array(labels), np.array([aucs] * 4), np.array([]), None, "", "")

    curves = Curves.of([made([2, 5, 8], [0.1, 0.2, 0.3]), made([2, 4, 7], [0.5, 0.6, 0.7])])
    assert curves.labels.tolist() == [2, 4, 5, 7]
    assert curves.values.tolist() == [[0.1, 0.1, 0.2, 0.2], [0.5, 0.6, 0.6, 0.7]]


def test_a_goal_is_reached_only_where_the_curve_stays_there():
    curves = Curves(np.array([2, 10, 20, 30]), np.array([[0.9, 0.5, 0.8, 0.85]] * 3))
    assert tuple(curves.labels_to_reach(np.full(3, 0.8))) == (20, 20, 20)
    assert curves.labels_to_reach(np.full(3, 0.88)).mean == np.inf


def test_the_interval_of_the_labels_needed_usually_holds_the_truth():
    rng, labels = np.random.default_rng(0), np.arange(1, 201)
    held = 0
    for _ in range(100):
        curves = Curves(labels, labels / 200 + rng.normal(0, 0.15, (30, 1)))
        _, low, high = curves.labels_to_reach(np.full(30, 0.5))
        held += low <= 100 <= high
    assert 88 <= held < 100


@pytest.mark.parametrize(
    ("gain", "words"),
    [
        ((0.05, -0.01, 0.11), "no clear difference"),
        ((0.05, np.nan, np.nan), "no clear difference"),
        ((0.001, 0.0005, 0.0015), "no clear difference: too small to matter"),
        ((0.02, 0.01, 0.03), "better than random"),
        ((-0.02, -0.03, -0.01), "worse than random"),
    ],
)
def test_a_verdict_claims_only_what_is_both_clear_and_large_enough(gain, words):
    assert verdict(Interval(*gain), Protocol().least_that_matters) == words


def test_the_gain_is_paired_and_the_reference_has_the_whole_pool():
    data, setup = blobs(items=300), Setup.of(strategy="uncertainty", budget=30, sigma=0.5)
    plan = Plan.of(setup, data, 6)
    done = run_all(data, by_repeat(plan), jobs=1)
    summary = Summary.of(plan, done, Protocol())
    own, random = ([np.trapezoid(done[r].aucs) / 28 for r in runs] for runs in plan[:2])
    assert summary.gain[1:] == pytest.approx(stats.ttest_rel(own, random).confidence_interval())
    task = Tasks(data)(setup)
    whole = Auc(task.test_truth)(Parzen(0.5).fit(task.pool, task.truth, 2)(task.test))
    assert summary.whole_pool == pytest.approx(whole)


def test_a_sweep_covers_the_grid_and_suggests_values():
    setup = Setup()
    axes = [sweeps.parse_axis(spec, setup) for spec in ("alpha", "sigma=auto, 0.5")]
    cells = [(s.policy.strategy.alpha, s.policy.sigma) for _, s in sweeps.grid(setup, axes)]
    assert cells == [(a, s) for s in ("auto", 0.5) for a in (0, 0.25, 0.5, 0.75, 1)]
    with pytest.raises(AlcurioError, match="cannot be swept"):
        sweeps.parse_axis("sigma", Setup.of(model="logistic"))


def test_a_curve_that_starts_later_gains_nothing_by_missing_the_low_scores():
    labels = np.arange(2, 50)
    rising = np.tile(1 - 1 / labels, (3, 1))
    early, late = Curves(labels, rising), Curves(labels[10:], rising[:, 10:])
    assert late.areas[0] > early.areas[0] + 0.01
    assert late.gains_over(early) == pytest.approx(0)
    assert Curves(labels, rising + 0.1).gains_over(late) == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("interval", "words"),
    [
        ((231, 174, np.inf), ("231", "174 to >1,250")),
        ((np.inf, 174, np.inf), (">1,250", "174 to >1,250")),
        ((np.inf, np.inf, np.inf), (">1,250", "")),
        ((np.inf, np.nan, np.nan), (">1,250", "")),
    ],
)
def test_what_lies_past_the_budget_is_given_as_more_than_the_budget(interval, words):
    assert in_words(Interval(*interval), ",.0f", 1250) == words
