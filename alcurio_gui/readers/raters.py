"""Several raters' answers about each item: ratings are kept, and labels go by majority."""

from collections.abc import Mapping

import polars as pl

from alcurio_gui.phrases import counted
from alcurio_gui.readers.cells import categories
from alcurio_gui.readers.table import Table


def across_columns(table: Table, name: str, by_rater: Mapping[str, pl.Series]) -> pl.Series:
    """Pool one column per rater. Floats are ratings, and anything else is labels."""
    items = len(next(iter(by_rater.values())))
    rated = all(cells.dtype == pl.Float64 for cells in by_rater.values())
    votes = pl.concat(
        pl.DataFrame({"rater": rater, "value": cells}).with_row_index("item")
        for rater, cells in by_rater.items()
    )
    if not rated:
        votes = votes.with_columns(value=categories(votes["value"])[0])
    return _pooled(table, name, votes, items)


def across_rows(table: Table) -> None:
    """Turn one row per rating into one row per item."""
    frame = table.frame
    answers = {column: n for kind in ("label", "rating") for n, column in table.all(kind).items()}
    details = list(table.all("detail").values())
    others = [c for c in frame.columns if c not in {"id", "rater", *answers, *details}]
    table.frame = frame.group_by("id", maintain_order=True).agg(
        pl.col(others).drop_nulls().first(),
        pl.col(details).drop_nulls().unique(maintain_order=True).str.join(" | ").replace("", None),
    )
    ids = table.frame["id"]
    rows = frame.select(
        pl.col("rater").fill_null("unknown"),
        item=pl.col("id").replace_strict(ids, pl.int_range(len(ids), eager=True).cast(pl.UInt32)),
    )
    if repeats := len(rows) - rows.n_unique():
        table.note(f"{counted(repeats, 'row')} repeated a rater's item; such ratings are averaged.")
    for column, name in answers.items():
        table.put(_pooled(table, name, rows.with_columns(value=frame[column]), len(ids)))


def _pooled(table: Table, name: str, votes: pl.DataFrame, items: int) -> pl.Series:
    """One cell per item, from rows of item, rater and value."""
    votes = votes.drop_nulls("value")
    if votes["value"].dtype == pl.Float64:
        column = f"votes:{name}"
        votes = votes.group_by("item", "rater", maintain_order=True).mean()
        cells = votes.group_by("item").agg(value=pl.struct("rater", "value"))
    else:
        column = f"label:{name}"
        modes = votes.group_by("item").agg(pl.col("value").mode())
        cells = modes.filter(pl.col("value").list.len() == 1).with_columns(pl.col("value").list[0])
        if ties := len(modes) - len(cells):
            table.note(
                f"raters are tied on the {name} of {counted(ties, 'item')}, left unlabelled."
            )
    everyone = pl.int_range(items, dtype=pl.UInt32, eager=True).to_frame("item")
    return everyone.join(cells, on="item", how="left", maintain_order="left")["value"].alias(column)
