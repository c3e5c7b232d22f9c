"""Playing what an annotator is asked about, and telling whether they can have heard it."""

import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from alcurio_gui.arrays import Floats
from alcurio_gui.errors import AlcurioError
from alcurio_gui.speech.audio import Clip, ClipError
from alcurio_gui.speech.listening import Sound
from alcurio_gui.ui.sound import Player

# An answer this soon after a sound began, or after the last press, is a stray one.
TOO_SOON = 0.2  # seconds
AROUND = 3  # seconds before and after an item that are played with it

_GAP_MS = 300  # between the sounds of a pair, and between the rounds of a loop


class _Part(NamedTuple):
    """One stretch to play: of a sound at hand, or else straight from its recording."""

    clip: Clip
    sound: Sound | None = None
    samples: Floats | None = None
    stretch: float = 1  # how many times as long as the clip it lasts


class Listener(Player):
    """Plays an item's sound, or a pair's two in turn."""

    refused = Signal(str)  # why there is no sound, or why an answer does not count

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.sounds: tuple[Sound, ...] = ()
        self.is_looping = False
        self._parts: list[_Part] = []  # what was last asked for
        self._next = 0  # among them
        self._unheard: set[Sound] = set()
        self._cut_off: set[Sound] = set()  # by a failed device, and not played again since
        self._waiting_since = 0.0  # when a sound began, or an answer was last tried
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

    def cursor_along(self, path: Path) -> float | None:
        """The seconds into a recording that are being played, if any of it is."""
        if not (super().is_playing and (part := self._current) and part.clip.path == path):
            return None
        seconds = part.clip.start + self.position / part.stretch
        return seconds if part.clip.end is None else min(seconds, part.clip.end)

    def cursor_in(self, sound: Sound) -> float | None:
        """The seconds into a sound that are being played, if it is."""
        seconds, part = self.cursor_along(sound.clip.path), self._current
        if seconds is None or not part or part.sound not in (sound, None):
            return None
        return seconds - sound.clip.start

    def present(self, *sounds: Sound | None) -> None:
        """Play new sounds, unasked. A lack of speakers is mentioned only the first time."""
        self.stop()
        self.sounds, self._waiting_since = tuple(filter(None, sounds)), time.monotonic()
        self._unheard, self._cut_off, self._parts, self._next = set(self.sounds), set(), [], 0
        if not (self._has_complained and self.why_not()):
            self.replay()

    def renew(self, sounds: tuple[Sound, ...]) -> None:
        """Take the same sounds, read again, for those at hand, without a break in the playback."""
        fresh = dict(zip(self.sounds, sounds, strict=True))
        self._parts = [p._replace(sound=p.sound and fresh.get(p.sound)) for p in self._parts]
        self._unheard = {fresh[sound] for sound in self._unheard}
        self._cut_off = {fresh[sound] for sound in self._cut_off}
        self.sounds = sounds

    def replay(self, *stretched: Floats) -> None:
        """Play the sounds from the start, or slower versions of them."""
        samples = stretched or [sound.samples for sound in self.sounds]
        self._start(
            _Part(sound.clip, sound, each, len(each) / len(sound.samples))
            for sound, each in zip(self.sounds, samples, strict=True)
        )

    def play_only(self, sound: Sound, start: float = 0, end: float | None = None) -> None:
        """Play one sound, or some seconds of it."""
        samples = sound.samples[round(start * sound.rate) : end and round(end * sound.rate)]
        start += sound.clip.start
        clip = replace(sound.clip, start=start, end=start + len(samples) / sound.rate)
        self._start([_Part(clip, sound, samples)])

    def play_around(self) -> None:
        """Play each sound with what comes before and after it, on all channels."""
        spans = ((s.clip.path, s.clip.start, s.clip.start + s.seconds) for s in self.sounds)
        self._start(_Part(Clip(path, max(0, a - AROUND), b + AROUND)) for path, a, b in spans)

    def play_recording(self, clip: Clip) -> None:
        """Play any stretch of a recording. It does not count as hearing the sounds at hand."""
        self._start([_Part(clip)])

    def toggle_loop(self) -> None:
        """Repeat from now on, starting with what was last played; or let it come to its end."""
        self.is_looping = not self.is_looping
        if self.is_looping and not self.is_playing:
            self._start(self._parts)
        elif not self.is_looping and self._next == len(self._parts):
            self._gap.stop()

    def stop(self) -> None:
        self._gap.stop()
        super().stop()

    def accepts_answer(self, of_all: bool = True) -> bool:
        """Whether the annotator can have heard something, of each sound or of any.

        Each refusal starts the wait anew.
        """
        waited, self._waiting_since = time.monotonic() - self._waiting_since, time.monotonic()
        if not self.sounds or self.why_not():
            return True
        if of_all and self._cut_off:
            self.refused.emit("The sound was cut off. Play it again before you answer.")
            return False
        if of_all and self._unheard:
            self.refused.emit("Hear both first. → skips to B.")
            return False
        return waited >= TOO_SOON

    @property
    def _current(self) -> _Part | None:
        return self._parts[self._next - 1] if self._next else None

    def _pause(self) -> None:
        if self._next < len(self._parts) or self.is_looping:
            self._gap.start()

    def _break_off(self, why: str) -> None:
        if (part := self._current) and part.sound:
            self._cut_off.add(part.sound)
        self.refused.emit(why)

    def _start(self, parts: Iterable[_Part]) -> None:
        self.stop()
        self._parts, self._next = list(parts), 0
        self._go_on()

    def _go_on(self) -> None:
        if not self._parts:
            return
        self._next = self._next % len(self._parts) + 1
        clip, sound, samples, _ = self._parts[self._next - 1]
        self._cut_off.discard(sound)
        if sound in self._unheard:
            self._unheard.remove(sound)
            self._waiting_since = time.monotonic()
        try:
            if sound and samples is not None:
                self.play_samples(samples, sound.rate)
            else:
                self.play(clip)
        except ClipError as error:  # Its own message would show a name that may be hidden.
            self.refused.emit(f"The recording cannot be played: {error.reason}.")
        except AlcurioError as error:
            self._has_complained, self._unheard, self._cut_off = True, set(), set()
            self.refused.emit(str(error))
