"""CSV and its kin, with any usual separator and anything above the header."""

import contextlib
import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import numpy as np
import polars as pl

from alcurio_gui.errors import AlcurioError
from alcurio_gui.readers.formats.sheet import HEAD, Sheet, check_size, column_names, find_header
from alcurio_gui.readers.formats.text import TextFile
from alcurio_gui.readers.source import Source

if TYPE_CHECKING:
    from _csv import Reader

Schema = dict[str, pl.DataType]

_SEPARATORS = "\t;,|"  # a tie goes to the earlier, which is less likely to be part of a cell


def read_delimited(path: Path, source: Source, is_text: Callable[[str], bool]) -> Sheet:
    text = TextFile.of(path, source)
    with text.opened() as file:
        lines = _first_lines(file)
        if lines and "\0" in lines[0]:
            raise text.refusal()
        # openSMILE quotes with apostrophes.
        quote = "'" if lines and re.match(r"'[^'=+\-@][^']*'[;,]", lines[-1]) else '"'
        # R's write.table puts spaces between quoted names.
        is_spaced = lines and re.fullmatch(r'"[^"]*"(?: "[^"]*")+\n', lines[0])
        separators = " " if is_spaced else _SEPARATORS
        separator, head = max(
            ((s, list(_rows(lines, s, quote))) for s in separators if s in "".join(lines) + ","),
            key=lambda split: _regularity(split[1]),
        )
    header = find_header(path.name, head)
    names = column_names(path.name, _header_cells(head[header], head[header + 1 :], separator))
    above = _rows(lines, separator, quote)
    list(itertools.islice(above, header + 1))
    body = Body(text, above.line_num, separator, quote, names)
    frame = body.read(lines[above.line_num :], lambda n: source.decimal == "comma" or is_text(n))
    return Sheet.below(path, frame, header + 1, titled=any(map(any, head[:header])))


def _header_cells(header: list[str], below: Sequence[Sequence[str]], separator: str) -> list[str]:
    """Without the # that NumPy puts first, and with a cell for the row numbers, which R omits."""
    # With commas, a cell too many in each row may as well be a decimal comma.
    is_numbered = (
        separator != ","
        and len(below) > 2
        and all(
            len(row) == len(header) + 1 and row[0] == str(number) and row[-1]
            for number, row in enumerate(below, 1)
        )
    )
    if is_numbered:
        return ["", *header]
    return [header[0].removeprefix("# "), *header[1:]]


