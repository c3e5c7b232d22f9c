"""Merged cells. A workbook keeps their value in the first row alone, but it holds for each."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from python_calamine import CalamineWorkbook

from alcurio_gui.arrays import Ints


class Span(NamedTuple):
    """The first column of a merged cell, and its first and last row, all counted from 0."""

    column: int
    top: int
    bottom: int


# The sheets that may have merged cells, each with its spans, or None if they are yet to be read.
Merges = Mapping[str, list[Span] | None]


def merged_spans(path: Path, title: str, merges: Merges) -> list[Span]:
    """A sheet's merged cells that cover several rows."""
    if (spans := merges.get(title, [])) is not None:
        return spans
    with CalamineWorkbook.from_path(path) as book:
        ranges = book.get_sheet_by_name(title, load_merged_cells=True).merged_cell_ranges
    return [Span(left, top, bottom) for (top, left), (bottom, _) in ranges if bottom > top]


def filled_down(frame: pl.DataFrame, spans: Iterable[Span], is_blank: pl.Series) -> pl.DataFrame:
    """The frame with each span's first value in its empty cells. Blank rows stay blank."""
    firsts: dict[int, Ints] = {}
    for column, top, bottom in spans:
        if 0 <= column < frame.width:
            if column not in firsts:
                firsts[column] = np.arange(len(frame))
            firsts[column][top : bottom + 1] = top
    filled = (frame[:, k].fill_null(frame[:, k].gather(rows)) for k, rows in firsts.items())
    return frame.with_columns(cells.set(is_blank, None) for cells in filled)
