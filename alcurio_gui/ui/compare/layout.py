"""What both of Compare's pages are made of."""

from collections.abc import Callable

from PySide6.QtWidgets import QBoxLayout, QProgressBar, QWidget

from alcurio_gui.ui.widgets.basics import allow, button, column, holding, label, row, scrolling
from alcurio_gui.ui.workspace import SIDEBAR_WIDTH


class RunBar(QWidget):
    """Run or stop, and how far the work has got."""

    def __init__(self, play: Callable[[], None]) -> None:
        super().__init__()
        self.button = button("Run", "Start or stop the work (Space).", play, "primary")
        self.button.setMinimumWidth(70)
        self._bar, self._status = QProgressBar(textVisible=False), label(style="muted")
        self._bar.setAccessibleName("Progress")
        self.setLayout(layout := row(self.button, self._bar, self._status, spacing=12))
        layout.setContentsMargins(0, 4, 4, 4)

    def show_progress(self, done: int, total: int, is_running: bool) -> None:
        self.button.setText("Stop" if is_running else "Run")
        allow(self.button, "There is nothing left to run." * (done >= total))
        self._bar.setRange(0, max(total, 1))
        self._bar.setValue(done)
        self._status.setText(f"{done:,} / {total:,} runs")


def lay_out(page: QWidget, panel: QBoxLayout, results: QBoxLayout, bar: RunBar) -> None:
    panel.setContentsMargins(2, 0, 10, 0)
    results.setContentsMargins(10, 10, 10, 10)
    sidebar = scrolling(holding(panel))
    sidebar.setFixedWidth(SIDEBAR_WIDTH)
    page.setLayout(column(row(sidebar, holding(results, "card"), spacing=4), bar, spacing=4))
