"""The set-ups that come with Alcurio."""

import json
from dataclasses import dataclass, replace
from typing import Any

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.paths import RESOURCES
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.project.bookmarks import from_document
from alcurio_gui.readers.source import Source
from alcurio_gui.sampling.catalogue import parse_strategy
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.strategy import Strategy
from alcurio_gui.studies.summary import Protocol


@dataclass(frozen=True)
class Preset:
    """One of the paper's experiments."""

    title: str
    about: str
    values: dict[str, Any]
    strategies: tuple[Strategy, ...]
    protocol: Protocol

    def setup(self, current: Setup) -> Setup:
        """On the preset's own data if it names any, or else on the current data and target."""
        kept = Setup(source=current.source, preparation=current.preparation)
        return (Setup() if "data" in self.values else kept).updated(self.values)


def experiments() -> list[Preset]:
    return [
        Preset(
            each["title"],
            each["about"],
            each["setup"],
            tuple(map(parse_strategy, each["strategies"])),
            Protocol(**each["protocol"]),
        )
        for each in map(_read, ("toy", "emotion"))
    ]


def opening(source: Source) -> Bookmark:
    """A first picture, in which each of α, σ and the margin has a visible effect."""
    bookmark = from_document(_read("opening")).on(source)
    if source.is_toy or source.paint:
        return bookmark
    return Bookmark(
        bookmark.setup.updated({"strategy": "curiosity", "sigma": "auto"}), view=bookmark.view
    )


def within_reach(bookmark: Bookmark, dataset: Dataset) -> Bookmark:
    """An opening picture that leaves a small pool something to ask."""
    if bookmark != opening(bookmark.setup.source):
        return bookmark
    labels = min(bookmark.view.labels, len(dataset) // 3)
    return replace(bookmark, view=bookmark.view.but(labels=labels))


def _read(name: str) -> Any:
    return json.loads((RESOURCES / "presets" / f"{name}.json").read_bytes())
