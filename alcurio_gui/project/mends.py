"""Turns that a person has moved, split, joined or added, as they follow from the actions.

A mend never changes what is stored of an item. It makes a further version of it, which has
features of its own, so that undoing it needs no measuring and merging projects is still a union.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Texts
from alcurio_gui.data.combining import concatenate, take
from alcurio_gui.data.dataset import Audio, Dataset
from alcurio_gui.labelling.annotations import MENDED, RETIRED, Action


class Mend(NamedTuple):
    """A turn as a person has put it."""

    source: str  # the item as it was read; for a new turn, another one of its recording
    start: float
    end: float
    channel: int
    speaker: str
    transcript: str

    def version(self, id: str) -> str:
        """The name under which its features are kept."""
        return f"{id} [{self.start:.3f}-{self.end:.3f}]"


def mends_in(actions: Iterable[Action]) -> list[tuple[str, Mend]]:
    """The mends that some actions made, each with its turn's id."""
    edits = (edit for action in actions for edit in action.edits if edit.subject == MENDED)
    return [(edit.part, Mend(*edit.value)) for edit in edits]


def joined_in(actions: Iterable[Action]) -> set[str]:
    """The turns that some actions joined to a neighbour, and so retired."""
    edits = (edit for action in actions if mends_in([action]) for edit in action.edits)
    return {edit.part for edit in edits if edit.subject == RETIRED}


def as_items(read: Dataset, mends: Mapping[str, Mend]) -> Dataset:
    """Unlabelled items without features, one for each mend, under the names given."""
    assert read.audio
    sources, starts, ends, channels, speakers, transcripts = zip(*mends.values(), strict=True)
    rows = [read.rows[id] for id in sources]
    places = read.audio.files[rows], np.array(starts), np.array(ends), np.array(channels)
    return Dataset(
        read.name,
        np.array(list(mends), object),
        np.empty((len(rows), 0)),
        (),
        speakers=None if read.speakers is None else np.array(speakers, object),
        dialogues=None if read.dialogues is None else read.dialogues[rows],
        is_test=None if read.is_test is None else read.is_test[rows],
        audio=Audio(read.audio.folder, *places),
        transcripts=None if read.transcripts is None else np.array(transcripts, object),
    )


def every_version(read: Dataset, mends: Iterable[tuple[str, Mend]]) -> Dataset:
    """The items as they were read, followed by a row for each place that a turn has had since."""
    versions = {mend.version(id): mend for id, mend in mends}
    return concatenate([read, as_items(read, versions)]) if versions else read


def mended(read: Dataset, mends: Mapping[str, Mend]) -> tuple[Dataset, Texts]:
    """The items as they are now, with new turns last, and the name of each one's version."""
    if not mends:
        return read, read.ids
    turns = as_items(read, mends)
    is_new = np.array([id not in read.rows for id in mends])
    items = concatenate([read, take(turns, np.flatnonzero(is_new))])  # It copies every array.
    assert items.audio
    versions = items.ids.copy()
    for id, mend in mends.items():
        row = items.rows[id]
        items.audio.starts[row], items.audio.ends[row] = mend.start, mend.end
        versions[row] = mend.version(id)
        if items.transcripts is not None:
            items.transcripts[row] = mend.transcript
    return items, versions
