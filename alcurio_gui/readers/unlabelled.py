"""The marks that corpora and programs write for "no label" and "no rating"."""

from dataclasses import replace

import polars as pl

from alcurio_gui.phrases import counted, listing
from alcurio_gui.readers.cells import categories, texts
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.formats.sheet import Sheet
from alcurio_gui.readers.names import Guess, Role, promises_classes
from alcurio_gui.readers.numbers import are_numbers
from alcurio_gui.readers.roles import having

_WORDS = ("xxx", "unlabelled", "unlabeled")  # xxx is IEMOCAP's, where its raters did not agree
_FAR_NUMBERS = (-99, -100, -999, -9999)
_MEANINGS = {"unlabelled": "the item has no label", "class": "a class, such as negative"}


def without_marks(sheet: Sheet, guesses: dict[str, Guess], minus_one: str) -> Sheet:
    """The sheet with such marks emptied, in every column of labels or ratings."""
    prefixes = (header.removesuffix("verdict") for header in guesses if header.endswith("verdict"))
    if sheet.is_own or any(f"{prefix}how" in guesses for prefix in prefixes):
        return sheet  # Alcurio's own exports leave such a cell empty.
    emptied = []
    notes: list[str] = []
    for header in having(guesses, Role.LABEL, Role.RATING, Role.VOTE):
        guess, cells = guesses[header], sheet.frame[header]
        is_voted_rating = (
            guess.role == Role.VOTE and not promises_classes(guess.name) and are_numbers(cells)
        )
        if guess.role == Role.RATING or is_voted_rating:
            marks, meaning = _among_ratings(cells, minus_one), "unrated"
        else:
            marks, meaning = _among_labels(sheet, guesses, cells, minus_one, notes), "unlabelled"
        if marks is not None and marks.any():
            found = listing(texts(cells.filter(marks)).unique().sort())
            rows = counted(int(marks.sum()), "row")
            notes.append(f"{sheet.name}: {found} in column {header} means {meaning} ({rows}).")
            emptied.append(cells.set(marks.fill_null(False), None))
    frame = sheet.frame.with_columns(emptied) if emptied else sheet.frame
    return replace(sheet, frame=frame, notes=[*sheet.notes, *notes])


def _among_ratings(cells: pl.Series, minus_one: str) -> pl.Series | None:
    """The rows of a mark that is the only negative number, on a scale that plainly has none."""
    values = cells if cells.dtype.is_numeric() else texts(cells).str.replace(",", ".")
    values = values.cast(pl.Float64, strict=False).fill_nan(None)
    if (mark := values.min()) not in (-1, *_FAR_NUMBERS):
        return None
    others = values.filter(values != mark).unique().sort()
    if others.is_empty() or (mark == -1 and minus_one == "class"):
        return None
    if mark != -1:
        return values == mark if others[0] > -10 else None
    from_one = others[0] >= 1 and len(others) >= 3
    return values == mark if from_one or (others[0] >= 0 and len(others) >= 10) else None


def _among_labels(
    sheet: Sheet, guesses: dict[str, Guess], cells: pl.Series, minus_one: str, notes: list[str]
) -> pl.Series | None:
    names = set(categories(cells.unique())[0].drop_nulls())
    negative = {name for name in names if name[0] == "-" and name[1:].isdecimal()}
    marks = {name for name in names if name.lower() in _WORDS}
    if len(negative) == 1 and int(min(negative)) in _FAR_NUMBERS:
        marks |= negative
    if "-1" in names and minus_one != "class":
        others = names - marks - {"-1"}
        if minus_one == "unlabelled":
            marks.add("-1")
        elif others == {"0", "1"}:
            if _is_third_class(sheet, guesses, cells):
                advice = "If it means unlabelled, add --minus-one unlabelled."
                notes.append(f"{sheet.name}: -1 in column {cells.name} is a class. {advice}")
            else:
                marks.add("-1")
        elif negative == {"-1"} and others not in ({"0"}, {"1"}, {"+1"}, {"0", "+1"}):
            marks.add("-1")
    if not marks:
        return None
    return categories(cells)[0].str.to_lowercase().is_in([mark.lower() for mark in marks])


def _is_third_class(sheet: Sheet, guesses: dict[str, Guess], cells: pl.Series) -> bool:
    """Whether -1, 0 and 1 are negative, neutral and positive, or two classes and the unlabelled.

    A class is spread among the others, or sorted as they are. The unlabelled are the end of a
    table that is otherwise mixed, or one whole side of its split.
    """
    names = categories(cells)[0]
    is_mark = names.eq_missing("-1")
    if is_mark.sum() < 5:
        return True
    for header in having(guesses, Role.SPLIT):
        sides = sheet.frame[header]
        if set(sides.filter(is_mark).unique()).isdisjoint(sides.filter(~is_mark).unique()):
            return False
    is_sorted = len(names.filter(~is_mark).drop_nulls().rle()) <= 2
    if len(is_mark.rle()) == 2 and not is_sorted:
        return False
    if 2 * is_mark.sum() > names.count():
        question = f"Most of column {cells.name} in {sheet.name} is -1. What does it stand for?"
        raise NeedsChoice("minus_one", question, _MEANINGS)
    return True
