"""Writing a question's table, so that it can be handed on."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from alcurio_gui.arrays import Bools, Columns, Texts
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.files import spare
from alcurio_gui.labelling.annotations import Annotation, Document, How, Skip, Value
from alcurio_gui.labelling.answers import key_of
from alcurio_gui.labelling.columns import DETAILS, VOTE
from alcurio_gui.labelling.disputes import disputes
from alcurio_gui.labelling.question import Question
from alcurio_gui.labelling.session import Session
from alcurio_gui.phrases import counted
from alcurio_gui.project.project_file import is_project
from alcurio_gui.project.tables import write_table

_OLD_SOUND = "the sound has changed"
_ESTIMATES = ("label", "predicted", "score", "deviation")
_DECIMALS = 4
_PROBABILITY_DECIMALS = 6  # Fewer would tie the likeliest items of a large pool.


def export_columns(
    session: Session,
    question: Question,
    table: str,
    new: Dataset | None,
    options: Mapping[str, Any],
) -> tuple[Columns, list[str]]:
    """The learner's table with final values and single votes, less retired items; and notes."""
    columns, notes = _rounded(session.learner(question).table(table, new, **options)), []
    if columns.keys() >= {"id", "label", "predicted"}:
        columns = {"id": columns["id"], "label": columns["label"], **_final(columns), **columns}
        columns |= {} if new else _single_votes(session, question, columns["id"])
    if not new and columns.keys() >= set(question.item_columns):
        answers = session.answers[question.key].final
        if old := {key_of(each.items) for each in answers if session.is_on_old_sound(each)}:
            rows = zip(*(columns[name] for name in question.item_columns), strict=True)
            columns["review"] = [_OLD_SOUND if key_of(items) in old else "" for items in rows]
            notes.append(f"{counted(len(old), 'answer')} on sound that has changed need review.")
    if "id" in columns:
        columns |= _groups(new or session.dataset, columns["id"])
    retired = session.retired & session.dataset.rows.keys()
    if not new and retired and columns.keys() & {"id", "items"}:
        columns = _without(retired, columns, session.dataset)
        notes.append(f"Left out {counted(len(retired), 'retired item')}.")
    return columns, notes


def write_export(
    path: Path,
    columns: Columns,
    imported: Iterable[Path],
    *read: Dataset,
    about: Sequence[str] = (),
) -> None:
    """Never over a project, nor over a table that the data or any answers came from."""
    if is_project(path):
        raise AlcurioError(f"{path} names a project, which no table may replace. Choose a .csv.")
    spare([*imported, *(table for dataset in read for table in dataset.inputs)], path)
    write_table(path, columns, about)


def _groups(dataset: Dataset, ids: Iterable[str]) -> Columns:
    """The speakers and dialogues, which a split must know if the table is opened as data."""
    rows = [dataset.rows[id] for id in ids]
    groups = {"speaker": dataset.speakers, "dialogue": dataset.dialogues}
    return {header: names[rows] for header, names in groups.items() if names is not None}


def _without(retired: set[str], columns: Columns, dataset: Dataset) -> Columns:
    """A table of items or of recordings, less some items. They have no answers or predictions."""
    if "id" in columns:
        kept = [id not in retired for id in columns["id"]]
    else:
        assert dataset.audio
        gone = Counter(dataset.audio.files[dataset.rows[id]] for id in retired)
        counts = zip(columns["file"], columns["items"], strict=True)
        columns = columns | {"items": [int(count) - gone[file] for file, count in counts]}
        kept = [count > 0 for count in columns["items"]]
    return {name: np.array(cells, object)[kept] for name, cells in columns.items()}


def _rounded(columns: Columns) -> Columns:
    """Without digits that mean nothing. An item's probabilities still add up to 1."""
    numbers = {
        name: cells.round(_DECIMALS if name in _ESTIMATES else _PROBABILITY_DECIMALS) + 0.0
        for name, cells in columns.items()
        if isinstance(cells, np.ndarray) and cells.dtype.kind == "f"
        if name in _ESTIMATES or name.startswith(("p_", "max_p_"))
    }
    if names := [name for name in numbers if name.startswith("p_")]:
        shares = np.array([numbers[name] for name in names], float).round(_PROBABILITY_DECIMALS)
        shares[shares.argmax(axis=0), np.arange(shares.shape[1])] += 1 - shares.sum(axis=0)
        numbers |= zip(names, shares.round(_PROBABILITY_DECIMALS), strict=True)
    return columns | numbers


def _final(columns: Columns) -> Columns:
    """The value to use, and where it comes from: a person, the data or the model."""
    labels, predicted = (np.array(columns[name], object) for name in ("label", "predicted"))
    is_data = np.array(columns.get("how", ""), object) == How.DATA.value
    is_labelled = _is_filled(labels)
    sources = np.select(
        [is_labelled & is_data, is_labelled, _is_filled(predicted)], ["data", "person", "model"], ""
    )
    return {"final": np.where(is_labelled, labels, predicted).tolist(), "source": sources.tolist()}


def _is_filled(cells: Texts) -> Bools:
    """Whether each cell is other than NaN, None or empty text."""
    return np.asarray((cells == cells) & (cells != "") & (cells != None))  # noqa: E711


def _single_votes(session: Session, question: Question, ids: Iterable[str]) -> Columns:
    """A column for each annotator, and one with all that is known of each answer.

    One person's plain answers need neither.
    """
    answers = session.answers[question.key]
    people, rows = answers.annotators(), [(id,) for id in ids]
    if not (len(people) > 1 or answers.repeats or answers.settled):
        return {}

    def said(each: Annotation) -> Value:
        return each.value if question.is_ordered else question.words(each.value)

    def details(each: Annotation) -> Document:
        known: Document = {
            "who": each.annotator,
            "value": said(each),
            "how": each.how,
            "when": each.time,
        }
        remarks = {"note": each.note, "review": session.is_on_old_sound(each) and _OLD_SOUND}
        if not each.is_skip and str(said(each)) in tuple(Skip):  # a class that is named so
            known["verdict"] = "class"
        return known | {name: text for name, text in remarks.items() if text}

    open_items = {each.items: each.is_tie for each in disputes(question, answers)}
    kinds = {None: "", True: "tie", False: "disagreement"}
    columns: Columns = {"dispute": [kinds[open_items.get(items)] for items in rows]}
    cells: dict[str, list[Value | None]] = {name: [None] * len(rows) for name in people}
    listed = []
    for row, items in enumerate(rows):
        for name, vote in answers.votes_on(items).items():
            if name and not vote.is_skip:
                cells[name][row] = said(vote)
        about = [details(each) for each in answers.about(items) if each.annotator]
        listed.append(json.dumps(about, ensure_ascii=False) if about else "")
    target = question.name.replace(":", " ")
    voted = (name for name in people if any(cell is not None for cell in cells[name]))
    return columns | {f"{VOTE}{target}:{name}": cells[name] for name in voted} | {DETAILS: listed}
