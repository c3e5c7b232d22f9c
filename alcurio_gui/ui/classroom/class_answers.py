"""Where the class answers, when it is the oracle."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from alcurio_gui.presenters.cards import Card
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.ui.actions import ACTIONS
from alcurio_gui.ui.answering import AnswerBar, reveal_box
from alcurio_gui.ui.listener import Listener
from alcurio_gui.ui.widgets.basics import allow, button
from alcurio_gui.ui.widgets.layouts import row


class ClassAnswers(QWidget):
    answered = Signal(tuple, object)  # the item, and its class or a Skip
    undone = Signal()

    def __init__(self, listener: Listener) -> None:
        super().__init__()
        self._listener = listener
        self._card: Card | None = None
        self.answers, self.reveal = AnswerBar(listener), reveal_box()
        self.answers.answered.connect(self._answer)
        self.replay = button("Replay", ACTIONS["replay"].hint, listener.replay, "quiet")
        undo = button("Undo", "Take back the latest answer (Ctrl+Z).", self.undone.emit, "quiet")
        tools = [*self.answers.passes, self.replay, undo]
        self.setLayout(layout := row(self.answers, *tools, 8, self.reveal, spacing=2))
        layout.setStretch(0, 1)

    def show_frame(self, frame: Frame) -> None:
        """A new question is played at once."""
        card, before = frame.card, self._card
        self._card = card
        if (card and card.items) != (before and before.items):
            self._listener.present(frame.sound)
        self.reveal.setChecked(not frame.scene.blind)
        allow(self.replay, "" if frame.sound else "There is no recording to play.")
        options = card.options if card else self.answers.options
        self.answers.offer(options, "" if card else "No item is being asked.")

    def _answer(self, said: object) -> None:
        assert self._card
        self.answered.emit(self._card.items, said)
