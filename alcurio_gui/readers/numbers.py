"""Cells as numbers, however their writer's country spells them."""

import re
from collections.abc import Iterable

import polars as pl

from alcurio_gui.errors import AlcurioError
from alcurio_gui.readers.cells import MISSING, texts
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.formats.sheet import SURELY_COMMA, Sheet

_NO_NUMBER = [*MISSING, "none", "nat", "-", "–", "—", ".", "--undefined--"]  # The last is Praat's.
_NO_NUMBER += ["#div/0!", "#null!", "#num!", "#value!", "#ref!", "#name?"]  # spreadsheets' errors
_THOUSANDS = r"^[-+]?[1-9]\d{{0,2}}(?:[{}]\d{{3}})+{}$"
_ANCHOR = r"^([-+]?\d+) *[-–:=] *\p{L}.*$"  # a step of a rating scale, such as "9 - Most"
_SECONDS = r"(?<seconds>\d+(?:[.,]\d+)?)"
_TIMES = (
    rf"^(?:(?<days>\d+) days?,? )?(?:(?<hours>\d+):)?(?<minutes>\d+):{_SECONDS}$",  # also pandas'
    # A spreadsheet keeps a time as a moment of its calendar's first day.
    rf"^(?:1899-12-3[01]|190[04]-01-01) (?<hours>\d+):(?<minutes>\d+):{_SECONDS}$",
    rf"^P(?:(?<days>\d+)D)?T(?:(?<hours>\d+)H)?(?:(?<minutes>\d+)M)?(?:{_SECONDS}S)?$",  # ISO 8601
    rf"^(?:(?<days>\d+) days?|{_SECONDS} ?s(?:ec)?|(?<milliseconds>\d+(?:[.,]\d+)?) ?ms)$",
)
_LENGTHS = {"days": 86_400, "hours": 3_600, "minutes": 60, "seconds": 1, "milliseconds": 0.001}
# Wider than what can be read, so that "(12)" or "5%" is refused by name and not taken for text.
_MEANT_AS_NUMBER = (
    r"(?i)^[-+−–(]? ?(?:inf|(?:\d{1,3}(?:[.,'\s]\d{3})+|\d+)(?:[.,]\d*)?|[.,]\d+)"
    r"(?:e[-+−]?\d+)? ?[-)%]?$"
)


def number_texts(cells: pl.Series) -> pl.Series:
    """A column's texts, null where they stand for a missing number."""
    cells = texts(cells)
    return cells.set(cells.str.to_lowercase().is_in(_NO_NUMBER).fill_null(False), None)


def are_numbers(cells: pl.Series, also: str = _ANCHOR) -> bool:
    """Whether at least half of a column's values are meant as numbers."""
    if cells.dtype.is_numeric():
        return True
    sample = number_texts(cells.drop_nulls().head(1_000)).drop_nulls()
    numbers = sample.str.contains(_MEANT_AS_NUMBER) | sample.str.contains(also)
    return 2 * numbers.sum() >= len(sample)


def are_times(cells: pl.Series) -> bool:
    return are_numbers(cells, also=re.sub(r"\?<\w+>", "", "|".join(_TIMES)))


class Numbers:
    """Reads the columns of numbers in one sheet, which share a decimal mark."""

    def __init__(self, sheet: Sheet, columns: Iterable[pl.Series], decimal: str) -> None:
        self._sheet = sheet
        self._declared = decimal != "auto"
        self._comma = decimal == "comma" if self._declared else _mostly_commas(columns)

    def read(self, cells: pl.Series) -> pl.Series:
        """Floats, null where missing. Any other text is refused."""
        if cells.dtype.is_numeric():
            return cells if cells.dtype == pl.Float64 else cells.cast(pl.Float64)
        values = self._cast(cells)
        if values.null_count() == cells.null_count():
            return values
        cells = number_texts(cells)
        values = self._cast(self._ungrouped(cells.str.replace_many(["−", "–"], ["-"])))
        if len(bad := (values.is_null() & cells.is_not_null()).arg_true()):
            raise self._refusal(cells, bad[0])
        return values

    def ratings(self, cells: pl.Series) -> pl.Series:
        """The same, but "9 - Most" is 9 and an infinite rating is missing."""
        if cells.dtype == pl.String:
            cells = cells.str.replace(_ANCHOR, "$1")
        values = self.read(cells)
        return values if values.is_finite().all() else values.set(~values.is_finite(), None)

    def seconds(self, cells: pl.Series) -> pl.Series:
        """Times, written in seconds, with a unit, or as on a clock: 0 days 01:02:03.5."""
        if cells.dtype != pl.String:
            return self.ratings(cells)
        clock = pl.repeat(None, len(cells), dtype=pl.Float64, eager=True)
        for pattern in _TIMES:
            parts = texts(cells).str.extract_groups(pattern).struct.unnest()
            lengths = [
                p.str.replace(",", ".").cast(float, strict=False) * _LENGTHS[p.name] for p in parts
            ]
            found = pl.when(texts(cells).str.contains(pattern)).then(pl.sum_horizontal(lengths))
            clock = clock.fill_null(pl.select(found).to_series())
        return self.ratings(cells.set(clock.is_not_null(), None)).fill_null(clock)

    def _cast(self, cells: pl.Series) -> pl.Series:
        if self._comma:
            cells = cells.str.replace_many([",", "."], [".", ","])
        return cells.cast(pl.Float64, strict=False)

    def _ungrouped(self, cells: pl.Series) -> pl.Series:
        """Without thousands separators. In a bare 1,234 it takes the user's word to remove one."""
        mark, other = ",." if self._comma else ".,"
        decimals = rf"(?:[{mark}]\d+)"
        spaced = _THOUSANDS.format(r"\s'", f"{decimals}?")
        marked = _THOUSANDS.format(other, f"{decimals}?" if self._declared else decimals)
        grouped = cells.str.contains(f"{spaced}|{marked}").fill_null(False)
        return cells.str.replace_all(rf"[\s'{other}]", "").zip_with(grouped, cells)

    def _refusal(self, cells: pl.Series, row: int) -> AlcurioError:
        cell = cells[row]
        what = f'{self._sheet.place(row)}: "{cell[:40]}" in column {cells.name}'
        if re.match(_THOUSANDS.format(".,", ""), cell) and not self._declared:
            marks = {"point": "1,234 is over a thousand", "comma": "1.234 is over a thousand"}
            return NeedsChoice(
                "decimal", f"{what} can be read two ways. Which is the decimal mark?", marks
            )
        if re.fullmatch(r"[-+]?\d*[.,]\d+", cell):
            mark = "comma" if self._comma else "point"
            return AlcurioError(
                f"{what} lacks the table's decimal {mark}. Use one mark throughout."
            )
        advice = "Correct it, empty it, or give the column the role ignore."
        return AlcurioError(f"{what} is not a number. {advice}")


def _mostly_commas(columns: Iterable[pl.Series]) -> bool:
    """Whether the columns' decimal mark is a comma."""
    if not (samples := [cells.head(1_000) for cells in columns if cells.dtype == pl.String]):
        return False
    cells = pl.concat(samples)
    return cells.str.contains(SURELY_COMMA).sum() > cells.str.contains(r"^[^,]*\.[^,]*$").sum() / 2
