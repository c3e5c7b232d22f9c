"""Background work and timers that take turns in an order which follows from a seed.

Threads and processes stay real, but one thing happens at a time, by a made-up clock. A command can
wait, a result can arrive late, and work can go stale half way. The same seed has all that happen
at the same moments on a fast machine and on a slow one.
"""

import random
import threading
import time
import traceback
from collections import deque
from concurrent.futures import Future, wait
from datetime import datetime
from types import SimpleNamespace

from PySide6.QtCore import QEvent, QObject, QTimer, QTimerEvent, QVariantAnimation
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from alcurio_gui.project import recent
from alcurio_gui.studies import workers
from alcurio_gui.ui import listener, worker
from alcurio_gui.ui.calls import panel
from alcurio_gui.ui.explore import transport
from tests.ui import driver

soon = QTimer.singleShot  # by the real clock
_thread = threading.local()  # a worker's has its `commands`


class Commands:
    """A worker's queue, which holds its thread until `take_turn`, and after each piece of work."""

    def __init__(self):
        self._waiting = deque()
        self._resting, self._turn = threading.Semaphore(0), threading.Semaphore(0)
        self._owes_result = self.is_closed = False

    def put(self, command):
        self._waiting.append(command)
        if command is None:  # The window now waits for the thread to end.
            self.is_closed = True
            self._turn.release()

    def get(self):
        _thread.commands = self
        self.rest(owes_result=False)
        return self._waiting.popleft()

    def empty(self):
        """Commands can arrive after this answer, and so while the result is being made."""
        if self._waiting:
            return False
        self.rest()
        return True

    def take_turn(self):
        """Let the thread run one command or work on one result, and wait until it rests again."""
        if self.is_closed:
            return
        self._resting.acquire()
        if self._waiting or self._owes_result:
            self._turn.release()
            assert self._resting.acquire(timeout=300), "a worker hangs"
        self._resting.release()

    def rest(self, owes_result=True):
        """On the worker's thread: wait for its next turn."""
        self._owes_result = owes_result
        if not self.is_closed:
            self._resting.release()
            self._turn.acquire()


class Processes(workers.Processes):
    """A comparison's processes, whose jobs only count as done at a `take_turn`."""

    def __init__(self, dataset):
        super().__init__(dataset, 1)
        self._jobs, self.is_closed = {}, False

    def submit(self, setup, slot):
        self._jobs[slot] = super().submit(setup, slot), (job := Future())
        return job

    def take_turn(self):
        if self._jobs and not self.is_closed:
            real, job = self._jobs.pop(slot := next(iter(self._jobs)))
            wait([real])
            if self._stopped[slot].is_set():
                job.set_result(None)
            elif error := real.exception():
                job.set_exception(error)
            else:
                job.set_result(real.result())

    def close(self):
        self.is_closed = True
        super().close()


class Schedule(QObject):
    """Nothing runs in the background, and no timer fires, except in `advance`."""

    def __init__(self, monkeypatch):
        super().__init__()
        self.rng = random.Random(0)
        self.stalled = 0  # the rounds for which no worker gets a turn, as on a busy machine
        self._now = 0.0  # seconds
        self._due = {}  # when each timer fires
        self._animations = {}
        self._takers = []  # of turns, each with its probability of getting one
        self._start_timer, self._start_animation = QTimer.start, QVariantAnimation.start
        self._real_pause = driver.pause

        clock = SimpleNamespace(monotonic=lambda: self._now)
        for module in listener, panel, transport:
            monkeypatch.setattr(module, "time", clock)
        for owner, name, stand_in in (
            (worker, "time", SimpleNamespace(monotonic=self._after_some_work)),
            (worker, "queue", SimpleNamespace(SimpleQueue=lambda: self._enrol(Commands(), 0.8))),
            (worker, "_PAINT_WAIT", 0),
            (workers, "Processes", lambda dataset, _: self._enrol(Processes(dataset), 0.1)),
            (recent, "datetime", SimpleNamespace(now=lambda: datetime(2026, 1, 1))),
            (QTimer, "start", lambda timer, *interval: self._start(timer, *interval)),
            (QTimer, "singleShot", staticmethod(self._single_shot)),
            (QVariantAnimation, "start", lambda animation: self._animate(animation)),
            (driver, "pause", self.pause),
        ):
            monkeypatch.setattr(owner, name, stand_in)

    def pause(self, rounds):
        """Run the event loop, and `advance` so many times."""
        self._real_pause(0)
        for _ in range(rounds):
            self.advance()
            self._real_pause(0)

    def advance(self):
        """Let some time pass, and give some of the workers a turn."""
        milliseconds = self.rng.choice([1, 5, 20, 100])
        self._now += milliseconds / 1_000
        self._takers = [each for each in self._takers if not each[0].is_closed]
        self.stalled = self.stalled - 1 if self.stalled else 40 * (self.rng.random() < 0.005)
        for taker, probability in list(self._takers):
            if self.rng.random() < probability and not self.stalled:
                taker.take_turn()
        for animation in list(self._animations):
            if isValid(animation) and animation.state() == animation.State.Paused:
                animation.setCurrentTime(animation.currentTime() + milliseconds)
            else:
                self._animations.pop(animation, None)
        for timer in list(self._due):  # One can open a dialog, in which time goes on.
            if not (isValid(timer) and timer.isActive()):
                self._due.pop(timer, None)
            elif self._due[timer] <= self._now:
                self._due[timer] = self._now + timer.interval() / 1_000
                timer.timerEvent(QTimerEvent(timer.timerId()))

    def eventFilter(self, _, event):  # noqa: N802
        return event.type() == QEvent.Type.Timer

    def _after_some_work(self):
        """The time for a worker, which looks at the clock at each `may_stop`.

        A long simulation is held up there now and then. Other work may hold a lock, and goes on.
        """
        if self.rng.random() < 0.1:
            callers = {frame.f_code.co_qualname for frame, _ in traceback.walk_stack(None)}
            if "Controller._advance" in callers and "cached_property.__get__" not in callers:
                _thread.commands.rest()
        self._now += self.rng.choice([0.0001] * 8 + [0.01, 0.1])
        return self._now

    def _enrol(self, taker, probability):
        self._takers.append((taker, probability))
        return taker

    def _start(self, timer, *interval):
        timer.installEventFilter(self)
        self._start_timer(timer, *interval)
        self._due[timer] = self._now + timer.interval() / 1_000

    def _single_shot(self, milliseconds, *receiver_and_slot):
        *receiver, slot = receiver_and_slot
        if not milliseconds:
            soon(0, *receiver, slot)
            return
        timer = QTimer(*receiver or [QApplication.instance()], singleShot=True)
        timer.timeout.connect(slot)
        timer.timeout.connect(timer.deleteLater)
        timer.start(milliseconds)

    def _animate(self, animation):
        self._start_animation(animation)
        animation.pause()
        self._animations[animation] = None


class Race:
    """In place of a `Schedule`: threads and timers run freely, so no two walks are quite alike."""

    def __init__(self):
        self.rng = random.Random(0)

    def pause(self, rounds):
        driver.pause(rounds)

    def advance(self):
        time.sleep(0.001)
