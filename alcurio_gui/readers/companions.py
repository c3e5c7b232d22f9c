"""What goes with a folder of recordings: tables and annotation files, joined or found there."""

import re
from collections import defaultdict
from pathlib import Path

import polars as pl

from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress
from alcurio_gui.phrases import counted, listing
from alcurio_gui.readers import formats
from alcurio_gui.readers.annotations import beside, using
from alcurio_gui.readers.annotations.parsing import is_annotation_file
from alcurio_gui.readers.annotations.tiers import AnnotationFile
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.columns import as_table
from alcurio_gui.readers.joining import join, matches, pairing, recordings_named
from alcurio_gui.readers.names import Role, split_side
from alcurio_gui.readers.own_exports import ABOUT
from alcurio_gui.readers.recordings import LONG
from alcurio_gui.readers.roles import having
from alcurio_gui.readers.sheets import NO_FEATURES, open_sheet, with_file
from alcurio_gui.readers.source import Source
from alcurio_gui.readers.table import Table, clip_ids
from alcurio_gui.readers.times import in_seconds

# Hugging Face's, at any depth.
_METADATA = re.compile(r"(?i)(?:^|/)metadata\.(?:csv|jsonl|parquet)$")
_AUDFORMAT = re.compile(r"db\..+\.(?:csv|parquet)")
_MAYBE_NO_TABLE = (".txt", ".json", ".gz")


def add_companions(
    table: Table, source: Source, files: list[str], is_corpus: bool, progress: Progress
) -> None:
    """Cut the recordings into the turns that tables or annotation files list, and join the rest."""
    paths = beside.joined_tables(source)
    others = [_read_joined(path, table, source) for path in paths]
    annotated = beside.read_joined(table, source)
    found = [] if source.join else _tables_beside(table, source.path, files)
    if not is_corpus:
        others += _about_recordings(table, source, found)
    elif unused := [name for name in found if not name.lower().endswith(_MAYBE_NO_TABLE)]:
        table.note(f"a table beside a corpus is used only if you join it: {listing(unused)}.")
    has_turns = is_corpus or any(map(_is_segments, others)) or source.unit == "silence"
    if source.annotations or not (has_turns or annotated or "none" in source.join):
        named = {path.name for path in source.joined}  # Making a path for each file is slow.
        unread = [
            file
            for file in files
            if file.rpartition("/")[2] not in named or source.path / file not in source.joined
        ]
        annotated += beside.read_found(table, source, unread, progress, source.path)
    for other in filter(_is_segments, others):
        _add_segments(table, other, source)
    rest = [other for other in others if not _is_segments(other)]
    if annotated:
        is_labelled = any(each.has_target for each in (table, *rest))
        _annotate(table, annotated, source, is_labelled or "label" in source.subfolders.lower())
    for other in rest:
        join(table, other)


def _add_segments(table: Table, segments: Table, source: Source) -> None:
    if "start" in table:
        join(table, segments)
    elif source.unit in ("ask", "table"):
        _cut_into_segments(table, segments, only_listed=source.unit == "table")
    else:
        table.note(f"{segments.name} lists segments, and is not used with the unit {source.unit}.")


def _annotate(table: Table, files: list[AnnotationFile], source: Source, is_labelled: bool) -> None:
    """Make the files' turns the items or, where the items are settled, add what the files say."""
    files, layers = using.choose(files, source)
    ends = (each.end for layer in layers for own in layer.segments.values() for each in own)
    # Short clips that are labelled as wholes stay whole, though they come with subtitles.
    are_clips = is_labelled and not any(x.is_target for x in layers) and max(ends) <= LONG
    stay_whole = source.unit == "file" or (are_clips and source.unit == "ask" and not source.turns)
    if "start" in table or stay_whole:
        using.add_to_items(table, files, layers, source)
        return
    turns = using.as_turns(files, layers, source)
    _add_segments(table, turns, source)
    if "start" in table:
        names = listing((file.path.name for file in files), 5)
        table.note(f"read {counted(len(turns.frame), 'turn')} from {names}.")


