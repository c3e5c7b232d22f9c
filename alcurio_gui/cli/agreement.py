"""Measure how well the annotators of a project or a table agree: Krippendorff's α."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from alcurio_gui.cli.options import add_settings, given, print_notes, refuse_unused
from alcurio_gui.interrupts import progress_bar
from alcurio_gui.labelling.agreement import HARD_ITEMS, Agreement, worded
from alcurio_gui.labelling.alpha import Level
from alcurio_gui.phrases import counted
from alcurio_gui.presenters.team_page import agreement_lines
from alcurio_gui.project.file_agreement import agreement
from alcurio_gui.readers.source import Source

_ABOUT_TABLES = {"role", "encoding", "decimal", "sheet", "minus_one", "test_set", "tier", "turns"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PROJECT.alcurio|TABLE")
    parser.add_argument(
        "--target", default="", help="By default, the one last worked on, or a table's first."
    )
    parser.add_argument(
        "--level",
        choices=get_args(Level),
        help="How far apart two answers are. By default nominal for classes, ordinal for ratings.",
    )
    parser.add_argument("--json", action="store_true", help="Print every figure as JSON.")
    add_settings(parser, Source, without=Source.declared().keys() - _ABOUT_TABLES)


def run(args: argparse.Namespace) -> None:
    notes: list[str] = []
    options = given(args, Source)
    if Source(str(args.path)).is_project:
        refuse_unused(options, "A project has been read already")
    with progress_bar() as progress:
        progress("Measuring agreement", 0, 0)
        found = agreement(args.path, args.target, args.level, notes.append, **options)
    print_notes(notes)
    if args.json:
        print(json.dumps(found.document(), indent=2, ensure_ascii=False))
    else:
        print("\n".join(_lines(found)))


def _lines(found: Agreement) -> Iterator[str]:
    yield f"{found.target}: {found.summary}"
    if found.items:
        yield HARD_ITEMS
    lines = list(agreement_lines(found))
    width = max((len(name) for name, alpha in lines if alpha), default=0)
    for name, alpha in lines:
        if alpha:
            yield f"  {name:<{width}}  {worded(alpha)} on {counted(alpha.items, 'item')}"
        else:
            yield f"\n{name}"
