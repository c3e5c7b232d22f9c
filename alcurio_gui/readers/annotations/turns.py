"""From layers to a sheet with one row per turn."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from alcurio_gui.arrays import Floats
from alcurio_gui.data.targets import in_order
from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import counted, listing
from alcurio_gui.readers.annotations.layers import PARTS, Layer, layers_of
from alcurio_gui.readers.annotations.tiers import AnnotationFile, Segment
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.formats.sheet import Sheet
from alcurio_gui.readers.source import Source

PAUSE = 0.5  # seconds between two words that part two turns
_SAME = 0.8  # Two stretches that share this much of their whole extent are the same turn.
_LEADING = ("id", "turns", "target", "label", "rating", "transcript", "speaker", "note")
_FIRST_VOICE = re.compile(rf"(?i){PARTS}|(?:speaker|spkr?|s)?[ _-]?(?:0*[01]|a)")

Turns = dict[str, list[Segment]]  # by recording


class _Timeline:
    """One recording's turns, to look up by time."""

    def __init__(self, turns: Sequence[Segment]) -> None:
        self._turns = turns
        self._starts, self._ends = np.array([turn[:2] for turn in turns]).reshape(-1, 2).T

    def shared(self, segment: Segment) -> dict[int, float]:
        """The seconds that a segment shares with each turn that it may be about.

        A segment that is much the same stretch as one turn is about that turn alone.
        """
        seconds: Floats = np.minimum(self._ends, segment.end) - np.maximum(
            self._starts, segment.start
        )
        rows = [row for row in np.flatnonzero(seconds > 0).tolist() if self._fits(row, segment)]
        extents = (self._ends - self._starts)[rows] + segment.end - segment.start - seconds[rows]
        if rows and (likeness := seconds[rows] / extents).max() >= _SAME:
            rows = [rows[likeness.argmax()]]
        return {row: float(seconds[row]) for row in rows}

    def _fits(self, row: int, segment: Segment) -> bool:
        turn = self._turns[row]
        voices, channels = {turn.speaker, segment.speaker}, {turn.channel, segment.channel}
        return len(voices - {""}) < 2 and len(channels - {None}) < 2


def turn_sheet(
    path: Path,
    files: list[AnnotationFile],
    layers: list[Layer],
    source: Source,
    given: Turns | None,
) -> Sheet:
    """A row for each turn, with what the layers say of it. `given` turns are kept as they are."""
    used = _used(layers)
    if not (timed := [layer for layer in used if layer.role != "note"]):
        raise AlcurioError(f"{path.name} has no tier with a stretch of time to use as a turn.")
    turns = _find_turns(timed, source) if given is None else given
    rows = [(recording, turn) for recording, own in turns.items() for turn in own]
    columns: dict[str, list[str]] = {"speaker": [turn.speaker for _, turn in rows]}
    for layer in used:
        said = [
            _texts_and_speakers(layer, layer.segments.get(name, []), own)
            for name, own in turns.items()
        ]
        texts, voices = ([cell[k] for own in said for cell in own] for k in (0, 1))
        for header, cells in ((layer.header, texts), ("speaker", voices)):
            before = columns.get(header, cells)
            columns[header] = [old or new for old, new in zip(before, cells, strict=True)]
    notes = _notes(files, layers, used)
    recordings = [recording for recording, _ in rows]
    if placeholder := _placeholder(columns["speaker"], recordings):
        voices = [s and f"{r}/{s}" for r, s in zip(recordings, columns["speaker"], strict=True)]
        columns["speaker"] = voices
        notes.append(
            f"names such as {placeholder} count as other people in each recording. If one person "
            "is in several, that voice may be on both sides of a split."
        )
    if len(set(columns.get("id", []))) < len(rows) or given:
        columns.pop("id", None)
    frame = pl.DataFrame(
        {
            "file": recordings,
            "start": [max(turn.start, 0.0) for _, turn in rows],
            "end": [float(turn.end) for _, turn in rows],
        }
    )
    columns["channel"] = ["" if t.channel is None else str(t.channel + 1) for _, t in rows]
    frame = frame.with_columns(
        pl.Series(header, cells).replace("", None)
        for header, cells in columns.items()
        if header and any(cells)
    )
    notes = [f"{path.name}: {note}" for note in notes]
    is_own = any(file.is_own for file in files)
    return Sheet(path, frame, np.arange(len(frame)) + 1, notes, is_annotation=True, is_own=is_own)


