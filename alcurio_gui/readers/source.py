"""Where a data set comes from, and how to read it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from alcurio_gui.settings import Settings, setting

PROJECT_SUFFIX = ".alcurio"


@dataclass(frozen=True)
class Source(Settings):
    """Everything needed to read the same data set again."""

    data: str = setting("toy", "toy, demo, a table, a folder of audio or a corpus folder.")
    paint: tuple[str, ...] = setting(
        (),
        "With DATA painted: a stroke, as a class and the points along it, such as 'A 0,1 0.2,1'.",
    )
    role: tuple[str, ...] = setting(
        (), "COLUMN=ROLE, in place of the guessed role, such as mood=label or 'mfcc*=ignore'."
    )
    join: tuple[str, ...] = setting(
        (),
        "A further table, annotation file or folder of those; none ignores those beside the audio.",
    )
    merge: tuple[str, ...] = setting(
        (), "NEW=OLD,OLD makes one class of several, such as negative=anger,fear or 'other=*'."
    )
    scale: tuple[str, ...] = setting(
        (), "RATING=LOW:HIGH or RATING=LOW:HIGH:CENTRE declares a scale, such as arousal=1:7."
    )
    encoding: tuple[str, ...] = setting(
        (),
        "The encoding of a table that is not UTF-8: cp1252, or among several labels.csv=cp1252.",
        singly=True,
    )
    decimal: str = setting(
        "auto",
        "The decimal mark in tables.",
        words=("auto", "point", "comma"),
        label="Decimal mark",
    )
    sheet: tuple[str, ...] = setting((), "The sheet to read, where a workbook has several tables.")
    minus_one: str = setting(
        "auto",
        "What the label -1 stands for.",
        words=("auto", "unlabelled", "class"),
        label="Label −1",
    )
    test_set: str = setting("", "The one to use, where a split has several, such as Test1.")
    audio_folder: str = setting("", "Where a table's recordings are, if not beside it.")
    set: str = setting(
        "builtin",
        "The features to measure on audio.",
        words=("builtin", "egemaps", "compare", "whisper"),
        label="Feature set",
    )
    channel: str = setting(
        "ask",
        "Which channel of stereo recordings to use.",
        words=("ask", "mix", "left", "right", "each"),
    )
    unit: str = setting(
        "ask",
        "What an item is: a turn found by voice or by silence, a whole file, or a table's row.",
        words=("ask", "voice", "file", "silence", "table"),
    )
    annotations: tuple[str, ...] = setting(
        (),
        "The annotation files to use, by their ending, such as .TextGrid,.srt; or none.",
        singly=True,
    )
    tier: tuple[str, ...] = setting(
        (),
        "TIER=ROLE: label, rating, transcript, speaker, participant, turns, id or ignore.",
        label="Tiers",
    )
    turns: str = setting(
        "",
        "The tier whose segments are the items, or pauses to join single words into turns.",
        label="Turns from",
    )
    times: str = setting(
        "auto",
        "The unit of a table's starts and ends, where their headers name none.",
        words=("auto", "seconds", "milliseconds"),
    )
    subfolders: str = setting(
        "ask",
        "What sub-folders' names are, level by level: label, speaker/label, split/label, ignore.",
        label="Sub-folders",
    )
    speakers: str = setting(
        "",
        "Where the speaker is in the file names or ids, such as '{speaker}_*' for P2_T1.wav.",
        label="Speaker pattern",
    )
    corpus: str = setting(
        "auto",
        "The corpus whose file names give speakers and emotions, or none to read no names.",
        words=("auto", "none", "emodb", "crema-d", "ravdess", "ravdess-song", "banglaser", "tess"),
    )

    @property
    def is_toy(self) -> bool:
        return self.data.partition(":")[0] == "toy"

    @property
    def is_built_in(self) -> bool:
        return self.is_toy or self.data in ("demo", "painted")

    @property
    def is_project(self) -> bool:
        """Whether it names a project's file, which is opened and not read."""
        return self.path.suffix.lower() == PROJECT_SUFFIX and not self.path.is_dir()

    @property
    def path(self) -> Path:
        return Path(self.data).expanduser()

    @property
    def joined(self) -> list[Path]:
        """The tables that the user asked to join."""
        return [Path(name).expanduser() for name in self.join if name != "none"]

    @property
    def recordings_folder(self) -> Path:
        """Where the recordings' names start from."""
        if self.path.is_dir():
            return self.path
        return Path(self.audio_folder or self.path.parent).expanduser()

    def with_paths(self, change: Callable[[str], str]) -> "Source":
        """The same with each file's or folder's name changed."""
        if self.is_built_in:
            return self
        joined = tuple(name if name == "none" else change(name) for name in self.join)
        folder = self.audio_folder and change(self.audio_folder)
        return self.but(data=change(self.data), join=joined, audio_folder=folder)

    def absolute(self) -> "Source":
        """The same wherever the current folder is."""
        return self.with_paths(lambda name: str(Path(name).expanduser().resolve()))

    def encoding_of(self, table: Path) -> str:
        """The encoding stated for one table, or else UTF-8.

        One that names no file is the first table's, unless others do name theirs.
        """
        rules = [rule.rpartition("=")[::2] for rule in reversed(self.encoding)]  # The last wins.
        if by_file := [(file.strip(), encoding.strip()) for file, encoding in rules if file]:
            return next((encoding for file, encoding in by_file if _is_named(table, file)), "utf-8")
        # A folder without joined tables has no first one, so the encoding is for any in it.
        first = next(iter(self.joined), table) if self.path.is_dir() else self.path
        return rules[0][1] if rules and table == first else "utf-8"


def _is_named(file: Path, name: str) -> bool:
    """Whether a name is `*`, such as `*.srt`, the file's own name, or a path to it."""
    return (
        name in ("*", f"*{file.suffix}", file.name)
        or Path(name).expanduser().resolve() == file.resolve()
    )
