"""The figures and the tables for a paper that compare and rank leave beside their results."""

import argparse
from collections.abc import Iterable, Mapping
from pathlib import Path

from alcurio_gui.cli.options import add_settings, print_notes
from alcurio_gui.cli.qt import needing_qt
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import progress_bar
from alcurio_gui.presenters.figure import FORMATS, NO_LIMITS, Figure
from alcurio_gui.presenters.paper_tables import MARKUPS, PaperTable, write_markup

_TABLES = [f"summary{suffix}" for suffix in MARKUPS]


def add_figures(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--figures",
        choices=[*(suffix[1:] for suffix in FORMATS), "none"],
        default="pdf",
        help="The format of the figures, or none. Default: pdf.",
    )
    add_settings(parser, Figure, without=["plot"])


def file_names(args: argparse.Namespace, plots: Iterable[str]) -> list[str]:
    """The files that `write_for_paper` may write."""
    return [*_TABLES, *(f"{plot}.{args.figures}" for plot in plots if args.figures != "none")]


def write_for_paper(
    args: argparse.Namespace,
    figure: Figure,
    table: PaperTable,
    plots: Mapping[str, tuple[object, ...]],
) -> None:
    """Write the table, and each plot from its state. Limits are for the first plot.

    The results stand without the figures, so one that cannot be drawn is a note, not a failure.
    """
    for name in _TABLES:
        write_markup(args.out / name, table.worded(figure))
    if args.figures == "none":
        return
    paths = [args.out / f"{plot}.{args.figures}" for plot in plots]
    try:
        with needing_qt():
            from alcurio_gui.ui import study_figures

            study_figures.start()
    except AlcurioError as error:
        print_notes([f"No figure was drawn. {error}", *_about_old(paths)])
        return
    names = table.names
    for path, state in zip(paths, plots.values(), strict=True):
        try:
            with progress_bar() as progress:
                progress(f"Drawing {path.name}", 0, 0)
                names += study_figures.save(
                    path, state, figure if path == paths[0] else figure.but(**NO_LIMITS)
                )
        except AlcurioError as error:
            print_notes([f"{path.name} was not drawn. {error}", *_about_old([path])])
    try:
        figure.check_names(dict.fromkeys(names))
    except AlcurioError as error:
        print_notes([str(error)])


def _about_old(paths: list[Path]) -> list[str]:
    return [f"{path} is left from an earlier run." for path in paths if path.exists()]
