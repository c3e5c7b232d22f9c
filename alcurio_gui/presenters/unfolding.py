"""The unfolded partition: every item placed within its own zone's cell."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.presenters.cells import ASPECT, Cells, unfold
from alcurio_gui.presenters.plane import Plane
from alcurio_gui.sampling.zones import Cut, Partition

_PADDING = 0.026  # of the square's height, between a cell's border and its items
_HEADING = 0.12  # the same at the top, where the zone's name and its traits go
_MOST_RANKS = 4_000_000  # items whose places within their zones are kept


class Unfolding(NamedTuple):
    cells: Cells
    points: Floats  # (2, pool items)


class Unfolder:
    """Unfolds partitions. Between two cuts, it returns the very same `Unfolding`."""

    def __init__(self) -> None:
        # Each value holds the object whose id is in its key, so that the id cannot be reused.
        self._made: LRUCache[tuple[Plane, int], tuple[Mapping[int, Cut], Unfolding]] = LRUCache(6)
        self._ranks: LRUCache[tuple[Plane, int], tuple[Ints, Floats]] = LRUCache(
            _MOST_RANKS, lambda kept: min(len(kept[0]) + 100, _MOST_RANKS)
        )

    def unfolding(self, partition: Partition, plane: Plane) -> Unfolding:
        """Within a cell, items are spread by their ranks along the plane's two axes."""
        key = plane, id(partition.cuts)
        if key not in self._made:
            cells, points = unfold(partition), np.empty(plane.pool.shape)
            for zone in partition.zones.row:
                left, right, bottom, top = cells.boxes[zone.id]
                side = min(_PADDING / ASPECT, (right - left) / 7)
                below, above = (
                    min(_PADDING, (top - bottom) / 7),
                    min(_HEADING, (top - bottom) / 3.3),
                )
                across, up = self._ranked(zone.members, plane)
                points[0][zone.members] = left + side + across * (right - left - 2 * side)
                points[1][zone.members] = bottom + below + up * (top - bottom - below - above)
            self._made[key] = partition.cuts, Unfolding(cells, points)
        return self._made[key][1]

    def _ranked(self, members: Ints, plane: Plane) -> Floats:
        """The members' ranks among themselves, of shape (2, members), between 0 and 1."""
        key = plane, id(members)
        if key not in self._ranks:
            shares = np.empty((2, len(members)))
            for own, in_pool in zip(shares, plane.ranks, strict=True):
                own[in_pool.take(members).argsort()] = (np.arange(len(own)) + 0.5) / len(own)
            self._ranks[key] = members, shares
        return self._ranks[key][1]
