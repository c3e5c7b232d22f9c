"""Taking over answers from a table, which may be one of Alcurio's own exports."""

from dataclasses import replace
from typing import NamedTuple

import polars as pl

from alcurio_gui.data.dataset import MIXED, Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.annotations import Annotation, How, Items, Skip
from alcurio_gui.labelling.answers import key_of
from alcurio_gui.labelling.kinds.classes import Classes
from alcurio_gui.labelling.ledger import folded
from alcurio_gui.labelling.question import Question, question_kinds
from alcurio_gui.labelling.session import Session
from alcurio_gui.phrases import counted, listing
from alcurio_gui.project.vote_sheet import TableAnswer, VoteSheet
from alcurio_gui.readers.columns import as_table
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
    if source.minus_one == "auto" and any(each.said == "-1" for each in question.options):
        source = source.but(minus_one="class")  # It is an answer here, not a mark for none.
    table = VoteSheet(source)
    if table.headers.keys() >= {"score", "deviation", "rank", "dimension"}:
        raise AlcurioError(
            f"{table.name} has a model's scores, which are nobody's answers. Export the table "
            "pairs or ratings, and import that. Nothing was imported."
        )
    found: list[Annotation] = []
    unmatched: dict[int, str] = {}
    stems = _questions_in(table, session, question)
    names, ids = _items(table, next(iter(stems.values())), session.dataset)
    for stem, each in stems.items():
        said = _said(table, each, stem)
        matched = {s.row for s in said if all(id in session.dataset.rows for id in ids[s.row])}
        unmatched |= {s.row: names[s.row] for s in said if s.row not in matched}
        found += _annotations(table, each, [s for s in said if s.row in matched], names, ids)
    if not found:
        like = f": its ids look like {next(iter(unmatched.values()))}" if unmatched else ""
        raise AlcurioError(
            f"No answered row of {table.name} matches an item{like}. "
            "Where a file has several items, add the column start."
        )
    for each in stems.values():
        session.define(each)
    fresh, same = [], 0
    for annotation in found:
        if earlier := _earlier(session, annotation):
            same += _agree(session.questions[annotation.question], earlier, annotation)
        else:
            is_data = annotation.how is How.DATA
            fresh.append(annotation._replace(how=How.IMPORTED) if is_data else annotation)
    if fresh:
        if len({each.annotator for each in fresh}) > 1:  # Of tied votes, the latest stands.
            fresh.sort(key=lambda each: each.time)
        session.record(counted(len(fresh), "imported answer"), fresh)
    differing = len(found) - len(fresh) - same
    return Imported(len(fresh), same, differing, tuple(unmatched.values())), table.notes


def _questions_in(table: VoteSheet, session: Session, usual: Question) -> dict[str, Question]:
    """The questions that a table answers, each by the stem that its headers have.

    Pairs are known by their columns, and Alcurio's own exports name their questions. Classes that
    the project does not ask for are yet to be defined.
    """
    dimension = table.cells("dimension")[0]
    for each in question_kinds().values():
        headers = {*each.item_columns, each.value_column}
        if len(each.item_columns) > 1 and table.headers.keys() >= headers:
            return {"": session.turn_to(each.kind, dimension)}
    stems = [h.removesuffix("verdict") for h in table.headers if h.endswith("_verdict")]
    wanted = {stem: (stem[:-1].removesuffix("_classes"), "") for stem in stems}
    if "verdict" in table.headers:
        wanted = {"": (dimension, "ratings")} if dimension else {}
        usual = session.question("classes") or usual if "rule" in table.headers else usual
    found = {}
    for stem, (name, kind) in wanted.items():
        kind = kind or ("classes" if f"{stem}rule" in table.headers else "ratings")
        question = session.question(kind, name=name)
        if not question and kind == "ratings":
            raise AlcurioError(
                f"{table.name} has ratings of {name}, but does not say on which scale. Start that "
                f"rating first: set Ask for to a rating in Label, or call rate({name!r}, "
                "scale=(LOW, HIGH)). Then import again. Nothing was imported."
            )
        found[stem] = question or _exported_classes(table, name, stem)
    return found or {"": usual}


