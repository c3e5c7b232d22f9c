import numpy as np
import pytest

from alcurio_gui.data.dataset import Rating
from alcurio_gui.data.preparation import Preparation
from alcurio_gui.data.task import simulation_task
from tests.problems import blobs


def task_of(ratings, margin=0.0):
    data = blobs(items=len(ratings), ratings={"arousal": Rating(ratings)})
    how = Preparation(target="arousal", margin=margin)
    return simulation_task(data, how, np.random.default_rng(0))


@pytest.mark.parametrize("margin", [0, 0.1, 1.2])
def test_an_item_on_the_median_is_neither_learnt_from_nor_scored(margin):
    ratings = np.tile([1.0, 2, 3, 3, 4, 5], 15)
    task = task_of(ratings, margin)
    assert 3 not in ratings[task.rows]
    assert task.test_truth.tolist() == [0, 0, 1, 1] * 5
    assert len(task.left_out) == 60 - len(task.rows)


@pytest.mark.parametrize("pattern", [[1.0, 1, 1, 2, 4], [1.0, 3, 5, 5, 5]])
def test_a_median_at_the_end_of_the_scale_still_gives_two_classes_and_loses_no_item(pattern):
    task = task_of(np.tile(pattern, 18))
    classes = [0, 0, 0, 1, 1] if pattern[1] == 1 else [0, 0, 1, 1, 1]
    assert (task.truth.tolist(), task.test_truth.tolist()) == (classes * 12, classes * 6)