@dataclass(frozen=True)
class Body:
    """The rows of a text file that follow its first `skip` lines."""

    text: TextFile
    skip: int
    separator: str
    quote: str
    names: Sequence[str]

    def read(self, sample: Sequence[str], is_text: Callable[[str], bool]) -> pl.DataFrame:
        """The cells. `sample` is the first few lines, which tell what to expect."""
        if length := sum(map(len, sample)):
            rows = self.text.path.stat().st_size * len(sample) // length
            check_size(self.text.path.name, rows, len(self.names))
        as_text: Schema = dict.fromkeys(self.names, pl.String())
        spaced = any(f"{self.separator} {self.quote}" in line for line in sample)
        if self.text.encoding == "utf-8" and not spaced:
            # Where polars fails, Python's reader below either copes or names the row.
            for schema in (as_text | self._numbers(sample, is_text), as_text):
                with contextlib.suppress(pl.exceptions.PolarsError):
                    frame = self._parse(self.text.path, schema, self.skip)
                    if self._is_whole(frame) and not self._may_hide_rows(frame):
                        return frame
                    break
        return self._parse(self._rewritten(), as_text, 0)

    def _numbers(self, sample: Sequence[str], is_text: Callable[[str], bool]) -> Schema:
        """The columns that polars may parse as it reads, which is much the quickest way."""
        # Beside decimal commas, 1.234 may be a thousand and more.
        if self.separator != "," and any(re.search(r"\d,\d", line) for line in sample):
            return {}
        first = next(_rows(sample, self.separator, self.quote), [])
        cells = zip(self.names, first, strict=False)
        number = re.compile(r"[-+.\deE]*|NaN|nan").fullmatch
        return {name: pl.Float64() for name, cell in cells if number(cell) and not is_text(name)}

    def _parse(self, text: Path | bytes, schema: Schema, skip: int) -> pl.DataFrame:
        return pl.read_csv(
            text,
            has_header=False,
            skip_lines=skip,
            schema=schema,
            separator=self.separator,
            quote_char=self.quote,
            glob=False,
            raise_if_empty=False,
        )

    def _is_whole(self, frame: pl.DataFrame) -> bool:
        """Whether no row is short. polars pads those, though their cells may have shifted."""
        if frame.is_empty() or not frame[:, -1].has_nulls():
            return not frame.is_empty()
        with self.text.path.open("rb") as file:
            list(itertools.islice(file, self.skip))
            blocks = iter(lambda: file.read(1 << 20), b"")
            mark = ord(self.separator)
            marks = sum(np.count_nonzero(np.frombuffer(b, np.uint8) == mark) for b in blocks)
        return bool(marks == len(frame) * (len(self.names) - 1))

    def _may_hide_rows(self, frame: pl.DataFrame) -> bool:
        """Whether a cell goes over several lines, as it does between two stray quotation marks."""
        worded = (cells for cells in frame if cells.dtype == pl.String)
        return any(cells.str.contains("\n", literal=True).any() for cells in worded)

    def _rewritten(self) -> bytes:
        """The rows as polars can read them. Python's reader is slow, but lenient and exact."""
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self.separator, quotechar=self.quote)
        written = self.skip
        with self.text.opened() as file:
            lines = list(itertools.islice(file, self.skip, None))
        counts = {line.count(self.separator) + 1 for line in lines if line != "\n"}
        are_rows = counts == {len(self.names)}
        rows: Iterable[list[str]] = _rows(lines, self.separator, self.quote, strict=True)
        if are_rows and self.separator == "\t":  # TSV needs no quoting, and often has none.
            rows = map(self._unquoted, lines)
        try:
            for row in rows:
                if are_rows and len(self.names) > 2 and "\n" in "".join(row):
                    raise csv.Error("a cell holds further rows")
                writer.writerow(self._fitted(row, written + 1))
                written += 1
        except csv.Error as error:
            raise AlcurioError(
                f"{self.text.path.name}, row {written + 1}: a quotation mark opens a cell, "
                "but none ends it. Remove the mark, or quote the whole cell."
            ) from error
        return text.getvalue().encode()

    def _unquoted(self, line: str) -> list[str]:
        """The cells of a line that is one row. A mark that encloses no whole cell is its text."""
        mark, cells = self.quote, (cell.strip() for cell in line.split(self.separator))
        is_quoted = re.compile(f"{mark}(?:[^{mark}]|{mark * 2})*{mark}").fullmatch
        return [c[1:-1].replace(mark * 2, mark) if is_quoted(c) else c for c in cells]

    def _fitted(self, row: list[str], number: int) -> list[str]:
        width = len(self.names)
        if len(row) != width and any(map(str.strip, row[width:] or row)):
            raise AlcurioError(
                f"{self.text.path.name}, row {number} does not have the header's {width} cells, "
                f'but {len(row)}. Look for a missing cell, a stray "{self.separator}", or a line '
                "that is no part of the table."
            )
        return row[:width] if len(row) >= width else [""] * width


def _rows(lines: Iterable[str], separator: str, quote: str, strict: bool = False) -> "Reader":
    return csv.reader(
        lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=strict
    )


def _first_lines(file: TextIO) -> list[str]:
    """Enough lines to find the header: fewer where they are long."""
    lines = list(itertools.islice(file, HEAD))
    longest = max(map(len, lines), default=0)
    full = [index for index, line in enumerate(lines) if len(line) > longest / 2]
    return lines[: full[3] + 1] if longest > 2_000 and len(full) > 3 else lines


def _regularity(rows: Sequence[Sequence[str]]) -> int:
    """How many rows a separator splits into the same number of cells."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths.values(), default=0)
