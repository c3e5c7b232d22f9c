"""Hearing an item and answering for it, alike in Label and in Explore."""

import time
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPointF, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QKeySequence, QPainter, QPixmap, QShortcut
from PySide6.QtWidgets import QGridLayout, QPushButton, QSizePolicy, QWidget

from alcurio_gui.arrays import Floats
from alcurio_gui.errors import AlcurioError
from alcurio_gui.sampling.answers import Verdict
from alcurio_gui.speech.listening import Sound
from alcurio_gui.ui.actions import ACTIONS
from alcurio_gui.ui.plots.markers import marker
from alcurio_gui.ui.sound import Player
from alcurio_gui.ui.theme import Theme, Themed
from alcurio_gui.ui.widgets.basics import allow, button, empty

# An answer this soon after a sound began, or after the last press, is a stray one.
TOO_SOON = 0.2  # seconds

_ACROSS = 4


class Option(NamedTuple):
    """One of the answers on offer."""

    text: str
    said: str | Verdict
    label: int | None = None  # the class whose marker it bears


def class_options(classes: Sequence[str]) -> list[Option]:
    return [Option(name, name, label) for label, name in enumerate(classes)]


class Listener(Player):
    """Plays the sound that is before the person."""

    refused = Signal(str)  # why there is no sound

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.sound: Sound | None = None
        self._stretch = 1.0
        self._stirred = 0.0
        self._has_complained = False

    @property
    def cursor(self) -> float | None:
        """The seconds of the sound itself that have been played, if it is playing."""
        return self.position / self._stretch if self.is_playing else None

    def present(self, sound: Sound | None) -> None:
        """Play a new sound, unasked. A lack of speakers is mentioned only the first time."""
        self.stop()
        self.sound, self._stirred = sound, time.monotonic()
        if not (self._has_complained and self.why_not()):
            self.replay()

    def replay(self, stretched: Floats | None = None) -> None:
        """Play the sound from its start, or a slower version of it."""
        if sound := self.sound:
            samples = sound.samples if stretched is None else stretched
            self._stretch = len(samples) / len(sound.samples)
            try:
                self.play_samples(samples, sound.rate)
            except AlcurioError as error:
                self._has_complained = True
                self.refused.emit(str(error))

    def accepts_answer(self) -> bool:
        """Whether the person can have heard anything. Each refusal starts the wait anew."""
        since, self._stirred = time.monotonic() - self._stirred, time.monotonic()
        return since >= TOO_SOON or not self.sound or bool(self.why_not())


class AnswerBar(Themed, QWidget):
    """A button and a number key for each option, and the two ways to pass."""

    answered = Signal(object)  # what an option says, or a Verdict

    def __init__(self, listener: Listener, height: int = 0) -> None:
        QWidget.__init__(self)
        self._listener, self._height = listener, height
        self._options: Sequence[Option] = ()
        self._why_not = "There is no item yet."
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(6)
        self.buttons: list[QPushButton] = []
        self.passes = [
            button(
                f"{action.key}   {action.title}", action.hint, partial(self.give, verdict), "quiet"
            )
            for verdict in (Verdict.UNSURE, Verdict.UNUSABLE)
            for action in [ACTIONS[verdict]]
        ]

    def offer(self, options: Sequence[Option], why_not: str) -> None:
        if options != self._options:
            self._options = options
            empty(self._grid)
            self.buttons = [self._button(key, option) for key, option in enumerate(options, 1)]
            rows = -(-len(options) // _ACROSS)
            for k, each in enumerate(self.buttons):
                self._grid.addWidget(each, *divmod(k, -(-len(options) // rows)))
                each.show()  # Its key works only once it is visible.
            self.set_theme(self.theme)
        self._why_not = why_not
        for each in (*self.buttons, *self.passes):
            allow(each, why_not)

    def give(self, said: str | Verdict) -> None:
        """One answer is taken for each `offer`, so that none can land on an item not yet shown."""
        if not self._why_not and self._listener.accepts_answer():
            self._why_not = "The next item is on its way."
            self.answered.emit(said)

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        for each, option in zip(self.buttons, self._options, strict=True):
            if option.label is not None:
                each.setIcon(class_icon(option.label, theme))

    def _button(self, key: int, option: Option) -> QPushButton:
        tip = f"Answer “{option.text}”" + (f" ({key})." if key < 10 else ".")
        text = f" {key}   {option.text}" if key < 10 else f" {option.text}"
        made = button(text, tip, partial(self.give, option.said), "answer")
        made.setAccessibleName(option.text)
        made.setIconSize(QSize(14, 14))
        made.setMinimumHeight(self._height)
        made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        if key < 10:
            QShortcut(QKeySequence(str(key)), made, autoRepeat=False).activated.connect(made.click)
        return made


def class_icon(label: int, theme: Theme) -> QIcon:
    picture = QPixmap(56, 56)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        marker(painter, QPointF(28, 28), label, theme, 44)
    return QIcon(picture)
