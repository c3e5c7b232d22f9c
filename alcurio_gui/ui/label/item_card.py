"""The item to be given a class."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLineEdit, QPushButton, QSizePolicy, QStackedWidget

from alcurio_gui.sampling.desk import Page
from alcurio_gui.sampling.turn import Turn
from alcurio_gui.ui.actions import ACTIONS
from alcurio_gui.ui.answering import AnswerBar, Listener, class_options
from alcurio_gui.ui.label.views import SoundView, ValuesView
from alcurio_gui.ui.theme import font
from alcurio_gui.ui.widgets.basics import column, described, label, row, scrolling


class ItemCard(QFrame):
    def __init__(self, listener: Listener, buttons: Mapping[str, QPushButton]) -> None:
        """`buttons` carry out the workspace's actions."""
        super().__init__()
        self.setObjectName("card")
        self._back = buttons["cancel"]
        self.prompt, self.detail = label(), label(style="muted")
        self.prompt.setFont(font(1.25, bold=True))
        self.sound, self.values = SoundView(listener), ValuesView()
        self._views = QStackedWidget()
        self._views.addWidget(self.sound)
        self._views.addWidget(self.values)
        self.transcript = label(wrap=True)
        self.transcript.setFont(font(1.15))
        self.transcript.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._words = scrolling(self.transcript)
        self._words.setFixedHeight(2 * self.transcript.fontMetrics().lineSpacing() + 4)
        for text in (self.prompt, self.detail, self.transcript):
            text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.note = QLineEdit(placeholderText="N   Add a note")
        described(self.note, "Note", ACTIONS["write_note"].hint)
        self.answers = AnswerBar(listener, height=40)
        heading = row(column(self.prompt, self.detail, spacing=2), self._back, buttons["undo"])
        heading.setStretch(0, 1)
        tools = row(
            buttons["replay"], buttons["slower"], self.note, *self.answers.passes, spacing=4
        )
        layout = column(
            heading, self._views, self._words, self.answers, tools, spacing=10, margins=16
        )
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def show_turn(self, turn: Turn | None, page: Page, is_new: bool) -> None:
        self._back.setVisible(bool(turn and not turn.is_question))
        self._views.setCurrentWidget(self.sound if turn and turn.sound else self.values)
        self._words.setVisible(bool(turn and turn.transcript))
        self.note.setEnabled(bool(turn))
        if not turn:
            self.prompt.setText("The run cannot go on" if page.problem else "Nothing left to label")
            self.detail.clear()
            self.values.hint = str(page.problem or "Export the labels, or review some answers.")
            self.values.update()
            self.answers.offer(class_options(page.classes), "There is no item to answer for.")
            return
        if turn.earlier:
            doubt = " The model doubts it." * page.is_reviewing
            self.prompt.setText(f"You said “{turn.earlier_words}”.{doubt}")
        else:
            self.prompt.setText("Which class is this?")
        keep = "Answer again to confirm or change it." * bool(turn.earlier)
        hidden = "Its name and the model's opinion are hidden, so that they cannot sway you."
        lack = turn.no_sound * page.has_audio
        self.detail.setText(turn.revealed or lack or keep or turn.rule or hidden)
        self.transcript.setText(f"“{turn.transcript}”")
        self.values.hint = ""
        self.values.show_values(turn.values)
        self.sound.update()
        if is_new:
            self.note.setText(turn.earlier.note if turn.earlier else "")
        self.answers.offer(class_options(page.classes), "")
