"""Describe a data set: its items, features, classes and ratings."""

import argparse
import json

from alcurio_gui.cli.data import read_data, require_data
from alcurio_gui.cli.options import add_settings, read_settings
from alcurio_gui.data.description import as_text, describe
from alcurio_gui.interrupts import progress_bar
from alcurio_gui.readers.source import Source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, Source)
    parser.add_argument("--json", action="store_true", help="Print JSON.")


def run(args: argparse.Namespace) -> None:
    require_data(args)
    with progress_bar() as progress:
        facts = describe(read_data(read_settings(args, Source), progress)[0])
    print(json.dumps(facts, indent=2) if args.json else as_text(facts))
