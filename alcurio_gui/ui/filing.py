"""The window's dealings with the project: naming it, adding to it, importing and exporting."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.phrases import counted
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.project.feature_sets import BUILTIN, ENCODER
from alcurio_gui.project.preferences import recall_name
from alcurio_gui.project.project import Project
from alcurio_gui.project.recent import list_as_recent, project_of
from alcurio_gui.project.recordings import is_audio_missing
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import PROJECT_SUFFIX, Source
from alcurio_gui.speech.sets import FEATURE_SETS
from alcurio_gui.ui import dialogs, team
from alcurio_gui.ui.measuring import MeasuringLine, may_download
from alcurio_gui.ui.widgets.toast import WorkToast
from alcurio_gui.ui.worker import Worker, nothing

_WATCH_MS = 2_000  # between looks at whether another program has replaced the project's file
_TABLE_FILES = "CSV, Excel or Parquet (*.csv *.tsv *.xlsx *.parquet)"


def why_not_file(project: Project, action: str) -> str:
    """Why one of the filing's actions cannot be carried out now, or ""."""
    session, dataset = project.session, project.dataset
    needs = {
        "export_answers": (project.tables, "You have not answered yet."),
        "apply_model": (project.tables, "You have not answered yet."),
        "import_labels": (session.questions, "Name the classes in Label first."),
        "hand_out": (session.questions, "Name the classes in Label first."),
        "add_items": (not dataset.truth, "A made-up problem cannot grow."),
        "restore_items": (session.retired, "No item is retired."),
        "locate_audio": (dataset.audio, "This data names no recordings."),
    }
    is_met, why_not = needs.get(action, (True, ""))
    return "" if is_met else why_not


