"""The items on a map: the pool as dots, the labelled ones as markers, and the model behind them."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QTransform

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.presenters.plane import GRID
from alcurio_gui.presenters.scene import Scene
from alcurio_gui.presenters.tints import LEVELS, Coding
from alcurio_gui.ui.plots.cloud import Cloud
from alcurio_gui.ui.plots.drawing import polygon
from alcurio_gui.ui.plots.markers import marker, stamp
from alcurio_gui.ui.theme import Theme, faded

_DIMMED = 0.4  # the opacity of what lies outside the lit zone
_MOST_GLOWING = 300  # A lit zone of up to this many items glows, or a crowd would hide it.


class Viewport(NamedTuple):
    """How a map's coordinates reach the device."""

    to_pixels: QTransform
    area: QRectF
    ratio: float  # device pixels to one
    is_figure: bool  # A figure takes shapes in place of bitmaps.


class ItemPainter:
    """Draws one map's items, keeping the clouds of dots that the next step can use again."""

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

    def draw_pool(
        self,
        painter: QPainter,
        scene: Scene,
        points: Floats,
        view: Viewport,
        theme: Theme,
        lit: int,
    ) -> None:
        """The dots, at `points` (2, items). If a zone is `lit`, the others are dimmed.

        A zone that the user picked is lit in the text's colour, and the chosen one in the accent.
        """
        coding, partition = scene.dots.coding, scene.step.partition
        colours = theme.colours(coding, LEVELS * max(len(scene.task.classes), 1), "dot")
        if scene.surface and scene.surface.shade:  # It says the same, and labels must stand out.
            colours = colours * (1, 1, 1, 0.55)
        cloud = self._cloud("pool", points, scene, view)
        if not (partition and (zone := partition.zone(lit))) or coding is Coding.ERRORS:
            cloud.draw(painter, scene.dots.codes.take, colours, view.is_figure, scene.standouts)
            return
        bright = colours.copy()
        bright[:, 3] = 255
        colour = theme.accent if lit == scene.step.zone else theme.text
        if coding is not Coding.CLASSES:
            bright[:] = np.array(QColor(colour).getRgb())
        colours = np.vstack([colours * (1, 1, 1, _DIMMED), bright])
        offsets = np.zeros(max(partition.zones) + 1, dtype=np.intp)
        offsets[partition.leaves(lit)] = len(bright)

        def codes(items: Ints) -> Ints:
            assert scene.zone_of is not None
            return scene.dots.codes.take(items) + offsets.take(scene.zone_of.take(items))

        if len(zone.members) > _MOST_GLOWING:
            cloud.draw(painter, codes, colours, view.is_figure, scene.standouts)
            return
        own = polygon(_pixels(points[:, zone.members], view))
        glow = theme.on_paper(faded(colour, 0.3))
        painter.setPen(QPen(glow, 17, c=Qt.PenCapStyle.RoundCap))
        painter.drawPoints(own)
        cloud.draw(painter, codes, colours, view.is_figure, scene.standouts)
        if coding is not Coding.CLASSES:
            painter.setPen(QPen(QColor(colour), 4.5, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoints(own)

    def draw_labelled(
        self,
        painter: QPainter,
        scene: Scene,
        points: Floats,
        view: Viewport,
        theme: Theme,
        lit: int,
    ) -> None:
        """A marker for each label, the rarest class on top. Outside a `lit` zone they are dim."""
        step = scene.step
        room = view.area.width() * view.area.height() / 2 ** (step.labels + 100).bit_length()
        size = round(np.clip(0.31 * room**0.5, 6, 13))
        pixels = _pixels(points[:, step.labelled], view)
        is_lit = np.ones(len(pixels), dtype=bool)
        if lit and step.partition and scene.zone_of is not None:
            is_lit = np.isin(scene.zone_of[step.labelled], step.partition.leaves(lit))
        counts = np.bincount(step.answers)
        for opacity, group in ((_DIMMED, ~is_lit), (1, is_lit)):
            painter.setOpacity(opacity)
            for label in np.argsort(-counts).tolist():
                own = pixels[group & (step.answers == label)]
                if view.is_figure:
                    for point in own:
                        marker(painter, QPointF(*point), label, theme, size)
                elif len(own):
                    stamp(painter, own, label, theme, size, view.ratio)

    def _cloud(self, name: str, points: Floats, scene: Scene, view: Viewport) -> Cloud:
        if name not in self._clouds or self._clouds[name].key != (id(points), *view[:3]):
            crowd = scene.plane.pool.shape[1] + scene.plane.left_out.shape[1]
            self._clouds[name] = Cloud(points, *view[:3], crowd)
        return self._clouds[name]


def _pixels(points: Floats, view: Viewport) -> Floats:
    """Points of shape (2, items) as pixels of shape (items, 2)."""
    to = view.to_pixels
    return np.asarray(points.T * (to.m11(), to.m22()) + (to.dx(), to.dy()))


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
