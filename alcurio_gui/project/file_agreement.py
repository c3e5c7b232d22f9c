"""The agreement in a file, whether it is a project or a table."""

import logging
from collections import defaultdict
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, get_args

from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.agreement import Agreement
from alcurio_gui.labelling.agreement import agreement as among_votes
from alcurio_gui.labelling.alpha import Level
from alcurio_gui.labelling.annotations import How, Skip, Value
from alcurio_gui.labelling.columns import DETAILS
from alcurio_gui.phrases import counted, listing
from alcurio_gui.project.project import Project
from alcurio_gui.project.project_file import is_project
from alcurio_gui.project.vote_sheet import AnswerColumns, VoteSheet
from alcurio_gui.readers.names import Role, words
from alcurio_gui.readers.roles import having
from alcurio_gui.readers.source import Source

_logger = logging.getLogger("alcurio_gui")


def agreement(
    path: str | Path,
    target: str = "",
    level: Level | None = None,
    on_notice: Callable[[str], None] = _logger.warning,
    **options: Any,
) -> Agreement:
    """How well the annotators of a project or a table agree. `options` are those of `load`."""
    path = Path(path).expanduser()
    if level and level not in get_args(Level):
        raise AlcurioError(f'The levels are {listing(get_args(Level))}, not "{level}".')
    if not path.is_file():
        raise AlcurioError(f"{path}: no such file.")
    if is_project(path):
        with Project.open(path, target, read_only=True, keep_sample=True) as project:
            return project.agreement(target, level)
    source = Source.from_settings({**options, "data": str(path)}, "agreement")
    found, notes = _table_agreement(source, target, level)
    for note in notes:
        on_notice(note)
    return found


def _table_agreement(
    source: Source, target: str = "", level: Level | None = None
) -> tuple[Agreement, list[str]]:
    """The agreement in a table, and notes. An annotator's second row for an item is a repeat."""
    table = VoteSheet(source)
    targets = table.targets()
    is_known = any(words(target) in f" {words(name)} " for name in (*targets, *table.headers))
    if not is_known:
        there = listing(filter(None, targets)) or listing(table.sheet.frame.columns)
        raise AlcurioError(f'{table.name} has no answers about "{target}". It has: {there}.')
    columns = _columns_to_compare(table, target)
    target = target or _target_of(table, columns)
    if not any(columns.values()) and "who" not in table.headers:
        raise AlcurioError(
            f"{table.name} does not say who gave each answer. It needs a column named annotator "
            "or rater, or a column for each annotator, as with --role NAME=vote."
        )
    are_numeric = level in ("ordinal", "interval") or table.are_ratings(columns)
    stem = f"{target}_" if f"{target.casefold()}_{DETAILS}" in table.headers else ""
    votes: dict[Hashable, dict[str, Value]] = defaultdict(dict)
    repeats: dict[Hashable, dict[str, Value]] = defaultdict(dict)
    keys, unsigned, again = table.item_keys(), 0, 0
    for said in table.answers(columns, are_numeric, stem):
        if said.how is How.SETTLED or said.value in tuple(Skip):
            continue
        key = keys[said.row]
        is_repeat = said.how is How.REPEATED or said.annotator in votes[key]
        unsigned += not said.annotator
        again += bool(said.annotator) and is_repeat and said.how is not How.REPEATED
        if said.annotator:
            (repeats if is_repeat else votes)[key].setdefault(said.annotator, said.value)
    notes = {
        f"left out {counted(unsigned, 'answer')} without an annotator.": unsigned,
        f"took {counted(again, 'later answer')} of one annotator to one item for repeats.": again,
    }
    result = among_votes(target, votes, repeats, level or ("ordinal" if are_numeric else "nominal"))
    return result, [*table.notes, *(f"{table.name}: {note}" for note in notes if notes[note])]


def _columns_to_compare(table: VoteSheet, target: str) -> AnswerColumns:
    if target:
        return table.columns(target)
    targets = table.targets()
    if not (having(table.guesses, Role.VOTE) or "who" in table.headers):
        # Without a rater's column, label_ana and label_ben are two people's.
        common = set.intersection(*(set(words(name).split()) for name in targets or [""]))
        return table.columns(min(common, default=next(iter(targets), "")))
    spare = table.without_role()
    if not (targets := targets or (spare if len(spare) == 1 else [])):
        there = listing(table.sheet.frame.columns)
        raise AlcurioError(f"Say with --target which column of {table.name} to compare: {there}.")
    if len(targets) > 1 and not table.headers.keys() >= {"verdict", "label"}:
        table.notes.append(f"{table.name} also has {listing(targets[1:])}. Choose with --target.")
    return table.columns(targets[0])


def _target_of(table: VoteSheet, columns: AnswerColumns) -> str:
    header, rater = next(iter(columns.items()))
    guess = table.guesses[header]
    if guess.role == Role.VOTE:
        return guess.name or "label"
    return (words(header).replace(words(rater), "").strip() if rater else header) or "label"
