"""A data set made ready for one run: a pool to ask about, and a test set to score on."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from alcurio_gui.arrays import Bools, Floats, Ints
from alcurio_gui.data import margin
from alcurio_gui.data.dataset import UNLABELLED, Dataset
from alcurio_gui.data.preparation import Features, Preparation, Transform, prepare
from alcurio_gui.data.space import Space
from alcurio_gui.data.splits import GIVEN, held_out, unscored, why_one_class
from alcurio_gui.errors import AlcurioError
from alcurio_gui.learn.parzen import automatic_sigma, cross_validated_sigma
from alcurio_gui.phrases import listing

OTHER = "other"  # A person's class of this name stands for the data's classes that they left out.


@dataclass(frozen=True, eq=False)
class Task:
    """The pool and the test set. Pool items are numbered by their place in `rows`."""

    dataset: Dataset
    target: str
    classes: tuple[str, ...]
    space: Space
    rows: Ints  # each pool item's row in the data set
    pool: Floats  # (pool items, features)
    truth: Ints  # (pool items,) for the oracle, and never for a strategy
    test: Floats
    test_truth: Ints
    left_out: Floats  # the features of the items within the margin
    is_training: Bools  # for each row of the data set, whether it was not held out
    split: str  # how the test set was chosen, in words
    transform: Transform

    @property
    def tells_items_apart(self) -> bool:
        """Whether any feature varies on the training side."""
        return bool(self.transform.scaling.varies.any())

    def id(self, item: int) -> str:
        """The data set's id of a pool item."""
        return str(self.dataset.ids[self.rows[item]])

    def item(self, id: str) -> int | None:
        """The pool item that has an id, if any does."""
        return self._items.get(id)

    @cached_property
    def _items(self) -> dict[str, int]:
        return {id: item for item, id in enumerate(self.dataset.ids[self.rows])}

    def sigma(self, setting: float | str) -> float:
        """The number that a σ setting stands for."""
        if isinstance(setting, str):
            return self._cross_validated_sigma if setting == "cv" else self._automatic_sigma
        return setting

    @cached_property
    def _automatic_sigma(self) -> float:
        return automatic_sigma(self.pool)

    @cached_property
    def _cross_validated_sigma(self) -> float:
        known = self.truth != UNLABELLED
        if len(np.unique(self.truth[known])) < 2:
            raise AlcurioError("Cross-validating σ needs labelled items of two classes.")
        groups = self.dataset.groups.codes[self.rows[known]]
        return cross_validated_sigma(self.pool[known], self.truth[known], len(self.classes), groups)


def find_target(dataset: Dataset, name: str) -> str:
    """The target that a user means, in any letter case; with no name, the data's first."""
    if not name:
        return dataset.targets[0] if dataset.targets else ""
    for target in sorted(dataset.targets, key=name.__ne__):
        if target.casefold() == name.strip().casefold():
            return target
    known = listing(dataset.targets) or "none"
    raise AlcurioError(f'{dataset.name} has no class or rating "{name}". It has: {known}.')


def simulation_task(dataset: Dataset, how: Preparation, rng: np.random.Generator) -> Task:
    """A task whose pool the data can answer for, with a test set that `rng` may have to draw."""
    target = find_target(dataset, how.target)
    if not target:
        raise AlcurioError(
            f"{dataset.name} has no labels or ratings to simulate with. "
            "Give it a column named label, or be the oracle yourself."
        )
    everything = np.ones(len(dataset), dtype=bool)
    codes = _classes(dataset, target, 0.0, everything)[2]
    test, split = held_out(dataset, codes, rng)
    task = _task(dataset, how, target, test, split, prepare, keep_unlabelled=False)
    for side, truth in (("pool", task.truth), ("test set", task.test_truth)):
        if len(present := np.unique(truth)) < 2:
            holds = f'only the class "{task.classes[present[0]]}"' if len(present) else "no item"
            by_margin = how.margin and side == "pool"
            advice = "Lower the margin." if by_margin else why_one_class(dataset, codes)
            raise AlcurioError(f"The {side} of {dataset.name} holds {holds} of {target}. {advice}")
    return task