def file_sheet(file: AnnotationFile, source: Source) -> Sheet:
    """The turns of one file. Unless it names a recording, it is about its namesake."""
    file.kind = file.path.suffix
    for tier in file.tiers:
        tier.recording = tier.recording or file.path.stem
    return turn_sheet(
        file.path, [file], layers_of([file], source, is_all=not source.joined), source, None
    )


def _used(layers: list[Layer]) -> list[Layer]:
    """The layers of use, with those first that have the best claim to give the turns."""
    used = [layer for layer in layers if layer.role != "ignore"]
    whole = {layer.kind for layer in used if layer.role == "transcript" and not layer.unit}
    used = [x for x in used if not (x.unit and x.role == "transcript" and x.kind in whole)]
    for role in ("transcript", "speaker"):
        rivals = [layer for layer in used if layer.role == role]
        for first, second in itertools.combinations(rivals, 2):
            if first.kind == second.kind and _voices(first) & _voices(second):
                choices = {
                    f"{b.title}=ignore": a.title for a, b in ((first, second), (second, first))
                }
                raise NeedsChoice(
                    "tier", f"Two tiers hold the {role}. Which is to be used?", choices
                )
    return sorted(
        used,
        key=lambda layer: (
            layer.role == "transcript" and bool(layer.unit),
            _LEADING.index(layer.role),
        ),
    )


def _voices(layer: Layer) -> set[tuple[str, str]]:
    return {(name, each.speaker) for name, own in layer.segments.items() for each in own}


def _find_turns(layers: list[Layer], source: Source) -> Turns:
    """The first layer's segments, and those of the others that lie outside them."""
    wanted = source.turns.strip().lower()
    if wanted == "pauses" and (words := [layer for layer in layers if layer.unit]):
        return {name: _between_pauses(own) for name, own in words[0].segments.items()}
    if wanted:
        named = [x for x in layers if wanted in (x.title.lower(), x.kind.lower())]
        if not named:
            there = listing(dict.fromkeys(layer.title for layer in layers))
            raise AlcurioError(f'No tier "{source.turns}" can give the turns. These can: {there}.')
        layers = named
    else:
        _ask_if_unaligned(layers)
    turns: Turns = defaultdict(list)
    for layer in layers:
        for name, segments in layer.segments.items():
            if layer.unit and turns[name]:
                continue
            known = _Timeline(turns[name])
            new = {s._replace(text=""): None for s in segments if not _is_covered(s, known)}
            turns[name] = sorted([*turns[name], *new], key=lambda turn: turn[:2])
    return {name: turns[name] for name in in_order(turns)}


def _is_covered(segment: Segment, turns: _Timeline) -> bool:
    return 2 * sum(turns.shared(segment).values()) >= segment.end - segment.start


def _ask_if_unaligned(layers: list[Layer]) -> None:
    """Raise `NeedsChoice` where the first layer is single words, or is cut unlike another."""
    lead = layers[0]
    if lead.unit == "words" and not lead.is_alone:
        choices = {lead.title: "each word", "pauses": f"the words between pauses of {PAUSE} s"}
        raise NeedsChoice(
            "turns", f'The tier "{lead.name}" has single words. What is a turn?', choices
        )
    others = [layer for layer in layers[1:] if not layer.unit and layer.role != "speaker"]
    if any(_cuts_finer(lead, other) or _cuts_finer(other, lead) for other in others):
        titles = Counter(layer.title for layer in layers)
        choices = {
            layer.title if titles[layer.title] == 1 else layer.kind: (
                f"{counted(sum(map(len, layer.segments.values())), 'segment')} in {layer.kind}"
            )
            for layer in (lead, *others)
        }
        raise NeedsChoice(
            "turns", "The tiers have different boundaries. Which gives the turns?", choices
        )


