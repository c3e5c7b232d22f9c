"""Command-line options, made from the settings' own declarations."""

import argparse
import sys
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, TypeVar

from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import listing
from alcurio_gui.settings import Setting, Settings, option

S = TypeVar("S", bound=Settings)

_JOBS = Setting(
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
    """The settings that the user typed, by name."""
    values = {name: getattr(args, name, None) for kind in kinds for name in kind.declared()}
    return {name: value for name, value in values.items() if value is not None}


def read_settings(args: argparse.Namespace, kind: type[S]) -> S:
    return kind(**given(args, kind))


def refuse_unused(names: Iterable[str], why: str) -> None:
    """Refuse options that would have no effect. `why` starts the sentence."""
    if options := sorted(map(option, names)):
        raise AlcurioError(f"{why}, so {listing(options)} cannot apply.")


def add_workers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--jobs", type=_JOBS.read, metavar="N", help=_JOBS.help)
    add_scheduler(parser)


def add_scheduler(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scheduler", default="", metavar="ADDRESS", help="Use this Dask cluster.")


def add_plugins(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--plugin",
        type=Path,
        action="append",
        default=[],
        metavar="FILE.py",
        help="Run this file first, to offer the strategies and models that it defines.",
    )


def print_notes(notes: Iterable[str]) -> None:
    """Each note once, on standard error, so that results can be piped."""
    for note in dict.fromkeys(notes):
        print(f"note: {note}", file=sys.stderr)
