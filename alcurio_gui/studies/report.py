"""The files that a comparison leaves behind."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.store.files import write_json
from alcurio_gui.studies.statistics import Curves, confidence
from alcurio_gui.studies.workers import Outcome


def summary(names: Sequence[str], outcomes: Sequence[Sequence[Outcome]]) -> dict[str, list[Any]]:
    """A row for each curve: its final and its mean AUC, with 95% intervals."""
    rows = []
    for name, runs in zip(names, outcomes, strict=True):
        curves = Curves.of(runs)
        row = {"strategy": name, "repeats": len(runs), "labels": int(curves.labels[-1])}
        for measure, samples in (("auc", curves.aucs[:, -1]), ("mean_auc", curves.areas)):
            limits = map(float, confidence(samples))
            row |= zip((measure, f"{measure}_low", f"{measure}_high"), limits, strict=True)
        rows.append(row | {"intervals": f"95%, {runs[0].split}", "notes": runs[0].caption})
    return {column: [row[column] for row in rows] for column in rows[0]}


def write_report(
    folder: Path,
    dataset: Dataset,
    names: Sequence[str],
    setups: Sequence[Setup],
    outcomes: Sequence[Sequence[Outcome]],
) -> None:
    """Write curves.csv, queries.csv, summary.csv and settings.json."""
    from alcurio_gui.store.tables import write_csv

    runs = [
        (n, r, run) for n, its in zip(names, outcomes, strict=True) for r, run in enumerate(its)
    ]

    def write_long(name: str, columns: dict[str, list[Any]]) -> None:
        lengths = [len(part) for part in next(iter(columns.values()))]
        keys = {
            "strategy": np.repeat(np.array([run[0] for run in runs], dtype=object), lengths),
            "repeat": np.repeat([run[1] for run in runs], lengths),
        }
        write_csv(folder / name, keys | {k: np.concatenate(v) for k, v in columns.items()})

    done = [run[2] for run in runs]
    write_long("curves.csv", {"labels": [o.labels for o in done], "auc": [o.aucs for o in done]})
    orders = [np.arange(len(each.rows)) for each in done]
    write_long("queries.csv", {"order": orders, "id": [dataset.ids[each.rows] for each in done]})
    write_csv(folder / "summary.csv", summary(names, outcomes))
    curves = [
        {"strategy": name, "setup": setup.flat(every=True), "sigmas": [run.sigma for run in its]}
        for name, setup, its in zip(names, setups, outcomes, strict=True)
    ]
    write_json(folder / "settings.json", {"repeats": len(outcomes[0]), "curves": curves})
