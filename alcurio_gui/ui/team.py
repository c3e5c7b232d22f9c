"""Asking for what a team's work needs: a name, the people to hand work to, and files to merge.

Each function gives the job to run in the background, or None if the user cancels.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from alcurio_gui.interrupts import Progress
from alcurio_gui.labelling.overlap import Sharing
from alcurio_gui.phrases import counted
from alcurio_gui.project.handouts import Handout
from alcurio_gui.project.merging import merge
from alcurio_gui.project.preferences import answers_of, remember_name
from alcurio_gui.project.project import Project
from alcurio_gui.readers.source import PROJECT_SUFFIX
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.widgets.basics import allow, button, check_box, described, label
from alcurio_gui.ui.widgets.controls import Form
from alcurio_gui.ui.widgets.layouts import column, row

Job = Callable[[], str]  # It returns what to tell the user.


class NamesDialog(QDialog):
    """One or more names, and some settings."""

    def __init__(
        self, parent: QWidget, title: str, about: str, verb: str, values: Sharing, **why_not: str
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.values, self._why_not = values, why_not
        self.names = described(QLineEdit(), title, about)
        self.claim = check_box("", "They were yours, and go on under the new name.")
        self.form = Form(type(values).declared().values())
        self.go = button(verb, about, self.accept, "primary")
        cancel = button("Cancel", "Leave things as they are.", self.reject, "quiet")
        parts = label(about, wrap=True), self.names, self.claim, 6, self.form, 10
        self.setLayout(column(*parts, row(None, cancel, self.go), margins=18))
        self.claim.hide()
        self.go.setDefault(True)
        self.setMinimumWidth(420)
        self.form.changed.connect(self._change)
        self.names.textChanged.connect(self._mark)
        self._change({})
        self._mark("")

    def _change(self, changes: dict[str, Any]) -> None:
        self.values = self.values.but(**changes)
        self.form.show_values(self.values.settings(), self._why_not)

    def _mark(self, text: str) -> None:
        allow(self.go, "" if text.strip(" ,") else "Type a name first.")


def ask_name(window: QWidget, project: Project) -> Job | None:
    session, old = project.session, project.annotator
    about = "Your answers are signed with this name. You do not see what others have answered."
    dialog = NamesDialog(window, "Your name", about, "Sign in", session.sharing)
    dialog.names.setText(old if session.is_named else "")
    with session.lock:
        count = answers_of(session, old)
    dialog.claim.setText(f"Move the {counted(count, 'answer')} of {old.replace('&', '&&')} to it")
    dialog.claim.setVisible(count > 0)
    dialog.claim.setChecked(count > 0 and not session.is_named)
    is_accepted, name, sharing = dialogs.wait_for(dialog), dialog.names.text(), dialog.values
    claim = old if dialog.claim.isChecked() else ""
    dialog.deleteLater()

    def sign_in() -> str:
        with session.lock:
            project.sign_in(name, claim)
            project.share(**sharing.settings())
        remember_name(project.annotator)
        return f"You are answering as {project.annotator}."

    return sign_in if is_accepted else None


def ask_handout(window: QWidget, project: Project, progress: Progress) -> Job | None:
    title, usual = "Hand out work", Handout().taking(project.session.sharing.settings())
    about = "Who is to answer? Each person gets a file of their own. Put commas between the names."
    no_audio = "" if project.dataset.audio else "This data names no recordings."
    dialog = NamesDialog(window, title, about, "Choose a folder…", usual, audio=no_audio)
    dialog.names.setPlaceholderText("Names, with commas between them")
    is_accepted = dialogs.wait_for(dialog)
    names, handout = dialog.names.text().split(","), dialog.values
    dialog.deleteLater()
    if not (folder := dialogs.ask_folder(window, title) if is_accepted else None):
        return None

    def hand_out() -> str:
        paths = project.hand_out(names, folder, progress, **handout.settings())
        written = counted(len(paths), "folder" if handout.settings()["audio"] else "file")
        return f"Wrote {written} in {folder}. When they come back, choose File ▸ Merge projects."

    return hand_out if folder else None


def ask_merge(
    window: QWidget, project: Project, progress: Progress, offer: Callable[[str, str, Path], None]
) -> Job | None:
    """`offer` is given the merged project to open."""
    title, own = "Merge projects", project.file.path
    if not (paths := dialogs.ask_for_several(window, title, dialogs.PROJECTS)):
        return None
    if own and own not in map(Path.resolve, paths):
        choices = {"with": f"with {own.name}", "without": "without it"}
        if not (choice := dialogs.choose(window, title, "Merge them with the open one?", choices)):
            return None
        paths += [own] if choice == "with" else []
    name = f"{project.dataset.name} merged{PROJECT_SUFFIX}"
    out = dialogs.ask_to_save(window, "Save the merged project", name, dialogs.PROJECTS)
    return partial(_merge, project, paths, out, progress, offer) if out else None


def _merge(
    project: Project,
    paths: list[Path],
    out: Path,
    progress: Progress,
    offer: Callable[[str, str, Path], None],
) -> str:
    merged = merge(paths, out, progress)
    project.notify(*merged.notes)
    offer(str(merged), "Open it", merged.path)
    return ""
