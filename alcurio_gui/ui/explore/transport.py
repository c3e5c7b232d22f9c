"""Play, step and scrub."""

import time

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QAbstractSpinBox, QSpinBox, QWidget

from alcurio_gui.sampling.frame import Frame
from alcurio_gui.ui.actions import ACTIONS
from alcurio_gui.ui.explore.timeline import Timeline
from alcurio_gui.ui.widgets.basics import IconButton, Picker, described, label, menu_button, row

_SPEEDS = {"stage": "by stage"} | {str(n): f"{n} a second" for n in (1, 3, 10, 30, 60, 300)}
_STAGE_SECONDS = 1.5
_FRAME_MS = 16


class Transport(QWidget):
    sought = Signal(int)
    due = Signal(int)  # while playing: this many labels should pass now, or with 0 one stage

    def __init__(self) -> None:
        super().__init__()
        self.buttons = {
            name: IconButton(name, ACTIONS[name].title, ACTIONS[name].hint, style)
            for name in ("reset", "back", "play", "forward")
            for style in ["primary" if name == "play" else "quiet"]
        }
        self.timeline = Timeline()
        self.timeline.sought.connect(self.sought)
        self.position = QSpinBox()
        self.position.setKeyboardTracking(False)
        self.position.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        described(self.position, "Position", "The number of labels so far. Type one to go there.")
        self.position.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.position.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.position.setFixedWidth(60)
        self.position.valueChanged.connect(self.sought)
        self.position.editingFinished.connect(self.position.clearFocus)
        self._total = label(style="muted")
        self.speed = Picker("Speed", "How many labels to play each second.", width=10)
        self.speed.offer(_SPEEDS, "10")
        self.until, self.until_menu = menu_button("Run to", "Go on until something happens.")
        parts = (self.timeline, self.position, self._total, 10, self.until, self.speed)
        self.setLayout(row(*self.buttons.values(), 6, *parts, spacing=5))
        self._timer = QTimer(self, interval=_FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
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

    def show_frame(self, frame: Frame, settled: bool) -> None:
        self.timeline.show_frame(frame, settled)
        self._total.setText(f"/ {frame.step.budget:,} labels")
        if not self.position.hasFocus():
            self.position.blockSignals(True)
            self.position.setMaximum(frame.step.budget)
            self.position.setValue(frame.step.labels)
            self.position.blockSignals(False)

    def _tick(self) -> None:
        speed, now = self.speed.currentData(), time.monotonic()
        rate = 1 / _STAGE_SECONDS if speed == "stage" else int(speed)
        self._owed += min(now - self._last_tick, 0.05) * rate
        self._last_tick = now
        labels, self._owed = divmod(self._owed, 1)
        if labels:
            self.due.emit(0 if speed == "stage" else int(labels))
