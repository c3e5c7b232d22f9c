"""Opening a table or an annotation file as a sheet, with a role for each column."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import counted, listing
from alcurio_gui.readers.annotations.parsing import is_annotation_file, read_annotation_file
from alcurio_gui.readers.annotations.turns import file_sheet
from alcurio_gui.readers.cells import categories
from alcurio_gui.readers.corpora.layouts import in_plain_columns
from alcurio_gui.readers.formats import read_sheet
from alcurio_gui.readers.formats.sheet import Sheet
from alcurio_gui.readers.names import NUMERIC, Guess, Role, by_name, split_side
from alcurio_gui.readers.roles import (
    find_numbered_label,
    guess_roles,
    having,
)
from alcurio_gui.readers.source import Source
from alcurio_gui.readers.unlabelled import without_marks

NO_FEATURES = "numbers in a table of labels"


def open_sheet(path: Path, source: Source, features: bool = True) -> tuple[Sheet, dict[str, Guess]]:
    """A table's cells and their roles. Without `features`, only the user's rules make one."""
    if is_annotation_file(path):
        return with_roles(file_sheet(read_annotation_file(path, source), source), source, features)
    sheet = read_sheet(path, source, lambda name: by_name(name, source.role).role not in NUMERIC)
    return with_roles(in_plain_columns(sheet), source, features)


def with_roles(sheet: Sheet, source: Source, features: bool) -> tuple[Sheet, dict[str, Guess]]:
    """The sheet less other test sets and marks such as -1, and the role of each column."""
    guesses = guess_roles(sheet.frame, source.role)
    if not source.joined:  # The target may be in another table, and this a recoding of it.
        find_numbered_label(guesses, sheet.frame)
    sheet = without_marks(_with_one_test_set(sheet, guesses, source), guesses, source.minus_one)
    return sheet, guesses if features else without_features(guesses)


def with_file(
    sheet: Sheet, guesses: dict[str, Guess], recording: str
) -> tuple[Sheet, dict[str, Guess]]:
    """A table of one recording's segments, with a column that names it unless it has one."""
    if having(guesses, Role.FILE):
        return sheet, guesses
    frame = sheet.frame.with_columns(file=pl.lit(recording))
    guesses = guesses | {"file": Guess(Role.FILE, "the table is named after it", "file")}
    return replace(sheet, frame=frame, is_annotation=True), guesses


def without_features(guesses: dict[str, Guess]) -> dict[str, Guess]:
    """The roles in a table of labels, where only the user's rules make a feature."""
    unchosen = [header for header in having(guesses, Role.FEATURE) if not guesses[header].chosen]
    return guesses | {header: Guess(Role.IGNORE, NO_FEATURES, header) for header in unchosen}


def _with_one_test_set(sheet: Sheet, guesses: dict[str, Guess], source: Source) -> Sheet:
    """Where a split has several, as MSP-Podcast's does, keep the user's or say that all count."""
    if not (split := having(guesses, Role.SPLIT)):
        return sheet
    cells = sheet.frame[split[0]]
    found = categories(cells.unique())[0].drop_nulls()
    tests = {name.casefold(): name for name in found.sort() if split_side(name) == "test"}
    wanted = source.test_set.strip().casefold()
    if wanted and wanted not in tests:
        there = listing(tests.values()) or "none"
        raise AlcurioError(f'{sheet.name} has no test set "{source.test_set}". It has: {there}.')
    if len(tests) < 2:
        return sheet
    if wanted:
        del tests[wanted]
        is_other = categories(cells)[0].str.to_lowercase().is_in(list(tests)).fill_null(False)
        note = f"left out {counted(int(is_other.sum()), 'row')} of {listing(tests.values())}."
        sheet = sheet.only(~is_other)
    else:
        note = (
            f"the test sets {listing(tests.values())} are scored together. Published figures are "
            f"for one of them: add --test-set {min(tests.values())}."
        )
    return replace(sheet, notes=[*sheet.notes, f"{sheet.name}: {note}"])
