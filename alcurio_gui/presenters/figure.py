"""How a figure is to look on paper."""

from dataclasses import dataclass

from alcurio_gui.settings import Settings, setting

FORMATS = (".png", ".svg", ".pdf")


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
    height: float = setting(
        120.0,
        "The height in millimetres. A list grows to hold its rows.",
        low=30,
        high=600,
        slider=(30, 300),
        label="Height, mm",
    )
    font_size: float = setting(9.0, "The text size in points.", low=5, high=24, label="Text, pt")
    theme: str = setting(
        "print", "print is black on white, for paper.", words=("print", "light", "dark")
    )
    dpi: int = setting(300, "Dots per inch, for a PNG.", low=72, high=600, label="PNG dpi")
