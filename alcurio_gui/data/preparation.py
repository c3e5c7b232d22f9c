"""From raw features to the ones that models see. Nothing here learns from a test item."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Bools, Floats, Ints, Texts, numbered
from alcurio_gui.data.dataset import UNLABELLED, Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import may_stop
from alcurio_gui.learn.projection import principal_components
from alcurio_gui.learn.selection import forward_selection
from alcurio_gui.learn.speakers import SHRINKAGE
from alcurio_gui.phrases import listing
from alcurio_gui.settings import Settings, setting

_SELECTION_CELLS = 100_000_000
_MOST_DOUBLED = 40_000_000  # Values. More stay float32 if they came so, to save memory.
_ROWS = 256  # copied at a time
_ENOUGH_PER_SPEAKER = 5  # items
# Past these, differences and ratios overflow. Tools write the largest float for a missing value.
_LARGEST_VALUE, _LEAST_DEVIATION = np.float64(1e307), 1e-303
_FARTHEST = 1e15  # standard deviations, of an item that set no scale. Its square fits a float32.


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


class Scaling(NamedTuple):
    """Each feature's mean and deviation on the training side."""

    means: Floats
    deviations: Floats  # 1 for a constant feature
    varies: Bools

    def __call__(self, values: Floats) -> Floats:
        """Z-scores of further items. A missing value, and a constant feature, become 0."""
        with np.errstate(over="ignore"):
            scores = (values - self.means) / self.deviations
        return np.where(_is_present(values) & self.varies, scores.clip(-_FARTHEST, _FARTHEST), 0)


@dataclass(frozen=True, eq=False)
class Transform:
    """What was done to a data set's features, so that the same can be done to new items."""

    per_speaker: bool
    training: Bools
    scaling: Scaling
    kept: Ints | slice  # the selected features
    components: Floats | None  # (components, kept features)

    def apply(self, old: Dataset, new: Dataset) -> Floats:
        """The prepared features of `new`, with the statistics of `old`'s training side."""
        columns = {name: column for column, name in enumerate(new.feature_names)}
        if missing := [name for name in old.feature_names if name not in columns]:
            raise AlcurioError(
                f"{new.name} lacks features that the model needs: {listing(missing, most=5)}. "
                f"Measure it with the same feature set as {old.name}."
            )
        values = new.features[:, [columns[name] for name in old.feature_names]]
        if self.per_speaker:
            speakers = numbered(np.concatenate([_speakers(old), _speakers(new)]))
            training = np.r_[self.training, np.zeros(len(new), dtype=bool)]
            values = _per_speaker(np.vstack([old.features, values]), speakers, training)[len(old) :]
        values = self.scaling(values)[:, self.kept]
        return values if self.components is None else values @ self.components.T


@dataclass(frozen=True, eq=False)
class Features:
    """Prepared features, for every item of a data set."""

    values: Floats  # (items, features)
    names: tuple[str, ...]
    offsets: Floats  # value · scale + offset is in the feature's own units
    scales: Floats
    transform: Transform


