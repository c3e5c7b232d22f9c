"""An id for each of a table's items, and what to do where rows share one."""

import numpy as np
import polars as pl

from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import counted
from alcurio_gui.readers import raters
from alcurio_gui.readers.cells import texts
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.formats.sheet import Sheet
from alcurio_gui.readers.table import Table, clip_ids


def identify(table: Table, sheet: Sheet, id_headers: list[str]) -> None:
    """Give each item an id and one row."""
    if keys := [table.frame[column] for column in table.all("key").values()]:
        ids = keys[0]
        for part in keys[1:]:
            ids += "/" + part
    elif "file" in table:
        ids = clip_ids(table.frame)
        if sheet.is_annotation and "start" in table and "end" in table:
            ids = _told_apart(ids, table.frame)
    else:
        ids = row_numbers(len(table.frame))
    if ids.has_nulls():
        table.note(f"{counted(ids.null_count(), 'row')} without an id got the row's number.")
        numbers = row_numbers(len(ids))
        taken = numbers.is_in(ids.drop_nulls().implode()).any()
        ids = ids.fill_null("row " + numbers if taken else numbers)
    table.frame = table.frame.hstack([ids.alias("id")]) if "id" not in table else table.frame
    if "rater" in table:
        raters.across_rows(table)
    elif _has_repeats(ids):
        _settle_repeats(table, sheet, id_headers)


def _told_apart(ids: pl.Series, turns: pl.DataFrame) -> pl.Series:
    """Turns that start together go by their ends, or else by their speakers: call.wav@2-3.5."""
    marks = [("-", turns["end"].round(3))]
    marks += [("/", turns["speaker"])] if "speaker" in turns and "rater" not in turns else []
    for sign, cells in marks:
        differ = pl.DataFrame([ids, cells]).select(pl.col(cells.name).n_unique().over("id") > 1)
        ids = (ids + (sign + texts(cells)).fill_null("")).zip_with(differ.to_series(), ids)
    return ids


def _has_repeats(ids: pl.Series) -> bool:
    """Sorted hashes clear a million ids far sooner than counting the distinct ones does."""
    hashes = np.sort(ids.hash().to_numpy())
    return bool((hashes[1:] == hashes[:-1]).any()) and ids.n_unique() < len(ids)


def _settle_repeats(table: Table, sheet: Sheet, id_headers: list[str]) -> None:
    """Drop exact copies of a row, and refuse or renumber different rows that share an id."""
    first = table.frame.select(pl.struct(pl.all()).is_first_distinct()).to_series()
    frame, sheet = table.frame.filter(first), sheet.only(first)
    repeats = (~frame["id"].is_first_distinct()).arg_true()
    if not len(repeats):
        table.note(f"left out {counted(len(first) - len(frame), 'row')} that repeated another.")
        table.frame = frame
    elif id_headers or not table.all("feature"):
        name = frame["id"][repeats[0]]
        earlier = sheet.rows[frame["id"].index_of(name)]
        what = f'{sheet.place(repeats[0])}: "{name}" is also in row {earlier}.'
        raise _about_repeats(what, table, frame, id_headers)
    else:
        table.note("several rows are of the same file, so items are numbered from 0.")
        table.put(id=row_numbers(len(first)))


def _about_repeats(what: str, table: Table, frame: pl.DataFrame, headers: list[str]) -> Exception:
    """The advice that fits: rows of one id are raters' answers, a slip, or different items."""
    ids = frame["id"].n_unique()
    described = [*table.all("feature").values(), *(c for c in ("file", "transcript") if c in table)]
    if frame.n_unique(["id", *described]) == ids:
        return AlcurioError(
            f"{what} Give each item its own id or, if each row is one rater's answer, give the "
            "raters' column the role rater."
        )
    if len(headers) != 1 or ids > 0.75 * len(frame):
        return AlcurioError(f"{what} Give each item its own id.")
    choices = {
        f"{headers[0]}=speaker": "the speaker",
        f"{headers[0]}=dialogue": "the call or dialogue",
        f"{headers[0]}=ignore": "a number that starts afresh, and can be ignored",
    }
    question = f"{what} Many different items share an id. What is in column {headers[0]}?"
    return NeedsChoice("role", question, choices)


def row_numbers(count: int) -> pl.Series:
    return pl.int_range(count, eager=True).cast(pl.String)
