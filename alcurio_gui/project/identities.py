"""Which items of several projects are one and the same, and the ids that they get when merged."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from pathlib import Path

import numpy as np

from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress
from alcurio_gui.labelling.ledger import Ledger
from alcurio_gui.phrases import listing
from alcurio_gui.project.collection import Collection
from alcurio_gui.project.growth import count_rows, row_keys
from alcurio_gui.project.project_file import ProjectFile

FIRST_IDS = "first ids"  # the document with each renamed item's id as it was added

_FORMAT_1 = "0" * 17  # Such a project's id follows from its items' names, so it proves nothing.


class Copy:
    """One of the projects that are being merged. Nothing is ever written to its file."""

    def __init__(self, path: Path, progress: Progress) -> None:
        self.name, self.file = path.name, ProjectFile.open(path, read_only=True)
        self.items = Collection(self.file)
        self.items.assemble()
        if "recordings" not in self.file.documents:  # Format 1 has no fingerprints.
            self.items.refresh(progress)
        self.ledger = Ledger(self.file.actions, self.items.dataset)
        # For each item, the key of the part that it was added with.
        self.parts = {id: key for key, part in self.file.items.items() for id in part.ids}
        self._first_ids: dict[str, str] = self.file.documents.get(FIRST_IDS, {})

    def first_id(self, id: str) -> str:
        return self._first_ids.get(id, id)


ItemIds = dict[Copy, str]  # one item's id in each project that has it
Evidence = Iterator[tuple[str, Hashable]]  # ids, each with something that only that item has


def identities(copies: Sequence[Copy]) -> dict[tuple[Copy, str], ItemIds]:
    """For each item of each project, all its ids. Two items of one project always stay two.

    The surest evidence is taken first: a common origin, then the sound, then the features.
    """
    found = _by_origin(copies)
    stages: Sequence[Callable[[Copy], Evidence]] = (
        lambda copy: _with_names(copy, _sounds(copy)),
        lambda copy: _with_names(copy, _values(copy)),
        _sounds,
        _numbered_values,
    )
    for stage in stages:
        if all(len(same) == len(copies) for same in found.values()):
            break
        by_trait: dict[Hashable, list[tuple[Copy, str]]] = defaultdict(list)
        for copy in copies:
            for id, trait in stage(copy):
                _join(found, (copy, id), by_trait[trait])
    _check_related(copies, found)
    return found


def _join(
    found: dict[tuple[Copy, str], ItemIds], item: tuple[Copy, str], others: list[tuple[Copy, str]]
) -> None:
    """Make an item one with the first of some others that is of other projects, or list it."""
    same = found[item]
    if any(found[other] is same for other in others):
        return
    for other in others:
        if found[other].keys().isdisjoint(same):
            found[other].update(same)
            found.update(dict.fromkeys(same.items(), found[other]))
            return
    others.append(item)


def _check_related(copies: Sequence[Copy], found: dict[tuple[Copy, str], ItemIds]) -> None:
    links, reached = {frozenset(same) for same in found.values()}, {copies[0]}
    for _ in copies:
        reached = reached.union(*(link for link in links if link & reached))
    if apart := [copy for copy in copies if copy not in reached]:
        is_named_alike = any(copy.parts.keys() & apart[0].parts.keys() for copy in reached)
        why = ": items of the same id have other sounds or features" if is_named_alike else ""
        raise AlcurioError(
            f"{apart[0].name} is unrelated to {listing(sorted(c.name for c in reached))}. They "
            f"have no item in common{why}. Nothing was written."
        )


def _by_origin(copies: Sequence[Copy]) -> dict[tuple[Copy, str], ItemIds]:
    """Copies of one project have the same parts, under the same keys."""
    found: dict[tuple[Copy, str], ItemIds] = {}
    parts: dict[str, dict[str, ItemIds]] = defaultdict(lambda: defaultdict(dict))
    for copy in copies:
        for id, key in copy.parts.items():
            same = parts[key][copy.first_id(id)]
            if copy in same or key.startswith(_FORMAT_1):
                same = {}
            same[copy], found[copy, id] = id, same
    return found


def _sounds(copy: Copy) -> Evidence:
    for id in copy.parts if copy.items.dataset.audio else ():
        first, present = copy.items.sounds(id)
        sounds = [first] if id in copy.items.mends or present == first else [first, present]
        yield from ((id, sound) for sound in sounds if sound)


def _values(copy: Copy) -> Evidence:
    """Every set that the project has ever had counts, so its features may have been changed."""
    for features in copy.items.sets:
        order = np.argsort(features.columns)
        columns = hash(tuple(sorted(features.columns)))
        rows = features.values[:, order]
        filled = np.flatnonzero(~np.isnan(rows).all(axis=1))
        for id, key in zip(features.ids[filled], row_keys(rows[filled]), strict=True):
            if id in copy.parts:
                yield id, (columns, key)


def _numbered_values(copy: Copy) -> Evidence:
    """Ids that merely count a table's rows say nothing, so there the features alone decide."""
    counting = {
        key
        for key, part in copy.file.items.items()
        if count_rows([_last_part(copy.first_id(id)) for id in part.ids])
    }
    return ((id, trait) for id, trait in _values(copy) if copy.parts[id] in counting)


def _with_names(copy: Copy, evidence: Evidence) -> Evidence:
    return ((id, (_last_part(copy.first_id(id)), trait)) for id, trait in evidence)


def _last_part(id: str) -> str:
    """An added item's id may have been given its table's or folder's name, to keep it apart."""
    return id.rpartition("/")[2]
