"""From raw features to the ones that models see. Nothing here learns from a test item."""

from dataclasses import dataclass

import numpy as np

from alcurio_gui.arrays import Bools, Floats, Ints
from alcurio_gui.data.dataset import UNLABELLED, Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.learn.projection import principal_components
from alcurio_gui.learn.selection import forward_selection
from alcurio_gui.settings import Settings, setting

_SELECTION_CELLS = 100_000_000


@dataclass(frozen=True)
class Preparation(Settings):
    """What is to be learnt, and what is done to the data before the run."""

    target: str = setting("", "The column to learn: a class or a rating. By default, the first.")
    margin: float = setting(
        0.0,
        "Leaves out of the pool the items rated near the middle, where raters disagree. "
        "It is the width of that band, on a scale from −1 to 1.",
        low=0,
        high=2,
        slider=(0, 1),
        label="Margin",
    )
    per_speaker: bool = setting(
        False,
        "Measures each feature against the same speaker's other items, so that a loud or high "
        "voice does not pass for an emotion.",
        label="Normalise per speaker",
    )
    select: bool = setting(
        False,
        "Keeps only the features that help a naive Bayes classifier, as the paper does. "
        "It reads the whole pool's labels.",
        label="Select features",
    )
    components: int | str = setting(
        "all",
        "Replaces the features by this many principal components.",
        kind=int,
        low=1,
        words=("all",),
        slider=(2, 100),
        label="PCA size",
    )


@dataclass(frozen=True, eq=False)
class Features:
    """Prepared features, for every item of a data set."""

    values: Floats  # (items, features)
    names: tuple[str, ...]
    offsets: Floats  # value · scale + offset is in the feature's own units
    scales: Floats


def prepare(dataset: Dataset, how: Preparation, training: Bools, classes: Ints) -> Features:
    """Z-score with the training side's statistics, then select and reduce if asked."""
    values, names = dataset.features, dataset.feature_names
    if how.per_speaker:
        if dataset.speaker_codes is None:
            raise AlcurioError(f"{dataset.name} names no speakers, so none can be normalised.")
        values = _per_speaker(values, dataset.speaker_codes, training)
    values, offsets, scales = _standardised(values, training)
    if how.select:
        rows = np.flatnonzero(training & (classes != UNLABELLED))
        if not len(rows):
            raise AlcurioError("Selecting features needs labelled items, and there are none.")
        rows = rows[:: len(rows) * len(names) * (classes.max() + 1) // _SELECTION_CELLS + 1]
        kept = forward_selection(values[rows], classes[rows])
        values, offsets, scales = values[:, kept], offsets[kept], scales[kept]
        names = tuple(names[column] for column in kept)
    if isinstance(how.components, int) and how.components < len(names):
        components = principal_components(values[training], how.components)
        values, names = values @ components.directions.T, components.names
        offsets, scales = np.zeros(len(names)), np.ones(len(names))
    return Features(values, names, offsets, scales)


def _standardised(values: Floats, fit_on: Bools) -> tuple[Floats, Floats, Floats]:
    """Z-scores, with their means and deviations. A missing value becomes the mean.

    A feature that is constant where the statistics come from is 0 everywhere.
    """
    scores = np.empty(values.shape, order="F")
    means, deviations = np.zeros(values.shape[1]), np.ones(values.shape[1])
    width = max((1 << 20) // len(values), 1)  # Columns at a time, to keep the copies small.
    for start in range(0, values.shape[1], width):
        part = slice(start, start + width)
        block = scores[:, part]
        block[:] = values[:, part]
        present = np.isfinite(block)
        block[~present] = 0
        shares = fit_on / np.maximum(present[fit_on].sum(axis=0), 1)[:, None]
        means[part] = np.einsum("fi,if->f", shares, block)
        block -= means[part]
        block *= present
        # Squares would overflow or vanish for extreme values. A power of two loses no digit.
        unit = np.ldexp(0.5, np.frexp(np.maximum(block.max(axis=0), -block.min(axis=0)))[1])
        block /= unit
        spread = unit * np.sqrt(np.einsum("fi,if,if->f", shares, block, block))
        varies = spread > 1e-11 * np.abs(means[part])
        deviations[part] = np.where(varies, spread, 1)
        block *= varies * unit / deviations[part]
    return scores, means, deviations


def _per_speaker(values: Floats, speakers: Ints, training: Bools) -> Floats:
    """Each speaker's z-scores. One who is only in the test set is measured against themselves."""
    order = np.argsort(speakers, kind="stable")
    scores = np.empty(values.shape)
    for rows in np.split(order, np.cumsum(np.bincount(speakers))[:-1]):
        fit_on = training[rows] if training[rows].any() else ~training[rows]
        scores[rows] = _standardised(values[rows], fit_on)[0]
    return scores
