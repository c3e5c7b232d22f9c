"""The dialog that previews and saves a figure."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QApplication, QDialog, QFrame, QScrollArea

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.files import spare
from alcurio_gui.presenters.commands import snapshot_command
from alcurio_gui.presenters.figure import AUTO, LIMITS, NO_LIMITS, Figure
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.project.answered import sourced
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.settings import Setting
from alcurio_gui.ui import dialogs, figures
from alcurio_gui.ui.animation import Animation
from alcurio_gui.ui.plots.drawing import elided_within
from alcurio_gui.ui.widgets.basics import allow, button, label
from alcurio_gui.ui.widgets.controls import Form
from alcurio_gui.ui.widgets.layouts import column, holding, row
from alcurio_gui.ui.worker import Worker
from alcurio_gui.ui.workspace import Workspace

_PREVIEW = 560, 470
_SECOND_COLUMN = "caption", "scores", "patterns", *LIMITS
_SUFFIXES = {"LaTeX": "tex", "Markdown": "md"}
_KINDS = {
    "PNG": "An image, at the chosen dpi.",
    "SVG": "Shapes and text that can be edited.",
    "PDF": "Shapes and text, for LaTeX.",
    "GIF": "The run from its first label to here, as an animation.",
    "CSV": "The numbers behind the plot.",
    "LaTeX": "The table, for booktabs and tabularx.",
    "Markdown": "The table, for a README or a report.",
}


class ExportDialog(QDialog):
    """A preview, the figure's settings in two columns, and a button for each format."""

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
        self._animating: tuple[Animation, Path] | None = None
        self.worker = Worker(self._next_frame, self)
        self.worker.delivered.connect(self._draw_frame)
        self.worker.failed.connect(self._fail)
        self.finished.connect(self._finish)
        self.figure = Figure()
        self.plot = next(iter(subjects))
        settings = dict(Figure.declared())
        settings["plot"] = replace(settings["plot"], default=self.plot, words=tuple(subjects))
        del settings["rename"]  # Each name gets a field of its own.
        self.wording = Form([settings.pop(name) for name in _SECOND_COLUMN])
        self.form, self.names = Form(settings.values()), Form()
        self.form.changed.connect(self._change)
        self.wording.changed.connect(self._change)
        self.names.changed.connect(self._rename)
        self._new_names: dict[str, str] = {}
        self._own_limits: dict[str, float] = {}
        self._why_not: dict[str, str] = {}
        self._offered = ""  # the plot that the controls are set up for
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
        saving = row(label("Save as", "muted"), *self.savers.values(), None, self.copy, spacing=4)
        self._names_title = label("Rename", "muted")
        second = QScrollArea(widgetResizable=True)
        second.setFrameShape(QFrame.Shape.NoFrame)
        second.setWidget(holding(column(self.wording, self._names_title, self.names, None)))
        second.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        second.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        second.setFixedWidth(270)
        first = holding(column(self.form, None, self.status))
        first.setFixedWidth(240)
        self.setLayout(column(row(self.preview, first, second, spacing=18), saving, margins=16))
        self.savers["GIF"].setVisible(run is not None)
        for kind in _SUFFIXES:
            self.savers[kind].hide()
        self.copy.setVisible(run is not None)
        self._redraw = QTimer(self, singleShot=True, interval=30)
        self._redraw.timeout.connect(self._draw)
        self._draw()

    @property
    def _subject(self) -> figures.Subject:
        return self._subjects[self.plot]

    def _change(self, values: dict[str, Any]) -> None:
        self.plot = values.pop("plot", self.plot)
        try:
            self.figure = self.figure.but(**values)
            self.status.clear()
        except AlcurioError as error:
            self.status.setText(str(error))
        if self.plot == self._offered:
            self._redraw.start()
        else:
            self._draw()  # At once, as the controls change with it.

    def _rename(self, names: dict[str, str]) -> None:
        """A new name is kept for the other plots, but the figure has only this plot's."""
        self._new_names |= names
        pairs = ((old, self._new_names.get(old)) for old in self.names.controls)
        self.figure = self.figure.but(rename=tuple(f"{old}={new}" for old, new in pairs if new))
        self._redraw.start()

    def _offer(self) -> None:
        """Set the controls up for another plot, whose axes the old limits would not suit."""
        self.figure = self.figure.but(**NO_LIMITS)
        traits = figures.traits(self._subject)
        self._offered = self.plot
        self._why_not = {} if traits.limits else dict.fromkeys(LIMITS, "This plot has no axes.")
        if not traits.has_curves:
            self._why_not |= dict.fromkeys(("scores", "patterns"), "This plot has no curves.")
        self._own_limits = traits.limits
        self.names.offer(
            Setting("", f"Another name for {name}.", str, label=name, name=name)
            for name in traits.names
        )
        for name, control in self.names.controls.items():
            control.title.setText(elided_within(name, 120, 1))
        self.names.show_values(self._new_names)
        self._names_title.setVisible(bool(traits.names))
        self._rename({})
        self._redraw.stop()
        for kind in _SUFFIXES:
            self.savers[kind].setVisible(traits.is_table)

    def _draw(self) -> None:
        ratio, problem = self.devicePixelRatioF(), ""
        try:
            if self.plot != self._offered:
                self._offer()
            figure = figures.fitted(self._subject, self.figure)
            per_mm = min(_PREVIEW[0] / figure.width, _PREVIEW[1] / figure.size[1])
            image = figures.render(self._subject, figure, per_mm * 25.4 * ratio)
            image.setDevicePixelRatio(ratio)
            numbers = {"height": figure.size[1], "font_size": figure.points, **self._own_limits}
            values = self.figure.settings() | {"plot": self.plot}
            automatic = {name: number for name, number in numbers.items() if values[name] == AUTO}
            for form in (self.form, self.wording):
                form.show_values(values, self._why_not, automatic)
            self.preview.setPixmap(QPixmap.fromImage(image))
        except AlcurioError as error:
            self.preview.setText(problem := str(error))
        for saver in self.savers.values():
            allow(saver, problem)

    def _save(self) -> None:
        kind = self.sender().text()  # type: ignore[attr-defined]
        suffix = _SUFFIXES.get(kind, kind.lower())
        name, kinds = f"{self.plot}.{suffix}", f"{kind} (*.{suffix})"
        if not (path := dialogs.ask_to_save(self, "Save the figure", name, kinds)):
            return
        try:
            spare(self._inputs, path)
            if kind == "GIF" and self._run:
                self._animating = Animation(*self._run, self.figure.but(plot=self.plot)), path
                self.savers["GIF"].setEnabled(False)
                self.worker.wake()
            else:
                figures.save(self._subject, self.figure, path)
                self.status.setText(f"Saved {path.name}.")
        except AlcurioError as error:
            self._fail(error)

    def _next_frame(self) -> Frame | None:
        """In the background, compute the GIF's next frame, or write the file after the last."""
        assert self._animating
        animation, path = self._animating
        if not animation.is_drawn:
            return animation.next_frame()
        animation.write(path)
        return None

    def _draw_frame(self, frame: Frame | None) -> None:
        assert self._animating
        animation, path = self._animating
        if not frame:
            self.status.setText(f"Saved {path.name}.")
            self.savers["GIF"].setEnabled(True)
            return
        try:
            animation.draw(frame)
        except AlcurioError as error:
            self._fail(error)
            return
        done, total = len(animation.pictures), len(animation.positions)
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
        dataset, bookmark = self._run
        bookmark = bookmark.on(sourced(bookmark.setup, dataset).source)
        QApplication.clipboard().setText(
            snapshot_command(bookmark, {"plot": self.plot, **self.figure.unusual()})
        )
        self.status.setText("Copied.")
