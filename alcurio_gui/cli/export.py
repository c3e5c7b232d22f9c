"""Write a project's answers as a table or as annotation files, or its predictions for new data."""

import argparse
from pathlib import Path

from alcurio_gui.cli.data import add_file_options
from alcurio_gui.cli.options import add_plugins, add_settings, given, read_settings, refuse_unused
from alcurio_gui.interrupts import progress_bar
from alcurio_gui.labelling.predictions import Rule
from alcurio_gui.labelling.question import question_kinds
from alcurio_gui.labelling.together import ALL
from alcurio_gui.project.annotation_formats import FORMATS
from alcurio_gui.project.project import Project
from alcurio_gui.project.tables import check_format
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import Source
from alcurio_gui.sampling.catalogue import load_plugin


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT.alcurio")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="LABELS.csv", help="With --format, a folder."
    )
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=list(FORMATS),
        help="Write an annotation file for each recording, or audformat's tables.",
    )
    parser.add_argument("--target", default="", help="By default, the one last worked on.")
    parser.add_argument(
        "--table",
        choices=[table for kind in question_kinds().values() for table in kind.tables] + [ALL],
        default="",
        help="The classes or the ratings with their predictions, the scores learnt from pairs, the "
        "pairs' answers, or all the questions side by side. By default, the latest answered.",
    )
    parser.add_argument(
        "--per-recording", action="store_true", help="A row for each recording, not each item."
    )
    parser.add_argument(
        "--apply",
        type=Path,
        metavar="DATA",
        help="Predict for this table or folder instead. The source options say how to read it.",
    )
    add_plugins(parser)
    add_settings(parser, Rule)
    add_file_options(parser)


def run(args: argparse.Namespace) -> None:
    rule = read_settings(args, Rule)
    for path in args.plugin:
        load_plugin(path)
    if not args.format:
        check_format(args.out)
    if not args.apply:
        refuse_unused(given(args, Source), "Without --apply no data is read")
    with (
        progress_bar() as progress,
        Project.open(args.project, args.target, read_only=True, progress=progress) as project,
    ):
        new = None
        if args.apply:
            progress(f"Reading {args.apply.name}", 0, 0)
            new = read_source(project.source_for(args.apply).but(**given(args, Source)), progress)
        progress(f"Writing {args.out.name}", 0, 0)
        project.export(
            args.out,
            new,
            args.per_recording,
            args.table,
            args.format or "",
            progress=progress,
            **rule.unusual(),
        )
