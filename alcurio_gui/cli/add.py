"""Add recordings or rows to a project. What it has already is left as it is."""

import argparse
from pathlib import Path

from alcurio_gui.cli.data import add_file_options
from alcurio_gui.cli.options import given
from alcurio_gui.interrupts import progress_bar
from alcurio_gui.phrases import counted
from alcurio_gui.project.project import Project
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import Source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT.alcurio")
    parser.add_argument(
        "new", type=Path, metavar="DATA", help="A folder of recordings, or a table."
    )
    add_file_options(parser)


def run(args: argparse.Namespace) -> None:
    with progress_bar() as progress, Project.open(args.project, progress=progress) as project:
        source = project.source_for(args.new).but(**given(args, Source))
        progress(f"Reading {args.new.name}", 0, 0)
        added = project.add(read_source(source, progress), progress)
        total = len(project.dataset)
    print(f"Added {counted(added, 'item')}. {args.project} has {total:,}.")
