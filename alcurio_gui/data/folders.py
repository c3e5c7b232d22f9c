"""A folder of recordings, with whatever its names and tables say about them."""

import itertools
import os
from pathlib import Path

import polars as pl

from alcurio_gui.data import formats
from alcurio_gui.data.cells import categories
from alcurio_gui.data.choices import NeedsChoice
from alcurio_gui.data.corpora import acted, msp, semaine
from alcurio_gui.data.joining import join, matches, pairing
from alcurio_gui.data.names import Role
from alcurio_gui.data.roles import having
from alcurio_gui.data.source import Progress, Source
from alcurio_gui.data.table import Table, counted
from alcurio_gui.data.tables import NO_FEATURES, as_table, open_sheet, read_table, side
from alcurio_gui.data.targets import in_order
from alcurio_gui.errors import AlcurioError, listing
from alcurio_gui.speech.audio import SUFFIXES

MOST_FILES = 1_000_000

_UNREADABLE = (".m4a", ".aac", ".mp4", ".wma", ".amr", ".webm", ".3gp")
_LEVELS = {"label": "label:label", "speaker": "speaker", "split": "split", "ignore": ""}


def read_folder(source: Source, progress: Progress) -> Table:
    """One row per recording, or per segment where a table lists them. Nothing is measured yet."""
    folder = source.path
    table = Table(folder.resolve().name, pl.DataFrame())
    files = _files(folder, table, progress)
    sounds = [file for file in files if _suffix(file) in SUFFIXES]
    table.frame = pl.DataFrame(
        {"id": sounds, "file": sounds}, dict.fromkeys(("id", "file"), pl.String)
    )
    if unreadable := [file for file in files if _suffix(file) in _UNREADABLE]:
        table.note(f"left out {listing(unreadable, 200)}: convert such files to WAV or FLAC.")
    known = (
        semaine.read(table, folder, files, progress)
        or msp.read(table, source, files)
        or acted.read(table, source, files)
    )
    if table.frame.is_empty():
        tables = listing(file for file in files if _suffix(file) in formats.SUFFIXES)
        advice = table.notes or [f"To use a table, open that: {tables}."] * bool(tables)
        raise AlcurioError(" ".join([f"{source.data} holds no audio that can be read.", *advice]))
    others = [read_table(path, source, features=False) for path in source.joined]
    beside = [] if source.join else _top_tables(files, sounds)
    if not known:
        others += _tables_beside(table, source, beside)
    elif unused := [f for f in beside if (folder / f).resolve() not in table.inputs]:
        table.note(f"a table beside a corpus is used only if you join it: {listing(unused)}.")
    for other in sorted(others, key=_is_segments, reverse=True):
        if not _is_segments(other) or "start" in table:
            join(table, other)
        elif source.unit in ("ask", "table"):
            _segment(table, other)
        else:
            table.note(f"{other.name} lists segments, and is not used with the unit {source.unit}.")
    if not known or source.subfolders != "ask":
        _read_subfolders(table, source.subfolders)
    return table


def _suffix(file: str) -> str:
    return file[file.rfind(".") :].lower()


def _files(folder: Path, table: Table, progress: Progress) -> list[str]:
    """Every file that is not hidden, relative to the folder."""

    def unlisted(error: OSError) -> None:
        table.note(f"left out {error.filename}: {error.strerror}.")

    files: list[str] = []
    seen = set()
    for root, below, names in os.walk(folder, onerror=unlisted, followlinks=True):
        progress("Listing files", len(files), 0)
        if (real := Path(root).resolve()) in seen:  # A link may lead back up.
            below.clear()
            continue
        seen.add(real)
        below[:] = sorted(name for name in below if not name.startswith((".", "__MACOSX")))
        prefix = f"{Path(root).relative_to(folder).as_posix()}/".removeprefix("./")
        files += [prefix + name for name in names if not name.startswith((".", "~$"))]
        if len(files) > MOST_FILES:
            raise AlcurioError(f"{folder} holds over {MOST_FILES:,} files. Open a part of it.")
    shown = {file: file.encode(errors="replace").decode() for file in files}
    if odd := [name for file, name in shown.items() if name != file]:
        table.note(f"left out {listing(odd)}, whose names are not Unicode. Rename them.")
    return in_order(file for file, name in shown.items() if name == file)


