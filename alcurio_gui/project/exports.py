"""The tables that a labelling project gives."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from alcurio_gui.arrays import Columns, Floats, Ints
from alcurio_gui.data.dataset import MIXED, Audio, Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.files import spare
from alcurio_gui.interrupts import may_stop
from alcurio_gui.labelling.answers import Answer
from alcurio_gui.labelling.comparing import Comparing
from alcurio_gui.labelling.labelling import Labelling
from alcurio_gui.labelling.predictions import Rule, predict
from alcurio_gui.project.project_file import is_project
from alcurio_gui.project.tables import Column, write_table
from alcurio_gui.ranking.pair_run import Preference
from alcurio_gui.speech.audio import ClipError, probe

_SIGNATURE = "how", "who", "when", "note"
_OUTCOMES = {
    Preference.A: ("higher", "lower"),
    Preference.B: ("lower", "higher"),
    Preference.SAME: ("same", "same"),
}


def item_columns(labelling: Labelling, rule: Rule, dataset: Dataset, is_new: bool) -> Columns:
    """A row for each item of the project's own data, or of new data."""
    rows = np.arange(len(dataset)) if is_new else labelling.task.rows
    answers = [None if is_new else labelling.answer_to(item) for item in range(len(rows))]
    labels = [labelling.words(a) if a and a.label is not None else "" for a in answers]
    chances, codes, words = predict(labelling, rule, dataset if is_new else None)
    predicted = np.array([*labelling.classes, ""], dtype=object)[codes]
    columns: Columns = {"id": dataset.ids[rows], "label": labels, "predicted": predicted}
    columns |= {f"p_{name}": row for name, row in zip(labelling.classes, chances, strict=True)}
    columns |= _places(dataset, rows)
    if not is_new:
        columns |= _signatures(answers, "verdict", *_SIGNATURE)
    return columns | {"rule": [words] * len(rows)}


def score_columns(comparing: Comparing, dataset: Dataset, is_new: bool) -> Columns:
    """A row for each item of the project's own data, or of new data. Rank 1 is the highest."""
    mean, deviation = comparing.scores(dataset if is_new else None)
    rows, scored = np.arange(len(dataset)), np.isfinite(mean)
    ranks = 1 + np.searchsorted(np.sort(-mean[scored]), -mean)
    columns: Columns = {"id": dataset.ids, "score": mean, "deviation": deviation}
    columns["rank"] = [int(rank) if has else None for rank, has in zip(ranks, scored, strict=True)]
    if not is_new:
        counts = {name: np.zeros(len(rows), int) for name in ("higher", "lower", "same")}
        for pair, answer in comparing.judgements:
            for row, name in zip(pair, _OUTCOMES.get(answer, ()), strict=False):
                counts[name][row] += 1
        columns |= {**counts, "unusable": np.isin(rows, list(comparing.unusable))}
    return columns | _places(dataset, rows) | {"dimension": [comparing.topic.target] * len(rows)}


def pair_columns(comparing: Comparing, dataset: Dataset) -> Columns:
    """A row for each answered pair, oldest first, with its sides as they were heard."""
    answers = comparing.standing
    a, b = np.array([(each.row, each.other) for each in answers], dtype=int).reshape(-1, 2).T
    columns: Columns = {"a": dataset.ids[a], "b": dataset.ids[b]}
    columns["answer"] = list(map(comparing.words, answers))
    for side, rows in (("a", a), ("b", b)):
        columns |= {f"{side}_{name}": cells for name, cells in _places(dataset, rows).items()}
    dimension = [comparing.topic.target] * len(answers)
    return columns | _signatures(answers, *_SIGNATURE) | {"dimension": dimension}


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
    spare(sources, path)
    write_table(path, columns)


def _signatures(answers: Sequence[Answer | None], *names: str) -> Columns:
    return {name: [str(getattr(a, name)) if a else "" for a in answers] for name in names}


def _places(dataset: Dataset, rows: Ints) -> Columns:
    """Where some items were recorded."""
    if not (audio := dataset.audio):
        return {}
    ends = _ends(audio, rows)
    columns: Columns = {"file": audio.files[rows], "start": audio.starts[rows], "end": ends}
    if (audio.channels != MIXED).any():
        columns["channel"] = [None if c == MIXED else c + 1 for c in audio.channels[rows]]
    return columns


def _ends(audio: Audio, rows: Ints) -> Floats:
    """With each whole file's length filled in, if the file is there."""
    ends, files = audio.ends[rows], audio.files[rows]
    for item in np.flatnonzero(np.isnan(ends)):
        may_stop()
        with suppress(ClipError):
            ends[item] = round(probe(audio.folder / (files[item] or "")).duration, 3)
    return ends
