"""The command line that reproduces what the window shows."""

import os
import shlex
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.readers.source import Source
from alcurio_gui.sampling.catalogue import plugins
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.settings import option


def snapshot_command(bookmark: Bookmark, figure: Mapping[str, Any], out: str = "figure.png") -> str:
    words = [*_data(bookmark.setup), *_options(bookmark.setup.flat())]
    for other in bookmark.others:
        values = {k: v for k, v in other.flat().items() if k not in Source.declared()}
        words.append(f"--beside={shlex.join(_options(values))}")
    words += _options({**bookmark.view.unusual(), **figure, "out": out})
    return _joined(["alcurio", "snapshot", *words])


def compare_command(setups: Sequence[Setup], more: Mapping[str, Any], out: str) -> str:
    specs = [word for setup in setups for word in ("--strategy", setup.policy.strategy.spec)]
    values = {k: v for k, v in setups[0].flat().items() if k != "strategy"}
    words = _options({**values, **more, "out": out})
    return _joined(["alcurio", "compare", *_data(setups[0]), *specs, *words])


def ranking_command(name: str, source: Source, values: Mapping[str, Any]) -> str:
    """`name` is rank or reliability."""
    words = _options({**source.unusual(), **values, "out": "results"})
    return _joined(["alcurio", name, source.data, *words])


def _data(setup: Setup) -> list[str]:
    return [setup.source.data, *(word for path in plugins for word in ("--plugin", str(path)))]


def _options(values: Mapping[str, Any]) -> Iterator[str]:
    for name, value in values.items():
        if name == "changes":
            for change in value:
                settings = (f"{key}={each}" for key, each in change.items() if key != "labels")
                yield from ("--change", str(change["labels"]), *settings)
        elif isinstance(value, bool):
            yield option(name if value else f"no_{name}")
        elif name != "data":
            for text in map(str, value if isinstance(value, tuple) else [value]):
                yield from [f"{option(name)}={text}"] if text[:1] == "-" else [option(name), text]


def _joined(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