def _read_joined(path: Path, table: Table, source: Source) -> Table:
    sheet, guesses = open_sheet(path, source, features=False)
    if having(guesses, Role.START) and not having(guesses, Role.FILE):
        recordings = table.frame["file"].unique().to_list()
        if "start" not in table and (recording := beside.namesake(path, recordings)):
            sheet, guesses = with_file(sheet, guesses, recording)
    return _with_times_in_seconds(as_table(sheet, guesses, source.decimal), table, source)


def _with_times_in_seconds(other: Table, table: Table, source: Source) -> Table:
    if _is_segments(other):
        files = recordings_named(other.frame["file"], table.frame["file"].unique())
        in_seconds(other, source.path, source, files)
    return other


def _tables_beside(table: Table, folder: Path, files: list[str]) -> list[str]:
    """The tables at the top and the metadata below, but not those of a single recording."""
    names = [
        file
        for file in files
        if ("/" not in file or _METADATA.search(file)) and file.lower().endswith(formats.TABLES)
    ]
    namesakes = beside.Namesakes(table.frame["file"].to_list() if names else [])
    return [
        name
        for name in names
        if not namesakes.of(name)[0] and (folder / name).resolve() not in table.inputs
    ]


def _about_recordings(table: Table, source: Source, names: list[str]) -> list[Table]:
    """Those of the tables that name the recordings: one of segments, and one of labels."""
    parts: dict[tuple[str, bool], dict[str, Table]] = defaultdict(dict)
    for name in sorted(names, key=lambda name: "/" in name):
        if "/" in name and any(common != "metadata" for common, _ in parts):
            break  # A table at the top speaks for the whole folder.
        if other := _table_if_about_recordings(table, name, source):
            parts[_without_side(name)[0], _is_segments(other)][name] = other
    found: dict[bool, dict[str, Table]] = {True: {}, False: {}}
    for (_, is_segments), own in parts.items():
        if whole := _stacked(own):
            own = {next(iter(own)): whole}
        found[is_segments] |= own
    if all(_AUDFORMAT.fullmatch(name) for kind in found.values() for name in kind):
        return _audformat_tables(table, [*found[True].values()], [*found[False].values()])
    if max(map(len, found.values())) > 1:
        choices = {str(source.path / name): name for own in parts.values() for name in own}
        question = f"Several tables in {table.name} describe its recordings. Which is to be used?"
        raise NeedsChoice("join", question, choices | {"none": "none of them"})
    return [other for kind in found.values() for other in kind.values()]


def _without_side(name: str) -> tuple[str, str | None]:
    """What the parts of one table have in common, and the side of the split that this one is."""
    words = re.split(r"[\W_]+", name)
    sides = [found for found in map(split_side, words) if found]
    common = (
        "metadata"
        if _METADATA.search(name)
        else " ".join(word for word in words if not split_side(word))
    )
    return common, sides[-1] if sides else None


def _stacked(parts: dict[str, Table]) -> Table | None:
    """Tables such as train.csv and test.csv as one. None if two are about the same item."""
    if len(parts) == 1:
        return next(iter(parts.values()))
    whole, frames = Table(listing(parts, 3), pl.DataFrame()), []
    for name, part in parts.items():
        whole.take_facts_from(part)
        frame, own_side = part.frame, _without_side(name)[1]
        if own_side and "split" not in part:
            frame = frame.with_columns(split=pl.lit(own_side))
        frames.append(frame)
    whole.frame = pl.concat(frames, how="diagonal_relaxed")
    if "file" in whole and whole.frame["id"].n_unique() < len(whole.frame):  # numbered afresh
        whole.frame = whole.frame.drop(whole.all("key").values())
        whole.put(clip_ids(whole.frame))
    return whole if whole.frame["id"].n_unique() == len(whole.frame) else None


