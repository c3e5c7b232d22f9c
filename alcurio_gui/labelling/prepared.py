"""What a learner works out from the features alone, kept for as long as their data set is.

A learner is made anew whenever a setting changes. Preparing 100,000 items takes seconds, so it is
done once, and can be done ahead of time on any thread.
"""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.preparation import Preparation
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
    return prepared(dataset, "", (), lambda: labelling_task(dataset.bare(), Preparation(), ()))
