"""From recordings to measured items: which channel, which unit, and which clips are of no use."""

import functools
import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress
from alcurio_gui.phrases import counted, listing
from alcurio_gui.readers.assembly import audio_of
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.dialogue import add_dialogue_variables
from alcurio_gui.readers.formats.text import POINTER, is_pointer
from alcurio_gui.readers.source import Source
from alcurio_gui.readers.table import Table, clip_ids
from alcurio_gui.speech import audio
from alcurio_gui.speech.audio import Clip, ClipError, Recording
from alcurio_gui.speech.cache import probe_all
from alcurio_gui.speech.sets import FEATURE_SETS

LONG = 30  # seconds; a longer recording is likely to hold several turns
_WHOLE = 0.1  # seconds; a segment that is no shorter than its recording by this is all of it

_FEW = 64  # clips
_GOLDEN_RATIO = (1 + 5**0.5) / 2

_CHANNELS = {
    "mix": "both channels together",
    "left": "the left channel",
    "right": "the right channel",
    "each": "each channel by itself, as with one speaker on each",
}
_UNITS = {
    "voice": "each speaking turn, found by voice (recommended; downloads 7 MB once)",
    "file": "each whole recording",
    "silence": "each sound between silences, speech or not",
}


class _NoUsableClipError(AlcurioError):
    """Every row of a table has been left out."""


class Measuring(NamedTuple):
    """How to measure recordings. `extract` describes the first three."""

    jobs: int | None = None
    scheduler: str = ""
    background: bool = False
    sample: int = 0  # measures only about so many clips of a large folder without labels; 0 is all


def keep_sample(table: Table, source: Source, size: int) -> None:
    """Keep `size` rows that are spread evenly over the speakers and the sub-folders.

    Steps of the golden ratio fall in with no period in the names, and make each sample a part of
    every larger one. The largest file is added, so that any question about long ones comes now.
    """
    rows = table.frame.with_row_index()
    order = (rows.sort("speaker", maintain_order=True) if "speaker" in table else rows)["index"]
    kept = order.gather(np.argsort(np.arange(len(order)) * _GOLDEN_RATIO % 1)[:size]).to_list()
    if source.unit == "ask" and not table.is_cut:
        folder = os.fspath(source.path)
        kept.append(np.argmax([_bytes_in(f"{folder}/{file}") for file in table.frame["file"]]))
    table.frame = table.frame[np.unique(kept)]


def _bytes_in(file: str) -> int:
    try:
        return os.stat(file).st_size  # noqa: PTH116
    except OSError:  # The file is named as unreadable when its turn comes.
        return 0


def measure(table: Table, folder: Path, source: Source, progress: Progress, how: Measuring) -> None:
    """Cut the table's files into items, add their features, and leave out those that have none."""
    from alcurio_gui.speech.extraction import extract

    _leave_out(table, ["no file" if file is None else None for file in table.frame["file"]])
    if not (table.is_cut and source.channel == source.unit == "ask"):
        _cut(table, folder, source, progress)
    add_dialogue_variables(table)
    places = audio_of(table.frame, folder)
    clips = [places.clip(item) for item in range(len(table.frame))]
    # Starting the workers would take longer than a first sample does.
    is_brief = source.set == "builtin" and source.unit != "file" and len(clips) <= _FEW
    where = {"background": how.background, "in_process": is_brief and how.sample > 0}
    measured = extract(clips, source.set, how.jobs, progress, how.scheduler, **where)
    names = [f"feature:{name}" for name in measured.names]
    features = pl.from_numpy(measured.values.astype(float), names, orient="row")
    own = {c: f"{c} (table)" for c in names if c in table}
    table.frame = features.hstack(table.frame.rename(own))
    _leave_out(table, map(measured.problems.get, clips))
    if terms := FEATURE_SETS[source.set].terms:
        table.notes.append(terms)


def _cut(table: Table, folder: Path, source: Source, progress: Progress) -> None:
    """Give the table a row for each channel and turn that is an item, or ask which those are."""
    recordings = _probe(table, folder, progress)
    segmented = "start" in table or "end" in table
    if source.unit == "table" and not segmented:
        raise AlcurioError(f"{table.name} has no segment table. Join one with file, start and end.")
    if "channel" not in table:
        _choose_channels(table, folder, recordings, source.channel)
    long = [file for file, recording in recordings.items() if recording.duration > LONG]
    if source.unit == "ask" and long and not segmented:
        raise NeedsChoice(
            "unit",
            f"{table.name} has {counted(len(long), 'recording')} of over {LONG} s, such as "
            f"{long[0]}. Join a table of file, start and end, or say what an item is.",
            _UNITS,
        )
    if source.unit in ("voice", "silence") and not segmented:
        _split_into_turns(table, folder, source.unit, progress)
    elif not segmented:
        table.put(duration=pl.Series([recordings[file].duration for file in table.frame["file"]]))
    elif long and "start" in table and "end" in table:
        _split_unlisted(table, folder, recordings, progress)


