"""Each method, tuned on the development speakers and then scored on the others."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.margin import held_out_classes
from alcurio_gui.interrupts import Progress, unwatched
from alcurio_gui.ranking import methods
from alcurio_gui.ranking.hinge import Constraints, minimise, minimise_along
from alcurio_gui.ranking.precision import precision_at
from alcurio_gui.ranking.protocol import Fold, Splits
from alcurio_gui.ranking.selection import floating_selection, shortlist

# C times the number of constraints, so that one grid suits every method and size.
STRENGTHS = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1e3, 3e3, 1e4)
EPSILONS = (0.1, 0.25, 0.5, 1.0, 1.5)  # The SVR has no margin to tune, so it tunes its tube.
# A large fold is tuned on a sample of its training items. More would hardly change the choice.
_TUNING_ITEMS_PER_FEATURE, _FEWEST_TUNING_ITEMS = 100, 5_000


class Method(NamedTuple):
    """A method with the settings that it uses: the SVM has no pairs, and the SVR no margin."""

    name: str  # a key of `METHODS`
    margin: float | None = None
    pairs: int | None = None

    @classmethod
    def all_at(cls, margin: float, pairs: int) -> tuple["Method", ...]:
        """The three methods at a margin and a number of pairs."""
        return cls("rank-svm", margin, pairs), cls("svm", margin), cls("svr")


class MethodResult(NamedTuple):
    """What tuning chose for a method, and how it then did on the test folds."""

    method: Method
    strength: float  # one of STRENGTHS
    epsilon: float | None  # one of EPSILONS, for the SVR
    development: float  # P@K, averaged over K and the development speakers' folds
    precisions: Floats  # (test folds, KS)
    weights: Floats  # (test folds, features)
    constraints: float  # the mean number in a test fold, such as the pairs that were there to use


class Experiment:
    """The folds of one design, with the features selected. Making one does the selecting."""

    def __init__(self, splits: Splits, progress: Progress = unwatched) -> None:
        self.splits = splits
        self.columns = _selected(splits, progress)
        most = max(_TUNING_ITEMS_PER_FEATURE * len(self.columns), _FEWEST_TUNING_ITEMS)
        rng = np.random.default_rng(splits.design.seed)
        self._tuning = [
            _sampled(splits.fold(split, splits.z_scores(split.train, self.columns)), most, rng)
            for split in splits.tuning
        ]
        # Every item's features, as each test fold's models see them.
        self._z_scores = [
            splits.z_scores(split.train, self.columns).astype(np.float32, order="C")
            for split in splits.testing
        ]

    def result(self, method: Method) -> MethodResult:
        """Tune a method on the development folds, then train and score it on each test fold."""
        development, strength, epsilon = max(self._tried(method), key=lambda each: each[0])
        weights, precisions, sizes = [], [], []
        for number, fold in enumerate(map(self.splits.fold, self.splits.testing, self._z_scores)):
            constraints = self._constraints(method, epsilon, fold, number)
            weights.append(
                minimise(constraints, strength / len(constraints.gaps))[: len(self.columns)]
            )
            precisions.append(precision_at(fold.test @ weights[-1], fold.sides))
            sizes.append(len(constraints.gaps))
        found = np.array(precisions), np.array(weights), float(np.mean(sizes))
        return MethodResult(method, strength, epsilon, development, *found)

    def scores(self, result: MethodResult) -> Floats:
        """Every item's score, rated or not: the mean of the models that never trained on it."""
        unseen = ~np.array([split.train for split in self.splits.testing])
        weights = result.weights.astype(np.float32)
        scores = np.array([x @ w for x, w in zip(self._z_scores, weights, strict=True)], float)
        return np.asarray(scores.mean(axis=0, where=unseen))

    def _tried(self, method: Method) -> Iterator[tuple[float, float, float | None]]:
        """The development precision of each strength and ε."""
        for epsilon in EPSILONS if method.name == "svr" else (None,):
            precisions = np.zeros(len(STRENGTHS))
            for number, fold in enumerate(self._tuning):
                constraints = self._constraints(method, epsilon, fold, number)
                weights = minimise_along(constraints, np.divide(STRENGTHS, len(constraints.gaps)))
                scores = weights[:, : len(self.columns)] @ fold.test.T
                precisions += precision_at(scores, fold.sides).mean(axis=1)
            for precision, strength in zip(precisions, STRENGTHS, strict=True):
                yield float(precision) / len(self._tuning), strength, epsilon

    def _constraints(
        self, method: Method, epsilon: float | None, fold: Fold, number: int
    ) -> Constraints:
        if method.margin is None:
            return methods.svr(fold.train, fold.offsets, epsilon or 0)
        if method.pairs is None:
            return methods.svm(fold.train, fold.offsets, method.margin)
        rng = np.random.default_rng([self.splits.design.seed, number])
        return methods.rank_svm(fold.train, fold.offsets, method.margin, method.pairs, rng)


def _sampled(fold: Fold, most: int, rng: np.random.Generator) -> Fold:
    """The fold with up to `most` training items, evenly spread over the order of their ratings."""
    if len(fold.train) <= most:
        return fold
    order = np.lexsort((rng.random(len(fold.train)), fold.offsets))
    rows = np.sort(order[np.linspace(0, len(order) - 1, most).round().astype(int)])
    return fold._replace(train=fold.train[rows], offsets=fold.offsets[rows])


def _selected(splits: Splits, progress: Progress) -> Ints:
    """The columns of the features that the development speakers favour."""
    most, columns = splits.design.features, len(splits.dataset.feature_names)
    if columns <= most:
        return np.arange(columns)
    rows = splits.development & splits.rated
    x = splits.development_z_scores()
    offsets = splits.offsets(splits.development)
    listed = shortlist(x, held_out_classes(offsets) == 1)
    held_out = [split.test[rows] for split in splits.tuning]
    scored = [splits.scored(split)[rows] for split in splits.tuning]

    def report(chosen: int) -> None:
        progress("Selecting features", chosen, most)

    return listed[floating_selection(x[:, listed], offsets, held_out, most, report, scored)]
