"""The columns that the tables of every kind of question share."""

from collections.abc import Sequence

import numpy as np

from alcurio_gui.arrays import Bools, Columns, Ints
from alcurio_gui.data.dataset import MIXED, Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import may_stop
from alcurio_gui.labelling.annotations import Annotation
from alcurio_gui.speech.audio import Recording
from alcurio_gui.speech.cache import probe_all

_SIGNATURE = {"how": "how", "who": "annotator", "when": "time", "note": "note"}  # header: field
VOTE = "vote:"  # One annotator's column is vote:TARGET:NAME.
DETAILS = "annotations"  # the column that lists, as JSON, all that was said of an item


def signatures(annotations: Sequence[Annotation | None]) -> Columns:
    """How, by whom and when each answer was given, and its note."""
    return {
        header: [str(getattr(each, name)) if each else "" for each in annotations]
        for header, name in _SIGNATURE.items()
    }


def verdicts(annotations: Sequence[Annotation | None], answered: str) -> Columns:
    """The column `verdict`, which is unsure, unusable or the word `answered`; and `signatures`."""
    words = [(each.value if each.is_skip else answered) if each else "" for each in annotations]
    return {"verdict": words, **signatures(annotations)}


def with_constant(columns: Columns, header: str, text: str) -> Columns:
    """A table with one more column, which has the same text in every row."""
    return columns | {header: [text] * len(next(iter(columns.values())))}


def recordings(items: Columns, is_answered: Bools) -> tuple[Columns, Ints]:
    """The first columns of a table with a row for each recording, and each item's row in it."""
    if "file" not in items:
        raise AlcurioError("This data names no recordings, so there is nothing to roll up.")
    files, rows = np.unique([name or "" for name in items["file"]], return_inverse=True)
    answered = np.bincount(rows[is_answered], minlength=len(files))
    return {"file": files.tolist(), "items": np.bincount(rows), "answered": answered}, rows


def places(dataset: Dataset, rows: Ints) -> Columns:
    """Where some items were recorded, with each whole file's length if the file is there."""
    if not (audio := dataset.audio):
        return {}
    ends, files = audio.ends[rows], audio.files[rows]
    whole = np.flatnonzero(np.isnan(ends))
    probed = probe_all([audio.folder / file for file in files[whole]], lambda _: may_stop())
    ends[whole] = [round(p.duration, 3) if isinstance(p, Recording) else np.nan for p in probed]
    columns: Columns = {"file": files, "start": audio.starts[rows], "end": ends}
    if (audio.channels != MIXED).any():
        columns["channel"] = [None if c == MIXED else c + 1 for c in audio.channels[rows]]
    return columns
