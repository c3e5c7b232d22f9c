"""A project's features, kept beside its items and found by id, so that they can change."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from alcurio_gui.arrays import Floats, Ints, Texts
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.interrupts import Progress
from alcurio_gui.phrases import listing
from alcurio_gui.speech.sets import FEATURE_SETS

TABLE = "table"  # the name for features that Alcurio cannot measure itself

# A measured set is recognised among a table's features by its first name, size and last name.
_MEASURED = {
    "builtin": ("pitch_mean", 201, "modulation_24_50hz"),
    "whisper": ("whisper_000", 768, "whisper_767"),
    "egemaps": ("F0semitoneFrom27.5Hz_sma3nz_amean", 88, "equivalentSoundLevel_dBp"),
    "compare": ("audspec_lengthL1norm_sma_range", 6373, "mfcc_sma_de[14]_stddevFallingSlope"),
}


@dataclass(frozen=True, eq=False)
class FeatureSet:
    """Numbers for some or all of the items. Later ones of the same name take precedence."""

    name: str  # of what measured them, or TABLE
    version: str  # of what measured them, if that is known
    ids: Texts
    columns: tuple[str, ...]
    values: Floats  # (ids, columns)


def sets_in(dataset: Dataset) -> list[FeatureSet]:
    """A data set's features, parted into the measured sets that lead them and the rest."""
    found, names, values = [], dataset.feature_names, dataset.features
    while names:
        name, size = TABLE, len(names)
        for each, (first, count, last) in _MEASURED.items():
            if (names[0], *names[count - 1 : count]) == (first, last):
                name, size = each, count
        version = FEATURE_SETS[name].version if name != TABLE and is_folder(dataset) else ""
        found.append(FeatureSet(name, version, dataset.ids, names[:size], values[:, :size]))
        names, values = names[size:], values[:, size:]
    return found


def is_folder(dataset: Dataset) -> bool:
    """Whether its items are a folder's recordings, which were measured, and not a table's rows."""
    origin = dataset.origin.get("data", "demo")
    return bool(dataset.audio) and origin != "demo" and Path(origin) not in dataset.inputs


def measured(
    items: Dataset, rows: Ints, name: str, progress: Progress, **how: Any
) -> tuple[FeatureSet, list[str]]:
    """Some items' features from their audio, and a note on those that could not be measured."""
    from alcurio_gui.speech.extraction import extract

    assert items.audio
    clips = [items.audio.clip(row) for row in rows]
    found = extract(clips, name, progress=progress, **how)
    ids, usable = items.ids[rows], found.usable
    problems = [f"{ids[k]} ({found.problems[clips[k]]})" for k in np.flatnonzero(~usable)]
    features = FeatureSet(
        name, FEATURE_SETS[name].version, ids[usable], found.names, found.values[usable]
    )
    return features, [f"Could not measure {listing(problems, 5)}."] if problems else []


def side_by_side(
    items: Dataset, sets: Sequence[FeatureSet], wanted: Sequence[str]
) -> tuple[Floats, tuple[str, ...]]:
    """The values and the column names of the wanted sets. An item that a set lacks has NaN."""
    latest = {each.name: each.columns for each in sets}
    sets = [each for each in sets if each.name in wanted and each.columns == latest[each.name]]
    if len(sets) == 1 and np.array_equal(sets[0].ids, items.ids):
        return sets[0].values, sets[0].columns
    names = tuple(column for name in wanted for column in latest.get(name, ()))
    kind = np.result_type(np.float32, *(each.values for each in sets))
    values = np.full((len(items), len(names)), np.nan, kind)
    for each in sets:
        rows = np.array([items.rows.get(id, -1) for id in each.ids], dtype=np.intp)
        first = sum(len(latest.get(name, ())) for name in wanted[: wanted.index(each.name)])
        known = slice(None) if (rows >= 0).all() else rows >= 0
        values[rows[known], first : first + len(each.columns)] = each.values[known]
    return values, names
