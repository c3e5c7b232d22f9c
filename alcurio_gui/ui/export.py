"""The dialog that previews and saves a figure."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QApplication, QDialog

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.files import spare
from alcurio_gui.presenters.commands import snapshot_command
from alcurio_gui.presenters.figure import Figure
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.ui import dialogs, figures
from alcurio_gui.ui.animation import Film
from alcurio_gui.ui.widgets.basics import allow, button, label
from alcurio_gui.ui.widgets.controls import Form
from alcurio_gui.ui.widgets.layouts import column, holding, row
from alcurio_gui.ui.worker import Worker
from alcurio_gui.ui.workspace import Workspace

_PREVIEW = 620, 470
_KINDS = {
    "PNG": "An image, at the chosen dpi.",
    "SVG": "Shapes and text that can be edited.",
    "PDF": "Shapes and text, for LaTeX.",
    "GIF": "The run from its first label to here, as an animation.",
    "CSV": "The numbers behind the plot.",
}


class ExportDialog(QDialog):
    def __init__(
        self,
        parent: Workspace,
        subjects: Mapping[str, figures.Subject],
        run: tuple[Dataset, Bookmark] | None = None,
    ) -> None:
        """With the `run` that the subjects show, it also offers an animation and a command."""
        super().__init__(parent)
        self.setWindowTitle("Export a figure")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._subjects, self._run, self._inputs = subjects, run, parent.dataset.inputs
        self._filming: tuple[Film, Path] | None = None
        self.worker = Worker(self._shoot, self)
        self.worker.delivered.connect(self._draw_frame)
        self.worker.failed.connect(self._fail)
        self.finished.connect(self._finish)
        self.figure = Figure()
        self.plot = next(iter(subjects))
        settings = dict(Figure.declared())
        settings["plot"] = replace(settings["plot"], default=self.plot, words=tuple(subjects))
        self.form = Form(settings.values())
        self.form.setFixedWidth(270)
        self.form.changed.connect(self._change)
        self.preview = label(style="muted", wrap=True)
        self.preview.setFixedSize(*_PREVIEW)
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.status = label(style="muted", wrap=True)
        self.savers = {
            kind: button(kind, tip, self._save, "primary") for kind, tip in _KINDS.items()
        }
        self.copy = button(
            "Copy as command", "Copy the command line that makes this figure.", self._copy
        )
        saving = row(*self.savers.values(), spacing=4)
        side = holding(
            column(self.form, None, self.status, label("Save as", "muted"), saving, self.copy)
        )
        side.setFixedWidth(270)
        self.setLayout(row(self.preview, side, spacing=18, margins=16))
        self.savers["GIF"].setVisible(run is not None)
        self.copy.setVisible(run is not None)
        self._redraw = QTimer(self, singleShot=True, interval=30)
        self._redraw.timeout.connect(self._draw)
        self._draw()

    @property
    def _subject(self) -> figures.Subject:
        return self._subjects[self.plot]

    def _change(self, values: dict[str, Any]) -> None:
        self.plot = values.pop("plot", self.plot)
        self.figure = self.figure.but(**values)
        self._redraw.start()

    def _draw(self) -> None:
        ratio, problem = self.devicePixelRatioF(), ""
        try:
            figure = figures.fitted(self._subject, self.figure)
            per_mm = min(_PREVIEW[0] / figure.width, _PREVIEW[1] / figure.height)
            image = figures.render(self._subject, figure, per_mm * 25.4 * ratio)
            image.setDevicePixelRatio(ratio)
            self.preview.setPixmap(QPixmap.fromImage(image))
        except AlcurioError as error:
            self.preview.setText(problem := str(error))
        for saver in self.savers.values():
            allow(saver, problem)

    def _save(self) -> None:
        kind = self.sender().text()  # type: ignore[attr-defined]
        name, kinds = f"{self.plot}.{kind.lower()}", f"{kind} (*.{kind.lower()})"
        if not (path := dialogs.ask_to_save(self, "Save the figure", name, kinds)):
            return
        try:
            spare(self._inputs, path)
            if kind == "GIF" and self._run:
                self._filming = Film(*self._run, self.figure.but(plot=self.plot)), path
                self.savers["GIF"].setEnabled(False)
                self.worker.wake()
            else:
                figures.save(self._subject, self.figure, path)
                self.status.setText(f"Saved {path.name}.")
        except AlcurioError as error:
            self._fail(error)

    def _shoot(self) -> Frame | None:
        assert self._filming
        film, path = self._filming
        if not film.is_whole:
            return film.shoot()
        film.write(path)
        return None

    def _draw_frame(self, frame: Frame | None) -> None:
        assert self._filming
        film, path = self._filming
        if not frame:
            self.status.setText(f"Saved {path.name}.")
            self.savers["GIF"].setEnabled(True)
            return
        try:
            film.draw(frame)
        except AlcurioError as error:
            self._fail(error)
            return
        done, total = len(film.pictures), len(film.positions)
        self.status.setText(f"Frame {done} of {total}. Closing this window cancels it.")
        self.worker.wake()

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, AlcurioError):
            raise error
        self.status.setText(str(error))
        self.savers["GIF"].setEnabled(True)

    def _finish(self) -> None:
        self.worker.close()

    def _copy(self) -> None:
        assert self._run
        QApplication.clipboard().setText(
            snapshot_command(self._run[1], {"plot": self.plot, **self.figure.unusual()})
        )
        self.status.setText("Copied.")