def _top_tables(files: list[str], sounds: list[str]) -> list[str]:
    """The tables at the top of the folder, without those that go with a single recording."""
    stems = {sound.rpartition(".")[0] for sound in sounds}
    tables = [file for file in files if "/" not in file and _suffix(file) in formats.SUFFIXES]
    return [file for file in tables if file.rpartition(".")[0] not in stems]


def _tables_beside(table: Table, source: Source, files: list[str]) -> list[Table]:
    """Those of the tables that name the recordings: one of segments, and one of labels."""
    found: dict[bool, dict[str, Table]] = {True: {}, False: {}}
    for file in files:
        if other := _if_about(table, source.path / file, source):
            found[_is_segments(other)][str(source.path / file)] = other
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


def _segment(table: Table, segments: Table) -> None:
    """Make the segments the items, each with what is known of its recording."""
    rows = _recording_of(segments, table)
    lost = segments.frame["file"].filter(rows.is_null()).unique(maintain_order=True)
    if rows.null_count() == len(rows):
        raise AlcurioError(
            f"{segments.name} names no recording in {table.name}: {listing(lost, 3)}."
        )
    table.draw_on(segments)
    if len(lost):
        table.note(f"left out the segments of {listing(lost)}, which match no single recording.")
    if uncut := len(table.frame) - rows.drop_nulls().n_unique():
        table.note(f"left out {counted(uncut, 'recording')} without a row in {segments.name}.")
    recordings = table.frame.drop("id").select(pl.all().gather(rows))
    table.frame = recordings.with_columns(segments.frame.drop("file")).filter(rows.is_not_null())


def _read_subfolders(table: Table, pattern: str) -> None:
    """Take labels, speakers or a split from the names of sub-folders, as `pattern` says."""
    paths = [file.split("/")[:-1] for file in table.frame["file"]]
    levels = [pl.Series(names, dtype=pl.String) for names in itertools.zip_longest(*paths)]
    # A folder that holds everything, such as wav/, says nothing about any item.
    levels = list(itertools.dropwhile(lambda level: level.n_unique() == 1, levels))
    if pattern == "ask":
        has_target = any(table.all(kind) for kind in ("label", "rating", "votes"))
        if not has_target and any(level.drop_nulls().n_unique() > 1 for level in levels):
            raise _subfolder_question(table, levels)
        return
    roles = pattern.lower().split("/")
    if not set(roles) <= set(_LEVELS):
        raise AlcurioError(
            f'subfolders takes {listing(_LEVELS)}, or several with "/", not "{pattern}".'
        )
    if len(roles) > len(levels) and pattern != "ignore":
        raise AlcurioError(f'{table.name} has too few levels of sub-folders for "{pattern}".')
    for role, level in zip(roles, levels, strict=False):
        names = categories(level)[0]
        if role == "split":
            if unknown := [name for name in names.unique().drop_nulls() if not side(name)]:
                raise AlcurioError(f'The sub-folder "{min(unknown)}" is not train, dev or test.')
            names = pl.Series([name and side(name) for name in names], dtype=pl.String)
        if column := _LEVELS[role]:
            table.put(names.alias(column))


def _subfolder_question(table: Table, levels: list[pl.Series]) -> NeedsChoice:
    names = [listing(in_order(level.unique().drop_nulls()), 4) for level in levels]
    choices = {"label": f"classes: {names[0]}", "speaker": f"speakers: {names[0]}"}
    if len(levels) > 1:
        is_split = all(map(side, levels[0].unique().drop_nulls()))
        choices |= {
            "split/label" if is_split else "speaker/label": f"{names[0]}, then classes: {names[1]}",
            "label/speaker": f"classes: {names[0]}, then speakers: {names[1]}",
            "ignore/" * (len(levels) - 1) + "label": f"classes: {names[-1]}",
        }
    question = f"{table.name} has sub-folders. What do their names stand for?"
    return NeedsChoice("subfolders", question, choices | {"ignore": "nothing"})
