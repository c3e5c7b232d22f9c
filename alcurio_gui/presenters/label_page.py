"""What the Label workspace shows, for any kind of question.

The next card comes first. The report on the job follows in the background, and may be interrupted.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.annotations import Annotation, Document, How, Items
from alcurio_gui.labelling.class_learner import ClassLearner
from alcurio_gui.labelling.question import Question, question_kinds
from alcurio_gui.presenters.cards import Card, card_for
from alcurio_gui.presenters.history import History
from alcurio_gui.presenters.session_viewer import settings_of
from alcurio_gui.project.project import Project
from alcurio_gui.sampling.trial import Lane


class Past(NamedTuple):
    """A line of the history."""

    number: int  # from 1
    annotation: Annotation
    is_on_old_sound: bool


@dataclass(frozen=True, eq=False)
class Report:
    """How the job stands. It may lag the page by an answer."""

    question: Question
    history: tuple[Past, ...]  # the newest first
    doubts: tuple[Past, ...]
    progress: Any  # the learner's
    curves: tuple[Lane, ...] = ()  # where the data has true labels: the person's, then simulated


@dataclass(frozen=True, eq=False)
class Page:
    """Everything that the Label workspace shows at one moment."""

    question: Question
    is_started: bool  # or else the question is still being worded
    targets: tuple[str, ...]  # the names that a question of this kind could have
    settings: Document  # the learner's
    card: Card | None  # None when nothing is left to label, or on a problem
    problem: AlcurioError | None
    report: Report | None
    is_blind: bool
    is_reviewing: bool
    is_reported: bool  # whether the report is up to date
    can_undo: bool
    can_redo: bool
    notice: str


class LabelPresenter:
    """Its commands, and `page`, are called with the session's lock held."""

    def __init__(self, project: Project) -> None:
        self._project, self._session = project, project.session
        self._draft: Question | None = None
        self._started: set[str] = set()
        self._report: Report | None = None
        self._history: History | None = None
        self._notice = ""
        self.resume()

    @property
    def question(self) -> Question:
        return self._draft or self._session.question() or self._suggested("classes")

    def resume(self) -> None:
        """Go back to the query. Something may have changed, here or in another workspace."""
        self._picked: Items | None = None
        self._card: Card | None = None
        self._is_reviewing = False
        self._reporting: list[Callable[[], None]] = [self._assess, self._draw_curves]

    def turn_to(self, kind: str, name: str = "") -> None:
        """Go on with a question, or offer a new one to start."""
        is_begun = self._session.question(kind, name=name)
        self._draft = None if is_begun else self._suggested(kind, name)
        if is_begun:
            self._session.turn_to(kind, name)
        self.resume()

    def start(self, question: Question) -> None:
        session, is_new = self._session, question.key not in self._session.questions
        self._project.keep()  # Now, so that the first answer need not wait for it.
        session.define(question)
        if is_new and question.kind == "classes" and session.dataset.truth:
            session.adjust(question, settings_of(self._project.bookmark.setup, is_real=False))
        session.begin_answering()
        self._started.add(question.key)
        self.turn_to(question.kind, question.name)

    def edit(self, question: Question) -> None:
        self._session.define(question)
        self.resume()

    def adjust(self, values: Mapping[str, Any]) -> None:
        self._session.adjust(self.question, values)
        self.resume()

    def reveal(self, revealed: bool) -> None:
        self._session.begin_answering()
        self._session.is_revealed, self._card = revealed, None

    def revisit(self, items: Items) -> None:
        """Put an earlier answer before the person again."""
        self._picked, self._is_reviewing, self._card = items, False, None

    def review(self) -> None:
        """Go through the answers on old sound, and those that the model most doubts."""
        self._picked = next((each.items for each in self._doubted()), None)
        self._is_reviewing, self._card = self._picked is not None, None
        self._notice = "" if self._is_reviewing else "No other answer needs a review."

    def answer(self, items: Items, said: object, note: str = "") -> None:
        self._session.begin_answering()
        self._session.tell(self.question, items, said, note)
        was_reviewing = self._is_reviewing
        self.resume()
        if was_reviewing:
            self.review()

    def annotate(self, annotation: Annotation, note: str) -> None:
        if annotation.note != note:
            self._session.annotate(annotation, note)
            self._notice, self._card, self._reporting = "The note is saved.", None, [self._assess]

    def retire(self, items: Items) -> None:
        self._session.retire(items)
        self._notice = "Retired. Undo brings it back."
        self.resume()

    def undo(self) -> None:
        """Take back the earlier answer that is on show, or else the latest action."""
        earlier = self._picked and self._session.own_answer(self.question, self._picked)
        self._notice = self._session.undo(earlier or None)
        self.resume()

    def redo(self) -> None:
        self._notice = self._session.redo()
        self.resume()

    def report_further(self) -> None:
        """Do the next part of the report. One that fails is not tried again."""
        waiting, self._reporting = self._reporting, []
        try:
            if waiting:
                waiting[0]()
            self._reporting = waiting[1:]
        except BaseException as error:
            self._reporting = [] if isinstance(error, Exception) else waiting
            raise

    def page(self) -> Page:
        session, question, query, problem, settings = self._session, self.question, None, None, {}
        answers = session.answers.get(question.key)
        if answers and any(each.how is not How.DATA for each in answers.final[-1:]):
            self._started.add(question.key)
        if is_started := question.key in self._started:
            try:
                query = self._project.query(question)
            except AlcurioError as error:  # The settings stay in reach, so that it can be mended.
                problem = error
            settings = session.settings(question)
        items = self._picked or (query and query.items)
        if not (items and self._card and self._card.items == items):
            self._card = card_for(session, question, items, not self._picked) if items else None
        notice, self._notice = self._notice, ""
        names = [each.name for each in session.questions.values() if each.kind == question.kind]
        return Page(
            question=question,
            is_started=is_started,
            targets=tuple(dict.fromkeys([*session.dataset.targets, *names, question.name])),
            settings=settings,
            card=self._card,
            problem=problem,
            report=self._report if self._report and self._report.question == question else None,
            is_blind=not session.is_revealed,
            is_reviewing=self._is_reviewing,
            is_reported=not (is_started and self._reporting) or problem is not None,
            can_undo=session.undoable() is not None,
            can_redo=session.redoable() is not None,
            notice=notice,
        )

    def _suggested(self, kind: str, name: str = "") -> Question:
        target = name or (
            self._project.bookmark.setup.preparation.target if kind == "classes" else ""
        )
        return question_kinds()[kind].suggested(self._session.dataset, target)

    def _own(self) -> list[Annotation]:
        session, question = self._session, self.question
        own = (session.own_answer(question, a.items) for a in session.answers[question.key].final)
        return list(filter(None, own))

    def _doubted(self) -> list[Annotation]:
        own = {frozenset(each.items): each for each in self._own()}
        old = [key for key, each in own.items() if self._session.is_on_old_sound(each)]
        doubted = (frozenset(each.items) for each in self._session.learner(self.question).doubts())
        return [own[key] for key in dict.fromkeys([*old, *doubted]) if key in own]

    def _assess(self) -> None:
        session, question = self._session, self.question
        past = {a.id: Past(n, a, session.is_on_old_sound(a)) for n, a in enumerate(self._own(), 1)}
        doubts = tuple(past[each.id] for each in self._doubted())
        curves = self._report.curves if self._report and self._report.question == question else ()
        progress = session.learner(question).progress()
        self._report = Report(question, tuple(reversed(past.values())), doubts, progress, curves)

    def _draw_curves(self) -> None:
        learner, question = self._session.learner(self.question), self.question
        if not (self._report and isinstance(learner, ClassLearner)):
            return
        is_kept_back = learner.answers.final[:1] and learner.answers.final[0].how is not How.DATA
        if is_kept_back and len(np.unique(learner.task.test_truth)) > 1:
            history = self._history = History.of(
                learner, self._session.log(question), self._history
            )
            history.trial.score()
            rivals = dict.fromkeys([learner.setup.policy.strategy.name, "random"])
            lanes = (Lane.of(name, history.simulated(name == "random")) for name in rivals)
            self._report = replace(self._report, curves=(Lane.of("you", history.trial), *lanes))
