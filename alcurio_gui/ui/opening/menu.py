"""The Data menu, which reads data sets in the background and asks what a reader needs to know."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.description import as_text, describe
from alcurio_gui.data.toys import SHAPES, Toy
from alcurio_gui.errors import AlcurioError
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.project.measuring import FIRST_SAMPLE
from alcurio_gui.project.project import Project
from alcurio_gui.project.recent import recent_projects
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import PROJECT_SUFFIX, Source
from alcurio_gui.settings import join_spec
from alcurio_gui.studies.presets import opening
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.dialogs import show_text
from alcurio_gui.ui.widgets.basics import literal, menu_button, plain_tip
from alcurio_gui.ui.widgets.toast import WorkToast
from alcurio_gui.ui.worker import Worker

if TYPE_CHECKING:
    from alcurio_gui.readers.corpora.downloads import Download


class DataMenu(QObject):
    opened = Signal(Project)
    failed = Signal(Exception)

    def __init__(self, window: QWidget, open_actions: list[QAction]) -> None:
        super().__init__(window)
        self._window = window
        self._wanted: Bookmark | None = None
        self._shown: tuple[Dataset, Source] | None = None
        self._read: Project | None = None
        self._waiting: Project | None = None  # read, but not yet handed to the window
        self._project: Project | None = None
        self._painting: tuple[str, ...] = ()  # the latest, whether it was used or not
        self.worker = Worker(self._result, self)
        self.worker.delivered.connect(self._deliver)
        self.worker.failed.connect(self._fail)
        self.progress = WorkToast(window, self.worker)
        self.progress.cancelled.connect(self.cancel)

        self.button, self.menu = menu_button("Data", "Choose the data set.")
        for name, shape in SHAPES.items():
            toy = Source(join_spec("toy", Toy(name).unusual()))
            self.menu.addAction(shape.title, partial(self.open_source, toy))
        self.menu.addAction("Paint your own…", self.paint)
        self.menu.addSeparator()
        demo = partial(self.open_source, Source("demo"))
        self.menu.addAction("Demo calls (synthetic speech)", demo)
        self.menu.addSeparator()
        self.menu.addActions(open_actions)
        self.recent = QMenu("Recent projects", self.menu, toolTipsVisible=True)
        self.recent.aboutToShow.connect(self._list_recent)
        self.menu.addMenu(self.recent)
        self._downloads = self.menu.addMenu("Download a corpus")
        self._downloads.aboutToShow.connect(self._list_downloads)
        self.menu.addSeparator()
        self._options = self.menu.addAction("Import options…", self._edit_current)
        self._speakers = self.menu.addAction("Speakers…", self.edit_speakers)
        self._about = self.menu.addAction("About this data…", self._describe)
        self.menu.aboutToShow.connect(self._mark_revealing)

    def show_project(self, project: Project) -> None:
        dataset = project.dataset
        self._project, self._shown = project, (dataset, project.bookmark.setup.source)
        self._painting = self._shown[1].paint or self._painting
        name = f"{dataset.name}{' (synthetic)' if dataset.synthetic else ''}"
        fitted = self.button.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, 150)
        self.button.setText(literal(f"Data: {fitted}"))
        self._window.setWindowTitle(f"{name} – Alcurio")

    def open(self, bookmark: Bookmark) -> None:
        """Read the bookmark's data, giving up any reading that is under way."""
        self._wanted = bookmark
        self._start(partial(self._read_data, bookmark))

    def open_source(self, source: Source) -> None:
        self.open(opening(source))

    def open_path(self, path: Path) -> None:
        """A folder or a project is read at once. A table is shown first, with guessed roles."""
        if path.is_dir():
            self.open_source(Source(str(path)))
        elif path.suffix.lower() == PROJECT_SUFFIX:
            self.open_project(path)
        else:
            self.edit(Source(str(path)))

    def open_project(self, path: Path) -> None:
        if not (self._project and self._project.file.path == path.resolve()):
            self._wanted = None
            self._start(partial(self._read_project, path))

    def ask_for_project(self) -> None:
        if path := dialogs.ask_to_open(self._window, "Open a project", dialogs.PROJECTS):
            self.open_project(path)

    def ask_for_table(self) -> None:
        if path := dialogs.ask_for_table(self._window, "Open a table"):
            self.open_path(path)

    def ask_for_folder(self) -> None:
        if path := dialogs.ask_folder(self._window, "Open a folder of recordings"):
            self.open_path(path)

    def edit(self, source: Source, problem: str = "") -> None:
        from alcurio_gui.ui.opening.import_dialog import ImportDialog

        same = self._shown and self._shown[1].data == source.data
        labels = self._shown[0].labels.values() if self._shown and same and not source.merge else ()
        dialog = ImportDialog(
            self._window, source, [c for each in labels for c in each.classes], problem
        )
        dialog.chosen.connect(self.open_source)
        dialog.open()

    def edit_speakers(self) -> None:
        from alcurio_gui.readers.speakers import item_names
        from alcurio_gui.ui.opening.speakers_dialog import SpeakersDialog

        if self._shown:
            dataset, source = self._shown
            dialog = SpeakersDialog(self._window, item_names(dataset), source.speakers)
            dialog.chosen.connect(self._use_speakers)
            dialog.open()

    def paint(self) -> None:
        from alcurio_gui.ui.opening.paint_dialog import PaintDialog

        dialog = PaintDialog(self._window, self._painting)
        dialog.left.connect(self._keep_painting)
        dialog.chosen.connect(self.open_source)
        dialog.open()

    def download(self, download: "Download") -> None:
        have = download.folder().is_dir()
        choice = "Open it" if have else f"Download {download.megabytes} MB"
        if dialogs.choose(self._window, download.title, download.licence, {"yes": choice}):
            self._wanted = None
            self._start(partial(self._fetch, download))

    def cancel(self) -> bool:
        """Stop reading. Returns whether there was anything to stop."""
        was_busy = not self.worker.is_idle
        if was_busy:
            self.worker.cancel(lambda: _close(self._result()))
            if not self._shown:
                self.open_source(Source())
        return was_busy

    def shut(self) -> None:
        self.progress.finish()
        self.worker.close()
        _close(self._result())
        self._drop_waiting()

    def _keep_painting(self, strokes: list[str]) -> None:
        self._painting = tuple(strokes)

    def _start(self, command: Callable[[], None]) -> None:
        self._drop_waiting()
        self.worker.cancel(command)
        self.progress.begin("Reading")

    def _fetch(self, download: "Download") -> None:
        self._wanted = opening(Source(str(download.fetch(self.progress.report))))
        self._read_data(self._wanted)

    def _read_data(self, bookmark: Bookmark) -> None:
        _close(self._result())
        data = read_source(bookmark.setup.source, self.progress.report, sample=FIRST_SAMPLE)
        self._read = Project.unsaved(data, bookmark)

    def _read_project(self, path: Path) -> None:
        _close(self._result())
        self._read = Project.open(path, progress=self.progress.report, keep_sample=True)

    def _list_downloads(self) -> None:
        from alcurio_gui.readers.corpora.downloads import DOWNLOADS

        self._downloads.clear()
        for download in DOWNLOADS.values():
            self._downloads.addAction(f"{download.title}…", partial(self.download, download))

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in recent_projects():
            action = self.recent.addAction(literal(path.stem), partial(self.open_project, path))
            action.setToolTip(plain_tip(str(path)))
        if self.recent.isEmpty():
            self.recent.addAction("None yet").setEnabled(False)

    def _mark_revealing(self) -> None:
        blind = bool(self._project and self._project.session.is_blind)
        hidden = "It could give answers away. Choose Reveal to see it." if blind else ""
        has_file = self._shown and self._shown[1].path.exists()
        no_file = "" if has_file else "This data is from no file."
        reading = dict.fromkeys((self._options, self._speakers), hidden or no_file)
        for action, why_not in (reading | {self._about: hidden}).items():
            action.setEnabled(not why_not)
            action.setToolTip(plain_tip(why_not))

    def _result(self) -> Project | None:
        result, self._read = self._read, None
        return result

    def _deliver(self, result: Project | None) -> None:
        if not self.worker.is_idle:
            _close(result)
            return
        self.progress.finish()
        if result:
            self._waiting = result
            self._hand_over()

    def _hand_over(self) -> None:
        if (project := self._waiting) and not dialogs.is_in_the_way(self, self._hand_over):
            self._waiting = None
            self.opened.emit(project)

    def _drop_waiting(self) -> None:
        _close(self._waiting)
        self._waiting = None

    def _fail(self, error: Exception) -> None:
        wanted = self._wanted
        self.progress.finish()
        if wanted and isinstance(error, NeedsChoice):
            if source := dialogs.settle(self._window, error, wanted.setup.source):
                self.open(wanted.on(source))
                return
        elif wanted and isinstance(error, AlcurioError) and wanted.setup.source.path.exists():
            self.edit(wanted.setup.source, str(error))
        else:
            self.failed.emit(error)
        if not self._shown and not (wanted and wanted.setup.source == Source()):
            self.open_source(Source())

    def _use_speakers(self, pattern: str) -> None:
        if self._shown:
            self.open_source(self._shown[1].but(speakers=pattern))

    def _edit_current(self) -> None:
        if self._shown:
            self.edit(self._shown[1])

    def _describe(self) -> None:
        if self._shown:
            show_text(self._window, "About this data", as_text(describe(self._shown[0])))


def _close(project: Project | None) -> None:
    """Let go of the file of a project that is no longer wanted."""
    if project:
        project.close()
