"""The model `gp` and its views, on made-up speech and tables."""

from dataclasses import replace

import numpy as np
import pytest

import alcurio_gui as alcurio
from alcurio_gui.data.dataset import Dataset, Labels
from alcurio_gui.data.preparation import Preparation
from alcurio_gui.data.task import labelling_task, prepared_like
from alcurio_gui.errors import AlcurioError
from alcurio_gui.learn.emotions import ENCODER_FEATURES, VARIABLE, EmotionSpace
from alcurio_gui.learn.logistic import Logistic
from alcurio_gui.learn.regression import Regression
from alcurio_gui.sampling.picks import Given
from alcurio_gui.sampling.run import Run
from alcurio_gui.sampling.setup import Setup

SETUP = Setup.of(strategy="curiosity-plus", model="gp", start="none")


def task_of(features, codes, classes="abc", names=None, speakers=None, **how):
    classes = tuple(classes[: codes.max() + 1])
    data = Dataset(
        "made up",
        np.arange(len(codes)).astype(str).astype(object),
        features,
        names or tuple(f"f{k}" for k in range(features.shape[1])),
        {"label": Labels(classes, codes)},
        speakers=None if speakers is None else speakers.astype(str).astype(object),
    )
    return labelling_task(data, Preparation(**how), classes)


def table(items=400, shares=(1 / 3,) * 3, apart=2.0):
    rng = np.random.default_rng(0)
    codes = rng.choice(len(shares), items, p=shares)
    return rng.normal(size=(items, 8)) + apart * np.eye(8)[codes], codes


def taught(task, items):
    run = Run(SETUP, task)
    run.record([Given(int(item), "") for item in items], task.truth[list(items)].tolist())
    return run


def accuracy(task, labels):
    known = taught(task, range(labels)).known()
    decided = SETUP.policy.decisive(known.learner, known.weights, labels).argmax(axis=0)
    truth, decided = task.truth[labels:], decided[labels:]
    return np.mean([(decided[truth == label] == label).mean() for label in np.unique(truth)])


@pytest.fixture(scope="module")
def speech():
    """Clips that differ along the shipped space's anger and sadness."""
    space, codes = EmotionSpace.load(), np.arange(150) % 2
    directions = space.directions[[space.emotions.index(e) for e in ("anger", "sadness")]]
    directions = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    features = np.random.default_rng(0).normal(size=(150, 771))
    features[:, 3:] += 4 * directions[codes]
    return task_of(features, codes, ("Angry", "sad"), ("x", "y", "z", *ENCODER_FEATURES))


def test_the_views_follow_from_the_features(speech):
    assert [*speech.space.representation.views] == ["encoder", "emotions", "features", "constant"]
    views = task_of(*table(), speakers=np.arange(400) % 9).space.representation.views
    assert [*views] == ["features", "speakers", "wide", "narrow", "constant"]


def test_the_emotions_are_axes_of_the_map(speech):
    angry = speech.space.axis("Sounds angry").place(speech.pool)
    assert angry.std() == pytest.approx(1)
    assert angry[speech.truth == 0].mean() > 0.5


def test_the_names_of_classes_count_before_any_answer_and_answers_overrule_them(speech):
    untaught = Run(SETUP, speech).known().learner.fitted(0)
    assert (untaught(speech.pool).argmax(axis=0) == speech.truth).mean() > 0.9
    assert accuracy(replace(speech, classes=("sad", "Angry")), 40) > 0.9


def test_a_named_class_that_never_occurs_is_soon_no_longer_predicted(speech):
    assert accuracy(replace(speech, classes=("Angry", "sad", "afraid", "noise")), 60) > 0.95


def test_a_file_that_is_no_emotion_space_is_named(tmp_path, monkeypatch):
    (tmp_path / "mine.npz").write_text("nothing")
    monkeypatch.setenv(VARIABLE, str(tmp_path / "mine.npz"))
    with pytest.raises(AlcurioError, match=r"mine\.npz is not an emotion space"):
        EmotionSpace.load()


def test_the_model_and_its_question_depend_on_the_answers_and_not_on_their_route():
    task = task_of(*table())
    run = Run(SETUP, task)
    for _ in range(35):
        run.tell(int(task.truth[run.ask().item]))
    again = taught(task, run.known().labelled[::-1])
    np.testing.assert_array_equal(again.known().weights, run.known().weights)
    assert again.ask().item == run.ask().item


def test_a_boundary_may_bend():
    points = np.random.default_rng(0).uniform(-1, 1, (600, 2))
    assert accuracy(task_of(points, (points.prod(axis=1) > 0).astype(int)), 100) > 0.88


def test_a_rare_class_gets_its_share_of_decisions_and_honest_probabilities():
    task = task_of(*table(8_000, (0.93, 0.07), apart=1.5))
    assert accuracy(task, 300) > 0.8
    # One model's twenty rare labels are too few to judge by, so ten models are pooled.
    runs = [taught(task, range(start, start + 300)) for start in range(0, 3_000, 300)]
    rare = np.concatenate([run.known().probabilities[3_000:, 1] for run in runs])
    truth = np.tile(task.truth[3_000:], 10)
    for part in (rare < 0.1, rare >= 0.1):
        assert rare[part].mean() == pytest.approx(truth[part].mean(), abs=0.06)


