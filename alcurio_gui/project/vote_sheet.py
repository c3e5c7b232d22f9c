"""A table's answers, kept apart by annotator. Reading it as a data set would pool them."""

import json
import re
from collections.abc import Collection, Hashable, Iterator
from datetime import datetime
from typing import NamedTuple

import polars as pl

from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.annotations import Document, How, Skip, Value
from alcurio_gui.labelling.columns import DETAILS
from alcurio_gui.labelling.ledger import folded
from alcurio_gui.phrases import listing
from alcurio_gui.readers.cells import MISSING, categories, texts
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.names import Role, by_name, promises_classes, words
from alcurio_gui.readers.numbers import Numbers, are_numbers
from alcurio_gui.readers.roles import having, id_columns
from alcurio_gui.readers.sheets import NO_FEATURES, open_sheet
from alcurio_gui.readers.source import Source

_POOLED = re.compile(r"\b(?:mean|avg|average|median|consensus|majority|final|gold|true|primary)\b")
_HOWS, _SKIPS = {how.value: how for how in How}, tuple(Skip)
_MOST_VALUES = 30  # in a column that is taken for one person's answers by its cells alone

AnswerColumns = dict[str, str]  # the headers that hold answers, each with its annotator or ""


class TableAnswer(NamedTuple):
    """One answer in a table."""

    row: int
    annotator: str  # "" if the table does not say
    value: Value  # a name, a number or a `Skip`
    how: How = How.IMPORTED
    time: str = ""
    note: str = ""
    review: str = ""  # not empty if it was given on a sound that has changed since


