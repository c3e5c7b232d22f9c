"""A folder of recordings, with whatever its names and tables say about them."""

import os
from pathlib import Path

import polars as pl

from alcurio_gui.data.targets import in_order
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress
from alcurio_gui.phrases import listing
from alcurio_gui.readers import formats
from alcurio_gui.readers.companions import add_tables
from alcurio_gui.readers.corpora import acted, msp, semaine
from alcurio_gui.readers.source import Source
from alcurio_gui.readers.subfolders import read_subfolders
from alcurio_gui.readers.table import Table
from alcurio_gui.speech.audio import SUFFIXES

MOST_FILES = 1_000_000

_UNREADABLE = (".m4a", ".aac", ".mp4", ".wma", ".amr", ".webm", ".3gp")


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
    add_tables(table, source, files, known)
    if not known or source.subfolders != "ask":
        read_subfolders(table, source.subfolders)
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
