"""Naming the classes."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.kinds.classes import Classes
from alcurio_gui.presenters.class_edits import fate_of_answers, fate_of_labels
from alcurio_gui.ui.widgets.basics import button, check_box, described, label
from alcurio_gui.ui.widgets.focus import order_tabs
from alcurio_gui.ui.widgets.layouts import column, empty, holding, row, scrolling

_ABOUT = (
    "A class that you rename keeps its answers. Give two the same name to merge them, or empty a "
    "line to delete its class. Undo takes any of this back."
)
_ABOUT_UNSTARTED = "List the classes to answer with. They are matched with the data's by name."


class ClassEditor(QWidget):
    """A line for each class. A class whose line is left empty is deleted."""

    entered = Signal()

    def __init__(self, is_started: bool = False) -> None:
        """Only once the question `is_started` does typing over a class rename it."""
        super().__init__()
        self._is_started = is_started
        self.lines: list[QLineEdit] = []
        self._question = Classes("")
        self._rows = column(spacing=6)
        self.add = button("+  Add a class", "Add a line for another class.", self._add, "link")
        self.use = check_box(
            "Use the labels that the data has",
            "They teach the model and are exported. Otherwise you label blind, and see how often "
            "you agree with them.",
        )
        self.effect = label(style="muted", wrap=True)
        self.effect.hide()
        self.use.clicked.connect(self._show_effect)
        self.setLayout(column(self._rows, row(22, self.add, None), self.effect, self.use))

    def edited(self) -> Classes:
        """The question as the lines have it now."""
        edit = self._question.retyped if self._is_started else self._question.listed
        question = edit([line.text() for line in self.lines])
        is_switched = self.use.isChecked() != self._was_used
        return question.with_blind(not self.use.isChecked()) if is_switched else question

    def show_question(self, question: Classes, dataset: Dataset) -> None:
        self._dataset = dataset
        if question != self._question:
            empty(self._rows)
            self.lines, self._question = [], question
            for name in question.classes.values():
                self._add_line(name)
            self._was_used = not question.is_blind(dataset)
            self.use.setChecked(self._was_used)
            self.use.setVisible(question.name in dataset.labels)
            self._show_effect()

    def _show_effect(self) -> None:
        try:
            question = self.edited()
        except AlcurioError as error:
            text = str(error)
        else:
            answers = fate_of_answers(self._question, question) if self._is_started else ""
            text = f"{answers}\n{fate_of_labels(question, self._dataset)}".strip()
        self.effect.setText(text)
        self.effect.setVisible(bool(text))

    def _add(self) -> None:
        self._add_line("").setFocus()

    def _add_line(self, name: str) -> QLineEdit:
        number, line = len(self.lines) + 1, QLineEdit(name, placeholderText="No class")
        described(line, f"Class {number}", "The class's name. Empty it to delete the class.")
        line.returnPressed.connect(self.entered)
        line.textChanged.connect(self._show_effect)
        remove = button("✕", "Remove this class.", partial(QLineEdit.clear, line), "chip")
        remove.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Tab goes from one name to the next.
        key = label(str(number), "muted")
        key.setFixedWidth(16)
        self._rows.addWidget(holding(row(key, line, remove)))
        self.lines.append(line)
        return line


class ClassDialog(QDialog):
    chosen = Signal(Classes)

    def __init__(
        self, parent: QWidget, question: Classes, dataset: Dataset, is_started: bool = True
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Classes")
        self.editor = ClassEditor(is_started)
        self.editor.show_question(question, dataset)
        cancel = button("Cancel", "Leave the classes as they are.", self.reject, "quiet")
        done = button("Done", "Label with these classes.", self._choose, "primary")
        self.about = label(_ABOUT if is_started else _ABOUT_UNSTARTED, "muted", wrap=True)
        lines = scrolling(holding(column(self.editor, None)))
        self.setLayout(column(self.about, lines, row(None, cancel, done), margins=18))
        done.setDefault(True)
        self.resize(360, min(310 + 34 * len(question.classes), 620))
        self.finished.connect(self.deleteLater)

    def focusNextPrevChild(self, is_forward: bool, /) -> bool:
        order_tabs(self)
        return super().focusNextPrevChild(is_forward)

    def _choose(self) -> None:
        try:
            self.chosen.emit(self.editor.edited())
            self.accept()
        except AlcurioError as error:
            self.about.setText(str(error))
