"""Describe a data set: its items, features, classes and ratings."""

import argparse
import json
from typing import Any

import numpy as np

from alcurio_gui.cli.options import add_settings, progress_bar, read_settings, require_data
from alcurio_gui.data import margin
from alcurio_gui.data.dataset import Dataset, Labels
from alcurio_gui.data.source import Source
from alcurio_gui.errors import listing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, Source)
    parser.add_argument("--json", action="store_true", help="Print JSON.")


def run(args: argparse.Namespace) -> None:
    require_data(args)
    with progress_bar() as progress:
        facts = describe(read_settings(args, Source).read(progress))
    if args.json:
        print(json.dumps(facts, indent=2))
        return
    for name, value in facts.items():
        if isinstance(value, dict):
            value = [f"{key} ({count:,})" for key, count in value.items()]
        if isinstance(value, list):
            value = "\n           ".join(value) if name == "notes" else listing(value)
        if value:
            print(f"{name:<10} {value}")


def describe(dataset: Dataset) -> dict[str, Any]:
    labels = next(iter(dataset.labels.values()), None)
    if labels is None and dataset.truth:  # A made-up problem's rating stands for its classes.
        rating = next(iter(dataset.ratings.values()))
        offsets = margin.Scale.of(rating, np.ones(len(dataset), dtype=bool)).offsets(rating.values)
        labels = Labels(margin.CLASSES, margin.held_out_classes(offsets))
    return {
        "name": dataset.name,
        "items": len(dataset),
        "test": 0 if dataset.is_test is None else int(dataset.is_test.sum()),
        "speakers": 0 if dataset.speakers is None else len(set(dataset.speakers)),
        "features": list(dataset.feature_names),
        "classes": labels.counts() if labels else {},
        "ratings": list(dataset.ratings),
        "targets": list(dataset.targets),
        "synthetic": dataset.synthetic,
        "notes": list(dataset.notes),
    }
