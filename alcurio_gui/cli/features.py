"""Turn a folder of recordings into a table of features, with one row per clip."""

import argparse
import sys
from pathlib import Path

from alcurio_gui.cli.data import add_file_options
from alcurio_gui.cli.options import add_workers, print_notes, read_settings
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.files import make_folder, spare
from alcurio_gui.interrupts import progress_bar
from alcurio_gui.phrases import counted
from alcurio_gui.project.tables import check_format, dataset_columns, write_table
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import Source
from alcurio_gui.speech.sets import FEATURE_SETS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="FOLDER", help="Recordings, or a corpus.")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="TABLE.csv", help="CSV, TSV, xlsx or Parquet."
    )
    add_workers(parser)
    add_file_options(parser)


def run(args: argparse.Namespace) -> None:
    source = read_settings(args, Source)
    if not args.out.suffix or args.out.is_dir():
        raise AlcurioError(f"{args.out}: the table must be a file, such as features.csv.")
    check_format(args.out)
    make_folder(args.out.parent)
    terms = FEATURE_SETS[source.set].terms
    print_notes(filter(None, [terms]))  # Before the work, since they may be a reason to stop.
    dataset = _read(source, args.jobs, args.scheduler)
    if not dataset.feature_names:
        raise AlcurioError(f"{source.data} has no recordings to measure.")
    spare(dataset.inputs, args.out)
    with progress_bar() as progress:
        progress(f"Writing {args.out.name}", 0, 0)
        write_table(args.out, dataset_columns(dataset))
    print_notes(note for note in dataset.notes if note != terms)
    print(f"{args.out}: {counted(len(dataset), 'clip')}, {len(dataset.feature_names):,} features")


def _read(source: Source, jobs: int | None, scheduler: str) -> Dataset:
    try:
        with progress_bar() as progress:
            return read_source(source, progress, jobs, scheduler=scheduler)
    except NeedsChoice as question:
        if question.setting != "subfolders":
            raise
        # The features are the same whatever the answer, and the column `file` keeps the folders.
        unlabelled = list(question.choices)[-1]
        print(f"{question}\nGoing on with --subfolders {unlabelled}.", file=sys.stderr)
        return _read(question.answer(source, unlabelled), jobs, scheduler)
