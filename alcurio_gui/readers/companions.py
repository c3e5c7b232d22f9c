"""The tables that go with a folder of recordings: joined by the user, or found beside them."""

from pathlib import Path

import polars as pl

from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import counted, listing
from alcurio_gui.readers import formats
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.columns import NO_FEATURES, as_table, open_sheet, read_table
from alcurio_gui.readers.joining import join, matches, pairing
from alcurio_gui.readers.names import Role
from alcurio_gui.readers.roles import having
from alcurio_gui.readers.source import Source
from alcurio_gui.readers.table import Table
from alcurio_gui.speech.audio import SUFFIXES


def add_tables(table: Table, source: Source, files: list[str], is_corpus: bool) -> None:
    """Cut the recordings by a table of segments, if there is one, and join the other tables."""
    others = [read_table(path, source, features=False) for path in source.joined]
    beside = [] if source.join else _top_tables(source.path, files)
    beside = [path for path in beside if path.resolve() not in table.inputs]
    if not is_corpus:
        others += _about_recordings(table, source, beside)
    elif unused := [path.name for path in beside if path.suffix.lower() != ".txt"]:
        table.note(f"a table beside a corpus is used only if you join it: {listing(unused)}.")
    for other in sorted(others, key=_is_segments, reverse=True):
        if not _is_segments(other) or "start" in table:
            join(table, other)
        elif source.unit in ("ask", "table"):
            _segment(table, other, only_listed=source.unit == "table")
        else:
            table.note(f"{other.name} lists segments, and is not used with the unit {source.unit}.")


def _top_tables(folder: Path, files: list[str]) -> list[Path]:
    """The tables at the top of the folder, without those that go with a single recording."""
    paths = [folder / file for file in files if "/" not in file]
    stems = {path.stem for path in paths if path.suffix.lower() in SUFFIXES}
    return [p for p in paths if p.suffix.lower() in formats.SUFFIXES and p.stem not in stems]


def _about_recordings(table: Table, source: Source, paths: list[Path]) -> list[Table]:
    """Those of the tables that name the recordings: one of segments, and one of labels."""
    found: dict[bool, dict[str, Table]] = {True: {}, False: {}}
    for path in paths:
        if other := _if_about(table, path, source):
            found[_is_segments(other)][str(path)] = other
    if max(map(len, found.values())) > 1:
        choices = {path: other.name for kind in found.values() for path, other in kind.items()}
        question = f"Several tables in {table.name} describe its recordings. Which is to be used?"
        raise NeedsChoice("join", question, choices | {"none": "none of them"})
    return [other for kind in found.values() for other in kind.values()]


def _if_about(table: Table, path: Path, source: Source) -> Table | None:
    try:
        sheet, guesses = open_sheet(path, source, features=False)
    except AlcurioError as error:
        if path.suffix.lower() == ".txt":  # far more often a read-me than a table
            table.note(f"{path.name} is not used: it could not be read as a table.")
            return None
        if isinstance(error, NeedsChoice):
            raise
        raise AlcurioError(f"{error} To do without this table, add --join none.") from error
    if sum(guess.why == NO_FEATURES for guess in guesses.values()) > 50:
        table.note(f"{path.name} is a table of features, and is not used.")
        return None
    if having(guesses, Role.FILE, Role.ID):
        other = as_table(sheet, guesses, source.decimal)
        rows = _recording_of(other, table) if _is_segments(other) else pairing(table, other)
        if rows.null_count() < len(rows):
            return other
    table.note(f"{path.name} is not used: it has no column file that names the recordings.")
    return None


def _is_segments(table: Table) -> bool:
    return "file" in table and "start" in table and "end" in table


def _recording_of(segments: Table, table: Table) -> pl.Series:
    return matches(segments.frame[["file"]], table.frame[["file"]])


def _segment(table: Table, segments: Table, only_listed: bool) -> None:
    """Make the segments the items, each with what is known of its recording.

    A recording that the table does not list stays, with no start or end, unless `only_listed`.
    """
    rows = _recording_of(segments, table)
    lost = segments.frame["file"].filter(rows.is_null()).unique(maintain_order=True)
    if rows.null_count() == len(rows):
        raise AlcurioError(
            f"{segments.name} names no recording in {table.name}: {listing(lost, 3)}."
        )
    table.draw_on(segments)
    if len(lost):
        table.note(f"left out the segments of {listing(lost)}, which match no single recording.")
    is_listed = pl.int_range(pl.len(), dtype=pl.UInt32).is_in(rows.drop_nulls().implode())
    unlisted = table.frame.filter(~is_listed)
    recordings = table.frame.drop("id").select(pl.all().gather(rows))
    table.frame = recordings.with_columns(segments.frame.drop("file")).filter(rows.is_not_null())
    if unlisted.is_empty():
        return
    which = f"{counted(len(unlisted), 'recording')} without a row in {segments.name}"
    if only_listed:
        table.note(f"left out {which}: {listing(unlisted['file'], 5)}.")
        return
    table.note(f"kept {which}: {listing(unlisted['file'], 5)}. The unit table leaves such out.")
    table.frame = pl.concat([table.frame, unlisted], how="diagonal_relaxed")
