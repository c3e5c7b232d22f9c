"""Playing several items in turn."""

from collections.abc import Iterable, Iterator

from PySide6.QtCore import QObject, QTimer, Signal

from alcurio_gui.presenters.frame import Frame
from alcurio_gui.ui.listener import Listener

_GAP_MS = 350
_MOST_SILENT = 20  # items in a row without a recording, after which it gives up


class Playlist(QObject):
    """Selects each item in turn. Explore plays whatever is selected, and rings it on the map."""

    wanted = Signal(str)  # an item's id
    changed = Signal()  # it has started or stopped
    said = Signal(str)

    def __init__(self, parent: QObject, listener: Listener) -> None:
        super().__init__(parent)
        self.name = ""  # of what is playing, if anything is
        self._listener = listener
        self._ids: Iterator[str] = iter(())
        self._current = ""
        self._is_awaited, self._silent = False, 0
        self._gap = QTimer(self, singleShot=True, interval=_GAP_MS)
        self._gap.timeout.connect(self._go_on)
        listener.ended.connect(self._pause)
        listener.refused.connect(self.stop)

    def start(self, name: str, ids: Iterable[str]) -> None:
        self.stop()
        if why_not := self._listener.why_not():
            self.said.emit(why_not)
            return
        self.name, self._ids, self._silent = name, iter(ids), 0
        self.changed.emit()
        self._go_on()

    def stop(self) -> None:
        if self.name:
            self.name = ""
            self._gap.stop()
            self._listener.stop()
            self.changed.emit()

    def follow(self, frame: Frame) -> None:
        """Take note of a settled frame, whose sound the listener now has."""
        if not self.name:
            return
        if frame.item is None or frame.view.item != self._current:  # The user has gone elsewhere.
            self.name = ""
            self._gap.stop()
            self.changed.emit()
        elif self._is_awaited:
            self._is_awaited, self._silent = False, 0 if frame.sound else self._silent + 1
            if self._silent == _MOST_SILENT:
                self.stop()
                self.said.emit(
                    f"{_MOST_SILENT} items in a row have no recording that can be played."
                )
            elif not frame.sound:
                self._go_on()
            elif not self._listener.is_playing:  # It was selected already.
                self._listener.replay()

    def _pause(self) -> None:
        if self.name and not self._is_awaited:
            self._gap.start()

    def _go_on(self) -> None:
        self._current, self._is_awaited = next(self._ids, ""), True
        if self._current:
            self.wanted.emit(self._current)
        else:
            self.stop()
