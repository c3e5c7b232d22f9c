"""How a figure is to look on paper."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from alcurio_gui.errors import AlcurioError
from alcurio_gui.settings import Settings, setting

FORMATS = (".png", ".svg", ".pdf")
AUTO = "auto"
LIMITS = "x_min", "x_max", "y_min", "y_max"
NO_LIMITS = dict.fromkeys(LIMITS, AUTO)
TALLEST_AUTO = 120.0  # mm
_WIDEST_COLUMN = 120  # mm


def _limit(where: str, label: str) -> Any:
    help = f"Where the {where}, in the numbers that it shows."
    return setting(AUTO, help, kind=float, words=(AUTO,), label=label)


@dataclass(frozen=True)
class Figure(Settings):
    plot: str = setting(
        "map",
        "Which plot to draw. both is the map over the curve.",
        words=("map", "curve", "both", "zones", "tree", "cut"),
    )
    width: float = setting(
        160.0, "The width in millimetres.", low=40, high=600, slider=(40, 300), label="Width, mm"
    )
    height: float | str = setting(
        AUTO,
        "The height in millimetres. auto leaves the plot most of the figure, within 120 mm. "
        "A list grows to hold its rows.",
        kind=float,
        low=30,
        high=600,
        words=(AUTO,),
        slider=(30, 300),
        label="Height, mm",
    )
    font_size: float | str = setting(
        AUTO,
        "The text size in points. auto is 9, or 7 in a figure under 120 mm wide.",
        kind=float,
        low=5,
        high=24,
        words=(AUTO,),
        label="Text, pt",
    )
    theme: str = setting(
        "print", "print is black on white, for paper.", words=("print", "light", "dark")
    )
    dpi: int = setting(300, "Dots per inch, for a PNG.", low=72, high=600, label="PNG dpi")
    caption: bool = setting(True, "Say under the plot what it shows and what it rests on.")
    scores: bool = setting(True, "Give each curve's score in the legend.", label="Scores in legend")
    patterns: bool = setting(
        True,
        "Give each curve its own dashes and markers, which tell it apart in greyscale.",
        label="Dashes and markers",
    )
    x_min: float | str = _limit("horizontal axis starts", "x from")
    x_max: float | str = _limit("horizontal axis ends", "x to")
    y_min: float | str = _limit("vertical axis starts", "y from")
    y_max: float | str = _limit("vertical axis ends", "y to")
    rename: tuple[str, ...] = setting(
        (),
        "Another name for a curve, a class or an axis, as in random=Passive. "
        "Give it once for each.",
        singly=True,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for axis in (0, 1):
            self.limits(axis, (-float("inf"), float("inf")))

    @property
    def size(self) -> tuple[float, float]:
        """Width and height in millimetres. An automatic height counts as the least it can be."""
        if isinstance(self.height, str):
            return self.width, min(0.75 * self.width, TALLEST_AUTO)
        return self.width, self.height

    @property
    def points(self) -> float:
        """The text size."""
        if isinstance(self.font_size, str):
            return 7 if self.width < _WIDEST_COLUMN else 9
        return self.font_size

    @property
    def has_limits(self) -> bool:
        return any(getattr(self, name) != AUTO for name in LIMITS)

    def limits(self, axis: int, own: tuple[float, float]) -> tuple[float, float]:
        """The ends of the horizontal (0) or vertical (1) axis, with `own` where none is set."""
        wanted = (self.y_min, self.y_max) if axis else (self.x_min, self.x_max)
        low, high = (b if isinstance(a, str) else a for a, b in zip(wanted, own, strict=True))
        if low >= high and wanted != (AUTO, AUTO):
            name = "xy"[axis]
            raise AlcurioError(
                f"The {name} axis would run from {low:g} to {high:g}. "
                f"Set {name}_min below {name}_max."
            )
        return low, high

    def name_for(self, name: str) -> str:
        """What the figure calls a curve, a class or an axis."""
        new = (_new_name(text, name) for text in reversed(self.rename))
        return next(filter(None, new), name)

    def check_names(self, names: Collection[str]) -> None:
        """Refuse to rename anything but these, as a misspelt name would go unnoticed."""
        for text in self.rename:
            if not any(_new_name(text, name) for name in names):
                known = ", ".join(f'"{name}"' for name in names) or "none"
                raise AlcurioError(
                    f'"{text}" renames nothing. Write it as OLD=NEW. The names here are: {known}.'
                )


def _new_name(text: str, name: str) -> str:
    """The NEW of OLD=NEW if OLD is this name, and otherwise "". Either may hold an equals sign."""
    rest = text.strip().removeprefix(name)
    is_meant = name and rest != text.strip() and rest.lstrip().startswith("=")
    return rest.lstrip()[1:].strip() if is_meant else ""


ON_SCREEN = Figure(patterns=False)  # What a view in the window follows.
