"""A thin line that says at once that a worker is busy."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from alcurio_gui.ui.theme import Themed
from alcurio_gui.ui.worker import Worker

_DELAY_MS = 60
_HEIGHT = 3


class BusyLine(Themed, QWidget):
    """Lies along the top of its parent for as long as what is on show is not the final result."""

    def __init__(
        self, parent: QWidget, worker: Worker, is_awaited: Callable[[], bool] = lambda: True
    ) -> None:
        """`is_awaited` tells work that the user waits for from work done in idle time."""
        QWidget.__init__(self, parent)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.hide()
        self._parent, self._worker, self._is_awaited = parent, worker, is_awaited
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.setTimerType(Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self.appear)
        worker.began.connect(self._wait)
        worker.delivered.connect(self._follow)
        worker.failed.connect(self._follow)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self.theme.accent))

    def appear(self) -> None:
        """Show it without the usual delay, after a command has been sent."""
        self.setGeometry(0, 0, self._parent.width(), _HEIGHT)
        self.show()
        self.raise_()

    def _wait(self) -> None:
        if self._is_awaited() and not self._timer.isActive():
            self._timer.start()

    def _follow(self) -> None:
        if self._worker.is_idle:
            self._timer.stop()
            self.hide()
