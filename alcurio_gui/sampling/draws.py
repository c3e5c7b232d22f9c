"""Stages A and B of adaptive curiosity: find the best zone, and draw an item from it."""

import bisect
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.sampling.known import Known
from alcurio_gui.sampling.picks import FromZone
from alcurio_gui.sampling.zones import Zone, Zones

# The parts that add up to a zone's score, with so many of its items asked but not yet answered.
Terms = Callable[[Known, Zone, int], tuple[float, ...]]

_MOST_SCORES_KEPT = 64


def draws(
    known: Known, size: int, terms: Terms, scored: tuple[list[int], Floats] | None = None
) -> Iterator[FromZone]:
    """Up to `size` picks. The zones are ranked again after each.

    `scored` is the zones' ids and their scores before the first pick, if the caller has them.
    """
    assert known.partition
    zones = known.partition.zones.whole()
    ids, scores = scored or ([*zones], np.array([score(terms, known, z) for z in zones.values()]))
    drawn: list[int] = []  # the zones, in the order of drawing
    pending: dict[int, int] = {}
    for tie_break in known.pool.tie_breaks[known.labels : known.labels + size].tolist():
        if drawn:
            scores, last = scores.copy(), drawn[-1]
            scores[bisect.bisect_left(ids, last)] = score(terms, known, zones[last], pending[last])
        if (best := scores.item(scores.argmax())) == -math.inf:
            break
        if math.isnan(best):
            raise ValueError(f"the score of zone {ids[scores.argmax()]} is NaN")
        tied = (scores == best).nonzero()[0]
        id = ids[tied.item(int(tie_break * len(tied)))]
        waiting, taken = zones[id].waiting, pending.get(id, 0)
        is_few = len(ids) <= _MOST_SCORES_KEPT
        logged = tuple(scores.tolist()) if is_few else Scores(scores, known, drawn)
        yield FromZone(waiting.item(taken), len(waiting) - taken, id, logged)
        drawn.append(id)
        pending[id] = taken + 1


def score(terms: Terms, known: Known, zone: Zone, pending: int = 0) -> float:
    """The sum of a zone's terms, or −inf if it has no item left to ask."""
    return -math.inf if pending == len(zone.waiting) else sum(terms(known, zone, pending))


class Scores(Sequence[float]):
    """Many zones' scores at one pick, in their order. It equals the tuple of those numbers."""

    __slots__ = "_drawn", "_earlier", "_known", "_terms", "_values"

    def __init__(self, values: Floats, known: Known, drawn: list[int]) -> None:
        """`drawn` has the zones of the batch's earlier picks, and may grow later."""
        self._values: Floats | None = values
        self._known, self._drawn, self._earlier = known, drawn, len(drawn)

    def shrink(self, terms: Terms) -> None:
        """Let the scores go, and work them out from `terms` when they are read.

        A log that kept them all would grow with the square of its labels.
        """
        if self._values is not None:
            self._terms, self._values = terms, None

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        values = self._values
        return self._score(self._zones.row[index]) if values is None else values.item(index)

    def __iter__(self) -> Iterator[float]:
        values = self._values
        return map(self._score, self._zones.values()) if values is None else iter(values.tolist())

    def __len__(self) -> int:
        return len(self._zones)

    def __eq__(self, other: object) -> bool:
        return tuple(self) == (tuple(other) if isinstance(other, Scores) else other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle is the plain tuple, without the run behind it."""
        return tuple, (list(self),)

    def __repr__(self) -> str:
        return repr(tuple(self))

    @property
    def _zones(self) -> Zones:
        assert self._known.partition
        return self._known.partition.zones

    def _score(self, zone: Zone) -> float:
        return score(self._terms, self._known, zone, self._drawn[: self._earlier].count(zone.id))


class ZoneTable:
    """A number, or several, for each zone, worked out again only for zones that have changed."""

    def __init__(self, numbers: Callable[[Zone], float | tuple[float, ...]]) -> None:
        self._numbers = numbers
        self._zones: Zones | None = None
        self._ids: list[int] = []
        self._rows: Floats = np.empty(0)

    def of(self, zones: Zones) -> tuple[list[int], Floats]:
        """The zones' ids, and an array with a row for each. Both hold until the next call."""
        changed, by_id, ids = zones.changes_since(self._zones), zones.whole(), self._ids
        if changed is None:
            self._ids, self._rows = [*by_id], np.array([*map(self._numbers, by_id.values())])
        for id in sorted(changed or ()):  # Ids rise, so new zones come last.
            place = bisect.bisect_left(ids, id)
            if id in by_id and place < len(ids):
                self._rows[place] = self._numbers(by_id[id])
            elif id in by_id:
                ids.append(id)
                self._rows = np.concatenate([self._rows, [self._numbers(by_id[id])]])
            elif place < len(ids) and ids[place] == id:
                del ids[place]
                self._rows = np.delete(self._rows, place, axis=0)
        self._zones = zones
        return self._ids, self._rows
