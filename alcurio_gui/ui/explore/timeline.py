"""The run from its first label to its last, with its cuts and branches."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractSlider, QSizePolicy

from alcurio_gui.presenters.frame import Frame
from alcurio_gui.ui.plots import drawing
from alcurio_gui.ui.plots.drawing import pen
from alcurio_gui.ui.theme import Themed
from alcurio_gui.ui.widgets.basics import described

_INSET, _TRACK = 9, 19.0


class Timeline(Themed, QAbstractSlider):
    """Cuts are ticks above the track. Branches and the selected zone's labels are below it."""

    sought = Signal(int)
    cut_picked = Signal(int, int)  # labels, zone

    def __init__(self) -> None:
        QAbstractSlider.__init__(self, orientation=Qt.Orientation.Horizontal, pageStep=10)
        described(self, "Timeline", "Drag to any point of the run. Click a tick to see that cut.")
        self._frame: Frame | None = None
        self.first_colour = 0  # of the runs
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFixedHeight(36)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.actionTriggered.connect(self._report)

    def show_frame(self, frame: Frame, settled: bool) -> None:
        self._frame = frame
        self.setMaximum(max(frame.reached, 1) if frame.by_person else frame.step.budget)
        if settled and not self.isSliderDown():
            self.setValue(frame.step.labels)
        self.update()

    def x_of(self, labels: float) -> float:
        return _INSET + (self.width() - 2 * _INSET) * labels / max(self.maximum(), 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (frame := self._frame):
            return
        theme, step = self.theme, frame.step
        with drawing.painting(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            done = step.labels if frame.is_replaying else self.value()
            for labels, colour in ((self.maximum(), theme.line), (done, theme.accent)):
                track = QRectF(_INSET, _TRACK - 2, self.x_of(labels) - _INSET, 4)
                drawing.fill(painter, track, colour, 2)
            for labels, zone in frame.cuts:
                chosen, x = zone == frame.view.zone, self.x_of(labels)
                colour = theme.muted if labels <= step.labels else theme.faint
                painter.setPen(pen(theme.text, 2.5) if chosen else pen(colour, 1.3))
                painter.drawLine(
                    QPointF(x, _TRACK - 6), QPointF(x, _TRACK - (16 if chosen else 13))
                )
            painter.setPen(pen(theme.accent, 1.5))
            for x in self._selected_places(frame):
                painter.drawLine(QPointF(x, _TRACK + 6), QPointF(x, _TRACK + 10))
            painter.setPen(Qt.PenStyle.NoPen)
            for number, each in enumerate(frame.lanes, self.first_colour):
                painter.setBrush(pen(theme.of_curve(number)).brush())
                for x in (self.x_of(change.labels) for change in each.setup.changes):
                    corners = [(x, _TRACK + 7), (x - 5, _TRACK + 16), (x + 5, _TRACK + 16)]
                    painter.drawPolygon(drawing.polygon(np.array(corners)))
            handle = QRectF(self.x_of(self.value()) - 7, _TRACK - 7, 14, 14)
            drawing.fill(painter, handle, theme.text if self.hasFocus() else theme.accent, 7)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        cuts = self._frame.cuts if self._frame and at.y() < _TRACK - 6 else ()
        if near := [(gap, *cut) for cut in cuts if (gap := abs(self.x_of(cut[0]) - at.x())) < 5]:
            self.cut_picked.emit(*min(near)[1:])
        else:
            self.setSliderDown(True)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            share = (event.position().x() - _INSET) / (self.width() - 2 * _INSET)
            self.setSliderPosition(round(share * self.maximum()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def _report(self) -> None:
        self.sought.emit(self.sliderPosition())

    def _selected_places(self, frame: Frame) -> set[int]:
        """The pixels at which the selected zone's items, or the selected item, were asked."""
        partition = frame.step.partition
        items = [] if frame.item is None else [frame.item]
        if partition and partition.zone(frame.view.zone):
            leaves = partition.leaves(frame.view.zone)
            items += [item for id in leaves for item in partition.zones[id].labelled]
        asked = np.flatnonzero(np.isin(frame.step.labelled, items)) if items else ()
        return {round(self.x_of(int(position))) for position in asked}