def _cuts_finer(fine: Layer, coarse: Layer) -> bool:
    """Whether over a tenth of one layer's segments each hold several of the other's."""
    several = total = 0
    for name, wholes in coarse.segments.items():
        parts = fine.segments.get(name, [])
        if {whole[:2] for whole in wholes} <= {part[:2] for part in parts}:
            total += len(wholes)
            continue
        timeline = _Timeline(wholes)
        inside = Counter(
            row
            for part in parts
            for row, seconds in timeline.shared(part).items()
            if 2 * seconds > part.end - part.start
        )
        several, total = several + sum(n > 1 for n in inside.values()), total + len(inside)
    return several > total / 10


def _between_pauses(words: list[Segment]) -> list[Segment]:
    turns: list[Segment] = []
    for word in sorted(words, key=lambda word: (word.speaker, word.channel or 0, word.start)):
        if turns and turns[-1][3:] == word[3:] and word.start - turns[-1].end < PAUSE:
            turns[-1] = turns[-1]._replace(end=word.end)
        else:
            turns.append(word._replace(text=""))
    return sorted(turns, key=lambda turn: turn[:2])


def _texts_and_speakers(
    layer: Layer, segments: list[Segment], turns: list[Segment]
) -> list[tuple[str, str]]:
    """For each turn, the layer's text and the speaker that the layer gives it, or ""."""
    timeline = _Timeline(turns)
    parts: list[list[tuple[Segment, float]]] = [[] for _ in turns]
    for segment in sorted(dict.fromkeys(segments), key=lambda each: each.start):
        shared = timeline.shared(segment)
        if layer.role == "transcript" and shared:  # Words are said once.
            row = max(shared, key=shared.__getitem__)
            shared = {row: shared[row]}
        for row, seconds in shared.items():
            shorter = min(each.end - each.start for each in (segment, turns[row]))
            if 2 * seconds >= shorter:
                parts[row].append((segment, seconds))
    return [
        (
            " ".join(each.text for each, _ in own if each.text)
            if layer.role == "transcript"
            else _dominant([(each.text, seconds) for each, seconds in own]),
            _dominant([(each.speaker, seconds) for each, seconds in own]),
        )
        for own in parts
    ]


def _dominant(texts: list[tuple[str, float]]) -> str:
    """The text that lasts longer than all the others together, or ""."""
    totals: dict[str, float] = defaultdict(float)
    for text, seconds in texts:
        totals[text] += seconds if text else 0
    return next((text for text, own in totals.items() if 2 * own > sum(totals.values())), "")


def _placeholder(speakers: list[str], recordings: list[str]) -> str:
    """A name such as SPEAKER_00 or agent, which most recordings give to someone else; or none."""
    named = {recording for recording, speaker in zip(recordings, speakers, strict=True) if speaker}
    counts = Counter(speaker for _, speaker in set(zip(recordings, speakers, strict=True)))
    usual = [
        s for s, n in counts.items() if n > max(1, len(named) / 2) and _FIRST_VOICE.fullmatch(s)
    ]
    return min(usual, default="")


def _notes(files: list[AnnotationFile], layers: list[Layer], used: list[Layer]) -> list[str]:
    notes = [
        f"took the texts for a transcript. If they are classes, add --tier {layer.title}=label."
        for layer in used
        if layer.is_guessed and layer.role == "transcript"
    ]
    if unused := [layer for layer in layers if layer not in used]:
        notes.append(f"tiers not used: {listing(dict.fromkeys(x.title for x in unused), 20)}.")
    if points := dict.fromkeys(name or file.path.name for file in files for name in file.points):
        notes.append(f"left out the points in time of {listing(points)}, which are no turns.")
    return notes
