"""The tables that a labelling project gives."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.data.dataset import MIXED, Audio, Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import may_stop
from alcurio_gui.sampling.labelling import Labelling
from alcurio_gui.sampling.predictions import Rule, predict
from alcurio_gui.speech.audio import ClipError, probe
from alcurio_gui.store.project_file import is_project
from alcurio_gui.store.tables import Column, write_csv

Columns = dict[str, Column]


def item_columns(labelling: Labelling, rule: Rule, dataset: Dataset, is_new: bool) -> Columns:
    """A row for each item of the project's own data, or of new data."""
    rows = np.arange(len(dataset)) if is_new else labelling.task.rows
    answers = [None if is_new else labelling.answer_to(item) for item in range(len(rows))]
    labels = [labelling.words(a) if a and a.label is not None else "" for a in answers]
    chances, codes, words = predict(labelling, rule, dataset if is_new else None)
    predicted = np.array([*labelling.classes, ""], dtype=object)[codes]
    columns: Columns = {"id": dataset.ids[rows], "label": labels, "predicted": predicted}
    columns |= {f"p_{name}": row for name, row in zip(labelling.classes, chances, strict=True)}
    if audio := dataset.audio:
        ends = _ends(audio)[rows]
        columns |= {"file": audio.files[rows], "start": audio.starts[rows], "end": ends}
        if (audio.channels != MIXED).any():
            columns["channel"] = [None if c == MIXED else c + 1 for c in audio.channels[rows]]
    if not is_new:
        for name in ("verdict", "how", "who", "when", "note"):
            columns[name] = [str(getattr(answer, name)) if answer else "" for answer in answers]
    return columns | {"rule": [words] * len(rows)}


def recording_columns(items: Columns, classes: tuple[str, ...]) -> Columns:
    """A row for each recording. An item counts by its label, or else by its prediction."""
    if "file" not in items:
        raise AlcurioError("This data names no recordings, so there is nothing to roll up.")
    files, inside = np.unique([name or "" for name in items["file"]], return_inverse=True)
    labels = np.array(items["label"], dtype=object)
    usable = np.array(items.get("verdict", [""] * len(labels))) != "unusable"
    results = np.where(labels != "", labels, items["predicted"])

    def total(chosen: object) -> Column:
        return np.bincount(inside[np.asarray(chosen)], minlength=len(files))

    columns: Columns = {"file": files.tolist(), "items": np.bincount(inside)}
    columns["answered"] = total(labels != "")
    for name in classes:
        highest = np.full(len(files), np.nan)
        np.fmax.at(highest, inside[usable], np.asarray(items[f"p_{name}"])[usable])
        columns |= {f"n_{name}": total(usable & (results == name)), f"max_p_{name}": highest}
    return columns | {"rule": [items["rule"][0]] * len(files)}


def write_export(path: Path, columns: Columns, *read: Dataset) -> None:
    """Never over a project, nor over a table or a recording that the data came from."""
    if is_project(path):
        raise AlcurioError(f"{path} names a project, which no table may replace. Choose a .csv.")
    sources = [table for dataset in read for table in dataset.inputs]
    if path.suffix.lower() != ".csv":
        sources += [
            d.audio.folder / name for d in read if d.audio for name in d.audio.files if name
        ]
    if path.exists() and any(each.exists() and path.samefile(each) for each in sources):
        raise AlcurioError(f"The data was read from {path}. Choose another name.")
    write_csv(path, columns)


def _ends(audio: Audio) -> Floats:
    """With each whole file's length filled in, if the file is there."""
    ends = audio.ends.copy()
    for item in np.flatnonzero(np.isnan(ends)):
        may_stop()
        with suppress(ClipError):
            ends[item] = round(probe(audio.folder / (audio.files[item] or "")).duration, 3)
    return ends
