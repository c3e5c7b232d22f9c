"""Draw a run as a PNG, SVG or PDF figure or as a web page, or write its data as CSV."""

import argparse
import os
from pathlib import Path

from alcurio_gui.cli.data import read_data, require_data
from alcurio_gui.cli.options import add_settings, read_settings
from alcurio_gui.cli.page import write_lesson_page, write_page
from alcurio_gui.cli.qt import needing_qt
from alcurio_gui.cli.setups import add_setup, add_view, read_bookmark
from alcurio_gui.errors import AlcurioError
from alcurio_gui.files import spare
from alcurio_gui.interrupts import progress_bar
from alcurio_gui.presenters.axes import check_axes
from alcurio_gui.presenters.controller import Controller
from alcurio_gui.presenters.figure import FORMATS, Figure
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.log_export import write_log
from alcurio_gui.presenters.tints import why_no_zones
from alcurio_gui.presenters.web_page import WebPage, lesson_of
from alcurio_gui.project.bookmark import Bookmark, View


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_setup(parser)
    add_view(parser)
    add_settings(parser, Figure)
    add_settings(parser, WebPage)
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="FILE",
        help="A .png, .svg or .pdf figure, its data as .csv, the run so far as a .gif, "
        "its log as .jsonl, or the whole run or a LESSON.toml as an .html page.",
    )


def run(args: argparse.Namespace) -> None:
    require_data(args)
    if (suffix := args.out.suffix.lower()) not in (*FORMATS, ".gif", ".csv", ".jsonl", ".html"):
        raise AlcurioError(
            f"{args.out}: name a .png, .svg, .pdf, .gif, .csv, .jsonl or .html file."
        )
    page = read_settings(args, WebPage)
    if Path(args.data or "").suffix.lower() == ".toml":
        write_lesson_page(args, page)
        return
    if str(args.plot).lower() == "treemap":  # 0.2.0's plot. Its data was a row for each zone.
        args.plot, args.layout = "zones" if suffix == ".csv" else "map", "unfolded"
    figure, bookmark = read_settings(args, Figure), _bookmark(args)
    source = bookmark.setup.source
    with progress_bar() as progress:
        dataset, target = read_data(source, progress, bookmark.setup.preparation.target)
        spare(dataset.inputs, args.out)
        progress("Simulating", 0, 0)
        controller = Controller(dataset, _with_target(bookmark, target))
        frame = _frame(controller, bookmark.view, figure)
    has_zones = any(scene.boxes for scene in frame.scenes.values())
    if args.layout and bookmark.view.layout == "unfolded" and not has_zones:
        why = why_no_zones(frame.step.policy.strategy)
        raise AlcurioError(f"There is nothing to unfold. {why}")
    if suffix == ".html":
        write_page(args.out, lesson_of(frame.bookmark, dataset, page), {source: dataset}, page)
        return
    with progress_bar() as progress:
        progress(f"Writing {args.out.name}", 0, 0)
        if suffix == ".jsonl":
            write_log(args.out, controller.simulation)
            return
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        with needing_qt():
            from alcurio_gui.ui.app import snapshot
        snapshot(frame, figure, args.out)


def _bookmark(args: argparse.Namespace) -> Bookmark:
    """By default the view is at the end of the budget, and the budget reaches the view."""
    bookmark = read_bookmark(args, Bookmark())
    setup, view = bookmark.setup, bookmark.view
    if args.labels is None and not args.setup:
        view = view.but(labels=setup.budget)
    if args.budget is None:
        setup = setup.but(budget=max(setup.budget, view.labels))
    return Bookmark(setup, bookmark.others, view)


def _with_target(bookmark: Bookmark, target: str) -> Bookmark:
    """With a project's own target in each run that names no other."""
    if target == (asked := bookmark.setup.preparation.target):
        return bookmark
    setup, *others = (
        each.updated({"target": target}) if each.preparation.target in ("", asked) else each
        for each in (bookmark.setup, *bookmark.others)
    )
    return Bookmark(setup, tuple(others), bookmark.view)


def _frame(controller: Controller, view: View, figure: Figure) -> Frame:
    """What the window would show. What it would pass over is an error here."""
    controller.inspect(figure.plot == "cut")
    if view.item:
        controller.find(view.item)
        controller.look(zone=view.zone)
    frame = controller.frame()
    if frame.problem:
        raise frame.problem
    check_axes(frame.scene.task, view.axes)
    return frame
