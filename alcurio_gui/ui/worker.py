"""The one helper that runs all background work."""

import queue
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from alcurio_gui.interrupts import Interrupted, interruptible

# Work that a newer command makes stale is still finished if it takes less than this many seconds.
# Otherwise a slider in steady motion would never see a result.
_GRACE = 0.15


class Worker(QObject):
    """Runs commands in order on one thread, then `produce`, whose result reaches the GUI thread.

    No command is ever dropped, but many may be answered by one result.
    """

    delivered = Signal(object)
    failed = Signal(Exception)
    _finished = Signal(int, object, object)

    def __init__(self, produce: Callable[[], object], parent: QObject) -> None:
        super().__init__(parent)
        self._produce = produce
        self._commands: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        self._sent = self._answered = self._cancelled = 0
        self._closed = False
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._thread = threading.Thread(target=self._serve, name="alcurio-worker", daemon=True)
        self._thread.start()
        # A dialog can be deleted with its parent, without ever being closed.
        parent.destroyed.connect(lambda: Worker.close(self))

    @property
    def is_idle(self) -> bool:
        """Whether the latest result reflects every command."""
        return self._answered == self._sent

    def send(self, command: Callable[..., object], /, *args: Any, **kwargs: Any) -> None:
        self._sent += 1
        self._commands.put(partial(command, *args, **kwargs))

    def wake(self) -> None:
        """Ask for a fresh result. Any thread may call this."""
        self._commands.put(_wake)

    def cancel(self, then: Callable[[], object]) -> None:
        """Interrupt what has been sent so far, and send a command."""
        self._cancelled = self._sent + 1
        self.send(then)

    def close(self) -> None:
        """Let the waiting commands run as far as their first `may_stop`, and end the thread."""
        self._closed = True
        self._commands.put(None)
        self._thread.join()

    def _serve(self) -> None:
        taken = 0

        def unwanted() -> bool:
            return self._closed or taken < self._cancelled

        def stale() -> bool:
            return unwanted() or (taken < self._sent and time.monotonic() > deadline)

        while command := self._commands.get():
            taken += command is not _wake
            self._attempt(command, unwanted, -1)
            if self._commands.empty():
                deadline = time.monotonic() + _GRACE
                self._attempt(self._produce, stale, taken)

    def _attempt(self, work: Callable[[], object], stop: Callable[[], bool], answers: int) -> None:
        outcome: tuple[tuple[object] | None, Exception | None]
        try:
            with interruptible(stop):
                outcome = (work(),), None
        except Interrupted:
            return
        except Exception as error:
            outcome = None, error
        if (answers >= 0 or outcome[1]) and not self._closed:
            self._finished.emit(answers, *outcome)

    def _deliver(self, answers: int, result: tuple[object] | None, error: Exception | None) -> None:
        if self._closed:
            return
        self._answered = max(self._answered, answers)
        if result:
            self.delivered.emit(result[0])
        else:
            self.failed.emit(error)


def nothing() -> None:
    """A command that only asks for a fresh result."""


def _wake() -> None:
    """The same, but not counted among the commands."""
