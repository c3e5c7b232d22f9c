"""A project's features, kept beside its items and found by id, so that they can change."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from alcurio_gui.arrays import Floats, Ints, Texts
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.phrases import counted
from alcurio_gui.speech.sets import FEATURE_SETS

TABLE = "table"  # the name for features that Alcurio cannot measure itself
BUILTIN, ENCODER = "builtin", "whisper"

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


def with_companions(names: Sequence[str]) -> list[str]:
    """The sets to learn from, given those that were asked for: the encoder brings the built-in."""
    return list(dict.fromkeys([ENCODER, BUILTIN, *names] if ENCODER in names else names))


def has_set(dataset: Dataset, name: str) -> bool:
    """Whether a data set has the columns of a set that Alcurio can measure."""
    return _MEASURED[name][0] in dataset.feature_names


def unmeasured(dataset: Dataset, name: str) -> Ints:
    """The rows that have a recording, and no values of a set that Alcurio can measure."""
    if name == TABLE or not dataset.audio:
        return np.empty(0, np.intp)
    first, is_lacking = _MEASURED[name][0], dataset.audio.files != ""
    if first in dataset.feature_names:
        is_lacking &= np.isnan(dataset.features[:, dataset.feature_names.index(first)])
    return np.flatnonzero(is_lacking)


def blanks(sets: Sequence[FeatureSet], names: Collection[str], ids: list[str]) -> list[FeatureSet]:
    """For each named set, one that takes back its values for some items."""
    return [
        replace(
            each,
            ids=np.array(ids, object),
            values=np.full((len(ids), len(each.columns)), np.nan, np.float32),
        )
        for each in {each.name: each for each in sets if each.name in names}.values()
    ]


def encoder_note(dataset: Dataset) -> list[str]:
    """A note if the encoder has measured only some of the items that have other features."""
    if not has_set(dataset, ENCODER):
        return []
    count = len(np.setdiff1d(unmeasured(dataset, ENCODER), unmeasured(dataset, BUILTIN)))
    advice = "Their predictions are poorer until Label or alcurio remeasure has done so."
    return [f"The encoder has yet to measure {counted(count, 'item')}. {advice}"] if count else []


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
