"""The marks that a lesson adds to the map."""

from functools import partial

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter

from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.illustrations import Disc, mistakes
from alcurio_gui.ui.plots import drawing
from alcurio_gui.ui.plots.drawing import CENTRE, pen, write
from alcurio_gui.ui.plots.map import MapView
from alcurio_gui.ui.plots.maps import Maps
from alcurio_gui.ui.plots.plot import Layer
from alcurio_gui.ui.theme import faded


class MarkedMaps(Maps):
    """Maps that cross out the oracle's mistakes, and can show σ as a disc around one label."""

    def __init__(self) -> None:
        super().__init__()
        self.shows_disc = False
        self._marked = 0  # how many of the maps have their layer of marks

    def show_frame(self, frame: Frame) -> None:
        super().show_frame(frame)
        for view in self.views[self._marked :]:
            view.box.addItem(Layer(partial(self._mark, view), 5), ignoreBounds=True)
        self._marked = len(self.views)

    def _mark(self, view: MapView, painter: QPainter) -> None:
        if view.is_gliding:
            return
        scene, theme = view.scene_shown, self.theme
        if self.shows_disc and (disc := Disc.of(scene)):
            centre = scene.points[:, disc.item]
            middle, corner = view.pixel(*centre), view.pixel(*(centre + disc.radii))
            across, up = corner.x() - middle.x(), middle.y() - corner.y()
            painter.setPen(pen(theme.accent, 2.5))
            painter.setBrush(faded(theme.accent, 0.15))
            painter.drawEllipse(middle, across, up)
            tag = QRectF(middle.x() + max(across, 5) + 2, middle.y() - 8, 16, 16)
            drawing.fill(painter, tag, theme.accent, 3)
            write(painter, tag, "σ", theme.on_accent, CENTRE, bold=True)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(pen(theme.text, 1.2))
        for x, y in view.pixels(*scene.points[:, mistakes(scene)]):
            painter.drawLines([QLineF(x - 6, y - slant, x + 6, y + slant) for slant in (6, -6)])