class VoteSheet:
    """A row may be one annotator's answer, or hold a column for each annotator."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.sheet, self.guesses = open_sheet(source.path, source, features=False)
        if first := self._unnamed_id():
            with_id = source.but(role=(*source.role, f"{first}=id"))
            self.sheet, self.guesses = open_sheet(source.path, with_id, features=False)
        self.name, self.notes = self.sheet.name, list(self.sheet.notes)
        self.headers = {header.casefold(): header for header in self.sheet.frame.columns}
        self.headers |= zip(["who"], having(self.guesses, Role.RATER), strict=False)

    def cells(self, name: str) -> list[str]:
        """A column's texts by its name in any case; all empty if there is no such column."""
        if (header := self.headers.get(name.casefold())) is None:
            return [""] * len(self.sheet.frame)
        return texts(self.sheet.frame[header]).fill_null("").to_list()

    def targets(self) -> list[str]:
        """The names of what was judged, those with a column for each annotator first."""
        voted = (self.guesses[header].name for header in having(self.guesses, Role.VOTE))
        return list(dict.fromkeys([*voted, *having(self.guesses, Role.LABEL, Role.RATING)]))

    def columns(self, target: str, *usual: str, role: Role = Role.LABEL) -> AnswerColumns:
        """Where the answers about a target are. `usual` are headers that any target may have."""
        guesses, plain = self.guesses, having(self.guesses, role)
        voted = {guesses[header].name for header in having(guesses, Role.VOTE)}
        chosen = [header for header in plain if guesses[header].chosen]
        named = [header for header in chosen if guesses[header].name == target.casefold()]
        if not chosen and (found := self.voted(target)):
            return found
        for name in (*named, *chosen, target):
            if name.casefold() in self.headers:
                return {self.headers[name.casefold()]: ""}
        if found := self._named_after(target):
            return found
        if len(voted) == 1 and (self._is_export or not self.headers.keys() & set(usual)):
            return self.voted(voted.pop())
        for name in (*usual, *(plain if len(plain) == 1 else ())):
            if name.casefold() in self.headers:
                return {self.headers[name.casefold()]: ""}
        if found := next((f for f in map(self._named_after, usual) if f), {}) or self._alike():
            return found
        if not plain:
            there = listing(self.sheet.frame.columns)
            raise AlcurioError(
                f"{self.name} has no {role}s in a column named {role}. It has: {there}."
            )
        choices = {f"{name}={role}": name for name in plain}
        raise NeedsChoice("role", f"Which column of {self.name} holds the {role}s?", choices)

    def voted(self, target: str) -> AnswerColumns:
        """The columns that are marked as single annotators' answers about a target."""
        guesses = {header: self.guesses[header] for header in having(self.guesses, Role.VOTE)}
        return {
            h: guess.rater for h, guess in guesses.items() if words(guess.name) == words(target)
        }

    def without_role(self) -> list[str]:
        """The headers of the columns for which no role was found."""
        return [h for h, guess in self.guesses.items() if guess.why in ("text", NO_FEATURES)]

    def are_ratings(self, columns: AnswerColumns) -> bool:
        """Whether the answers are numbers, under a name that does not promise classes."""
        guesses = [self.guesses[header] for header in columns]
        if any(
            g.role == Role.LABEL or (g.role == Role.VOTE and promises_classes(g.name))
            for g in guesses
        ):
            return False
        return all(are_numbers(self.sheet.frame[header]) for header in columns)

    def answers(
        self,
        columns: AnswerColumns,
        are_numeric: bool,
        stem: str = "",
        classes: Collection[str] = (),
    ) -> list[TableAnswer]:
        """Row by row. In an export of several questions, each one's headers start with a `stem`.

        The names of `classes` are taken as they stand, even one such as NA or 1.0.
        """
        values = self._values(columns, are_numeric, classes)
        details = self.cells(stem + DETAILS)
        more = (self.cells(stem + name) for name in ("verdict", "how", "when", "note", "review"))
        people = categories(pl.Series(self.cells(f"{stem}who"), dtype=pl.String))[0].fill_null("")
        if is_wide := any(columns.values()):
            # An export's own label stands alone where no annotator has given it, as the data's do.
            header = self.headers.get(stem[:-1].casefold() or "label") if self._is_export else None
            lone = self._values({header: ""}, are_numeric, classes)[""] if header else []
        found: list[TableAnswer] = []
        for row, (who, verdict, how, time, note, review) in enumerate(
            zip(people, *more, strict=True)
        ):
            origin = _HOWS.get(how, How.IMPORTED)
            like = TableAnswer(row, who, "", origin, _time(time), note, review)
            given = {name: v for name, cells in values.items() if (v := cells[row]) is not None}
            if details[row]:
                found += self._detailed(like, details[row], given)
            elif is_wide and given:
                found += [TableAnswer(row, name, value, note=note) for name, value in given.items()]
            elif verdict in _SKIPS:
                found.append(like._replace(value=Skip(verdict)))
            elif (value := (lone[row] if lone else None) if is_wide else given.get("")) is not None:
                found.append(like._replace(value=value))
            elif self.sheet.is_own and note in _SKIPS:  # as annotation files have them
                found.append(like._replace(value=Skip(note), note=""))
        return found

    def item_keys(self) -> list[Hashable]:
        """What tells each row's item from the others."""
        frame, places = self.sheet.frame, having(self.guesses, Role.FILE, Role.START, Role.CHANNEL)
        ids = id_columns(self.guesses)
        if having(self.guesses, Role.FILE) and (not ids or frame.n_unique(ids) == len(frame)):
            # An id that differs in every row of several raters' answers is the answer's own.
            ids = places if having(self.guesses, Role.RATER) or not ids else ids
        if not ids:
            return list(range(len(frame)))
        return list(zip(*(texts(frame[header]).to_list() for header in ids), strict=True))

    @property
    def _is_export(self) -> bool:
        return any(header.endswith("verdict") for header in self.headers)

    def _unnamed_id(self) -> str:
        """The first column, if no other names the items and its texts plainly do."""
        first, frame = next(iter(self.guesses)), self.sheet.frame
        if having(self.guesses, Role.ID, Role.FILE) or self.guesses[first].why != "text":
            return ""
        raters = [header for header in self.guesses if by_name(header).role == Role.RATER]
        is_pairs = first.casefold() == "a"
        return first if frame.n_unique([first, *raters]) == len(frame) and not is_pairs else ""

    def _values(
        self, columns: AnswerColumns, are_numeric: bool, classes: Collection[str]
    ) -> dict[str, list[Value | None]]:
        """Each annotator's cells, with one spelling for each class across the columns."""
        cells = [self.sheet.frame[header] for header in columns]
        if are_numeric:
            numbers = Numbers(self.sheet, cells, self.source.decimal)
            read = [_ratings(numbers, each) for each in cells]
        else:
            written, height = pl.concat(map(texts, cells)), len(cells[0])
            is_class = written.is_in(list(classes)).fill_null(False)
            names = written.zip_with(is_class, categories(written)[0]).to_list()
            read = [names[k * height : (k + 1) * height] for k in range(len(cells))]
        return dict(zip(columns.values(), read, strict=True))

    def _detailed(
        self, like: TableAnswer, text: str, given: dict[str, Value]
    ) -> Iterator[TableAnswer]:
        """An export's row. Where a vote's own cell has been edited since, the cell holds."""
        try:
            listed = [
                like._replace(
                    annotator=each["who"],
                    value=_listed_value(each),
                    how=How(each["how"]),
                    time=_time(each["when"]),
                    note=each.get("note", ""),
                    review=each.get("review", ""),
                )
                for each in json.loads(text)
            ]
        except (ValueError, TypeError, KeyError):
            raise AlcurioError(
                f"{self.sheet.place(like.row)}: column {DETAILS} is not as Alcurio wrote it. "
                "Empty the cell, or remove the column."
            ) from None
        left = {folded(name): (name, value) for name, value in given.items() if name}
        for each in listed:
            is_vote = each.how not in (How.REPEATED, How.SETTLED)
            is_blank = isinstance(each.value, Skip) or str(each.value).casefold() in MISSING
            has_cell = is_vote and not is_blank
            if is_vote and (cell := left.pop(folded(each.annotator), None)):
                yield each._replace(value=cell[1])
            elif not has_cell or "" in given:
                yield each
        yield from (TableAnswer(like.row, name, value) for name, value in left.values())

    def _named_after(self, target: str) -> AnswerColumns:
        """Such as arousal_ana and arousal_ben."""
        found, name = {}, words(target)
        for header in having(self.guesses, Role.LABEL, Role.RATING):
            rest = words(header).removeprefix(f"{name} ").removesuffix(f" {name}")
            if name and rest != words(header) and not _POOLED.search(rest):
                found[header] = rest
        return self._noted(found)

    def _alike(self) -> AnswerColumns:
        """Columns that are named after people, if the table has no others and they share values."""
        spare = [
            header for header in self.without_role() if header.casefold() not in ("note", "notes")
        ]
        sets = [set(texts(self.sheet.frame[h]).drop_nulls().str.to_lowercase()) for h in spare]
        are_alike = sets and len(set.union(*sets)) <= _MOST_VALUES and set.intersection(*sets)
        is_bare = not having(self.guesses, Role.LABEL, Role.RATING, Role.VOTE, Role.RATER)
        return self._noted({header: header for header in spare if are_alike and is_bare})

    def _noted(self, columns: AnswerColumns) -> AnswerColumns:
        if len(columns) < 2:
            return {}
        self.notes.append(f"{self.name}: took {listing(columns)} for one annotator's answers each.")
        return columns


def _ratings(numbers: Numbers, cells: pl.Series) -> list[Value | None]:
    """A column of ratings, in which "unsure" and "unusable" may stand too."""
    if cells.dtype != pl.String:
        return numbers.ratings(cells).fill_nan(None).to_list()
    said = texts(cells).str.to_lowercase()
    is_skip = said.is_in([skip.value for skip in Skip]).fill_null(False)
    values = numbers.ratings(cells.set(is_skip, None)).fill_nan(None)
    return [Skip(s) if skip else v for s, skip, v in zip(said, is_skip, values, strict=True)]


def _listed_value(entry: Document) -> Value:
    """An entry with a verdict is a class, even if that is named unsure."""
    value: Value = entry["value"]
    return Skip(str(value)) if value in _SKIPS and "verdict" not in entry else value


def _time(text: str) -> str:
    """The text if it is a time in ISO form, or else ""."""
    try:
        return text if text and datetime.fromisoformat(text) else ""
    except ValueError:
        return ""
