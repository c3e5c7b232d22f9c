"""A labelling project, for scripts and for the window alike."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from alcurio_gui.arrays import Columns
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.likeness import unlike
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress, unwatched
from alcurio_gui.labelling import together
from alcurio_gui.labelling.kinds.classes import Classes
from alcurio_gui.labelling.question import Question, question_kinds
from alcurio_gui.phrases import counted, listing
from alcurio_gui.project.answered import Answered
from alcurio_gui.project.asking import Asking
from alcurio_gui.project.feature_sets import encoder_note
from alcurio_gui.project.measuring import measured_like, with_sets
from alcurio_gui.project.project_file import ProjectFile
from alcurio_gui.project.teamwork import Teamwork
from alcurio_gui.readers.loading import load
from alcurio_gui.readers.source import Source

if TYPE_CHECKING:
    import polars as pl

    from alcurio_gui.project.imports import Imported


class Project(Asking, Teamwork):
    """Items, their features and everyone's answers, in one file. Use it in a `with` block.

    Here are opening, importing and exporting. `Asking` has the questions and answers, `Teamwork`
    the annotators, and `StoredProject` the file and the items.
    """

    _answered: tuple[object, Answered] | None = None  # the latest, with what it was made from

    @classmethod
    def create(
        cls,
        path: str | Path | None,
        data: Any,
        classes: Sequence[str] = (),
        annotator: str = "",
        blind: bool | None = None,
        **settings: Any,
    ) -> Self:
        """A new file; an existing one is never replaced. `settings` are those of `adjust`.

        `data` is a data set, or what `load` makes one from, such as an array or a frame.
        With None for a path, it lives in memory alone, until any `save_as`.
        The data's own labels are used as answers, unless `blind` or every item has one.
        Beside the encoder's features, the built-in ones are measured if the recordings are there.
        """
        data = data if isinstance(data, Dataset) else load(data)
        project = cls.unsaved(with_sets(data), annotator=annotator)
        question = Classes.suggested(data, settings.pop("target", ""))
        if classes:
            question = Classes(question.name).renamed([("", name) for name in classes])
        if blind is not None:
            question = question.with_blind(blind)
        project.session.define(question)
        if settings:  # Trying them prepares the model, which otherwise waits until it is needed.
            project.session.adjust(question, settings)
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
        keep_sample: bool = False,
    ) -> Self:
        """Go on where it was left, by default with the target that was last worked on.

        If it has only a sample of its folder, the rest is measured now, unless `keep_sample`.
        """
        project = cls(ProjectFile.open(Path(path).expanduser(), read_only), annotator)
        try:
            project.items.assemble()
            project._read_bookmark()
            if project.bookmark.is_in_rank and not project.tables:  # Nothing was being hidden.
                project.session.is_answering = False
            project._go_on_with(target)
            project.notify(*project.items.lost_features(), *project.items.refresh(progress))
            if not keep_sample:
                project._measure_rest_if_possible(progress)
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

    def answered(self) -> Answered:
        """The items with the answers as their labels and ratings. The same until those change."""
        session = self.session
        with session.ledger_lock:
            state = session.dataset, len(session.ledger.history), self.file.path
            if not (self._answered and self._answered[0] == state):
                self._answered = state, Answered.of(session, self.file.path)
            return self._answered[1]

    def import_labels(self, table: str | Path, **options: Any) -> "Imported":
        """Take over a table's answers. `options` are those of `load`, such as `encoding`."""
        from alcurio_gui.project.imports import import_answers

        source = Source.from_settings({**options, "data": str(table)}, "import_labels")
        self.measure_rest()
        with self.session.lock:
            imported, notes = import_answers(self.session, self._question(), source)
            tables = [*self.file.documents.get("imported", ()), str(source.path.resolve())]
            self.file.save(documents={"imported": tables})
        self.notify(*notes)
        if imported.unmatched or imported.differing:
            self.notify(str(imported))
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

        self._measure_rest_if_possible(unwatched)
        new = new and measured_like(self.dataset, new)
        columns, notes, _ = self._columns(table, new, per_recording, rule)
        self.notify(*notes)
        return as_frame(columns)

    def export(
        self,
        path: str | Path,
        new: Dataset | None = None,
        per_recording: bool = False,
        table: str = "",
        format: str = "",
        progress: Progress = unwatched,
        **rule: Any,
    ) -> None:
        """Write what `table` gives.

        With the `format` textgrid, eaf, audacity or audformat, `path` is a folder for such files.
        """
        from alcurio_gui.project.annotation_files import write_annotations
        from alcurio_gui.project.export_summary import export_summary
        from alcurio_gui.project.exports import write_export

        self._measure_rest_if_possible(progress)
        new = new and measured_like(self.dataset, new, progress)
        with self.session.lock:
            columns, notes, question = self._columns(table, new, per_recording, rule, bool(format))
            about = [] if format else export_summary(self.session, self.items.in_use, new, question)
        imported = map(Path, self.file.documents.get("imported", ()))
        path, written = Path(path).expanduser(), new or self.dataset
        if format:
            inputs = [*imported, *self.dataset.inputs, *written.inputs]
            write_annotations(path, format, columns, written, inputs)
        else:
            write_export(path, columns, imported, self.dataset, written, about=about)
        self.notify(*notes)

    @property
    def tables(self) -> dict[str, str]:
        """Those that `export` has answers for, each described."""
        questions = (self.session.question(kind, name=self._target) for kind in question_kinds())
        answered = (q for q in questions if q and self.session.answers[q.key].final)
        own = {name: about for question in answered for name, about in question.tables.items()}
        return ({} if self._target else together.joint_table(self.session)) | own

    def _columns(
        self,
        table: str,
        new: Dataset | None,
        per_recording: bool,
        rule: Mapping[str, Any],
        as_tiers: bool = False,
    ) -> tuple[Columns, list[str], Question | None]:
        """A table's columns, what the user should know of them, and its question if it has one."""
        from alcurio_gui.project.exports import export_columns
        from alcurio_gui.project.joint_export import first_columns, joint_columns

        options = {**rule, "per_recording": True} if per_recording else rule
        is_joint = not (table or self._target) and together.is_joint(self.session)
        question = None
        if is_joint or table == together.ALL:
            of_all = first_columns if as_tiers else joint_columns
            columns, notes = of_all(self.session, new, options)
        else:
            if options and not table:  # A rule needs classes, and `per_recording` single items.
                table = "labels" if rule else next(iter(self._question().tables))
            question, table = self._table(table)
            columns, notes = export_columns(self.session, question, table, new, options)
        more = [*new.notes, *unlike(self.dataset, new)] if new else encoder_note(self.dataset)
        return columns, [*notes, *more], question

    def _table(self, table: str) -> tuple[Question, str]:
        """The question that has a table, and the table's name. By default the latest answered."""
        kinds = {name: kind.kind for kind in question_kinds().values() for name in kind.tables}
        if table and table not in kinds:
            raise AlcurioError(f'The tables are {listing([*kinds, together.ALL])}, not "{table}".')
        answered = {kinds[name] for name in self.tables if name != together.ALL}
        question = self.session.question(
            *([kinds[table]] if table else answered), name=self._target
        )
        if not question and (self._target or table not in ("", "labels")):
            about = f' about "{self._target}"' if self._target else ""
            raise AlcurioError(f"The project has no {kinds[table]}{about}.")
        question = question or self._question()
        return question, table or next(iter(question.tables))
