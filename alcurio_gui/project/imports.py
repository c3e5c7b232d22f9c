"""Taking over labels from a table."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from alcurio_gui.data.dataset import MIXED
from alcurio_gui.data.task import Task
from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.labelling import Labelling
from alcurio_gui.phrases import counted, listing
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.columns import read_table
from alcurio_gui.readers.joining import pairing
from alcurio_gui.readers.source import Source
from alcurio_gui.readers.table import Table


class Imported(NamedTuple):
    added: int
    same: int  # items that had this very answer already
    differing: int  # items that keep another answer
    unmatched: tuple[str, ...]  # the labelled rows that name no single item

    def __str__(self) -> str:
        return (
            f"Imported {counted(self.added, 'label')}."
            + f" {self.same:,} were there already." * bool(self.same)
            + f" Kept {counted(self.differing, 'differing answer')}." * bool(self.differing)
            + f" No item matches {listing(self.unmatched, most=3)}." * bool(self.unmatched)
        )


def import_labels(labelling: Labelling, source: Source) -> Imported:
    """All of a table's labels or none. An item that has an answer keeps it."""
    table = read_table(source.path, source, features=False)
    if not (table.all("key") or "file" in table):
        raise AlcurioError(
            f"{table.name} needs a column named id or file, to say which item is which."
        )
    labels = table.frame[_label_column(table, labelling.topic.target, source)].to_list()
    rows = pairing(_items(labelling.task), table).to_list()
    if shared := [
        row for row, n in Counter(rows).items() if n > 1 and row is not None and labels[row]
    ]:
        raise AlcurioError(
            f"In {table.name}, {table.frame['id'][shared[0]]} names several items. "
            "Add the column start, or use the items' ids."
        )
    found = {item: labels[row] for item, row in enumerate(rows) if row is not None and labels[row]}
    ids, matched = table.frame["id"].to_list(), set(rows)
    unmatched = tuple(ids[row] for row, label in enumerate(labels) if label and row not in matched)
    if not found:
        like = f": its ids look like {unmatched[0]}" if unmatched else ""
        raise AlcurioError(f"No labelled row of {table.name} matches an item{like}.")
    known = set(map(str.casefold, labelling.classes))
    if new := sorted({name for name in found.values() if name.casefold() not in known}):
        raise AlcurioError(
            f"{table.name} has labels that are not among the classes: {listing(new)}. "
            "Add those classes, or correct the table. Nothing was imported."
        )
    fresh = {item: name for item, name in found.items() if not labelling.answer_to(item)}
    same = sum(labelling.label_of(item) == labelling.code(name) for item, name in found.items())
    if fresh:
        labelling.take_over(fresh)
    return Imported(len(fresh), same, len(found) - len(fresh) - same, unmatched)


def _label_column(table: Table, target: str, source: Source) -> str:
    columns = table.all("label")
    chosen = [rule.lower().removesuffix("=label") for rule in reversed(source.role)]
    for name in (*chosen, target.lower(), "label", *list(columns)[: len(columns) == 1]):
        if name in columns:
            return columns[name]
    if not columns:
        raise AlcurioError(
            f"{table.name} has no labels in a column named label. It has: {listing(table.headers)}."
        )
    choices = {f"{name}=label": name for name in columns}
    raise NeedsChoice("role", f"Which column of {table.name} holds the labels?", choices)


def _items(task: Task) -> Table:
    ids = pl.Series(task.dataset.ids[task.rows].tolist(), dtype=pl.String)
    table = Table(task.dataset.name, pl.DataFrame({"id": ids, "key:id": ids}))
    if not (audio := task.dataset.audio):
        return table
    frame = table.frame.with_columns(
        file=pl.Series(audio.files[task.rows].tolist(), dtype=pl.String),
        start=audio.starts[task.rows],
    )
    if (audio.channels != MIXED).any():
        frame = frame.with_columns(channel=audio.channels[task.rows])
    return replace(table, frame=frame)
