"""Which of some items are new to a project, and the ids that they get."""

import itertools
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.data.combining import take
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import counted, listing


def new_items(
    old: Dataset, versions: Dataset, data: Dataset, checksums: Mapping[str, str]
) -> Dataset:
    """The items of `data` that `old` lacks, under ids that are free.

    `versions` has every place that `old`'s items have had. All have their audio in one folder, and
    `checksums` are of the recordings that are there. An item with audio is known by its sound, and
    any other by its id. Where ids merely count the rows, it is known by its features.
    """
    if old.audio and data.audio:
        known = {*_places(versions, {}), *_places(versions, checksums)}
        places = zip(_places(data, {}), _places(data, checksums), strict=True)
        is_new = [known.isdisjoint(each) for each in places]
    elif count_rows(data.ids.tolist()):
        spare, is_new = Counter(_rows(old, data.feature_names)), []
        for row in _rows(data, old.feature_names):
            is_new.append(spare[row] <= 0)
            spare[row] -= 1
    else:
        is_new = [id not in old.rows for id in data.ids]
        ours, theirs = _rows(old, data.feature_names), _rows(data, old.feature_names)
        pairs = zip(data.ids, theirs, strict=True)
        if clashing := [id for id, row in pairs if id in old.rows and ours[old.rows[id]] != row]:
            raise AlcurioError(
                f"{data.name} has {counted(len(clashing), 'id')} that the project has with other "
                f"features: {listing(clashing, 3)}. If they are other items, give them other ids. "
                "If they were measured again, change the project's features. Nothing was added."
            )
    data = take(data, np.flatnonzero(is_new))
    prefixes = (f"{data.name}/" if n == 1 else f"{data.name} ({n})/" for n in itertools.count(1))
    for prefix in itertools.chain([""], prefixes):
        if old.rows.keys().isdisjoint(ids := prefix + data.ids):
            break
    return replace(data, ids=ids)


def in_place_of(kept: Dataset, data: Dataset) -> tuple[Dataset, Dataset]:
    """`data` with the ids that its items have in `kept`, and the items of `kept` that it lacks.

    Both were read from one folder, in which a recording may have been renamed or deleted since.
    """
    items = list(zip(data.ids.tolist(), _places(data, {}), strict=True))
    earlier = set(zip(kept.ids.tolist(), _places(kept, {}), strict=True))
    moved = {place: id for id, place in earlier.difference(items)}
    own = free_ids([*moved.values(), *data.ids])[len(moved) :]
    ids = [moved.pop(place, id) for id, (_, place) in zip(own, items, strict=True)]
    lost = np.array(sorted(kept.rows[id] for id in moved.values()), np.intp)
    return replace(data, ids=np.array(ids, object)), take(kept, lost)


def free_ids(firsts: Sequence[str]) -> list[str]:
    """The ids themselves, with a number after any that an earlier item has: call.wav (2)."""
    reserved, taken, ids = set(firsts), set(), []
    for first in firsts:
        numbered = (f"{first} ({number})" for number in itertools.count(2))
        id = next(each for each in numbered if each not in reserved) if first in taken else first
        reserved.add(id)
        taken.add(id)
        ids.append(id)
    return ids


def clear_of(mended: Dataset, data: Dataset, checksums: Mapping[str, str]) -> Dataset:
    """The items of `data` that share no sound with some mended turns."""
    ours, theirs = mended.audio, data.audio
    assert ours
    assert theirs
    recordings = np.array([checksums.get(file, file) for file in theirs.files], object)
    shares = np.zeros(len(data), bool)
    for file, start, end, channel in zip(
        ours.files, ours.starts, ours.ends, ours.channels, strict=True
    ):
        is_apart = (theirs.starts >= end) | (theirs.ends <= start)  # An end may be NaN.
        is_on_it = (recordings == checksums.get(file, file)) & (theirs.channels == channel)
        shares |= is_on_it & ~is_apart
    return take(data, np.flatnonzero(~shares))


def _places(dataset: Dataset, checksums: Mapping[str, str]) -> list[Hashable]:
    """Each item's recording, start, end and channel. A recording goes by its checksum, if given."""
    audio = dataset.audio
    assert audio
    names = (
        checksums.get(file, file) or (None, id)
        for file, id in zip(audio.files, dataset.ids, strict=True)
    )
    times = np.nan_to_num([audio.starts, audio.ends], nan=-1).round(3).tolist()
    return list(zip(names, *times, audio.channels.tolist(), strict=True))


def count_rows(ids: list[str]) -> bool:
    """Whether some ids are merely the rows' numbers, from 0 or from 1."""
    numbers = list(map(str, range(len(ids) + 1)))
    return ids in (numbers[:-1], numbers[1:])


def _rows(dataset: Dataset, shared_with: tuple[str, ...]) -> list[bytes]:
    """Each item's values of the features that two data sets share."""
    columns = {name: column for column, name in enumerate(dataset.feature_names)}
    shared = [columns[name] for name in sorted(columns.keys() & set(shared_with))]
    return row_keys(dataset.features[:, shared])


def row_keys(values: Floats) -> list[bytes]:
    """For each row, bytes that are equal if the values are, to the seven digits of a float32.

    A row with a value too huge or too tiny for a float32 keeps all its digits.
    """
    with np.errstate(over="ignore"):
        rounded = values.astype(np.float32, order="C")
    is_lost = ((np.isinf(rounded) | (rounded == 0)) & (rounded != values)).any(axis=1)
    return [(values if lost else rounded)[row].tobytes() for row, lost in enumerate(is_lost)]
