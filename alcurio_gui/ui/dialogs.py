"""Short questions to the user."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QPlainTextEdit, QWidget

from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.source import Source
from alcurio_gui.ui.widgets.basics import button, label
from alcurio_gui.ui.widgets.layouts import column, row

PROJECTS = "Alcurio projects (*.alcurio)"

_RETRY_MS = 100

_folder = Path()  # where the last file dialog ended
_awaited: list[QDialog] = []  # A dialog stays here for a moment after it has left the screen.


def wait_for(dialog: QDialog) -> int:
    """Show a dialog, and return its result code once the user has answered."""
    _awaited.append(dialog)
    try:
        return dialog.exec()
    finally:
        _awaited.pop()


def is_in_the_way(receiver: QObject, try_again: Callable[[], object]) -> bool:
    """Whether a dialog is open. If so, `try_again` is called shortly, while `receiver` lives.

    Whatever replaces a workspace or the project asks this first. Otherwise the action that opened
    the dialog would go on with something that is gone.
    """
    if is_open := bool(_awaited or QApplication.activeModalWidget()):
        QTimer.singleShot(_RETRY_MS, receiver, try_again)
    return is_open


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
    answers[0].setFocus()
    number = wait_for(dialog)
    dialog.deleteLater()
    return ["", *choices][number]


def settle(parent: QWidget, asked: NeedsChoice, source: Source) -> Source | None:
    """Put a reader's question to the user. Returns the source to read instead, if they answer."""
    choice = choose(parent, f"Reading {source.path.name}", asked.question, asked.choices)
    return asked.answer(source, choice) if choice else None


def ask_to_save(parent: QWidget, title: str, suggestion: str, kinds: str) -> Path | None:
    """A file name, always with the suffix of one of the kinds."""
    dialog = QFileDialog(parent, title, filter=kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix := Path(suggestion).suffix)
    path = _ask(dialog, suggestion)
    if not path or path.suffix.lower() in re.findall(r"\*(\.\w+)", kinds):
        return path
    path = path.with_name(path.name + suffix)  # Qt takes the end of "margin 0.25" for a suffix.
    if path.exists():  # Qt has not asked about this name.
        question = f"{path.name} exists already."
        return path if choose(parent, title, question, {"yes": "replace it"}) else None
    return path


def ask_to_open(parent: QWidget, title: str, kinds: str) -> Path | None:
    dialog = QFileDialog(parent, title, filter=kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _ask(dialog)


def ask_for_several(parent: QWidget, title: str, kinds: str) -> list[Path]:
    dialog = QFileDialog(parent, title, filter=kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    return list(map(Path, dialog.selectedFiles())) if _ask(dialog) else []


def ask_for_table(parent: QWidget, title: str) -> Path | None:
    from alcurio_gui.readers.formats import SUFFIXES

    patterns = " ".join(f"*{suffix}" for suffix in SUFFIXES)
    return ask_to_open(parent, title, f"Tables ({patterns});;All files (*)")


def ask_folder(parent: QWidget, title: str) -> Path | None:
    dialog = QFileDialog(parent, title)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    return _ask(dialog)


def _ask(dialog: QFileDialog, suggestion: str = "") -> Path | None:
    """Each dialog starts beside what was last picked.

    It does not start inside a folder of recordings, where an export would be read as their labels.
    """
    global _folder
    dialog.setDirectory(str(_folder.resolve()))
    dialog.selectFile(suggestion)
    path = Path(dialog.selectedFiles()[0]) if wait_for(dialog) else None
    dialog.deleteLater()
    if path:
        _folder = path.parent
    return path


def show_text(parent: QWidget, title: str, text: str, lead: str = "") -> QDialog:
    """Open a dialog with a text that can be read and copied, under the sentence `lead`."""
    dialog = QDialog(parent.window())
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    page = QPlainTextEdit(text, readOnly=True)
    page.setAccessibleName(title)
    page.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
    copy = button("Copy", "Copy the text.", partial(QApplication.clipboard().setText, text))
    close = button("Close", "Close this window.", dialog.accept)
    above = [label(lead, wrap=True)] if lead else []
    dialog.setLayout(column(*above, page, row(None, copy, close), margins=12))
    dialog.resize(820, 420)
    dialog.show()
    return dialog
