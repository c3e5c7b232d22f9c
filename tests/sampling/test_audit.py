import numpy as np
import pytest

from alcurio_gui import Project
from alcurio_gui.data.combining import take
from alcurio_gui.data.dataset import Labels
from alcurio_gui.labelling import audit, confusion
from alcurio_gui.labelling.confusion import Evidence, Scores
from tests.labelling import answer, calls, learner

ITEMS = 4_000


def test_an_audit_draws_often_from_a_class_that_is_rarely_predicted():
    odds = np.random.default_rng(0).normal(size=5_000) - 1.5
    probabilities = audit.probabilities(np.array([0 * odds, odds]))
    assert (odds > 0).mean() < 0.1 < 0.4 < probabilities[odds > 0].sum()
    assert probabilities.min() > 0


def holds(seed, situation):
    """Whether a rare class's precision and recall lie within their intervals."""
    rng = np.random.default_rng(seed)
    truth, is_late = (rng.random(ITEMS) < 0.1).astype(int), np.arange(ITEMS) >= ITEMS // 2
    is_late &= situation == "added"
    odds = rng.normal(size=ITEMS) + np.where(is_late, 1.0, 2.0) * truth - 1.3 + 0.5 * is_late
    audited = rng.choice(np.flatnonzero(~is_late), 10, replace=False)
    rest = np.setdiff1d(np.flatnonzero(~is_late), audited)
    wish = -odds[rest] if situation == "find" else np.abs(odds[rest] + rng.normal(size=len(rest)))
    items = asked = np.r_[audited, rest[np.argsort(wish)[: 300 if situation == "find" else 100]]]
    if situation == "imported":
        members = rng.permutation(np.setdiff1d(np.flatnonzero(truth), asked))
        items = np.r_[asked, members[len(members) // 5 :]]
    weights, places = np.array([0 * odds, odds]), np.arange(len(items))
    scores, additions = Scores(weights, weights[:, items]), is_late.astype(int)
    evidence = Evidence(
        items, truth[items], places < len(asked), places < 10, scores, scores, 50, additions
    )
    predicted, unanswered = weights.argmax(axis=0), np.setdiff1d(np.arange(ITEMS), items)
    sample = confusion.memberships(evidence, predicted, unanswered)
    drawn = sample.confusions(predicted[sample.items])
    true = np.bincount(2 * predicted[unanswered] + truth[unanswered], minlength=4).reshape(1, 2, 2)
    assert (drawn.sum(axis=2) == true.sum(axis=2)).all()
    results = []
    for axis in (2, 1):
        draws, (value,) = (each[:, 1, 1] / each.sum(axis)[:, 1].clip(1) for each in (drawn, true))
        results.append(np.quantile(draws, 0.025) <= value <= np.quantile(draws, 0.975))
    return results


@pytest.mark.parametrize("situation", ["doubtful", "find", "imported", "added"])
def test_intervals_hold_for_the_unanswered_items_however_the_answers_were_picked(situation):
    assert (np.mean([holds(seed, situation) for seed in range(20)], axis=0) >= 0.9).all()


def true_accuracy(project):
    columns, labels = learner(project).table("labels", None), project.dataset.labels["label"]
    is_right = columns["predicted"] == np.array(labels.classes)[labels.codes]
    return is_right[np.array(columns["label"]) == ""].mean()


def test_the_overall_figure_comes_with_the_thirtieth_answer_and_holds(tmp_path):
    data = calls(300, features=3)
    with Project.create(tmp_path / "a.alcurio", data) as project:
        answer(project, 29)
        assert project.progress().balanced_accuracy is None
        answer(project, 1)
        progress, accuracy = project.progress(), true_accuracy(project)
    _, low, high = progress.accuracy
    assert low <= accuracy <= high < low + 0.6
    assert progress.balanced_accuracy.estimate == pytest.approx(
        progress.accuracy.estimate, abs=0.05
    )
    assert progress.forecast.answers == 30


def test_the_interval_reaches_down_to_guessing_where_there_is_nothing_to_learn(tmp_path):
    labels = Labels(("a", "b"), np.random.default_rng(0).integers(2, size=400))
    with Project.create(
        tmp_path / "a.alcurio", calls(400, features=10, labels={"label": labels})
    ) as project:
        answer(project, 40)
        assert project.progress().balanced_accuracy.low <= 0.5


def test_no_gain_is_promised_until_the_model_beats_chance(tmp_path):
    labels = Labels(("a", "b"), (np.random.default_rng(0).random(400) < 0.1).astype(int))
    data = calls(400, features=10, labels={"label": labels})
    with Project.create(tmp_path / "a.alcurio", data) as project:
        answer(project, 40)
        progress = project.progress()
    assert progress.balanced_accuracy.low <= 0.5
    assert progress.outlook.startswith("The model may be no better than chance.")


def test_labels_that_the_annotator_picked_are_no_basis_for_a_figure(tmp_path):
    with Project.create(tmp_path / "a.alcurio", calls(), audit=0) as project:
        for k in range(40):
            project.tell(f"item{k}", "ab"[k % 2])
        assert (project.progress().asked, project.progress().accuracy) == (0, None)


def test_added_items_widen_the_interval_and_the_last_few_get_none(tmp_path):
    data = calls(400, features=3)
    with Project.create(tmp_path / "a.alcurio", take(data, np.arange(60)), strategy="random") as p:
        answer(p, 45)
        assert p.progress().accuracy is None
        p.add(take(data, np.arange(60, 400)))
        after_adding = p.progress().accuracy
    with Project.create(tmp_path / "b.alcurio", data, strategy="random") as project:
        answer(project, 45)
        from_the_start = project.progress().accuracy
    assert after_adding.high - after_adding.low > from_the_start.high - from_the_start.low


@pytest.mark.parametrize("model", ["parzen", "logistic"])
def test_any_model_gets_an_estimate_even_with_a_class_that_nobody_has_used(tmp_path, model):
    with Project.create(
        tmp_path / "a.alcurio", calls(features=30), ["a", "b", "c"], strategy="random", model=model
    ) as project:
        answer(project, 30)
        progress, accuracy = project.progress(), true_accuracy(project)
    assert progress.accuracy.low <= accuracy <= progress.accuracy.high
    assert progress.classes[2] == ("c", 0, None, None)
