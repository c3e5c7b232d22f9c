"""Segments' times: their units, and ends that are given as durations."""

import re
from pathlib import Path

import polars as pl

from alcurio_gui.interrupts import may_stop
from alcurio_gui.readers.names import UNITS, words
from alcurio_gui.readers.source import Source
from alcurio_gui.readers.table import Table, clip_ids
from alcurio_gui.speech.audio import RATE, Recording
from alcurio_gui.speech.cache import probe_all

_DURATION = re.compile(f"(?:duration|dur|length){UNITS}")
_MILLISECONDS = re.compile(r"(?<! ss) m(?:s|secs?|illiseconds)$")
_PROBED = 20  # recordings whose lengths are enough to tell the unit


def is_duration(header: str) -> bool:
    return bool(_DURATION.fullmatch(words(header)))


def per_second(header: str) -> int:
    """How many of a column's units make a second. ELAN's "ss.msec" is seconds."""
    return 1000 if _MILLISECONDS.search(words(header)) else 1


def in_seconds(table: Table, folder: Path, source: Source, files: pl.Series | None = None) -> None:
    """Convert starts and ends that are milliseconds or samples, though their headers do not say so.

    `files` is each row's recording, where the table's own names are not paths in `folder`.
    """
    if not all(column in table for column in ("file", "start", "end")) or source.times == "seconds":
        return
    recordings = table.frame["file"] if files is None else files
    unit = source.times
    if unit == "auto" and not (unit := _unit(table.frame.with_columns(file=recordings), folder)):
        return
    has_own_ids = not table.frame["id"].equals(clip_ids(table.frame))
    table.put(pl.col("start", "end") / (_rates(recordings, folder) if unit == "samples" else 1000))
    if not has_own_ids:
        table.put(clip_ids(table.frame))
    if source.times == "auto":
        table.note(f"read the times as {unit}, since as seconds they outlast the recordings.")


def _unit(frame: pl.DataFrame, folder: Path) -> str:
    """The unit in which the times fit their recordings, if as seconds they are far from it."""
    frame = frame.drop_nulls(["file", "start", "end"])
    if frame.is_empty() or frame.select((pl.col("end") - pl.col("start")).median() < 50).item():
        return ""
    ends = frame.group_by("file", maintain_order=True).agg(pl.col("end").max()).head(_PROBED)
    probed = probe_all([folder / file for file in ends["file"]], lambda _: may_stop())
    # Measuring a file that cannot be read will say why.
    known = [(e, p) for e, p in zip(ends["end"], probed, strict=True) if isinstance(p, Recording)]
    for unit in ("milliseconds", "samples"):
        fit = sum(
            2 * length < end < (1.5 * length + 1) * (rate if unit == "samples" else 1000)
            for end, (length, _, rate) in known
        )
        if 2 * fit > len(known):
            return unit
    return ""


def _rates(recordings: pl.Series, folder: Path) -> pl.Series:
    """Each row's sample rate."""
    files = recordings.drop_nulls().unique()
    probed = probe_all([folder / file for file in files], lambda _: may_stop())
    rates = [each.rate if isinstance(each, Recording) else RATE for each in probed]
    return recordings.replace_strict(files, rates, default=RATE)