def _audformat_tables(table: Table, segmented: list[Table], filewise: list[Table]) -> list[Table]:
    """All of audformat's tables. Each segment that any of them lists is an item."""
    tables = [*segmented, *filewise]
    for later, other in enumerate(tables):
        for earlier in tables[:later]:
            _keep_both(earlier, other)
    if len(segmented) < 2:
        return tables
    frames = [each.frame for each in segmented]
    places = pl.concat(frames, how="diagonal_relaxed").unique("id", maintain_order=True)
    place = pl.selectors.matches(r"^(?:id|key:.*|file|start|end|channel)$")
    places = places.select(place).sort("file", "start", maintain_order=True)
    return [Table(table.name, places), *tables]


def _keep_both(earlier: Table, later: Table) -> None:
    """Where two tables disagree on a target, the later one's is named after its table."""
    targets = [*later.all("label").values(), *later.all("rating").values()]
    for column in (column for column in targets if column in earlier):
        if (later.frame[column].gather(pairing(earlier, later)) != earlier.frame[column]).any():
            later.frame = later.frame.rename({column: f"{column} ({later.name})"})


def _table_if_about_recordings(table: Table, name: str, source: Source) -> Table | None:
    """A table that was found in the folder, or None with a note of why it is of no use."""
    path = source.path / name
    if name.endswith(ABOUT) or is_annotation_file(path):
        return None
    try:
        sheet, guesses = open_sheet(path, source, features=False)
    except AlcurioError as error:
        if name.lower().endswith(".txt"):  # far more often a read-me than a table
            table.note(f"{name} is not used: it could not be read as a table.")
            return None
        if name.lower().endswith(_MAYBE_NO_TABLE) and ".jsonl" not in name.lower():
            table.note(f"{name} is not used: {error}")
            return None
        if isinstance(error, NeedsChoice):
            raise
        raise AlcurioError(f"{error} To do without this table, add --join none.") from error
    if sum(guess.why == NO_FEATURES for guess in guesses.values()) > 50:
        table.note(f"{name} is a table of features, and is not used.")
        return None
    if having(guesses, Role.FILE, Role.ID):
        other = as_table(sheet, guesses, source.decimal)
        if "/" in name and "file" in other:  # Its paths start from its own folder.
            _move_into(other, name.rpartition("/")[0])
        rows = _recording_of(other, table) if _is_segments(other) else pairing(table, other)
        says_something = "file" in other or "detail:sources" not in other  # Lhotse's recordings
        if rows.null_count() < len(rows) and says_something:
            return _with_times_in_seconds(other, table, source)
    table.note(f"{name} is not used: it has no column file that names the recordings.")
    return None


def _move_into(table: Table, folder: str) -> None:
    """Put a sub-folder's name before the paths in a table that lies in it."""
    table.name = f"{folder}/{table.name}"
    table.put(file=f"{folder}/" + table.frame["file"].str.strip_prefix("./"))
    if not table.all("key"):
        table.put(clip_ids(table.frame))


def _is_segments(table: Table) -> bool:
    return "file" in table and "start" in table and "end" in table


def _recording_of(segments: Table, table: Table) -> pl.Series:
    return matches(segments.frame[["file"]], table.frame[["file"]])


def _cut_into_segments(table: Table, segments: Table, only_listed: bool) -> None:
    """Make the segments the items, each with what is known of its recording.

    A recording that the table does not list stays, with no start or end, unless `only_listed`.
    """
    rows = _recording_of(segments, table)
    lost = segments.frame["file"].filter(rows.is_null()).unique(maintain_order=True)
    if rows.null_count() == len(rows):
        raise AlcurioError(
            f"{segments.name} names no recording in {table.name}: {listing(lost, 3)}."
        )
    table.take_facts_from(segments)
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