def _split_unlisted(
    table: Table, folder: Path, recordings: dict[str, Recording], progress: Progress
) -> None:
    """Where a table lists turns, find those of the long recordings that it does not list."""
    frame = table.frame
    durations = pl.Series([recordings[file].duration for file in frame["file"]])
    is_bare = frame["start"].is_null() & frame["end"].is_null()
    is_whole = durations - (frame["end"] - frame["start"]) < _WHOLE
    wanted = is_bare & (durations > LONG)
    if is_whole.all() or not wanted.any():
        return
    unlisted = Table(table.name, frame.filter(wanted), table.notes)
    table.note(f"cut {listing(unlisted.frame['file'].unique().sort(), 5)} into turns by voice.")
    try:
        _split_into_turns(unlisted, folder, "voice", progress)
    except _NoUsableClipError:
        table.note(f"left out {listing(frame['id'].filter(wanted))}, with no speech.")
    table.frame = pl.concat([frame.filter(~wanted), unlisted.frame], how="diagonal_relaxed")


def _probe(table: Table, folder: Path, progress: Progress) -> dict[str, Recording]:
    files = table.frame["file"].unique(maintain_order=True)
    paths = [folder / file for file in files]
    probed = probe_all(paths, lambda done: progress("Looking at recordings", done, len(files)))
    recordings, problems = {}, {}
    for file, found in zip(files, probed, strict=True):
        if isinstance(found, ClipError):
            problems[file] = POINTER if is_pointer(folder / file) else found.reason
        else:
            recordings[file] = found
    _leave_out(table, map(problems.get, table.frame["file"]))
    return recordings


def _choose_channels(
    table: Table, folder: Path, recordings: dict[str, Recording], choice: str
) -> None:
    stereo = {file: recording for file, recording in recordings.items() if recording.channels > 1}
    if choice == "ask":
        for file, recording in stereo.items():
            if recording.duration > LONG or _sides_differ(folder / file, recording.channels):
                question = (
                    f"{table.name} has stereo recordings, such as {file}. Which channel counts?"
                )
                raise NeedsChoice("channel", question, _CHANNELS)
    if choice in ("ask", "mix") or not stereo:
        return
    one = {"left": [0], "right": [1]}.get(choice)
    channels = [
        (one or list(range(stereo[file].channels))) if file in stereo else [None]
        for file in table.frame["file"]
    ]
    table.put(channel=pl.Series(channels, dtype=pl.List(pl.Int64)))
    table.frame = table.frame.explode("channel")
    if choice == "each":
        table.put(
            id=table.frame["id"] + ("#" + (table.frame["channel"] + 1).cast(str)).fill_null("")
        )


def _sides_differ(path: Path, channels: int) -> bool:
    """Phones and editors save one voice on two channels, which leaves nothing to ask."""
    try:
        sides = np.array([audio.read(Clip(path, channel=c))[0] for c in range(channels)], float)
    except ClipError:
        return False
    energies = np.square(sides).sum(axis=1)
    return bool((sides @ sides[0] < 0.9 * np.sqrt(energies * energies[0])).any())


def _split_into_turns(table: Table, folder: Path, unit: str, progress: Progress) -> None:
    from alcurio_gui.speech.turns import by_silence, by_voice

    @functools.lru_cache(1)  # A recording's channels follow each other, and are heard together.
    def spoken(path: Path, is_mixed: bool) -> list[Clip]:
        channels = None if is_mixed else range(audio.probe(path).channels)
        return by_voice(path, channels, progress=progress)

    def turns_in(clip: Clip) -> list[Clip]:
        if unit == "silence":
            return by_silence(clip.path, clip.channel, progress=progress)
        return [t for t in spoken(clip.path, clip.channel is None) if t.channel == clip.channel]

    places = audio_of(table.frame, folder)
    turns: list[list[Clip]] = []
    problems: list[str | None] = []
    for row in range(len(table.frame)):
        progress("Finding turns", row, len(table.frame))
        try:
            turns.append(turns_in(places.clip(row)))
            problems.append(None if turns[-1] else "no speech")
        except ClipError as bad:
            turns.append([])
            problems.append(bad.reason)
    times = pl.List(pl.Float64)
    table.put(
        start=pl.Series([[turn.start for turn in found] for found in turns], dtype=times),
        end=pl.Series([[turn.end for turn in found] for found in turns], dtype=times),
    )
    _leave_out(table, problems)
    # A whole recording's transcript is not that of any one turn.
    turn_rows = table.frame.explode("start", "end")
    table.frame = turn_rows.rename({"transcript": "detail:transcript"}, strict=False)
    table.put(clip_ids(table.frame))


def _leave_out(table: Table, problems: Iterable[str | None]) -> None:
    """Drop the rows that have a problem, and list every one."""
    reasons = pl.Series(list(problems), dtype=pl.String)
    by_reason = defaultdict(list)
    for reason, name in zip(
        reasons.drop_nulls(), table.frame["id"].filter(reasons.is_not_null()), strict=True
    ):
        by_reason[reason].append(name)
    table.frame = table.frame.filter(reasons.is_null())
    if table.frame.is_empty():
        causes = "; ".join(f"{why}: {listing(ids, 3)}" for why, ids in by_reason.items())
        raise _NoUsableClipError(f"{table.name} has no clip that can be used. {causes}.")
    for reason, ids in by_reason.items():
        table.note(f"left out {counted(len(ids), 'clip')}, {reason}: {listing(ids, 200)}.")
