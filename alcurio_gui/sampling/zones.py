"""Zones, and the partition that they form. Both are immutable, so every past state is kept."""

import functools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Bools, Floats, Ints
from alcurio_gui.sampling.cuts import Place
from alcurio_gui.sampling.picks import FromZone, Pick
from alcurio_gui.sampling.snapshots import Snapshot, extended

ROOT = 1


def mix_rate(answers: Sequence[int], classes: int) -> float:
    """The entropy of the class shares, from 0 to 1 (Bondu & Lemaire, eq. 1)."""
    return _entropy(*map(answers.count, set(answers))) / math.log(max(classes, 2))


@functools.lru_cache(4_096)
def _entropy(*counts: int) -> float:
    shares = [count / sum(counts) for count in counts]
    return -math.fsum([share * math.log(share) for share in shares]) if len(shares) > 1 else 0.0


class Zone(NamedTuple):
    """A box in feature space, with the pool items in it."""

    id: int
    members: Ints
    waiting: Ints  # the members that may still be asked, in the run's random draw order
    labelled: Sequence[int] = ()  # in the order of asking
    answers: Sequence[int] = ()
    errors: Sequence[tuple[int, float]] = ()  # (item, the sub-model's error before it learnt it)
    mix_rate: float = 0.0

    def density(self, pending: int = 0) -> float:
        """The labelled share of the zone (eq. 2), counting items asked but not yet answered."""
        return (len(self.labelled) + pending) / len(self.members)

    def without(self, items: Sequence[int]) -> Ints:
        """The waiting items, less these."""
        if self.waiting[: len(items)].tolist() == items:
            return self.waiting[len(items) :]
        return self.waiting[np.isin(self.waiting, items, invert=True, kind="sort")]

    def fed(self, items: list[int], answers: list[int], classes: int) -> "Zone":
        """The zone with more of its items labelled."""
        labelled, known = extended(self.labelled, items), extended(self.answers, answers)
        waiting, mix = self.without(items), mix_rate(known, classes)
        return Zone(self.id, self.members, waiting, labelled, known, self.errors, mix)

    def halves(self, goes_left: Callable[[Ints], Bools], first: int, classes: int) -> list["Zone"]:
        """The left and the right side of a cut, with the ids `first` and `first + 1`."""
        labelled, answers = np.array([list(self.labelled), list(self.answers)], dtype=np.intp)
        left = goes_left(self.members), goes_left(self.waiting), goes_left(labelled)
        halves = []
        for id, (is_member, is_waiting, is_labelled) in enumerate(
            [left, [~m for m in left]], first
        ):
            members, waiting = self.members.compress(is_member), self.waiting.compress(is_waiting)
            items, known = labelled[is_labelled].tolist(), answers[is_labelled].tolist()
            inside = set(items)
            errors = tuple(error for error in self.errors if error[0] in inside)
            mix = mix_rate(known, classes)
            halves.append(Zone(id, members, waiting, tuple(items), tuple(known), errors, mix))
        return halves


class Cut(NamedTuple):
    """A zone as it was when it was cut, where and when that was, and its children's ids."""

    zone: Zone
    place: Place
    labels: int
    left: int
    right: int


class Zones(Snapshot[Zone]):
    """Zones by id, in rising order."""

    __slots__ = ()

    def __init__(self, row: Iterable[Zone]) -> None:
        super().__init__({zone.id: zone for zone in row})

    @property
    def row(self) -> tuple[Zone, ...]:
        """The zones, in order."""
        return tuple(self.values())


@dataclass(frozen=True, eq=False)
class Partition:
    """The zones that cover the pool, and the cuts that made them."""

    coordinates: Floats  # (pool items, the features that cuts may use)
    classes: int
    zones: Zones
    cuts: Snapshot[Cut] = field(default_factory=Snapshot)  # by the id that was cut, oldest first

    def zone(self, id: int) -> Zone | None:
        """A zone, or one that has been cut, as it was then."""
        return self.cuts[id].zone if id in self.cuts else self.zones.get(id)

    def locate(self, item: int) -> int:
        """The id of the zone that holds an item."""
        id, cuts, coordinate = ROOT, self.cuts.whole(), self.coordinates.item
        while cut := cuts.get(id):
            place = cut.place
            id = cut.left if coordinate(item, place.feature) <= place.value else cut.right
        return id

    def zone_of(self, pick: Pick) -> int:
        """`locate` for a pick's item, which is usually the next that waits in its zone."""
        zone = self.zones.whole().get(pick.zone) if isinstance(pick, FromZone) else None
        if zone and len(zone.waiting) and zone.waiting.item(0) == pick.item:
            return zone.id
        return self.locate(pick.item)

    def locate_pool(self) -> Ints:
        """The id of every pool item's zone."""
        ids = np.empty(len(self.coordinates), dtype=np.intp)
        for zone in self.zones.row:
            ids[zone.members] = zone.id
        return ids

    def locate_all(self, points: Floats) -> Ints:
        """The zone of each of some points, given in the coordinates that cuts use."""
        inside = {ROOT: np.arange(len(points))}
        for id, cut in self.cuts.items():
            rows = inside.pop(id)
            left = points[:, cut.place.feature][rows] <= cut.place.value
            inside[cut.left], inside[cut.right] = rows[left], rows[~left]
        ids = np.empty(len(points), dtype=np.intp)
        for id, rows in inside.items():
            ids[rows] = id
        return ids

    def walk(self, top: int = ROOT) -> Iterator[tuple[int, int, int]]:
        """A zone and all that came of it, depth first: id, parent or 0, and depth."""
        waiting = [(top, 0, 0)]
        while waiting:
            id, _, depth = node = waiting.pop()
            yield node
            if cut := self.cuts.get(id):
                waiting += (cut.right, id, depth + 1), (cut.left, id, depth + 1)

    def leaves(self, top: int) -> list[int]:
        """The zones that lie within one that may since have been cut."""
        return [id for id, _, _ in self.walk(top) if id in self.zones]

    def updated(self, zones: Sequence[Zone]) -> "Partition":
        """The partition with newer states of some zones."""
        newer = self.zones.changed({zone.id: zone for zone in zones})
        return Partition(self.coordinates, self.classes, newer, self.cuts)

    def barring(self, item: int) -> "Partition":
        """The partition in which an item will not be asked."""
        zone = self.zones[self.locate(item)]
        return self.updated([zone._replace(waiting=zone.without([item]))])

    def split(self, id: int, place: Place, labels: int) -> "Partition":
        """The partition with one zone cut in two."""
        first = ROOT + 2 * len(self.cuts) + 1
        cut = Cut(self.zones[id], place, labels, first, first + 1)
        along = np.ascontiguousarray(self.coordinates[:, place.feature])
        left, right = cut.zone.halves(
            lambda items: along.take(items) <= place.value, first, self.classes
        )
        zones = self.zones.changed({left.id: left, right.id: right}, removed=(id,))
        return Partition(self.coordinates, self.classes, zones, self.cuts.changed({id: cut}))
