from dataclasses import replace

import numpy as np
import pytest

from alcurio_gui.data.dataset import Labels
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Interrupted, interruptible, unwatched
from alcurio_gui.learn.embedding import Embedding
from alcurio_gui.learn.emotions import ENCODER_FEATURES, EmotionSpace
from alcurio_gui.learn.logspace import probabilities
from alcurio_gui.presenters.axes import NEIGHBOUR_AXES, axes_for, check_axes, cutting_plane
from alcurio_gui.presenters.controller import Controller
from alcurio_gui.presenters.scene_maker import SceneMaker
from alcurio_gui.presenters.session_viewer import settings_of
from alcurio_gui.project.bookmark import Bookmark, View
from alcurio_gui.sampling.setup import Setup
from tests.problems import asked, blobs


def viewer(data, axes, labels=20, **settings):
    return Controller(data, Bookmark(Setup.of(**settings), view=View(labels=labels, axes=axes)))


def clusters(items, rng):
    codes = np.arange(items) % 3
    return 12 * np.eye(8)[codes] + rng.normal(size=(items, 8)), codes


@pytest.fixture(scope="module")
def encoded():
    """Made-up encoder features, of which every other item sounds angry."""
    space, data = EmotionSpace.load(), blobs(features=768)
    angry = space.directions[space.emotions.index("anger")]
    codes, noise = data.labels["label"].codes, np.random.default_rng(0).normal(size=(90, 768))
    features = noise + 30 * np.outer(codes, angry / np.linalg.norm(angry))
    return replace(data, features=features, feature_names=ENCODER_FEATURES)


@pytest.mark.parametrize("model", ["parzen", "logistic"])
def test_the_models_axes_are_its_log_odds_at_the_step_on_show(model):
    shown = viewer(blobs(classes=3), ("Model: a", "Model: c"), model=model)
    for labels in (20, 35, 20):
        shown.seek(labels)
        scene = shown.frame().scene
        expected = probabilities(scene.step.known.weights)[[0, 2]]
        assert 1 / (1 + np.exp(-scene.points)) == pytest.approx(expected, abs=1e-4)


def test_the_models_axes_are_finite_before_it_knows_every_class():
    for labels in range(3):
        shown = viewer(blobs(classes=3), ("Model: a", "Model: b"), labels, start="none")
        assert np.abs(shown.frame().scene.points).max() <= 12


@pytest.mark.parametrize("axes", [NEIGHBOUR_AXES, ("Model: high", "PC1")])
def test_an_axis_places_the_left_out_items_and_changes_no_question(axes):
    plain, shown = (viewer(blobs(), each, target="arousal", margin=0.2) for each in ((), axes))
    plane = shown.frame().scene.plane
    plain.frame()
    assert plane.names == axes
    assert plane.left_out.shape == (2, len(plane.task.left_out)) != (2, 0)
    assert asked(shown.simulation) == asked(plain.simulation)
    assert cutting_plane(plane.task, axes) == ("PC1", "PC2")


def test_items_outside_the_sample_are_placed_in_their_own_cluster():
    rng = np.random.default_rng(0)
    (sample, codes), (others, their_codes) = clusters(90, rng), clusters(300, rng)
    embedding = Embedding(sample)
    embedding.fit(unwatched)
    places, theirs = embedding.place(sample), embedding.place(others)
    nearest = np.linalg.norm(theirs.T[:, None] - places.T, axis=2).argmin(axis=1)
    assert (codes[nearest] == their_codes).all()
    assert len(np.unique(theirs, axis=1).T) > 280


@pytest.mark.parametrize("sample", [np.zeros((30, 3)), np.eye(2), np.arange(9.0)[:, None]])
def test_copies_a_few_items_or_one_feature_can_be_embedded(sample):
    embedding = Embedding(sample)
    embedding.fit(unwatched)
    assert np.isfinite(embedding.place(sample)).all()


def test_an_interrupted_embedding_goes_on_to_the_same_picture():
    sample, steps = clusters(40, np.random.default_rng(1))[0], []

    def every_other_time(doing, done, total):
        steps.append(done)
        if len(steps) % 2 == 0:
            raise Interrupted

    whole, broken = Embedding(sample), Embedding(sample)
    whole.fit(unwatched)
    for _ in range(200):
        try:
            broken.fit(every_other_time)
        except Interrupted:
            continue
    assert steps == sorted(steps)
    assert (broken.place(sample) == whole.place(sample)).all()


def test_a_cancelled_embedding_says_how_far_it_got_and_gives_way():
    shown = viewer(blobs(seed=11), ())
    shown.frame()
    shown.look(axes=NEIGHBOUR_AXES)
    with interruptible(lambda: shown.status[2] > shown.status[1] > 50), pytest.raises(Interrupted):
        shown.frame()
    shown.stop()
    assert shown.frame().scene.plane.names == ("PC1", "PC2")
    assert shown.status[0] == "Running"


def test_the_embedding_reads_no_label_and_no_test_item():
    data = blobs()
    features = np.where(data.is_test[:, None], 9.0, data.features)
    labels = {"label": Labels(("a", "b"), np.random.default_rng(0).integers(2, size=90))}
    other = replace(data, features=features, labels=labels)
    ours, theirs = (viewer(each, NEIGHBOUR_AXES).frame().scene.points for each in (data, other))
    assert (ours == theirs).all()


@pytest.mark.parametrize("axes", [("Sounds angry", "Sounds sad"), ("PC1", "Model: a")])
def test_a_blind_person_gets_no_axis_or_word_that_gives_the_answer_away(encoded, axes):
    frame = viewer(encoded, axes, 40, strategy="curiosity:split_at=10").frame()
    seeing, zones = frame.scene, frame.step.partition.zones
    blind = SceneMaker().scene(frame.step, seeing.task, frame.view, blind=True)
    assert (seeing.plane.names, blind.plane.names) == (axes, ("PC1", "PC2"))
    assert any("sounds angry" in seeing.traits(zone) for zone in zones)
    assert not any("sounds" in " ".join(blind.traits(zone)) for zone in zones)
    assert axes_for(seeing.task, blind=True)[axes[1]]


def test_a_mistyped_axis_is_refused_with_the_choices():
    task = viewer(blobs(), ()).frame().scene.task
    check_axes(task, ("t-SNE 1", "Model: b"))
    with pytest.raises(AlcurioError, match=r"need the whisper features.*t-SNE 2, Model: a"):
        check_axes(task, ("PC1", "Sounds angry"))


def test_a_persons_zones_are_not_cut_along_an_emotion():
    assert settings_of(Setup.of(plane=("PC1", "Sounds angry")), is_real=True)["plane"] == ()
    assert settings_of(Setup.of(plane=("PC1", "PC3")), is_real=True)["plane"] == ("PC1", "PC3")
