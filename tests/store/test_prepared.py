from unittest import mock

import numpy as np
import pytest

from alcurio_gui import load
from alcurio_gui.data.preparation import Preparation
from alcurio_gui.data.task import labelling_task
from alcurio_gui.interrupts import Interrupted, interruptible
from alcurio_gui.labelling import prepared
from tests.problems import blobs


def test_the_features_are_prepared_once_for_all_tasks_that_prepare_them_alike():
    data = blobs()
    with mock.patch.object(prepared, "prepare", wraps=prepared.prepare) as prepare:
        prepared.bare_task(data)
        for times, how in enumerate((Preparation(target="label"), Preparation(components=1)), 1):
            ours, plain = prepared.shared_task(data, data, how, ()), labelling_task(data, how, ())
            np.testing.assert_array_equal(ours.pool, plain.pool)
            np.testing.assert_array_equal(ours.truth, plain.truth)
            assert prepare.call_count == times


def test_a_task_that_holds_items_out_is_not_scaled_like_one_that_does_not():
    data, how = load("toy:pool=40,test=30"), Preparation()
    assert len(prepared.bare_task(data).pool) == 70
    ours, plain = prepared.shared_task(data, data, how, ()), labelling_task(data, how, ())
    np.testing.assert_array_equal(ours.pool, plain.pool)


def test_preparing_many_values_can_be_stopped_and_begun_again():
    data = blobs(items=600, features=600)
    with pytest.raises(Interrupted), interruptible(lambda: True):
        prepared.bare_task(data)
    np.testing.assert_allclose(prepared.bare_task(data).pool.std(axis=0), 1)
