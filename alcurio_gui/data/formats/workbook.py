"""Spreadsheet workbooks."""

import re
import zipfile
from collections.abc import Callable
from pathlib import Path

import fastexcel
import polars as pl

from alcurio_gui.data.cells import texts
from alcurio_gui.data.formats.sheet import HEAD, Sheet, check_size, column_names, find_header
from alcurio_gui.data.source import Source
from alcurio_gui.errors import AlcurioError, listing


def read_workbook(path: Path, source: Source, is_text: Callable[[str], bool]) -> Sheet:
    try:
        _check_declared_size(path)
        book = fastexcel.read_excel(path)
        title = _chosen(path, book.sheet_names, source)
        # As text, numbers lose all but nine decimals; as numbers, text is lost. So read both.
        words, numbers = (
            book.load_sheet(title, header_row=None, skip_rows=0, dtypes=kind).to_polars()
            for kind in ("string", "float")
        )
    except (fastexcel.FastExcelError, zipfile.BadZipFile) as error:
        raise AlcurioError(f"{path.name} is damaged, locked, or not a workbook.") from error
    head = words.head(HEAD).fill_null("").rows()
    header = find_header(path.name, head)
    names = column_names(path.name, head[header])
    columns = zip(names, words[header + 1 :], numbers[header + 1 :], strict=True)
    frame = pl.DataFrame({n: w if is_text(n) else _exact(w, v) for n, w, v in columns})
    sheet = Sheet.below(path, frame, header + 1, titled=any(map(any, head[:header])))
    if len(book.sheet_names) > 1 and not source.sheet:
        sheets = listing(book.sheet_names)
        sheet.notes.append(f"{path.name}: only the first sheet was read, of {sheets}.")
    return sheet


def _chosen(path: Path, titles: list[str], source: Source) -> str:
    for title in titles:
        if source.sheet.casefold() in ("", title.casefold()):
            return title
    if path != source.path and source.path.suffix == path.suffix:
        return titles[0]  # The sheet was named for the main workbook, not for this joined one.
    raise AlcurioError(f'{path.name} has no sheet "{source.sheet}". It has: {listing(titles)}.')


def _exact(words: pl.Series, numbers: pl.Series) -> pl.Series:
    if words.is_in(["true", "false"]).any():
        return words
    return (
        numbers if numbers.null_count() == words.null_count() else texts(numbers).fill_null(words)
    )


def _check_declared_size(path: Path) -> None:
    """One stray cell far away makes the reader allocate the whole rectangle up to it."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").match, archive.namelist()):
            with archive.open(name) as part:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4_096))
            if corner:
                columns = sum((c - ord("@")) * 26**i for i, c in enumerate(corner[1][::-1]))
                check_size(path.name, int(corner[2]), columns)
