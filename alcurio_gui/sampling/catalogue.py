"""The strategies that can be named: built in, installed, or from a user's file.

Naming a strategy never loads code. A file is run only by `load_plugin`, at the user's request.
"""

import functools
import importlib
import inspect
import pkgutil
import runpy
import traceback
import warnings
from collections.abc import Iterable
from importlib.metadata import entry_points
from pathlib import Path

from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import listing
from alcurio_gui.sampling import peers
from alcurio_gui.sampling import strategies as built_in
from alcurio_gui.sampling.strategy import Strategy
from alcurio_gui.settings import split_spec

ENTRY_POINTS = "alcurio.strategies"

plugins: list[Path] = []  # The files that the user has loaded.


class PluginError(AlcurioError):
    """A user's code raised an exception. `details` is its traceback."""

    def __init__(self, message: str, details: str = "") -> None:
        super().__init__(message)
        self.details = details

    @classmethod
    def of(cls, what: str, error: BaseException, origin: str = "") -> "PluginError":
        """`origin` is the user's file, whose name their code loses on its way to a worker."""
        summary = traceback.format_exception_only(error)[-1].strip()
        details = "".join(traceback.format_exception(error))
        return cls(f"{what}: {summary}", details.replace("<dynamic-code>", origin))


@functools.cache
def strategies() -> dict[str, type[Strategy]]:
    """Every strategy by name."""
    found = _built_in() | {kind.name: kind for kind in map(peers.peer, peers.LEADING)}
    for point in entry_points(group=ENTRY_POINTS):
        try:
            found.update(_named([point.load()]))
        except Exception as error:  # One broken package must not keep Alcurio from starting.
            warnings.warn(str(PluginError.of(point.value, error)), stacklevel=2)
    return found


def add_strategy(kind: type[Strategy]) -> None:
    """Offer a strategy under its name, in place of any earlier one of the user's."""
    strategies().update(_named([kind]))


def load_plugin(path: Path) -> list[str]:
    """Run a Python file, and offer the strategies that it defines. Returns their names."""
    if not path.is_file():
        raise AlcurioError(f"{path}: no such file.")
    try:
        defined = runpy.run_path(str(path), run_name="alcurio_plugin").values()
    except (Exception, SystemExit) as error:
        raise PluginError.of(f"{path.name} could not be loaded", error) from error
    found = _named(_defined_in("alcurio_plugin", defined))
    for kind in found.values():
        kind.origin = str(path)
    strategies().update(found)
    if path.resolve() not in plugins:
        plugins.append(path.resolve())
    return list(found)


def as_strategy(given: object) -> Strategy:
    """The strategy for a name, or for a user's own class or instance, which is then offered."""
    if isinstance(given, str):
        return parse_strategy(given)
    kind = given if isinstance(given, type) else type(given)
    if not issubclass(kind, Strategy):
        raise AlcurioError(f"The strategy must be a name or a kind of Strategy, not {given!r}.")
    if strategies().get(kind.name) is not kind and (given is kind or kind.name not in strategies()):
        add_strategy(kind)
    return given if isinstance(given, Strategy) else kind()


def parse_strategy(spec: str) -> Strategy:
    """The strategy that a text such as `curiosity:alpha=0.25` stands for."""
    library, _, method = spec.partition(":")
    if library.strip().lower() == peers.LIBRARY:
        peer = peers.peer(method)
        return strategies().setdefault(peer.name, peer)()
    name, values = split_spec(spec)
    if kind := strategies().get(name.lower()):
        return kind.from_settings({key.lower(): value for key, value in values.items()}, name)
    raise AlcurioError(
        f'There is no strategy "{name}". Choose from {listing(strategies())}, '
        "or load the file that defines it."
    )


@functools.cache
def _built_in() -> dict[str, type[Strategy]]:
    names = (module.name for module in pkgutil.iter_modules(built_in.__path__))
    modules = (importlib.import_module(f"{built_in.__name__}.{name}") for name in names)
    return {k.name: k for m in modules for k in _defined_in(m.__name__, vars(m).values())}


def _defined_in(module: str, things: Iterable[object]) -> list[type[Strategy]]:
    kinds = (thing for thing in things if isinstance(thing, type) and issubclass(thing, Strategy))
    return [kind for kind in kinds if kind.__module__ == module]


def _named(kinds: Iterable[type[Strategy]]) -> dict[str, type[Strategy]]:
    """A user's strategies by name."""
    named = {}
    for kind in kinds:
        kind.name = kind.name.lower()
        if kind.name in _built_in():
            raise AlcurioError(f'"{kind.name}" is a built-in strategy. Give yours another name.')
        if inspect.isabstract(kind):
            raise AlcurioError(f"{kind.__name__} must define {listing(kind.__abstractmethods__)}.")
        named[kind.name] = kind
    return named
