"""Columns that come with types, from Parquet, JSON or a data frame, as a sheet."""

from pathlib import Path

import polars as pl

from alcurio_gui.readers.formats.sheet import Sheet, column_names


def flat_sheet(path: Path, found: list[pl.Series]) -> Sheet:
    """A sheet of typed columns, without those that hold neither numbers nor text."""
    columns, notes = [], []
    for cells in found:
        if not (flat := _flat(cells)):
            notes.append(f"{path.name}: column {cells.name} holds {cells.dtype}, and was left out.")
        columns += flat
    names = column_names(path.name, [cells.name for cells in columns])
    frame = pl.DataFrame(columns)
    frame.columns = names
    sheet = Sheet.below(path, frame, 0)
    sheet.notes.extend(notes)
    return sheet


def _flat(cells: pl.Series) -> list[pl.Series]:
    """Columns of numbers or text. Vectors of one length, such as embeddings, give one each."""
    kind = cells.dtype
    if kind.is_numeric():
        return [cells]
    if isinstance(kind, pl.List | pl.Array) and kind.inner.is_numeric():
        vectors = cells.cast(pl.List(pl.Float64))
        if len(lengths := vectors.list.len().drop_nulls().unique()) == 1:
            return [vectors.list.get(i).alias(f"{cells.name}_{i}") for i in range(lengths[0])]
    if kind == pl.Duration:
        return [cells.dt.total_microseconds() / 1e6]
    return [] if kind.is_nested() or kind == pl.Binary else [cells.cast(pl.String)]
