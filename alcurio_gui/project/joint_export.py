"""One table with the answers to all of a project's questions."""

from collections.abc import Mapping
from typing import Any

from alcurio_gui.arrays import Columns
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.columns import VOTE
from alcurio_gui.labelling.question import Question
from alcurio_gui.labelling.session import Session
from alcurio_gui.labelling.together import is_in_use
from alcurio_gui.phrases import listing
from alcurio_gui.project.exports import export_columns

_KINDS = ("classes", "ratings", "pairs")
_SHARED = ("id", "file", "start", "end", "channel", "speaker", "dialogue", "transcript", "items")


def joint_columns(
    session: Session, new: Dataset | None, options: Mapping[str, Any]
) -> tuple[Columns, list[str]]:
    """A row for each item, and notes. A question's `label` is named after it, as `arousal`, and
    its other columns follow as `arousal_predicted` and so on. A rule applies to the classes."""
    questions = _exported(session, options)
    rows = {name: value for name, value in options.items() if name == "per_recording"}
    key, notes = "file" if rows else "id", []
    shared: Columns = {}
    own: Columns = {}
    for question in questions:
        table, chosen = next(iter(question.tables)), options if question.kind == "classes" else rows
        columns, more = export_columns(session, question, table, new, chosen)
        notes += more
        if not shared:
            shared = {name: columns[name] for name in _SHARED if name in columns}
        places = {item: place for place, item in enumerate(columns[key])}
        order = [places.get(item) for item in shared[key]]
        stem = _stem(question, questions)
        for name in [name for name in columns if name not in (*_SHARED, "dimension")]:
            cells = list(columns[name])
            header = stem if name == "label" else f"{stem}_{name}"
            header = name if name.startswith(VOTE) else header  # It names its question already.
            while header in own:  # Another question may be called arousal_predicted.
                header += "_"
            own[header] = [None if place is None else cells[place] for place in order]
    return {key: shared[key], **own, **shared}, list(dict.fromkeys(notes))


def first_columns(
    session: Session, new: Dataset | None, options: Mapping[str, Any]
) -> tuple[Columns, list[str]]:
    """The first question's own table, for annotation files, with a note that names the others."""
    first, *others = sorted(_exported(session, options), key=lambda each: _KINDS.index(each.kind))
    columns, notes = export_columns(session, first, next(iter(first.tables)), new, options)
    if names := dict.fromkeys(each.name for each in others if each.name != first.name):
        notes.append(
            f"Annotation files hold one question, and these have {first.name}. Export "
            f"{listing(names)} to another folder, with --target or by choosing its table."
        )
    return columns, notes


def _exported(session: Session, options: Mapping[str, Any]) -> list[Question]:
    questions = [each for each in session.questions.values() if is_in_use(session, each)]
    if options.get("per_recording"):
        questions = [each for each in questions if each.kind != "pairs"]
    if not questions:
        raise AlcurioError("The project has no answers to export.")
    return questions


def _stem(question: Question, questions: list[Question]) -> str:
    """Its name, with its kind where the name alone could mean something else."""
    taken = {each.name.casefold() for each in questions if each.kind == "ratings"}
    is_taken = question.kind != "ratings" and question.name.casefold() in taken
    return (
        f"{question.name}_{question.kind}"
        if is_taken or question.name in _SHARED
        else question.name
    )
