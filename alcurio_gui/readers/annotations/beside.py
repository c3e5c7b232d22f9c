"""The annotation files of a folder: reading them, and finding each one's recording."""

import re
import unicodedata
from collections import defaultdict
from pathlib import Path, PurePosixPath

import polars as pl

from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress, unwatched
from alcurio_gui.phrases import listing
from alcurio_gui.readers.annotations import parsing
from alcurio_gui.readers.annotations.tiers import AnnotationFile, Segment, Tier
from alcurio_gui.readers.cells import texts
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.columns import as_table
from alcurio_gui.readers.formats.text import first_lines
from alcurio_gui.readers.joining import recordings_named
from alcurio_gui.readers.names import Role
from alcurio_gui.readers.roles import having
from alcurio_gui.readers.sheets import NO_FEATURES, open_sheet, with_file
from alcurio_gui.readers.source import Source
from alcurio_gui.readers.table import Table, mean_votes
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


def read_found(
    table: Table, source: Source, files: list[str], progress: Progress, folder: Path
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
        (recording, kind), path = namesakes.of(name), folder / name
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


def joined_tables(source: Source) -> list[Path]:
    """Those of the joined paths that are neither annotation files nor folders of them."""
    return [p for p in source.joined if not (p.is_dir() or parsing.is_annotation_file(p))]


def read_joined(table: Table, source: Source) -> list[AnnotationFile]:
    """Read the annotation files that the user named, or whose folder they named."""
    tables = joined_tables(source)
    if not (paths := [path for path in source.joined if path not in tables]):
        return []
    if "file" not in table:
        raise AlcurioError(f"{table.name} has no column file, so {paths[0].name} can't be joined.")
    recordings = table.frame["file"].drop_nulls().unique(maintain_order=True)
    namesakes, files = Namesakes(recordings.to_list()), []
    for path in paths:
        if path.is_dir():
            names = sorted(f.relative_to(path).as_posix() for f in path.rglob("[!.]*"))
            own = read_found(table, source, names, unwatched, path)
            used = {file.path for file in own}
            if others := [n for n in names if path / n not in used and (path / n).is_file()]:
                table.note(f"passed over these in {path.name}: {listing(others)}.")
        else:
            recording = namesakes.of(path.as_posix())[0] or _only(recordings.to_list())
            file = parsing.read_annotation_file(path, source)
            file.kind = path.suffix
            own = [file] if _assign(file, recording, recordings, table) else []
        if not own:
            raise AlcurioError(
                f"{path.name} has no turns for a recording in {table.name}. Name each file after "
                f"its recording, as in {PurePosixPath(recordings[0]).stem}.TextGrid."
            )
        files += own
    return files


def _only(recordings: list[str]) -> str:
    return recordings[0] if len(recordings) == 1 else ""


def namesake(path: Path, recordings: list[str]) -> str:
    """The recording that a file of the user's choice is named after, or else the only one."""
    return Namesakes(recordings).of(path.as_posix())[0] or _only(recordings)


def _wanted(source: Source) -> set[str]:
    """The endings that the user asked for, such as .textgrid, or the word none."""
    kinds = [kind.strip().lower() for given in source.annotations for kind in given.split(",")]
    return {kind if kind == "none" or "." in kind else f".{kind}" for kind in kinds if kind}


def _read(path: Path, recording: str, source: Source) -> AnnotationFile | None:
    """The file's tiers, or None if it holds no timed annotations."""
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
    in_seconds(
        table, source.recordings_folder, source, pl.repeat(recording, len(table.frame), eager=True)
    )
    frame = table.frame.drop_nulls(["start", "end"])
    for name, column in table.all("votes").items():
        frame = frame.with_columns(mean_votes(frame[column]).alias(f"rating:{name}"))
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
