"""Several questions on one listen: choosing them, and seeing which is due."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QPushButton, QSizePolicy, QWidget

from alcurio_gui.labelling.question import Question
from alcurio_gui.presenters.label_page import Page
from alcurio_gui.ui.widgets.basics import button, check_box, label, literal
from alcurio_gui.ui.widgets.layouts import column, empty, row


class TogetherChoice(QWidget):
    """A tick for each question that could share the listen. It appears once there are two."""

    chosen = Signal(list)  # the questions' keys

    def __init__(self) -> None:
        super().__init__()
        self.boxes: dict[str, QCheckBox] = {}
        self._rows = column(spacing=5)
        self.setLayout(column(8, label("Ask on one listen", "muted"), self._rows, 4, spacing=5))
        self.hide()

    def show_page(self, page: Page) -> None:
        titles = _titles(page.others)
        if list(titles) != list(self.boxes):
            empty(self._rows)
            tip = "Each clip plays once, and you answer all the ticked questions in turn."
            self.boxes = {key: check_box(title, tip) for key, title in titles.items()}
            for box in self.boxes.values():
                box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
                box.clicked.connect(self._choose)
                self._rows.addWidget(box)
        for key, box in self.boxes.items():
            box.setChecked(key in page.together or key == page.question.key)
        self.setVisible(page.is_started and len(titles) > 1 and page.question.key in titles)

    def _choose(self) -> None:
        self.chosen.emit([key for key, box in self.boxes.items() if box.isChecked()])


class TogetherBar(QWidget):
    """The questions on this listen, each with its answer so far. The one on show is down."""

    question_picked = Signal(str, str)  # its kind and its name

    def __init__(self) -> None:
        super().__init__()
        self.buttons: dict[str, QPushButton] = {}
        self._row = row(spacing=4)
        self.setLayout(row(self._row, None))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.hide()

    def show_page(self, page: Page) -> None:
        questions, titles = {each.key: each for each in page.others}, _titles(page.others)
        if list(page.together) != list(self.buttons):
            empty(self._row)
            self.buttons = {key: self._button(questions[key]) for key in page.together}
        for key, said in page.together.items():
            self.buttons[key].setText(literal(f"{titles[key]}: {said}" if said else titles[key]))
            self.buttons[key].setChecked(key == page.question.key)
        self.setVisible(bool(page.together))

    def _button(self, question: Question) -> QPushButton:
        pick = partial(self._pick, question.kind, question.name)
        made = button(question.name, "Answer this one now, or change its answer.", pick)
        made.setCheckable(True)
        self._row.addWidget(made)
        return made

    def _pick(self, kind: str, name: str) -> None:
        self.question_picked.emit(kind, name)


def _titles(questions: Sequence[Question]) -> dict[str, str]:
    """Each question's name by its key, with its kind where two share a name."""
    names = [each.name.casefold() for each in questions]
    return {
        each.key: each.name if names.count(name) == 1 else f"{each.name} ({each.kind})"
        for each, name in zip(questions, names, strict=True)
    }
