"""Columns of numbers that give a target away, or describe no item, and so are no features.

Each check first looks at a few rows of all the columns, and then at all rows of the few suspects.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial

import numpy as np
import polars as pl

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.readers import model_outputs, recodings
from alcurio_gui.readers.names import is_acoustic, output_family
from alcurio_gui.readers.standouts import foretell
from alcurio_gui.readers.table import Table, mean_votes

_SAMPLE = 32  # rows enough to clear a measured feature
_LARGE_SAMPLE = 2_000  # rows enough to clear a count, or to judge a probability

Reasons = Iterator[tuple[str, str]]  # a feature's name, and why it is none


def set_leaks_aside(table: Table) -> None:
    """Turn such columns into details, with a note. Features that the user chose stay."""
    if not (features := _Features(table)).names:
        return
    reasons: dict[str, str] = {}
    for check in (_recodings, _facts_about_groups, _outputs, _scores):
        for name, why in check(table, features):
            reasons.setdefault(name, why)
    table.set_aside({name: reasons[name] for name in features.names if name in reasons})


class _Features:
    """The features that the user did not choose."""

    def __init__(self, table: Table) -> None:
        columns = {n: column for n, column in table.all("feature").items() if n not in table.chosen}
        self.names = list(columns)
        self.needed = recodings.needed_evidence(max(len(columns), 1))
        self._frame = table.frame
        places = {column: place for place, column in enumerate(self._frame.columns)}
        self._places = [places[column] for column in columns.values()]
        self._samples: dict[bytes, Floats] = {}

    def column(self, place: int) -> Floats:
        """(items,) the values of `names[place]`."""
        return self._frame.to_series(self._places[place]).to_numpy()

    def sample(self, rows: Ints) -> Floats:
        """(rows, names). Targets without gaps all ask for the same rows."""
        if (key := rows.tobytes()) not in self._samples:
            values = self._frame[rows][:, self._places].to_numpy()
            self._samples[key] = values.astype(float, copy=False)
        return self._samples[key]


def _some_rows(cells: pl.Series, count: int = _SAMPLE) -> Ints:
    """Up to `count` rows that have a value, from all over the table."""
    rows = np.flatnonzero(cells.is_not_null().to_numpy())
    return np.random.default_rng(0).choice(rows, min(count, len(rows)), replace=False)


def _numbers(cells: pl.Series) -> Floats:
    """Ratings as they are, and a number for each name. NaN where there is none."""
    if not cells.dtype.is_float():
        cells = cells.cast(pl.Enum(cells.unique().drop_nulls())).to_physical()
    return cells.cast(pl.Float64).to_numpy()


def _targets(table: Table) -> Iterator[tuple[str, pl.Series]]:
    for name, column in (table.all("label") | table.all("rating")).items():
        yield name, table.frame[column]
    for name, column in table.all("votes").items():
        yield name, mean_votes(table.frame[column])


def _recodings(table: Table, features: _Features) -> Reasons:
    for target, cells in _targets(table):
        if not len(rows := _some_rows(cells)):
            continue
        suspects = recodings.suspects(features.sample(rows), _numbers(cells[rows]))
        if not suspects.any():
            continue
        recodes = recodings.recodes_rating if cells.dtype.is_float() else recodings.recodes_label
        answers, rows = _numbers(cells), _some_rows(cells, _LARGE_SAMPLE)
        for place in np.flatnonzero(suspects).tolist():
            values = features.column(place)
            is_suspect = recodings.suspects(values[rows, None], answers[rows]).item()
            if is_suspect and recodes(values, answers, features.needed):
                yield features.names[place], f"a recoding of {target}"


def _facts_about_groups(table: Table, features: _Features) -> Reasons:
    """Age, a code for sex, a session or an episode tells who speaks, and not how."""
    are_whole = recodings.are_whole(features.sample(_some_rows(table.frame["id"])))
    for group in ("speaker", "dialogue", "split"):
        if group not in table or not are_whole.any():
            continue
        groups = _numbers(table.frame[group])
        order = np.argsort(groups[:_LARGE_SAMPLE])
        is_pair = np.diff(groups[order]) == 0
        first, second = order[:-1][is_pair], order[1:][is_pair]  # pairs of items of one group
        for place in np.flatnonzero(are_whole).tolist():
            values = features.column(place)
            if (np.abs(values[first] - values[second]) > 0).any() or not recodings.are_whole(
                values
            ):
                continue
            known = ~np.isnan(values + groups)
            if recodings.is_fixed_by(values[known], groups[known], features.needed, exactly=True):
                yield features.names[place], f"the same for all of a {group}'s items"


def _outputs(table: Table, features: _Features) -> Reasons:
    """A model's probabilities, and shares of votes."""
    sample, names = features.sample(_some_rows(table.frame["id"])), features.names
    labels = table.all("label")
    if "detail:predicted" in table:  # An export may have no answers yet.
        labels["prediction"] = "detail:predicted"
    lone = _on_a_scale_of_their_own(sample, names)
    runs = list(model_outputs.distributions(sample)) if labels else []
    for target, column in labels.items():
        cells = table.frame[column]
        classes = cells.gather_every(1 + len(cells) // 20_000).unique().drop_nulls().to_list()
        if not 0 < len(classes) <= 1_000:
            continue
        for name in model_outputs.named_after(classes, names):
            yield name, f"named after a class of {target}"
        answers = cache(partial(_numbers, cells))
        for places, scale in runs:
            block = scale(np.column_stack([features.column(place) for place in places]))
            is_foreign = len(places) < len(names) and not any(is_acoustic(names[p]) for p in places)
            if model_outputs.are_probabilities(block, answers(), is_foreign):
                yield from ((names[place], f"probabilities of {target}") for place in places)
        for place in lone:
            rows = _some_rows(cells, _LARGE_SAMPLE)
            if model_outputs.is_probability(features.column(place)[rows], answers()[rows]):
                yield names[place], f"a model's probability of {target}"


def _scores(table: Table, features: _Features) -> Reasons:
    """Columns that are named like a model's scores and also foretell a target, with their kin."""
    families = defaultdict(list)
    for place, name in enumerate(features.names):
        families[output_family(name)].append(place)
    if len(families.pop("", [])) < len(families):  # Its features are scores, as a test's are.
        return
    small = [places for places in families.values() if len(places) <= model_outputs.MOST_OUTPUTS]
    for target, cells in _targets(table) if small else ():
        rows = _some_rows(cells, _LARGE_SAMPLE)
        for places in small:
            columns = np.array([features.column(place)[rows] for place in places])
            if foretell(columns, _numbers(cells[rows]), cells.dtype.is_float()):
                why = f"named like a score, and it foretells {target}"
                yield from ((features.names[place], why) for place in places)


def _on_a_scale_of_their_own(sample: Floats, names: list[str]) -> list[int]:
    """The columns from 0 to 1 with no acoustic name, unless the table is mostly scaled so."""
    is_share = ~((sample < 0) | (sample > 1)).any(axis=0) & ~recodings.are_whole(sample)
    if 2 * is_share.sum() > len(names):
        return []
    return [place for place in np.flatnonzero(is_share).tolist() if not is_acoustic(names[place])]
