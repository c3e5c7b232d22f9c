"""A bookmark: all that it takes to come back to one picture."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import listing
from alcurio_gui.readers.source import Source
from alcurio_gui.sampling.measures import ABOUT_MEASURES, MEASURES
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.settings import Settings, setting

MOST_BESIDE = 4


@dataclass(frozen=True)
class View(Settings):
    """How a run is being looked at. None of it affects the run."""

    labels: int = setting(0, "The position in the run, in labels.", low=0)
    stage: str = setting(
        "b", "The stage of Algorithm 1 at that position.", words=("a", "b", "c", "d", "i", "ii")
    )
    axes: tuple[str, ...] = setting(
        (),
        "The map's two axes: features, components such as PC1, 't-SNE 1' and 't-SNE 2', "
        "the model's such as 'Model: angry', or emotions such as 'Sounds angry'.",
    )
    layout: str = setting(
        "auto",
        "projection places items by the two axes. unfolded gives each zone a cell of its own. "
        "auto unfolds zones that would overlap, unless axes or a tint are named.",
        words=("auto", "projection", "unfolded"),
    )
    tint: str = setting(
        "auto",
        "What the map's colours show.",
        words=(
            *("auto", "interest", "mix", "density"),
            *("utility", "model", "sub-model", "errors", "none"),
        ),
    )
    measure: str = setting("auc", f"What the curve shows. {ABOUT_MEASURES}", words=tuple(MEASURES))
    zone: int = setting(0, "The number of a zone to select; it may since have been cut.", low=0)
    item: str = setting("", "The id of an item to select.")
    feature: str = setting("", "The feature along which to inspect the selected zone's cuts.")
    truth: bool = setting(False, "Draws the true boundary of a made-up problem.")
    place: int = setting(0, "How many of the other set-ups come before this one.", low=0)
    side_by_side: bool = setting(False, "Draws the other set-ups' maps too.")

    def __post_init__(self) -> None:
        if str(self.tint).strip().lower() == "zones":  # 0.2.0's way to tell zones apart
            object.__setattr__(self, "tint", "auto")
            object.__setattr__(self, "layout", "unfolded")
        super().__post_init__()
        if self.axes and len(self.axes) != 2:
            raise AlcurioError(f"axes must name two axes, not {listing(self.axes)}.")


@dataclass(frozen=True)
class Bookmark:
    """A set-up, any others beside it, and the view of them."""

    setup: Setup = field(default_factory=Setup)
    others: tuple[Setup, ...] = ()
    view: View = field(default_factory=View)
    ranking: Mapping[str, Any] = field(default_factory=dict)  # the margin study's settings, if any
    is_in_rank: bool = False  # whether that study was on show

    def on(self, source: Source) -> "Bookmark":
        """The same on other data."""
        others = tuple(setup.but(source=source) for setup in self.others)
        return replace(self, setup=self.setup.but(source=source), others=others)
