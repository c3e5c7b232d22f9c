"""Choosing among annotation files, and putting what they say into a table."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import polars as pl

from alcurio_gui.phrases import counted, listing
from alcurio_gui.readers.annotations.layers import Layer, layers_of
from alcurio_gui.readers.annotations.tiers import AnnotationFile, Segment
from alcurio_gui.readers.annotations.turns import Turns, turn_sheet
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.columns import as_table, recordings_as_dialogues
from alcurio_gui.readers.formats.sheet import Sheet
from alcurio_gui.readers.joining import overlay
from alcurio_gui.readers.sheets import with_roles
from alcurio_gui.readers.source import Source
from alcurio_gui.readers.table import Table


def choose(files: list[AnnotationFile], source: Source) -> tuple[list[AnnotationFile], list[Layer]]:
    """The files to use and their layers. Raises `NeedsChoice` where two kinds compete."""
    by_kind = defaultdict(list)
    for file in files:
        by_kind[file.kind].append(file)
    copies = {b for a, b in itertools.combinations(by_kind, 2) if _repeats(by_kind[b], by_kind[a])}
    files = [file for file in files if file.kind not in copies]
    kinds = [kind for kind in by_kind if kind not in copies]
    if source.annotations or len(kinds) < 2 or all(f.path in source.joined for f in files):
        return files, layers_of(files, source, is_all=source.path.is_dir())
    gives = {kind: set(_gives(by_kind[kind], source)) for kind in kinds}
    rivals = {a for a, b in itertools.permutations(kinds, 2) if gives[a] & gives[b]}
    if not rivals:
        return files, layers_of(files, source, is_all=source.path.is_dir())
    others = [kind for kind in kinds if kind not in rivals]
    further = f", with {listing(others)}" if others else ""
    choices = {
        ",".join([kind, *others]): f"{counted(len(by_kind[kind]), f'{kind} file')}{further}"
        for kind in kinds
        if kind in rivals
    }
    question = (
        f"Recordings in {source.path.resolve().name} have annotation files that differ, such as "
        f"{listing(by_kind[kind][0].path.name for kind in kinds if kind in rivals)}. "
        "Which are to be used?"
    )
    raise NeedsChoice("annotations", question, choices | {"none": "none of them"})


def _repeats(copies: list[AnnotationFile], originals: list[AnnotationFile]) -> bool:
    """Whether files say nothing that others don't, as with the five that Whisper writes."""
    known = defaultdict(list)
    for recording, each in _segments(originals):
        known[recording, each.text, round(each.start)].append(each)
    return all(
        any(
            abs(other.start - each.start) + abs(other.end - each.end) < 0.005
            and each.speaker in ("", other.speaker)
            and each.channel in (None, other.channel)
            for second in (-1, 0, 1)
            for other in known[recording, each.text, round(each.start) + second]
        )
        for recording, each in _segments(copies)
    )


def _segments(files: list[AnnotationFile]) -> Iterator[tuple[str, Segment]]:
    for tier in (tier for file in files for tier in file.tiers):
        yield from ((tier.recording, segment) for segment in tier.segments)


def _gives(files: list[AnnotationFile], source: Source) -> Iterator[tuple[str, str]]:
    """Each recording with what the files say of it. An unclear tier may hold labels."""
    for layer in layers_of(files, source.but(tier=("*=label", *source.tier)), is_all=False):
        if layer.role not in ("ignore", "turns"):
            yield from (
                (name, "target" if layer.is_target else layer.role) for name in layer.segments
            )


def as_turns(files: list[AnnotationFile], layers: list[Layer], source: Source) -> Table:
    """The files' turns, as a table of segments."""
    return _as_table(turn_sheet(_title(files), files, layers, source, None), files, source)


def add_to_items(
    table: Table, files: list[AnnotationFile], layers: list[Layer], source: Source
) -> None:
    """Add what the files say of the table's items, which stay as they are."""
    given: Turns = defaultdict(list)
    rows = defaultdict(list)
    places = table.frame.select(
        pl.selectors.by_name("file", "start", "end", "channel", require_all=False)
    )
    for row, item in enumerate(places.iter_rows(named=True)):
        start, end = item.get("start") or 0.0, item.get("end") or math.inf
        given[item["file"]].append(Segment(start, end, channel=item.get("channel")))
        rows[item["file"]].append(row)
    sheet = turn_sheet(_title(files), files, layers, source, given)
    order = pl.Series([row for own in rows.values() for row in own])
    frame = sheet.frame.drop("file", "start", "end", "channel", strict=False)
    frame = frame.with_columns(id=order).sort("id")
    said = _as_table(replace(sheet, frame=frame, is_annotation=False), files, source)
    table.take_facts_from(said)
    if (theirs := said.frame.drop("id", "key:id")).width:
        overlay(table, theirs, said.name)
        recordings_as_dialogues(table)


def _title(files: list[AnnotationFile]) -> Path:
    """A name for messages about the files: the one file's, or such as *.TextGrid."""
    kinds = listing(dict.fromkeys(f"*{file.kind}" for file in files))
    return files[0].path if len(files) == 1 else Path(kinds)


def _as_table(sheet: Sheet, files: list[AnnotationFile], source: Source) -> Table:
    table = as_table(*with_roles(sheet, source, features=False), source.decimal)
    table.inputs = [file.path.resolve() for file in files]
    return table
