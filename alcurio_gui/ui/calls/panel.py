"""The timeline with its controls, alike in Label and in Explore."""

import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy

from alcurio_gui.data.dataset import MIXED
from alcurio_gui.phrases import counted
from alcurio_gui.presenters.calls import Call, Turn, class_of_interest
from alcurio_gui.speech.audio import ClipError
from alcurio_gui.speech.overview import Overview
from alcurio_gui.speech.sets import SHORTEST
from alcurio_gui.ui.calls.ranking import Ranking
from alcurio_gui.ui.calls.timeline import Timeline
from alcurio_gui.ui.listener import Listener
from alcurio_gui.ui.plots.time_view import clock
from alcurio_gui.ui.widgets.basics import Picker, allow, button, label
from alcurio_gui.ui.widgets.layouts import column, row, scrolling
from alcurio_gui.ui.worker import Worker, nothing

_MENDS = {  # each button's text, what it does, and its key
    "start": ("Start here", "Move this turn's start to where you clicked", "["),
    "end": ("End here", "Move this turn's end to where you clicked", "]"),
    "split": ("Split", "Cut a turn in two where you clicked", "Ctrl+B"),
    "join": ("Join next", "Make one of this turn and the next on its channel", "Ctrl+J"),
    "add": ("Add", "Make a turn of the part that you dragged over", "Ctrl+N"),
    "delete": ("Delete", "Take this turn out. Undo brings it back", ""),
}
_READING = 0.15  # seconds between two looks at a waveform that is being read


