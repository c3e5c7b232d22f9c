"""Taking over answers from a table, which may be one of Alcurio's own exports."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

import polars as pl

from alcurio_gui.data.dataset import MIXED, Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.annotations import Annotation, How, Items, Skip
from alcurio_gui.labelling.question import Question, question_kinds
from alcurio_gui.labelling.session import Session
from alcurio_gui.phrases import counted, listing
from alcurio_gui.readers.cells import MISSING, texts
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.columns import as_table, open_sheet
from alcurio_gui.readers.formats.sheet import Sheet
from alcurio_gui.readers.joining import pairing
from alcurio_gui.readers.names import Guess, Role
from alcurio_gui.readers.roles import having, id_columns
from alcurio_gui.readers.source import Source
from alcurio_gui.readers.table import Table


class Imported(NamedTuple):
    added: int
    same: int  # answers that were there already
    differing: int  # answers that were left out, since the item keeps another
    unmatched: tuple[str, ...]  # the answered rows that name no single item

    def __str__(self) -> str:
        remarks = {
            f"{self.same:,} were there already.": self.same,
            f"Kept {counted(self.differing, 'differing answer')}.": self.differing,
            f"No item matches {listing(self.unmatched, most=3)}.": self.unmatched,
        }
        return " ".join(
            [f"Imported {counted(self.added, 'answer')}.", *filter(remarks.get, remarks)]
        )


def import_answers(
    session: Session, question: Question, source: Source
) -> tuple[Imported, list[str]]:
    """Import all of a table's answers or none, and give the reader's notes. None is replaced."""
    sheet, guesses = open_sheet(source.path, source, features=False)
    headers = {header.casefold(): header for header in sheet.frame.columns}
    headers |= zip(["who"], having(guesses, Role.RATER), strict=False)
    for other in question_kinds().values():  # A table of pairs says so by its columns.
        if len(other.item_columns) > 1 and headers.keys() >= {
            *other.item_columns,
            other.value_column,
        }:
            named = sheet.frame[headers["dimension"]][0] if "dimension" in headers else ""
            question = session.turn_to(other.kind, str(named))

    def cells(header: str) -> list[str]:
        if header not in sheet.frame:
            return [""] * len(sheet.frame)
        return texts(sheet.frame[header]).fill_null("").to_list()

    sides = [
        cells(headers[name]) for name in question.item_columns if len(question.item_columns) > 1
    ]
    names, ids = (
        (sides[0], list(zip(*sides, strict=True)))
        if sides
        else _match(sheet, guesses, source, session.dataset)
    )
    more = [
        cells(headers.get(name, "")) for name in ("verdict", "how", "who", "when", "note", "review")
    ]
    found: dict[tuple[Items, str], Annotation] = {}
    unmatched, unknown = [], set()
    for header, rater in _answer_columns(sheet, guesses, question).items():
        for name, items, said, verdict, how, who, time, note, review in zip(
            names, ids, cells(header), *more, strict=True
        ):
            try:
                value = verdict if verdict in tuple(Skip) else question.read(said)
            except AlcurioError:
                unknown |= set() if said.casefold() in MISSING else {said}
                continue
            if not all(id in session.dataset.rows for id in items):
                unmatched.append(name)
                continue
            origin = How(how) if how in tuple(How) and how != How.DATA else How.IMPORTED
            annotation = Annotation(
                question.key, items, value, origin, rater or who, note, _time(time), review
            )
            if found.setdefault((items, rater or who), annotation).value != value:
                raise AlcurioError(
                    f"{sheet.name} has two answers for {name}. Nothing was imported."
                )
    if unknown:
        raise AlcurioError(
            f"{sheet.name} has labels that are not among the classes: {listing(sorted(unknown))}. "
            "Add those classes, or correct the table. Nothing was imported."
        )
    if not found:
        like = f": its ids look like {unmatched[0]}" if unmatched else ""
        raise AlcurioError(
            f"No answered row of {sheet.name} matches an item{like}. "
            "Where a file has several items, add the column start."
        )
    answers, fresh, same = session.answers[question.key], [], 0
    for (items, who), annotation in found.items():
        votes = answers.votes.get(tuple(sorted(items)), {})
        earlier = votes.get(who) if who else answers.get(items)
        if earlier and earlier.how is not How.DATA:
            same += earlier.value == annotation.value
        else:
            fresh.append(annotation)
    if fresh:
        session.record(counted(len(fresh), "imported answer"), fresh)
    return Imported(len(fresh), same, len(found) - len(fresh) - same, tuple(unmatched)), sheet.notes


def ids_of(theirs: Dataset | Table, ours: Dataset) -> list[str]:
    """Our id for each of their items, or "" where one matches no single item of ours."""
    table, items = _as_table(theirs) if isinstance(theirs, Dataset) else theirs, _as_table(ours)
    return items.frame["id"].gather(pairing(table, items)).fill_null("").to_list()


def _as_table(dataset: Dataset) -> Table:
    ids = pl.Series(dataset.ids.tolist(), dtype=pl.String)
    items = pl.DataFrame({"id": ids, "key:id": ids})
    if audio := dataset.audio:
        files = pl.Series(audio.files.tolist(), dtype=pl.String)
        items = items.with_columns(file=files, start=audio.starts)
        if (audio.channels != MIXED).any():
            items = items.with_columns(channel=audio.channels)
    return Table(dataset.name, items)


def _match(
    sheet: Sheet, guesses: dict[str, Guess], source: Source, dataset: Dataset
) -> tuple[list[str], list[tuple[str, ...]]]:
    """How each row names its item, and that item's id. Several rows may name the same one."""
    if not (id_columns(guesses) or having(guesses, Role.FILE)):
        raise AlcurioError(
            f"{sheet.name} needs a column named id or file, to say which item is which."
        )
    named = {*id_columns(guesses), *having(guesses, Role.FILE, Role.START, Role.CHANNEL)}
    keys = {header: guess for header, guess in guesses.items() if header in named}
    rows = sheet.frame.select(pl.struct(*keys)).to_series()
    distinct = replace(sheet, frame=sheet.frame[list(keys)]).only(rows.is_first_distinct())
    table = as_table(distinct, keys, source.decimal)
    places = {row: place for place, row in enumerate(distinct.frame.rows())}
    order = [places[row] for row in sheet.frame[list(keys)].rows()]
    names, ids = table.frame["id"].to_list(), ids_of(table, dataset)
    return [names[place] for place in order], [(ids[place],) for place in order]


def _answer_columns(sheet: Sheet, guesses: dict[str, Guess], question: Question) -> dict[str, str]:
    """The columns that hold the answers, each with its annotator if it has one of its own."""
    labels = having(guesses, Role.LABEL)
    chosen = [header for header in labels if guesses[header].chosen]
    for name in (*chosen, question.name, question.value_column, *labels[: len(labels) == 1]):
        if found := [
            header for header in sheet.frame.columns if header.casefold() == name.casefold()
        ]:
            return {found[0]: ""}
    if votes := having(guesses, Role.VOTE):
        return {header: guesses[header].rater for header in votes}
    if not labels:
        there = listing(sheet.frame.columns)
        raise AlcurioError(f"{sheet.name} has no labels in a column named label. It has: {there}.")
    choices = {f"{name}=label": name for name in labels}
    raise NeedsChoice("role", f"Which column of {sheet.name} holds the labels?", choices)


def _time(text: str) -> str:
    with suppress(ValueError):
        datetime.fromisoformat(text)
        return text
    return ""
