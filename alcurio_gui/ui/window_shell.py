"""What lies around the workspaces: menus, tabs and messages, and the routing of actions."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from alcurio_gui.errors import AlcurioError
from alcurio_gui.sampling import catalogue
from alcurio_gui.ui.actions import ACTIONS
from alcurio_gui.ui.filing import Filing
from alcurio_gui.ui.held_keys import HeldKeys
from alcurio_gui.ui.menus import Menus
from alcurio_gui.ui.opening.menu import DataMenu
from alcurio_gui.ui.theme import DARK, LIGHT, Theme, apply_theme
from alcurio_gui.ui.welcome import Welcome
from alcurio_gui.ui.widgets.basics import Tabs
from alcurio_gui.ui.widgets.layouts import column, holding, row
from alcurio_gui.ui.widgets.toast import Offer, Toast
from alcurio_gui.ui.workspace import SIDEBAR_WIDTH, Workspace

# Each is a class in ui/<title>/workspace.py, imported on first use.
TITLES = ["Explore", "Label", "Compare", "Rank"]
ROOMY = QSize(1440, 860)


class WindowShell(QMainWindow):
    """One project is open at a time. Its `filing` saves, imports and exports it, and `data` reads
    the next one. An action goes to the workspace in front, to `filing`, or else to the window.
    """

    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        HeldKeys(self)
        self.filing: Filing | None = None
        self._notices: list[str] = []  # from the project, and not yet shown
        self._stack = QStackedWidget()
        self.tabs = Tabs({title: ACTIONS[f"show_{title.lower()}"].hint for title in TITLES})
        self.toast, self.offer = Toast(self), Offer(self)
        self.menus = Menus(self.menuBar(), self.perform, self.why_not)
        actions = self.menus.actions
        self.data = DataMenu(self, [actions[f"open_{n}"] for n in ("table", "folder", "project")])
        self.menus.menus["File"].insertMenu(actions["save_project"], self.data.recent)
        self.data.button.setFixedWidth(SIDEBAR_WIDTH - 10)
        self.data.failed.connect(self.report)
        self._corner = row()  # for the measuring line
        top = row(self.data.button, 6, self.tabs, corner := holding(self._corner))
        top.setStretchFactor(corner, 1)
        self.toast.keep_clear_of(corner)
        self.welcome = Welcome()
        self.welcome.requested.connect(self.perform)
        layout = column(top, self.welcome, self._stack)
        layout.setStretch(2, 1)
        layout.setContentsMargins(12, 4, 12, 4)
        self.setCentralWidget(holding(layout))
        dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        self.set_theme(DARK if dark else LIGHT)
        self.resize(self.screen().availableSize().boundedTo(ROOMY))

    @property
    def workspace(self) -> Workspace | None:
        current = self._stack.currentWidget()
        return current if isinstance(current, Workspace) else None

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        apply_theme(self, theme)

    def why_not(self, action: str) -> str:
        """Why an action cannot be carried out now, or ""."""
        if action == "reload_plugins":
            return "" if catalogue.plugins else "No file of yours is loaded."
        if action in vars(Filing):
            return self.filing.why_not(action) if self.filing else "No data is open."
        workspace = self.workspace and self.workspace.front
        if workspace and (action == "save_setup" or action in vars(type(workspace))):
            return workspace.why_not(action)
        if hasattr(self, action) and action != "save_setup":
            return ""
        title = ACTIONS[action].title.rstrip("…")
        return (
            f"“{title}” does not apply in {workspace.title}." if workspace else "No data is open."
        )

    def perform(self, action: str) -> None:
        """Carry out one of `ACTIONS`, or tell the user why it does not apply."""
        if why_not := self.why_not(action):
            self.toast.say(why_not)
        else:
            self._carry_out(action)

    def report(self, error: Exception) -> None:
        """Show a problem. One that is not the user's to mend is raised, as the fault it is."""
        if not isinstance(error, AlcurioError):
            raise error
        self.toast.say(str(error), getattr(error, "details", ""), alarming=True)

    def _carry_out(self, action: str) -> None:
        front = self.workspace and self.workspace.front
        owner = next((o for o in (front, self.filing) if action in vars(type(o))), self)
        try:
            getattr(owner, action)()
        except AlcurioError as error:
            self.report(error)

    def _say(self, message: str) -> None:
        """Show a message with the first of the waiting notices, and all of them under Details."""
        notices, self._notices = [each for each in self._notices if each != message], []
        if text := " ".join([message, *notices[:1]]).strip():
            self.toast.say(text, "\n".join(notices) if notices[1:] else "")

    def _offer(self, message: str, verb: str, then: Callable[[], None] | Path) -> None:
        """Suggest something with a button `verb`, which calls `then` or opens that project."""
        action = partial(self.data.open_project, then) if isinstance(then, Path) else then
        self.offer.propose(message, verb, action)
