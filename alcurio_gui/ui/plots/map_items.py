"""The items on a map: the pool as dots, the labelled ones as markers, and the model behind them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QTransform

from alcurio_gui.arrays import Bools, Floats, Ints
from alcurio_gui.presenters.plane import GRID
from alcurio_gui.presenters.scene import Scene
from alcurio_gui.presenters.tints import LEVELS, Coding
from alcurio_gui.ui.plots.cloud import Cloud
from alcurio_gui.ui.plots.drawing import polygon, transformed
from alcurio_gui.ui.plots.markers import Shape, cross, marker, stamp
from alcurio_gui.ui.theme import Theme, faded

_DIMMED = 0.4  # the opacity of what lies outside the lit items
_MOST_GLOWING = 300  # Up to this many lit items glow, or a crowd would hide them.
_MOST_ON_TOP = 5_000
_MOST_CROSSES = 1_000  # More errors than this stay dots, or they would hide each other.
_BEHIND_ERRORS = 0.25  # the opacity of the labels' markers while errors are shown


class Viewport(NamedTuple):
    """How a map's coordinates reach the device."""

    to_pixels: QTransform
    area: QRectF
    ratio: float  # device pixels to one
    is_figure: bool  # A figure takes shapes in place of bitmaps.


class Lit(NamedTuple):
    """The items that stand out while the rest are dimmed."""

    items: Ints
    includes: Callable[[Ints], Bools]
    colour: str
    glow: int  # its width around each of a few items, in pixels

    @classmethod
    def of_zone(cls, scene: Scene, id: int, theme: Theme) -> "Lit | None":
        """The chosen zone is lit in the accent, and the user's own in the text's colour."""
        partition, zone_of = scene.step.partition, scene.zone_of
        if not (partition and (zone := partition.zone(id))) or scene.dots.coding is Coding.ERRORS:
            return None
        assert zone_of is not None
        is_within = np.zeros(max(partition.zones) + 1, bool)
        is_within[partition.leaves(id)] = True
        colour = theme.accent if id == scene.step.zone else theme.text
        return cls(zone.members, lambda items: is_within.take(zone_of.take(items)), colour, 17)


class Items(NamedTuple):
    """The pool as it is to be drawn at one moment."""

    scene: Scene
    points: Floats  # (2, pool items), which differ from the scene's while they glide
    view: Viewport
    theme: Theme
    lit: Lit | None  # If some are lit, the others are dimmed.

    def pixels(self, items: Ints) -> Floats:
        """Where some of them are, of shape (items, 2)."""
        x, y = self.points[:, items]
        return transformed(x, y, self.view.to_pixels)


