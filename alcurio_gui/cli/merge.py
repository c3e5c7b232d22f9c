"""Merge copies of a project, or the files that were handed out, into a new project."""

import argparse
from pathlib import Path

from alcurio_gui.cli.options import print_notes
from alcurio_gui.interrupts import progress_bar
from alcurio_gui.project.merging import merge


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "projects", type=Path, nargs="+", metavar="PROJECT.alcurio", help="They stay as they are."
    )
    parser.add_argument("--out", type=Path, required=True, metavar="ALL.alcurio")


def run(args: argparse.Namespace) -> None:
    with progress_bar() as progress:
        merged = merge(args.projects, args.out, progress)
    print_notes(merged.notes)
    print(merged)
