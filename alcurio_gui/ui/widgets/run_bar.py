"""Run or stop, and how far the work has got."""

from collections.abc import Callable

from PySide6.QtWidgets import QProgressBar, QWidget

from alcurio_gui.ui.widgets.basics import allow, button, described, label
from alcurio_gui.ui.widgets.layouts import row


class RunBar(QWidget):
    def __init__(self, play: Callable[[], None]) -> None:
        super().__init__()
        self.button = button("Run", "Start or stop the work (Space).", play, "primary")
        self.button.setMinimumWidth(70)
        self._bar = described(QProgressBar(textVisible=False), "Progress", "The work so far.")
        self._status = label(style="muted")
        self.setLayout(layout := row(self.button, self._bar, self._status, spacing=12))
        layout.setContentsMargins(0, 4, 4, 4)

    def show_state(self, is_running: bool, has_work: bool) -> None:
        self.button.setText("Stop" if is_running else "Run")
        allow(self.button, "" if has_work else "There is nothing left to run.")

    def show_progress(self, what: str, done: int, total: int) -> None:
        # Left to itself it repaints the window at once, however fast the results come in.
        self._bar.setUpdatesEnabled(False)
        self._bar.setRange(0, max(total, 1))
        self._bar.setValue(done)
        self._bar.setUpdatesEnabled(True)
        self._status.setText(f"{what}  {done:,} / {total:,}" if total else "Nothing to run")
