"""What the window expects of a workspace."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton, QWidget

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.files import results_in, spare
from alcurio_gui.phrases import listing
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.actions import ACTIONS
from alcurio_gui.ui.widgets.basics import button, label
from alcurio_gui.ui.widgets.layouts import column, holding, row, scrolling
from alcurio_gui.ui.worker import Worker

SIDEBAR_WIDTH = 236


class Workspace(QWidget):
    """One way of working on the open data set. Its methods carry out the actions of their names.

    Apart from Explore, each is made when first shown, from the data set and the current set-up.
    Those in which a person answers get the project in place of the data set.
    """

    title: ClassVar[str]

    failed = Signal(Exception)
    said = Signal(str)
    wants = Signal(Bookmark, int)  # one repeat to be shown in Explore, and its colour
    needs_data = Signal(Bookmark, object)  # and a function to call on this workspace's successor
    requested = Signal(str)  # one of the window's actions
    project_wanted = Signal(Path)
    changed = Signal()  # the project may have been given its file

    def __init__(
        self,
        dataset: Dataset,
        produce: Callable[[], object],
        draft: Callable[[], object] | None = None,
    ) -> None:
        """`produce` and `draft` are those of its `Worker`."""
        super().__init__(focusPolicy=Qt.FocusPolicy.ClickFocus)
        self.dataset = dataset
        self.worker = Worker(produce, self, draft)
        self.worker.failed.connect(self.failed)

    @property
    def bookmark(self) -> Bookmark | None:
        """What is on show, once something is."""
        raise NotImplementedError

    @property
    def handed_on(self) -> Bookmark | None:
        """What the next workspace takes over."""
        return self.bookmark

    @property
    def front(self) -> "Workspace":
        """The one that takes the actions: itself, or a page within it."""
        return self

    def enter(self, setup: Setup) -> None:
        """Come to the front, taking over the set-up from the workspace that was there."""

    def take_runs(self, explored: Bookmark, first_colour: int) -> None:
        """After `enter`: Explore has these runs, coloured in turn from `first_colour`."""

    def succeed(self, old: "Workspace") -> None:
        """Take the place of one of the same kind, which was made before the latest answers."""

    def take_focus(self) -> None:
        self.setFocus()

    def refresh(self) -> None:
        """The person's answers, or the place of the recordings, have changed."""

    def leave(self) -> None:
        """Go to the back."""

    def why_not(self, action: str) -> str:
        """Why one of this workspace's actions cannot be carried out now, or ""."""
        return ""

    def renew(self, fresh: Callable[[Setup], Setup]) -> None:
        """Replace the set-ups, because the user's code has been loaded again."""

    def shut(self) -> None:
        """End every thread and process."""
        self.worker.close()

    def save(self, path: Path, write: Callable[..., None], *args: Any) -> None:
        """Call `write(path, *args)` in the background, and say when that is done."""

        def work() -> None:
            spare(self.dataset.inputs, path)
            write(path, *args)
            self.said.emit(f"Wrote {path}.")

        self.worker.send(work)

    def ask_for_results(self, names: Sequence[str]) -> Path | None:
        """A folder for some files. Earlier ones are replaced only with the user's leave."""
        if not (folder := dialogs.ask_folder(self, "A folder for the tables")):
            return None
        results_in(folder, names, self.dataset.inputs)
        if there := [name for name in names if (folder / name).exists()]:
            question = f"{folder.name} already has {listing(there)}."
            if not dialogs.choose(self, "Replace?", question, {"yes": "replace them"}):
                return None
        return folder

    def show_no_features(self, lacking: str) -> None:
        """Put a message in place of everything."""
        message = (
            f"{self.dataset.name} has no features, so there is {lacking}. Join a table of them "
            "under Data ▸ Import options, or open a folder of recordings."
        )
        everything = holding(self.layout() or column())
        words = label(message, "muted", wrap=True)
        words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(everything, holding(column(words, margins=40), "card")))
        everything.hide()

    def action_button(self, action: str, text: str = "", style: str = "") -> QPushButton:
        declared = ACTIONS[action]
        method: Any = getattr(self, action)
        return button(text or declared.title, declared.hint, method, style)


def lay_out(page: QWidget, settings: QWidget, views: QWidget, footer: QWidget) -> None:
    """Every workspace has its settings at the left, its views beside them, and a line below."""
    settings.setContentsMargins(2, 2, 10, 0)
    sidebar = scrolling(settings)
    sidebar.setFixedWidth(SIDEBAR_WIDTH)
    page.setLayout(layout := column(row(sidebar, views, spacing=4), footer, spacing=4))
    layout.setStretch(0, 1)
