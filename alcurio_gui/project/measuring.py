"""Measuring items for a project, in the same way as the items that it has."""

from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from alcurio_gui.arrays import Ints
from alcurio_gui.data.combining import with_features_named
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress, unwatched
from alcurio_gui.phrases import counted, listing
from alcurio_gui.project.feature_sets import (
    TABLE,
    FeatureSet,
    has_set,
    sets_in,
    side_by_side,
    unmeasured,
    with_companions,
)
from alcurio_gui.project.recordings import is_audio_missing
from alcurio_gui.project.stored_items import StoredItems
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import Source
from alcurio_gui.speech.audio import ClipError
from alcurio_gui.speech.sets import FEATURE_SETS, extractor, features

FIRST_SAMPLE = 32  # clips of a large folder, measured before the window's first question

Measured = tuple[list[FeatureSet], list[str]]  # the sets, and notes for the user


def read_beyond(
    begun: Dataset, options: Mapping[str, Any], progress: Progress, **how: Any
) -> Dataset:
    """The folder of which `begun` is a sample, read from where it is now and measured alike.

    `options` replace the settings that the sample was read with. `how` goes to `read_source`.
    """
    assert begun.audio
    if is_audio_missing(begun):
        raise AlcurioError(f"The recordings are not in {begun.audio.folder}. Locate them first.")
    settings = Source().taking(begun.origin).settings() | {"data": str(begun.audio.folder)}
    source = Source.from_settings({**settings, **options}, "measure_rest")
    return measured_like(begun, read_source(source, progress, **how), progress)


def sample_note(dataset: Dataset) -> str:
    """A sentence that says so if the items are only a sample, or ""."""
    size = f"{counted(len(dataset), 'item')} from the folder's {dataset.sample_of:,} clips"
    return f"So far this is about a sample: {size}." if dataset.sample_of else ""


