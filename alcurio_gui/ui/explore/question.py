"""Where the person answers, when they are the oracle."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy

from alcurio_gui.labelling.answers import Verdict
from alcurio_gui.labelling.turn import Turn
from alcurio_gui.phrases import typeset
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.ui.answering import AnswerBar, class_options, reveal_box
from alcurio_gui.ui.listener import Listener
from alcurio_gui.ui.widgets.basics import label
from alcurio_gui.ui.widgets.layouts import column, row

_MOST_VALUES = 4


class QuestionCard(QFrame):
    answered = Signal(int, object)  # the pool item, and its class or a Verdict
    revealed = Signal(bool)

    def __init__(self, listener: Listener, tools: list[QPushButton]) -> None:
        super().__init__()
        self.setObjectName("card")
        self._turn: Turn | None = None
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
        step, turn = frame.step, frame.turn
        self._turn, why_not = turn, ""
        self.reveal.setChecked(not frame.scene.blind)
        if not turn:
            is_past = step.labels < frame.reached or (not step.is_asking and bool(step.question))
            why_not = "This is the past. Press End to go on." if is_past else frame.sentence
            self.prompt.setText(why_not)
            self.values.setText("Your answers are all kept.")
        elif turn.is_question:
            awaited = "A second class is still awaited." * (len(set(step.answers.tolist())) == 1)
            self.prompt.setText(f"Which class is the ringed item? {turn.rule or awaited}".strip())
        else:
            said = f" You said “{turn.earlier_words}”." * bool(turn.earlier)
            self.prompt.setText(f"Which class is the selected item?{said} Esc goes back.")
        if turn:
            self.values.setText(_describe(turn))
        self.answers.offer(class_options(frame.scene.task.classes), why_not)

    def _answer(self, said: str | Verdict) -> None:
        assert self._turn
        self.answered.emit(self._turn.item, said)


def _describe(turn: Turn) -> str:
    length = f"{turn.sound.seconds:.1f} s" if turn.sound else ""
    values = (
        f"{each.name} = {typeset(each.value, '.3g')}"
        for each in turn.sides[0].values[:_MOST_VALUES]
    )
    words = turn.transcript and f"“{turn.transcript}”"
    return "  ·  ".join(filter(None, [turn.revealed, length, words, *values]))