class CallPanel(QFrame):
    """It is hidden unless the item on show is a part of a longer recording."""

    turn_picked = Signal(str)
    mended = Signal(str, tuple)  # a method of `project.turns`, and its arguments
    reveal_wanted = Signal()

    def __init__(self, listener: Listener, can_mend: bool = False) -> None:
        super().__init__()
        self.setObjectName("card")
        self.call: Call | None = None
        self.reader: Worker | None = None  # of waveforms, made when the first is needed
        self._wanted: tuple[Path, float, float] | None = None
        self._overview: Overview | None = None  # the reader's own
        self._class, self._is_ranking = "", False
        self.title = label(style="muted")
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.timeline, self.ranking = Timeline(listener, can_mend), Ranking()
        self.mends = {name: self._mend_button(name) for name in _MENDS if can_mend}
        self.zooms = [
            self._keyed_button(text, f"Zoom {way}", key, partial(self._zoom, factor))
            for text, way, key, factor in (("−", "out", "-", 0.5), ("+", "in", "+", 2))
        ]
        self.classes = Picker("Class", "The class whose probability is drawn and ranked by.", 7)
        self.ranked = button(
            "Rank recordings",
            "List the recordings by how much they have of a class. This reveals names and the "
            "model's opinion.",
            self._toggle_ranking,
            "quiet",
        )
        self.ranked.setCheckable(True)
        self._list = scrolling(self.ranking)
        self._list.setFixedWidth(260)
        self._list.hide()
        tools = row(*self.mends.values(), 8, *self.zooms, spacing=0)
        heading = row(self.title, tools, self.classes, self.ranked)
        heading.setStretch(0, 1)
        layout = column(heading, row(self.timeline, self._list), spacing=4, margins=10)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.timeline.turn_picked.connect(self.turn_picked)
        self.ranking.turn_picked.connect(self.turn_picked)
        self.timeline.boundary_moved.connect(self._move)
        self.timeline.marked.connect(self._mark_buttons)
        self.timeline.moved.connect(self._read)
        self.classes.picked.connect(self._pick_class)
        self.hide()

    def show_call(self, call: Call | None) -> None:
        self.call = call
        self.setVisible(call is not None)
        if not call:
            return
        name = self._class if self._class in call.classes else class_of_interest(call)
        code = call.classes.index(name) if name else 0
        about = [call.name, clock(call.duration), counted(len(call.turns), "turn")]
        self.title.setText("  ·  ".join(filter(None, about)))
        self.classes.offer({each: each for each in call.classes}, name)
        self.classes.setVisible(call.opinion is not None)
        self.ranked.setText("Rank recordings" if call.name else "Reveal and rank")
        allow(self.ranked, "" if call.classes else "Recordings are ranked by a class.")
        self.ranked.setChecked(self._is_ranking and call.opinion is not None)
        self._list.setVisible(self.ranked.isChecked())
        if self.ranked.isChecked():
            self.ranking.show_call(call, code)
        self.timeline.show_call(call, code)
        self._mark_buttons()
        self._read()

    def _keyed_button(self, text: str, tip: str, key: str, act: partial[None]) -> QPushButton:
        made = button(text, f"{tip} ({key})." if key else f"{tip}.", act, "quiet")
        made.setAccessibleName(text if text.isalpha() else tip)
        if key:
            QShortcut(QKeySequence(key), made, autoRepeat=False).activated.connect(made.click)
        return made

    def _mend_button(self, name: str) -> QPushButton:
        return self._keyed_button(*_MENDS[name], partial(self._mend, name))

    def _plan(self, name: str) -> tuple[str, tuple[object, ...]] | str:
        """What a button would have `project.turns` do now, or why it can do nothing."""
        assert self.call
        call, turn, channel = self.call, self.call.current, self.timeline.marked_channel
        if name == "delete":
            return "delete", (turn.id,)
        if name == "join":
            after = call.following
            return ("join", (turn.id, after.id)) if after else "No turn follows on this channel."
        start, end = self.timeline.mark or (-1, -1)
        lane = [each for each in call.turns if each.channel == channel]
        if name == "add":
            if end - start < SHORTEST:
                return "Drag over the sound of the new turn first."
            if any(each.start < end and start < each.end for each in lane):
                return "The part that you dragged over reaches into a turn."
            return "add", (call.path, start, end, None if channel == MIXED else channel)
        if name == "split":
            cut = next((each for each in [turn, *lane] if _can_split(each, start, channel)), None)
            return ("split", (cut.id, start)) if cut else "Click in a turn's waveform first."
        if start < 0:
            return "Click in the waveform first, or drag an end of the turn's tag."
        start, end = (start, turn.end) if name == "start" else (turn.start, end)
        if end - start < SHORTEST:
            return "That would leave nothing of the turn."
        return "move", (turn.id, start, end)

    def _mark_buttons(self) -> None:
        for name, each in self.mends.items():
            allow(each, plan if isinstance(plan := self._plan(name), str) else "")

    def _mend(self, name: str) -> None:
        if not isinstance(plan := self._plan(name), str):
            self.timeline.mark = None
            self.mended.emit(*plan)

    def _move(self, id: str, start: float, end: float) -> None:
        self.mended.emit("move", (id, start, end))

    def _zoom(self, factor: float) -> None:
        assert self.call
        view, turn = self.timeline, self.call.current
        about = sum(view.mark or (turn.start, turn.end)) / 2
        is_in_view = view.first <= about <= view.first + view.span
        view.zoom(factor, about if is_in_view else view.first + view.span / 2)

    def _pick_class(self, name: str) -> None:
        self._class = name
        self.show_call(self.call)

    def _toggle_ranking(self) -> None:
        self._is_ranking = self.ranked.isChecked()
        if self._is_ranking and self.call and not self.call.opinion:
            self.reveal_wanted.emit()
        else:
            self.show_call(self.call)

    def _read(self) -> None:
        """Have the waveform read where it is in view, and a little way beyond."""
        if not self.call:
            return
        view, beyond = self.timeline, min(self.timeline.span, 30)
        path, stretch = self.call.path, (view.first - beyond, view.first + view.span + beyond)
        self._wanted = path, *stretch
        if not self.reader:
            self.reader = Worker(self._read_some, self)
            self.reader.delivered.connect(self._show_waveform)
        known = view.overview
        is_whole = known and known.is_of(path) and not known.lacking(*stretch)
        if self.reader.is_idle and not is_whole:
            self.reader.send(nothing)

    def _read_some(self) -> Overview | None:
        """On the reader's thread: as much of the wanted waveform as takes a moment."""
        assert self._wanted
        (path, *stretch), deadline = self._wanted, time.monotonic() + _READING
        with suppress(ClipError):  # The card says why a recording cannot be played.
            if not (self._overview and self._overview.is_of(path)):
                self._overview = Overview(path)
            for block in self._overview.lacking(*stretch):
                self._overview.fill(block)
                if time.monotonic() > deadline:
                    break
            return self._overview
        return None

    def _show_waveform(self, overview: Overview | None) -> None:
        self.timeline.overview = overview
        self.timeline.redraw()
        if overview and self.isVisible():
            self._read()


def _can_split(turn: Turn, at: float, channel: int) -> bool:
    return turn.channel == channel and turn.start + SHORTEST <= at <= turn.end - SHORTEST
