"""Compare strategies over paired repeats, and write their curves and questions."""

import argparse
import sys
from pathlib import Path

from alcurio_gui.cli.options import (
    JOBS,
    add_settings,
    add_setup,
    progress_bar,
    read_bookmark,
    read_settings,
    require_data,
)
from alcurio_gui.sampling.bookmark import Bookmark
from alcurio_gui.sampling.catalogue import parse_strategy
from alcurio_gui.store.files import make_folder
from alcurio_gui.studies.comparison import Protocol
from alcurio_gui.studies.report import summary, write_report
from alcurio_gui.studies.study import compare


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_setup(parser, strategies=True)
    add_settings(parser, Protocol, without=["band"])
    parser.add_argument("--jobs", type=JOBS.read, metavar="N", help=JOBS.help)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="Where to write.")


def run(args: argparse.Namespace) -> None:
    require_data(args)
    base = read_bookmark(args, Bookmark()).setup
    names = list(dict.fromkeys(args.strategies or ["random", base.policy.strategy.spec]))
    setups = [base.with_strategy(parse_strategy(name)) for name in names]
    repeats = read_settings(args, Protocol).repeats
    with progress_bar() as progress:
        dataset = base.source.read(progress)
        make_folder(args.out)
        outcomes = compare(dataset, setups, repeats, args.jobs, progress)
    write_report(args.out, dataset, names, setups, outcomes)

    table = summary(names, outcomes)
    notes = [*dataset.notes, *dict.fromkeys(filter(None, table["notes"]))]
    if (reached := max(table["labels"])) < base.budget:
        notes.append(f"The pool is used up at {reached:,} labels, short of the budget.")
    for note in notes:
        print(f"note: {note}", file=sys.stderr)
    width = max(map(len, names))
    print(f"{'':{width}}  AUC at {reached:,} labels ({table['intervals'][0]})")
    for name, *limits in zip(names, table["auc"], table["auc_low"], table["auc_high"], strict=True):
        interval = " ({1:.4f} to {2:.4f})" * (repeats > 1)
        print(f"{name:{width}}  " + ("{0:.4f}" + interval).format(*limits))
