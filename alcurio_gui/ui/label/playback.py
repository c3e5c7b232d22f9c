"""What is played in the Label workspace: the card's sounds, slower versions, and examples."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from alcurio_gui.arrays import Floats
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.labelling.annotations import Items
from alcurio_gui.presenters.cards import hear
from alcurio_gui.presenters.label_page import Page
from alcurio_gui.speech.listening import Sound, slowed
from alcurio_gui.ui.listener import Listener


class Playback(QObject):
    """Sound is read and slowed in the background, and is dropped if the annotator has moved on."""

    _slowed = Signal(object, object)  # some sounds, and the samples of each at the slower speed
    _example_read = Signal(object, str)  # its sound, or why it has none

    def __init__(self, parent: QWidget, send: Callable[[Callable[[], object]], None]) -> None:
        """`send` runs a function in the background."""
        super().__init__(parent)
        self.listener, self._send = Listener(parent), send
        self._asked: tuple[str, Items] | None = None  # the key of the question, and its items
        self._is_stopped = True
        self._slowed.connect(self._play_slowed)
        self._example_read.connect(self._play_example)

    def show_page(self, page: Page) -> bool:
        """Play the card's sounds unless they were just heard. Returns whether the card is new."""
        before, sounds = self._asked, page.card.sounds if page.card else ()
        asked = self._asked = (page.question.key, page.card.items) if page.card else None
        is_same_listen = page.together and asked and before and asked[1] == before[1]
        is_other_sound = [s.clip for s in sounds] != [s.clip for s in self.listener.sounds]
        if (asked != before and not is_same_listen) or is_other_sound:
            self.listener.present(*sounds)
        self.listener.renew(sounds)
        self._is_stopped = False
        return asked != before

    def stop(self) -> None:
        """Be silent until the next page, whose card then counts as new."""
        self._asked, self._is_stopped = None, True
        self.listener.stop()

    def play_slower(self) -> None:
        if sounds := self.listener.sounds:
            self._send(lambda: self._slowed.emit(sounds, list(map(slowed, sounds))))

    def play_example(self, dataset: Dataset, id: str) -> None:
        self._send(lambda: self._example_read.emit(*hear(dataset, dataset.rows[id])))

    def _play_slowed(self, sounds: Sequence[Sound], samples: Sequence[Floats]) -> None:
        if tuple(sounds) == self.listener.sounds and not self._is_stopped:
            self.listener.replay(*samples)

    def _play_example(self, sound: Sound | None, why_none: str) -> None:
        if not sound:
            self.listener.refused.emit(why_none)
        elif not self._is_stopped:
            self.listener.play_only(sound)
