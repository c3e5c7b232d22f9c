"""One map, or up to four side by side."""

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from alcurio_gui.arrays import Columns
from alcurio_gui.presenters.figure import ON_SCREEN
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.ui.plots import drawing, map_notes
from alcurio_gui.ui.plots.drawing import LegendEntry
from alcurio_gui.ui.plots.map import MapView
from alcurio_gui.ui.theme import Theme, Themed


class Maps(Themed, QWidget):
    picked = Signal(int, int, int)
    zone_hovered = Signal(int)
    lassoed = Signal(object, object)

    def __init__(self) -> None:
        QWidget.__init__(self)
        self.is_exporting, self.figure = False, ON_SCREEN
        self.hint = ""
        self.has_lasso = False  # Only Explore has a table to list its catch in.
        self.views: list[MapView] = []
        self._count = self._current = 0
        self._legend: list[LegendEntry] = []  # Side by side, they share these two.
        self._caption = ""
        self._zoom = 1.0
        self._frame: Frame | None = None
        self._grid = QGridLayout(self)
        self._grid.setSpacing(0)
        self._grid.setContentsMargins(0, 0, 0, 0)

    @property
    def current(self) -> MapView:
        return self.views[self._current]

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        for view in self.views:
            view.set_theme(theme)
        self._show_notes()

    def set_zoom(self, zoom: float) -> None:
        self._zoom = zoom
        for view in self.views:
            view.set_zoom(zoom)
        self._make_room()

    def show_frame(self, frame: Frame) -> None:
        if len(frame.scenes) != self._count:
            self._arrange(len(frame.scenes))
        self._current = list(frame.scenes).index(frame.current)
        for view, lane in zip(self.views, frame.scenes, strict=False):
            view.show_frame(frame, lane)
        self._frame = frame
        self._show_notes()

    def _show_notes(self) -> None:
        shared: tuple[list[LegendEntry], str] = [], ""
        if (frame := self._frame) and self._count > 1:
            caption = map_notes.caption(frame, frame.current, self.is_exporting)
            caption = caption if self.figure.caption else ""
            shared = map_notes.key(frame, self.theme, self.is_exporting), caption
        if shared != (self._legend, self._caption):
            self._legend, self._caption = shared
            self._make_room()

    def hover_zone(self, zone: int) -> None:
        for view in self.views[: self._count]:
            view.hover_zone(zone)

    def arm_lasso(self, is_armed: bool) -> None:
        for view in self.views:
            view.lasso.arm(is_armed)

    def table(self) -> Columns:
        return self.current.table()

    def paint_to(self, painter: QPainter) -> None:
        for view in self.views[: self._count]:
            painter.save()
            painter.translate(view.pos())
            view.paint_to(painter)
            painter.restore()
        self._draw_notes(painter)

    def paintEvent(self, event: QPaintEvent) -> None:
        with drawing.painting(self) as painter:
            painter.scale(self._zoom, self._zoom)
            self._draw_notes(painter)

    def _draw_notes(self, painter: QPainter) -> None:
        page = QRectF(0, 0, self.width() / self._zoom, self.height() / self._zoom)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        top = page.height() - self._notes_height
        for box, entry in zip(self._key_boxes, self._legend, strict=False):
            drawing.draw_entry(painter, box.translated(8, top), entry, self.theme)
        drawing.write_caption(painter, page, self._caption, self.theme)

    @property
    def _key_boxes(self) -> list[QRectF]:
        width = self.width() / self._zoom - 16
        return drawing.lay_out(self._legend, width, most_rows=8, is_figure=self.is_exporting)

    @property
    def _notes_height(self) -> float:
        caption = drawing.caption_height(self._caption, self.width() / self._zoom)
        return caption + (self._key_boxes[-1].bottom() if self._legend else 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room()

    def _make_room(self) -> None:
        self._grid.setContentsMargins(0, 0, 0, round(self._zoom * self._notes_height))
        self._grid.activate()
        self.update()

    def _arrange(self, count: int) -> None:
        self._count = count
        while len(self.views) < count:
            view = MapView()
            view.set_theme(self.theme)
            view.set_zoom(self._zoom)
            view.picked.connect(self.picked)
            view.lassoed.connect(self.lassoed)
            view.lasso.is_offered = self.has_lasso
            view.zone_hovered.connect(self.zone_hovered)
            self._grid.addWidget(view, *divmod(len(self.views), 2))
            self.views.append(view)
        for index, view in enumerate(self.views):
            view.setVisible(index < count)
        for line, needs in enumerate((1, 2)):
            self._grid.setColumnStretch(line, count >= needs)
            self._grid.setRowStretch(line, count >= 2 * needs - 1)
