"""The commands. Each is a module with `add_arguments` and `run`, imported only when it is used."""

import argparse
import difflib
import importlib
import io
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from alcurio_gui.errors import AlcurioError
from alcurio_gui.paths import version

COMMANDS = {
    "info": "describe a data set",
    "compare": "compare strategies over paired repeats",
    "snapshot": "draw a figure of one moment in a run",
    "features": "turn a folder of recordings into a table of features",
    "rank": "study margins and numbers of pairs for ranking by a rating",
    "reliability": "measure how well raters agree on classes and on pairs",
    "add": "add recordings or rows to a project",
    "remeasure": "give a project other features, keeping every answer",
    "handout": "write a project file for each person of a team",
    "merge": "merge a team's project files into one",
    "agreement": "measure how well the annotators of a project or a table agree",
    "export": "write a project's labels and predictions as a table",
}


class Parser(argparse.ArgumentParser):
    """Reports a mistake in one line."""

    def error(self, message: str) -> NoReturn:
        raise AlcurioError(f"{message}. See {self.prog} --help.")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and give its exit code."""
    try:
        with _standard_output():
            _run(list(sys.argv[1:] if arguments is None else arguments))
    except BrokenPipeError:  # The reader has seen enough, as `head` does.
        return 141
    except (AlcurioError, OSError) as error:
        # A plugin's error has its traceback as details.
        print(f"{getattr(error, 'details', '')}alcurio: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _run(arguments: list[str]) -> None:
    name = arguments.pop(0) if arguments and arguments[0] in COMMANDS else ""
    if arguments and not name:
        _refuse_misspelt(arguments[0])
    command = importlib.import_module(f"{__name__}.{name or 'window'}")
    others = "\n".join(f"  alcurio {each:<12} {about}" for each, about in COMMANDS.items())
    parser = Parser(
        prog=f"alcurio {name}".strip(),
        description=command.__doc__,
        epilog=None if name else f"other commands:\n{others}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    if not name:
        parser.add_argument("--version", action="version", version=f"alcurio {version()}")
    command.add_arguments(parser)
    command.run(parser.parse_args(arguments))


def _refuse_misspelt(word: str) -> None:
    """A misspelt command would be taken for the data to open in the window."""
    like = difflib.get_close_matches(word.lower(), COMMANDS, n=1, cutoff=0.7)
    if like and word.isalpha() and not Path(word).exists():
        raise AlcurioError(f'There is no command or folder "{word}". Did you mean {like[0]}?')


@contextmanager
def _standard_output() -> Iterator[None]:
    """UTF-8 like the files, whatever the locale, and flushed while a failure can be reported."""
    stream = sys.stdout
    if not isinstance(stream, io.TextIOWrapper):  # A program without a console has none.
        yield
        return
    stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        yield
    finally:
        try:
            stream.flush()
        except OSError:
            stream.close()  # Or Python tries again as it exits, and complains.
            raise
