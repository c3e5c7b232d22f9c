"""The columns that the tables of every kind of question share."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from alcurio_gui.arrays import Columns, Ints
from alcurio_gui.data.dataset import MIXED, Dataset
from alcurio_gui.interrupts import may_stop
from alcurio_gui.labelling.annotations import Annotation
from alcurio_gui.speech.audio import ClipError, probe

SIGNATURE = {"how": "how", "who": "annotator", "when": "time", "note": "note"}  # header: field
VOTE = "vote:"  # One annotator's column is vote:TARGET:NAME.
DETAILS = "annotations"  # the column that lists, as JSON, all that was said of an item


def signatures(annotations: Sequence[Annotation | None]) -> Columns:
    return {
        header: [str(getattr(each, name)) if each else "" for each in annotations]
        for header, name in SIGNATURE.items()
    }


def places(dataset: Dataset, rows: Ints) -> Columns:
    """Where some items were recorded, with each whole file's length if the file is there."""
    if not (audio := dataset.audio):
        return {}
    ends, files = audio.ends[rows], audio.files[rows]
    for item in np.flatnonzero(np.isnan(ends)):
        may_stop()
        with suppress(ClipError):
            ends[item] = round(probe(audio.folder / files[item]).duration, 3)
    columns: Columns = {"file": files, "start": audio.starts[rows], "end": ends}
    if (audio.channels != MIXED).any():
        columns["channel"] = [None if c == MIXED else c + 1 for c in audio.channels[rows]]
    return columns
