"""A turn: all that a person is shown of the item before them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.data.dataset import UNLABELLED, Dataset
from alcurio_gui.data.task import Task
from alcurio_gui.learn.logspace import probabilities
from alcurio_gui.sampling.answers import Answer
from alcurio_gui.sampling.labelling import Labelling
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


@dataclass(frozen=True, eq=False)
class Turn:
    item: int
    is_question: bool  # or else the person picked it
    earlier: Answer | None
    earlier_words: str
    sound: Sound | None
    no_sound: str  # why not, without the file's name
    transcript: str
    values: tuple[Value, ...]  # where there is no sound; of many, the most unusual
    rule: str  # of a made-up problem
    revealed: str  # the id, the data's label and the model's opinion, if the person asked for them


def turn_at(
    labelling: Labelling, item: int, is_question: bool, dataset: Dataset, blind: bool
) -> Turn:
    """`dataset` says where the recordings are now."""
    task, earlier = labelling.task, labelling.answer_to(item)
    row = int(task.rows[item])
    sound, no_sound = hear(dataset, row)
    return Turn(
        item=item,
        is_question=is_question,
        earlier=earlier,
        earlier_words=labelling.words(earlier) if earlier else "",
        sound=sound,
        no_sound=no_sound,
        transcript="" if dataset.transcripts is None else dataset.transcripts[row] or "",
        values=() if sound else _values(task, row),
        rule=f"It is {task.dataset.truth.words}." if task.dataset.truth else "",
        revealed="" if blind else _revealed(labelling, item),
    )


def hear(dataset: Dataset, row: int) -> tuple[Sound | None, str]:
    """An item's sound, or why it has none."""
    if not (dataset.audio and dataset.audio.files[row]):
        return None, "This item has no recording."
    try:
        return listen(dataset.audio.clip(row)), ""
    except ClipError as error:
        return None, f"Its recording cannot be played: {error.reason}."


def _values(task: Task, row: int) -> tuple[Value, ...]:
    features = task.dataset.features
    own, pool = features[row], features[task.rows[:: len(task.rows) // _SAMPLE + 1]]
    present = np.maximum(np.isfinite(pool).sum(axis=0), 1)
    below = ((pool < own).sum(axis=0) + (pool == own).sum(axis=0) / 2) / present
    columns = np.arange(len(own))
    if len(own) > _MOST_VALUES:
        columns = np.argsort(-np.abs(below - 0.5) * np.isfinite(own), kind="stable")[:_MOST_VALUES]
    values = []
    for k in columns:
        counts, edges = np.histogram(pool[:, k][np.isfinite(pool[:, k])], _BINS)
        place = float(np.clip((own[k] - edges[0]) / (edges[-1] - edges[0]), 0, 1))
        name = task.dataset.feature_names[k]
        values.append(Value(name, float(own[k]), below[k], place, counts / (counts.max() or 1)))
    return tuple(values)


def _revealed(labelling: Labelling, item: int) -> str:
    task, weights = labelling.task, labelling.weights
    parts = [task.id(item)]
    if task.truth[item] != UNLABELLED:
        parts.append(f"{task.classes[task.truth[item]]} in the data")
    if weights is not None:
        chances = probabilities(weights[:, [item]])[:, 0]
        parts.append(f"P({task.classes[chances.argmax()]}) = {chances.max():.2f}")
    return "  ·  ".join(parts)
