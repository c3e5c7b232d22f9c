"""Mappings that share their past, so that a run's log grows only linearly with its labels.

A run keeps its zones, cuts and scores as they were at every label, and there are more of each as it
goes on. But only one or two entries differ from one label to the next.
"""

from collections.abc import ItemsView, Iterator, Mapping, Sequence, ValuesView
from typing import Any, Self, TypeVar

V = TypeVar("V")

_MOST_REBUILT = 8


class Snapshot(Mapping[int, V]):
    """An immutable mapping, stored as its differences from the one that it was made from.

    Once the differences add up to the mapping's own size, it is stored whole. So a change takes
    constant memory on average, and rebuilding a mapping takes time in proportion to its size.
    """

    __slots__ = "_changes", "_debt", "_key", "_parent", "_rebuilt", "_removed"

    def __init__(self, entries: Mapping[int, V] | None = None) -> None:
        self._changes = dict(entries or {})
        self._removed: tuple[int, ...] = ()
        self._parent: Self | None = None
        self._debt = 0  # the differences since the last one that was stored whole
        self._key = object()
        self._rebuilt: dict[object, dict[int, V]] = {}  # shared with all that are made from it

    def changed(self, changes: Mapping[int, V], removed: tuple[int, ...] = ()) -> Self:
        """A copy with some entries set and others removed. New keys come last."""
        whole = {**self._whole(), **changes}
        for key in removed:
            del whole[key]
        child = object.__new__(type(self))
        child._key, child._rebuilt = object(), self._rebuilt
        child._debt = self._debt + max(len(changes) + len(removed), 1)
        if child._debt >= len(whole):
            child._parent, child._changes, child._removed, child._debt = None, whole, (), 0
        else:
            child._parent, child._changes, child._removed = self, dict(changes), removed
            child._remember(whole)
        return child

    def _whole(self) -> dict[int, V]:
        if self._parent is None:
            return self._changes
        if (whole := self._rebuilt.get(self._key)) is None:
            chain = [self]
            while (parent := chain[-1]._parent) is not None:
                chain.append(parent)
            whole = {}
            for link in reversed(chain):
                whole |= link._changes
                for key in link._removed:
                    del whole[key]
            self._remember(whole)
        return whole

    def _remember(self, whole: dict[int, V]) -> None:
        if len(self._rebuilt) >= _MOST_REBUILT:
            self._rebuilt.clear()
        self._rebuilt[self._key] = whole

    def __getitem__(self, key: int) -> V:
        return self._whole()[key]

    def __contains__(self, key: object) -> bool:
        return key in self._whole()

    def __iter__(self) -> Iterator[int]:
        return iter(self._whole())

    def __len__(self) -> int:
        return len(self._whole())

    def values(self) -> ValuesView[V]:
        return self._whole().values()

    def items(self) -> ItemsView[int, V]:
        return self._whole().items()


class Scores(Sequence[float]):
    """The zones' scores at one question, in their order. It equals the tuple of those numbers."""

    __slots__ = ("_by_zone",)

    def __init__(self, by_zone: Snapshot[float] | None = None) -> None:
        self._by_zone = Snapshot() if by_zone is None else by_zone

    def followed_by(self, zones: Mapping[int, object], scores: Sequence[float]) -> "Scores":
        """Later scores, of zones whose ids rise, sharing with these what has not changed."""
        old, new = dict(self._by_zone.items()), dict(zip(zones, scores, strict=True))
        changes = {id: score for id, score in new.items() if old.get(id) != score}
        later = self._by_zone.changed(changes, tuple(old.keys() - new.keys()))
        # The order differs only where a run has started again from one zone.
        return Scores(later if list(later) == list(new) else Snapshot(new))

    def __getitem__(self, index: Any) -> Any:
        return tuple(self)[index]

    def __iter__(self) -> Iterator[float]:
        return iter(self._by_zone.values())

    def __len__(self) -> int:
        return len(self._by_zone)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scores | tuple) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return repr(tuple(self))
