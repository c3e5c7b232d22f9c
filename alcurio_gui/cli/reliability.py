"""Measure how many labels each margin leaves, and how well the raters agree on them."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from alcurio_gui.cli.data import read_data, require_data
from alcurio_gui.cli.options import add_settings, print_notes, read_settings
from alcurio_gui.errors import AlcurioError
from alcurio_gui.files import results_in
from alcurio_gui.interrupts import progress_bar
from alcurio_gui.ranking.margins import MarginStudy
from alcurio_gui.ranking.protocol import Design
from alcurio_gui.ranking.reliability import Agreement
from alcurio_gui.readers.source import Source
from alcurio_gui.settings import option
from alcurio_gui.studies.rank_methods import MARGINS, Training
from alcurio_gui.studies.rank_report import MARGIN_REPORT, write_ranking


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, Source)
    add_settings(parser, Design, without=Design.declared().keys() - {"target"})
    add_several(parser, "margin", "M", MARGINS)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="Where to write.")


def add_several(
    parser: argparse.ArgumentParser, name: str, metavar: str, usual: Sequence[float]
) -> None:
    """An option that takes any number of values for one of the training settings."""
    declared = Training.declared()[name]
    help = f"{declared.help} Default: {' '.join(f'{value:g}' for value in usual)}."
    parser.add_argument(
        option(name), type=declared.read, action="extend", nargs="+", metavar=metavar, help=help
    )


def run(args: argparse.Namespace) -> None:
    require_data(args)
    target = read_settings(args, Design).target
    with progress_bar() as progress:
        dataset, target = read_data(read_settings(args, Source), progress, target, rated=True)
        progress("Comparing raters", 0, 0)
        study = MarginStudy(dataset, target)
        if study.why_no_agreement:
            raise AlcurioError(study.why_no_agreement)
        yields = study.over(dict.fromkeys(args.margin or MARGINS))
    notes = [
        f"A margin of {each.margin:g} leaves no pair on which raters can be compared. Lower it."
        for each in yields
        if not each.pairwise.cases
    ]
    if not any(each.binary.cases or each.pairwise.cases for each in yields):
        raise AlcurioError(notes[0])
    results_in(args.out, MARGIN_REPORT, dataset.inputs)
    write_ranking(args.out, yields)

    print_notes([*dataset.notes, *notes])
    print(f"margin  {'binary (cases)':<24}pairwise (cases)")
    for each in yields:
        print(f"{each.margin:<8g}{_cell(each.binary):<24}{_cell(each.pairwise)}")


def _cell(agreement: Agreement) -> str:
    return f"{agreement.share:.4f} ({agreement.cases:,})" if agreement.cases else "none"
