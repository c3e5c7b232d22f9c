"""A labelling project, for scripts and for the window alike."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from alcurio_gui.arrays import Columns
from alcurio_gui.data.combining import take
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.likeness import unlike
from alcurio_gui.data.task import OTHER
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress, unwatched
from alcurio_gui.labelling import together
from alcurio_gui.labelling.annotations import Skip
from alcurio_gui.labelling.guidelines import Guidelines
from alcurio_gui.labelling.kinds.classes import Classes
from alcurio_gui.labelling.kinds.pairs import PairLearner
from alcurio_gui.labelling.question import Query, Question, question_kinds
from alcurio_gui.labelling.rating_learner import RatingLearner
from alcurio_gui.labelling.scales import begin_scale
from alcurio_gui.labelling.session import Session
from alcurio_gui.phrases import counted, listing
from alcurio_gui.project import bookmarks
from alcurio_gui.project.answered import Answered
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.project.collection import Collection
from alcurio_gui.project.feature_sets import BUILTIN, awaited, completed, measured_like
from alcurio_gui.project.project_file import ProjectFile
from alcurio_gui.project.recent import unnamed_folder, unnamed_path
from alcurio_gui.project.teamwork import Teamwork
from alcurio_gui.project.turns import Turns
from alcurio_gui.readers.source import Source
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.speech.audio import Clip
from alcurio_gui.speech.sets import FEATURE_SETS

if TYPE_CHECKING:
    import polars as pl

    from alcurio_gui.project.imports import Imported


class Item(NamedTuple):
    """An item to answer for."""

    id: str
    clip: Clip | None


class Project(Teamwork):
    """Items, their features and everyone's answers, in one file. Use it in a `with` block.

    Whatever the user should know is added to `notices` and passed to `on_notice`, which logs it.
    """

    def __init__(self, file: ProjectFile, annotator: str = "") -> None:
        self.file = file
        self.notices: list[str] = []
        self.on_notice: Callable[[str], None] = logging.getLogger("alcurio_gui").warning
        self.session = Session(file, annotator, self.notify)
        self.items = Collection(file, self.session.lock, self._reload)
        self.turns = Turns(self.items, self.session, self.keep, self.notify)
        self.bookmark = Bookmark()  # the window's set-ups and view
        self._has_unread_bookmark = False
        self._target = ""  # the only one that may be exported, if it was opened at one
        self._is_alone = False  # whether the script has named the one question to ask
        self._answered: tuple[object, Answered] | None = None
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

    @classmethod
    def create(
        cls,
        path: str | Path | None,
        data: Dataset,
        classes: Sequence[str] = (),
        annotator: str = "",
        blind: bool | None = None,
        **settings: Any,
    ) -> Self:
        """A new file; an existing one is never replaced. `settings` are those of `adjust`.

        With None for a path, it lives in memory alone, until any `save_as`.
        The data's own labels are used as answers, unless `blind` or every item has one.
        Beside the encoder's features, the built-in ones are measured if the recordings are there.
        """
        project = cls.unsaved(completed(data), annotator=annotator)
        question = Classes.suggested(data, settings.pop("target", ""))
        if classes:
            question = Classes(question.name).renamed([("", name) for name in classes])
        if blind is not None:
            question = question.with_blind(blind)
        project.session.adjust(project.session.define(question), settings)
        if path is None:
            project.file.before_answer = lambda: None
        else:
            project.save_as(path)
        return project

    @classmethod
    def open(
        cls,
        path: str | Path,
        target: str = "",
        read_only: bool = False,
        annotator: str = "",
        progress: Progress = unwatched,
    ) -> Self:
        """Go on where it was left, by default with the target that was last worked on."""
        project = cls(ProjectFile.open(Path(path).expanduser(), read_only), annotator)
        try:
            project.items.assemble()
            project._read_bookmark()
            if project.bookmark.is_in_rank and not project.tables:  # Nothing was being hidden.
                project.session.is_answering = False
            project._go_on_with(target)
            project.notify(*project.items.lost_features(), *project.items.refresh(progress))
        except BaseException:
            project.close()
            raise
        return project

    def __repr__(self) -> str:
        answered = (
            f"{question.name}: {counted(len(self.session.answers[key].final), 'answer')}"
            for key, question in self.session.questions.items()
        )
        place = self.file.path or "A project in memory"
        return "\n".join([f"{place}, with {counted(len(self.dataset), 'item')}", *answered])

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
    def classes(self) -> tuple[str, ...]:
        return tuple(self._classes().classes.values())

    @property
    def labels(self) -> dict[str, str]:
        """The class of each item that has one, by id."""
        question = self._classes()
        answers = self.session.answers.get(question.key)
        said = (each for each in (answers.final if answers else ()) if not each.is_skip)
        return {each.items[0]: question.words(each.value) for each in said}

    @property
    def scores(self) -> dict[str, tuple[float, float]]:
        """Each item's score from ratings and pairs with its deviation, by id and highest first."""
        if not (question := self.session.question("pairs", "ratings")):
            return {}
        learner = self.session.learner(question)
        assert isinstance(learner, PairLearner | RatingLearner)
        mean, deviation = learner.scores()
        rows = np.argsort(-mean, kind="stable")[: np.isfinite(mean).sum()]
        return {self.dataset.ids[row]: (float(mean[row]), float(deviation[row])) for row in rows}

    @property
    def to_review(self) -> list[str]:
        """The items whose sound has changed since they were answered."""
        said = (each for answers in self.session.answers.values() for each in answers.final)
        changed = (each for each in said if self.session.is_on_old_sound(each))
        return list(dict.fromkeys(id for each in changed for id in each.items))

    def ask(self) -> Item | None:
        """The item to answer for next, the same until it is answered. None when none is left."""
        due = together.next_in_turn(self.session, self._asked(), self.query)
        return due and self._item(due[1].items[0])

    def asking(self, id: str) -> str:
        """The name of the question that `tell` would answer for an item."""
        return together.due_for(self.session, self._asked(), str(id)).name

    def tell(self, id: str, label: object, note: str = "", who: str = "") -> None:
        """Answer for any item, or answer again. The answer is on disk when this returns.

        A dict answers several questions by name. Otherwise those on one listen come in turn.
        """
        for question, said in together.addressed(self.session, self._asked(), str(id), label):
            self.session.tell(question, (str(id),), said, note, who)

    def skip(self, id: str, unusable: bool = False, note: str = "") -> None:
        """Pass over an item, as unsure or as unusable. It is not asked again."""
        self.tell(id, Skip.UNUSABLE if unusable else Skip.UNSURE, note)

    def rate(
        self,
        dimension: str,
        scale: Sequence[int] | None = None,
        ends: Sequence[str] | None = None,
        blind: bool | None = None,
    ) -> None:
        """Have `ask` and `tell` be about ratings, on a scale such as (1, 7) with named `ends`.

        The data's own ratings are used as answers, unless `blind` or every item has one.
        """
        begin_scale(self.session, dimension, scale, ends, blind)
        self._target, self._is_alone = "", True

    def together(self, *names: str) -> None:
        """Ask some classes and ratings of each item, on one listen. One name is asked alone."""
        together.ask_together(self.session, together.all_named(self.session, names))
        self._target, self._is_alone = "", False

    def guide(self, name: str, text: str, examples: Mapping[str, object] | None = None) -> None:
        """Give a question its guidelines, and example clips: their ids, each with a caption."""
        question = together.named(self.session, name, list(self.session.questions.values()))
        captions = {str(id): str(caption) for id, caption in (examples or {}).items()}
        self.session.define(Guidelines(text, captions).given_to(question, self.dataset))

    def answered(self) -> Answered:
        """The items with the answers as their labels and ratings. The same until those change."""
        state = self.dataset, len(self.file.actions), self.file.path
        if not (self._answered and self._answered[0] == state):
            with self.session.lock:
                self._answered = state, Answered.of(self.session, self.file.path)
        return self._answered[1]

    def compare(self, dimension: str, strategy: str = "") -> None:
        """Ask for pairs on a dimension, chosen at `random`, by `uncertainty` or `information`."""
        question, self._target = self.session.turn_to("pairs", dimension), ""
        if strategy:
            self.session.adjust(question, {"strategy": strategy})

    def ask_pair(self) -> tuple[Item, ...] | None:
        """A and B, the same until they are answered. None when no pair is left."""
        query = self.query(self.session.turn_to("pairs"))
        return query and tuple(map(self._item, query.items))

    def tell_pair(self, a: str, b: str, answer: str, note: str = "", who: str = "") -> None:
        """Say which of any two items has more: `A`, `B`, `same`, `unsure` or `A is unusable`."""
        self.session.tell(self.session.turn_to("pairs"), (str(a), str(b)), answer, note, who)

    def query(self, question: Question) -> Query | None:
        """The session's query, once the file and the items' sound are known to be as they were."""
        self.file.check()
        query = self.session.ask(question)
        if query and any(map(self.items.has_changed, query.items)):
            self.refresh()
        return query

    def undo(self) -> str:
        """Take back the latest answer, import or edit, and say what that was."""
        return self.session.undo()

    def redo(self) -> str:
        return self.session.redo()

    def add_class(self, name: str) -> None:
        if name.strip().casefold() in map(str.casefold, self.classes):
            raise AlcurioError(f'There is a class "{name}" already. Name each differently.')
        self._edit_classes({}, name)

    def rename_class(self, old: str, new: str) -> None:
        """A class that is given another's name is merged into it."""
        self.merge_classes([old], new)

    def merge_classes(self, classes: Iterable[str], into: str) -> None:
        """Make one class of several, under a new name or that of any class."""
        self._edit_classes(dict.fromkeys(classes, into))

    def delete_class(self, name: str) -> None:
        """Its items are asked again. `undo` brings the class back with its answers."""
        self._edit_classes({name: ""})

    def adjust(self, **settings: Any) -> None:
        """Change `find`, `audit`, `budget`, the strategy or the model, from the next item on."""
        self.session.adjust(self._question(), settings)

    def progress(self) -> Any:
        return self.session.learner(self._question()).progress()

    def add(self, data: Dataset, progress: Progress = unwatched, later: Sequence[str] = ()) -> int:
        """Add the items that the project lacks, and return how many those were.

        They are measured with every feature set in use, but for those in `later`.
        """
        before = self.dataset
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

    def import_labels(self, table: str | Path, **options: Any) -> "Imported":
        """Take over a table's answers. `options` are those of `load`, such as `encoding`."""
        from alcurio_gui.project.imports import import_answers

        source = Source.from_settings({**options, "data": str(table)}, "import_labels")
        imported, notes = import_answers(self.session, self._question(), source)
        tables = [*self.file.documents.get("imported", ()), str(source.path.resolve())]
        self.file.save(documents={"imported": tables})
        self.notify(*notes, *[str(imported)] if imported.unmatched or imported.differing else ())
        return imported

    def table(
        self, table: str = "", new: Dataset | None = None, per_recording: bool = False, **rule: Any
    ) -> "pl.DataFrame":
        """The answers and predictions as a data frame; or, given `new` data, those for that.

        `table` is `labels`, `ratings`, `scores`, `pairs` or `all`. By default it follows the latest
        answer, and is `all` if that shared its listen.
        `rule` may name a class to `flag`, with a `threshold` or a number for the `top`.
        """
        from alcurio_gui.project.tables import as_frame

        columns, notes = self._columns(table, new, per_recording, rule)
        self.notify(*notes)
        return as_frame(columns)

    def export(
        self,
        path: str | Path,
        new: Dataset | None = None,
        per_recording: bool = False,
        table: str = "",
        format: str = "",
        **rule: Any,
    ) -> None:
        """Write what `table` gives.

        With the `format` textgrid, eaf, audacity or audformat, `path` is a folder for such files.
        """
        from alcurio_gui.project.annotation_files import write_annotations
        from alcurio_gui.project.exports import write_export
        from alcurio_gui.project.record import record

        columns, notes = self._columns(table, new, per_recording, rule)
        imported = map(Path, self.file.documents.get("imported", ()))
        path, written = Path(path).expanduser(), new or self.dataset
        if format:
            inputs = [*imported, *self.dataset.inputs, *written.inputs]
            write_annotations(path, format, columns, written, inputs)
        else:
            about = record(self.session, self.items.in_use, new)
            write_export(path, columns, imported, self.dataset, written, about=about)
        self.notify(*notes)

    @property
    def tables(self) -> dict[str, str]:
        """Those that `export` has answers for, each described."""
        questions = (self.session.question(kind, name=self._target) for kind in question_kinds())
        answered = (q for q in questions if q and self.session.answers[q.key].final)
        own = {name: about for question in answered for name, about in question.tables.items()}
        return ({} if self._target else together.joint_table(self.session)) | own

    def source_for(self, new: Path) -> Source:
        """How to read more data so that it is cut as the project's was.

        It names the quickest of the feature sets in use. `add` and `export` measure the others.
        """
        origin = Source().taking(self.dataset.origin)
        if not (self.dataset.audio and new.resolve() == self.dataset.audio.folder):
            kept = "channel", "unit", "speakers", "corpus"
            origin = Source(**{name: getattr(origin, name) for name in kept})
        measured = [name for name in self.items.in_use if name in FEATURE_SETS]
        return origin.but(data=str(new), set=min(measured, key=BUILTIN.__ne__, default=BUILTIN))

    def keep_bookmark(self, bookmark: Bookmark) -> None:
        """One that could not be read stays in the file until the user has made another set-up."""
        if not (self._has_unread_bookmark and bookmark.setup == self.bookmark.setup):
            self.file.save(documents={"bookmark": bookmarks.to_document(bookmark)})
            self._has_unread_bookmark = False
        self.bookmark = bookmark

    @property
    def is_named(self) -> bool:
        """Whether the user chose where it is."""
        return self.file.path is not None and self.file.path.parent != unnamed_folder()

    def keep(self) -> None:
        """Make sure that it is on disk, under a name of its own if the user has chosen none."""
        if not self.file.path:
            self.save_as(unnamed_path(self.dataset.name))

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
            self.bookmark = bookmarks.from_document(self.file.documents["bookmark"])
        except (AlcurioError, LookupError, TypeError, AttributeError) as error:
            self._has_unread_bookmark = True
            self.notify(f"Explore starts afresh, since its set-up cannot be read: {error}")

    def _go_on_with(self, target: str) -> None:
        if target and not self.session.question(name=target):
            there = listing(dict.fromkeys(each.name for each in self.session.questions.values()))
            raise AlcurioError(f'No answers are about "{target}". They are about: {there}.')
        for kind in question_kinds():
            if target and self.session.question(kind, name=target):
                self.session.turn_to(kind, target)
        self._target, self._is_alone = target, bool(target)

    def _question(self) -> Question:
        """The one that `ask` and `tell` are about: the latest that is asked of single items."""
        kinds = (name for name, kind in question_kinds().items() if len(kind.item_columns) == 1)
        return self.session.question(*kinds) or self.session.turn_to("classes")

    def _asked(self) -> list[Question]:
        question = self._question()
        return [question] if self._is_alone else together.asked_with(self.session, question)

    def _classes(self) -> Classes:
        question = self.session.question("classes") or Classes.suggested(self.dataset)
        assert isinstance(question, Classes)
        return question

    def _edit_classes(self, changes: dict[str, str], *more: str) -> None:
        question = self._classes()
        new = {question.read(old): name for old, name in changes.items()}
        names = [(old, new.get(key, old)) for key, old in question.classes.items()]
        self.session.define(question.renamed([*names, *(("", name) for name in more)]))

    def _columns(
        self, table: str, new: Dataset | None, per_recording: bool, rule: Mapping[str, Any]
    ) -> tuple[Columns, list[str]]:
        """A table's columns, and what the user should know of them."""
        from alcurio_gui.project.exports import export_columns
        from alcurio_gui.project.joint_export import joint_columns

        options = {**rule, "per_recording": True} if per_recording else rule
        new = new and measured_like(self.dataset, new)
        is_joint = not (table or self._target) and together.is_joint(self.session)
        if is_joint or table == together.ALL:
            columns, notes = joint_columns(self.session, new, options)
        else:
            usual = "labels" if rule else next(iter(self._question().tables)) if options else ""
            question, table = self._table(table or usual)
            columns, notes = export_columns(self.session, question, table, new, options)
        more = [*new.notes, *unlike(self.dataset, new)] if new else awaited(self.dataset)
        return columns, [*notes, *more]

    def _table(self, table: str) -> tuple[Question, str]:
        kinds = {name: kind.kind for kind in question_kinds().values() for name in kind.tables}
        if table and table not in kinds:
            raise AlcurioError(f'The tables are {listing([*kinds, together.ALL])}, not "{table}".')
        answered = {kinds[name] for name in self.tables if name != together.ALL}
        question = self.session.question(*[kinds[table]] if table else answered, name=self._target)
        if not question and (self._target or table not in ("", "labels")):
            about = f' about "{self._target}"' if self._target else ""
            raise AlcurioError(f"The project has no {kinds[table]}{about}.")
        question = question or self._question()
        return question, table or next(iter(question.tables))

    def _item(self, id: str) -> Item:
        audio, row = self.dataset.audio, self.dataset.rows[id]
        return Item(id, audio.clip(row) if audio and audio.files[row] else None)