def prepare(dataset: Dataset, how: Preparation, training: Bools, classes: Ints) -> Features:
    """Z-score with the training side's statistics, then select and reduce if asked."""
    values, names = dataset.features, dataset.feature_names
    if how.per_speaker:
        values = _per_speaker(values, numbered(_speakers(dataset)), training)
    values, scaling = _standardised(values, training)
    offsets, scales = scaling.means, scaling.deviations
    kept: Ints | slice = slice(None)
    if how.select:
        rows = np.flatnonzero(training & (classes != UNLABELLED))
        if not len(rows):
            raise AlcurioError("Selecting features needs labelled items, and there are none.")
        rows = rows[:: len(rows) * len(names) * (classes.max() + 1) // _SELECTION_CELLS + 1]
        kept = np.array(forward_selection(values[rows], classes[rows]))
        values, offsets, scales = values[:, kept], offsets[kept], scales[kept]
        names = tuple(names[column] for column in kept)
    directions = None
    if isinstance(how.components, int) and how.components < len(names):
        components = principal_components(values[training], how.components)
        directions, names = components.directions, components.names
        values = values @ directions.T
        offsets, scales = np.zeros(len(names)), np.ones(len(names))
    transform = Transform(how.per_speaker, training, scaling, kept, directions)
    return Features(values, names, offsets, scales, transform)


def _speakers(dataset: Dataset) -> Texts:
    if dataset.speakers is None:
        raise AlcurioError(f"{dataset.name} names no speakers, so none can be normalised.")
    return dataset.speakers


def _is_present(values: Floats) -> Bools:
    return np.abs(values) < _LARGEST_VALUE


def _standardised(values: Floats, fit_on: Bools) -> tuple[Floats, Scaling]:
    """Z-scores, stored by column, and how they were made. A missing value becomes the mean.

    A feature that is constant where the statistics come from is 0 everywhere.
    """
    stays_single = values.dtype == np.float32 and values.size > _MOST_DOUBLED
    scores = np.empty(values.shape, np.float32 if stays_single else float, order="F")
    # Values stored by row are turned a piece at a time, which stays in the cache.
    rows = max(len(values), 1) if values.flags.f_contiguous else _ROWS
    for start in range(0, len(values), rows):
        scores[start : start + rows] = values[start : start + rows]
    count = values.shape[1]
    scaling = Scaling(np.zeros(count), np.ones(count), np.zeros(count, dtype=bool))
    width = max((1 << 18) // len(values), 1)  # Columns at a time, to keep the copies small.
    for start in range(0, count, width):
        if start:
            may_stop()
        part = slice(start, start + width)
        block = scores.T[part].astype(float, copy=False)  # (features, items)
        missing = ~_is_present(block)
        block[missing] = 0
        shares = fit_on / np.maximum(np.count_nonzero(fit_on & ~missing, axis=1), 1)[:, None]
        scaling.means[part] = means = np.einsum("fi,fi->f", shares, block)
        block -= means[:, None]
        block[missing] = 0
        # Squares would overflow or vanish for extreme values. A power of two loses no digit.
        unit = np.ldexp(0.5, np.frexp(np.maximum(block.max(axis=1), -block.min(axis=1)))[1])
        block /= unit[:, None]
        spread = unit * np.sqrt(np.einsum("fi,fi,fi->f", shares, block, block))
        scaling.varies[part] = varies = spread > 1e-11 * np.abs(means) + _LEAST_DEVIATION
        scaling.deviations[part] = deviations = np.where(varies, spread, 1)
        block *= (varies * unit / deviations)[:, None]
        np.clip(block, -_FARTHEST, _FARTHEST, out=scores.T[part])
    return scores, scaling


def _per_speaker(values: Floats, speakers: Ints, training: Bools) -> Floats:
    """Each speaker's z-scores. One who is only in the test set is measured against themselves.

    A few items say little of a voice, and one item would be all zeros. So the mean and variance of
    a speaker with under five count three more items, which have those of the whole training side.
    """
    order = np.argsort(speakers, kind="stable")
    scores = np.ascontiguousarray(_standardised(values, training)[0])
    for rows in np.split(order, np.cumsum(np.bincount(speakers))[:-1]):
        fit_on = training[rows] if training[rows].any() else ~training[rows]
        if fit_on.sum() >= _ENOUGH_PER_SPEAKER:
            scores[rows] = _standardised(values[rows], fit_on)[0]
            continue
        present = _is_present(values[rows])
        counts = present[fit_on].sum(axis=0) + SHRINKAGE
        centred = (scores[rows] - scores[rows[fit_on]].sum(axis=0) / counts) * present
        variances = (np.square(centred[fit_on]).sum(axis=0) + SHRINKAGE) / counts
        scores[rows] = centred / np.sqrt(variances)
    return scores
