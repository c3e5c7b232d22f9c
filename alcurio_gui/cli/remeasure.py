"""Give a project other features: measure its recordings with --set, or read them from a table."""

import argparse
from pathlib import Path

from alcurio_gui.cli.options import add_scheduler, add_settings, given, read_settings, refuse_unused
from alcurio_gui.interrupts import progress_bar
from alcurio_gui.project.project import Project
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import Source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT.alcurio")
    add_scheduler(parser)
    add_settings(parser, Source, without=["paint"])


def run(args: argparse.Namespace) -> None:
    source = read_settings(args, Source)
    if not args.data:
        refuse_unused(given(args, Source).keys() - {"set"}, "Without DATA no table is read")
    with progress_bar() as progress, Project.open(args.project, progress=progress) as project:
        data = read_source(source, progress, scheduler=args.scheduler) if args.data else None
        project.use_features(data or source.set, progress, args.scheduler)
        count = len(project.dataset.feature_names)
    print(f"{args.project} now has {count:,} features.")
