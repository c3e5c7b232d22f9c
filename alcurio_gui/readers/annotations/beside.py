"""The annotation files of a folder: finding each one's recording, and choosing among them."""

import itertools
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import polars as pl

from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress
from alcurio_gui.phrases import counted, listing
from alcurio_gui.readers.annotations import parsing
from alcurio_gui.readers.annotations.layers import Layer, layers_of
from alcurio_gui.readers.annotations.tiers import AnnotationFile, Segment, Tier
from alcurio_gui.readers.annotations.turns import Turns, turn_sheet
from alcurio_gui.readers.cells import texts
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.columns import (
    NO_FEATURES,
    as_table,
    open_sheet,
    recordings_as_dialogues,
    with_file,
    with_roles,
)
from alcurio_gui.readers.formats.sheet import Sheet
from alcurio_gui.readers.formats.text import first_lines
from alcurio_gui.readers.joining import overlay, recordings_named
from alcurio_gui.readers.names import Role
from alcurio_gui.readers.roles import having
from alcurio_gui.readers.source import Source
from alcurio_gui.readers.table import Table
from alcurio_gui.readers.times import in_seconds

_TABLES = (".tsv", ".csv", ".tab", ".txt", ".xlsx")
_SUFFIXES = (*parsing.SUFFIXES, *_TABLES)
_NAME_THEIR_OWN = (".rttm", ".eaf")
_TIMED = re.compile(r"(?i)start|begin|onset|offset|[tx]min")


class Namesakes:
    """Finds the recording that a file is named after: call.wav for call.srt or call.wav.en.vtt."""

    def __init__(self, recordings: list[str]) -> None:
        self._named: dict[str, list[PurePosixPath]] = defaultdict(list)
        for path in map(PurePosixPath, recordings):
            self._named[_folded(path.name)].append(path)
            self._named[_folded(path.stem)].append(path)

    def of(self, file: str) -> tuple[str, str]:
        """The recording, or "" where there is none or a doubt; and the rest of the file's name."""
        path = PurePosixPath(file)
        ends = re.finditer(
            r"(?i)\.|[ _-](?:label|turn|segment|annotation|transcript|word|phone)s?\.", path.name
        )
        for end in reversed([found.start() for found in ends]):
            if found := self._named.get(_folded(path.name[:end])):
                merits = [_nearness(path.parent, each.parent) for each in found]
                best = [each for each, m in zip(found, merits, strict=True) if m == max(merits)]
                if len({each.parent for each in best}) > 1:
                    break
                # Of one recording in several formats, the uncompressed one.
                return str(min(best, key=lambda p: p.suffix.lower() != ".wav")), path.name[end:]
        return "", path.suffix


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _nearness(ours: PurePosixPath, theirs: PurePosixPath) -> tuple[bool, int]:
    return ours == theirs, len(set(ours.parts) & set(theirs.parts))


def find(
    table: Table, source: Source, files: list[str], progress: Progress
) -> list[AnnotationFile]:
    """Read the folder's annotation files, with each tier's `recording` one of the table's files."""
    wanted = _wanted(source)
    candidates = [file for file in files if file.lower().endswith(_SUFFIXES)]
    if "none" in wanted or not candidates:
        return []
    recordings = table.frame["file"].unique(maintain_order=True)
    namesakes, found = Namesakes(recordings.to_list()), []
    for done, name in enumerate(candidates):
        progress("Reading annotations", done, len(candidates))
        (recording, kind), path = namesakes.of(name), source.path / name
        if wanted and kind.lower() not in wanted:
            continue
        if not (recording or name.lower().endswith(_NAME_THEIR_OWN)):
            continue
        try:
            file = _read(path, recording, source)
        except NeedsChoice:
            raise
        except AlcurioError as error:
            raise AlcurioError(f"{error} To do without it, add --annotations none.") from error
        if file and _assign(file, recording, recordings, table):
            file.kind = ".TextGrid" if kind.lower() == ".textgrid" else kind.lower()
            found.append(file)
    if missing := wanted - {file.kind.lower() for file in found}:
        raise AlcurioError(f"No recording in {table.name} has a {min(missing)} file with turns.")
    return sorted(found, key=lambda file: _SUFFIXES.index(file.path.suffix.lower()))


def joined(path: Path, table: Table, source: Source) -> AnnotationFile:
    """Read a file that the user named. Where there is one recording, it is about that one."""
    recordings = table.frame["file"].drop_nulls().unique(maintain_order=True)
    recording = namesake(path, recordings.to_list())
    file = parsing.read_annotation_file(path, source)
    if not _assign(file, recording, recordings, table):
        raise AlcurioError(
            f"{path.name} has no turns for a recording in {table.name}. Name it after its "
            f"recording, as in {PurePosixPath(recordings[0]).stem}{path.suffix}."
        )
    file.kind = path.suffix
    return file


def namesake(path: Path, recordings: list[str]) -> str:
    """The recording that a file of the user's choice is named after, or else the only one."""
    found = Namesakes(recordings).of(path.as_posix())[0]
    return found or (recordings[0] if len(recordings) == 1 else "")


