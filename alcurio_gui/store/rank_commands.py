"""The command lines that reproduce the Rank workspace."""

from collections.abc import Mapping
from typing import Any

from alcurio_gui.data.source import Source
from alcurio_gui.store.commands import _joined, _options


def ranking_command(name: str, source: Source, values: Mapping[str, Any]) -> str:
    """`name` is rank or reliability."""
    words = _options({**source.unusual(), **values, "out": "results"})
    return _joined(["alcurio", name, source.data, *words])
