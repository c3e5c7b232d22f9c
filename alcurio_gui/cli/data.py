"""A command's DATA: its options, and reading it."""

import argparse
from dataclasses import replace

from alcurio_gui.cli.options import add_settings, refuse_unused
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.targets import with_merged_classes, with_scales
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import Source


def add_file_options(parser: argparse.ArgumentParser) -> None:
    """How to read a table or a folder that the command names in an argument of its own."""
    add_settings(parser, Source, without=["data", "paint"])


def require_data(args: argparse.Namespace) -> None:
    if args.data is None and not getattr(args, "setup", None):
        raise AlcurioError("Name the DATA: toy, demo, a table, a folder or a project.")


def read_data(
    source: Source,
    progress: Progress,
    target: str = "",
    rated: bool = False,
    jobs: int | None = None,
) -> tuple[Dataset, str]:
    """The data, and the name of its target. A project's targets include its own answers.

    Of a project, the target is by default the one last answered; if `rated`, its ratings or pairs.
    """
    progress(f"Reading {source.path.name}", 0, 0)
    if not source.is_project:
        return read_source(source, progress, jobs), target
    # These are slow to import, and a table needs neither.
    from alcurio_gui.project.answered import Answered
    from alcurio_gui.project.project import Project

    unused = source.unusual().keys() - {"data", "merge", "scale"}
    refuse_unused(unused, "A project has been read already")
    with Project.open(source.path, read_only=True, progress=progress) as project:
        answered = Answered.of(project.session)
        target, dataset = answered.target(target, rated), answered.dataset
    dataset = with_scales(with_merged_classes(dataset, source.merge), source.scale)
    own = f"The target is the project's own {target}. Scores hold for the items that were asked."
    notes = [*dataset.notes, own] if target in answered.questions else dataset.notes
    return replace(dataset, notes=notes, inputs=(*dataset.inputs, source.path)), target