def _wanted(source: Source) -> set[str]:
    kinds = [kind.strip().lower() for given in source.annotations for kind in given.split(",")]
    return {kind if kind == "none" or "." in kind else f".{kind}" for kind in kinds if kind}


def _read(path: Path, recording: str, source: Source) -> AnnotationFile | None:
    if parsing.is_annotation_file(path):
        return parsing.read_annotation_file(path, source)
    is_workbook = path.suffix.lower() == ".xlsx"
    if path.suffix.lower() == ".json":
        return None
    # Most .txt files beside a recording are prose.
    if is_workbook or any(_TIMED.search(x) and _is_row(x, path) for x in first_lines(path)):
        return _from_table(path, recording, source)
    return None


def _is_row(line: str, path: Path) -> bool:
    return path.suffix.lower() != ".txt" or "\t" in line


def _from_table(path: Path, recording: str, source: Source) -> AnnotationFile | None:
    """A table of one recording's segments, with a tier for each column. None for other tables."""
    sheet, guesses = open_sheet(path, source, features=False)
    if sum(guess.why == NO_FEATURES for guess in guesses.values()) > 5:
        return None  # features frame by frame
    if not having(guesses, Role.START):
        return None
    table = as_table(*with_file(sheet, guesses, recording), source.decimal)
    if "end" not in table:
        return None
    in_seconds(table, source.path, source, pl.repeat(recording, len(table.frame), eager=True))
    frame = table.frame.drop_nulls(["start", "end"])
    for name, column in table.all("votes").items():
        means = frame[column].list.eval(pl.element().struct["value"]).list.mean()
        frame = frame.with_columns(means.alias(f"rating:{name}"))
    channels = frame["channel"] if "channel" in frame else [None] * len(frame)
    places = list(zip(frame["file"], frame["start"], frame["end"], channels, strict=True))
    columns = [c for c in frame.columns if re.match(r"(?:label|rating):|speaker$|transcript$", c)]
    voices = frame["speaker"].fill_null("") if "speaker" in frame else [""] * len(frame)
    tiers: dict[tuple[str, str], Tier] = {}
    for column in columns or ["turns"]:
        role, _, name = column.partition(":")
        cells = texts(frame[column]).fill_null("") if columns else [""] * len(frame)
        for (file, start, end, channel), text, voice in zip(places, cells, voices, strict=True):
            tier = tiers.setdefault((column, file), Tier(name or role, [], role, file))
            tier.segments.append(Segment(start, end, text, voice, channel))
    return AnnotationFile(path, list(tiers.values()))


def _assign(file: AnnotationFile, recording: str, recordings: pl.Series, table: Table) -> bool:
    """Give each tier its recording. False if none has one."""
    stated = list(dict.fromkeys(tier.recording for tier in file.tiers))
    if recording and len(stated) == 1:
        found = {stated[0]: recording}
    else:
        names = pl.Series(stated, dtype=pl.String)
        found = dict(zip(stated, recordings_named(names, recordings), strict=True))
    lost = [name for name in stated if not found[name]]
    if lost and len(lost) < len(stated):
        table.note(f"{file.path.name} also has turns of {listing(lost, 5)}, which are not here.")
    file.tiers = [tier for tier in file.tiers if found[tier.recording]]
    for tier in file.tiers:
        tier.recording = found[tier.recording]
    return bool(file.tiers)


def chosen(files: list[AnnotationFile], source: Source) -> tuple[list[AnnotationFile], list[Layer]]:
    """The files to use and their layers. Raises `NeedsChoice` where two kinds compete."""
    by_kind = defaultdict(list)
    for file in files:
        by_kind[file.kind].append(file)
    copies = {b for a, b in itertools.combinations(by_kind, 2) if _repeats(by_kind[b], by_kind[a])}
    files = [file for file in files if file.kind not in copies]
    kinds = [kind for kind in by_kind if kind not in copies]
    if source.annotations or source.joined or len(kinds) < 2:
        return files, layers_of(files, source)
    gives = {kind: set(_gives(by_kind[kind], source)) for kind in kinds}
    rivals = {
        k
        for pair in itertools.combinations(kinds, 2)
        if gives[pair[0]] & gives[pair[1]]
        for k in pair
    }
    if not rivals:
        return files, layers_of(files, source)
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
    for layer in layers_of(files, source.but(tier=("*=label",))):
        if layer.role not in ("ignore", "turns"):
            yield from (
                (name, "target" if layer.is_target else layer.role) for name in layer.segments
            )


def as_turns(files: list[AnnotationFile], layers: list[Layer], source: Source) -> Table:
    """The files' turns, as a table of segments."""
    return _as_table(turn_sheet(_title(files), files, layers, source, None), files, source)


def describe(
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
    said = _as_table(Sheet(sheet.path, frame, sheet.rows, sheet.notes), files, source)
    table.draw_on(said)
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
