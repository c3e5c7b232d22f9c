"""Starting Qt, for the window or for a figure."""

import signal
import sys
from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication
from threadpoolctl import threadpool_limits

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.paths import RESOURCES
from alcurio_gui.presenters.figure import Figure
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.screen import require_screen
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.project.project import Project
from alcurio_gui.ui.collector import Collector
from alcurio_gui.ui.faults import Faults
from alcurio_gui.ui.theme import font


class Application(QApplication):
    file_opened = Signal(Path)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):  # This is how macOS hands over a double-clicked file.
            self.file_opened.emit(Path(event.file()))
        return super().event(event)


def application() -> Application:
    app = QApplication.instance() or Application(["alcurio"])
    assert isinstance(app, Application)
    app.setApplicationName("Alcurio")
    app.setDesktopFileName("alcurio")
    app.setStyle("Fusion")
    app.setFont(font())
    app.setWindowIcon(QIcon(str(RESOURCES / "icons" / "alcurio.svg")))
    return app


def share_threads() -> Collector:
    """Keep the window responsive beside a busy thread, for as long as the result is kept.

    Every call into Qt gives up the interpreter, and would wait 5 ms to get it back.
    """
    sys.setswitchinterval(0.0002)
    threadpool_limits(1)  # On matrices this small, more threads only wait for each other.
    return Collector()


def open_window(
    bookmark: Bookmark,
    data: Dataset | Project | None,
    problem: AlcurioError | None,
    is_plain: bool,
    lesson: Path | None = None,
) -> None:
    """Show the window until it is closed. `is_plain` says that the user named nothing to open."""
    from alcurio_gui.ui.window import Window
    from alcurio_gui.ui.window_shell import ROOMY

    require_screen()
    app = application()
    collector = share_threads()
    window = Window(bookmark, data)
    app.file_opened.connect(window.open_path)
    sys.excepthook = Faults(window).report
    signal.signal(signal.SIGINT, lambda *_: window.close())
    # On a small screen, only the window manager knows how much room its title bar leaves.
    is_roomy = window.screen().availableSize().height() > ROOMY.height() + 50
    window.show() if is_roomy else window.showMaximized()
    window.welcome.begin()
    if problem:
        window.report(problem)
    elif lesson:
        window.open_path(lesson)
    elif is_plain:
        window.offer_latest_project()
    app.exec()
    collector.timer.stop()


def snapshot(frame: Frame, figure: Figure, path: Path) -> None:
    from alcurio_gui.ui import animation, figures

    application()
    if path.suffix.lower() == ".gif":
        animation.animate(frame.scene.task.dataset, frame.bookmark, figure, path)
    else:
        figures.save(figures.run_subjects(frame)[figure.plot], figure, path)
