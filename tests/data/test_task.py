from dataclasses import replace

import numpy as np
import pytest

from alcurio_gui.data.dataset import Labels, Rating
from alcurio_gui.data.preparation import Preparation
from alcurio_gui.data.task import labelling_task, simulation_task
from alcurio_gui.data.toys import Toy
from alcurio_gui.errors import AlcurioError
from tests.problems import blobs

SPEAKERS = np.array([f"s{k // 9}" for k in range(90)], dtype=object)


def task_of(data, seed=0, **how):
    return simulation_task(data, Preparation(**how), np.random.default_rng(seed))


def labelled(codes, **parts):
    return blobs(labels={"label": Labels(("a", "b"), np.array(codes))}, **parts)


def test_features_are_z_scores_of_the_pool():
    data = blobs()
    task, pool = task_of(data), data.features[:60]
    np.testing.assert_allclose(task.pool, (pool - pool.mean(0)) / pool.std(0))
    np.testing.assert_allclose(task.test, (data.features[60:] - pool.mean(0)) / pool.std(0))
    np.testing.assert_allclose(task.space.axis("f1").place(task.pool), pool[:, 1])


@pytest.mark.parametrize(
    "how",
    [
        {"select": True},
        {"components": 2},
        {"per_speaker": True},
        {"target": "arousal", "margin": 0.3, "select": True},
    ],
)
def test_nothing_of_the_test_set_reaches_the_pool(how):
    data = blobs(features=6, speakers=SPEAKERS)
    test, codes = data.is_test, data.labels["label"].codes
    other = replace(
        data,
        features=np.where(test[:, None], 50 * data.features + 9, data.features),
        labels={"label": Labels(("a", "b"), np.where(test, 1 - codes, codes))},
        ratings={"arousal": Rating(np.where(test, -30, 1) * data.ratings["arousal"].values)},
    )
    first, second = task_of(data, **how), task_of(other, **how)
    assert (first.pool == second.pool).all()
    assert (first.truth == second.truth).all()
    assert first.sigma("cv") == second.sigma("cv")


def test_each_speaker_is_normalised_against_their_own_items():
    data = blobs(speakers=SPEAKERS)
    louder = replace(data, features=data.features + 7 * (SPEAKERS == "s2")[:, None])
    np.testing.assert_allclose(
        task_of(louder, per_speaker=True).pool, task_of(data, per_speaker=True).pool, atol=1e-9
    )


def test_a_missing_value_becomes_the_mean_and_a_constant_feature_zero():
    data = blobs()
    data.features[3, 0], data.features[:, 1], data.features[:, 2] = np.nan, 0.1, np.nan
    task = task_of(data)
    assert task.pool[3, 0] == 0
    assert not task.pool[:, 1:].any()
    assert np.delete(task.pool[:, 0], 3).std() == pytest.approx(1)


def test_the_margin_filters_the_pool_and_leaves_the_test_set_and_the_scale_alone():
    data = Toy(pool=400, test=300).dataset()
    rating = data.ratings["height"].values
    plain, task = task_of(data), task_of(data, margin=0.4)
    assert task.rows.tolist() == [k for k in range(400) if abs(rating[k]) > 0.2]
    assert (task.truth == (rating[task.rows] > 0)).all()
    assert len(task.left_out) == 400 - len(task.rows)
    assert (task.test_truth == (rating[400:] > 0)).all()
    assert (task.pool == plain.pool[task.rows]).all()


def test_an_undeclared_scale_and_centre_come_from_the_training_side():
    values = np.array([1, 2, 3, 4, 5, 6, 7, 4, 70, 0.0])
    data = blobs(items=10, ratings={"arousal": Rating(values)}, is_test=np.arange(10) > 6)
    task = task_of(data, target="Arousal", margin=2 / 3)  # One point of the scale on either side.
    assert values[task.rows].tolist() == [1, 2, 6, 7]
    assert task.test_truth.tolist() == [1, 0]  # The test item rated 4 is neither.


def test_without_a_split_no_speaker_is_on_both_sides_and_repeats_differ():
    data = blobs(speakers=SPEAKERS, is_test=None)
    pools = [frozenset(SPEAKERS[task_of(data, seed).rows]) for seed in range(5)]
    assert [len(task_of(data, seed).rows) for seed in range(5)] == [9 * len(p) for p in pools]
    assert {len(pool) for pool in pools} == {7}
    assert len(set(pools)) > 1


def test_without_speakers_the_split_keeps_the_class_shares():
    task = task_of(blobs(classes=3, is_test=None))
    assert np.bincount(task.test_truth).tolist() == [9, 9, 9]


def test_a_person_gets_every_item_and_a_simulation_only_those_with_labels():
    data = blobs()
    data.labels["label"].codes[:10] = -1
    assert task_of(data).rows.tolist() == list(range(10, 60))
    task = labelling_task(data, Preparation(), ("B", "new"))
    assert len(task.pool) == 90
    assert task.truth[10:14].tolist() == [-1, 0, -1, 0]


@pytest.mark.parametrize(
    ("data", "how", "message"),
    [
        (blobs(classes=1), {}, 'only the class "a"'),
        (labelled([0] * 89 + [1], is_test=None), {}, "at least two items each"),
        (labelled([0, 1] * 30 + [0] * 30), {}, "change the split"),
        (labelled([1] * 9 + [0] * 81, is_test=None, speakers=SPEAKERS), {}, "no speaker may be"),
        (replace(blobs(), feature_names=()), {}, "no features.*Open its recordings.*under Rank"),
        (blobs(), {"target": "mood"}, "It has: label, arousal"),
        (blobs(), {"margin": 0.2}, "needs a rating as the target. Choose one of: arousal"),
        (blobs(), {"target": "arousal", "margin": 2}, "Lower the margin"),
        (blobs(), {"per_speaker": True}, "names no speakers"),
        (blobs(labels={}, ratings={}), {}, "no labels or ratings"),
        (blobs(labels={}, ratings={"arousal": Rating(np.ones(90))}), {}, "are the same"),
    ],
)
def test_a_task_that_cannot_be_learnt_says_why(data, how, message):
    with pytest.raises(AlcurioError, match=message):
        task_of(data, **how)


@pytest.mark.parametrize("size", [1e200, 1e-200])
def test_features_of_any_size_give_the_same_z_scores(size):
    data = blobs()
    scaled = blobs(features=3)
    scaled.features[:] *= size
    pools = (
        simulation_task(d, Preparation(), np.random.default_rng(0)).pool for d in (data, scaled)
    )
    np.testing.assert_allclose(*pools, atol=1e-12)
