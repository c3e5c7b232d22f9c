"""A project's recordings: where each one is now, and whether its contents have changed."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.interrupts import Progress
from alcurio_gui.speech.audio import SUFFIXES


class Seen(NamedTuple):
    """A recording as it was last seen."""

    file: str  # relative to the project's audio folder
    checksum: str
    size: int
    changed: str  # its times of change; while they and the size stay, so does the checksum


def look_at(folder: Path, file: str, before: Seen | None = None) -> Seen | None:
    """None if there is no such file."""
    with suppress(OSError):
        state = (folder / file).stat()
        now = Seen(file, "", state.st_size, f"{state.st_mtime_ns} {state.st_ctime_ns}")
        if before and before._replace(checksum="") == now:
            return before
        with (folder / file).open("rb") as content:
            return now._replace(checksum=hashlib.file_digest(content, "sha256").hexdigest()[:20])
    return None


def find(
    folder: Path, wanted: dict[str, Seen | None], progress: Progress, same_contents: bool = False
) -> dict[str, Seen]:
    """Look for recordings where they were last seen, and the rest by their checksums.

    `wanted` and the result are by the name under which each was added. With `same_contents`, a file
    of the right name does not count if it holds something else.
    """
    found, lost, sizes, settled = {}, defaultdict(list), set(), set()
    for done, (name, before) in enumerate(wanted.items()):
        progress("Checking the recordings", done, len(wanted))
        seen = look_at(folder, before.file if before else name, before)
        if before and not (seen and seen.checksum == before.checksum):
            lost[before.checksum].append(name)
            sizes.add(before.size)
            seen = None if same_contents else seen
        elif seen:
            settled.add(seen.file)
        if seen:
            found[name] = seen
    for file in sorted(set(recordings_in(folder)) - settled, reverse=True) if lost else ():
        progress("Looking for moved recordings", 0, 0)
        is_candidate = (folder / file).is_file() and (folder / file).stat().st_size in sizes
        if is_candidate and (seen := look_at(folder, file)):
            found |= dict.fromkeys(lost.get(seen.checksum, ()), seen)
    return found


def recordings_in(folder: Path) -> Iterable[str]:
    """Every recording in a folder or below it that is not hidden."""
    for root, below, names in os.walk(folder):
        below[:] = [name for name in below if not name.startswith((".", "__MACOSX"))]
        prefix = f"{Path(root).relative_to(folder).as_posix()}/".removeprefix("./")
        sounds = (name for name in names if name[name.rfind(".") :].lower() in SUFFIXES)
        yield from (prefix + name for name in sounds if not name.startswith("."))


def is_audio_missing(dataset: Dataset) -> bool:
    """Whether the data names recordings, and none of a sample of them is there."""
    if not (audio := dataset.audio):
        return False
    sample = audio.files[:: len(audio.files) // 50 + 1]
    return not any(name and (audio.folder / name).is_file() for name in sample)


def relative(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # No relative path leads to another drive.
        return path.as_posix()
