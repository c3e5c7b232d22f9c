"""Open the window, on the toy problem or on DATA."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from alcurio_gui.cli.options import add_setup, add_view, progress_bar, read_bookmark, read_settings
from alcurio_gui.data.choices import NeedsChoice
from alcurio_gui.data.source import Source
from alcurio_gui.data.task import find_target
from alcurio_gui.errors import AlcurioError
from alcurio_gui.studies.presets import opening


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_setup(parser)
    add_view(parser)


def run(args: argparse.Namespace) -> None:
    bookmark = read_bookmark(args, opening(read_settings(args, Source)))
    source, dataset = bookmark.setup.source, None
    if not source.path.is_dir():  # Recordings take a while, so the window shows their progress.
        with suppress(NeedsChoice), progress_bar() as progress:
            dataset = source.read(progress)
            find_target(dataset, bookmark.setup.preparation.target)
    with needing_qt():
        from alcurio_gui.ui.app import open_window
    open_window(bookmark, dataset)


@contextmanager
def needing_qt() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise AlcurioError(
            f"Qt cannot start: {error}. On Linux, install its system libraries; "
            "`python3 packaging/start.py` does that."
        ) from error
