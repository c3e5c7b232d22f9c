"""The window's dealings with the project: naming it, importing, exporting and finding its audio."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.project.project import Project
from alcurio_gui.project.project_file import SUFFIX, is_audio_missing
from alcurio_gui.project.recent import remember
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import Source
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.widgets.toast import WorkToast
from alcurio_gui.ui.worker import Worker, nothing

_TABLES = {
    "labels": "the classes: labels and predictions",
    "scores": "the order from pairs: each item's score, uncertainty and rank",
    "pairs": "the answer for each pair",
}


def why_not_file(project: Project, action: str) -> str:
    """Why one of the filing's actions cannot be carried out now, or ""."""
    unanswered = "You have not answered yet." * (not project.tables)
    return {
        "export_answers": unanswered,
        "apply_model": unanswered,
        "import_labels": "This data has no features." * (not project.dataset.feature_names)
        or "Name the classes in Label first." * (not project.person.topics),
        "locate_audio": "This data names no recordings." * (not project.dataset.audio),
    }.get(action, "")


class Filing(QObject):
    """Its methods carry out the actions of their names, in the background."""

    done = Signal(str)  # what to tell the user; the answers or the recordings may have changed
    failed = Signal(Exception)

    def __init__(self, window: QWidget, project: Project) -> None:
        super().__init__(window)
        self.project, self._window = project, window
        self._listed: Path | None = None
        self._kept: Bookmark | None = None
        self._reading: tuple[Source, Callable[[Source], str]] | None = None
        self.worker = Worker(nothing, self)
        self.worker.failed.connect(self._fail)
        self.progress = WorkToast(window, self.worker)
        self.progress.cancelled.connect(self._cancel)
        self.list_as_recent()

    def why_not(self, action: str) -> str:
        return why_not_file(self.project, action)

    def save_project(self) -> None:
        name = f"{self.project.dataset.name}{SUFFIX}"
        if path := dialogs.ask_to_save(self._window, "Save the project", name, dialogs.PROJECTS):
            self._send("Saving", self._save_as, path)

    def import_labels(self) -> None:
        if path := dialogs.ask_for_table(self._window, "Import labels"):
            self._read(Source(str(path)), self._import)

    def export_answers(self) -> None:
        if chosen := self._ask_export("Export", self.project.dataset.name, is_new=False):
            self._send("Writing", self._export, *chosen)

    def apply_model(self) -> None:
        kinds = {"folder": "a folder of recordings", "table": "a table"}
        match dialogs.choose(self._window, "Apply the model", "What is the new data?", kinds):
            case "folder":
                path = dialogs.ask_folder(self._window, "The new recordings")
            case "table":
                path = dialogs.ask_for_table(self._window, "The new table")
            case _:
                return
        if path and (chosen := self._ask_export("Apply the model", path.stem, is_new=True)):
            self._read(self.project.source_for(path), partial(self._apply, *chosen))

    def locate_audio(self) -> None:
        if folder := dialogs.ask_folder(self._window, "Where are the recordings now?"):
            self._send("Looking", self._relocate, folder)

    def offer_to_locate(self) -> None:
        """If a project's recordings have moved."""
        if is_audio_missing(dataset := self.project.dataset) and dataset.audio:
            question = f"The recordings are not in {dataset.audio.folder}. All else works without."
            if dialogs.choose(
                self._window, "Recordings", question, {"yes": "show where they are…"}
            ):
                self.locate_audio()

    def keep_bookmark(self, bookmark: Bookmark) -> None:
        if bookmark != self._kept:
            self._kept = bookmark
            self.worker.send(self._locked, self.project.keep_bookmark, bookmark)

    def list_as_recent(self) -> None:
        """A project gets its file with its first answer, in whichever workspace."""
        if (path := self.project.file.path) and path != self._listed:
            self._listed = path
            remember(path)

    def shut(self) -> None:
        self.progress.finish()
        self.progress.deleteLater()
        self.worker.close()
        self.list_as_recent()
        self.project.close()
        file = self.project.file
        if file.path and not (file.is_named or self.project.person.answers):
            file.path.unlink(missing_ok=True)  # It got neither a name nor an answer.

    def _ask_export(
        self, title: str, stem: str, is_new: bool
    ) -> tuple[Path, dict[str, Any]] | None:
        """Where to write, and the options of `Project.export`."""
        tables = [table for table in self.project.tables if not (is_new and table == "pairs")]
        table = tables[0]
        if len(tables) > 1:
            table = dialogs.choose(
                self._window, title, "Which table?", {t: _TABLES[t] for t in tables}
            )
        options = self._ask_rule(title) if table == "labels" else {}
        if not table or options is None:
            return None
        name = f"{stem} {'predictions' if is_new and table == 'labels' else table}.csv"
        path = dialogs.ask_to_save(self._window, title, name, "CSV (*.csv)")
        return (path, options | {"table": table}) if path else None

    def _ask_rule(self, title: str) -> dict[str, Any] | None:
        from alcurio_gui.ui.label.export_dialog import RuleDialog

        project = self.project
        dialog = RuleDialog(self._window, title, project.classes, bool(project.dataset.audio))
        accepted, options = dialog.exec(), dialog.options
        dialog.deleteLater()
        return options if accepted else None

    def _read(self, source: Source, use: Callable[[Source], str]) -> None:
        self._reading = source, use
        self._send("Reading", use, source)

    def _send(self, what: str, work: Callable[..., str], *args: Any) -> None:
        self.worker.send(lambda: self.done.emit(work(*args)))
        self.progress.begin(what)

    def _locked(self, work: Callable[..., object], *args: Any, **kwargs: Any) -> Any:
        with self.project.person.lock:
            return work(*args, **kwargs)

    def _save_as(self, path: Path) -> str:
        self._locked(self.project.save_as, path)
        return f"From now on, every answer is saved in {path}."

    def _import(self, source: Source) -> str:
        options = {name: value for name, value in source.unusual().items() if name != "data"}
        return str(self._locked(self.project.import_labels, source.path, **options))

    def _export(self, path: Path, options: dict[str, Any]) -> str:
        self._locked(self.project.export, path, **options)
        return f"Wrote {path}."

    def _apply(self, path: Path, options: dict[str, Any], source: Source) -> str:
        return self._export(path, options | {"new": read_source(source, self.progress.report)})

    def _relocate(self, folder: Path) -> str:
        self._locked(self.project.relocate, folder)
        return "Found the recordings."

    def _cancel(self) -> None:
        self.worker.cancel(nothing)

    def _fail(self, error: Exception) -> None:
        if not (isinstance(error, NeedsChoice) and self._reading):
            self.failed.emit(error)
        elif source := dialogs.settle(self._window, error, self._reading[0]):
            self._read(source, self._reading[1])
