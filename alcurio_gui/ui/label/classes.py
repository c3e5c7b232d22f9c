"""Naming the classes."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from alcurio_gui.ui.widgets.basics import button, described, label
from alcurio_gui.ui.widgets.focus import order_tabs
from alcurio_gui.ui.widgets.layouts import column, empty, holding, row, scrolling


class ClassEditor(QWidget):
    """A line for each class. A class whose line is left empty is dropped."""

    entered = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[QLineEdit] = []
        self._olds: list[str] = []
        self._rows = column(spacing=6)
        self.add = button("+  Add a class", "Add a line for another class.", self._add, "link")
        self.setLayout(column(self._rows, row(22, self.add, None)))

    @property
    def classes(self) -> list[tuple[str, str]]:
        """Each class's old name, or "" for a new one, and its new name."""
        named = zip(self._olds, (line.text().strip() for line in self.lines), strict=True)
        return [(old, new) for old, new in named if new]

    def show_classes(self, classes: Sequence[str]) -> None:
        if list(classes) != list(filter(None, self._olds)):
            empty(self._rows)
            self.lines, self._olds = [], []
            for name in classes:
                self._add_line(name)

    def _add(self) -> None:
        self._add_line("").setFocus()

    def _add_line(self, name: str) -> QLineEdit:
        number, line = len(self.lines) + 1, QLineEdit(name, placeholderText="No class")
        described(line, f"Class {number}", "The class's name. Empty it to drop an unused class.")
        line.returnPressed.connect(self.entered)
        key = label(str(number), "muted")
        key.setFixedWidth(16)
        self._rows.addWidget(holding(row(key, line)))
        self.lines.append(line)
        self._olds.append(name)
        return line


class ClassDialog(QDialog):
    chosen = Signal(list)

    def __init__(self, parent: QWidget, classes: Sequence[str]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Classes")
        self.editor = ClassEditor()
        self.editor.show_classes(classes)
        cancel = button("Cancel", "Leave the classes as they are.", self.reject, "quiet")
        done = button("Done", "Label with these classes.", self._choose, "primary")
        about = label("A class that you rename keeps its answers.", "muted")
        lines = scrolling(holding(column(self.editor, None)))
        self.setLayout(column(about, lines, row(None, cancel, done), margins=18))
        done.setDefault(True)
        self.resize(360, min(190 + 34 * len(classes), 560))
        self.finished.connect(self.deleteLater)

    def focusNextPrevChild(self, is_forward: bool, /) -> bool:
        order_tabs(self)
        return super().focusNextPrevChild(is_forward)

    def _choose(self) -> None:
        self.chosen.emit(self.editor.classes)
        self.accept()