class DotPainter:
    """Draws one map's dots, keeping the clouds that the next step can use again."""

    def __init__(self) -> None:
        self._clouds: dict[str, Cloud] = {}

    def item_near(self, at: QPointF, scene: Scene, points: Floats, view: Viewport) -> int | None:
        return self._cloud("pool", points, scene, view).item_near(at)

    def draw_left_out(
        self, painter: QPainter, scene: Scene, view: Viewport, colour: QColor
    ) -> None:
        if scene.plane.left_out.size:
            cloud = self._cloud("left out", scene.plane.left_out, scene, view)
            cloud.draw(painter, np.zeros_like, np.array([colour.getRgb()], float), view.is_figure)

    def draw_pool(self, painter: QPainter, items: Items) -> None:
        scene, points, view, theme, lit = items
        coding = scene.dots.coding
        count = 1 if coding is Coding.PLAIN else LEVELS * max(len(scene.task.classes), 1)
        colours = theme.colours(coding, count, "dot")
        if scene.surface and scene.surface.shade:  # It says the same, and labels must stand out.
            colours = colours * (1, 1, 1, 0.55)
        cloud = self._cloud("pool", points, scene, view)
        if not lit and has_crosses(scene):  # They cover the errors, so one colour will do.
            cloud.draw(painter, np.zeros_like, colours[:1], view.is_figure)
            return
        if not lit:
            cloud.draw(painter, scene.dots.codes.take, colours, view.is_figure, scene.standouts)
            return
        bright, has_hues = colours.copy(), coding in (Coding.CLASSES, Coding.ERRORS)
        bright[:, 3] = 255
        if not has_hues:
            bright[:] = np.array(QColor(lit.colour).getRgb())
        colours = np.vstack([colours * (1, 1, 1, _DIMMED), bright])
        codes = scene.dots.codes.astype(np.intp)
        codes[lit.items] += len(bright)
        if len(lit.items) > _MOST_GLOWING:
            on_top = lit.items if len(lit.items) <= _MOST_ON_TOP else scene.standouts
            cloud.draw(painter, codes.take, colours, view.is_figure, on_top)
            return
        own, on_top = polygon(items.pixels(lit.items)), np.append(scene.standouts, lit.items)
        glow = theme.on_paper(faded(lit.colour, 0.3))
        painter.setPen(QPen(glow, lit.glow, c=Qt.PenCapStyle.RoundCap))
        painter.drawPoints(own)
        cloud.draw(painter, codes.take, colours, view.is_figure, on_top)
        if not has_hues:
            painter.setPen(QPen(QColor(lit.colour), 4.5, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoints(own)

    def _cloud(self, name: str, points: Floats, scene: Scene, view: Viewport) -> Cloud:
        if name not in self._clouds or self._clouds[name].key != (id(points), *view[:3]):
            crowd = scene.plane.pool.shape[1] + scene.plane.left_out.shape[1]
            self._clouds[name] = Cloud(points, *view[:3], crowd)
        return self._clouds[name]


def has_crosses(scene: Scene) -> bool:
    """Whether the model's errors are shown, and are few enough for a cross each."""
    return scene.dots.coding is Coding.ERRORS and len(scene.standouts) <= _MOST_CROSSES


def draw_markers(painter: QPainter, items: Items) -> None:
    """A marker for each label. With the tint Errors they fade."""
    scene, step = items.scene, items.scene.step
    opacity = _BEHIND_ERRORS if scene.dots.coding is Coding.ERRORS else 1
    _draw_shapes(painter, items, marker, step.labelled, step.answers, opacity)


def draw_crosses(painter: QPainter, items: Items) -> None:
    """With the tint Errors, a cross on each error."""
    if has_crosses(scene := items.scene):
        _draw_shapes(painter, items, cross, scene.standouts, scene.task.truth[scene.standouts], 1)


def _draw_shapes(
    painter: QPainter, items: Items, shape: Shape, which: Ints, labels: Ints, opacity: float
) -> None:
    """A shape on some pool items, by their `labels`, with the rarest class on top."""
    view, theme, lit = items.view, items.theme, items.lit
    room = view.area.width() * view.area.height() / 2 ** (len(which) + 100).bit_length()
    size = round(np.clip(0.31 * room**0.5, 6, 13))
    pixels = items.pixels(which)
    is_lit = lit.includes(which) if lit else np.ones(len(pixels), dtype=bool)
    counts = np.bincount(labels)
    for dimming, group in ((_DIMMED, ~is_lit), (1, is_lit)):
        painter.setOpacity(dimming * opacity)
        for label in np.argsort(-counts).tolist():
            own = pixels[group & (labels == label)]
            if view.is_figure:
                for point in own:
                    shape(painter, QPointF(*point), label, theme, size)
            elif len(own):
                stamp(painter, own, label, theme, size, view.ratio, shape)


def draw_surface(painter: QPainter, scene: Scene, view: Viewport, theme: Theme) -> None:
    """The predicted class as a wash of its colour, if the tint shows one."""
    if not (scene.surface and scene.surface.shade):
        return
    table = theme.colours(Coding.CLASSES, len(scene.task.classes) * LEVELS, "area")
    rgba = table.astype(np.uint8).take(scene.surface.shade.codes, axis=0)
    if scene.surface.strength is not None:
        rgba[..., 3] = rgba[..., 3] * scene.surface.strength
    image = QImage(rgba[::-1].tobytes(), GRID, GRID, QImage.Format.Format_RGBA8888)
    plane = scene.plane
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(
        view.to_pixels.mapRect(QRectF(*plane.low, *(plane.high - plane.low))),
        image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied),
    )
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
