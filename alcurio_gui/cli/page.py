"""The part of `snapshot` that writes web pages."""

import argparse
from collections.abc import Mapping
from pathlib import Path

from alcurio_gui.cli.options import given, refuse_unused
from alcurio_gui.cli.qt import needing_qt
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.preparation import Preparation
from alcurio_gui.errors import AlcurioError
from alcurio_gui.files import spare
from alcurio_gui.interrupts import progress_bar
from alcurio_gui.presenters.lesson_files import read_lesson
from alcurio_gui.presenters.lessons import Lesson
from alcurio_gui.presenters.web_page import SUFFIX, WebPage
from alcurio_gui.project.bookmark import View
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import Source
from alcurio_gui.sampling.setup import Policy, Setup


def write_page(
    path: Path, lesson: Lesson, datasets: Mapping[Source, Dataset], page: WebPage
) -> None:
    with needing_qt():  # for the window's colours and captions
        from alcurio_gui.ui.page import document
    with progress_bar() as progress:
        document.write_page(path, lesson, datasets, page, progress)


def write_lesson_page(args: argparse.Namespace, page: WebPage) -> None:
    """DATA is a lesson file, which has its own set-ups, views and texts."""
    if args.out.suffix.lower() != SUFFIX:
        raise AlcurioError(f"{args.out}: a lesson becomes a page, so name an {SUFFIX} file.")
    typed = [*given(args, Source, Preparation, Policy, Setup, View)]
    others = "strategy", "model", "setup", "beside", "change", "text"
    typed += [name for name in others if getattr(args, name)]
    refuse_unused(set(typed) - {"data"}, "A lesson has its own settings")
    lesson = read_lesson(path := Path(args.data).expanduser())
    spare([path], args.out)
    sources = dict.fromkeys(slide.bookmark.setup.source for slide in lesson.slides)
    with progress_bar() as progress:
        datasets = {source: read_source(source, progress) for source in sources}
    write_page(args.out, lesson, datasets, page)
