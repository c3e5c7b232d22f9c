"""Turns that several people have mended, each without knowing of the others.

Mends of one stretch of sound do not add up: half of one split and half of another overlap. So the
stretch stays as it is in the project that mended it last, and the others' mends are taken back.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.labelling.annotations import MENDED, RETIRED, Action, in_force
from alcurio_gui.project.mends import mends_in

_BY_MERGE = "+"  # ends the id of an action with which a merge took another back


def overruling(
    actions: Mapping[str, Action], projects: Sequence[set[str]], versions: Dataset
) -> tuple[dict[str, Action], list[str]]:
    """The actions that leave each stretch as one project has it, and the turns that lose a mend.

    `projects` has the ids of the actions in force in each one. `actions` and `versions` are those
    of the merged project.
    """
    standing = {action.id: action for action in in_force(actions.values())}
    undoers = defaultdict(list)
    for action in standing.values():
        undoers[action.undoes].append(action.id)
    mending = [
        action
        for action in actions.values()
        if mends_in([action]) and all(id.endswith(_BY_MERGE) for id in undoers[action.id])
    ]
    new: dict[str, Action] = {}
    losers: set[str] = set()
    for group in _by_stretch(mending, list(standing.values()), versions):
        now, each_has = group & standing.keys(), [group & project for project in projects]
        if now in each_has:
            continue
        wanted = max(each_has, key=lambda ids: sorted(ids, reverse=True))
        for target in (*(now - wanted), *(id for each in wanted - now for id in undoers[each])):
            id = target + _BY_MERGE  # It sorts straight after its target, in every merge alike.
            while id in actions:
                id += _BY_MERGE
            new[id] = Action(id, "", "", undoes=target)
        lost, kept = (mends_in(actions[id] for id in ids) for ids in (now - wanted, wanted))
        losers |= {id for id, mend in lost if (id, mend) not in kept}
    return new, sorted(losers)


def _by_stretch(
    mending: Sequence[Action], standing: Sequence[Action], versions: Dataset
) -> Iterator[set[str]]:
    """The actions' ids, in groups that are about the same turns or the same sound."""
    if not (mending and (audio := versions.audio)):
        return
    from scipy.cluster.hierarchy import DisjointSet

    edits = (edit for action in standing for edit in action.edits if edit.subject == RETIRED)
    is_retired = {edit.part: edit.value for edit in edits}
    groups = DisjointSet(action.id for action in mending)
    first: dict[str, str] = {}  # the first action about each turn
    places: dict[tuple[str, int], dict[int, str]] = defaultdict(dict)  # turns by lane and row
    for action in mending:
        for edit in action.edits:
            if edit.subject in (MENDED, RETIRED):
                groups.merge(first.setdefault(edit.part, action.id), action.id)
        for id, mend in mends_in([action]):
            for name in () if is_retired.get(id) else {id, mend.version(id)} & versions.rows.keys():
                row = versions.rows[name]
                places[audio.files[row], audio.channels[row]][row] = id
    starts, ends = audio.starts, np.nan_to_num(audio.ends, nan=np.inf)

    def overlap(a: int | None, b: int | None) -> bool:
        return a is not None and b is not None and starts[a] < ends[b] and starts[b] < ends[a]

    for turns in places.values():
        for (a, ours), (b, theirs) in combinations(turns.items(), 2):
            # Two turns that overlapped as they were read are two voices at once.
            if overlap(a, b) and not overlap(versions.rows.get(ours), versions.rows.get(theirs)):
                groups.merge(first[ours], first[theirs])
    yield from groups.subsets()
