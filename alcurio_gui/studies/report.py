"""The files that a comparison leaves behind."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.files import write_json
from alcurio_gui.sampling.measures import MEASURES
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.studies.summary import SCOPE, Protocol, Summary
from alcurio_gui.studies.sweeps import EXPLORATORY

REPORT = "curves.csv", "queries.csv", "summary.csv", "settings.json"


class Result(NamedTuple):
    """One curve of a report."""

    name: str
    setup: Setup
    swept: dict[str, Any]  # the values that a sweep gave it
    summary: Summary


def optimum(results: Sequence[Result]) -> Result | None:
    """The swept curve of largest area."""
    swept = (result for result in results if result.swept)
    return max(swept, key=lambda result: float(result.summary.area.mean), default=None)


def write_report(
    folder: Path, dataset: Dataset, results: Sequence[Result], protocol: Protocol
) -> None:
    """Write the files of `REPORT`."""
    from alcurio_gui.project.tables import write_table

    swept = dict.fromkeys(name for result in results for name in result.swept)
    keys = [{"strategy": r.name, **{name: r.swept.get(name) for name in swept}} for r in results]
    runs = [
        (key | {"repeat": repeat}, outcome)
        for key, result in zip(keys, results, strict=True)
        for repeat, outcome in enumerate(result.summary.outcomes)
    ]

    def write_long(name: str, columns: dict[str, list[Any]]) -> None:
        lengths = [len(part) for part in next(iter(columns.values()))]
        per_run = {k: np.array([key[k] for key, _ in runs], dtype=object) for k in runs[0][0]}
        repeated = {k: np.repeat(values, lengths) for k, values in per_run.items()}
        write_table(folder / name, repeated | {k: np.concatenate(v) for k, v in columns.items()})

    done = [outcome for _, outcome in runs]
    scores = {measure: [each.curve(measure) for each in done] for measure in MEASURES}
    write_long("curves.csv", {"labels": [each.labels for each in done], **scores})
    orders = [np.arange(len(each.rows)) for each in done]
    write_long("queries.csv", {"order": orders, "id": [dataset.ids[each.rows] for each in done]})

    best = optimum(results)
    rows = [
        key | _row(r.summary, protocol, r is best) for key, r in zip(keys, results, strict=True)
    ]
    write_table(folder / "summary.csv", {name: [row[name] for row in rows] for name in rows[0]})
    curves = [
        {"strategy": name, "setup": setup.flat(every=True), "sigmas": [o.sigma for o in s.outcomes]}
        for name, setup, _, s in results
    ]
    about = {"split": done[0].split, "intervals": f"95%, {SCOPE}", "curves": curves}
    write_json(folder / "settings.json", protocol.settings() | about)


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
    notes = [f"the optimum, {EXPLORATORY}" * is_optimum, first.caption]
    return row | {
        "verdict": summary.verdict,
        "whole_pool": summary.whole_pool,
        "intervals": f"95%, {SCOPE}, {first.split}",
        "notes": " · ".join(filter(None, notes)),
    }
