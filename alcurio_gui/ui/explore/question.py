"""Where the person answers, when they are the oracle."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QFrame, QPushButton, QSizePolicy

from alcurio_gui.data.task import Task
from alcurio_gui.sampling.frame import Frame
from alcurio_gui.ui.widgets.basics import allow, button, column, described, empty, label, row

_MOST_VALUES = 4


class QuestionCard(QFrame):
    answered = Signal(int, str)  # the pool item, and its class or "" for none
    revealed = Signal(bool)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self._item: int | None = None
        self._classes: tuple[str, ...] = ()
        self.buttons: list[QPushButton] = []
        self.prompt = label(bold=True)
        self.values = label(style="muted")
        for text in (self.prompt, self.values):
            text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.reveal = QCheckBox("Reveal")
        self.reveal.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        described(self.reveal, "Reveal", "Show ids, the model's opinion and the data's own label.")
        self.reveal.clicked.connect(self.revealed)
        self.classes = button("Classes…", "Name the classes to label with.", style="link")
        self._answers = row(spacing=6)
        self.setLayout(
            column(
                top := row(self.prompt, self.classes, self.reveal),
                self.values,
                self._answers,
                spacing=5,
                margins=12,
            )
        )
        top.setStretch(0, 1)

    def show_frame(self, frame: Frame) -> None:
        step, task, blind = frame.step, frame.scene.task, frame.scene.blind
        if task.classes != self._classes:
            self._offer(task.classes)
        self._item = step.question.item if frame.awaits_person and step.question else None
        self.reveal.setChecked(not blind)
        why_not = ""
        if self._item is not None:
            rule = f" It is {task.dataset.truth.words}." if task.dataset.truth else ""
            awaited = " A second class is still awaited." * (len(set(step.answers.tolist())) == 1)
            self.prompt.setText(f"Which class is the ringed item?{rule or awaited}")
            self.values.setText(_describe(task, self._item, blind))
        else:
            is_past = step.labels < frame.reached or (not step.is_asking and bool(step.question))
            why_not = "This is the past. Press End to go on." if is_past else frame.sentence
            self.prompt.setText(why_not)
            self.values.setText("Your answers are all kept.")
        for each in self.buttons:
            allow(each, why_not)

    def _offer(self, classes: tuple[str, ...]) -> None:
        self._classes = classes
        empty(self._answers)
        self.buttons = []
        for key, name in [*enumerate(classes, 1), (0, "")]:
            tip = f"Answer “{name}”." if name else "Pass. This item will not be asked again."
            text = f"{key}   {name or 'Can’t tell'}" if key < 10 else name
            answer = button(text, tip, self._answer, "primary" if name else "")
            answer.setProperty("class_name", name)
            answer.setMinimumWidth(40)
            if key < 10:
                shortcut = QShortcut(QKeySequence(str(key)), answer, autoRepeat=False)
                shortcut.activated.connect(answer.click)
            self._answers.addWidget(answer)
            self.buttons.append(answer)

    def _answer(self) -> None:
        if self._item is not None:
            self.answered.emit(self._item, self.sender().property("class_name"))


def _describe(task: Task, item: int, blind: bool) -> str:
    """The item's features, or of many the most unusual."""
    scores, space = task.pool[item], task.space
    if len(scores) <= _MOST_VALUES:
        own_units = zip(space.features, scores * space.scales + space.offsets, strict=True)
        parts = [f"{name} = {value:.3g}" for name, value in own_units]
    else:
        unusual = np.argsort(-np.abs(scores))[:_MOST_VALUES]
        parts = [f"{space.features[k]} {scores[k]:+.1f} sd" for k in unusual]
    if not blind:
        truth = f", {task.classes[task.truth[item]]} in the data" * bool(task.truth[item] >= 0)
        parts.insert(0, f"{task.id(item)}{truth}")
    return "  ·  ".join(parts)
