"""The options that make a set-up and a view, which the window, compare and snapshot share."""

import argparse
import shlex
from dataclasses import replace
from pathlib import Path

from alcurio_gui.cli import Parser
from alcurio_gui.cli.options import add_plugins, add_settings, given
from alcurio_gui.data.preparation import Preparation
from alcurio_gui.errors import AlcurioError
from alcurio_gui.project import setup_files
from alcurio_gui.project.bookmark import Bookmark, View
from alcurio_gui.readers.source import Source
from alcurio_gui.sampling.catalogue import load_plugin
from alcurio_gui.sampling.setup import Policy, Setup


def add_setup(parser: argparse.ArgumentParser, several: bool = False) -> None:
    """The data, and the options that make a set-up. With `several`, --strategy may be repeated."""
    add_settings(parser, Source)
    parser.add_argument("--setup", type=Path, metavar="FILE", help="Start from a saved set-up.")
    add_plugins(parser)
    _add_run(parser, several)


def add_view(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, View)
    parser.add_argument(
        "--beside",
        action="append",
        metavar="'OPTIONS'",
        help="Another run on the same data, as in --beside='--strategy random --sigma 0.2'.",
    )


def read_bookmark(args: argparse.Namespace, base: Bookmark) -> Bookmark:
    """`base`, or the saved set-up if one is named, changed by the options that the user typed."""
    for path in args.plugin:
        load_plugin(path)
    if args.setup:
        base = setup_files.load(args.setup)
    base = base.on(base.setup.source.but(**given(args, Source)))
    others = list(base.others)
    for text in getattr(args, "beside", None) or ():
        parser = Parser(prog="alcurio snapshot")
        _add_run(parser, several=False)
        try:
            words = shlex.split(text)
        except ValueError as error:
            raise AlcurioError(f"--beside={text}: {error}.") from error
        others.append(_read_run(parser.parse_args(words), Setup(source=base.setup.source)))
    view = base.view.but(**given(args, View))
    return replace(base, setup=_read_run(args, base.setup), others=tuple(others), view=view)


def _add_run(parser: argparse.ArgumentParser, several: bool) -> None:
    parser.add_argument(
        "--strategy",
        dest="strategies" if several else "strategy",
        action="append" if several else "store",
        metavar="SPEC",
        help="A name with optional settings: random, uncertainty, risk:over=labelled, progress, "
        "curiosity:alpha=0.25,split_at=100.",
    )
    parser.add_argument(
        "--model",
        metavar="SPEC",
        help="parzen (the default), logistic, logistic:C=1, or any scikit-learn classifier with "
        "probabilities, such as KNeighborsClassifier:n_neighbors=3.",
    )
    for kind in (Policy, Preparation, Setup):
        add_settings(parser, kind, without=["repeat"] if several else [])
    if not several:
        parser.add_argument(
            "--change",
            action="append",
            nargs="+",
            metavar=("LABELS", "NAME=VALUE"),
            help="Go on with other settings from a position, as in --change 140 alpha=0.9.",
        )


def _read_run(args: argparse.Namespace, base: Setup) -> Setup:
    values = given(args, Policy, Preparation, Setup)
    values |= {name: spec for name in ("strategy", "model") if (spec := getattr(args, name, None))}
    changes = [
        {"labels": labels, **dict(pair.partition("=")[::2] for pair in pairs)}
        for labels, *pairs in getattr(args, "change", None) or ()
    ]
    return base.updated({**values, "changes": changes})
