"""The main window, with the actions that belong to no workspace."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QKeyEvent,
)
from PySide6.QtWidgets import QWidget

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import listing
from alcurio_gui.project import setup_files
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.project.project import Project
from alcurio_gui.project.recent import recent_projects
from alcurio_gui.readers.source import Source
from alcurio_gui.sampling import catalogue
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.theme import DARK, LIGHT
from alcurio_gui.ui.widgets.focus import order_tabs
from alcurio_gui.ui.workspace_window import WorkspaceWindow

if TYPE_CHECKING:
    from alcurio_gui.ui.classroom.teaching import Teaching

_SETUP_FILES = "Set-ups (*.json)"


class Window(WorkspaceWindow):
    def __init__(self, bookmark: Bookmark, data: Dataset | Project | None = None) -> None:
        """Without `data`, what the bookmark names is read in the background."""
        super().__init__(bookmark, data)
        self.menus.menus["Learn"].aboutToShow.connect(self._list_lessons)

    @cached_property
    def teaching(self) -> "Teaching":
        from alcurio_gui.ui.classroom.teaching import Teaching

        teaching = Teaching(self, lambda: self.theme, self._explored, self._may_show)
        teaching.failed.connect(self.report)
        teaching.wants.connect(self.go)
        return teaching

    def open_path(self, path: Path) -> None:
        """Open a set-up, a lesson, a project, a table or a folder, as when it is dropped here."""
        try:
            if setup_files.is_setup_file(path):
                self.go(setup_files.load(path))
            elif path.suffix.lower() == ".toml":
                self.teaching.open(path)
            else:
                self.data.open_path(path)
        except AlcurioError as error:
            self.report(error)

    def open_table(self) -> None:
        self.data.ask_for_table()

    def open_folder(self) -> None:
        self.data.ask_for_folder()

    def open_project(self) -> None:
        self.data.ask_for_project()

    def open_setup(self) -> None:
        if path := dialogs.ask_to_open(self, "Open a set-up", _SETUP_FILES):
            self.go(setup_files.load(path))

    def save(self) -> None:
        """Name the project if it has answers and no name yet. With no answers, save the set-up."""
        project = self.filing and self.filing.project
        if project and project.is_named:
            self._keep_project()
            self.toast.say(f"Everything is saved in {project.file.path}.")
        else:
            self.perform("save_project" if project and project.file.path else "save_setup")

    def offer_latest_project(self) -> None:
        for path in recent_projects()[:1]:
            self._offer(f"You last worked on “{path.stem}”.", "Go on", path)

    def save_setup(self) -> None:
        bookmark = self.workspace.bookmark if self.workspace else None
        if bookmark and (path := dialogs.ask_to_save(self, "Save", "set-up.json", _SETUP_FILES)):
            setup_files.save(path, self._with_ranking(bookmark))
            self.toast.say(f"Wrote {path}.")

    def load_plugin(self) -> None:
        if path := dialogs.ask_to_open(self, "Run a file of yours", "Python (*.py)"):
            self._load_plugins([path])

    def reload_plugins(self) -> None:
        self._load_plugins(list(catalogue.plugins))

    def switch_theme(self) -> None:
        self.set_theme(LIGHT if self.theme is DARK else DARK)

    def first_lesson(self) -> None:
        self.teaching.open_first()

    def open_lesson(self) -> None:
        self.teaching.open()

    def add_step(self) -> None:
        self.teaching.add_step()

    def edit_lesson(self) -> None:
        self.teaching.edit()

    def show_manual(self) -> None:
        self._help("")

    def show_shortcuts(self) -> None:
        self._help("shortcuts")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not (event.key() == Qt.Key.Key_Escape and self.data.cancel()):
            self.menus.press(event)

    def focusNextPrevChild(self, is_forward: bool, /) -> bool:
        order_tabs(self)
        return super().focusNextPrevChild(is_forward)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        urls = event.mimeData().urls()
        self.open_path(next(Path(url.toLocalFile()) for url in urls if url.isLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if doing := self.filing and self.filing.unfinished:
            question = f"{doing} is still under way, and quitting stops it. Your answers are saved."
            if not dialogs.choose(self, "Quit?", question, {"yes": "quit anyway"}):
                event.ignore()
                return
        if "teaching" in vars(self) and not self.teaching.may_quit():
            event.ignore()
            return
        for child in self.findChildren(QWidget):
            if child.isWindow() and child.isVisible():
                child.close()  # A lesson or a dialog may have a thread of its own.
        self._close_project()
        self.data.shut()

    def _list_lessons(self) -> None:
        menu = self.menus.menus["Learn"]
        menu.aboutToShow.disconnect(self._list_lessons)
        self.teaching.list_lessons(menu, self.menus.actions["present"])

    def _explored(self) -> Bookmark:
        """What Explore shows, as a lesson's step."""
        frame = self.explore.frame if self.dataset and self.workspace is self.explore else None
        if not frame or frame.by_person:
            raise AlcurioError("A step is a view of Explore, with the data as the oracle.")
        return frame.bookmark

    def _may_show(self, source: Source) -> bool:
        """Whether a lesson may show this data's labels, which the user may be labelling blind."""
        is_other = source.is_built_in and source != self._opened_at.setup.source
        return is_other or self._may_reveal("A lesson shows ids and true labels.")

    def _help(self, start: str) -> None:
        from alcurio_gui.ui.help import Help

        Help(self, start).show()

    def _load_plugins(self, paths: list[Path]) -> None:
        names = [name for path in paths for name in catalogue.load_plugin(path)]
        for workspace in self.workspaces.values():
            workspace.renew(lambda setup: Setup.of(**setup.flat()))
        offered = f"Now on offer: {listing(names)}." if names else "It defines no strategy."
        self.toast.say(f"Loaded {listing(path.name for path in paths)}. {offered}")
