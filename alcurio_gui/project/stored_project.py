"""The part of a project's interface that is about its file, its items and their features."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from alcurio_gui.data.combining import take
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.task import OTHER
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress, unwatched
from alcurio_gui.labelling.given import check_ratings, staying_blind
from alcurio_gui.labelling.kinds.classes import Classes
from alcurio_gui.labelling.session import Session
from alcurio_gui.project import setup_files
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.project.collection import Collection
from alcurio_gui.project.feature_sets import BUILTIN
from alcurio_gui.project.measuring import read_beyond, sample_note
from alcurio_gui.project.project_file import ProjectFile
from alcurio_gui.project.recent import unnamed_folder, unnamed_path
from alcurio_gui.project.turns import Turns
from alcurio_gui.readers.source import Source
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.speech.sets import FEATURE_SETS


class StoredProject:
    """Whatever the user should know is added to `notices` and logged through `on_notice`."""

    def __init__(self, file: ProjectFile, annotator: str = "") -> None:
        self.file = file
        self.notices: list[str] = []
        self.on_notice: Callable[[str], None] = logging.getLogger("alcurio_gui").warning
        self.session = Session(file, annotator, self.notify)
        self.items = Collection(file, self.session.lock, self._reload)
        self.turns = Turns(self.items, self.session, lambda: file.before_answer(), self.notify)
        self.bookmark = Bookmark()  # the window's set-ups and view
        self._is_bookmark_unreadable = False
        file.on_repair = self._take_repair

    @classmethod
    def unsaved(cls, data: Dataset, bookmark: Bookmark | None = None, annotator: str = "") -> Self:
        """A project in memory. Its first answer saves it in the user's data folder."""
        project = cls(ProjectFile(), annotator)
        project.items.begin(data)
        source = Source(data.name).taking(data.origin)
        project.keep_bookmark(bookmark or Bookmark(Setup(source=source)))
        project.file.before_answer = project.keep
        return project

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.file.close()

    @property
    def dataset(self) -> Dataset:
        return self.items.dataset

    @property
    def to_review(self) -> list[str]:
        """The items whose sound has changed since they were answered."""
        said = (each for answers in self.session.answers.values() for each in answers.final)
        changed = (each for each in said if self.session.is_on_old_sound(each))
        return list(dict.fromkeys(id for each in changed for id in each.items))

    def measure_rest(self, progress: Progress = unwatched, **options: Any) -> None:
        """If the project has only a sample of its folder, measure all of that and go on with it.

        Whatever needs every item calls this first. `options` are those of `load`, such as `unit`.
        """
        if self.dataset.sample_of:
            data = read_beyond(self.dataset, options, progress)
            self.notify(*self.items.replace_sample(data, progress))

    def add(self, data: Dataset, progress: Progress = unwatched, later: Sequence[str] = ()) -> int:
        """Add the items that the project lacks, and return how many those were.

        They are measured with every feature set in use, but for those in `later`.
        """
        self.measure_rest(progress)
        with self.session.lock:
            before, questions = self.dataset, self.session.questions.values()
            check_ratings(questions, before, data)
            begun = (each for each in questions if self.session.answers[each.key].annotators())
            if edits := staying_blind(begun, before, data):
                self.session.edit("", edits)
        count, notes = self.items.add(data, progress, later)
        self.notify(*notes)
        with self.session.lock:
            for question in list(self.session.questions.values()):
                if isinstance(question, Classes) and OTHER not in question.classes:
                    self.session.define(question.with_new_classes(before, self.dataset))
        return count

    def retire(self, *ids: str) -> None:
        """Set items aside: they are not asked, learnt from or exported. Their answers are kept."""
        self.session.retire(tuple(map(str, ids)))

    def restore(self, *ids: str) -> None:
        """Bring retired items back, by default all of them."""
        self.session.retire(tuple(map(str, ids or sorted(self.session.retired))), retired=False)

    def use_features(
        self, features: str | Dataset, progress: Progress = unwatched, scheduler: str = ""
    ) -> None:
        """Learn from other features: a set to measure, such as `whisper`, or a data set's.

        With `scheduler`, the address of a Dask scheduler, its workers do the measuring.
        """
        self.measure_rest(progress)
        if isinstance(features, str):
            self.notify(*self.items.measure(features, progress, scheduler=scheduler))
            return
        from alcurio_gui.project.imports import ids_of

        ids = np.array(ids_of(features, self.dataset), dtype=object)
        if not (features.feature_names and ids.any()):
            raise AlcurioError(f"{features.name} has no features for any item of the project.")
        matched = take(replace(features, ids=ids), np.flatnonzero(ids != ""))
        self.notify(*features.notes, *self.items.use(matched))

    def refresh(self, progress: Progress = unwatched) -> None:
        """Follow recordings that were moved or renamed, and measure those that have changed."""
        self.notify(*self.items.refresh(progress))

    def relocate(self, folder: str | Path, progress: Progress = unwatched) -> None:
        """Say where the recordings have gone. They are recognised by their contents."""
        self.notify(*self.items.relocate(Path(folder).expanduser().resolve(), progress))

    def source_for(self, new: Path) -> Source:
        """How to read more data so that it is cut as the project's was.

        It names the quickest of the feature sets in use. `add` and `export` measure the others.
        """
        origin = Source().taking(self.dataset.origin)
        if not (self.dataset.audio and new.resolve() == self.dataset.audio.folder):
            kept = "channel", "unit", "speakers", "corpus"
            origin = Source(**{name: getattr(origin, name) for name in kept})
        measured = [name for name in self.items.in_use if name in FEATURE_SETS]
        quickest = BUILTIN if BUILTIN in measured or not measured else measured[0]
        return origin.but(data=str(new), set=quickest)

    def keep_bookmark(self, bookmark: Bookmark) -> None:
        """One that could not be read stays in the file until the user has made another set-up."""
        if not (self._is_bookmark_unreadable and bookmark.setup == self.bookmark.setup):
            self.file.save(documents={"bookmark": setup_files.to_document(bookmark)})
            self._is_bookmark_unreadable = False
        self.bookmark = bookmark

    @property
    def is_named(self) -> bool:
        """Whether the user chose where it is."""
        return self.file.path is not None and self.file.path.parent != unnamed_folder()

    def keep(self) -> None:
        """Make sure that it is on disk, under a name of its own if the user has chosen none."""
        if not self.file.path:
            self.save_as(unnamed_path(self.items.versions.name))

    def save_as(self, path: str | Path) -> None:
        """Go on in a new file. An existing one is never replaced."""
        path, unnamed = Path(path).expanduser().resolve(), None if self.is_named else self.file.path
        self.refresh()
        audio = self.dataset.audio
        self.file.save_as(path, {"audio": self.items.places(audio.folder, path)} if audio else {})
        if unnamed:
            unnamed.unlink(missing_ok=True)

    def notify(self, *notices: str) -> None:
        for notice in notices:
            self.notices.append(notice)
            self.on_notice(notice)

    def _measure_rest_if_possible(self, progress: Progress) -> None:
        """The answers must stay within reach, even where the recordings are not."""
        try:
            self.measure_rest(progress)
        except AlcurioError as error:
            self.notify(f"{sample_note(self.dataset)} The rest cannot be measured: {error}")

    def _reload(self) -> None:
        self.session.reload(self.dataset, self.items.sounds)

    def _take_repair(self, message: str) -> None:
        self.items.assemble()
        self.notify(message)

    def _read_bookmark(self) -> None:
        self.bookmark = Bookmark(
            Setup(source=Source(self.dataset.name).taking(self.dataset.origin))
        )
        try:
            self.bookmark = setup_files.from_document(self.file.documents["bookmark"])
        except (AlcurioError, LookupError, TypeError, AttributeError) as error:
            self._is_bookmark_unreadable = True
            self.notify(f"Explore starts afresh, since its set-up cannot be read: {error}")
