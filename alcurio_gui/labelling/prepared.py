"""What is worked out from the features alone, kept for as long as their data set is.

A learner is made anew whenever a setting changes. Preparing 100,000 items takes seconds, so it is
done once for all the questions and their learners.
"""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from alcurio_gui.arrays import Bools, Ints
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.preparation import Features, Preparation, prepare
from alcurio_gui.data.task import Task, labelling_task

T = TypeVar("T")

_kept: WeakKeyDictionary[Dataset, dict[str, tuple[Hashable, Any]]] = WeakKeyDictionary()


def prepared(dataset: Dataset, name: str, settings: Hashable, make: Callable[[], T]) -> T:
    """`make()`, unless the latest result of this name was made with equal settings.

    The result must not refer to `dataset` itself, which could then never be freed.
    """
    results = _kept.setdefault(dataset, {})
    if name not in results or results[name][0] != settings:
        results[name] = settings, make()
    result: T = results[name][1]
    return result


def bare_task(dataset: Dataset) -> Task:
    """All the items, with no classes and the default preparation."""
    how = Preparation()
    return prepared(dataset, "task", (), lambda: shared_task(dataset, dataset.bare(), how, ()))


def shared_task(
    dataset: Dataset, relabelled: Dataset, how: Preparation, classes: tuple[str, ...]
) -> Task:
    """The labelling task of `relabelled`, which is `dataset` with other labels.

    Tasks that prepare the same items in the same way share one pool, and so one representation.
    """

    def prepare_once(items: Dataset, how: Preparation, training: Bools, codes: Ints) -> Features:
        read = how.but(target=""), training.tobytes(), codes.tobytes() if how.select else None
        return prepared(dataset, "features", read, lambda: prepare(items, how, training, codes))

    task = labelling_task(relabelled, how, classes, prepare_once)
    space = prepared(dataset, "space", task.transform, lambda: task.space)
    test = space.training if task.test is task.pool else task.test
    return replace(task, space=space, pool=space.training, test=test)
