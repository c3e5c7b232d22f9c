"""Where the person answers, when they are the oracle."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy

from alcurio_gui.phrases import typeset
from alcurio_gui.presenters.cards import Card
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.ui.answering import AnswerBar, reveal_box
from alcurio_gui.ui.listener import Listener
from alcurio_gui.ui.widgets.basics import label
from alcurio_gui.ui.widgets.layouts import column, row

_MOST_VALUES = 4


class QuestionCard(QFrame):
    answered = Signal(tuple, object)  # the item, and its class or a Skip
    revealed = Signal(bool)

    def __init__(self, listener: Listener, tools: list[QPushButton]) -> None:
        super().__init__()
        self.setObjectName("card")
        self._card: Card | None = None
        self.prompt = label(bold=True)
        self.values = label(style="muted")
        for text in (self.prompt, self.values):
            text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.reveal = reveal_box()
        self.reveal.clicked.connect(self.revealed)
        self.answers = AnswerBar(listener)
        self.answers.answered.connect(self._answer)
        top = row(self.prompt, self.reveal)
        top.setStretch(0, 1)
        below = row(*tools, None, *self.answers.passes, spacing=2)
        self.setLayout(column(top, self.values, self.answers, below, spacing=5, margins=12))

    @property
    def buttons(self) -> list[QPushButton]:
        return self.answers.buttons

    def show_frame(self, frame: Frame) -> None:
        step, card = frame.step, frame.card
        self._card, why_not = card, ""
        self.reveal.setChecked(not frame.scene.blind)
        if not card:
            is_past = step.labels < frame.reached or (not step.is_asking and bool(step.question))
            why_not = "This is the past. Press End to go on." if is_past else frame.sentence
            self.prompt.setText(why_not)
            self.values.setText("Your answers are all kept.")
        elif card.is_query:
            awaited = "A second class is still awaited." if len(set(step.answers)) == 1 else ""
            self.prompt.setText(f"Which class is the ringed item? {card.rule or awaited}".strip())
        else:
            said = f" You said “{card.earlier_words}”." if card.earlier else ""
            self.prompt.setText(f"Which class is the selected item?{said} Esc goes back.")
        if card:
            self.values.setText(_describe(card))
        self.answers.offer(card.options if card else self.answers.options, why_not)

    def _answer(self, said: object) -> None:
        assert self._card
        self.answered.emit(self._card.items, said)


def _describe(card: Card) -> str:
    length = f"{card.sounds[0].seconds:.1f} s" if card.sounds else ""
    values = (
        f"{each.name} = {typeset(each.value, '.3g')}"
        for each in card.sides[0].values[:_MOST_VALUES]
    )
    words = card.sides[0].transcript and f"“{card.sides[0].transcript}”"
    return "  ·  ".join(filter(None, [card.revealed, length, words, *values]))
