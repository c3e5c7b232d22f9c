"""Hearing an item and answering for it, alike in Label and in Explore."""

import time
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPointF, QSize, Qt, QTimer, Signal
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
_GAP_MS = 300  # between the sounds of a pair


class Option(NamedTuple):
    """One of the answers on offer."""

    text: str
    said: str | Verdict
    label: int | None = None  # the class whose marker it bears


def class_options(classes: Sequence[str]) -> list[Option]:
    return [Option(name, name, label) for label, name in enumerate(classes)]


class Listener(Player):
    """Plays the sound that is before the person, or a pair's two in turn."""

    refused = Signal(str)  # why there is no sound, or why an answer does not count

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.sounds: tuple[Sound, ...] = ()
        self._current: Sound | None = None
        self._waiting: list[tuple[Sound, Floats]] = []
        self._unheard: set[Sound] = set()
        self._stretch = 1.0
        self._stirred = 0.0
        self._has_complained = False
        self._gap = QTimer(self, singleShot=True, interval=_GAP_MS)
        self._gap.timeout.connect(self._go_on)
        self.ended.connect(self._pause)

    @property
    def sound(self) -> Sound | None:
        return next(iter(self.sounds), None)

    @property
    def is_playing(self) -> bool:
        return super().is_playing or self._gap.isActive()

    def cursor_in(self, sound: Sound | None) -> float | None:
        """The seconds of a sound itself that have been played, if it is playing."""
        is_on = super().is_playing and sound is self._current
        return self.position / self._stretch if is_on else None

    def present(self, *sounds: Sound | None) -> None:
        """Play new sounds, unasked. A lack of speakers is mentioned only the first time."""
        self.stop()
        self.sounds, self._stirred = tuple(filter(None, sounds)), time.monotonic()
        self._unheard = set(self.sounds)
        if not (self._has_complained and self.why_not()):
            self.replay()

    def renew(self, sounds: tuple[Sound, ...]) -> None:
        """Take the same sounds, read again, for those at hand, without a break in the playback."""
        fresh = dict(zip(self.sounds, sounds, strict=True))
        self._waiting = [(fresh.get(sound, sound), samples) for sound, samples in self._waiting]
        self._unheard = {fresh[sound] for sound in self._unheard}
        self.sounds, self._current = sounds, self._current and fresh.get(self._current)

    def replay(self, *stretched: Floats) -> None:
        """Play the sounds from the start, or slower versions of them."""
        samples = stretched or [sound.samples for sound in self.sounds]
        self._waiting = list(zip(self.sounds, samples, strict=True))
        self._go_on()

    def play_only(self, sound: Sound) -> None:
        self._waiting = [(sound, sound.samples)]
        self._go_on()

    def stop(self) -> None:
        self._gap.stop()
        super().stop()

    def accepts_answer(self, of_all: bool = True) -> bool:
        """Whether the person can have heard something, of each sound or of any.

        Each refusal starts the wait anew.
        """
        since, self._stirred = time.monotonic() - self._stirred, time.monotonic()
        if not self.sounds or self.why_not():
            return True
        if of_all and self._unheard:
            self.refused.emit("Hear both first. → skips to B.")
            return False
        return since >= TOO_SOON

    def _pause(self) -> None:
        if self._waiting:
            self._gap.start()

    def _go_on(self) -> None:
        if not self._waiting:
            return
        sound, samples = self._waiting.pop(0)
        self._current, self._stretch = sound, len(samples) / len(sound.samples)
        if sound in self._unheard:
            self._unheard.remove(sound)
            self._stirred = time.monotonic()
        try:
            self.play_samples(samples, sound.rate)
        except AlcurioError as error:
            self._has_complained, self._unheard = True, set()
            self.refused.emit(str(error))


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
        if not self._why_not and self._listener.accepts_answer(said is not Verdict.UNUSABLE):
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
