"""A table's cells, before their columns have roles."""

import operator
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from alcurio_gui.arrays import Ints
from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import listing
from alcurio_gui.readers.cells import plain, texts

MOST_CELLS = 200_000_000
MOST_COLUMNS = 100_000
HEAD = 40  # the rows in which the header is looked for
UNNAMED = "unnamed column"
# A comma that cannot be a thousands separator: 1,5 and 0,125 and 1.234,567, but not 1,234.
SURELY_COMMA = r"^\s*[-+−]?(?:[\d\s]*,(?:\d\d?|\d{4,}|\d+[eE]\S+)|(?:0|\d{4,}|\d+\.\d{3}),\d+)\s*$"

_UNIT = re.compile(r"\s*(\(\D*\)|\[\D*\]|-|%|m?s|k?Hz|dB)?\s*")
_TOTAL = re.compile(r"(?i)\s*(grand )?(totals?|sum|mean|average):?\s*")


@dataclass(frozen=True, eq=False)
class Sheet:
    """Columns of numbers, and columns of text that may yet turn out to be numbers."""

    path: Path
    frame: pl.DataFrame
    rows: Ints  # each row's number as a spreadsheet shows it
    notes: list[str] = field(default_factory=list)
    scale: tuple[float, float] | None = None  # of its ratings, where the format fixes one
    is_annotation: bool = False  # an annotation tool's, which may name recordings by no real path
    is_own: bool = False  # written by Alcurio, as the file itself shows

    @classmethod
    def below(cls, path: Path, frame: pl.DataFrame, header: int, titled: bool = False) -> Self:
        """The cells below the header, which is in row `header`."""
        check_size(path.name, *frame.shape)
        notes = [f"{path.name}: the header is in row {header}; the rows above it were skipped."]
        return cls(path, frame, np.arange(len(frame)) + header + 1, notes if titled else [])

    @property
    def name(self) -> str:
        return self.path.name

    def place(self, row: int) -> str:
        return f"{self.name}, row {self.rows[row]}"

    def only(self, rows: pl.Series) -> Self:
        return replace(self, frame=self.frame.filter(rows), rows=self.rows[rows.to_numpy()])

    def items_only(self) -> Self:
        """Without blank rows, stray cells, further headers, or a row of units or of totals."""
        sheet = self._without_blanks()._without_strays()._without_headers()
        if not len(sheet.rows):
            raise AlcurioError(f"{self.name} has no rows below its header.")
        top = sheet.frame.row(0)
        if len(sheet.rows) > 1 and all(cell is None or _UNIT.fullmatch(str(cell)) for cell in top):
            sheet = sheet._without(0, "units")
        column, first = next((c, v) for c, v in enumerate(sheet.frame.row(-1)) if v is not None)
        is_total = _TOTAL.fullmatch(str(first)) and sheet.frame[:, column].eq(first).sum() == 1
        return sheet._without(-1, "totals") if is_total and len(sheet.rows) > 1 else sheet

    def _without_blanks(self) -> Self:
        columns = self.frame.get_columns()
        if any(cells.dtype != pl.String and not cells.has_nulls() for cells in reversed(columns)):
            return self
        filled = pl.repeat(False, len(self.frame), eager=True)
        for cells in columns:
            filled |= (texts(cells) if cells.dtype == pl.String else cells).is_not_null()
            if filled.all():
                return self
        return self.only(filled)

    def _without_strays(self) -> Self:
        """Without the rows that only have something to the right of the last named column."""
        names = self.frame.columns
        if not names[-1].startswith(UNNAMED):
            return self
        width = max((i for i, n in enumerate(names, 1) if not n.startswith(UNNAMED)), default=0)
        inside = replace(self, frame=self.frame[:, :width])._without_blanks() if width else self
        return self._left_out(~pl.Series(np.isin(self.rows, inside.rows)), "only a stray cell")

    def _without_headers(self) -> Self:
        """Tables that were written one after another repeat their header."""
        named = [name for name in self.frame.columns[:5] if not name.startswith(UNNAMED)]
        if len(named) < 2 or any(self.frame[name].dtype != pl.String for name in named):
            return self
        is_header = reduce(operator.and_, (self.frame[name].eq_missing(name) for name in named))
        return self._left_out(is_header, "the header again")

    def _left_out(self, rows: pl.Series, what: str) -> Self:
        if not rows.any():
            return self
        numbers = listing(self.rows[rows.to_numpy()], most=5)
        self.notes.append(f"{self.name}: left out each row that holds {what}: {numbers}.")
        return self.only(~rows)

    def _without(self, row: int, what: str) -> Self:
        self.notes.append(f"{self.place(row)} holds {what}, and was left out.")
        return self.only(pl.Series(self.rows != self.rows[row]))


def check_size(name: str, rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS or columns > MOST_COLUMNS:
        raise AlcurioError(
            f"{name} has about {rows:,} rows of {columns:,} columns. The limits are "
            f"{MOST_CELLS:,} cells and {MOST_COLUMNS:,} columns: use a part of it."
        )


def find_header(name: str, head: Sequence[Sequence[str]]) -> int:
    """Which of a table's first rows names its columns: the first that is no title or remark."""
    filled = [sum(map(bool, map(str.strip, row))) for row in head]
    if not (widest := max(filled, default=0)):
        raise AlcurioError(f"{name} is empty.")
    for index, (row, count, below) in enumerate(zip(head, filled, [*filled[1:], 1], strict=True)):
        remark = not below or (row and row[0].startswith("# "))
        # pandas and R leave the column of row numbers unnamed.
        count += bool(count and not row[0].strip())
        if count >= widest or (count > widest / 2 and not remark):
            return index
    raise AssertionError("the widest row qualifies")


def column_names(name: str, header: Sequence[str]) -> list[str]:
    names = [plain(cell) or f"{UNNAMED} {place}" for place, cell in enumerate(header, 1)]
    # Whole numbers do name columns, as in a table of embeddings.
    decimals = [cell for cell in names[:50] if re.fullmatch(r"[-+]?\d+[.,]\d+([eE]\S+)?", cell)]
    if decimals:
        raise AlcurioError(
            f'{name} has no header: its first row holds the number "{decimals[0]}". '
            "Add a row of column names."
        )
    if len(set(names)) < len(names):
        twice = Counter(names).most_common(1)[0][0]
        raise AlcurioError(f'{name} has two columns named "{twice}". Rename one.')
    return names
