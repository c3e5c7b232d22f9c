"""Write a project file for each person of a team, with a share of the items to answer."""

import argparse
from pathlib import Path

from alcurio_gui.cli.options import add_settings, read_settings
from alcurio_gui.interrupts import progress_bar
from alcurio_gui.project.handouts import Handout
from alcurio_gui.project.project import Project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT.alcurio")
    parser.add_argument("names", nargs="+", metavar="NAME")
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--target", default="", help="By default, the one last worked on.")
    add_settings(parser, Handout)


def run(args: argparse.Namespace) -> None:
    settings = read_settings(args, Handout).settings()
    with (
        progress_bar() as progress,
        Project.open(args.project, args.target, read_only=True, progress=progress) as project,
    ):
        paths = project.hand_out(args.names, args.out, progress, **settings)
    print("\n".join(map(str, paths)))
