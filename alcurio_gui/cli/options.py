"""Command-line options, made from the settings' own declarations."""

import argparse
import shlex
import sys
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from alcurio_gui.cli import Parser
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.preparation import Preparation
from alcurio_gui.data.targets import with_merged_classes, with_scales
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress
from alcurio_gui.phrases import listing
from alcurio_gui.presenters.commands import option
from alcurio_gui.project import bookmarks
from alcurio_gui.project.bookmark import Bookmark, View
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import Source
from alcurio_gui.sampling.catalogue import load_plugin
from alcurio_gui.sampling.setup import Policy, Setup
from alcurio_gui.settings import Setting, Settings

S = TypeVar("S", bound=Settings)

JOBS = Setting(
    None, "How many processes to use. By default, one per core.", int, 1, 256, name="jobs"
)


def add_settings(
    parser: argparse.ArgumentParser, kind: type[Settings], without: Collection[str] = ()
) -> None:
    """An option for each setting, and for `data` the positional DATA."""
    group = parser.add_argument_group(f"{kind.__name__.lower()} options")
    for name, declared in kind.declared().items():
        if name in without:
            continue
        help = declared.help.replace("%", "%%")
        if name == "data":
            parser.add_argument("data", nargs="?", metavar="DATA", help=help)
        elif declared.kind is bool:
            group.add_argument(option(name), action=argparse.BooleanOptionalAction, help=help)
        elif declared.kind is tuple:
            count = 1 if declared.singly else "+"
            group.add_argument(
                option(name), action="extend", nargs=count, metavar="TEXT", help=help
            )
        else:
            plain = {int: ["N"], float: ["X"], str: [] if declared.words else ["TEXT"]}
            metavar = "|".join([*plain[declared.kind], *declared.words])
            default = f" Default: {declared.default}." if declared.default != "" else ""
            group.add_argument(option(name), metavar=metavar, help=help + default)


def given(args: argparse.Namespace, *kinds: type[Settings]) -> dict[str, Any]:
    """The settings that the user typed."""
    values = {name: getattr(args, name, None) for kind in kinds for name in kind.declared()}
    return {name: value for name, value in values.items() if value is not None}


def read_settings(args: argparse.Namespace, kind: type[S]) -> S:
    return kind(**given(args, kind))


def add_setup(parser: argparse.ArgumentParser, strategies: bool = False) -> None:
    """The data, and the options that make a set-up; with `strategies`, several may be named."""
    add_settings(parser, Source)
    parser.add_argument("--setup", type=Path, metavar="FILE", help="Start from a saved set-up.")
    add_plugins(parser)
    _add_run(parser, strategies)


def add_plugins(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--plugin",
        type=Path,
        action="append",
        default=[],
        metavar="FILE.py",
        help="Run this file first, to offer the strategies and models that it defines.",
    )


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
        base = bookmarks.load(args.setup)
    base = base.on(base.setup.source.but(**given(args, Source)))
    others = list(base.others)
    for text in getattr(args, "beside", None) or ():
        parser = Parser(prog="alcurio snapshot")
        _add_run(parser, strategies=False)
        try:
            words = shlex.split(text)
        except ValueError as error:
            raise AlcurioError(f"--beside={text}: {error}.") from error
        others.append(_read_run(parser.parse_args(words), Setup(source=base.setup.source)))
    view = base.view.but(**given(args, View))
    return replace(base, setup=_read_run(args, base.setup), others=tuple(others), view=view)


def require_data(args: argparse.Namespace) -> None:
    if args.data is None and not getattr(args, "setup", None):
        raise AlcurioError("Name the DATA: toy, demo, a table, a folder or a project.")


def read_data(
    source: Source,
    progress: Progress,
    target: str = "",
    rated: bool = False,
    jobs: int | None = None,
) -> tuple[Dataset, str]:
    """The data, and the name of its target. A project's targets include its own answers.

    Of a project, the target is by default the one last answered; if `rated`, its ratings or pairs.
    """
    from alcurio_gui.project.answered import Answered
    from alcurio_gui.project.project import Project
    from alcurio_gui.project.project_file import SUFFIX

    if source.path.suffix.lower() != SUFFIX or source.path.is_dir():
        return read_source(source, progress, jobs), target
    if unused := source.unusual().keys() - {"data", "merge", "scale"}:
        raise AlcurioError(
            f"A project has been read already, so {listing(map(option, unused))} cannot apply."
        )
    with Project.open(source.path, read_only=True, progress=progress) as project:
        answered = Answered.of(project.session)
        target, dataset = answered.target(target, rated), answered.dataset
    own = f"The target is the project's own {target}. Scores hold for the items that were asked."
    notes = [own] if target in answered.questions else []
    dataset = with_scales(with_merged_classes(dataset, source.merge), source.scale)
    return replace(
        dataset, notes=[*dataset.notes, *notes], inputs=(*dataset.inputs, source.path)
    ), target


def print_notes(notes: Iterable[str]) -> None:
    for note in dict.fromkeys(notes):
        print(f"note: {note}", file=sys.stderr)


def _add_run(parser: argparse.ArgumentParser, strategies: bool) -> None:
    parser.add_argument(
        "--strategy",
        dest="strategies" if strategies else "strategy",
        action="append" if strategies else "store",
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
        add_settings(parser, kind, without=["repeat"] if strategies else [])
    if not strategies:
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
