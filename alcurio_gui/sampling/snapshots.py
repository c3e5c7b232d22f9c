"""Collections that share their past, so that a run's log grows only linearly with its labels.

A run keeps its zones and cuts as they were at every label, and there are more of each as it goes
on. But only one or two entries differ from one label to the next.
"""

from collections import deque
from collections.abc import ItemsView, Iterator, Mapping, Sequence, ValuesView
from typing import Any, Self, TypeVar

V = TypeVar("V")

_MOST_CACHED = 8
_LONGEST_COPIED = 128


class Snapshot(Mapping[int, V]):
    """An immutable mapping, stored as its differences from the one that it was made from.

    Once the differences add up to the mapping's own size, it is stored whole. So a change takes
    constant memory on average, and rebuilding a mapping takes time in proportion to its size.
    """

    __slots__ = "_cache", "_changes", "_differences", "_filled", "_parent", "_removed"

    def __init__(self, entries: Mapping[int, V] | None = None) -> None:
        self._changes = dict(entries or {})
        self._removed: tuple[int, ...] = ()
        self._parent: Self | None = None
        self._differences = 0  # how many, since the last snapshot that was stored whole
        self._cache: list[dict[int, V] | None] = [self._changes]  # the whole mapping, or None
        # The caches that were filled last, of this snapshot and of all that are made from it.
        self._filled: deque[list[dict[int, V] | None]] = deque()

    def changed(self, changes: Mapping[int, V], removed: tuple[int, ...] = ()) -> Self:
        """A copy with some entries set and others removed. New keys come last."""
        whole = self.whole().copy()
        whole |= changes
        for key in removed:
            del whole[key]
        child = object.__new__(type(self))
        child._cache, child._filled = [whole], self._filled
        child._differences = self._differences + (len(changes) + len(removed) or 1)
        if child._differences >= len(whole):
            child._parent, child._changes, child._removed, child._differences = None, whole, (), 0
        else:
            child._parent, child._changes, child._removed = self, dict(changes), removed
            child._remember(whole)
        return child

    def changes_since(self, earlier: Self | None) -> list[int] | None:
        """The keys that were set or removed since an earlier snapshot, if that is still known."""
        keys: list[int] = []
        link = self
        while link is not earlier:
            if link._parent is None:
                return None
            keys += *link._changes, *link._removed
            link = link._parent
        return keys

    def whole(self) -> dict[int, V]:
        """The entries as a plain dictionary, which is quicker to read and must not be changed."""
        if (whole := self._cache[0]) is None:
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
        self._cache[0] = whole
        self._filled.append(self._cache)
        if len(self._filled) > _MOST_CACHED:
            self._filled.popleft()[0] = None

    def __getitem__(self, key: int) -> V:
        return self.whole()[key]

    def __contains__(self, key: object) -> bool:
        return key in self.whole()

    def __iter__(self) -> Iterator[int]:
        return iter(self.whole())

    def __len__(self) -> int:
        return len(self.whole())

    def values(self) -> ValuesView[V]:
        return self.whole().values()

    def items(self) -> ItemsView[int, V]:
        return self.whole().items()


class Prefix(Sequence[V]):
    """The first entries of a list that only grows. It equals the tuple of those entries."""

    __slots__ = "_entries", "_length"

    def __init__(self, entries: list[V]) -> None:
        self._entries, self._length = entries, len(entries)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(places := range(self._length)[index], range):
            return tuple(map(self._entries.__getitem__, places))
        return self._entries[places]

    def __iter__(self) -> Iterator[V]:
        return iter(self._entries[: self._length])

    def __len__(self) -> int:
        return self._length

    def __eq__(self, other: object) -> bool:
        return tuple(self) == (tuple(other) if isinstance(other, Prefix) else other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def count(self, value: V) -> int:
        return self._entries[: self._length].count(value)


def extended(earlier: Sequence[V], more: Sequence[V]) -> Sequence[V]:
    """An immutable sequence with more entries. A long one shares its memory with `earlier`."""
    if len(earlier) < _LONGEST_COPIED:
        return *earlier, *more
    if isinstance(earlier, Prefix) and earlier._length == len(earlier._entries):
        earlier._entries += more
        return Prefix(earlier._entries)
    return Prefix([*earlier, *more])
