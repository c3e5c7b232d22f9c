"""Joining a further table to the items, however differently the two spell their ids."""

from collections.abc import Callable

import polars as pl

from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import counted, listing
from alcurio_gui.readers.cells import texts
from alcurio_gui.readers.roles import AUDIO_SUFFIX
from alcurio_gui.readers.table import Table

_PLACE = ("id", "file", "start", "end", "channel")  # of an item, so never taken from another table


def _loosely(names: pl.Series) -> pl.Series:
    """Names without letter case, an audio suffix or leading zeros."""
    names = names.str.normalize("NFC").str.to_lowercase().str.replace_all("\\", "/", literal=True)
    names = names.str.replace(AUDIO_SUFFIX, "").str.replace(r"^(\d+)\.0$", "$1")
    return names.str.replace_all(r"\b0+(\d)", "$1")


def _tail(parts: int) -> Callable[[pl.Series], pl.Series]:
    """A loose spelling with only the last `parts` of each path."""
    return lambda names: _loosely(names).str.split("/").list.tail(parts).list.join("/")


def _as_uploaded(names: pl.Series) -> pl.Series:
    """A web server, such as Label Studio's, saves "call (2).wav" as "call_2.wav"."""
    return _loosely(names.str.replace_all(" ", "_").str.replace_all(r"[^\w./-]", "")).str.extract(
        "([^/]*)$"
    )


_SPELLINGS = (pl.Series.clone, _loosely, _tail(4), _tail(3), _tail(2), _tail(1), _as_uploaded)


def matches(left: pl.DataFrame, right: pl.DataFrame) -> pl.Series:
    """For each row of `left`, its one row of `right`, or null.

    Ever looser spellings are tried, down to a file's bare name, but only on rows that are still
    unmatched, and only where that spelling leaves no doubt on either side.
    """
    found = pl.repeat(None, len(left), dtype=pl.UInt32, eager=True)
    exact = _keys(left, pl.Series.clone)
    for spelling in _SPELLINGS:
        ours = pl.DataFrame({"key": _keys(left, spelling), "exact": exact})
        ours = ours.select(pl.when(pl.col("exact").n_unique().over("key") == 1).then("key"))
        theirs = _keys(right, spelling).to_frame("key").with_row_index()
        free = ~pl.col("index").is_in(found.drop_nulls().implode())
        theirs = theirs.filter(pl.col("key").is_unique() & free)
        found = found.fill_null(ours.join(theirs, "key", "left", maintain_order="left")["index"])
        if not found.has_nulls() or found.drop_nulls().n_unique() == len(right):
            break
    return found


def recordings_named(names: pl.Series, recordings: pl.Series) -> pl.Series:
    """For each name, the one of the recordings that it means, or null."""
    return recordings.gather(matches(names.to_frame(), recordings.to_frame()))


def _keys(frame: pl.DataFrame, spelling: Callable[[pl.Series], pl.Series]) -> pl.Series:
    parts = [texts(c.round(3)) if c.dtype.is_float() else spelling(texts(c)) for c in frame]
    return pl.select(pl.concat_str(parts, separator="\t")).to_series()


def pairing(table: Table, other: Table) -> pl.Series:
    """Each item's row in the other table, by whichever columns match most of them."""
    found = [
        matches(table.frame[ours], other.frame[theirs]) for ours, theirs in _links(table, other)
    ]
    nothing = pl.repeat(None, len(table.frame), dtype=pl.UInt32, eager=True)
    return min(found, key=pl.Series.null_count, default=nothing)


def _links(table: Table, other: Table) -> list[tuple[list[str], list[str]]]:
    """The columns that might say the same in both tables."""
    parts = list(table.all("key") | other.all("key"))
    ours, theirs = ([_find(each, part) for part in parts] for each in (table, other))
    links = []
    if "file" in table and "file" in other:
        place = [c for c in ("file", "start", "channel") if c in table and c in other]
        links.append((place, place))
    if parts and all(ours + theirs):
        return [*links, (ours, theirs)]
    # One table's id may be the other's file name.
    links += [([a], [b]) for a in _names(table) for b in _names(other) if "id" in (a, b)]
    if not _names(other):
        links += [([c], [c]) for c in ("speaker", "dialogue") if c in table and c in other]
    return links


def _names(table: Table) -> list[str]:
    """The columns that name the items. A row's number does not: tables are sorted differently."""
    return (["id"] if table.all("key") else []) + (["file"] if "file" in table else [])


def _find(table: Table, name: str) -> str:
    """The table's column for one part of an id, or an empty name."""
    wanted = (f"key:{name}", f"detail:{name}", f"feature:{name}")
    return next((c for w in wanted for c in table.frame.columns if c.lower() == w), "")


def join(table: Table, other: Table) -> None:
    """Add the other table's columns. Where both have one, the other's values win."""
    rows = pairing(table, other)
    if rows.null_count() == len(rows):
        raise AlcurioError(
            f"No row of {other.name} matches an item of {table.name}: their ids look like "
            f'"{other.frame["id"][0]}" and "{table.frame["id"][0]}". '
            "Give the role id to the columns that they share."
        )
    table.take_facts_from(other)
    if rows.has_nulls():
        alone = table.frame["id"].filter(rows.is_null())
        table.note(
            f"{other.name} has no row for {counted(len(alone), 'item')}: {listing(alone, 5)}."
        )
    if unused := len(other.frame) - rows.drop_nulls().n_unique():
        ids = other.frame["id"].filter(
            ~pl.int_range(len(other.frame), eager=True).is_in(rows.implode())
        )
        other_rows = f"{counted(unused, 'row')} of {other.name}"
        table.note(f"{other_rows} matched no single item: {listing(ids, 5)}.")
    theirs = other.frame.drop(other.all("key").values())
    if "file" in table:
        theirs = theirs.drop(_PLACE, strict=False)
    theirs = theirs.drop("id", strict=False)
    if theirs.width:
        overlay(table, theirs.select(pl.all().gather(rows)), other.name)


def overlay(table: Table, theirs: pl.DataFrame, name: str) -> None:
    """Add columns that have a row for each item. `name` is where they are from."""
    shared = [column for column in theirs.columns if column in table]
    for column in shared:
        if differing := (theirs[column] != table.frame[column]).sum():
            what = f"the {column.rpartition(':')[2]} of {counted(int(differing), 'item')}"
            table.note(f"{name} changed {what}.")
    theirs = theirs.with_columns(theirs[c].fill_null(table.frame[c]) for c in shared)
    # The joined targets come first, as the likelier to be wanted.
    first = theirs.select(pl.selectors.starts_with("label:", "rating:", "votes:")).columns
    table.frame = table.frame.with_columns(theirs).select(*first, pl.exclude(first))
