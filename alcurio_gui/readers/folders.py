"""A folder of recordings, with whatever its names and tables say about them."""

import os
import re
from collections import Counter
from pathlib import Path

import polars as pl

from alcurio_gui.data.targets import in_order
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress, may_stop
from alcurio_gui.phrases import counted, listing
from alcurio_gui.readers import formats
from alcurio_gui.readers.companions import add_companions
from alcurio_gui.readers.corpora import acted, dialogues, msp, semaine
from alcurio_gui.readers.formats.text import POINTER, is_pointer
from alcurio_gui.readers.source import Source
from alcurio_gui.readers.subfolders import read_subfolders
from alcurio_gui.readers.table import Table
from alcurio_gui.speech.audio import SUFFIXES

MOST_FILES = 1_000_000

_NO_DATA = re.compile(r"(?i)(?:^|/)(?:thumbs\.db|desktop\.ini)$|\.alcurio[^/]*$")


def read_folder(source: Source, progress: Progress) -> Table:
    """One row per recording, or per segment where a table lists them. Nothing is measured yet."""
    folder = source.path
    table = Table(folder.resolve().name, pl.DataFrame())
    files = _files(folder, table, progress)
    sounds = _without_pointers([f for f in files if _suffix(f) in SUFFIXES], folder, table)
    table.frame = pl.DataFrame(
        {"id": sounds, "file": sounds}, dict.fromkeys(("id", "file"), pl.String)
    )
    is_semaine = source.corpus == "auto" and semaine.read(table, folder, files, progress)
    is_msp = not is_semaine and source.corpus == "auto" and msp.read(table, source, files)
    has_turns = is_semaine or (source.corpus == "auto" and dialogues.read(table, source, files))
    known = has_turns or is_msp or acted.read(table, source, files)
    if table.frame.is_empty():
        raise _no_audio(source, files, table.notes)
    add_companions(table, source, files, known, progress)
    if not known or source.subfolders != "ask":
        read_subfolders(table, source.subfolders)
    if not has_turns:  # Their sessions hold thousands of other files.
        _note_passed_over(table, folder, files)
    return table


def recordings_in(folder: Path) -> list[str]:
    """The folder's recordings, relative to it."""
    files = _files(folder, Table(folder.name, pl.DataFrame()), lambda *_: may_stop())
    return [file for file in files if _suffix(file) in SUFFIXES]


def _without_pointers(sounds: list[str], folder: Path, table: Table) -> list[str]:
    """A repository that was cloned without Git LFS has a few lines of text for each recording."""
    pointers = dict.fromkeys(file for file in sounds if is_pointer(folder / file))
    if pointers:
        which = counted(len(pointers), "recording")
        table.note(f"left out {which}, each {POINTER}: {listing(pointers, 5)}.")
    return [file for file in sounds if file not in pointers]


def _no_audio(source: Source, files: list[str], notes: list[str]) -> AlcurioError:
    openable = tuple(suffix.lower() for suffix in formats.SUFFIXES)
    tables = listing(file for file in files if file.lower().endswith(openable))
    found = (
        f"To use a table or an annotation file, open that: {tables}."
        if tables
        else f"It has {listing(files, 5)}."
    )
    advice = notes or ([found] if files else [])
    return AlcurioError(" ".join([f"{source.data} holds no audio that can be read.", *advice]))


def _note_passed_over(table: Table, folder: Path, files: list[str]) -> None:
    """Name the files that are neither recordings, nor tables that were read or noted."""
    read, noted = {path.name for path in table.inputs}, " ".join(table.notes)
    others = [
        file
        for file in files
        if _suffix(file) not in SUFFIXES
        and not _NO_DATA.search(file)
        and not (file.rpartition("/")[2] in read and (folder / file).resolve() in table.inputs)
        and ("/" in file or f" {file}" not in noted)
    ]
    # Rare kinds come first, so that a stray recording is not lost among a thousand transcripts.
    kinds = Counter(map(_suffix, others))
    if others := sorted(others, key=lambda file: kinds[_suffix(file)]):
        table.note(
            f"passed over {counted(len(others), 'file')}, neither audio nor annotations in use: "
            f"{listing(others, 20)}."
        )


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
