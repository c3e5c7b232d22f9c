"""Segments' times: their units, and ends that are given as durations."""

import re
from pathlib import Path

import polars as pl

from alcurio_gui.readers.names import UNITS, words
from alcurio_gui.readers.source import Source
from alcurio_gui.readers.table import Table, clip_ids
from alcurio_gui.speech import audio

_DURATION = re.compile(f"(?:duration|dur|length){UNITS}")
_MILLISECONDS = re.compile(r"(?<! ss) m(?:s|secs?|illiseconds)$")
_PROBED = 20  # recordings whose lengths are enough to tell the unit


def is_duration(header: str) -> bool:
    return bool(_DURATION.fullmatch(words(header)))


def per_second(header: str) -> int:
    """How many of a column's units make a second. ELAN's "ss.msec" is seconds."""
    return 1000 if _MILLISECONDS.search(words(header)) else 1


def in_seconds(table: Table, folder: Path, source: Source, files: pl.Series | None = None) -> None:
    """Convert starts and ends that are milliseconds, though their headers do not say so.

    `files` is each row's recording, where the table's own names are not paths in `folder`.
    """
    if not all(column in table for column in ("file", "start", "end")) or source.times == "seconds":
        return
    located = table.frame if files is None else table.frame.with_columns(file=files)
    if source.times == "auto" and not _are_milliseconds(located, folder):
        return
    has_own_ids = not table.frame["id"].equals(clip_ids(table.frame))
    table.put(pl.col("start", "end") / 1000)
    if not has_own_ids:
        table.put(clip_ids(table.frame))
    if source.times == "auto":
        table.note("read the times as milliseconds, since as seconds they outlast the recordings.")


def _are_milliseconds(frame: pl.DataFrame, folder: Path) -> bool:
    """Whether the times fit their recordings as milliseconds, and far from it as seconds."""
    frame = frame.drop_nulls(["file", "start", "end"])
    if frame.is_empty() or frame.select((pl.col("end") - pl.col("start")).median() < 50).item():
        return False
    lengths = []
    ends = frame.group_by("file", maintain_order=True).agg(pl.col("end").max())
    for file, end in ends.head(_PROBED).iter_rows():
        try:
            lengths.append((end, audio.probe(folder / file).duration))
        except audio.ClipError:
            continue  # Measuring it will say why it is of no use.
    fit = sum(end > 2 * length and end / 1000 < 1.5 * length + 1 for end, length in lengths)
    return 2 * fit > len(lengths)
