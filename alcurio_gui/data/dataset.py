"""Items, their features, and whatever else is known about them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from alcurio_gui.arrays import Bools, Floats, Ints, Texts, numbered
from alcurio_gui.data.copies import NONE, copies
from alcurio_gui.data.groups import Groups, Tie, Ties, grouped, shared
from alcurio_gui.phrases import counted, listing
from alcurio_gui.speech.audio import Clip

UNLABELLED = -1
MIXED = -1  # the channel that is the mean of all channels


@dataclass(frozen=True, eq=False)
class Labels:
    """A class for each item."""

    classes: tuple[str, ...]
    codes: Ints  # (items,) index into `classes`, or UNLABELLED

    def counts(self) -> dict[str, int]:
        """The number of items of each class."""
        counts = np.bincount(self.codes[self.codes != UNLABELLED], minlength=len(self.classes))
        return dict(zip(self.classes, counts.tolist(), strict=True))


@dataclass(frozen=True, eq=False)
class Votes:
    """The single ratings behind a mean: rater `raters[i]` gave `values[i]` to item `items[i]`."""

    items: Ints
    raters: Texts
    values: Floats


@dataclass(frozen=True, eq=False)
class Rating:
    """A score for each item on one dimension, such as arousal, in the raters' own units."""

    values: Floats  # (items,) the mean over raters, NaN where nobody rated
    scale: tuple[float, float] | None = None  # the ends of the scale, where they are declared
    centre: float | None = None  # the value that parts high from low, where it is declared
    votes: Votes | None = None


@dataclass(frozen=True, eq=False)
class Audio:
    """Where each item was recorded. A table may name files that are not there."""

    folder: Path  # absolute
    files: Texts  # (items,) relative to `folder`, with forward slashes
    starts: Floats  # (items,) seconds into the file
    ends: Floats  # (items,) seconds into the file, NaN for its end
    channels: Ints  # (items,) counted from 0, or MIXED

    @property
    def recordings(self) -> Texts:
        """(items,) the files, with one name for a recording that is there in several formats."""
        parts = {file: file.rpartition(".") for file in dict.fromkeys(self.files)}
        formats = {suffix.lower() for stem, _, suffix in parts.values() if stem}
        if not 1 < len(formats) < 10:
            return self.files
        names = {
            file: "/".join(p for p in (stem or file).split("/") if p.lower() not in formats)
            for file, (stem, _, _) in parts.items()
        }
        return np.array([names[file] for file in self.files], dtype=object)

    def clip(self, item: int) -> Clip:
        end, channel = float(self.ends[item]), int(self.channels[item])
        return Clip(
            self.folder / self.files[item],
            float(self.starts[item]),
            None if np.isnan(end) else end,
            None if channel == MIXED else channel,
        )


@dataclass(frozen=True, eq=False)
class Truth:
    """The rule behind a made-up 2D problem."""

    words: str
    boundary: Floats  # (points, 2): lines in the features' units, with a row of NaN after each


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Everything read from one source. Each array has one row per item."""

    name: str
    ids: Texts  # unique
    features: Floats  # (items, features), NaN where missing
    feature_names: tuple[str, ...]
    labels: Mapping[str, Labels] = field(default_factory=dict)
    ratings: Mapping[str, Rating] = field(default_factory=dict)
    speakers: Texts | None = None  # "" where unknown
    dialogues: Texts | None = None  # the call or conversation of each item; "" where unknown
    is_test: Bools | None = None  # the split, where the data prescribes one
    audio: Audio | None = None
    transcripts: Texts | None = None
    details: Mapping[str, Texts] = field(default_factory=dict)  # other columns, never learnt from
    inputs: tuple[Path, ...] = ()  # the tables that were read, which no output may replace
    origin: Mapping[str, Any] = field(default_factory=dict)  # the settings that it was read with
    truth: Truth | None = None
    synthetic: bool = False  # made-up speech, to be marked as such wherever it appears
    notes: Sequence[str] = ()  # what the reader did that the user should know
    sample_of: int = 0  # if these items are only a sample of a folder, how many clips that has

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        sizes = [counted(len(self), "item"), counted(len(self.feature_names), "feature")]
        if self.speakers is not None:
            sizes.append(counted(len(set(self.speakers) - {""}), "speaker"))
        lines = [f"{self.name}: {', '.join(sizes)}"]
        for name, labels in self.labels.items():
            lines.append(f"{name}: {listing(f'{c} ({n:,})' for c, n in labels.counts().items())}")
        lines += [f"ratings: {listing(self.ratings)}"] if self.ratings else []
        return "\n".join([*lines, *(f"note: {note}" for note in self.notes)])

    @cached_property
    def speaker_codes(self) -> Ints | None:
        """Each item's speaker as a number from 0, in the order of their names."""
        return None if self.speakers is None else numbered(self.speakers)

    @cached_property
    def is_unmeasured(self) -> Bools:
        """For each item, whether its value of every feature is missing. False without features."""
        lacks_all = np.asarray(np.isnan(self.features[:, :1]).any(axis=1))
        lacks_all[lacks_all] = np.isnan(self.features[lacks_all]).all(axis=1)
        return lacks_all

    @cached_property
    def ties(self) -> Ties:
        """What items share. Beside the speakers, only what some two items do share is listed."""
        ties = {}
        if self.speakers is not None and self.speaker_codes is not None and any(self.speakers):
            # An unknown speaker's "" sorts first, and so becomes NONE.
            ties[Tie.SPEAKER] = self.speaker_codes - int((self.speakers == "").any())
        recordings = self.audio.recordings if self.audio else None
        names = {Tie.DIALOGUE: self.dialogues, Tie.RECORDING: recordings}
        others = {tie: shared(each) for tie, each in names.items() if each is not None}
        for tie, codes in (others | {Tie.COPY: copies(self.features)}).items():
            if np.count_nonzero(codes != NONE) > codes.max(initial=NONE) + 1:
                ties[tie] = codes
        return ties

    @cached_property
    def groups(self) -> Groups:
        """The groups of items that stay on one side of every split that Alcurio draws."""
        return grouped(self.ties, len(self), self.audio.starts if self.audio else None)

    @property
    def targets(self) -> tuple[str, ...]:
        """What can be learnt: the class columns, then the ratings. The first is the default."""
        return (*self.labels, *self.ratings)

    @cached_property
    def rows(self) -> dict[str, int]:
        """Each item's row, by its id."""
        return {id: row for row, id in enumerate(self.ids.tolist())}

    def bare(self) -> "Dataset":
        """The same items with nothing to say what is true of them."""
        return replace(self, labels={}, ratings={}, truth=None)
