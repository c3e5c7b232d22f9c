"""Short questions to the user."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialog, QFileDialog, QWidget

from alcurio_gui.ui.widgets.basics import button, column, label, row

TABLES = "Tables (*.csv *.tsv *.txt *.xlsx *.parquet *.arff);;All files (*)"
PROJECTS = "Alcurio projects (*.alcurio)"


def choose(parent: QWidget, title: str, question: str, choices: Mapping[str, str]) -> str:
    """The key of the answer that the user picks, or "" if they cancel."""
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    answers = [
        button(text[:1].upper() + text[1:], text, partial(dialog.done, number), "answer")
        for number, text in enumerate(choices.values(), 1)
    ]
    cancel = button("Cancel", "Leave things as they are.", dialog.reject, "quiet")
    dialog.setLayout(column(label(question, wrap=True), 6, *answers, row(None, cancel), margins=18))
    dialog.setMinimumWidth(460)
    number = dialog.exec()
    dialog.deleteLater()
    return ["", *choices][number]


def ask_to_save(parent: QWidget, title: str, suggestion: str, kinds: str) -> Path | None:
    """A file name, with the suggestion's suffix if the user typed none."""
    dialog = QFileDialog(parent, title, suggestion, kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(suggestion).suffix)
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return path


def ask_to_open(parent: QWidget, title: str, kinds: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, filter=kinds)
    return Path(name) if name else None


def ask_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title)
    return Path(name) if name else None
