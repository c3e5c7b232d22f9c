"""The maps over their curves."""

from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from alcurio_gui.arrays import Columns
from alcurio_gui.presenters.figure import ON_SCREEN
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.ui.plots.curves import RunCurves
from alcurio_gui.ui.plots.maps import Maps
from alcurio_gui.ui.theme import Theme, Themed
from alcurio_gui.ui.widgets.layouts import column


class Overview(Themed, QWidget):
    def __init__(self) -> None:
        QWidget.__init__(self)
        self.is_exporting, self.figure = False, ON_SCREEN
        self.hint = ""
        self.maps, self.curves = Maps(), RunCurves()
        self.curves.stands_alone = False
        self.setLayout(layout := column(self.maps, self.curves, spacing=2))
        layout.setStretch(0, 5)
        layout.setStretch(1, 2)

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self.maps.set_theme(theme)
        self.curves.set_theme(theme)

    def show_frame(self, frame: Frame) -> None:
        self.maps.is_exporting, self.maps.figure = self.is_exporting, self.figure
        self.maps.show_frame(frame)
        self.curves.show_frame(frame)

    def table(self) -> Columns:
        return self.curves.table()

    def paint_to(self, painter: QPainter) -> None:
        self.maps.paint_to(painter)
        painter.translate(self.curves.pos())
        self.curves.paint_to(painter)
