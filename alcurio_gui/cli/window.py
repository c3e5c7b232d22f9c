"""Open the window, on the toy problem, on DATA, a PROJECT.alcurio, SET-UP.json or LESSON.toml."""

import argparse
import gc
import sys
from contextlib import suppress
from pathlib import Path

from alcurio_gui.cli.options import read_settings
from alcurio_gui.cli.qt import needing_qt
from alcurio_gui.cli.setups import add_setup, add_view, read_bookmark
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.task import find_target
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import progress_bar
from alcurio_gui.project import setup_files
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.project.project import Project
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import Source
from alcurio_gui.studies.presets import opening


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_setup(parser)
    add_view(parser)


def run(args: argparse.Namespace) -> None:
    if args.data and setup_files.is_setup_file(Path(args.data)):
        args.setup, args.data = Path(args.data), None
    lesson = None
    if args.data and Path(args.data).suffix.lower() == ".toml":
        lesson, args.data = Path(args.data).expanduser(), None
    source = read_settings(args, Source)
    bookmark = read_bookmark(args, opening(source, plane=()))
    is_plain = bookmark.setup == opening(source, plane=()).setup and not bookmark.others
    if is_plain and not (args.axes or bookmark.view.layout == "unfolded"):
        args.plugin = []  # They have been run.
        bookmark = read_bookmark(args, opening(source))  # Otherwise the options say how to cut.
    problem = None
    try:
        data = _read(bookmark)
        if lesson:
            from alcurio_gui.presenters.lesson_files import read_lesson

            read_lesson(lesson)  # A mistake is told here, before any window opens.
    except AlcurioError as error:
        if not getattr(sys, "frozen", False):
            raise
        # The bundle is started by a double click, so nobody would see the standard error.
        bookmark, data, problem = opening(Source()), None, error
    gc.disable()  # Loading Qt makes much for it to scan, and the window collects by itself.
    with needing_qt():
        from alcurio_gui.ui.app import open_window
    open_window(bookmark, data, problem, is_plain=not (args.data or args.setup), lesson=lesson)


def _read(bookmark: Bookmark) -> Dataset | Project | None:
    """The data, unless it is better read with the window open."""
    source = bookmark.setup.source
    data: Dataset | Project | None = None
    if source.is_project:
        data = Project.open(source.path, bookmark.setup.preparation.target, keep_sample=True)
    elif not source.path.is_dir():  # Recordings take a while, so the window shows their progress.
        with suppress(NeedsChoice), progress_bar() as progress:
            progress(f"Reading {source.path.name}", 0, 0)
            data = read_source(source, progress)
            find_target(data, bookmark.setup.preparation.target)
    return data
