"""Colours, shapes and type."""

import functools
from dataclasses import asdict, dataclass
from string import Template

import numpy as np
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from alcurio_gui.arrays import Floats
from alcurio_gui.paths import RESOURCES
from alcurio_gui.presenters.tints import LEVELS, Coding

TEXT_PX = 13
BASELINE = -1  # The colour number of random sampling's curve.


@dataclass(frozen=True)
class Theme:
    name: str
    window: str
    paper: str  # behind the plots
    control: str
    line: str
    faint: str
    muted: str
    text: str
    accent: str
    on_accent: str
    second: str  # the accent's partner, for the second term of a score
    border: str  # of zones
    alarm: str
    # The first seven are after Okabe & Ito, for colour-blind eyes. None is grey or the accent.
    classes: tuple[str, ...]

    def of_class(self, label: int) -> str:
        return self.classes[label % len(self.classes)]

    def of_curve(self, curve: int) -> str:
        if curve == BASELINE:
            return self.muted
        # The first two classes' colours come late, as the map beside the curves has them.
        colours = self.accent, *self.classes[2:5], *self.classes[:2], *self.classes[5:]
        return colours[curve % len(colours)]

    def on_paper(self, colour: QColor) -> QColor:
        """What a translucent colour looks like. A PDF's gradients must be opaque."""
        mixed = _rgb(self.paper) + (_rgb(colour) - _rgb(self.paper)) * colour.alphaF()
        return QColor(*map(round, mixed))

    @functools.cache  # noqa: B019 (There are three themes, and they live for ever.)
    def colours(self, coding: Coding, codes: int, role: str) -> Floats:
        """RGBA rows, from 0 to 255, for codes below `codes`: as `dot`s, or as an `area` behind."""
        code = np.arange(codes)
        level = (code % LEVELS / (LEVELS - 1))[:, None]
        grey, accent, dot = _rgb(self.faint), _rgb(self.accent), role == "dot"
        hues = np.array([_rgb(each) for each in self.classes])
        rgb: Floats
        alpha: Floats | float
        if coding is Coding.AMOUNT:
            rgb = grey + (accent - grey) * level if dot else accent
            alpha = 0.7 + 0.3 * level if dot else 0.04 + 0.26 * level
        elif coding is Coding.CLASSES:
            hue = hues[code // LEVELS % len(hues)]
            depth = np.where(level > 0, 0.55 + 0.45 * level, 0)  # Even an unsure guess has its hue.
            rgb = grey + (hue - grey) * depth if dot else hue
            alpha = 0.45 + 0.3 * level if dot else 0.22 * level
        elif coding is Coding.ERRORS:
            wrong = code[:, None] > 0
            rgb, alpha = (
                np.where(wrong, hues[(code - 1) % len(hues)], grey),
                np.where(wrong, 1, 0.4),
            )
        else:
            rgb, alpha = _rgb(self.muted), 0.38
        table = np.empty((codes, 4))
        table[:, :3], table[:, 3:] = rgb, alpha * 255
        return table

    @functools.cache  # noqa: B019
    def tint(self, level: int) -> str:
        """The opaque colour of a zone's area, for a level below LEVELS."""
        return self.on_paper(self.colour(Coding.AMOUNT, level, "area")).name()

    def colour(self, coding: Coding, code: int, role: str) -> QColor:
        table = self.colours(coding, (code // LEVELS + 1) * LEVELS, role)
        return QColor(*map(int, table[code]))


_CLASSES = (
    "#e26f12 #1580b8 #009e73 #cc5f9c #b89b00 #56b4e9 #8a5a2b #c81e32 #6fae1c #12406b "
    "#f08c84 #0b5f4c #f0b030 #8c1650 #20c0bc #5c6410 #f02cb4 #c09870 #6cc890 #6c2010"
)
_CLASSES_ON_DARK = (
    "#ff9a47 #4db8f0 #2fc99b #e98cc0 #e6d23c #a9dcf7 #c08f5e #f5505f #9bdc46 #3a7fd0 "
    "#ffb8b0 #1f9478 #ffd699 #c8407f #48ecec #9aa338 #ff5cd0 #d8ccac #b4f0c4 #c85a30"
)
LIGHT = Theme(
    name="light",
    window="#f5f5f8",
    paper="#ffffff",
    control="#e8e8ef",
    line="#dcdce5",
    faint="#b3b5c2",
    muted="#656878",
    text="#1d1e28",
    accent="#6247d9",
    on_accent="#ffffff",
    second="#bcb0f2",
    border="#3d2a9e",
    alarm="#cf2e3e",
    classes=tuple(_CLASSES.split()),
)
DARK = Theme(
    name="dark",
    window="#1e1f27",
    paper="#15161c",
    control="#2e303c",
    line="#363846",
    faint="#5d6073",
    muted="#a0a3b5",
    text="#ececf3",
    accent="#a18fff",
    on_accent="#17122e",
    second="#5b4f9e",
    border="#b4a7ff",
    alarm="#ff7079",
    classes=tuple(_CLASSES_ON_DARK.split()),
)
PRINT = Theme(**{**asdict(LIGHT), "name": "print", "text": "#000000", "muted": "#333333"})
THEMES = {theme.name: theme for theme in (LIGHT, DARK, PRINT)}


class Themed:
    """A widget that paints itself, and so must be told of a new theme."""

    theme = LIGHT

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        if isinstance(self, QWidget):
            self.update()


def faded(colour: str, alpha: float) -> QColor:
    """The colour with an opacity from 0 to 1."""
    result = QColor(colour)
    result.setAlphaF(alpha)
    return result


@functools.cache
def font(scale: float = 1, bold: bool = False) -> QFont:
    result = QFontDatabase.systemFont(QFontDatabase.SystemFont.GeneralFont)
    result.setFamilies(["Inter", result.family()])
    result.setStyleHint(QFont.StyleHint.SansSerif)
    result.setPixelSize(round(TEXT_PX * scale))
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    result.setFeature(QFont.Tag("tnum"), 1)  # Numbers that change must not jiggle.
    return result


def apply_theme(window: QWidget, theme: Theme) -> None:
    """Give a theme to a window, and to whatever opens from it."""
    palette = QPalette(QColor(theme.control), QColor(theme.window))
    roles = QPalette.ColorRole
    for colour, its_roles in {
        theme.text: (roles.WindowText, roles.Text, roles.ButtonText, roles.ToolTipText),
        theme.paper: (roles.Base, roles.ToolTipBase),
        theme.accent: (roles.Highlight, roles.Link, roles.Accent),
        theme.on_accent: (roles.HighlightedText,),
        theme.muted: (roles.PlaceholderText,),
    }.items():
        for role in its_roles:
            palette.setColor(role, QColor(colour))
    QApplication.setPalette(palette)
    sheet = Template((RESOURCES / "style.qss").read_text(encoding="utf-8"))
    window.setStyleSheet(sheet.substitute(asdict(theme), icons=(RESOURCES / "icons").as_posix()))
    spread_theme(window, theme)


def spread_theme(parent: QWidget, theme: Theme) -> None:
    """Tell the theme to the widgets within `parent` that paint themselves."""
    for widget in parent.findChildren(QWidget):
        if isinstance(widget, Themed):
            widget.set_theme(theme)


def _rgb(colour: str | QColor) -> Floats:
    shade = QColor(colour)
    return np.array([shade.red(), shade.green(), shade.blue()], dtype=float)
