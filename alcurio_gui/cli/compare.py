"""Compare strategies over paired repeats, and write their curves, questions, table and figure."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from alcurio_gui.cli.data import read_data, require_data
from alcurio_gui.cli.options import add_settings, add_workers, print_notes, read_settings
from alcurio_gui.cli.setups import add_setup, read_bookmark
from alcurio_gui.cli.study_figures import add_figures, file_names, write_for_paper
from alcurio_gui.files import results_in
from alcurio_gui.interrupts import progress_bar
from alcurio_gui.presenters.figure import Figure
from alcurio_gui.presenters.finished import comparison_plots
from alcurio_gui.presenters.paper_tables import comparison_table
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.sampling.catalogue import parse_strategy
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.studies import sweeps
from alcurio_gui.studies.report import REPORT, Result, as_text, write_report
from alcurio_gui.studies.study import by_repeat, run_all
from alcurio_gui.studies.summary import Plan, Protocol, Summary


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_setup(parser, several=True)
    add_settings(parser, Protocol)
    parser.add_argument(
        "--sweep",
        action="append",
        default=[],
        metavar="NAME[=A,B,...]",
        help="Try several values of a setting, in every strategy that has it. Up to twice.",
    )
    add_workers(parser)
    add_figures(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="Where to write.")


def run(args: argparse.Namespace) -> None:
    require_data(args)
    base, protocol = read_bookmark(args, Bookmark()).setup, read_settings(args, Protocol)
    figure = read_settings(args, Figure)
    names = dict.fromkeys(args.strategies or ["random", base.policy.strategy.spec])
    curves = list(_curves({n: base.with_strategy(parse_strategy(n)) for n in names}, args.sweep))
    with progress_bar() as progress:
        dataset, target = read_data(base.source, progress, base.preparation.target, jobs=args.jobs)
        if target != base.preparation.target:
            curves = [(name, setup.updated({"target": target}), at) for name, setup, at in curves]
        for_paper = file_names(args, ["curves", "heat_map"])
        results_in(args.out, [*REPORT, *for_paper], dataset.inputs)
        plans = [Plan.of(setup, dataset, protocol.repeats) for _, setup, _ in curves]
        runs = by_repeat(runs for plan in plans for runs in plan)
        done = run_all(dataset, runs, args.jobs, progress, args.scheduler)
    summaries = filter(None, (Summary.of(plan, done, protocol) for plan in plans))
    results = [Result(*curve, summary) for curve, summary in zip(curves, summaries, strict=True)]
    write_report(args.out, dataset, results, protocol)

    captions = (part for r in results for part in r.summary.outcomes[0].caption.split(" · "))
    notes = [*dataset.notes, *filter(None, captions)]
    if (reached := max(r.summary.curves.labels[-1] for r in results)) < base.budget:
        notes.append(f"The pool is used up at {reached:,} labels, short of the budget.")
    if all(len(r.summary.curves.labels) == 1 for r in results):
        notes.append("Every label went to a start item, so no strategy chose any.")
    print_notes(notes)
    print(as_text(results, protocol))
    write_for_paper(
        args, figure, comparison_table(results, protocol), comparison_plots(results, protocol)
    )


def _curves(
    setups: dict[str, Setup], specs: list[str]
) -> Iterator[tuple[str, Setup, dict[str, Any]]]:
    def applies(spec: str, setup: Setup) -> bool:
        return spec.partition("=")[0].strip() in sweeps.sweepable(setup)

    # A setting that no strategy has is tried on each, for the error message that it gives.
    unknown = [spec for spec in specs if not any(applies(spec, s) for s in setups.values())]
    for name, setup in setups.items():
        axes = [sweeps.parse_axis(s, setup) for s in specs if applies(s, setup) or s in unknown]
        for cell, swept in sweeps.grid(setup, axes):
            yield name, swept, {axis.setting.name: v for axis, v in zip(axes, cell, strict=True)}
