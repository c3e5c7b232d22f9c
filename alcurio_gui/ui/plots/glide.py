"""The way from one picture of a map to the next, in the coordinates of the next."""

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.presenters.cells import Box
from alcurio_gui.presenters.scene import Scene
from alcurio_gui.sampling.zones import ROOT


class Glide:
    """Items move in straight lines. Within one run cells slide, and otherwise they fade in."""

    def __init__(self, points: Floats, boxes: dict[int, Box], old: Scene, new: Scene) -> None:
        """`points` (2, items) and `boxes` are where `old` is being drawn at this moment."""
        self._start = points
        self._way = new.points - points
        self._ends = new.boxes
        self._starts = _carried_over(boxes, new) if _is_same_run(old, new) else new.boxes
        self.fades_in = not _is_same_run(old, new)
        self.new_cuts = set() if self.fades_in else new.cut_lines.keys() - old.cut_lines.keys()
        self.move_to(0)

    def move_to(self, share: float) -> None:
        """Set `points` and `boxes` to where they are a share of the way along."""
        self.share = share
        self.points = self._start + self._way * share
        self.boxes = self._ends
        if self._starts != self._ends:
            starts, ends = (np.array(list(each.values())) for each in (self._starts, self._ends))
            between = (starts + (ends - starts) * share).tolist()
            self.boxes = dict(zip(self._ends, map(tuple, between), strict=True))


def _is_same_run(old: Scene, new: Scene) -> bool:
    """Whether both are unfolded, and the cuts of one begin with all those of the other."""
    if not (old.is_unfolded and new.is_unfolded and old.step.partition and new.step.partition):
        return False
    pairs = zip(old.step.partition.cuts.items(), new.step.partition.cuts.items(), strict=False)
    return all((a, one.place) == (b, other.place) for (a, one), (b, other) in pairs)


def _carried_over(boxes: dict[int, Box], new: Scene) -> dict[int, Box]:
    """Where each of the new boxes starts: where it was, or as its share of where its parent was."""
    assert new.step.partition
    starts = {ROOT: boxes[ROOT]}
    for id, cut in new.step.partition.cuts.items():
        (axis, value), start = new.cut_lines[id], starts[id]
        low, high = 2 * axis, 2 * axis + 1
        share = (value - new.boxes[id][low]) / (new.boxes[id][high] - new.boxes[id][low])
        at = start[low] + share * (start[high] - start[low]) if start != new.boxes[id] else value
        left, right, bottom, top = start
        lower = (left, right, bottom, at) if axis else (left, at, bottom, top)
        upper = (left, right, at, top) if axis else (at, right, bottom, top)
        starts[cut.left], starts[cut.right] = (
            boxes.get(cut.left, lower),
            boxes.get(cut.right, upper),
        )
    return {id: starts[id] for id in new.boxes}
