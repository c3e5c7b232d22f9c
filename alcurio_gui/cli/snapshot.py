"""Draw a run as a PNG, SVG or PDF figure or as a web page, or write its data as CSV."""

import argparse
import os
from pathlib import Path

from alcurio_gui.cli.options import (
    add_settings,
    add_setup,
    add_view,
    read_bookmark,
    read_data,
    read_settings,
    require_data,
)
from alcurio_gui.cli.page import write_lesson_page, write_page
from alcurio_gui.cli.window import needing_qt
from alcurio_gui.errors import AlcurioError
from alcurio_gui.files import spare
from alcurio_gui.interrupts import progress_bar
from alcurio_gui.presenters.axes import check_axes
from alcurio_gui.presenters.controller import Controller
from alcurio_gui.presenters.figure import FORMATS, Figure
from alcurio_gui.presenters.page import Page, lesson_of
from alcurio_gui.presenters.runlog import write_log
from alcurio_gui.presenters.tints import why_no_zones
from alcurio_gui.project.bookmark import Bookmark


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_setup(parser)
    add_view(parser)
    add_settings(parser, Figure)
    add_settings(parser, Page)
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
    if args.out.suffix.lower() not in (*FORMATS, ".gif", ".csv", ".jsonl", ".html"):
        raise AlcurioError(
            f"{args.out}: name a .png, .svg, .pdf, .gif, .csv, .jsonl or .html file."
        )
    page = read_settings(args, Page)
    if Path(args.data or "").suffix.lower() == ".toml":
        write_lesson_page(args, page)
        return
    if str(args.plot).lower() == "treemap":  # 0.2.0's plot. Its data was a row for each zone.
        args.plot, args.layout = "zones" if args.out.suffix.lower() == ".csv" else "map", "unfolded"
    figure, bookmark = read_settings(args, Figure), read_bookmark(args, Bookmark())
    setup, view = bookmark.setup, bookmark.view
    if args.labels is None and not args.setup:
        view = view.but(labels=setup.budget)
    if args.budget is None:
        setup = setup.but(budget=max(setup.budget, view.labels))
    with progress_bar() as progress:
        dataset, target = read_data(setup.source, progress, setup.preparation.target)
    asked, others = setup.preparation.target, bookmark.others
    if target != asked:
        setup, *beside = (
            s.updated({"target": target}) if s.preparation.target in ("", asked) else s
            for s in (setup, *others)
        )
        others = tuple(beside)
    spare(dataset.inputs, args.out)
    controller = Controller(dataset, Bookmark(setup, others, view))
    controller.inspect(figure.plot == "cut")
    if view.item:
        controller.find(view.item)
        controller.look(zone=view.zone)
    frame = controller.frame()
    if frame.problem:
        raise frame.problem
    check_axes(frame.scene.task, view.axes)  # In the window they would give way to defaults.
    if (
        args.layout
        and view.layout == "unfolded"
        and not any(s.boxes for s in frame.scenes.values())
    ):
        raise AlcurioError(
            f"There is nothing to unfold. {why_no_zones(frame.step.policy.strategy)}"
        )
    if args.out.suffix.lower() == ".html":
        lesson = lesson_of(frame.bookmark, dataset, page)
        write_page(args.out, lesson, {setup.source: dataset}, page)
        return
    if args.out.suffix.lower() == ".jsonl":
        write_log(args.out, controller.trial)
        return
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with needing_qt():
        from alcurio_gui.ui.app import snapshot
    snapshot(frame, figure, args.out)
