"""The main window: the open data set, its workspaces, and the menus that act on them."""

import importlib
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import (
    QAction,
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
)
from PySide6.QtWidgets import QMainWindow, QMenu, QStackedWidget

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError, listing
from alcurio_gui.sampling import catalogue
from alcurio_gui.sampling.bookmark import Bookmark
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.store import bookmarks
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.actions import ACTIONS
from alcurio_gui.ui.explore.workspace import Explore
from alcurio_gui.ui.opening.menu import DataMenu
from alcurio_gui.ui.theme import DARK, LIGHT, Theme, apply_theme, spread_theme
from alcurio_gui.ui.widgets.basics import Tabs, column, holding, plain_tip, row
from alcurio_gui.ui.widgets.toast import Toast
from alcurio_gui.ui.workspace import SIDEBAR_WIDTH, Workspace

TITLES = [
    "Explore",
    "Compare",
]  # Each is a class in ui/<title>/workspace.py, imported on first use.
_SETUP_FILES = "Set-ups (*.json)"


class Window(QMainWindow):
    def __init__(self, bookmark: Bookmark, dataset: Dataset | None = None) -> None:
        """Without the data set that the bookmark names, it is read in the background."""
        super().__init__()
        self.setAcceptDrops(True)
        self.dataset: Dataset | None = None
        self.workspaces: dict[str, Workspace] = {}
        self._opened_at = bookmark
        self._then: tuple[Bookmark, str, Callable[[Workspace], None]] | None = None
        self._stack = QStackedWidget()
        self.tabs = Tabs({title: ACTIONS[f"show_{title.lower()}"].hint for title in TITLES})
        self.tabs.picked.connect(self._show_tab)
        self.toast = Toast(self)
        self._actions = self._make_menus()
        self.data = DataMenu(self, [self._actions[name] for name in ("open_table", "open_folder")])
        self.data.button.setFixedWidth(SIDEBAR_WIDTH - 10)
        self.data.opened.connect(self._take)
        self.data.failed.connect(self.report)
        layout = column(row(self.data.button, 6, self.tabs, None), self._stack)
        layout.setContentsMargins(12, 4, 12, 4)
        self.setCentralWidget(holding(layout))
        dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        self.set_theme(DARK if dark else LIGHT)
        self.resize(self.screen().availableSize().boundedTo(QSize(1440, 860)))
        if dataset:
            self._take(dataset, bookmark)
        else:
            self.data.open(bookmark)

    @property
    def workspace(self) -> Workspace | None:
        current = self._stack.currentWidget()
        return current if isinstance(current, Workspace) else None

    @property
    def explore(self) -> Explore:
        explore = self.workspaces["Explore"]
        assert isinstance(explore, Explore)
        return explore

    @property
    def setup(self) -> Setup:
        """The set-up on show."""
        return ((self.workspace and self.workspace.bookmark) or self._opened_at).setup

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        apply_theme(self, theme)

    def go(self, bookmark: Bookmark) -> None:
        """Show a bookmark in Explore, reading its data first if that is not the open one."""
        if self.dataset and bookmark.setup.source == self._opened_at.setup.source:
            self.show_explore()
            self.explore.go(bookmark)
        else:
            self.data.open(bookmark)

    def why_not(self, action: str) -> str:
        """Why an action cannot be carried out now, or ""."""
        if action == "reload_plugins":
            return "No file of yours is loaded." * (not catalogue.plugins)
        workspace = self.workspace
        if workspace and (action == "save_setup" or action in vars(type(workspace))):
            return workspace.why_not(action)
        if hasattr(self, action) and action != "save_setup":
            return ""
        return f"Not in {workspace.title}." if workspace else "No data is open."

    def perform(self, action: str) -> None:
        if why_not := self.why_not(action):
            self.toast.say(why_not)
            return
        owner = self.workspace if action in vars(type(self.workspace)) else self
        try:
            getattr(owner, action)()
        except AlcurioError as error:
            self.report(error)

    def report(self, error: Exception) -> None:
        """Show a problem. One that is not the user's to mend is raised too, as the fault it is."""
        if isinstance(error, AlcurioError):
            self.toast.say(str(error), getattr(error, "details", ""), alarming=True)
            return
        details = "".join(traceback.format_exception(error))
        self.toast.say(f"Something went wrong in Alcurio: {error!r}", details, alarming=True)
        raise error

    def open_table(self) -> None:
        self.data.ask_for_table()

    def open_folder(self) -> None:
        self.data.ask_for_folder()

    def open_setup(self) -> None:
        if path := dialogs.ask_to_open(self, "Open a set-up", _SETUP_FILES):
            self.go(bookmarks.load(path))

    def save_setup(self) -> None:
        bookmark = self.workspace.bookmark if self.workspace else None
        if bookmark and (path := dialogs.ask_to_save(self, "Save", "set-up.json", _SETUP_FILES)):
            bookmarks.save(path, bookmark)

    def load_plugin(self) -> None:
        if path := dialogs.ask_to_open(self, "Run a file of yours", "Python (*.py)"):
            self._load_plugins([path])

    def reload_plugins(self) -> None:
        self._load_plugins(list(catalogue.plugins))

    def show_explore(self) -> None:
        self._show_tab(TITLES.index("Explore"))

    def show_compare(self) -> None:
        self._show_tab(TITLES.index("Compare"))

    def switch_theme(self) -> None:
        self.set_theme(LIGHT if self.theme is DARK else DARK)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        pressed = QKeySequence(modifiers.value | event.key())
        if pressed == QKeySequence("Esc") and self.data.cancel():
            return
        for name, action in ACTIONS.items():
            if action.yields_to_focus and pressed == QKeySequence(action.key):
                self.perform(name)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(Path(u.toLocalFile()) for u in event.mimeData().urls() if u.isLocalFile())
        try:
            self.go(bookmarks.load(path)) if path.suffix == ".json" else self.data.open_path(path)
        except AlcurioError as error:
            self.report(error)

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self._close_workspaces())
        if event.isAccepted():
            self.data.shut()

    def _make_menus(self) -> dict[str, QAction]:
        menus: dict[str, QMenu] = {}
        actions = {}
        for name, declared in ACTIONS.items():
            if declared.menu not in menus:
                menus[declared.menu] = self.menuBar().addMenu(f"&{declared.menu}")
                self._keep_current(menus[declared.menu])
            if declared.starts_group:
                menus[declared.menu].addSeparator()
            actions[name] = action = menus[declared.menu].addAction(declared.title)
            if declared.yields_to_focus:
                action.setText(f"{declared.title}\t{declared.key}")
            else:
                action.setShortcut(declared.key)
            action.triggered.connect(partial(self._trigger, name))
        return actions

    def _trigger(self, action: str, _checked: bool = False) -> None:
        self.perform(action)

    def _keep_current(self, menu: QMenu) -> None:
        """An action is disabled only while its menu is open: its key must still get a reason."""
        menu.setToolTipsVisible(True)
        menu.aboutToShow.connect(partial(self._mark_actions, True))
        menu.aboutToHide.connect(partial(self._mark_actions, False))

    def _mark_actions(self, in_sight: bool) -> None:
        for name, action in self._actions.items():
            why_not = self.why_not(name) if in_sight else ""
            action.setEnabled(not why_not)
            action.setToolTip(plain_tip(why_not or ACTIONS[name].tip))

    def _close_workspaces(self) -> bool:
        if not all(workspace.may_close() for workspace in self.workspaces.values()):
            return False
        for workspace in self.workspaces.values():
            workspace.shut()
            self._stack.removeWidget(workspace)
            workspace.deleteLater()
        self.workspaces = {}
        return True

    def _take(self, dataset: Dataset, bookmark: Bookmark) -> None:
        """A data set has been read."""
        tab = TITLES.index(self.workspace.title) if self.workspace else 0
        if not self._close_workspaces():
            return
        self.dataset, self._opened_at = dataset, bookmark
        self.setWindowTitle(f"{dataset.name}{' (synthetic)' * dataset.synthetic} – Alcurio")
        self.data.show_data(dataset, bookmark.setup.source)
        self._add(explore := Explore(dataset, bookmark))
        explore.transport.until_menu.addActions(
            [a for n, a in self._actions.items() if n.startswith("until_")]
        )
        self._keep_current(explore.transport.until_menu)
        self._show_tab(tab)
        if dataset.notes:
            self.toast.say(dataset.notes[0], "\n".join(dataset.notes) * (len(dataset.notes) > 1))
        then, self._then = self._then, None
        if then and then[0] is bookmark:
            self._show_tab(TITLES.index(then[1]))
            then[2](self.workspaces[then[1]])
        elif self.workspace and self.workspace is not explore:
            self.workspace.enter(bookmark.setup)

    def _add(self, workspace: Workspace) -> None:
        self.workspaces[workspace.title] = workspace
        self._stack.addWidget(workspace)
        workspace.failed.connect(self.report)
        workspace.said.connect(self.toast.say)
        workspace.wants.connect(self.go)
        workspace.needs_data.connect(self._open_then)
        spread_theme(workspace, self.theme)

    def _show_tab(self, tab: int) -> None:
        if not self.dataset:
            return
        title, setup, old = TITLES[tab], self.setup, self.workspace
        if title not in self.workspaces:
            module = importlib.import_module(f"{__package__}.{title.lower()}.workspace")
            self._add(getattr(module, title)(self.dataset, setup))
        new = self.workspaces[title]
        if old and old is not new:
            old.leave()
            new.enter(setup)
        self.tabs.select(tab)
        self._stack.setCurrentWidget(new)
        new.setFocus()

    def _open_then(self, bookmark: Bookmark, then: Callable[[Workspace], None]) -> None:
        self._then = bookmark, self.sender().title, then  # type: ignore[attr-defined]
        self.data.open(bookmark)

    def _load_plugins(self, paths: list[Path]) -> None:
        names = [name for path in paths for name in catalogue.load_plugin(path)]
        for workspace in self.workspaces.values():
            workspace.renew(lambda setup: Setup.of(**setup.flat()))
        offered = f"Now on offer: {listing(names)}." if names else "It defines no strategy."
        self.toast.say(f"Loaded {listing(path.name for path in paths)}. {offered}")
