"""Who spoke each point, and how each speaker sounds on average."""

import numpy as np

from alcurio_gui.arrays import Floats, Ints, Texts, numbered
from alcurio_gui.learn.points import fingerprints

SHRINKAGE = 3  # A speaker's mean counts n / (n + 3), so that one clip is not its own baseline.


def _speaker_rows(speakers: Texts) -> dict[str, Ints]:
    """The rows of each known speaker. The unknown one, "", is left out."""
    codes = numbered(speakers)
    groups = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    return {speakers[rows[0]]: rows for rows in groups if len(rows) and speakers[rows[0]]}


class Speakers:
    """The speakers of the points that it has been introduced to, and their mean coordinates.

    Models are handed bare points, so a point is recognised by its numbers. Any other point has an
    unknown speaker, whose mean is the corpus's: zero. Speakers are numbered, with 0 for unknown.
    """

    def __init__(self, points: Floats, coordinates: Floats, speakers: Texts) -> None:
        self.means = np.zeros((1, coordinates.shape[1]), coordinates.dtype)
        self._by_point: dict[int, int] = {}
        self._by_name: dict[str, int] = {}
        self._by_name = self._add(points, coordinates, speakers)
        self._training_side = self._by_point.copy()

    def introduce(self, points: Floats, coordinates: Floats, speakers: Texts) -> None:
        """Learn who spoke further points. A new speaker's mean is taken over these points."""
        self._add(points, coordinates, speakers)
        self._by_point |= self._training_side  # A copy of one of these keeps its speaker.

    def of(self, points: Floats) -> Ints:
        """Each point's row in `means`."""
        keys = fingerprints(points).tolist()
        return np.array([self._by_point.get(key, 0) for key in keys], np.intp)

    def _add(self, points: Floats, coordinates: Floats, speakers: Texts) -> dict[str, int]:
        """Record who spoke some points, and return every speaker's number by name."""
        numbers, of_point = dict(self._by_name), np.zeros(len(points), np.intp)
        means: list[Floats] = []
        for name, rows in _speaker_rows(speakers).items():
            if name not in numbers and len(rows) > 1:
                numbers[name] = len(self.means) + len(means)
                means.append(coordinates[rows].sum(axis=0) / (len(rows) + SHRINKAGE))
            of_point[rows] = numbers.get(name, 0)
        self.means = np.vstack([self.means, *means])
        self._by_point |= zip(fingerprints(points).tolist(), of_point.tolist(), strict=True)
        return numbers