def _exported_classes(table: VoteSheet, name: str, stem: str) -> Classes:
    """A question with the classes that have a probability in an export, or else a label."""
    headers = (header for header in table.sheet.frame.columns if header.startswith(f"{stem}p_"))
    names = [*(header.removeprefix(f"{stem}p_") for header in headers), *table.cells(stem[:-1])]
    return Classes(name).renamed([("", each) for each in dict.fromkeys(names) if each])


def _items(table: VoteSheet, question: Question, dataset: Dataset) -> tuple[list[str], list[Items]]:
    """How each row names what it is about, and the ids of those items."""
    if len(question.item_columns) == 1:
        return _match(table.sheet, table.guesses, table.source, dataset)
    sides = [table.cells(name) for name in question.item_columns]
    return sides[0], list(zip(*sides, strict=True))


def _said(table: VoteSheet, question: Question, stem: str) -> list[TableAnswer]:
    """The table's answers to a question, each with the value to store."""
    if len(question.item_columns) > 1:
        columns = {table.headers[question.value_column]: ""}
    elif stem:
        columns = table.voted(question.name) or {table.headers[stem[:-1]]: ""}
    elif question.is_ordered:
        columns = table.columns(question.name, "rating", "label", "score", role=Role.RATING)
    else:
        columns = table.columns(question.name, question.value_column)
    found, unknown = [], set()
    offered = [option.said for option in question.options]
    for each in table.answers(columns, question.is_ordered, stem, offered):
        try:
            value = each.value.value if isinstance(each.value, Skip) else question.read(each.value)
        except AlcurioError as error:
            if (value := str(each.value).casefold()) not in tuple(Skip):
                unknown.add(str(each.value))
                if question.kind != "classes":
                    place = table.sheet.place(each.row)
                    raise AlcurioError(f"{place}: {error} Nothing was imported.") from None
        found.append(each._replace(value=value))
    if unknown:
        raise AlcurioError(
            f"{table.name} has labels that are not among the classes: {listing(sorted(unknown))}. "
            "Add those classes, or correct the table. Nothing was imported."
        )
    return found


def _annotations(
    table: VoteSheet,
    question: Question,
    said: list[TableAnswer],
    names: list[str],
    ids: list[Items],
) -> list[Annotation]:
    """A named annotator's second row for an item is a repeat. Other contradictions are refused."""
    found: dict[tuple[Items, str, str], Annotation] = {}
    repeats = 0
    for row, who, value, how, time, note, review in said:
        each = Annotation(question.key, ids[row], value, how, who, note, time, review)
        key = key_of(each.items), folded(who)
        if who and each.role == "vote" and (*key, each.role) in found:
            each, repeats = each._replace(how=How.REPEATED), repeats + 1
        if not _agree(question, found.setdefault((*key, each.role), each), each):
            count = "three" if each.how is How.REPEATED else "two"
            raise AlcurioError(
                f"{table.name} has {count} answers for {names[row]}. Nothing was imported."
            )
    if repeats:
        later = counted(repeats, "later answer")
        table.notes.append(f"{table.name}: took {later} of one annotator to one item for repeats.")
    return list(found.values())


def _earlier(session: Session, new: Annotation) -> Annotation | None:
    """The answer that stands where an imported one would: its annotator's, or else anyone's.

    The data's own label gives way, unless an export only repeats it.
    """
    answers, name = session.answers[new.question], folded(new.annotator)
    if not name:
        final = answers.get(new.items)
        if not final or final.how is not How.DATA:
            return final
        is_repeated = new.how is How.DATA and _agree(session.questions[new.question], final, new)
        return final if is_repeated else None
    about = (each for each in answers.about(new.items) if each.role == new.role)
    return next((each for each in about if folded(each.annotator) == name), None)


def _agree(question: Question, first: Annotation, second: Annotation) -> bool:
    a, b = question.meaning(first), question.meaning(second)
    return a == b if isinstance(a, str) or isinstance(b, str) else abs(a - b) < 1e-4  # as exported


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
