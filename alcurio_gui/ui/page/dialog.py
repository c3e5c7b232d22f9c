"""The dialog that saves the run on show as a web page."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QProgressBar

from alcurio_gui.errors import AlcurioError
from alcurio_gui.presenters.web_page import SUFFIX, WebPage, lesson_of
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.studies.sweeps import sweepable
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.page.document import write_page
from alcurio_gui.ui.widgets.basics import Picker, allow, button, check_box, described, label
from alcurio_gui.ui.widgets.layouts import column, row
from alcurio_gui.ui.worker import Worker, nothing
from alcurio_gui.ui.workspace import Workspace

_ABOUT = (
    "One file that plays this run in any browser, with no network and no install. "
    "It shows where the items lie on the map, and the labels that the run asked for."
)


class PageDialog(QDialog):
    """Asks what the page should hold, and writes it in the background. Closing it cancels that."""

    _progressed = Signal(str, int, int)
    _saved = Signal(Path)

    def __init__(self, parent: Workspace, bookmark: Bookmark) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export a web page")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._dataset, self._bookmark = parent.dataset, bookmark
        self.worker = Worker(nothing, self)
        self.worker.failed.connect(self._fail)
        self._progressed.connect(self._show_progress)
        self._saved.connect(self._show_saved)
        self.finished.connect(self._finish)

        declared, offered = WebPage.declared(), sweepable(bookmark.setup)
        self.text = described(QPlainTextEdit(tabChangesFocus=True), "Text", declared["text"].help)
        self.text.setPlaceholderText("What the reader should look for (optional)")
        self.text.setMaximumHeight(90)
        self.vary = Picker(
            "Let the reader switch", "The page holds a run for each of a few values."
        )
        names: dict[str, str] = {
            name: offered[name].label for name in ("alpha", "sigma") if name in offered
        }
        names["none"] = "nothing"
        self.vary.offer(names, next(iter(names)))
        self.ids, self.audio = (
            check_box(declared[name].label, declared[name].help)
            for name in ("with_ids", "with_audio")
        )
        allow(self.audio, "" if parent.dataset.audio else "This data has no recordings.")
        self.bar = described(QProgressBar(textVisible=False), "Progress", "The work so far.")
        self.status = label(style="muted", wrap=True)
        self.saver = button("Save…", "Choose a file, and write the page.", self._save, "primary")
        close = button("Close", "Close this window, and stop any work.", self.reject, "quiet")
        self.setLayout(
            column(
                label(_ABOUT, wrap=True),
                self.text,
                row(label(self.vary.accessibleName()), self.vary, None, spacing=10),
                row(self.ids, self.audio, None, spacing=18),
                self.bar,
                self.status,
                row(None, close, self.saver),
                spacing=10,
                margins=18,
            )
        )
        self.setFixedWidth(480)
        self._show_outcome("")

    def _save(self) -> None:
        path = dialogs.ask_to_save(self, "Save the page", f"run{SUFFIX}", f"Web pages (*{SUFFIX})")
        if path:
            page = WebPage(
                vary=(self.vary.currentData(),),
                text=self.text.toPlainText().strip(),
                with_ids=self.ids.isChecked(),
                with_audio=self.audio.isChecked(),
            )
            allow(self.saver, "The page is being written.")
            self.worker.send(self._write, path, page)

    def _write(self, path: Path, page: WebPage) -> None:
        datasets = {self._bookmark.setup.source: self._dataset}
        lesson = lesson_of(self._bookmark, self._dataset, page)
        write_page(path, lesson, datasets, page, self._progressed.emit)
        self._saved.emit(path)

    def _show_progress(self, doing: str, done: int, total: int) -> None:
        self.status.setText(f"{doing}…")
        self.bar.setRange(0, total)
        self.bar.setValue(done)

    def _show_saved(self, path: Path) -> None:
        self._show_outcome(f"Saved {path.name}.")

    def _fail(self, error: Exception) -> None:
        self._show_outcome(str(error))
        if not isinstance(error, AlcurioError):
            raise error

    def _show_outcome(self, message: str) -> None:
        self.status.setText(message)
        self.bar.setRange(0, 1)
        self.bar.reset()
        allow(self.saver, "")

    def _finish(self) -> None:
        self.worker.close()
