"""A labelling project, for scripts and for the window alike."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from alcurio_gui.data.dataset import UNLABELLED, Dataset
from alcurio_gui.data.source import Source
from alcurio_gui.errors import AlcurioError
from alcurio_gui.sampling.answers import Verdict
from alcurio_gui.sampling.assessment import Assessment, assess
from alcurio_gui.sampling.bookmark import Bookmark
from alcurio_gui.sampling.labelling import Aim, Labelling, recommended
from alcurio_gui.sampling.person import Person
from alcurio_gui.sampling.predictions import Rule
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.speech.audio import Clip
from alcurio_gui.store import bookmarks
from alcurio_gui.store.project_file import ProjectFile, explained

if TYPE_CHECKING:
    from alcurio_gui.store.imports import Imported


class Question(NamedTuple):
    """An item to label."""

    id: str
    clip: Clip | None


class Project:
    """Data, a person's answers and their runs, in one file. Use it in a `with` block."""

    def __init__(self, file: ProjectFile, bookmark: Bookmark) -> None:
        self.file = file
        self.bookmark = bookmark  # the window's set-ups and view
        self.person = Person(file.dataset, file)
        if not file.path:
            self.keep_bookmark(bookmark)

    @classmethod
    def create(
        cls, path: str | Path, data: Dataset, classes: Sequence[str] = (), **settings: Any
    ) -> Self:
        """A new file; an existing one is never replaced. `settings` are those of `Setup.of`."""
        aim = {name: settings.pop(name) for name in Aim.declared() if name in settings}
        origin = data.inputs[0] if data.inputs else data.audio.folder if data.audio else data.name
        bookmark = Bookmark(Setup(source=Source(str(origin))))
        project = cls(ProjectFile(data), bookmark)
        try:
            setup = recommended(bookmark.setup, data).updated(settings)
            labelling = project.person.turn_to(setup.preparation.target, setup)
            if classes:
                labelling.name_classes([("", name) for name in classes])
            labelling.adjust(aim)
            project.save_as(path)
        except BaseException:
            project.close()
            raise
        return project

    @classmethod
    def open(cls, path: str | Path, target: str = "", read_only: bool = False) -> Self:
        """Go on where it was left, by default with the target that was last worked on."""
        file = ProjectFile.open(Path(path).expanduser(), read_only)
        try:
            with explained(file.path):
                bookmark = Bookmark(Setup(source=Source(file.dataset.name)))
                with suppress(AlcurioError):  # A run beside may need code that is not loaded.
                    if document := file.get("bookmark"):
                        bookmark = bookmarks.from_document(document)
                project = cls(file, bookmark)
                if target:
                    project.person.go_on_with(target)
                if project.person.topics:
                    _ = project.labelling.trial  # Any damage must show now, not while labelling.
        except BaseException:
            file.close()
            raise
        return project

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.file.close()

    @property
    def dataset(self) -> Dataset:
        return self.person.dataset

    @property
    def labelling(self) -> Labelling:
        return self.person.take_up(self.bookmark.setup)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.labelling.classes

    @property
    def labels(self) -> dict[str, str]:
        """The class of each item that has been given one, by id."""
        task, said = self.labelling.task, self.labelling.said()
        return {task.id(i): task.classes[c] for i, c in said.items() if c != UNLABELLED}

    def ask(self) -> Question | None:
        """The item to label next, the same until it is answered. None when none is left."""
        if (item := self.labelling.ask()) is None:
            return None
        task, audio = self.labelling.task, self.dataset.audio
        row = int(task.rows[item])
        return Question(task.id(item), audio.clip(row) if audio and audio.files[row] else None)

    def tell(self, id: str, label: str, note: str = "", who: str = "") -> None:
        """Label any item, or label it again. The answer is on disk when this returns."""
        self.labelling.tell(self._item(id), str(label), note, who)

    def skip(self, id: str, unusable: bool = False, note: str = "") -> None:
        """Pass over an item, as unsure or as unusable. It is not asked again."""
        self.labelling.tell(self._item(id), Verdict.UNUSABLE if unusable else Verdict.UNSURE, note)

    def undo(self) -> None:
        """Take back the latest answer, or the latest import."""
        self.person.answers.undo(self.labelling.topic)

    def add_class(self, name: str) -> None:
        self.labelling.name_classes([*((each, each) for each in self.classes), ("", name)])

    def rename_class(self, old: str, new: str) -> None:
        old = self.classes[self.labelling.code(old)]
        self.labelling.name_classes([(each, new if each == old else each) for each in self.classes])

    def adjust(self, **settings: Any) -> None:
        """Change `find`, `audit`, the strategy or the model, from the next question on."""
        self.labelling.adjust(settings)

    def progress(self) -> Assessment:
        return assess(self.labelling)

    def import_labels(self, table: str | Path, **options: Any) -> "Imported":
        """Take over a table's labels. `options` are those of `load`, such as `encoding`."""
        from alcurio_gui.store.imports import import_labels

        source = Source.from_settings({**options, "data": str(table)}, "import_labels")
        return import_labels(self.labelling, source)

    def export(
        self, path: str | Path, new: Dataset | None = None, per_recording: bool = False, **rule: Any
    ) -> None:
        """Write labels and predictions as CSV; or, given `new` data, the predictions for that.

        `rule` may name a class to `flag`, with a `threshold` or a number for the `top`.
        """
        from alcurio_gui.store.exports import item_columns, recording_columns, write_export

        data, decision = new or self.dataset, Rule.from_settings(rule, "export")
        columns = item_columns(self.labelling, decision, data, new is not None)
        if per_recording:
            columns = recording_columns(columns, self.classes)
        write_export(Path(path).expanduser(), columns, self.dataset, data)

    def source_for(self, new: Path) -> Source:
        """How to read new data so that it is measured as the project's was."""
        old = self.bookmark.setup.source
        return Source(str(new), set=old.set, channel=old.channel, unit=old.unit)

    def relocate(self, folder: str | Path) -> None:
        """Say where the recordings have gone."""
        self.file.relocate(Path(folder).expanduser())
        self.person.dataset = self.file.dataset

    def keep_bookmark(self, bookmark: Bookmark) -> None:
        self.file.put("bookmark", bookmarks.to_document(bookmark))
        self.bookmark = bookmark

    def save_as(self, path: str | Path) -> None:
        """Go on in a new file. An existing one is never replaced."""
        self.file.save_as(Path(path).expanduser())

    def _item(self, id: str) -> int:
        if (item := self.labelling.task.item(str(id))) is None:
            raise AlcurioError(f'{self.dataset.name} has no item "{id}".')
        return item
