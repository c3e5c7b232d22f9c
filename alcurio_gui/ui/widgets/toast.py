"""Messages and progress that float over a view, without getting in the way."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QFrame, QLabel, QProgressBar, QPushButton, QWidget

from alcurio_gui.interrupts import may_stop
from alcurio_gui.ui.dialogs import show_text
from alcurio_gui.ui.widgets.basics import button, label
from alcurio_gui.ui.widgets.layouts import column, row
from alcurio_gui.ui.worker import Worker

_DELAY_MS = 250  # Work that ends sooner shows no progress.
_NARROWEST = 340
_SIDE_WIDTH = 280  # A message this wide lies within a workspace's right-hand panel.
_FOOTER = 56  # the room for the line below a workspace


class Floating(QFrame):
    """Stays in place over its parent, by default in the middle."""

    def __init__(self, parent: QWidget, at_bottom: bool = False) -> None:
        super().__init__(parent)
        self.setObjectName("toast")
        self._at_bottom = at_bottom
        self.text = label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        parent.installEventFilter(self)
        self.hide()

    def appear(self) -> None:
        self.show()
        self.raise_()
        self._place()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_moving = event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest)
        if is_moving and self.isVisible():
            self._place()
        return False

    def _place(self) -> None:
        parent = self.parentWidget()
        assert parent
        wanted = self.text.fontMetrics().horizontalAdvance(self.text.text()) + 190
        width = min(max(wanted, _NARROWEST), 640, parent.width() - 40)
        self._stand(parent, width)

    def _stand(self, parent: QWidget, width: int) -> None:
        """Take its place, given the width that it would like."""
        height = self.heightForWidth(width)
        top = parent.height() - height - _FOOTER if self._at_bottom else 100
        self.setGeometry((parent.width() - width) // 2, top, width, height)


class Toast(Floating):
    """A message in the top right corner. It goes once there has been time to read it."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._corner: QWidget | None = None
        self._details = ""
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        self.details = button("Details", "Show it in full.", self._show_details, "link")
        self.setLayout(
            layout := row(
                self.text, self.details, button("✕", "Dismiss", self.hide, "chip"), margins=10
            )
        )
        layout.setStretch(0, 1)

    def say(self, message: str, details: str = "", alarming: bool = False) -> None:
        self._details = details
        self.text.setText(message)
        self.details.setVisible(bool(details))
        self.setProperty("alarming", alarming)
        self.style().polish(self)
        self.appear()
        milliseconds = 3_000 + 40 * len(message)
        if alarming:
            milliseconds += 25_000 if details else 5_000
        self._timer.start(milliseconds)

    def keep_clear_of(self, corner: QWidget) -> None:
        """Stand at the bottom right instead while this part of the parent has words or buttons."""
        self._corner = corner
        corner.installEventFilter(self)

    def _stand(self, parent: QWidget, width: int) -> None:
        top = 12
        if self._corner and _shows_anything(self._corner):
            width = _SIDE_WIDTH
            top = parent.contentsRect().height() - _FOOTER - self.heightForWidth(width)
        self.setGeometry(parent.width() - 12 - width, top, width, self.heightForWidth(width))

    def _show_details(self) -> None:
        show_text(self, "Details", self._details)


def _shows_anything(part: QWidget) -> bool:
    texts: tuple[QLabel | QPushButton, ...]
    texts = *part.findChildren(QLabel), *part.findChildren(QPushButton)
    return any(each.isVisible() and each.text() for each in texts)


class Offer(Floating):
    """A suggestion with a button. It stays until it is taken up or dismissed.

    So that it covers nothing meanwhile, its parent's contents make room for it at the bottom.
    """

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._then: Callable[[], object] = self.hide
        self.take = button("Yes", "Take up this offer.", self._take_up, "primary")
        dismiss = button("✕", "Dismiss", self.hide, "chip")
        self.setLayout(layout := row(self.text, self.take, dismiss, margins=8))
        layout.setStretch(0, 1)

    def propose(self, message: str, verb: str, then: Callable[[], object]) -> None:
        self._then = then
        self.text.setText(message)
        self.take.setText(verb)
        self.take.setAccessibleName(verb)
        self.appear()

    def is_for(self, then: Callable[[], object]) -> bool:
        """Whether the offer to call `then` still stands."""
        return not self.isHidden() and self._then == then

    def hideEvent(self, event: QHideEvent) -> None:
        if self.isHidden() and (parent := self.parentWidget()):
            parent.setContentsMargins(0, 0, 0, 0)

    def _stand(self, parent: QWidget, width: int) -> None:
        width = parent.width() - 24
        room = self.heightForWidth(width) + 8
        parent.setContentsMargins(0, 0, 0, room)
        self.setGeometry(12, parent.height() - room, width, room - 8)

    def _take_up(self) -> None:
        self.hide()
        self._then()


class ProgressToast(Floating):
    """Shows while some work is taking long, and offers to cancel it."""

    cancelled = Signal()

    def __init__(
        self,
        parent: QWidget,
        status: Callable[[], tuple[str, int, int] | None],
        at_bottom: bool = False,
    ) -> None:
        """`status` says what is being done, how much is done and of how much; None when idle."""
        super().__init__(parent, at_bottom)
        self._status = status
        self._bar = QProgressBar(textVisible=False)
        self.cancel = button("Cancel", "Stop this work (Esc).", self.cancelled.emit, "link")
        self.setLayout(column(top := row(self.text, self.cancel), self._bar, margins=10))
        top.setStretch(0, 1)
        self._timer = QTimer(self, interval=_DELAY_MS)
        self._timer.timeout.connect(self._check)

    def watch(self) -> None:
        """Some work has begun."""
        if not self._timer.isActive():
            self._timer.start()

    def finish(self) -> None:
        self._timer.stop()
        self.hide()

    def _check(self) -> None:
        if not (status := self._status()):
            self.finish()
            return
        what, done, total = status
        self.text.setText(f"{what}: {done:,} of {total:,}" if done < total else f"{what}…")
        self._bar.setRange(0, 1_000 if done < total else 0)  # With no range, it just moves.
        self._bar.setValue(1_000 * done // max(total, 1))
        self.appear()
        # Otherwise the view below is repainted whenever the bar moves. The style sheet resets it.
        self._bar.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)


class WorkToast(ProgressToast):
    """Follows a worker whose commands say how far they have got."""

    def __init__(self, parent: QWidget, worker: Worker) -> None:
        super().__init__(parent, lambda: None if worker.is_idle else self._latest)
        self._latest = "", 0, 0

    def begin(self, doing: str) -> None:
        self._latest = doing, 0, 0
        self.watch()

    def report(self, doing: str, done: int, total: int) -> None:
        """A `Progress`, for the worker's thread."""
        self._latest = doing, done, total
        may_stop()
