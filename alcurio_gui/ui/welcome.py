"""A newcomer's first sentence: what is on the screen, and what to press."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from alcurio_gui.paths import data_folder
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.ui.widgets.basics import button, label
from alcurio_gui.ui.widgets.layouts import row

_SEEN_FILE = "welcomed"  # an empty file in the data folder


class Welcome(QFrame):
    """A line above a simulation in Explore, until the user has played a run or pressed a button."""

    requested = Signal(str)  # one of the window's actions

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("welcome")
        self._is_due = self._is_in_explore = self._is_simulated = False
        self.text = label(wrap=True)
        tip = "Open the first lesson. The Learn menu lists the others."
        self.lesson = button("Take a lesson", tip, partial(self._leave_for, "first_lesson"))
        tip = "Open a folder of your own recordings, to label them."
        self.recordings = button(
            "Open my recordings…", tip, partial(self._leave_for, "open_folder")
        )
        self.dismiss = button("✕", "Dismiss", self.finish, "chip")
        self.setLayout(layout := row(self.text, self.lesson, self.recordings, self.dismiss))
        layout.setContentsMargins(12, 4, 8, 4)
        layout.setStretch(0, 1)
        self.hide()

    def begin(self) -> None:
        """Greet the user, unless that has been done before."""
        self._is_due = not (data_folder() / _SEEN_FILE).exists()
        self._update()

    def finish(self) -> None:
        """Go away for good, if it is on show."""
        if self.isVisible():
            self._is_due = False
            self._update()
            with suppress(OSError):  # It would only greet again.
                data_folder().mkdir(parents=True, exist_ok=True)
                (data_folder() / _SEEN_FILE).touch()

    def show_workspace(self, title: str) -> None:
        self._is_in_explore = title == "Explore"
        self._update()

    def show_frame(self, frame: Frame | None) -> None:
        self._is_simulated = bool(frame and not frame.by_person)
        if frame:
            self.text.setText(_sentence(frame))
        self._update()

    def _leave_for(self, action: str) -> None:
        self.finish()
        self.requested.emit(action)

    def _update(self) -> None:
        self.setVisible(self._is_due and self._is_in_explore and self._is_simulated)


def _sentence(frame: Frame) -> str:
    dot = "a clip of speech" if frame.scene.task.dataset.audio else "an item"
    how = ", zone by zone," if frame.step.partition else ""
    return (
        f"Each dot is {dot}, and a sampler chooses{how} which few to label: press Space to watch."
    )
