"""What every annotation format comes down to: named tiers of timed texts."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

PREDICTED = "predicted"
# Formats without channels or overlaps have them in a name: "label [channel 2]", "label [3]".
_PLACE = re.compile(r"(.*?)(?: ?\[channel ([1-9]\d?)\])?(?: \[\d+\])?", re.DOTALL)


class Segment(NamedTuple):
    start: float  # seconds
    end: float
    text: str = ""
    speaker: str = ""
    channel: int | None = None  # counted from 0


@dataclass
class Tier:
    name: str
    segments: list[Segment]
    role: str = ""  # where the format fixes it
    recording: str = ""  # where the file names it
    participant: str = ""  # whose tier it is, where the file says


@dataclass
class AnnotationFile:
    path: Path
    tiers: list[Tier]
    points: list[str] = field(default_factory=list)  # the tiers that mark instants
    kind: str = ""  # what follows the recording's name in its own: .TextGrid, .en.vtt
    is_own: bool = False  # written by Alcurio


def placed(name: str, channel: int | None, lane: int = 0) -> str:
    """A tier's name on a channel. Overlapping turns go into further lanes, counted from 0."""
    parts = [name, "" if channel is None else f"[channel {channel + 1}]"]
    return " ".join(filter(None, [*parts, f"[{lane + 1}]" if lane else ""]))


def unplaced(name: str) -> tuple[str, int | None]:
    """The plain name and the channel: the reverse of `placed`."""
    found = _PLACE.fullmatch(name)
    assert found
    return found[1], int(found[2]) - 1 if found[2] else None
