"""A card: all that an annotator is shown of the item, or the pair, before them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.labelling.annotations import Annotation, Items
from alcurio_gui.labelling.prepared import prepared
from alcurio_gui.labelling.question import Option, Question
from alcurio_gui.labelling.session import Session
from alcurio_gui.speech.audio import ClipError
from alcurio_gui.speech.listening import Scale, Sound, listen, shared_scale

_MOST_VALUES = 24
_HUGE = 1e307  # The difference of two larger values could overflow.
_SAMPLE = 1_000
_BINS = 40


class FeatureValue(NamedTuple):
    """One of an item's features against the pool's."""

    name: str
    value: float  # in its own units; NaN if missing
    share_below: float  # of the pool
    place: float  # from 0 to 1 across the histogram
    histogram: Floats  # of the pool, with the peak at 1


class Side(NamedTuple):
    """One item, as it is heard or seen."""

    sound: Sound | None
    no_sound: str  # why not, without the file's name
    transcript: str
    values: tuple[FeatureValue, ...]  # where there is no sound; of many, the most unusual


@dataclass(frozen=True, eq=False)
class Card:
    items: Items
    options: list[Option]
    is_query: bool  # or else the annotator picked it
    earlier: Annotation | None
    earlier_words: str
    is_on_old_sound: bool  # whether the sound has changed since the earlier answer
    sides: tuple[Side, ...]  # the item, or A and B
    rule: str  # of a made-up problem
    revealed: str  # the id, the data's label and the model's opinion, once they are revealed

    @property
    def sounds(self) -> tuple[Sound, ...]:
        return tuple(side.sound for side in self.sides if side.sound)

    @property
    def scale(self) -> Scale | None:
        """The one that a pair's pictures share."""
        return shared_scale(self.sounds) if self.sounds else None

    @property
    def no_sound(self) -> str:
        """Why there is nothing to hear, or ""."""
        return "" if self.sounds else self.sides[0].no_sound


def card_for(session: Session, question: Question, items: Items, is_query: bool) -> Card:
    dataset, earlier = session.dataset, session.own_answer(question, items)
    rows = [dataset.rows[id] for id in items]
    heard = [hear(dataset, row) for row in rows]
    values = [() for _ in rows] if any(sound for sound, _ in heard) else _values(dataset, rows)
    words = ["" if dataset.transcripts is None else dataset.transcripts[row] for row in rows]
    opinions = ([id, *session.learner(question).opinion(id)] for id in items)
    return Card(
        items=items,
        options=question.options,
        is_query=is_query,
        earlier=earlier,
        earlier_words=question.words(earlier.value) if earlier else "",
        is_on_old_sound=bool(earlier and session.is_on_old_sound(earlier)),
        sides=tuple(Side(*heard[k], words[k], values[k]) for k in range(len(rows))),
        rule=f"It is {dataset.truth.words}." if dataset.truth and len(items) == 1 else "",
        revealed="   |   ".join(map("  ·  ".join, opinions)) if session.is_revealed else "",
    )


def hear(dataset: Dataset, row: int) -> tuple[Sound | None, str]:
    """An item's sound, or why it has none."""
    if not (dataset.audio and dataset.audio.files[row]):
        return None, "This item has no recording."
    try:
        return listen(dataset.audio.clip(row)), ""
    except ClipError as error:
        return None, f"Its recording cannot be played: {error.reason}."


def _values(dataset: Dataset, shown: list[int]) -> list[tuple[FeatureValue, ...]]:
    """For each of one or two rows, the same features."""
    own, pool = dataset.features[shown], prepared(dataset, "sample", (), lambda: _Sample(dataset))
    below = pool.shares_below(own)
    columns = np.arange(own.shape[1])
    if len(columns) > _MOST_VALUES:  # Where one item is most unusual, or two differ most.
        gaps = np.abs(below[0] - (below[1] if len(shown) > 1 else 0.5))
        columns = np.argsort(-gaps * np.isfinite(own).all(axis=0), kind="stable")[:_MOST_VALUES]
    values: list[list[FeatureValue]] = [[] for _ in shown]
    for k in columns.tolist():
        name, (histogram, low, high) = dataset.feature_names[k], pool.histogram(k)
        for side, value, share in zip(values, own[:, k].tolist(), below[:, k], strict=True):
            place = float(np.clip((value - low) / (high - low), 0, 1))
            side.append(FeatureValue(name, value, share, place, histogram))
    return list(map(tuple, values))


class _Sample:
    """The features of some evenly spaced items, which stand for the pool."""

    def __init__(self, dataset: Dataset) -> None:
        self._values = np.ascontiguousarray(dataset.features[:: len(dataset) // _SAMPLE + 1])
        self._present = np.maximum(np.isfinite(self._values).sum(axis=0), 1)
        self._histograms: dict[int, tuple[Floats, float, float]] = {}

    def shares_below(self, items: Floats) -> Floats:
        """Of the same shape, (items, features). An equal value counts for half."""
        values, items = self._values, items[:, None]
        halves = (values < items).view(np.uint8) + (values <= items)
        return np.asarray(halves.sum(axis=1, dtype=np.uint16) / (2 * self._present))

    def histogram(self, feature: int) -> tuple[Floats, float, float]:
        """Its heights, with the peak at 1, and its two ends."""
        if feature not in self._histograms:
            values = self._values[:, feature].astype(float)
            values = values[np.isfinite(values)].clip(-_HUGE, _HUGE)
            low, high = (values.min(), values.max()) if len(values) else (0.0, 0.0)
            if low == high:
                low, high = low - abs(low) - 1, high + abs(high) + 1
            # As shares of the range, which may hold fewer numbers than there are bins.
            counts = np.histogram((values - low) / (high - low), _BINS, (0, 1))[0]
            self._histograms[feature] = counts / (counts.max() or 1), float(low), float(high)
        return self._histograms[feature]
