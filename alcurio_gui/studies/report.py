"""The files that a comparison leaves behind."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from alcurio_gui.arrays import Columns
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.files import write_json
from alcurio_gui.sampling.measures import MEASURES
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.studies.summary import (
    SCOPE,
    Protocol,
    Summary,
    at_random,
    table_headings,
    table_row,
)
from alcurio_gui.studies.sweeps import EXPLORATORY, shown

REPORT = "curves.csv", "queries.csv", "summary.csv", "settings.json"


class Result(NamedTuple):
    """One curve of a report."""

    name: str
    setup: Setup
    swept: dict[str, Any]  # the values that a sweep gave it
    summary: Summary

    @property
    def title(self) -> str:
        return " ".join([self.name, *(f"{name}={shown(v)}" for name, v in self.swept.items())])


def optimum(results: Sequence[Result]) -> Result | None:
    """The swept curve of largest area."""
    swept = (result for result in results if result.swept)
    return max(swept, key=lambda result: float(result.summary.area.mean), default=None)


def curve_columns(results: Sequence[Result]) -> Columns:
    """A row for each batch of each run, with every measure."""
    done = [outcome for result in results for outcome in result.summary.outcomes]
    scores = {measure: [each.curve(measure) for each in done] for measure in MEASURES}
    return _by_run(results, {"labels": [each.labels for each in done], **scores})


def query_columns(results: Sequence[Result], dataset: Dataset) -> Columns:
    """A row for each item that each run asked for."""
    rows = [outcome.rows for result in results for outcome in result.summary.outcomes]
    orders, ids = [np.arange(len(each)) for each in rows], [dataset.ids[each] for each in rows]
    return _by_run(results, {"order": orders, "id": ids})


def summary_columns(results: Sequence[Result], protocol: Protocol) -> Columns:
    """A row for each curve."""
    best, pairs = optimum(results), zip(_keys(results), results, strict=True)
    rows = [key | _row(result.summary, protocol, result is best) for key, result in pairs]
    return {name: [row[name] for row in rows] for name in rows[0]}


def printed_rows(results: Sequence[Result], protocol: Protocol) -> list[list[str]]:
    """The table as a person reads it: the headings, and a row for each curve."""
    rows = [["", *table_headings([result.summary for result in results], protocol), ""]]
    for result in results:
        cells = table_row(result.summary, protocol)
        texts = (f"{value} ({limits})" if limits else value for value, limits in cells)
        rows.append([result.title, *texts, result.summary.verdict])
    return rows


def footnotes(results: Sequence[Result], protocol: Protocol) -> list[str]:
    """What a reader of the table must know."""
    several = f"95% intervals over {protocol.repeats} paired repeats, {SCOPE}"
    basis = several if protocol.repeats > 1 else "One repeat, so no intervals"
    notes = [f"{basis}.", f"Test set: {results[0].summary.outcomes[0].split}."]
    needs = (value for result in results for value in result.summary.needs or ())
    if any(map(np.isinf, needs)):
        notes.append("A number after > is the end of the run, by which the goal was not yet held.")
    if len({at_random(result.setup) for result in results}) > 1:
        notes.append("Each row is set against random sampling with that row's settings.")
    if best := optimum(results):
        notes.append(f"The optimum is {best.title}. That is {EXPLORATORY}.")
    return notes


def as_text(results: Sequence[Result], protocol: Protocol) -> str:
    """The table in aligned columns, over its footnotes."""
    rows = printed_rows(results, protocol)
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join([*lines, *footnotes(results, protocol)])


def write_report(
    folder: Path, dataset: Dataset, results: Sequence[Result], protocol: Protocol
) -> None:
    """Write the files of `REPORT`."""
    from alcurio_gui.project.tables import write_table

    write_table(folder / "curves.csv", curve_columns(results))
    write_table(folder / "queries.csv", query_columns(results, dataset))
    write_table(folder / "summary.csv", summary_columns(results, protocol))
    curves = [
        {"strategy": name, "setup": setup.flat(every=True), "sigmas": [o.sigma for o in s.outcomes]}
        for name, setup, _, s in results
    ]
    about = {
        "split": results[0].summary.outcomes[0].split,
        "intervals": f"95%, {SCOPE}",
        "curves": curves,
    }
    write_json(folder / "settings.json", protocol.settings() | about)


def _keys(results: Sequence[Result]) -> list[dict[str, Any]]:
    """The cells that say which curve a row belongs to."""
    swept = dict.fromkeys(name for result in results for name in result.swept)
    return [{"strategy": r.name, **{name: r.swept.get(name) for name in swept}} for r in results]


def _by_run(results: Sequence[Result], columns: dict[str, list[Any]]) -> Columns:
    """One long table from columns that have an array for each run, in the results' order."""
    runs = [
        key | {"repeat": repeat}
        for key, result in zip(_keys(results), results, strict=True)
        for repeat in range(len(result.summary.outcomes))
    ]
    lengths = [len(part) for part in next(iter(columns.values()))]
    keys = {k: np.repeat(np.array([run[k] for run in runs], object), lengths) for k in runs[0]}
    return {**keys, **{name: np.concatenate(parts) for name, parts in columns.items()}}


def _row(summary: Summary, protocol: Protocol, is_optimum: bool) -> dict[str, Any]:
    first = summary.outcomes[0]
    row: dict[str, Any] = {
        "measure": protocol.measure,
        "repeats": len(summary.outcomes),
        "labels": int(summary.curves.labels[-1]),
        "goal": summary.goal,
    }
    for name, interval in (
        ("final", summary.final),
        ("area", summary.area),
        ("labels_to_goal", summary.needs),
        ("gain_over_random", summary.gain),
    ):
        limits = map(float, interval or [np.nan] * 3)
        row |= zip((name, f"{name}_low", f"{name}_high"), limits, strict=True)
    notes = [f"the optimum, {EXPLORATORY}" if is_optimum else "", first.caption]
    return row | {
        "verdict": summary.verdict,
        "whole_pool": summary.whole_pool,
        "intervals": f"95%, {SCOPE}, {first.split}",
        "notes": " · ".join(filter(None, notes)),
    }
