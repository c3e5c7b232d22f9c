"""Where a data set comes from, and how to read it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.painted import painted
from alcurio_gui.data.targets import with_merged_classes, with_scales
from alcurio_gui.data.toys import Toy
from alcurio_gui.interrupts import Progress, unwatched
from alcurio_gui.settings import Settings, setting, split_spec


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
        (), "A further table of labels, ratings or turns; none ignores those beside the audio."
    )
    merge: tuple[str, ...] = setting(
        (), "NEW=OLD,OLD makes one class of several, such as negative=anger,fear or 'other=*'."
    )
    scale: tuple[str, ...] = setting(
        (), "RATING=LOW:HIGH or RATING=LOW:HIGH:CENTRE declares a scale, such as arousal=1:7."
    )
    encoding: str = setting("utf-8", "The text encoding of tables, such as cp1252.")
    decimal: str = setting(
        "auto",
        "The decimal mark in tables.",
        words=("auto", "point", "comma"),
        label="Decimal mark",
    )
    sheet: tuple[str, ...] = setting((), "The sheet to read, where a workbook has several tables.")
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
        "What an item is: a whole file, a turn between silences, or a row of a segment table.",
        words=("ask", "file", "silence", "table"),
    )
    subfolders: str = setting(
        "ask",
        "What sub-folders' names are, level by level: label, speaker/label, split/label, ignore.",
        label="Sub-folders",
    )

    def read(self, progress: Progress | None = None, jobs: int | None = None) -> Dataset:
        """Read it, measuring audio on `jobs` cores. Raises `NeedsChoice` to ask the user."""
        dataset = self._dataset(progress or unwatched, jobs)
        return with_scales(with_merged_classes(dataset, self.merge), self.scale)

    @property
    def is_toy(self) -> bool:
        return self.data.partition(":")[0] == "toy"

    @property
    def is_built_in(self) -> bool:
        return self.is_toy or self.data in ("demo", "painted")

    @property
    def path(self) -> Path:
        return Path(self.data).expanduser()

    @property
    def joined(self) -> list[Path]:
        """The tables that the user asked to join."""
        return [Path(name).expanduser() for name in self.join if name != "none"]

    def _dataset(self, progress: Progress, jobs: int | None) -> Dataset:
        # Each reader is imported on use, so that the window opens without waiting for polars.
        if self.is_toy:
            return Toy.from_settings(split_spec(self.data)[1], "toy").dataset()
        if self.data == "painted":
            return painted(self.paint)
        if self.data == "demo":
            from alcurio_gui.data.demo import demo

            return demo()
        from alcurio_gui.data.reading import read_path

        return read_path(self, progress, jobs)


def load(data: str | Path, **options: Any) -> Dataset:
    """Read toy, demo, a table or a folder. `options` are the command line's, such as `role`."""
    return Source.from_settings({"data": str(data), **options}, "load").read()