def labelling_task(
    dataset: Dataset,
    how: Preparation,
    classes: tuple[str, ...],
    prepare: Callable[..., Features] = prepare,
) -> Task:
    """A task for a person, with their classes or else the data's. Nothing is held out.

    Only a made-up problem keeps its test set. Elsewhere, whatever true labels the data has for
    these classes stand in for one, so that a person's curve can be drawn beside simulated ones.
    A caller that keeps the prepared features gives its own `prepare`.
    """
    made_up = dataset.truth is not None and dataset.is_test is not None
    test = np.asarray(dataset.is_test) if made_up else np.zeros(len(dataset), dtype=bool)
    target = find_target(dataset, how.target)
    task = _task(dataset, how, target, test, "", prepare, keep_unlabelled=True)
    classes = classes or task.classes
    theirs = {name.casefold(): code for code, name in enumerate(classes)}
    unknown = theirs.keys() - set(map(str.casefold, task.classes))
    rest = theirs[OTHER] if unknown == {OTHER} else UNLABELLED
    recode = np.array([*(theirs.get(c.casefold(), rest) for c in task.classes), UNLABELLED])
    truth = recode[task.truth]
    points, points_truth = (task.test, recode[task.test_truth]) if made_up else (task.pool, truth)
    known = points_truth != UNLABELLED
    return replace(
        task,
        classes=classes,
        truth=truth,
        test=points if known.all() else points[known],
        test_truth=points_truth[known],
        split=GIVEN if made_up else "on all items",
    )


def prepared_like(task: Task, new: Dataset) -> Floats:
    """New items as points for the task's models, of shape (items, the pool's features).

    They are scaled and reduced with the pool's statistics, and `gp` is told who spoke them.
    """
    points = task.transform.apply(task.dataset, new)
    if new.speakers is not None and task.space.speakers is not None:
        task.space.representation.introduce(points, new.speakers)
    return points


def _task(
    dataset: Dataset,
    how: Preparation,
    target: str,
    test: Bools,
    split: str,
    prepare: Callable[..., Features],
    keep_unlabelled: bool,
) -> Task:
    """The task with the items in `test` held out. `split` says in words how they were chosen."""
    if not len(dataset):
        raise AlcurioError(f"{dataset.name} has no items. Add some, or bring back retired ones.")
    if not dataset.feature_names:
        studied = " Its ratings alone can be studied under Rank." if dataset.ratings else ""
        raise AlcurioError(
            f"{dataset.name} has no features to learn from. Open its recordings, or a table of "
            f"features with this one joined to it.{studied}"
        )
    if how.margin and target not in dataset.ratings:
        ratings = f"Choose one of: {listing(dataset.ratings)}." if dataset.ratings else ""
        raise AlcurioError(f"A margin needs a rating as the target. {ratings}".strip())
    classes, for_training, for_testing = _classes(dataset, target, how.margin, ~test)
    features = prepare(dataset, how, ~test, np.where(test, UNLABELLED, for_training))
    answerable = for_training != UNLABELLED
    rated = (for_testing != UNLABELLED) & ~unscored(dataset, test)
    rating = dataset.ratings.get(target)
    has_value = ~np.isnan(rating.values) if rating else rated  # The centre has no class.
    pool = ~test & (answerable | keep_unlabelled)

    def side(rows: Bools) -> Floats:
        """Stored by column, as kernels and cuts read them."""
        values = features.values if rows.all() else np.compress(rows, features.values.T, axis=1).T
        values.flags.writeable = False
        return values

    training, scored, speakers = side(~test), side(test & rated), dataset.speakers
    space = Space(features.names, features.offsets, features.scales, training)
    if speakers is not None:
        space = replace(space, speakers=speakers[~test], test=(scored, speakers[test & rated]))
    return Task(
        dataset=dataset,
        target=target,
        classes=classes,
        space=space,
        rows=np.flatnonzero(pool),
        pool=training if (pool == ~test).all() else side(pool),
        truth=for_training[pool],
        test=scored,
        test_truth=for_testing[test & rated],
        left_out=side(~test & has_value & ~pool),
        is_training=~test,
        split=split,
        transform=features.transform,
    )


def _classes(
    dataset: Dataset, target: str, width: float, training: Bools
) -> tuple[tuple[str, ...], Ints, Ints]:
    """The class names, and every item's class as a training item and as a test item."""
    if rating := dataset.ratings.get(target):
        offsets = margin.Scale.of(rating, training).offsets(rating.values)
        for_training = margin.training_classes(offsets, width)
        return margin.CLASSES, for_training, margin.held_out_classes(offsets)
    if labels := dataset.labels.get(target):
        return labels.classes, labels.codes, labels.codes
    unknown = np.full(len(dataset), UNLABELLED)
    return (), unknown, unknown
