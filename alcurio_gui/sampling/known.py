"""All that a strategy may know: the features, and the answers that it has asked for."""

import functools
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np

from alcurio_gui.arrays import Bools, Floats, Ints
from alcurio_gui.learn.gaussian import Fit
from alcurio_gui.learn.learner import Learner
from alcurio_gui.learn.logspace import probabilities
from alcurio_gui.learn.model import Model
from alcurio_gui.sampling.cuts import Place
from alcurio_gui.sampling.zones import Partition

F = TypeVar("F", bound=Callable[..., Any])


class Stream(IntEnum):
    """The independent uses of random numbers. A seed and a repeat fix them all."""

    SPLIT, ORDER, START, TIES, STRATEGY, ORACLE, PREPARATION = range(7)


def generator(seed: int, repeat: int, stream: Stream, position: int = 0) -> np.random.Generator:
    """The generator for one use, at one position in a run."""
    return np.random.default_rng([seed, repeat, stream, position])


@dataclass(frozen=True, eq=False)
class Pool:
    """What stays the same through a run, apart from `closed_at`, which only fills up."""

    features: Floats
    coordinates: Floats  # what cuts use: the features, or the two axes of a plane
    order: Ints  # the random draw order, which all strategies of a repeat share
    ranks: Ints  # each item's place in that order
    tie_breaks: Floats  # a random number in [0, 1) for each position
    closed_at: Ints  # the position from which each item is no longer on offer
    seed: int
    repeat: int
    cuts: dict[Hashable, Place | None]  # those found so far, by any run on these coordinates

    def random(self, stream: Stream, position: int = 0) -> np.random.Generator:
        """This run's generator for one use."""
        return generator(self.seed, self.repeat, stream, position)


@dataclass(frozen=True, eq=False)
class Known:
    """The state of a run between two batches."""

    pool: Pool
    learner: Learner
    ready: Callable[[Model], Model]  # gives any model the run's σ and seed
    labels: int
    partition: Partition | None

    @property
    def features(self) -> Floats:
        """The whole pool, of shape (items, features). An item is a row number."""
        return self.pool.features

    @property
    def classes(self) -> int:
        """How many classes there are."""
        return self.learner.training.classes

    @property
    def labelled(self) -> Ints:
        """The labelled items, in the order of asking."""
        return self.learner.training.items(self.labels)

    @property
    def answers(self) -> Ints:
        """The labelled items' classes, numbered from 0."""
        return self.learner.training.answers(self.labels)

    @property
    def is_open(self) -> Bools:
        """For each item, whether it may be asked."""
        return self.pool.closed_at > self.labels

    @property
    def unlabelled(self) -> Ints:
        """The items that may be asked."""
        return np.flatnonzero(self.is_open)

    @property
    def model(self) -> Model:
        """The global model, unfitted."""
        return self.learner.model

    @property
    def weights(self) -> Floats:
        """The global model's log weights on the pool, of shape (classes, items)."""
        return self.learner.on_pool.at(self.labels)

    @property
    def probabilities(self) -> Floats:
        """The global model's probabilities on the pool, of shape (items, classes)."""
        return probabilities(self.weights).T

    def gaussian_fit(self) -> Fit:
        """The global model, fitted, where it is `gp`."""
        fit = self.learner.fitted(self.labels)
        assert isinstance(fit, Fit)
        return fit

    def random(self) -> np.random.Generator:
        """A fresh generator that depends only on the seed and the position."""
        return self.pool.random(Stream.STRATEGY, self.labels)


def remembered(function: F) -> F:
    """Keep a function's results for as long as its first argument, a Pool or a Known, lives.

    It is how a strategy, which holds no state, avoids working something out twice.
    """
    results: WeakKeyDictionary[Pool | Known, dict[Hashable, Any]] = WeakKeyDictionary()

    @functools.wraps(function)
    def recall(owner: Pool | Known, *arguments: Hashable) -> Any:
        its_results = results.get(owner) or results.setdefault(owner, {})
        if arguments not in its_results:
            its_results[arguments] = function(owner, *arguments)
        return its_results[arguments]

    return cast(F, recall)
