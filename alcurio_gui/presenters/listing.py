"""What the items table shows at one moment: some pool items in order, and their confusion."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Bools, Ints
from alcurio_gui.presenters.item_columns import ClassColumn, Column

NOT_LISTED = -1


@dataclass(frozen=True, eq=False)
class Selection:
    """Which items are listed, and in what order. The selected zone narrows them further.

    Items are given by their rows in the data set, which outlast a change of the pool.
    """

    search: str = ""
    group: str = "all"  # or labelled, unlabelled, or wrong
    cell: tuple[str, str] | None = None  # of the confusion matrix: a class, and the one decided
    lasso: Ints | None = None
    like: int | None = None  # the item whose nearest neighbours are listed
    sort: str = ""  # a column's key
    descending: bool = False


class Confusion(NamedTuple):
    counts: Ints  # (the class that an item has, the class that the model decides)
    classes: tuple[str, ...]
    is_of_answers: bool  # Where the data has no labels, the answers stand in for them.
    cell: tuple[int, int] | None  # the one that filters the table


@dataclass(frozen=True, eq=False)
class Listing:
    """Immutable, like the frame that carries it."""

    selection: Selection  # without whatever does not apply
    columns: dict[str, Column]  # by key
    items: Ints  # the pool item in each row
    rows: Ints  # each pool item's row, or NOT_LISTED
    named: int | None  # the listed item whose whole id was searched for
    lit: Bools | None  # for each pool item, if anything but the zone narrows the list
    filters: dict[str, str]  # in words, by key: zone, lasso, like and cell
    confusion: Confusion | None
    no_confusion: str  # why there is none
    why_not_wrong: str  # why the wrong items cannot be listed, or ""

    @property
    def is_answered(self) -> Bools:
        """For each row, whether its item has a label or was passed."""
        answers = self.columns["label"]
        assert isinstance(answers, ClassColumn)
        return answers.codes[self.items] >= 0

    def after(self, item: int | None) -> int | None:
        """The item in the next row; the first, after one that is not listed; None at the end."""
        row = 0 if item is None else self.rows[item] + 1
        return int(self.items[row]) if row < len(self.items) else None

    def next_to_answer(self, item: int) -> int | None:
        """Where a person goes on after answering for a listed item.

        After a correction that is the next row. Otherwise it is the next item without an answer,
        going round to the top, as learning may have moved some above.
        """
        row, is_answered = self.rows[item], self.is_answered
        if is_answered[row]:
            return self.after(item)
        waiting = np.flatnonzero(~is_answered)
        following = waiting[(np.searchsorted(waiting, row) + 1) % len(waiting)]
        return None if following == row else int(self.items[following])