class Filing(QObject):
    """Its methods carry out the actions of their names, in the background."""

    done = Signal(str)  # what to tell the user; the items or the answers may have changed
    failed = Signal(Exception)
    offered = Signal(str, str, object)  # a message, a verb for its button, and what that does
    noticed = Signal(str)
    begun = Signal()  # the project has just got its file, so offers of another one are out of date
    _thought_of = Signal(str, str, object)  # an offer, on its way from the worker's thread

    def __init__(self, window: QWidget, project: Project, measuring: MeasuringLine) -> None:
        super().__init__(window)
        self.project, self.measuring, self._window = project, measuring, window
        self._listed: Path | None = None
        self._kept: Bookmark | None = None
        self._reading: tuple[Source, Callable[[Source], str]] | None = None
        self._jobs: list[str] = []  # those that are waiting or under way
        self._is_shut = False
        self._thought_of.connect(self._offer)
        self.worker = Worker(nothing, self)
        self.worker.failed.connect(self._fail)
        self.progress = WorkToast(window, self.worker)
        self.progress.cancelled.connect(self._cancel)
        self._watch = QTimer(self, interval=_WATCH_MS)
        self._watch.timeout.connect(self._check_file)
        self._watch.start()
        project.on_notice = self.noticed.emit
        self._locked(recall_name, project.session)
        self.list_as_recent()

    @property
    def unfinished(self) -> str:
        """The work that quitting now would lose, if any."""
        return next(iter(self._jobs), "")

    def why_not(self, action: str) -> str:
        return why_not_file(self.project, action)

    def save_project(self) -> None:
        name = f"{self.project.items.versions.name}{PROJECT_SUFFIX}"
        if path := dialogs.ask_to_save(self._window, "Save the project", name, dialogs.PROJECTS):
            self._send("Saving", self._save_as, path)

    def add_items(self) -> None:
        if path := self._ask_for_data("Add to the project"):
            self._read(self.project.source_for(path), self._add)

    def restore_items(self) -> None:
        self._send("Saving", lambda: self._locked(self.project.restore) or "They are back.")

    def change_features(self) -> None:
        sets = FEATURE_SETS if self.project.dataset.audio else {}
        choices = {name: each.title for name, each in sets.items()} | {"table": "those in a table…"}
        name = dialogs.choose(self._window, "Features", "What is to be learnt from?", choices)
        upgrade = self.measuring.upgrade
        is_labelled = self.project.session.is_answering
        if name == ENCODER and is_labelled and upgrade.is_possible and not upgrade.is_begun:
            self.measuring.ask()
        elif name in sets:
            notice = sets[name].notice
            if not notice or dialogs.choose(self._window, "Features", notice, {"yes": "go on"}):
                self.measuring.stop()
                self._send("Measuring", self._use, name)
        elif name and (path := dialogs.ask_for_table(self._window, "A table of features")):
            self.measuring.stop()
            self._read(Source(str(path)), lambda s: self._use(read_source(s, self.progress.report)))

    def import_labels(self) -> None:
        if path := dialogs.ask_for_table(self._window, "Import labels"):
            self._read(Source(str(path)), self._import)

    def sign_in(self) -> None:
        if job := team.ask_name(self._window, self.project):
            self._send("Saving", job)

    def hand_out(self) -> None:
        if job := team.ask_handout(self._window, self.project, self.progress.report):
            self._send("Handing out", job)

    def merge_projects(self) -> None:
        offer = self._thought_of.emit
        if job := team.ask_merge(self._window, self.project, self.progress.report, offer):
            self._send("Merging", job)

    def export_answers(self) -> None:
        if chosen := self._ask_export("Export", self.project.items.versions.name, is_new=False):
            self._send("Writing", self._export, *chosen)

    def apply_model(self) -> None:
        if self.measuring.upgrade.is_begun and not may_download(self._window):
            return
        path = self._ask_for_data("Apply the model")
        if path and (chosen := self._ask_export("Apply the model", path.stem, is_new=True)):
            self._read(self.project.source_for(path), partial(self._apply, *chosen))

    def locate_audio(self) -> None:
        if folder := dialogs.ask_folder(self._window, "Where are the recordings now?"):
            self._send("Looking", self._relocate, folder)

    def look_around(self) -> None:
        """Offer what suits a project that has just been opened."""
        self.worker.send(self._look_around)

    def keep_bookmark(self, bookmark: Bookmark) -> None:
        if bookmark != self._kept:
            self._kept = bookmark
            self.worker.send(self._locked, self.project.keep_bookmark, bookmark)

    def list_as_recent(self) -> None:
        """A project gets its file with its first answer, in whichever workspace."""
        if (path := self.project.file.path) and path != self._listed:
            if not self._listed:
                self.begun.emit()
            self._listed = path
            list_as_recent(path, self.project.dataset.origin.get("data", ""))

    def shut(self) -> None:
        self._is_shut = True
        self._watch.stop()
        self.measuring.shut()
        self.measuring.deleteLater()
        self.progress.finish()
        self.progress.deleteLater()
        self.worker.close()
        self.list_as_recent()
        self.project.close()
        file = self.project.file
        if file.path and not (
            self.project.is_named or any(a.summary for a in file.actions.values())
        ):
            file.path.unlink(missing_ok=True)  # It got neither a name nor an answer.

    def _ask_for_data(self, title: str) -> Path | None:
        kinds = {"folder": "a folder of recordings", "table": "a table"}
        kind = dialogs.choose(self._window, title, "What is the new data?", kinds)
        ask = dialogs.ask_folder if kind == "folder" else dialogs.ask_for_table
        return ask(self._window, title) if kind else None

    def _ask_export(
        self, title: str, stem: str, is_new: bool
    ) -> tuple[Path, dict[str, Any]] | None:
        """Where to write, and the options of `Project.export`."""
        tables = {k: v for k, v in self.project.tables.items() if not (is_new and k == "pairs")}
        table = next(iter(tables), "")
        if len(tables) > 1:
            table = dialogs.choose(self._window, title, "Which table?", tables)
        has_formats = bool(self.project.dataset.audio) and table not in ("", "pairs")
        options = self._ask_rule(title, table) if table == "labels" or has_formats else {}
        if not table or options is None:
            return None
        if "format" in options:
            folder = dialogs.ask_folder(self._window, f"{title}: choose a folder")
            return (folder, options | {"table": table}) if folder else None
        name = f"{stem} {'predictions' if is_new and table == 'labels' else table}.csv"
        path = dialogs.ask_to_save(self._window, title, name, _TABLE_FILES)
        return (path, options | {"table": table}) if path else None

    def _ask_rule(self, title: str, table: str) -> dict[str, Any] | None:
        from alcurio_gui.ui.label.export_dialog import RuleDialog

        project = self.project
        classes = project.classes if table == "labels" else ()
        dialog = RuleDialog(self._window, title, classes, bool(project.dataset.audio))
        accepted, options = dialogs.wait_for(dialog), dialog.options
        dialog.deleteLater()
        return options if accepted else None

    def _read(self, source: Source, use: Callable[[Source], str]) -> None:
        def job() -> str:
            self.project.measure_rest(self.progress.report)
            return use(source)

        self._reading = source, use
        self._send("Reading", job)

    def _send(self, what: str, work: Callable[..., str], *args: Any) -> None:
        def job() -> None:
            try:
                self.done.emit(work(*args))
            finally:
                self._jobs.remove(what)

        self._jobs.append(what)
        self.worker.send(job)
        self.progress.begin(what)

    def _locked(self, work: Callable[..., object], *args: Any, **kwargs: Any) -> Any:
        with self.project.session.lock:
            return work(*args, **kwargs)

    def _save_as(self, path: Path) -> str:
        self._locked(self.project.save_as, path)
        return f"From now on, every answer is saved in {path}."

    def _check_file(self) -> None:
        if self.worker.is_idle and self.project.file.is_disturbed:
            self._send("Saving", lambda: self._locked(self.project.file.check) or "")

    def _look_around(self) -> None:
        project, audio = self.project, self.project.dataset.audio
        if not project.file.path:
            if earlier := project_of(project.dataset.origin.get("data", "")):
                message = f"You have labelled this data before, in “{earlier.stem}”."
                self._thought_of.emit(message, "Go on there", earlier)
        elif audio and is_audio_missing(project.dataset):
            message = f"The recordings are not in {audio.folder}. All else works without them."
            self._thought_of.emit(message, "Locate…", self.locate_audio)
        elif audio and (new := project.items.unlisted()):
            add = partial(
                self._read, project.source_for(audio.folder), partial(self._add, listed=new)
            )
            self._thought_of.emit(
                f"{audio.folder.name} has {counted(len(new), 'new recording')}.", "Add", add
            )

    def _offer(self, message: str, verb: str, then: object) -> None:
        if not self._is_shut:  # Or else it would be about data that is no longer open.
            self.offered.emit(message, verb, then)

    def _add(self, source: Source, listed: Sequence[str] = ()) -> str:
        # With the built-in features to start on, the encoder's can follow in the background.
        later = [ENCODER] if BUILTIN in self.project.items.in_use else []
        data = read_source(source, self.progress.report)
        added = self.project.add(data, self.progress.report, later)
        self.project.items.pass_over(listed)  # Those that were of no use are not offered again.
        return f"Added {counted(added, 'item')}." if added else "The project has all of it already."

    def _use(self, features: str | Dataset) -> str:
        self.project.use_features(features, self.progress.report)
        return f"Now learning from {len(self.project.dataset.feature_names):,} features."

    def _import(self, source: Source) -> str:
        options = {name: value for name, value in source.unusual().items() if name != "data"}
        return str(self.project.import_labels(source.path, **options))

    def _export(self, path: Path, options: dict[str, Any]) -> str:
        self.project.export(path, progress=self.progress.report, **options)
        return f"Wrote {path}."

    def _apply(self, path: Path, options: dict[str, Any], source: Source) -> str:
        return self._export(path, options | {"new": read_source(source, self.progress.report)})

    def _relocate(self, folder: Path) -> str:
        self.project.relocate(folder, self.progress.report)
        return "Found the recordings."

    def _cancel(self) -> None:
        self.worker.cancel(nothing)

    def _fail(self, error: Exception) -> None:
        if isinstance(error, NeedsChoice) and self.project.dataset.sample_of:
            self.measuring.settle(error)
        elif not (isinstance(error, NeedsChoice) and self._reading):
            self.failed.emit(error)
        elif source := dialogs.settle(self._window, error, self._reading[0]):
            self._read(source, self._reading[1])
