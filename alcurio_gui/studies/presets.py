"""The set-ups that come with Alcurio."""

import json
from dataclasses import dataclass, replace
from typing import Any

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.paths import RESOURCES
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.project.setup_files import from_document
from alcurio_gui.readers.source import Source
from alcurio_gui.sampling.catalogue import parse_strategy
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.strategy import Strategy
from alcurio_gui.studies.summary import Protocol

FIRST_PLANE = "PC1", "PC2"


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
    """The paper's two experiments: the toy problem, and emotion in speech."""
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


def opening(source: Source, plane: tuple[str, ...] = FIRST_PLANE) -> Bookmark:
    """A first picture, in which each of α, σ and the margin has a visible effect.

    Real data has its zones cut in `plane`, so that they are exact rectangles on the map.
    """
    bookmark = from_document(_read("opening")).on(source)
    if source.is_toy or source.paint:
        return bookmark
    values = {"strategy": "curiosity", "sigma": "auto", "plane": plane}
    return Bookmark(bookmark.setup.updated(values), view=bookmark.view)


def within_reach(bookmark: Bookmark, dataset: Dataset) -> Bookmark:
    """An opening picture that suits the data: a small pool has something left to ask."""
    setup, view = bookmark.setup, bookmark.view
    if bookmark == opening(setup.source):
        view = view.but(labels=min(view.labels, len(dataset) // 3))
    if setup.plane == FIRST_PLANE and len(dataset.feature_names) <= 2:
        setup = setup.but(plane=())  # Such data is its own plane, and has no components.
    return replace(bookmark, setup=setup, view=view)


def _read(name: str) -> Any:
    return json.loads((RESOURCES / "presets" / f"{name}.json").read_bytes())
