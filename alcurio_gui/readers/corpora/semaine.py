"""SEMAINE: the user's turns, each with every rater's trace averaged over it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from alcurio_gui.arrays import Floats
from alcurio_gui.interrupts import Progress
from alcurio_gui.phrases import counted, listing
from alcurio_gui.readers.table import Table

_AUDIO = re.compile(r"User HeadMounted[^/]*\.wav$")
_WORDS = re.compile(r"wordLevel_alignedTranscript[^/]*_user[^/]*$")
_TRACE = re.compile(r"[AR](\d+)[RS]\d+TUC(?:Ob|Po|Pr|Sp)2?D([AVPE])\.txt$")
_DIMENSIONS = {"A": "arousal", "V": "valence", "P": "power", "E": "expectation"}
_VOTES = pl.List(pl.Struct({"rater": pl.String, "value": pl.Float64}))


def read(table: Table, folder: Path, files: list[str], progress: Progress) -> bool:
    """Replace the recordings by the user's turns. False for other folders."""
    if not any(map(_WORDS.search, files)) or not any(map(_AUDIO.search, files)):
        return False
    sessions = defaultdict(list)
    for file in files:
        sessions[file.rpartition("/")[0]].append(file)
    turns: list[dict[str, Any]] = []
    lacking = []
    for done, (session, own) in enumerate(sessions.items()):
        progress("Averaging traces", done, len(sessions))
        sound, words = (next(filter(kind.search, own), None) for kind in (_AUDIO, _WORDS))
        if sound and words:
            turns += _session(folder, sound, words, _traces(table, folder, own))
        elif sound or words:
            lacking.append(session)
    votes = {f"votes:{name}": _VOTES for name in _DIMENSIONS.values()}
    votes = {column: kind for column, kind in votes.items() if any(t.get(column) for t in turns)}
    texts = dict.fromkeys(("id", "file", "speaker", "origin", "dialogue", "transcript"), pl.String)
    table.frame = pl.DataFrame(turns, {**texts, "start": pl.Float64, "end": pl.Float64, **votes})
    table.scales = dict.fromkeys(_DIMENSIONS.values(), (-1.0, 1.0))
    table.is_cut = True
    table.note("read as SEMAINE.")
    if nameless := {t["dialogue"] for t in turns if not t["speaker"]}:
        table.note(
            f"session.xml names no user in {counted(len(nameless), 'session')}. Their "
            "recordings are kept apart, but a person may be in several."
        )
    if lacking:
        table.note(f"left out {listing(lacking)}, which lack the user's audio or aligned words.")
    return True


def _session(
    folder: Path, sound: str, words: str, traces: dict[tuple[str, str], Floats]
) -> Iterator[dict[str, Any]]:
    session = (folder / sound).resolve().parent
    speaker, recording = _user_and_recording(session)
    for number, (start, end, transcript) in enumerate(_turns(_text(folder / words)), 1):
        votes = defaultdict(list)
        for (dimension, rater), trace in traces.items():
            # Traces differ in length, so a rater may have stopped before this turn.
            if len(values := trace[(trace[:, 0] >= start) & (trace[:, 0] <= end), 1]):
                votes[f"votes:{dimension}"].append({"rater": rater, "value": float(values.mean())})
        yield {
            "id": f"{session.name}/{number}",
            "file": sound,
            "speaker": speaker,
            "origin": recording,
            "dialogue": session.name,
            "transcript": transcript,
            "start": start,
            "end": end,
            **votes,
        }


def _user_and_recording(session: Path) -> tuple[str | None, str]:
    """The session's user, if it names one, and the recording that it is a part of."""
    about = _text(path) if (path := session / "session.xml").is_file() else ""
    found = re.search(r'recording="(\w+)"', about)
    recording = f"recording {found[1]}" if found else f"session {session.name}"
    for subject in re.findall(r"<subject\b[^>]*>", about):
        if '"user"' in subject.lower() and (number := re.search(r'\bid="(\w+)"', subject)):
            return f"user {number[1]}", recording
    return None, recording


def _text(path: Path) -> str:
    return path.read_text(encoding="latin-1")


def _turns(text: str) -> Iterator[tuple[float, float, str]]:
    """A line of dashes opens each turn; then come start and end in ms, and a word, line by line."""
    for block in re.split(r"(?m)^---.*$", text):
        if words := re.findall(r"(?m)^ *(\d+)[ \t]+(\d+)[ \t]+<?([^\s<>]+)", block):
            transcript = " ".join(word for _, _, word in words).lower()
            yield int(words[0][0]) / 1000, int(words[-1][1]) / 1000, transcript


def _traces(table: Table, folder: Path, files: list[str]) -> dict[tuple[str, str], Floats]:
    """Rows of time and value, by dimension and rater."""
    traces = {}
    for file in files:
        if found := _TRACE.search(file):
            try:
                trace = np.array(_text(folder / file).split(), dtype=float).reshape(-1, 2)
            except ValueError:
                table.note(f"left out {file}, which is not rows of a time and a value.")
            else:
                traces[_DIMENSIONS[found[2]], f"R{found[1]}"] = trace[np.isfinite(trace[:, 1])]
    return traces
