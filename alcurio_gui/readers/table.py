"""Items on their way to becoming a data set."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from alcurio_gui.phrases import listing
from alcurio_gui.readers.cells import texts


@dataclass(eq=False)
class Table:
    """One row per item, with columns named for their roles.

    `id`, `file`, `speaker`, `split`, `start`, `end`, `channel`, `transcript`, `dialogue`, `turn`
    and `origin` (what several dialogues were cut from) occur at most once. The others are named
    KIND:NAME: `feature:f0`, `label:emotion`, `rating:arousal`, `votes:arousal` (a list of rater and
    value), `key:item` (a part of the id) and `detail:age` (text that is never learnt from).
    """

    name: str
    frame: pl.DataFrame
    notes: list[str] = field(default_factory=list)
    headers: list[str] = field(default_factory=list)  # the columns as the user named them
    inputs: list[Path] = field(default_factory=list)
    scales: dict[str, tuple[float, float]] = field(default_factory=dict)
    is_cut: bool = False  # a corpus has settled its channels and units
    chosen: set[str] = field(default_factory=set)  # the features that the user gave that role
    guessed: set[str] = field(default_factory=set)  # those that are features for being numbers
    aside: dict[str, str] = field(default_factory=dict)  # why a column of numbers is no feature

    def __contains__(self, column: str) -> bool:
        return self.frame.get_column(column, default=None) is not None

    def all(self, kind: str) -> dict[str, str]:
        """The columns of one kind, by their own names."""
        prefix = f"{kind}:"
        return {c[len(prefix) :]: c for c in self.frame.columns if c.startswith(prefix)}

    @property
    def has_target(self) -> bool:
        return any(self.all(kind) for kind in ("label", "rating", "votes"))

    def put(self, *columns: pl.Series | pl.Expr, **named: pl.Series | pl.Expr) -> None:
        self.frame = self.frame.with_columns(*columns, **named)

    def take_facts_from(self, other: "Table") -> None:
        """Take over what is known about another table, whose columns are being added."""
        self.notes += other.notes
        self.headers += other.headers
        self.inputs += other.inputs
        self.scales |= other.scales
        self.chosen |= other.chosen
        self.guessed |= other.guessed

    def set_aside(self, reasons: Mapping[str, str]) -> None:
        """Turn features into details, and say why. `reasons` is by the features' names."""
        if not reasons:
            return
        details = [texts(self.frame[f"feature:{name}"]).alias(f"detail:{name}") for name in reasons]
        self.frame = self.frame.drop(f"feature:{name}" for name in reasons).with_columns(details)
        self.aside |= reasons
        columns = listing((f"{name} ({why})" for name, why in reasons.items()), most=20)
        self.note(f"not used for learning: {columns}. To use one, give it the role feature.")

    def note(self, text: str) -> None:
        self.notes.append(f"{self.name}: {text}")


def mean_votes(votes: pl.Series) -> pl.Series:
    """Each item's mean over its raters, from a `votes:` column."""
    return votes.list.eval(pl.element().struct["value"]).list.mean()


def clip_ids(frame: pl.DataFrame) -> pl.Series:
    """Ids that say where an item is: call.wav, call.wav@12.5 for a turn, #2 for a channel."""
    ids = frame["file"]
    if "start" in frame:
        ids += ("@" + texts(frame["start"].round(3))).fill_null("")
    if "channel" in frame and frame["channel"].drop_nulls().n_unique() > 1:
        ids += ("#" + texts(frame["channel"] + 1)).fill_null("")
    return ids.alias("id")
