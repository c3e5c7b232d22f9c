"""Columns of numbers that give a target away, or describe no item, and so are no features."""

import operator
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial

import numpy as np
import polars as pl

from alcurio_gui.arrays import Floats
from alcurio_gui.readers import recodings
from alcurio_gui.readers.names import words
from alcurio_gui.readers.table import Table

_SAMPLE = 32  # rows enough to clear a measured feature
# What stands beside a class in the name of a model's output or of a count of votes.
_ABOUT_CLASS = re.compile(
    r"(?:(?:p|pr|probs?|probability|probabilities|score|conf|confidence|posterior|likelihood|log"
    r"|is|n|num|count|votes?|share|frac|pct|soft|max|mean|model|output|out|of) ?)+"
)
# Classes that also name bands and directions, as in energy_low and energy_high.
_PLAIN_WORDS = frozenset({"low", "mid", "medium", "high", "left", "right", "up", "down"})


def set_leaks_aside(table: Table) -> None:
    """Turn such columns into details, with a note. Features that the user chose stay."""
    names = [name for name in table.all("feature") if name not in table.chosen]
    if not names:
        return
    reasons: dict[str, str] = {}
    columns = _Columns(table, names)
    for name, why in (*_recodings(table, columns), *_outputs(table, columns)):
        reasons.setdefault(name, why)
    table.set_aside({name: reasons[name] for name in names if name in reasons})


class _Columns:
    """The features in question. A few rows of them all are cheap, and so is all of a few."""

    def __init__(self, table: Table, names: list[str]) -> None:
        self.names = names
        self._frame = table.frame
        self._places = {column: place for place, column in enumerate(self._frame.columns)}
        self._samples: dict[tuple[int, ...], Floats] = {}

    def whole(self, name: str) -> Floats:
        return self._frame[f"feature:{name}"].to_numpy()

    def sample(self, rows: list[int]) -> Floats:
        """(rows, names). Targets without gaps all ask for the same rows."""
        if (key := tuple(rows)) not in self._samples:
            pick = operator.itemgetter(*(self._places[f"feature:{name}"] for name in self.names))
            values = np.array([pick(self._frame.row(row)) for row in rows], dtype=float)
            self._samples[key] = values.reshape(len(rows), -1)
        return self._samples[key]


def _spread(cells: pl.Series) -> list[int]:
    """Some rows that have a value, from all over the table."""
    rows = cells.is_not_null().arg_true().to_numpy() if cells.has_nulls() else range(len(cells))
    places = np.random.default_rng(0).choice(len(rows), min(_SAMPLE, len(rows)), replace=False)
    return [int(rows[place]) for place in places]


def _numbers(cells: pl.Series) -> Floats:
    """Ratings as they are, and a number for each name."""
    return (cells if cells.dtype.is_float() else cells.rank("dense")).cast(pl.Float64).to_numpy()


def _targets(table: Table) -> Iterator[tuple[str, pl.Series]]:
    for name, column in (table.all("label") | table.all("rating")).items():
        yield name, table.frame[column]
    for name, column in table.all("votes").items():
        yield name, table.frame[column].list.eval(pl.element().struct["value"]).list.mean()


def _recodings(table: Table, columns: _Columns) -> Iterator[tuple[str, str]]:
    for target, cells in _targets(table):
        if not (rows := _spread(cells)):
            continue
        test = recodings.recodes_rating if cells.dtype.is_float() else recodings.recodes_label
        answers = cache(partial(_numbers, cells))
        for place in np.flatnonzero(
            recodings.suspects(columns.sample(rows), _numbers(cells[rows]))
        ):
            if test(columns.whole(name := columns.names[place]), answers()):
                yield name, f"a recoding of {target}"
    # Age, a code for sex, a session or an episode tells who speaks, not how.
    for group in ("speaker", "dialogue", "split"):
        if group not in table or not (rows := _spread(cells := table.frame[group])):
            continue
        sample, groups = columns.sample(rows), cache(partial(_numbers, cells))
        for place in np.flatnonzero(recodings.are_whole(sample)):
            values = columns.whole(name := columns.names[place])
            known = ~np.isnan(values + groups())
            if _is_about_group(values[known], groups()[known]):
                yield name, f"the same for all of a {group}'s items"


def _is_about_group(values: Floats, groups: Floats) -> bool:
    # The first rows clear most columns.
    head = np.unique(np.column_stack([groups[:200], values[:200]]), axis=0)[:, 0]
    if len(set(head)) < len(head) or not recodings.are_whole(values):
        return False
    return recodings.is_fixed_by(values, groups, slips=0)


def _outputs(table: Table, columns: _Columns) -> Iterator[tuple[str, str]]:
    """A model's outputs and shares of votes, which come as a column for each class."""
    sample = columns.sample(_spread(table.frame["id"]))
    labels = table.all("label")
    if "detail:predicted" in table:  # An export may have no answers yet.
        labels["prediction"] = "detail:predicted"
    for target, column in labels.items():
        cells = table.frame[column]
        classes = cells.gather_every(1 + len(cells) // 20_000).unique().drop_nulls().to_list()
        if not 0 < len(classes) <= 1_000:
            continue
        for name in _named_after(classes, columns.names):
            yield name, f"named after a class of {target}"
        for start in _sums_of_one(sample, len(classes)):
            names = columns.names[start : start + len(classes)]
            block = np.column_stack([columns.whole(name) for name in names])
            if recodings.are_probabilities(block, _numbers(cells)):
                yield from ((name, f"probabilities of {target}") for name in names)


def _named_after(classes: list[str], names: list[str]) -> Iterator[str]:
    """Such as p_angry, or svm_angry beside svm_calm; but not high_low_ratio, or p_0 to p_63."""
    known = {words(name) for name in classes} - {""}
    if not known:
        return
    mention = re.compile(rf"(?<!\S)(?:{'|'.join(map(re.escape, sorted(known)[::-1]))})(?!\S)")
    hint = re.compile("|".join(re.escape(name.split()[0]) for name in known))
    said = {name: words(name) for name in names if hint.search(name.lower())}
    families: dict[str, dict[str, str]] = defaultdict(dict)
    for name, text in said.items():
        if found := mention.search(text):
            families[f"{text[: found.start()]}*{text[found.end() :]}"][found[0]] = name
    for pattern, members in families.items():
        stem = " ".join(pattern.replace("*", " ").split())
        if not all(map(str.isdecimal, members)):
            is_complete = len(members) == len(known) > 1 and not members.keys() <= _PLAIN_WORDS
            if _ABOUT_CLASS.fullmatch(stem) or (is_complete and max(map(len, members)) > 1):
                yield from members.values()
        elif _ABOUT_CLASS.fullmatch(stem):
            numbered = re.compile(pattern.replace("*", r"\d+")).fullmatch
            if sum(bool(numbered(words(name))) for name in names) == len(members):
                yield from members.values()


def _sums_of_one(sample: Floats, width: int) -> list[int]:
    """Where `width` neighbouring columns of shares start that sum to 1 in the sample."""
    if not 2 <= width <= sample.shape[1]:
        return []
    shares = np.where((sample < 0) | (sample > 1), 2, np.nan_to_num(sample))
    totals = np.cumsum(np.pad(shares, ((0, 0), (1, 0))), axis=1)
    sums = totals[:, width:] - totals[:, :-width]
    is_one = np.abs(sums - 1) <= 0.006 * width
    return np.flatnonzero((is_one | (sums == 0)).all(axis=0) & is_one.any(axis=0)).tolist()
