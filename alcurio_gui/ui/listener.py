"""Playing what is before the person, and telling whether they can have heard it."""

import time

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from alcurio_gui.arrays import Floats
from alcurio_gui.errors import AlcurioError
from alcurio_gui.speech.listening import Sound
from alcurio_gui.ui.sound import Player

# An answer this soon after a sound began, or after the last press, is a stray one.
TOO_SOON = 0.2  # seconds

_GAP_MS = 300  # between the sounds of a pair


class Listener(Player):
    """Plays the sound that is before the person, or a pair's two in turn."""

    refused = Signal(str)  # why there is no sound, or why an answer does not count

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.sounds: tuple[Sound, ...] = ()
        self._current: Sound | None = None
        self._waiting: list[tuple[Sound, Floats]] = []
        self._unheard: set[Sound] = set()
        self._cut_off: set[Sound] = set()  # by a failed device, and not played again since
        self._stretch = 1.0
        self._stirred = 0.0
        self._has_complained = False
        self._gap = QTimer(self, singleShot=True, interval=_GAP_MS)
        self._gap.timeout.connect(self._go_on)
        self.ended.connect(self._pause)
        self.failed.connect(self._break_off)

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
        self._unheard, self._cut_off = set(self.sounds), set()
        if not (self._has_complained and self.why_not()):
            self.replay()

    def renew(self, sounds: tuple[Sound, ...]) -> None:
        """Take the same sounds, read again, for those at hand, without a break in the playback."""
        fresh = dict(zip(self.sounds, sounds, strict=True))
        self._waiting = [(fresh.get(sound, sound), samples) for sound, samples in self._waiting]
        self._unheard = {fresh[sound] for sound in self._unheard}
        self._cut_off = {fresh[sound] for sound in self._cut_off}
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
        if of_all and self._cut_off:
            self.refused.emit("The sound was cut off. Play it again before you answer.")
            return False
        if of_all and self._unheard:
            self.refused.emit("Hear both first. → skips to B.")
            return False
        return since >= TOO_SOON

    def _pause(self) -> None:
        if self._waiting:
            self._gap.start()

    def _break_off(self, why: str) -> None:
        self._waiting = []
        self._cut_off |= {sound for sound in self.sounds if sound is self._current}
        self.refused.emit(why)

    def _go_on(self) -> None:
        if not self._waiting:
            return
        sound, samples = self._waiting.pop(0)
        self._current, self._stretch = sound, len(samples) / len(sound.samples)
        self._cut_off.discard(sound)
        if sound in self._unheard:
            self._unheard.remove(sound)
            self._stirred = time.monotonic()
        try:
            self.play_samples(samples, sound.rate)
        except AlcurioError as error:
            self._has_complained, self._unheard, self._cut_off = True, set(), set()
            self.refused.emit(str(error))
