"""Cells as text."""

import re
import unicodedata
from collections import defaultdict

import polars as pl

# "None" is not among them: for a class, it is an answer.
MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "?"})

_PADDING = " \t\r\n\0\xa0\u200b\u202f\u3000\ufeff"
# A spreadsheet runs text that starts like this, unless an apostrophe comes first.
_FORMULA = r"'*[=+\-@\t\r]"
_GUARDED = re.compile(f"^'({_FORMULA})")
# Beside a blank, pandas writes 2 as 2.0, and NumPy always as 2.000e+00.
_WHOLE = re.compile(r"^(-?\d+)[.,]0+(?:e\+00)?$")


def guarded(texts: pl.Series) -> pl.Series:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    is_number = texts.cast(pl.Float64, strict=False).is_finite().fill_null(False)
    return texts.zip_with(is_number, texts.str.replace(f"^({_FORMULA})", "'$1"))


def plain(text: str) -> str:
    """One name without padding or guard, its accents composed."""
    text = text.strip(_PADDING)
    return unicodedata.normalize("NFC", text[1:] if _GUARDED.match(text) else text)


def texts(cells: pl.Series) -> pl.Series:
    """A column as text without padding or guards, null where empty."""
    if cells.dtype.is_float():
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    cells = cells.cast(pl.String).str.strip_chars(_PADDING)
    if cells.str.starts_with("'").any():
        cells = cells.str.replace(_GUARDED.pattern, "$1")
    return cells.replace("", None) if cells.min() == "" else cells


def categories(cells: pl.Series) -> tuple[pl.Series, list[str]]:
    """A column of names with one spelling for each, and the other spellings that were found."""
    cells = cells if cells.dtype == pl.String else texts(cells)
    found = cells.unique().drop_nulls().to_list()
    meant = {cell: _WHOLE.sub(r"\1", plain(cell)) for cell in found}
    spellings = defaultdict(list)
    for cell, name in meant.items():
        spellings[unicodedata.normalize("NFKC", name).casefold().rstrip(".")].append(cell)
    changes: dict[str, str | None] = {}
    variants = set()
    for folded, group in spellings.items():
        usual = group[0] if len(group) == 1 else max(sorted(group), key=lambda c: cells.eq(c).sum())
        kept = None if folded in MISSING else meant[usual]
        for cell in group:
            if cell != kept:
                changes[cell] = kept
            if kept and meant[cell] != kept:
                variants.add(f'"{meant[cell]}" as "{kept}"')
    return cells.replace(changes) if changes else cells, sorted(variants)
