"""The cells of the unfolded partition: a rectangle for each zone, within a unit square.

A cut divides its zone's cell along the longer side, in proportion to the square roots of the items
on its two sides, and no other cell moves. Only when that leaves a cell too small to read do the
lines slide to make room, and then every cell keeps its neighbours.
"""

import functools
import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.sampling.zones import ROOT, Partition

ASPECT = 1.7  # The width over the height at which the square is usually shown.
_READABLE = 0.025  # of the square. A cell this large never asks for room.
_CRAMPED = 0.45  # of the area that a cell's items call for
_GROWTH = 1.15  # The zones must multiply by this much before room is made again.
_CONTACT = 0.02  # The weight of the border between two neighbours, against a cell's own.
_MOST_ITERATIONS = 60

Box = tuple[float, float, float, float]  # left, right, bottom, top
Sides = tuple[int, int, int, int]  # the numbers of the lines at a cell's left, right, bottom, top


class Cells(NamedTuple):
    """Where zones and cuts are drawn."""

    boxes: dict[int, Box]  # by zone id, those that have been cut included
    cut_lines: dict[int, tuple[int, float]]  # by the id that was cut: the axis and the value


def unfold(partition: Partition) -> Cells:
    """The cells of a partition. The ≤ side of a cut lies to its left, or below it."""
    lines = [0.0, 1.0, 0.0, 1.0]
    sides: dict[int, Sides] = {ROOT: (0, 1, 2, 3)}
    weights = {ROOT: 1.0}  # of the zones that are still whole
    cut_lines: dict[int, tuple[int, int]] = {}
    zones_when_moved = 1
    for id, cut in partition.cuts.items():
        left, right, bottom, top = sides[id]
        width, height = lines[right] - lines[left], lines[top] - lines[bottom]
        axis, new = int(height > width * ASPECT), len(lines)
        lower, upper = (_weight(partition, child) for child in (cut.left, cut.right))
        # The slight offset keeps two cuts from meeting end to end, where neighbours are undefined.
        share = lower / (lower + upper) + 1e-5 * math.sin(id)
        lines.append(lines[bottom] + share * height if axis else lines[left] + share * width)
        cut_lines[id] = axis, new
        sides[cut.left] = (left, right, bottom, new) if axis else (left, new, bottom, top)
        sides[cut.right] = (left, right, new, top) if axis else (new, right, bottom, top)
        del weights[id]
        weights |= {cut.left: lower, cut.right: upper}
        if len(weights) < zones_when_moved * _GROWTH:
            continue
        area, deserved = width * height, (lower + upper) / sum(weights.values())
        if area * min(share, 1 - share) < _READABLE and area < _CRAMPED * deserved:
            whole = tuple(sides[zone] for zone in weights)
            lines = list(_with_room(tuple(lines), whole, tuple(weights.values())))
            zones_when_moved = len(weights)
    return Cells(
        {id: (lines[a], lines[b], lines[c], lines[d]) for id, (a, b, c, d) in sides.items()},
        {id: (axis, lines[line]) for id, (axis, line) in cut_lines.items()},
    )


def _weight(partition: Partition, id: int) -> float:
    zone = partition.zone(id)
    assert zone
    return math.sqrt(len(zone.members))


@functools.lru_cache(256)
def _with_room(
    lines: tuple[float, ...], cells: tuple[Sides, ...], weights: tuple[float, ...]
) -> Iterable[float]:
    """The lines, moved so that areas follow the weights as far as neighbours can be kept.

    Σ weight · log(area) is largest when areas are in proportion to weights, and it splits into a
    sum over widths and a sum over heights. A small term for the length of each shared border keeps
    that border from closing.
    """
    at, sides, weight = np.array(lines), np.array(cells), np.array(weights)
    for low, high, before, after in (sides.T, sides.T[[2, 3, 0, 1]]):
        meet = after[:, None] == before
        meet &= (at[low][:, None] < at[high]) & (at[low] < at[high][:, None])
        one, other = np.nonzero(meet)
        starts = np.where(at[low[one]] > at[low[other]], low[one], low[other])
        ends = np.where(at[high[one]] < at[high[other]], high[one], high[other])
        contact = _CONTACT * np.minimum(weight[one], weight[other])
        _widen(at, np.append(low, starts), np.append(high, ends), np.append(weight, contact))
    return tuple(at.tolist())


def _widen(at: Floats, starts: Ints, ends: Ints, weights: Floats) -> None:
    """Move lines in place to maximise Σ weight · log(at[end] − at[start]), by Newton's method."""
    used, numbers = np.unique([starts, ends], return_inverse=True)
    start, end = numbers.reshape(2, -1)
    count = len(used)  # The first two are the square's own sides, which stay.
    for _ in range(_MOST_ITERATIONS):
        gaps = at[ends] - at[starts]
        pull = weights / gaps
        gradient = np.bincount(end, pull, count) - np.bincount(start, pull, count)
        links = np.bincount(start * count + end, pull / gaps, count**2).reshape(count, count)
        links = links + links.T
        hessian = np.diag(links.sum(axis=1)) - links
        move = np.append([0, 0], np.linalg.solve(hessian[2:, 2:], gradient[2:]))
        change = (move[end] - move[start]) / gaps
        at[used] += move / max(1, -change.min() / 0.7)  # No gap loses more than 70% at once.
        if np.abs(change).max() < 0.01:
            return
