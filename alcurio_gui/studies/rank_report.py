"""The tables that the ranking studies leave behind."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from alcurio_gui.arrays import Columns
from alcurio_gui.files import write_json
from alcurio_gui.ranking.experiment import MethodResult, Trained
from alcurio_gui.ranking.margins import Yield
from alcurio_gui.ranking.precision import KS
from alcurio_gui.studies.rank_jobs import over_folds
from alcurio_gui.studies.rank_methods import Findings
from alcurio_gui.studies.rank_strategies import PairCurves
from alcurio_gui.studies.statistics import Interval

MARGIN_REPORT = "retention.csv", "reliability.csv"
RANK_REPORT = (
    *MARGIN_REPORT,
    *(
        "strategies.csv",
        "precision.csv",
        "sweep.csv",
        "summary.csv",
        "ranking.csv",
        "settings.json",
    ),
)


def by_column(rows: Iterable[Mapping[str, Any]]) -> Columns:
    table: Columns = {}
    for row in rows:
        for name, cell in row.items():
            table.setdefault(name, []).append(cell)
    return table


def retention_table(yields: Sequence[Yield]) -> Columns:
    kinds = "items in a class", "items in a pair", "pairs"
    return by_column(
        {"kind": kind, "margin": each.margin, "share": share, "count": count}
        for each in yields
        for kind, share, count in zip(
            kinds, each.shares, (each.in_a_class, each.in_a_pair, each.pairs), strict=True
        )
    )


def reliability_table(yields: Sequence[Yield]) -> Columns:
    return by_column(
        {"kind": kind, "margin": each.margin, "agreement": found.share, "cases": found.cases}
        for each in yields
        for kind, found in (("binary", each.binary), ("pairwise", each.pairwise))
    )


def precision_table(findings: Findings, margins: Sequence[float], pairs: Sequence[int]) -> Columns:
    """Every method in every cell: the rivals' rows repeat where they ignore a setting."""
    return by_column(
        {"method": trained.method, "margin": margin, "pairs": count, "k": k, **limits}
        for margin in margins
        for count in pairs
        for trained in Trained.all_at(margin, count)
        if (result := findings.results.get(trained))
        for k, limits in zip(KS, _limits(over_folds(result.precisions)), strict=True)
    )


def sweep_table(findings: Findings) -> Columns:
    """What was tried, what development chose, and how that did on the test speakers."""
    chosen = {result.trained for result in findings.winners}
    return by_column(
        {
            **trained._asdict(),
            "constraints": result.constraints,
            "strength": result.strength,
            "epsilon": result.epsilon,
            "development": result.development,
            "test": float(result.precisions.mean()),
            "chosen": trained in chosen,
        }
        for trained in findings.swept
        if (result := findings.results.get(trained))
    )


def summary_table(winners: Sequence[MethodResult]) -> Columns:
    """Each method at its chosen settings, and the first one's lead over it, paired by fold."""
    return by_column(
        {**result.trained._asdict(), "k": k, **own, **lead}
        for result in winners
        for k, own, lead in zip(
            KS,
            _limits(over_folds(result.precisions)),
            _limits(over_folds(winners[0].precisions - result.precisions), "lead", "lead_"),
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
    return by_column(
        {"strategy": race.strategy, "margin": curves.margin, "comparisons": int(comparisons)}
        | {"k": curves.asking.k, **limits}
        for race in curves.races
        for comparisons, limits in zip(curves.comparisons, _limits(race.precision), strict=True)
    )


def write_ranking(
    folder: Path,
    yields: Sequence[Yield] = (),
    findings: Findings | None = None,
    curves: PairCurves | None = None,
) -> None:
    """Write a table for everything that is there."""
    from alcurio_gui.project.tables import write_table

    tables = {"retention": retention_table(yields)}
    if any(each.binary.cases or each.pairwise.cases for each in yields):
        tables["reliability"] = reliability_table(yields)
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


def _limits(
    interval: Interval, name: str = "precision", prefix: str = ""
) -> Iterator[dict[str, float]]:
    ends = -1 if prefix else 0, 1
    for values in np.clip(np.transpose(interval), *ends).tolist():
        yield dict(zip((name, f"{prefix}low", f"{prefix}high"), values, strict=True))
