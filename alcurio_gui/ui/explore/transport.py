"""Play, step and scrub."""

import math
import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QAbstractSpinBox, QSpinBox, QWidget

from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.viewer import Viewer
from alcurio_gui.ui.actions import ACTIONS
from alcurio_gui.ui.explore.timeline import Timeline
from alcurio_gui.ui.widgets.basics import IconButton, Picker, described, label, menu_button
from alcurio_gui.ui.widgets.focus import release
from alcurio_gui.ui.widgets.layouts import row
from alcurio_gui.ui.worker import Worker

_SPEEDS = {"stage": "by stage"} | {str(n): f"{n} a second" for n in (1, 3, 10, 30, 60, 300)}
_STAGE_SECONDS = 1.5
_TICK_MS = 4


class Transport(QWidget):
    """Moves a viewer through its run, by commands that `send` passes to `worker`."""

    paused = Signal()  # playback has stopped

    def __init__(self, viewer: Viewer | None, worker: Worker, send: Callable[..., None]) -> None:
        """Without a viewer it does nothing, until it is given one."""
        super().__init__()
        self.viewer, self._worker, self._send = viewer, worker, send
        self._frame: Frame | None = None
        moves: dict[str, Callable[[], None]] = {
            "reset": partial(self.seek, 0),
            "back": partial(self.advance, -1),
            "play": self.toggle,
            "forward": partial(self.advance, 1),
        }
        self.buttons = {}
        for name, move in moves.items():
            style = "primary" if name == "play" else "quiet"
            self.buttons[name] = IconButton(name, ACTIONS[name].title, ACTIONS[name].hint, style)
            self.buttons[name].clicked[()].connect(move)  # type: ignore[index]
        self.timeline = Timeline()
        self.timeline.sought.connect(self.seek)
        self.position = QSpinBox()
        self.position.setKeyboardTracking(False)
        self.position.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        described(self.position, "Position", "The number of labels so far. Type one to go there.")
        self.position.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.position.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.position.setFixedWidth(60)
        self.position.valueChanged.connect(self.seek)
        self.position.editingFinished.connect(partial(release, self.position))
        self._total = label(style="muted")
        self.speed = Picker("Speed", "How many labels to play each second.", width=10)
        self.speed.offer(_SPEEDS, "10")
        self.until, self.until_menu = menu_button("Run to", "Go on until something happens.")
        parts = (self.timeline, self.position, self._total, 10, self.until, self.speed)
        self.setLayout(row(*self.buttons.values(), 6, *parts, spacing=5))
        self._timer = QTimer(self, interval=_TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._owed = self._last_tick = 0.0

    @property
    def is_playing(self) -> bool:
        return self._timer.isActive()

    def play(self, playing: bool) -> None:
        if playing != self.is_playing:
            self._owed, self._last_tick = 1, time.monotonic()
            self._timer.start() if playing else self._timer.stop()
            self.buttons["play"].show_icon("pause" if playing else "play")
            if not playing:
                self.paused.emit()

    def toggle(self) -> None:
        """Play or pause. A simulation that has ended starts again."""
        if self._frame and not self._frame.step.question and not self._frame.by_person:
            self.seek(0)
        self.play(not self.is_playing)

    def move_by(self, command: Callable[..., object], *args: object) -> None:
        """Whatever moves the position by hand ends playback."""
        self.play(False)
        self._send(command, *args)

    def seek(self, labels: int) -> None:
        if self.viewer:
            self.move_by(self.viewer.seek, labels)

    def advance(self, labels: int) -> None:
        if self.viewer:
            self.move_by(self.viewer.advance, labels)

    def advance_stage(self, direction: int) -> None:
        if self.viewer:
            self.move_by(self.viewer.advance_stage, direction)

    def show_frame(self, frame: Frame, settled: bool) -> None:
        self._frame = frame
        if settled and not frame.next_stage:
            self.play(False)
        self.timeline.show_frame(frame, settled)
        self._total.setText(f"/ {frame.step.budget:,} labels")
        if not self.position.hasFocus():
            self.position.blockSignals(True)
            if self.position.maximum() != frame.step.budget:  # It lays the window out again.
                self.position.setMaximum(frame.step.budget)
            self.position.setValue(frame.step.labels)
            self.position.blockSignals(False)

    def _tick(self) -> None:
        speed, now = self.speed.currentData(), time.monotonic()
        rate = 1 / _STAGE_SECONDS if speed == "stage" else int(speed)
        # What a slow step holds up is made good, but only a little of it.
        self._owed = min(self._owed + (now - self._last_tick) * rate, 1 + rate / 20)
        self._last_tick = now
        if self._owed >= 1 and self._worker.is_idle and (viewer := self.viewer):
            due = min(int(self._owed), math.ceil(rate / 60))
            self._owed -= due
            self._send(viewer.advance_stage if speed == "stage" else viewer.advance, due)
