"""Taking the run out of Explore: to a presentation, a figure, a page or a log.

What these need is imported on use, so that the first window comes sooner.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt

from alcurio_gui.labelling.kinds.classes import Classes
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.log_export import write_log
from alcurio_gui.presenters.viewer import Viewer
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.theme import Theme
from alcurio_gui.ui.workspace import Workspace

if TYPE_CHECKING:
    from alcurio_gui.ui.classroom.window import Classroom


def present(
    workspace: Workspace, frame: Frame, theme: Theme, question: Classes | None
) -> "Classroom":
    """Show the run full screen. With `question`, the class answers that, apart from the user."""
    from alcurio_gui.presenters.lessons import presentation
    from alcurio_gui.ui.classroom.window import Classroom

    lesson = presentation(frame.bookmark, workspace.dataset)
    classroom = Classroom(workspace.window(), lesson, theme, workspace.dataset, question)
    classroom.setWindowModality(Qt.WindowModality.WindowModal)
    classroom.showFullScreen()
    return classroom


def offer_figures(workspace: Workspace, frame: Frame) -> None:
    from alcurio_gui.ui.export import ExportDialog
    from alcurio_gui.ui.figures import run_subjects

    run = None if frame.by_person else (workspace.dataset, frame.bookmark)
    ExportDialog(workspace, run_subjects(frame), run).open()


def offer_page(workspace: Workspace, frame: Frame) -> None:
    from alcurio_gui.ui.page.dialog import PageDialog

    PageDialog(workspace, frame.bookmark).open()


def save_log(workspace: Workspace, viewer: Viewer) -> None:
    def write(path: Path) -> None:
        with viewer.lock:
            write_log(path, viewer.simulation)

    if path := dialogs.ask_to_save(workspace, "Save the log", "run.jsonl", "JSON lines (*.jsonl)"):
        workspace.save(path, write)
