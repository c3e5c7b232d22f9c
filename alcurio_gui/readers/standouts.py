"""Features that may be another model's score, where the table cannot tell.

A score has no fixed scale, so its values are just like those of a strong measurement. It stays
a feature, and the user is told its name.
"""

from collections.abc import Collection, Iterator

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.dataset import UNLABELLED, Dataset
from alcurio_gui.phrases import listing
from alcurio_gui.readers.names import is_acoustic, is_measurement, is_metadata

_STRONG = 1.3  # standard deviations between a class and the rest, which is an AUC of 0.82
_LEAD = 1.5  # times the strength of the next feature
_MOST_LEADERS = 3
_FEWEST_ITEMS = 30
_MOST_ITEMS, _MOST_CELLS = 2_000, 2_000_000
_MOST_CLASSES = 20  # The commonest are looked at.


def about_standouts(dataset: Dataset, among: Collection[str]) -> Iterator[str]:
    """A note for each target that a few features foretell far better than the others do.

    It names only those `among` some features, and never one whose name says what was measured.
    """
    names = dataset.feature_names
    if len(names) < 3:
        return
    untold = set(among)
    for target, strengths in _strengths(dataset):
        found = [name for name in _standouts(strengths, names) if name in untold]
        if doubted := [name for name in found if not (is_acoustic(name) or is_metadata(name))]:
            untold -= set(doubted)
            yield (
                f"{dataset.name}: {target} can largely be told from {listing(doubted)} alone. If "
                "that is a model's score, it flatters every result: give it the role ignore. "
                "If it was measured, the role feature ends this note."
            )


def _standouts(strengths: Floats, names: tuple[str, ...]) -> list[str]:
    """The strong features that lead the rest by far, or that are named unlike all the rest."""
    order = np.argsort(-strengths)
    best = strengths[order]
    if best[0] < _STRONG:
        return []
    for count in range(min(_MOST_LEADERS, max(len(names) // 5, 1)), 0, -1):
        if best[count - 1] >= max(_STRONG, _LEAD * best[count]):
            return [names[place] for place in order[:count]]
    some = names[:: len(names) // 100 + 1]
    strong = [names[place] for place in order[:_MOST_LEADERS] if strengths[place] >= _STRONG]
    for is_usual in (is_acoustic, is_measurement):
        if sum(map(is_usual, some)) >= 0.75 * len(some):
            return [name for name in strong if not is_usual(name)]
    return []


def _strengths(dataset: Dataset) -> Iterator[tuple[str, Floats]]:
    """For each target, (features,) how well each feature tells it alone, as Cohen's d."""
    for target, labels in dataset.labels.items():
        known = np.flatnonzero(labels.codes != UNLABELLED)
        if len(rows := _sample(known, dataset)):
            codes = labels.codes[rows]
            counts = np.bincount(codes)
            common = np.argsort(-counts)[:_MOST_CLASSES]
            common = common[(counts[common] >= 5) & (counts[common] < len(rows))]
            shares = counts[common] / len(rows)
            members = (codes == common[:, None]).astype(float)
            yield target, _effect_sizes(dataset.features[rows], members, shares * (1 - shares))
    for target, rating in dataset.ratings.items():
        if len(rows := _sample(np.flatnonzero(~np.isnan(rating.values)), dataset)):
            # This takes the rating for two classes of one size.
            answers = rating.values[None, rows]
            yield target, _effect_sizes(dataset.features[rows], answers, np.array([0.25]))


def _sample(rows: Ints, dataset: Dataset) -> Ints:
    """Some of the rows in rising order, or none if they are too few to judge by."""
    if len(rows) < _FEWEST_ITEMS:
        return rows[:0]
    most = np.clip(_MOST_CELLS // len(dataset.feature_names), 200, _MOST_ITEMS)
    return np.sort(np.random.default_rng(0).choice(rows, min(most, len(rows)), replace=False))


def _effect_sizes(features: Floats, answers: Floats, variances: Floats) -> Floats:
    """(features,) the largest Cohen's d over the (classes, items) `answers`, or 0 if it is chance.

    `features` is (items, features). `variances` has p(1 − p) for each class's share p.
    """
    with np.errstate(all="ignore"):  # A constant or overflowing column gives NaN, and then 0.
        gaps = np.isnan(features)
        features = np.where(gaps, 0, features)
        features -= features.sum(axis=0) / (~gaps).sum(axis=0)
        features[gaps] = 0
        answers = answers - answers.mean(axis=1, keepdims=True)
        squares = np.outer(
            np.square(answers).sum(axis=1), np.einsum("if,if->f", features, features)
        )
        explained = np.minimum(np.square(answers @ features) / squares, 1 - 1e-9)
        odds = explained / (1 - explained)
        is_no_chance = odds * len(features) > 16 + 2 * np.log(features.shape[1])
        sizes = np.where(is_no_chance, np.sqrt(odds / variances[:, None]), 0)
    return np.asarray(sizes.max(axis=0, initial=0))
