"""A turn: all that a person is shown of the item, or the pair, before them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.dataset import UNLABELLED, Dataset
from alcurio_gui.labelling.answers import Answer
from alcurio_gui.labelling.labelling import Labelling
from alcurio_gui.learn.logspace import probabilities
from alcurio_gui.speech.audio import ClipError
from alcurio_gui.speech.listening import Sound, listen

_MOST_VALUES = 24
_SAMPLE = 1_000
_BINS = 40


class Value(NamedTuple):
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
    values: tuple[Value, ...]  # where there is no sound; of many, the most telling


@dataclass(frozen=True, eq=False)
class Turn:
    item: int
    is_question: bool  # or else the person picked it
    earlier: Answer | None
    earlier_words: str
    sides: tuple[Side, ...]  # the item, or A and B
    rule: str  # of a made-up problem
    revealed: str  # the id, the data's label and the model's opinion, if the person asked for them

    @property
    def sounds(self) -> tuple[Sound, ...]:
        return tuple(side.sound for side in self.sides if side.sound)

    @property
    def sound(self) -> Sound | None:
        return next(iter(self.sounds), None)

    @property
    def no_sound(self) -> str:
        """Why there is nothing to hear, or ""."""
        return "" if self.sounds else self.sides[0].no_sound

    @property
    def transcript(self) -> str:
        return self.sides[0].transcript


def turn_at(
    labelling: Labelling, item: int, is_question: bool, dataset: Dataset, blind: bool
) -> Turn:
    """`dataset` says where the recordings are now."""
    task, earlier = labelling.task, labelling.answer_to(item)
    return Turn(
        item=item,
        is_question=is_question,
        earlier=earlier,
        earlier_words=labelling.words(earlier) if earlier else "",
        sides=sides_of(dataset, task.rows, int(task.rows[item])),
        rule=f"It is {task.dataset.truth.words}." if task.dataset.truth else "",
        revealed="" if blind else _revealed(labelling, item),
    )


def sides_of(dataset: Dataset, pool: Ints, *rows: int) -> tuple[Side, ...]:
    """One row or two. Two show the same features."""
    heard = [hear(dataset, row) for row in rows]
    is_silent = not any(sound for sound, _ in heard)
    values = _values(dataset, pool, list(rows)) if is_silent else [() for _ in rows]
    words = ["" if dataset.transcripts is None else dataset.transcripts[row] or "" for row in rows]
    return tuple(Side(*heard[k], words[k], values[k]) for k in range(len(rows)))


def hear(dataset: Dataset, row: int) -> tuple[Sound | None, str]:
    """An item's sound, or why it has none."""
    if not (dataset.audio and dataset.audio.files[row]):
        return None, "This item has no recording."
    try:
        return listen(dataset.audio.clip(row)), ""
    except ClipError as error:
        return None, f"Its recording cannot be played: {error.reason}."


def _values(dataset: Dataset, rows: Ints, shown: list[int]) -> list[tuple[Value, ...]]:
    own, pool = dataset.features[shown], dataset.features[rows[:: len(rows) // _SAMPLE + 1]]
    present = np.maximum(np.isfinite(pool).sum(axis=0), 1)
    below = np.array([(pool < v).sum(axis=0) + (pool == v).sum(axis=0) / 2 for v in own]) / present
    columns = np.arange(own.shape[1])
    if len(columns) > _MOST_VALUES:  # Where one item is most unusual, or two differ most.
        gaps = np.abs(below[0] - (below[1] if len(shown) > 1 else 0.5))
        columns = np.argsort(-gaps * np.isfinite(own).all(axis=0), kind="stable")[:_MOST_VALUES]
    values: list[list[Value]] = [[] for _ in shown]
    for k in columns:
        counts, edges = np.histogram(pool[:, k][np.isfinite(pool[:, k])], _BINS)
        places = np.clip((own[:, k] - edges[0]) / (edges[-1] - edges[0]), 0, 1)
        name, histogram = dataset.feature_names[k], counts / (counts.max() or 1)
        for n, side in enumerate(values):
            side.append(Value(name, float(own[n, k]), below[n, k], float(places[n]), histogram))
    return list(map(tuple, values))


def _revealed(labelling: Labelling, item: int) -> str:
    task, weights = labelling.task, labelling.weights
    parts = [task.id(item)]
    if task.truth[item] != UNLABELLED:
        parts.append(f"{task.classes[task.truth[item]]} in the data")
    if weights is not None:
        chances = probabilities(weights[:, [item]])[:, 0]
        parts.append(f"P({task.classes[chances.argmax()]}) = {chances.max():.2f}")
    return "  ·  ".join(parts)