def measure_set(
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


def measure_rows(
    items: Dataset, rows: Ints, names: Sequence[str], progress: Progress, **how: Any
) -> Measured:
    """Those of the named sets that come from audio. `how` goes to `extract`."""
    found = [
        measure_set(items, rows, n, progress, **how) for n in names if n != TABLE and len(rows)
    ]
    notes = dict.fromkeys(note for _, notes in found for note in notes)
    return [each for each, _ in found], list(notes)


def with_sets(data: Dataset, names: Sequence[str] = (), progress: Progress = unwatched) -> Dataset:
    """The data with any of these sets that it lacks, if its recordings are there to measure.

    By default, the sets are those that go with its own.
    """
    sets, notes = sets_in(data), list(data.notes)
    own = [each.name for each in sets]
    lacking = [
        name for name in names or with_companions(own) if name != TABLE and not has_set(data, name)
    ]
    if not (lacking and data.audio) or is_audio_missing(data):
        return data
    for name in lacking:
        found, problems = measure_set(data, unmeasured(data, name), name, progress)
        sets, notes = [*sets, found], notes + problems
    order = sorted(own + lacking, key=lambda name: name == TABLE)
    values, columns = side_by_side(data, sets, order)
    return replace(data, features=values, feature_names=columns, notes=list(dict.fromkeys(notes)))


def measured_like(old: Dataset, new: Dataset, progress: Progress = unwatched) -> Dataset:
    """New data with every set that a project's data has, as far as they can be measured."""
    check_encoder(old, new)
    new = with_features_named(new, old.feature_names)
    return with_sets(new, [each.name for each in sets_in(old)], progress)


def check_encoder(old: Dataset, new: Dataset) -> None:
    """Refuse to mix Whisper-tiny's 384 features with the encoder's, which have the same names."""

    def is_tiny(data: Dataset) -> bool:
        return "whisper_383" in data.feature_names and "whisper_384" not in data.feature_names

    if is_tiny(old) and not is_tiny(new):
        raise AlcurioError(
            f"The features of {old.name} are Whisper-tiny's, which Alcurio no longer measures. "
            "First change the features to whisper, which keeps every answer: use File ▸ Change "
            "the features, or alcurio remeasure PROJECT --set whisper."
        )


def features_for(
    stored: StoredItems, new: Dataset, progress: Progress, later: Container[str]
) -> Measured:
    """The sets in use for new items: from their table, or else from their audio, unless `later`."""
    columns = {name: column for column, name in enumerate(new.feature_names)}
    own = {each.name: each.version for each in sets_in(new)}
    in_use = stored.in_use
    sets: list[FeatureSet] = []
    notes: list[str] = []
    for name, last in {each.name: each for each in stored.sets if each.name in in_use}.items():
        missing = [column for column in last.columns if column not in columns]
        if not missing:
            values = new.features[:, [columns[column] for column in last.columns]]
            sets.append(FeatureSet(name, own.get(name, ""), new.ids, last.columns, values))
        elif name != TABLE and new.audio and not is_audio_missing(new):
            now = [] if name in later else [name]
            found, problems = measure_rows(new, np.arange(len(new)), now, progress)
            sets, notes = sets + found, notes + problems
        elif name == in_use[0]:
            raise AlcurioError(
                f"{new.name} lacks features that the project uses: {listing(missing, 5)}. "
                "Measure it in the same way. Nothing was added."
            )
        else:
            notes.append(f"{new.name} lacks {listing(missing, 5)}, which count as average.")
    return _with_the_outdated(stored, sets, notes, progress)


def measurable(stored: StoredItems) -> list[str]:
    """The sets in use that can be measured without a download."""
    return [name for name in stored.in_use if name != TABLE and FEATURE_SETS[name].is_ready()]


def features_of_turns(stored: StoredItems, turns: Dataset, progress: Progress) -> Measured:
    """The sets in use for a few clips, with no wait for workers. A bad clip raises `ClipError`.

    A set that needs a download is left for later, as on opening a project.
    """
    assert turns.audio
    sets = []
    for name in measurable(stored):
        FEATURE_SETS[name].fingerprint()  # It says what to install, if anything is missing.
        values = np.array([features(turns.audio.clip(row), name) for row in range(len(turns))])
        version, columns = FEATURE_SETS[name].version, extractor(name).names
        sets.append(FeatureSet(name, version, turns.ids, columns, values))
    if all(_is_as_stored(stored, each) for each in sets if _is_outdated(stored.sets, each.name)):
        return sets, []
    return _with_the_outdated(stored, sets, [], progress)


def _is_as_stored(stored: StoredItems, new: FeatureSet) -> bool:
    """Whether features of no stated version, as from a table, are what Alcurio measures now."""
    versions = {each.version for each in stored.sets if each.name == new.name}
    dataset, names = stored.dataset, stored.dataset.feature_names
    if not (dataset.audio and versions <= {"", new.version} and set(new.columns) <= set(names)):
        return False
    row = next((row for row, id in enumerate(dataset.ids) if id not in stored.mends), 0)
    kept = dataset.features[row, names.index(new.columns[0]) :][: len(new.columns)]
    with suppress(ClipError):
        return np.allclose(features(dataset.audio.clip(row), new.name), kept, rtol=0.02, atol=0.02)
    return False


def _with_the_outdated(
    stored: StoredItems, sets: list[FeatureSet], notes: list[str], progress: Progress
) -> Measured:
    """Add the earlier items' features, where they were measured otherwise than the new sets."""
    earlier = stored.versions
    newer = {each.name for each in sets if each.version and _is_outdated(stored.sets, each.name)}
    if not (newer and earlier.audio) or is_audio_missing(earlier):
        return sets, notes
    again, _ = measure_rows(earlier, np.arange(len(earlier)), sorted(newer), progress)
    note = "The earlier items were measured again, so that all are measured alike."
    return sets + again, [*notes, note]


def _is_outdated(sets: Sequence[FeatureSet], name: str) -> bool:
    versions = {id: each.version for each in sets if each.name == name for id in each.ids}
    return set(versions.values()) != {FEATURE_SETS[name].version}
