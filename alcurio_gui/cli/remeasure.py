"""Give a project other features: measure its recordings with --set, or read them from a table."""

import argparse
from pathlib import Path

from alcurio_gui.cli.options import add_settings, read_settings
from alcurio_gui.interrupts import progress_bar
from alcurio_gui.project.project import Project
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import Source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT.alcurio")
    parser.add_argument("--scheduler", default="", metavar="ADDRESS", help="Use this Dask cluster.")
    add_settings(parser, Source)


def run(args: argparse.Namespace) -> None:
    source = read_settings(args, Source)
    with progress_bar() as progress, Project.open(args.project, progress=progress) as project:
        data = read_source(source, progress, scheduler=args.scheduler) if args.data else None
        project.use_features(data or source.set, progress, args.scheduler)
        print(f"{args.project} now has {len(project.dataset.feature_names):,} features.")
