"""Keeps a key that is held down from passing for many presses."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

_TOO_QUICK_MS = 25  # No finger comes back down so soon.


class HeldKeys(QObject):
    """X11 and remote desktops repeat a key as a release and a press, which Qt may not recognise.

    The events' own times tell, however busy the machine is. Such a press triggers no shortcut.
    """

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._released = 0, 0  # the key, and when
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent):
            return False
        key, when = self._released
        is_repeat = when and key == event.key() and 0 <= event.timestamp() - when < _TOO_QUICK_MS
        if event.type() == QEvent.Type.KeyRelease:
            self._released = event.key(), event.timestamp()
        elif (
            event.type() == QEvent.Type.ShortcutOverride and is_repeat and not event.isAutoRepeat()
        ):
            event.accept()
            return True
        return False
