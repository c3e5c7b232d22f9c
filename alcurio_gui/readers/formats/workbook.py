"""Spreadsheet workbooks."""

import logging
import zipfile
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

import fastexcel
import polars as pl
from python_calamine import CalamineError

from alcurio_gui.errors import AlcurioError
from alcurio_gui.readers.cells import texts
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.formats.extent import Extent, check_zipped_sheets
from alcurio_gui.readers.formats.merged import Merges, Span, filled_down, merged_spans
from alcurio_gui.readers.formats.sheet import HEAD, SURELY_COMMA, Sheet, column_names, find_header
from alcurio_gui.readers.source import Source

_DAMAGE = (zipfile.BadZipFile, zlib.error, ParseError, ExpatError, KeyError, ValueError)
_XLS_CELL = 6  # the fewest bytes that a filled cell takes in an xls file

# It warns of every empty column.
logging.getLogger("fastexcel").setLevel(logging.ERROR)


def read_workbook(path: Path, source: Source, is_text: Callable[[str], bool]) -> Sheet:
    try:
        book, merges = _opened(path)
        title = _chosen(path, book, source.sheet)

        def load(**how: Any) -> pl.DataFrame:
            frame: pl.DataFrame = book.load_sheet(title, schema_sample_rows=None, **how).to_polars()
            return frame

        sheet = book.load_sheet(title, schema_sample_rows=None, header_row=0)
        spans = merged_spans(path, title, merges)
        if not spans and _is_clean(frame := sheet.to_polars(), is_text):
            frame.columns = column_names(path.name, frame.columns)
            return Sheet.below(path, frame, 1)
        # As text, numbers lose all but nine decimals; as numbers, text is lost. So read both.
        words, numbers = (load(header_row=None, skip_rows=0, dtypes=t) for t in ("string", "float"))
        head = words.head(HEAD).fill_null("").rows()
        header = find_header(path.name, head)
        # Beside decimal commas, the text 1.234 may be a thousand and more.
        if any(cells.str.contains(SURELY_COMMA).any() for cells in words.head(HEAD)):
            typed = zip(numbers, load(header_row=None, skip_rows=header + 1), strict=True)
            numbers = pl.DataFrame(v.clear(len(v)) if c.dtype == pl.String else v for v, c in typed)
    except (fastexcel.FastExcelError, CalamineError, *_DAMAGE) as error:
        raise AlcurioError(
            f"{path.name} is damaged, locked, or not a workbook. If it is text, name it .csv."
        ) from error
    if spans:
        left = sheet.selected_columns[0].absolute_index  # Empty columns before it are left out.
        # A name that is merged over a row of units is no value in that row.
        spans = [
            Span(column - left, top, bottom if top > header else min(bottom, header))
            for column, top, bottom in spans
        ]
        is_blank = words.select(pl.all_horizontal(pl.all().is_null())).to_series()
        words, numbers = (filled_down(each, spans, is_blank) for each in (words, numbers))
    names = column_names(path.name, [cell or "" for cell in words.row(header)])
    columns = zip(names, words[header + 1 :], numbers[header + 1 :], strict=True)
    frame = pl.DataFrame({n: w if is_text(n) else _exact(w, v) for n, w, v in columns})
    return Sheet.below(path, frame, header + 1, titled=any(map(any, head[:header])))


def _opened(path: Path) -> tuple[Any, Merges]:
    """The workbook and where it may have merged cells, unless a sheet is past the limits."""
    with path.open("rb") as file:
        is_zipped = file.read(2) == b"PK"  # `is_zipfile` also holds for an xls with a theme inside.
    if is_zipped:
        merges = check_zipped_sheets(path)
        return fastexcel.read_excel(path), merges
    # An xls sheet ends at 65,536 rows of 256 columns, which is safe to open but not to convert.
    book = fastexcel.read_excel(path)
    for title in book.sheet_names:
        sheet = book.load_sheet(title, header_row=None, n_rows=1, dtypes="string")
        extent = Extent(path.name, title)
        extent.reach(sheet.total_height, sheet.width, path.stat().st_size // _XLS_CELL)
        extent.check_density()
    return book, dict.fromkeys(book.sheet_names)


def _chosen(path: Path, book: Any, wanted: Sequence[str]) -> str:
    """The title of the sheet that the user named, or else of the only table."""
    titles: list[str] = book.sheet_names
    named = [title for title in titles if title.casefold() in map(str.casefold, wanted)]
    if named or len(titles) == 1:
        return (named or titles)[0]
    sheets = {title: book.load_sheet(title, dtypes="string") for title in titles}
    tables = {
        title: f"{sheet.height:,} rows of {sheet.width:,} columns"
        for title, sheet in sheets.items()
        if sheet.height and sheet.width > 1
    }
    if len(tables) > 1 or wanted:
        raise NeedsChoice("sheet", f"{path.name} has several sheets. Which is the table?", tables)
    return next(iter(tables), titles[0])


def _is_clean(frame: pl.DataFrame, is_text: Callable[[str], bool]) -> bool:
    """Whether the first row names each column once, and no numbers were turned into text."""
    names = set(frame.columns)
    return bool(names) and not any(
        cells.name.startswith("__UNNAMED__")
        or f"{cells.name}_1" in names  # fastexcel's name for a second column of one name
        or cells.dtype not in (pl.Float64, pl.String)
        or (cells.dtype == pl.String and not is_text(cells.name) and _has_numbers(cells))
        for cells in frame.get_columns()
    )


def _has_numbers(cells: pl.Series) -> bool:
    return cells.cast(pl.Float64, strict=False).is_not_null().any()


def _exact(words: pl.Series, numbers: pl.Series) -> pl.Series:
    """A column as numbers if it has nothing else, or else as text with every decimal."""
    if words.is_in(["true", "false"]).any():
        return words
    return (
        numbers if numbers.null_count() == words.null_count() else texts(numbers).fill_null(words)
    )
