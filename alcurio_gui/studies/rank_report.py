"""The tables that the ranking studies leave behind."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from alcurio_gui.arrays import Columns
from alcurio_gui.files import write_json
from alcurio_gui.ranking.experiment import Method, MethodResult
from alcurio_gui.ranking.margins import LabelsLeft
from alcurio_gui.ranking.precision import KS
from alcurio_gui.studies.rank_jobs import over_folds
from alcurio_gui.studies.rank_methods import Findings
from alcurio_gui.studies.rank_strategies import PairCurves
from alcurio_gui.studies.statistics import Interval

MARGIN_REPORT = "retention.csv", "reliability.csv"
RANK_REPORT = (
    *MARGIN_REPORT,
    "strategies.csv",
    "precision.csv",
    "sweep.csv",
    "summary.csv",
    "ranking.csv",
    "settings.json",
)


def by_column(rows: Iterable[Mapping[str, Any]]) -> Columns:
    """Rows that have the same keys, as a table."""
    table: Columns = {}
    for row in rows:
        for name, cell in row.items():
            table.setdefault(name, []).append(cell)
    return table


def retention_table(labels_left: Sequence[LabelsLeft]) -> Columns:
    """How many labels of each kind each margin leaves."""
    kinds = "items in a class", "items in a pair", "pairs"
    return by_column(
        {"kind": kind, "margin": each.margin, "share": share, "count": count}
        for each in labels_left
        for kind, share, count in zip(
            kinds, each.shares, (each.in_a_class, each.in_a_pair, each.pairs), strict=True
        )
    )


def reliability_table(labels_left: Sequence[LabelsLeft]) -> Columns:
    """How far raters agree on each kind of label at each margin."""
    return by_column(
        {"kind": kind, "margin": each.margin, "agreement": found.share, "cases": found.cases}
        for each in labels_left
        for kind, found in (("binary", each.binary), ("pairwise", each.pairwise))
    )


def precision_table(findings: Findings, margins: Sequence[float], pairs: Sequence[int]) -> Columns:
    """Every method in every cell: the rivals' rows repeat where they ignore a setting."""
    return by_column(
        {"method": method.name, "margin": margin, "pairs": count, "k": k, **limits}
        for margin in margins
        for count in pairs
        for method in Method.all_at(margin, count)
        if (result := findings.results.get(method))
        for k, limits in zip(KS, _limits(over_folds(result.precisions)), strict=True)
    )


def sweep_table(findings: Findings) -> Columns:
    """What was tried, what development chose, and how that did on the test speakers."""
    chosen = {result.method for result in findings.winners}
    return by_column(
        {
            **_columns(method),
            "constraints": result.constraints,
            "strength": result.strength,
            "epsilon": result.epsilon,
            "development": result.development,
            "test": float(result.precisions.mean()),
            "chosen": method in chosen,
        }
        for method in findings.swept
        if (result := findings.results.get(method))
    )


def summary_table(winners: Sequence[MethodResult]) -> Columns:
    """Each method at its chosen settings, and the first one's lead over it, paired by fold."""
    return by_column(
        {**_columns(result.method), "k": k, **own, **lead}
        for result in winners
        for k, own, lead in zip(
            KS,
            _limits(over_folds(result.precisions)),
            _lead_limits(over_folds(winners[0].precisions - result.precisions)),
            strict=True,
        )
    )


def write_retrieval(path: Path, findings: Findings) -> None:
    """Every item, from the highest score to the lowest."""
    from alcurio_gui.project.tables import dataset_columns, write_table

    assert findings.retrieval
    assert findings.experiment
    (rows, scores), splits = findings.retrieval, findings.experiment.splits
    known = dataset_columns(splits.dataset)
    places = [name for name in ("file", "start", "end", "speaker") if name in known]
    table = {
        "rank": np.arange(1, len(rows) + 1),
        "id": splits.dataset.ids[rows],
        "score": scores,
        "rating": splits.rating.values[rows],
        "development": splits.development[rows],
    }
    write_table(path, table | {name: np.asarray(known[name])[rows] for name in places})


def pair_table(curves: PairCurves) -> Columns:
    """Each strategy's precision after each number of comparisons."""
    return by_column(
        {"strategy": curve.strategy, "margin": curves.margin, "comparisons": int(comparisons)}
        | {"k": curves.simulation.k, **limits}
        for curve in curves.by_strategy
        for comparisons, limits in zip(curves.comparisons, _limits(curve.precision), strict=True)
    )


def write_ranking(
    folder: Path,
    labels_left: Sequence[LabelsLeft] = (),
    findings: Findings | None = None,
    curves: PairCurves | None = None,
) -> None:
    """Write a table for everything that is there."""
    from alcurio_gui.project.tables import write_table

    tables = {"retention": retention_table(labels_left)}
    if any(each.binary.cases or each.pairwise.cases for each in labels_left):
        tables["reliability"] = reliability_table(labels_left)
    if curves:
        tables["strategies"] = pair_table(curves)
    if findings and findings.experiment:
        margins = sorted({*findings.margins, findings.training.margin})
        pairs = sorted({*findings.pairs, findings.training.pairs})
        tables["precision"] = precision_table(findings, margins, pairs)
        tables["sweep"] = sweep_table(findings)
        tables["summary"] = summary_table(findings.winners)
        if findings.retrieval:
            write_retrieval(folder / "ranking.csv", findings)
        splits, columns = findings.experiment.splits, findings.experiment.columns
        settings = splits.design.settings() | {"target": splits.target, "split": splits.words}
        selected = [splits.dataset.feature_names[column] for column in columns]
        more = {"retrieval": findings.training.settings(), "selected": selected}
        write_json(folder / "settings.json", settings | more)
    for name, table in tables.items():
        if table:
            write_table(folder / f"{name}.csv", table)


def _columns(method: Method) -> dict[str, Any]:
    return {"method": method.name, "margin": method.margin, "pairs": method.pairs}


def _limits(precision: Interval) -> Iterator[dict[str, float]]:
    for mean, low, high in np.transpose(precision.within(0, 1)).tolist():
        yield {"precision": mean, "low": low, "high": high}


def _lead_limits(lead: Interval) -> Iterator[dict[str, float]]:
    for mean, low, high in np.transpose(lead.within(-1, 1)).tolist():
        yield {"lead": mean, "lead_low": low, "lead_high": high}
