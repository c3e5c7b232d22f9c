"""Features that may be another model's score, where the table cannot tell.

A score has no fixed scale, so its values are just like those of a strong measurement. Unless its
name gives it away, it stays a feature, and the user is told.
"""

from collections.abc import Collection, Iterator

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.dataset import UNLABELLED, Dataset
from alcurio_gui.phrases import listing
from alcurio_gui.readers.names import is_acoustic, is_measurement, is_metadata

_STRONG = 1.3  # standard deviations between a class and the rest, which is an AUC of 0.82
_FAIR = 0.7  # an AUC of 0.69
_LEAD = 1.5  # times the strength of the next feature
_MOST_LEADERS = 3
_FEWEST_ITEMS = 30
_MOST_ITEMS, _MOST_CELLS = 2_000, 1_000_000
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


def foretell(columns: Floats, target: Floats, is_rating: bool) -> bool:
    """Whether any of some (columns, items) tells a target fairly well by itself."""
    return bool((_strengths_for(_unit_rows(columns), target, is_rating) >= _FAIR).any())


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
    samples: dict[bytes, Floats] = {}  # Targets without gaps all ask for the same rows.
    for target in dataset.targets:
        labels = dataset.labels.get(target)
        values = labels.codes if labels else dataset.ratings[target].values
        rows = np.flatnonzero(values != UNLABELLED if labels else ~np.isnan(values))
        if len(rows) < _FEWEST_ITEMS:
            continue
        most = np.clip(_MOST_CELLS // len(dataset.feature_names), 150, _MOST_ITEMS)
        rows = np.sort(np.random.default_rng(0).choice(rows, min(most, len(rows)), replace=False))
        if (key := rows.tobytes()) not in samples:
            samples[key] = _unit_rows(dataset.features.T[:, rows])
        yield target, _strengths_for(samples[key], values[rows], is_rating=not labels)


def _strengths_for(unit_rows: Floats, target: Floats | Ints, is_rating: bool) -> Floats:
    """(features,) from unit rows of shape (features, items), and a target without gaps."""
    if is_rating:  # It counts as two classes of one size.
        answers, shares = target[None].astype(float), np.array([[0.5]])
    else:
        counts = np.bincount(target.astype(int))
        common = np.argsort(-counts)[:_MOST_CLASSES]
        answers = target == common[counts[common] >= 5, None]
        shares = answers.mean(axis=1, keepdims=True)
    correlations = _unit_rows(answers) @ unit_rows.T
    return np.asarray(_cohens_d(correlations, shares, len(target)).max(axis=0, initial=0))


def _unit_rows(values: Floats) -> Floats:
    """Each row with mean 0 and length 1, so that products are correlations. A gap becomes 0."""
    values = values.astype(float)
    gaps = np.isnan(values)
    values[gaps] = 0
    with np.errstate(all="ignore"):  # A constant or overflowing row tells nothing, and becomes 0.
        values -= (values.sum(axis=1) / (values.shape[1] - gaps.sum(axis=1)))[:, None]
        values[gaps] = 0
        values /= np.sqrt(np.einsum("ri,ri->r", values, values))[:, None]
    return np.nan_to_num(values, copy=False, posinf=0, neginf=0)


def _cohens_d(correlations: Floats, shares: Floats, items: int) -> Floats:
    """From (classes, features) correlations and (classes, 1) shares. 0 where it may be chance."""
    explained = np.minimum(np.square(correlations), 1 - 1e-9)
    odds = explained / (1 - explained)
    is_no_chance = odds * items > 16 + 2 * np.log(correlations.shape[1])
    return np.sqrt(np.where(is_no_chance, odds, 0) / np.maximum(shares * (1 - shares), 1e-9))
