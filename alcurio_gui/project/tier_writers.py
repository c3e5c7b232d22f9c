"""One recording's turns as a TextGrid, an ELAN file or Audacity labels."""

import mimetypes
import os
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from alcurio_gui.readers.annotations.tiers import PREDICTED, Segment, placed
from alcurio_gui.speech.audio import ClipError, probe

_TIERS = ("label", "rating", PREDICTED, "note", "speaker", "transcript", "id")
_ALWAYS = _TIERS[:3]  # written even where they are empty, to be filled in
_CONTROL = re.compile("[\0-\b\v\f\x0e-\x1f\ufffe\uffff]")  # which XML forbids


class Turn(NamedTuple):
    start: float  # seconds
    end: float
    channel: int | None  # counted from 0
    values: dict[str, Any]  # a text, a number or None, by tier

    def text(self, tier: str) -> str:
        value = self.values.get(tier)
        if value is None or isinstance(value, str):
            return _CONTROL.sub(" ", value or "")
        return f"{value:.6g}"


def tiers_of(turns: list[Turn]) -> dict[str, list[Segment]]:
    """Tiers in which no two segments overlap: a set for each channel, and more where turns do.

    `turns` are in the order of their starts.
    """
    lanes: dict[tuple[int | None, int], list[Turn]] = defaultdict(list)
    for turn in turns:
        lane = 0
        while lanes[turn.channel, lane] and lanes[turn.channel, lane][-1].end > turn.start:
            lane += 1
        lanes[turn.channel, lane].append(turn)
    tiers = {}
    for channel, lane in sorted(lanes, key=lambda key: (key[0] is not None, key)):
        own = lanes[channel, lane]
        for name in (name for name in _TIERS if name in own[0].values):
            segments = [Segment(t.start, t.end, t.text(name)) for t in own if t.text(name)]
            if segments or name in _ALWAYS:
                tiers[placed(name, channel, lane)] = segments
    return tiers


def _write_textgrid(draft: Path, turns: list[Turn], recording: Path, path: Path) -> None:
    from praatio import textgrid  # type: ignore[import-untyped]

    end = max(turn.end for turn in turns)
    with suppress(ClipError):
        end = max(end, probe(recording).duration)
    grid = textgrid.Textgrid(0, end)
    for name, segments in tiers_of(turns).items():
        # praatio would write a smaller start with an exponent, which it can't read.
        entries = [(start if start >= 1e-4 else 0, *rest[:2]) for start, *rest in segments]
        grid.addTier(textgrid.IntervalTier(name, entries, 0, end))
    grid.save(str(draft), "long_textgrid", includeBlankSpaces=True, minimumIntervalLength=None)


def _write_elan(draft: Path, turns: list[Turn], recording: Path, path: Path) -> None:
    import pympi  # type: ignore[import-untyped]

    document = pympi.Eaf(author="Alcurio")
    document.remove_tier("default")
    relative = None
    with suppress(ValueError):  # on another drive
        relative = "./" + Path(os.path.relpath(recording, path.resolve().parent)).as_posix()
    is_wav = recording.suffix.lower() == ".wav"
    kind = "audio/x-wav" if is_wav else mimetypes.guess_type(recording)[0] or "audio/*"
    document.add_linked_file(recording.resolve().as_uri(), relative, kind)
    for name, segments in tiers_of(turns).items():
        document.add_tier(name)
        for each in segments:
            start = round(1000 * each.start)
            document.add_annotation(name, start, max(round(1000 * each.end), start + 1), each.text)
    document.to_file(draft)


def _write_audacity(draft: Path, turns: list[Turn], recording: Path, path: Path) -> None:
    """The format has no tiers, so a prediction is a line of its own that says so."""
    lines = []
    for turn in turns:
        answer = turn.text("label") or turn.text("rating")
        for text in filter(None, (answer, f"{PREDICTED}: {turn.text(PREDICTED) or '?'}")):
            name = placed(" ".join(text.split()), turn.channel)
            lines.append(f"{turn.start:.6f}\t{turn.end:.6f}\t{name}\n")
    draft.write_text("".join(lines), encoding="utf-8")


# Each takes the file to write, the turns, the recording, and where the file will be in the end.
WRITERS: dict[str, tuple[str, Callable[[Path, list[Turn], Path, Path], None]]] = {
    "textgrid": (".TextGrid", _write_textgrid),
    "eaf": (".eaf", _write_elan),
    "audacity": (".txt", _write_audacity),
}