def test_curiosity_plus_hears_much_of_a_rare_class():
    task = task_of(*table(1_000, (0.93, 0.07)))
    run = Run(SETUP, task)
    for _ in range(60):
        run.tell(int(task.truth[run.ask().item]))
    assert run.known().answers.sum() >= 20


def test_speakers_help_where_voices_differ():
    (features, codes), speakers = table(), np.arange(400) % 16
    features += np.random.default_rng(1).normal(0, 3, (16, 8))[speakers]
    with_them = accuracy(task_of(features, codes, speakers=speakers), 40)
    assert with_them > accuracy(task_of(features, codes), 40) + 0.15


def test_speakers_do_no_harm_where_each_has_one_class():
    features, codes = table()
    speakers = codes * 100 + np.arange(400) % 20
    with_them = accuracy(task_of(features, codes, speakers=speakers), 15)
    assert with_them >= accuracy(task_of(features, codes), 15)


@pytest.mark.parametrize("how", [{}, {"components": 4}, {"per_speaker": True}])
def test_new_data_is_predicted_as_the_pool_is(how):
    features, codes = table()
    features[3, 2], features[:, 7] = np.nan, 5
    task = task_of(features, codes, speakers=np.arange(400) % 7, **how)
    known, old = taught(task, range(30)).known(), task.dataset
    new = replace(
        old,
        ids=old.ids[:50],
        features=features[:50, ::-1],
        feature_names=old.feature_names[::-1],
        speakers=old.speakers[:50],
    )
    weights = known.learner.fitted(30)(prepared_like(task, new))
    np.testing.assert_allclose(weights, known.weights[:, :50], atol=1e-3)


def test_held_out_predictions_find_nothing_in_random_labels():
    rng = np.random.default_rng(0)
    task = task_of(rng.normal(size=(120, 150)), np.arange(120) % 2)
    x, y = task.pool[:80], task.truth[:80]
    for model in (Run(SETUP, task).known().model, Logistic()):
        assert (model.fit(x, y, 2)(x).argmax(axis=0) == y).mean() > 0.75
        assert (model.held_out(x, y, 2).argmax(axis=0) == y).mean() < 0.62


def test_held_out_predictions_keep_the_order_of_the_items():
    task = task_of(*table(apart=8))
    for model in (Run(SETUP, task).known().model, Logistic()):
        held_out = model.held_out(task.pool[:40], task.truth[:40], 3)
        np.testing.assert_array_equal(held_out.argmax(axis=0), task.truth[:40])


@pytest.mark.parametrize("features", [np.ones((6, 3)), np.eye(6)[:, :1], np.eye(6) * 1e200])
def test_a_pool_with_nothing_to_learn_is_still_asked_to_its_end(features):
    task = task_of(features, np.arange(6) % 2, speakers=np.array([*"aab", "", "", "c"]))
    run = Run(SETUP, task)
    while question := run.ask():
        run.tell(int(task.truth[question.item]))
        np.testing.assert_allclose(run.known().probabilities.sum(axis=1), 1)
    assert run.labels == 6


def test_a_simulation_learns_the_toy_in_batches():
    data = alcurio.load("toy:pool=300,test=300")
    assert alcurio.simulate(data, SETUP.updated({"budget": 60, "batch": 10})).aucs[-1] > 0.97


def test_a_rating_is_predicted_in_its_own_unit_with_honest_deviations():
    task, rng = task_of(*table()), np.random.default_rng(1)
    truth = 50 + 10 * task.pool[:, 0] - 5 * task.pool[:, 4]
    noise = np.where(np.arange(120) % 2, 1.0, 3.0)
    targets = truth[:120] + 2 * noise * rng.normal(size=120)
    model = Regression(task.space.representation, task.pool, np.arange(120), targets, noise)
    mean, deviation = model.predict(task.pool)
    assert np.std(mean - truth) < 2
    assert (np.abs(mean - truth) < 2 * deviation).mean() > 0.9
    assert deviation.mean() < 4


def test_the_most_useful_item_to_rate_is_unlike_those_rated():
    features, codes = table(shares=(0.5, 0.5), apart=9)
    task, rated = task_of(features, codes), np.flatnonzero(codes == 0)[:20]
    model = Regression(task.space.representation, task.pool, rated, features[rated, 3])
    assert codes[model.most_useful(np.arange(400), np.random.default_rng(0))] == 1


@pytest.mark.parametrize("targets", [[], [4.0], [4.0, 4.0]])
def test_ratings_that_do_not_vary_yet_give_numbers(targets):
    task = task_of(*table())
    model = Regression(task.space.representation, task.pool, np.arange(len(targets)), targets)
    mean, deviation = model.predict(task.pool)
    assert (mean == max(targets, default=0)).all()
    assert (deviation > 0).all()


def test_the_compact_form_is_short_and_has_unit_length(speech):
    compact = speech.space.representation.compact(speech.pool)
    assert compact.shape == (150, 100)
    assert np.square(compact).sum(axis=1).mean() == pytest.approx(1, rel=1e-3)


def test_normalising_per_speaker_keeps_what_sets_a_lone_clip_apart():
    features, codes = table()
    alone = task_of(features, codes, speakers=np.arange(400), per_speaker=True)
    assert np.corrcoef(alone.pool[:, 0], features[:, 0])[0, 1] > 0.98
