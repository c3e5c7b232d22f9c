"""Which items are alike: the nearest to one, and the most typical of several. No label is read."""

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.task import Task
from alcurio_gui.interrupts import may_stop
from alcurio_gui.learn.emotions import encoder_columns

_CHUNK_VALUES = 1_000_000
_TYPICAL_SHARE = 0.1  # of a zone, among which different speakers are looked for


def comparable(task: Task, points: Floats) -> Floats:
    """Prepared points in the coordinates in which nearness means likeness.

    Those are the prepared features. With the encoder's, they are the short form of what `gp` learns
    from, because the nearest clips would otherwise be those of the same voice.
    """
    if encoder_columns(task.space.features) is None or not len(points):
        return points
    return task.space.representation.compact(points)


def distances_from(task: Task, item: int) -> Floats:
    """How far each pool item is from one of them."""
    points = comparable(task, task.pool)
    return _distances(points, points[item])


def typical_clips(task: Task, members: Ints, count: int = 3) -> list[int]:
    """The members with a recording that lie nearest to the members' mean, the nearest first.

    Where the nearest tenth allows it, each is by another speaker.
    """
    dataset = task.dataset
    if not (dataset.audio and len(members)):
        return []
    points = comparable(task, task.pool)[members]
    nearest = members[_distances(points, points.mean(axis=0)).argsort(kind="stable")]
    nearest = nearest[dataset.audio.files[task.rows[nearest]] != ""]
    nearest = nearest[: max(int(_TYPICAL_SHARE * len(nearest)), count)]
    is_repeat = np.zeros(len(nearest), bool)
    if (speakers := dataset.speaker_codes) is not None:
        is_repeat[:] = True
        is_repeat[np.unique(speakers[task.rows[nearest]], return_index=True)[1]] = False
    return [int(item) for item in nearest[np.sort(is_repeat.argsort(kind="stable")[:count])]]


def _distances(points: Floats, centre: Floats) -> Floats:
    squares, rows = np.empty(len(points)), _CHUNK_VALUES // points.shape[1] + 1
    for start in range(0, len(points), rows):
        may_stop()
        gaps = points[start : start + rows] - centre
        squares[start : start + rows] = np.einsum("ij,ij->i", gaps, gaps)
    return np.sqrt(squares)
