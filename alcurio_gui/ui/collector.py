"""Garbage collection that neither crashes Qt nor holds up the window."""

import gc
import time

from PySide6.QtCore import QTimer

_TICK = 0.25  # seconds
_TICKS_TO_A_FULL_ONE = 120
_IDLE = 0.02  # the share of one core below which nothing is going on


class Collector:
    """Collects on the GUI thread alone: on any other it would destroy Qt objects, which crashes.

    A full collection goes through every run's log, so it waits for a moment when all is still.
    """

    def __init__(self) -> None:
        gc.disable()
        gc.freeze()
        self._used = time.process_time()
        self.timer = QTimer(interval=round(1_000 * _TICK))
        self.timer.timeout.connect(self._collect)
        self.timer.start()

    def _collect(self) -> None:
        is_idle = time.process_time() - self._used < _IDLE * _TICK
        gc.collect(2 if is_idle and gc.get_count()[2] >= _TICKS_TO_A_FULL_ONE else 1)
        self._used = time.process_time()
