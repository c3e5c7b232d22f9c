"""Compare Rank-SVM with SVM and SVR over margins and numbers of pairs, and rank every item."""

import argparse
from pathlib import Path

from alcurio_gui.cli.data import read_data, require_data
from alcurio_gui.cli.options import add_settings, print_notes, read_settings
from alcurio_gui.cli.reliability import add_several
from alcurio_gui.cli.study_figures import add_figures, file_names, write_for_paper
from alcurio_gui.files import results_in
from alcurio_gui.interrupts import progress_bar
from alcurio_gui.presenters.figure import Figure
from alcurio_gui.presenters.paper_tables import PaperTable, methods_table
from alcurio_gui.ranking.margins import MarginStudy
from alcurio_gui.ranking.protocol import Design
from alcurio_gui.readers.source import Source
from alcurio_gui.studies.rank_methods import MARGINS, PAIRS, Findings, MethodStudy, Training
from alcurio_gui.studies.rank_report import RANK_REPORT, write_ranking
from alcurio_gui.studies.rank_strategies import PairCurves, PairSimulation, StrategyStudy

_PLOTS = "precision", "sweep", "retention", "reliability", "strategies"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, Source)
    add_settings(parser, Design)
    add_several(parser, "margin", "M", MARGINS)
    add_several(parser, "pairs", "N", PAIRS)
    parser.add_argument(
        "--oracle",
        type=Training.declared()["margin"].read,
        metavar="M",
        help="Also compare the strategies that choose pairs, with a simulated oracle to whom "
        "ratings within this margin sound about the same.",
    )
    add_settings(parser, PairSimulation)
    add_figures(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="Where to write.")


def run(args: argparse.Namespace) -> None:
    require_data(args)
    design, simulation = read_settings(args, Design), read_settings(args, PairSimulation)
    figure = read_settings(args, Figure)
    margins, pairs = sorted(set(args.margin or MARGINS)), sorted(set(args.pairs or PAIRS))
    with progress_bar() as progress:
        dataset, target = read_data(
            read_settings(args, Source), progress, design.target, rated=True
        )
        progress("Trying the margins", 0, 0)
        design = design.but(target=target)
        study = MarginStudy(dataset, design.target)
        yields = study.over(margins)
        results_in(args.out, [*RANK_REPORT, *file_names(args, _PLOTS)], dataset.inputs)
        findings = MethodStudy(dataset, design, margins, pairs, progress).finish()
        curves = None
        if args.oracle is not None:
            curves = StrategyStudy(dataset, design, args.oracle, simulation).finish(progress)
    write_ranking(args.out, yields, findings, curves)

    unused = ["The split column is not used: the protocol draws its own."]
    skipped = (
        why.replace("Lower the margin", "It is left out") for why in findings.problems.values()
    )
    notes = [*dataset.notes, *([] if dataset.is_test is None else unused), *skipped]
    print_notes(notes)
    table = methods_table(findings)
    _print_methods(findings, table)
    if curves:
        _print_strategies(curves)

    at_best = study, findings.training.margin
    plots: dict[str, tuple[object, ...]] = {"precision": (findings,), "sweep": (findings,)}
    plots |= {"retention": at_best} | ({} if study.why_no_agreement else {"reliability": at_best})
    plots |= {"strategies": (curves,)} if curves else {}
    write_for_paper(args, figure, table, plots)


def _print_methods(findings: Findings, table: PaperTable) -> None:
    assert findings.experiment
    folds = findings.experiment.splits.words
    print("Settings chosen on the development set. Means with 95% intervals,")
    print(f"over {folds}")
    scores = "".join(f"{heading:24}" for heading in table.headings[3:])
    print(f"{'':10}{'margin':8}{'pairs':8}{scores}".rstrip())
    for result, (name, _, _, *cells) in zip(findings.winners, table.rows, strict=True):
        _, margin, pairs = result.method
        settings = "".join(f"{'' if each is None else each:<8}" for each in (margin, pairs))
        print(f"{name:10}{settings}{'  '.join(cells)}")


def _print_strategies(curves: PairCurves) -> None:
    print(f"\nP@K ({curves.simulation.k}) after {curves.simulation.comparisons:,} comparisons,")
    print(f"over {curves.split}")
    for curve in curves.by_strategy:
        match = f"matches random from {curve.needs:,}" if curve.needs else "ends below random"
        verdict = "" if curve.strategy == "random" else match
        print(f"{curve.strategy:13}{curve.precision.mean[-1]:.3f}  {verdict}".rstrip())
