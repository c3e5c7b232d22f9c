"""The map's axes. Beside a task's directions there are two kinds that can only be looked along:
the model's log odds of each class, and a neighbour embedding."""

import hashlib
import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from alcurio_gui.arrays import Floats
from alcurio_gui.data.task import Task
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import may_stop
from alcurio_gui.learn.embedding import SAMPLE, Embedding
from alcurio_gui.learn.emotions import encoder_columns
from alcurio_gui.learn.logspace import log_odds
from alcurio_gui.phrases import listing
from alcurio_gui.presenters.likeness import comparable
from alcurio_gui.presenters.tints import HIDDEN
from alcurio_gui.sampling.known import Known

NEIGHBOUR_AXES = "t-SNE 1", "t-SNE 2"

_MODEL, _SOUNDS = "Model: ", "Sounds "
_SUREST = 12.0  # log odds. A Parzen window's can be in the thousands, and would dwarf the rest.
_FIRST = 3  # axes that are listed before the special ones
_CHUNK = 5_000


class Placed(NamedTuple):
    """Where the items lie along an axis that is no direction in feature space."""

    title: str
    pool: Floats
    left_out: Floats


def is_emotion(axis: str) -> bool:
    """Whether a name has the form of those of the emotion space's axes."""
    return axis.startswith(_SOUNDS)


def emotion_axes(task: Task) -> list[str]:
    """The names of the emotion space's axes, if the task has the encoder's features."""
    if encoder_columns(task.space.features) is None:
        return []
    features = set(task.space.features)
    return [name for name in task.space.names if is_emotion(name) and name not in features]


def axes_for(task: Task, blind: bool) -> dict[str, str]:
    """Every axis in the order of a list, with the reason that it does not apply, or ""."""
    names, hidden = task.space.names, HIDDEN if blind else ""
    opinions = [*emotion_axes(task), *(_MODEL + name for name in task.classes)]
    special = dict.fromkeys(NEIGHBOUR_AXES, "") | dict.fromkeys(opinions, hidden)
    special = {name: why for name, why in special.items() if name not in task.space.features}
    rest = (name for name in names[_FIRST:] if name not in special)
    return dict.fromkeys(names[:_FIRST], "") | special | dict.fromkeys(rest, "")


def check_axes(task: Task, names: Sequence[str]) -> None:
    """Refuse a name that is no axis."""
    offered = axes_for(task, blind=False)
    for name in names:
        if name not in offered:
            needs = " The emotions need the whisper features." if is_emotion(name) else ""
            choices = listing(offered, most=24)
            raise AlcurioError(f'There is no axis "{name}".{needs} Choose from: {choices}.')


def cutting_plane(task: Task, shown: tuple[str, ...]) -> tuple[str, ...]:
    """The plane to offer for cuts: the one on show if zones can be cut in it, or else the first."""
    return shown if set(shown) <= set(task.space.names) else task.space.names[:2]


def follows_model(task: Task, names: Sequence[str]) -> bool:
    """Whether items move along any of these axes as the model learns."""
    return any(name.startswith(_MODEL) and name not in task.space.names for name in names)


class Placer:
    """Places items on such axes, keeping what it has done in case it is interrupted."""

    def __init__(self) -> None:
        self.status: tuple[str, int, int] | None = None  # of long work. Any thread may read it.
        self._embedded: LRUCache[Task, list[Floats]] = LRUCache(4)

    def placed(self, task: Task, known: Known | None, names: Sequence[str]) -> dict[str, Placed]:
        """Those of the named axes that are not the task's own. The model's need `known`."""
        placed = {}
        for name in (name for name in names if name not in task.space.names):
            if name in NEIGHBOUR_AXES:
                along = self._neighbours(task)[NEIGHBOUR_AXES.index(name)]
                placed[name] = Placed(name, along[: len(task.pool)], along[len(task.pool) :])
            else:
                assert known
                placed[name] = _log_odds_axis(task, known, name.removeprefix(_MODEL))
        return placed

    def _neighbours(self, task: Task) -> Floats:
        """The pool and then the left-out items, of shape (2, items)."""
        chunks = [
            (points, slice(start, start + _CHUNK))
            for points in (task.pool, task.left_out)
            for start in range(0, len(points), _CHUNK)
        ]
        done = self._embedded.setdefault(task, [])
        if len(done) < len(chunks):
            try:
                self._report("Finding each item's neighbours", 0, 0)
                training = task.space.training
                drawn = np.random.default_rng(0).permutation(len(training))[:SAMPLE]
                embedding = _embedding(comparable(task, training[np.sort(drawn)]))
                embedding.fit(self._report)
                for points, rows in chunks[len(done) :]:
                    self._report("Placing the items", _CHUNK * len(done), len(training))
                    done.append(embedding.place(comparable(task, points[rows])))
            finally:
                self.status = None
        return np.hstack(done)

    def _report(self, doing: str, done: int, total: int) -> None:
        self.status = doing, done, total
        may_stop()


@cached(
    LRUCache(4),
    key=lambda sample: (sample.shape, hashlib.sha256(sample.tobytes()).digest()),
    lock=threading.Lock(),
)
def _embedding(sample: Floats) -> Embedding:
    """One for the same features, whatever the margin, the target or the window."""
    return Embedding(sample)


def _log_odds_axis(task: Task, known: Known, name: str) -> Placed:
    """While there is no model, every item is at even odds."""
    pool: Floats = np.zeros(len(task.pool))
    left_out: Floats = np.zeros(len(task.left_out))
    learner, label = known.learner, task.classes.index(name)
    if known.labels and (weights := learner.display_weights(known.labels)) is not None:
        pool = log_odds(weights, label)
        if len(left_out):
            left_out = log_odds(learner.fitted(known.labels)(task.left_out), label)
    title = f"The model's log odds of {name}"
    return Placed(title, pool.clip(-_SUREST, _SUREST), left_out.clip(-_SUREST, _SUREST))
