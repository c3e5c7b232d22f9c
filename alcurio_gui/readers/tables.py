"""A source's table and those joined to it, as one table with only true features."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from alcurio_gui.readers.annotations import beside, using
from alcurio_gui.readers.annotations.parsing import is_annotation_file
from alcurio_gui.readers.cells import texts
from alcurio_gui.readers.columns import as_table
from alcurio_gui.readers.folders import recordings_in
from alcurio_gui.readers.formats import arrays
from alcurio_gui.readers.formats.sheet import Sheet
from alcurio_gui.readers.joining import join, recordings_named
from alcurio_gui.readers.leaks import set_leaks_aside
from alcurio_gui.readers.names import Guess, Role, is_measurement, is_metadata
from alcurio_gui.readers.roles import having
from alcurio_gui.readers.sheets import (
    NO_FEATURES,
    open_sheet,
    with_file,
    with_roles,
    without_features,
)
from alcurio_gui.readers.source import Source
from alcurio_gui.readers.table import Table
from alcurio_gui.readers.times import in_seconds
from alcurio_gui.speech.audio import SUFFIXES

Opened = tuple[Sheet, dict[str, Guess]]

_FEWEST_UNNAMED = 6  # so many columns of numbers are features, whatever they are called


def open_sheets(source: Source) -> list[Opened]:
    """The source's table, unless it is a folder, and then each joined table."""
    if source.path.is_dir():
        return [open_sheet(path, source, features=False) for path in beside.joined_tables(source)]
    if source.path.suffix.lower() == arrays.NPY:
        return [_open_array(source)]
    first, *others = (
        open_sheet(path, source) for path in [source.path, *beside.joined_tables(source)]
    )
    return [_located(*first, source), *others]


def _open_array(source: Source) -> Opened:
    """An array of features, and beside it row by row each joined array or table."""
    sheet = arrays.features_sheet(source.path, arrays.read_npy(source.path))
    others = [
        arrays.targets_sheet(path, arrays.read_npy(path))
        if path.suffix.lower() == arrays.NPY
        else open_sheet(path, source)[0]
        for path in source.joined
    ]
    return with_roles(arrays.row_by_row(sheet, others).items_only(), source.but(join=()), True)


def _located(sheet: Sheet, guesses: dict[str, Guess], source: Source) -> Opened:
    """With the paths of the recordings that an annotation tool's file names, or is named after."""
    folder, files = source.recordings_folder, having(guesses, Role.FILE)
    if not files and having(guesses, Role.START) and len(having(guesses, Role.FEATURE)) < 2:
        recording = _namesake(source)
        return with_file(sheet, guesses, recording) if recording else (sheet, guesses)
    if not (files and sheet.is_annotation and folder.is_dir()):
        return sheet, guesses
    names = texts(sheet.frame[files[0]])
    if all((folder / name).is_file() for name in names.drop_nulls().head(100)):
        return sheet, guesses
    is_of_one = is_annotation_file(source.path) and names.n_unique() == 1
    if is_of_one and (recording := _namesake(source)):
        found = pl.repeat(recording, len(names), eager=True)
    else:
        found = recordings_named(names, pl.Series(recordings_in(folder), dtype=pl.String))
    if not found.count():
        sheet.notes.append(f"{sheet.name}: {_no_recording(names)}")
    frame = sheet.frame.with_columns(found.fill_null(names).alias(files[0]))
    return replace(sheet, frame=frame), guesses


def _namesake(source: Source) -> str:
    """The recording that the source's table is named after, or an empty name."""
    folder = source.recordings_folder
    if source.audio_folder:
        return beside.namesake(source.path, recordings_in(folder))
    near = [file.name for file in folder.iterdir() if file.suffix.lower() in SUFFIXES]
    return beside.Namesakes(near).of(source.path.name)[0]


def combined(sheets: list[Opened], source: Source) -> Table:
    """Join the tables. Beside their recordings, they keep features only if they have real ones."""
    table = as_table(*sheets[0], source.decimal)
    if source.path.suffix.lower() == arrays.NPY:
        table.inputs += [path.resolve() for path in source.joined]
    in_seconds(table, source.recordings_folder, source)
    set_leaks_aside(table)
    if files := beside.read_joined(table, source):
        using.add_to_items(table, *using.choose(files, source), source)
        set_leaks_aside(table)
    for sheet, guesses in sheets[1:]:
        _add_joined(table, sheet, guesses, source)
        set_leaks_aside(table)
    _set_stray_numbers_aside(table, source.recordings_folder)
    return table


def _add_joined(table: Table, sheet: Sheet, guesses: dict[str, Guess], source: Source) -> None:
    """Join a further table. Its numbers are features only if the first has no set of its own."""
    theirs = [guesses[header].name for header in having(guesses, Role.FEATURE)]
    ours = list(table.all("feature"))
    if ours and (_are_features(ours) or not _are_features(theirs)):
        table.aside |= {name: NO_FEATURES for name in theirs if name not in ours}
        guesses = without_features(guesses)
    elif theirs:
        facts = [name for name in ours if is_metadata(name) and name not in table.chosen]
        table.set_aside(dict.fromkeys(facts, NO_FEATURES))
    other = as_table(sheet, guesses, source.decimal)
    in_seconds(other, source.recordings_folder, source)
    join(table, other)


def _set_stray_numbers_aside(table: Table, folder: Path) -> None:
    """In a table that names recordings, a few numbers such as age are no set of features."""
    names = list(table.all("feature"))
    if "file" not in table or _are_features(names) or not all(map(is_metadata, table.chosen)):
        return
    stray = dict.fromkeys((name for name in names if name not in table.chosen), NO_FEATURES)
    if has_audio(table, folder):
        table.set_aside(stray)
    elif "transcript" in table and "dialogue" in table:
        return  # The dialogue variables will be its features, and they use a duration.
    elif stray and all(map(is_metadata, stray)):
        table.set_aside(stray)
        table.note(_no_recording(table.frame["file"]))


def _no_recording(names: pl.Series) -> str:
    return (
        f"no recording such as {names.drop_nulls().first()!s} is in its folder. To hear and "
        "measure the items, add --audio-folder."
    )


def lacks_features(table: Table) -> bool:
    """Whether it has none, or only facts such as age that the user wants beside measured ones."""
    return all(name in table.chosen and is_metadata(name) for name in table.all("feature"))


def has_audio(table: Table, folder: Path) -> bool:
    """Whether the table names recordings that are in the folder."""
    if "file" not in table:
        return False
    return any((folder / file).is_file() for file in table.frame["file"].drop_nulls().head(100))


def _are_features(names: list[str]) -> bool:
    """Whether columns of numbers are a set of features, not stray facts in a table of labels."""
    names = [name for name in names[:100] if not is_metadata(name)]
    return len(names) >= _FEWEST_UNNAMED or sum(map(is_measurement, names)) >= 2
