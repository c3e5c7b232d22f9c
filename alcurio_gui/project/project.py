"""A labelling project, for scripts and for the window alike."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from alcurio_gui.data.dataset import UNLABELLED, Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.answers import CLASSES, PAIRS, Topic, Verdict
from alcurio_gui.labelling.assessment import Assessment, assess
from alcurio_gui.labelling.comparing import Comparer
from alcurio_gui.labelling.labelling import Aim, Labelling, recommended
from alcurio_gui.labelling.person import Person
from alcurio_gui.labelling.predictions import Rule
from alcurio_gui.phrases import listing
from alcurio_gui.project import bookmarks
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.project.project_file import ProjectFile, explained
from alcurio_gui.ranking.pair_run import Pair
from alcurio_gui.readers.source import Source
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.speech.audio import Clip

if TYPE_CHECKING:
    from alcurio_gui.project.imports import Imported

TABLES = {"labels": CLASSES, "scores": PAIRS, "pairs": PAIRS}  # and the answers that each is of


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
        if bookmark.is_in_rank and not self.person.answers:  # It was left with nothing hidden.
            self.person.is_answering = False
        self.comparer = Comparer(self.person, bookmark.setup.seed)
        self._target = ""  # the only one that may be exported, if it was opened at one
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
                    project._go_on_with(target)
                if project.person.topics:
                    _ = project.labelling.trial  # Any damage must show now, not while labelling.
                if project.comparer.topics:
                    _ = project.comparer.comparing.judgements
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
    def kind(self) -> str:
        """Of the answers last given: `classes` or `pairs`."""
        latest = self.person.answers.latest(topics := self._in_hand)
        return (latest or next(iter(topics), Topic(""))).kind

    @property
    def tables(self) -> list[str]:
        """Those that `export` has answers for."""
        kinds = {topic.kind for topic in self._in_hand if self.person.answers.any(topic)}
        return [table for table, kind in TABLES.items() if kind in kinds]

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
        return self._question(int(self.labelling.task.rows[item]))

    def tell(self, id: str, label: str, note: str = "", who: str = "") -> None:
        """Label any item, or label it again. The answer is on disk when this returns."""
        self.labelling.tell(self._item(id), str(label), note, who)

    def skip(self, id: str, unusable: bool = False, note: str = "") -> None:
        """Pass over an item, as unsure or as unusable. It is not asked again."""
        self.labelling.tell(self._item(id), Verdict.UNUSABLE if unusable else Verdict.UNSURE, note)

    def compare(self, dimension: str, strategy: str = "") -> None:
        """Ask for pairs on a dimension, chosen at `random`, by `uncertainty` or `information`."""
        self.comparer.turn_to(dimension)
        self.comparer.comparing.adjust({"strategy": strategy} if strategy else {})
        self._target = ""

    def ask_pair(self) -> tuple[Question, Question] | None:
        """A and B, the same until they are answered. None when no pair is left."""
        comparing = self.comparer.comparing
        if (place := comparing.ask()) is None:
            return None
        a, b = map(self._question, comparing.pairs[place])
        return a, b

    def tell_pair(self, a: str, b: str, answer: str, note: str = "", who: str = "") -> None:
        """Say which of any two items has more: `A`, `B`, `same`, `unsure` or `A is unusable`.

        The answer is on disk when this returns.
        """
        self.comparer.comparing.volunteer(Pair(self._row(a), self._row(b)), str(answer), note, who)

    @property
    def scores(self) -> dict[str, tuple[float, float]]:
        """Each item's score and its standard deviation, by id and highest first, if it has one."""
        mean, deviation = self.comparer.comparing.scores()
        rows = np.argsort(-mean, kind="stable")[: np.isfinite(mean).sum()]
        return {self.dataset.ids[row]: (float(mean[row]), float(deviation[row])) for row in rows}

    def undo(self) -> None:
        """Take back the latest answer, of a class or of a pair, or the latest import."""
        work = self.comparer.comparing if self.kind == PAIRS else self.labelling
        self.person.answers.undo(work.topic)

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
        from alcurio_gui.project.imports import import_labels

        source = Source.from_settings({**options, "data": str(table)}, "import_labels")
        return import_labels(self.labelling, source)

    def export(
        self,
        path: str | Path,
        new: Dataset | None = None,
        per_recording: bool = False,
        table: str = "",
        **rule: Any,
    ) -> None:
        """Write a table as CSV; or, given `new` data, the model's predictions for that.

        `table` is `labels`, `scores` or `pairs`; by default it follows the latest answer.
        `rule` may name a class to `flag`, with a `threshold` or a number for the `top`.
        """
        from alcurio_gui.project import exports

        data, decision = new or self.dataset, Rule.from_settings(rule, "export")
        table = self._table(table, per_recording or bool(decision.unusual()))
        if table == "labels":
            columns = exports.item_columns(self.labelling, decision, data, new is not None)
            if per_recording:
                columns = exports.recording_columns(columns, self.classes)
        elif table == "scores":
            columns = exports.score_columns(self.comparer.comparing, data, new is not None)
        elif new:
            raise AlcurioError("New data has no answered pairs. Export its scores.")
        else:
            columns = exports.pair_columns(self.comparer.comparing, data)
        exports.write_export(Path(path).expanduser(), columns, self.dataset, data)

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

    @property
    def _in_hand(self) -> list[Topic]:
        """The topic of the classes and that of the pairs, where there are such."""
        topics = [*self.person.topics[-1:], *self.comparer.topics[-1:]]
        return [topic for topic in topics if self._target in ("", topic.target.casefold())]

    def _go_on_with(self, target: str) -> None:
        begun = [*self.person.topics, *self.comparer.topics]
        self._target = target.casefold()
        if not (kinds := {t.kind for t in begun if t.target.casefold() == self._target}):
            there = listing(dict.fromkeys(topic.target for topic in begun))
            raise AlcurioError(f'No answers are about "{target}". They are about: {there}.')
        if CLASSES in kinds:
            self.person.turn_to(target, Setup())
        if PAIRS in kinds:
            self.comparer.turn_to(target)

    def _table(self, table: str, needs_classes: bool) -> str:
        table = table or ("labels" if needs_classes or self.kind == CLASSES else "scores")
        if table not in TABLES:
            raise AlcurioError(f'The tables are {listing(TABLES)}, not "{table}".')
        if needs_classes and TABLES[table] == PAIRS:
            raise AlcurioError("Only labels can be flagged, or summed up for each recording.")
        is_begun = any(topic.kind == TABLES[table] for topic in self._in_hand)
        if not is_begun and (self._target or TABLES[table] == PAIRS):
            about = f' about "{self._target}"' * bool(self._target)
            raise AlcurioError(f"The project has no {TABLES[table]}{about}.")
        return table

    def _question(self, row: int) -> Question:
        audio = self.dataset.audio
        clip = audio.clip(row) if audio and audio.files[row] else None
        return Question(self.dataset.ids[row], clip)

    def _row(self, id: str) -> int:
        if not len(rows := np.flatnonzero(self.dataset.ids == str(id))):
            raise self._unknown(id)
        return int(rows[0])

    def _item(self, id: str) -> int:
        if (item := self.labelling.task.item(str(id))) is None:
            raise self._unknown(id)
        return item

    def _unknown(self, id: str) -> AlcurioError:
        return AlcurioError(f'{self.dataset.name} has no item "{id}".')
