"""The one helper that runs all background work."""

import math
import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from alcurio_gui.interrupts import Interrupted, interruptible

# Work that a newer command makes stale is still finished if it takes less than this many seconds.
# Otherwise a slider in steady motion would never see a result.
_GRACE = 0.15
_FIRST_DRAFT = 0.025  # seconds of work before a draft is asked for, and again if there is none yet
_AFTER_RESULT = 0.1  # seconds for which a result is not replaced by a draft, which would flicker
_DRAFT_SHARE = 0.08  # of the time, at most, that goes to further drafts
_PAINT_WAIT = 0.25  # seconds, at most, that the work waits for a draft to be painted


class Worker(QObject):
    """Runs commands in order on one thread, then `produce`, whose result reaches the GUI thread.

    No command is ever dropped, but many may be answered by one result.

    `draft` is called on the same thread: just before `produce`, and now and then at a `may_stop`
    within it. It returns the result as far as it has got, or None if there is nothing new to show.
    It may only use what is at hand, and is abandoned if it reaches a `may_stop` itself.
    """

    began = Signal()  # a command was sent
    drafted = Signal(object)
    delivered = Signal(object)
    failed = Signal(Exception)
    _paused = Signal(object)
    _finished = Signal(int, object, object)

    def __init__(
        self,
        produce: Callable[[], object],
        parent: QObject,
        draft: Callable[[], object] | None = None,
    ) -> None:
        super().__init__(parent)
        self._produce, self._draft = produce, draft
        self._commands: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        # Counts of commands: those sent, taken up, reflected in a result, and cancelled.
        self._sent = self._taken = self._answered = self._cancelled = 0
        self._closed = False
        self._stale_at = self._draft_at = self._shown_at = -math.inf  # by `time.monotonic`
        self._painted = threading.Event()
        self._after_painting = QTimer(self, singleShot=True, interval=1)
        self._after_painting.timeout.connect(self._painted.set)
        self._paused.connect(self._deliver_draft, Qt.ConnectionType.QueuedConnection)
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
        """Call `command` with these arguments on the thread, and then ask for a fresh result."""
        self._sent += 1
        self._commands.put(partial(command, *args, **kwargs))
        self.began.emit()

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
        self._painted.set()
        self._commands.put(None)
        self._thread.join()

    def _serve(self) -> None:
        while command := self._commands.get():
            self._taken += command is not _wake
            self._attempt(command, self._is_cancelled, answers=-1)
            if self._commands.empty():
                self._attempt(self._draft_and_produce, self._pause_or_stop, answers=self._taken)

    def _draft_and_produce(self) -> object:
        self._stale_at = time.monotonic() + _GRACE
        if self._draft:
            self._show_draft(self._draft)
        self._draft_at = max(time.monotonic() + _FIRST_DRAFT, self._shown_at + _AFTER_RESULT)
        return self._produce()

    def _is_cancelled(self) -> bool:
        return self._closed or self._taken < self._cancelled

    def _pause_or_stop(self) -> bool:
        """At each `may_stop` in `produce`: show a draft if one is due, and say whether to stop."""
        if self._is_cancelled():
            return True
        now = time.monotonic()
        if self._draft and now > self._draft_at:
            self._show_draft(self._draft)
        return self._taken < self._sent and now > self._stale_at

    def _show_draft(self, make: Callable[[], object]) -> None:
        start, draft = time.monotonic(), None
        with suppress(Interrupted), interruptible(lambda: True):
            draft = make()
        if draft is None:
            self._draft_at = time.monotonic() + _FIRST_DRAFT
            return
        # Painting takes several times as long while another thread wants the interpreter.
        self._painted.clear()
        self._paused.emit(draft)
        self._painted.wait(0 if self._closed else _PAINT_WAIT)
        self._shown_at = time.monotonic()
        self._draft_at = start + (self._shown_at - start) / _DRAFT_SHARE

    def _attempt(self, work: Callable[[], object], stop: Callable[[], bool], answers: int) -> None:
        """`answers` counts the commands that the result reflects, or is −1 if none is wanted."""
        outcome: tuple[tuple[object] | None, Exception | None]
        try:
            with interruptible(stop):
                outcome = (work(),), None
        except Interrupted:
            return
        except Exception as error:  # It is raised or reported on the GUI thread.
            outcome = None, error
        if (answers >= 0 or outcome[1]) and not self._closed:
            self._shown_at = time.monotonic()
            self._finished.emit(answers, *outcome)

    def _deliver_draft(self, draft: object) -> None:
        if not self._closed:
            self.drafted.emit(draft)
            self._after_painting.start()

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
