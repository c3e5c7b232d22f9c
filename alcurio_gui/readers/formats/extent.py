"""How far a workbook's sheets reach.

The workbook library sets memory aside for a sheet's whole rectangle, so one stray cell in a small
file can take gigabytes. The cells themselves are looked at first: the size that a sheet declares
may be too large, after mere formatting, or too small.
"""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree
from xml.parsers import expat

import polars as pl

from alcurio_gui.errors import AlcurioError
from alcurio_gui.readers.formats.merged import Merges, Span

MOST_SHEET_CELLS = 15_000_000  # from A1 to the last row and column, empty cells included
MOST_SPARSE_CELLS = 3_000_000  # the same, in a sheet that is nearly empty
_SPARSE = 0.05  # the share of filled cells in such a sheet, at most

# A sheet in which one of these finds nothing is within Z99999 or IZ9999, and needs no closer look.
_BEYOND = (
    r"""r=["'][A-Z](?:[A-Z]|[0-9]{6})""",
    r"""r=["'](?:[J-Z][A-Z]|[A-Z]{3}|[A-Z]{1,2}[0-9]{5})""",
)
_FILLED_CELL = re.compile(rb"\sr=[\"']([A-Z]{1,9})(\d{1,12})[\"'][^>]*(?<!/)>(?!</)")


@dataclass
class Extent:
    """The rectangle from A1 that holds a sheet's filled cells."""

    book: str
    sheet: str
    rows: int = 0
    columns: int = 0
    filled: int = 0

    def reach(self, rows: int, columns: int, filled: int) -> None:
        """Take in more filled cells, and refuse the sheet as soon as it is past the limit."""
        self.rows, self.columns = max(self.rows, rows), max(self.columns, columns)
        self.filled += filled
        if self.rows * self.columns > MOST_SHEET_CELLS:
            raise self._refusal(f"The limit is {MOST_SHEET_CELLS:,} cells")

    def check_density(self) -> None:
        cells = self.rows * self.columns
        if cells > MOST_SPARSE_CELLS and self.filled < _SPARSE * cells:
            raise self._refusal(f"The limit for a nearly empty one is {MOST_SPARSE_CELLS:,} cells")

    def _refusal(self, limit: str) -> AlcurioError:
        return AlcurioError(
            f'{self.book}: sheet "{self.sheet}" reaches over {self.rows:,} rows of '
            f"{self.columns:,} columns. {limit}. Delete any stray cell far from the table "
            "(Ctrl+End goes there), or save the table as CSV."
        )


def check_zipped_sheets(path: Path) -> Merges:
    """Refuse an xlsx or ods file with a sheet past the limits.

    Merged cells are noticed on the way, so that a sheet without any need not be read for them.
    """
    merges: dict[str, None] = {}

    def blocks(title: str, part: str) -> Iterator[bytes]:
        for block in _blocks(archive, part):
            if b"mergeCell" in block:
                merges[title] = None
            yield block

    with zipfile.ZipFile(path) as archive:
        if "content.xml" in archive.namelist():
            with archive.open("content.xml") as content:
                (document := _OpenDocument(path.name)).parser.ParseFile(content)
            return document.spans
        for title, part in _worksheets(archive):
            if all(_holds(blocks(title, part), beyond) for beyond in _BEYOND):
                _measure(Extent(path.name, title), blocks(title, part))
    return merges


def _worksheets(archive: zipfile.ZipFile) -> Iterator[tuple[str, str]]:
    """Each sheet's title, and the part of the archive that holds it."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    parts = {link.get("Id"): posixpath.join("/xl", link.get("Target", "")) for link in links}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        if link:
            yield sheet.get("name", ""), posixpath.normpath(parts[link]).lstrip("/")


def _blocks(archive: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    """The part's XML, in blocks that cut no tag in two."""
    rest = b""
    with archive.open(part) as file:
        while block := file.read(1 << 20):
            whole, mark, tail = (rest + block).rpartition(b"<")
            rest = (mark + tail)[:4_096]
            yield whole


def _holds(blocks: Iterator[bytes], pattern: str) -> bool:
    """polars searches several times as fast as `re`."""
    return any(pl.Series([block.decode("latin-1")]).str.contains(pattern)[0] for block in blocks)


def _measure(extent: Extent, blocks: Iterator[bytes]) -> None:
    for block in blocks:
        if cells := _FILLED_CELL.findall(block):
            columns, rows = map(set, zip(*cells, strict=True))
            extent.reach(max(map(int, rows)), max(map(_column_number, columns)), len(cells))
    extent.check_density()


def _column_number(letters: bytes) -> int:
    return int(sum((c - ord("@")) * 26**place for place, c in enumerate(reversed(letters))))


class _OpenDocument:
    """Follows an ods file's rows and cells, each of which may stand for a million equal ones."""

    def __init__(self, book: str) -> None:
        self.spans: dict[str, list[Span]] = {}  # calamine gives none for this format.
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self._extent = Extent(book, "")
        self._row = self._column = self._height = 0

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self._extent, self._row = Extent(self._extent.book, attributes.get("table:name", "")), 0
        elif tag == "table:table-row":
            self._height = int(attributes.get("table:number-rows-repeated", 1))
            self._row, self._column = self._row + self._height, 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            width = int(attributes.get("table:number-columns-repeated", 1))
            if (rows := int(attributes.get("table:number-rows-spanned", 1))) > 1:
                top = self._row - self._height
                span = Span(self._column, top, top + rows - 1)
                self.spans.setdefault(self._extent.sheet, []).append(span)
            self._column += width
            if any(name.endswith(("value", "value-type", "formula")) for name in attributes):
                self._extent.reach(self._row, self._column, width * self._height)

    def _end(self, tag: str) -> None:
        if tag == "table:table":
            self._extent.check_density()
