"""What the Label workspace shows, for any kind of question.

The next card comes first. The report on the job follows in the background, and may be interrupted.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import interruptible
from alcurio_gui.labelling.annotations import MENDED, Annotation, Document, How, Items, Skip
from alcurio_gui.labelling.guidelines import Guidelines
from alcurio_gui.labelling.kinds.ratings import Ratings
from alcurio_gui.labelling.prepared import bare_task
from alcurio_gui.labelling.question import Query, Question, question_kinds
from alcurio_gui.labelling.scales import check_scale
from alcurio_gui.labelling.together import ask_together, asked_with, next_in_turn, single_questions
from alcurio_gui.phrases import counted
from alcurio_gui.presenters.calls import Call, call_in_session
from alcurio_gui.presenters.cards import Card, card_for
from alcurio_gui.presenters.label_report import Report, Reporter
from alcurio_gui.presenters.session_viewer import settings_of
from alcurio_gui.presenters.team_page import Settling, TeamReport, next_to_settle
from alcurio_gui.project.project import Project


@dataclass(frozen=True, eq=False)
class Page:
    """Everything that the Label workspace shows at one moment."""

    question: Question
    is_started: bool  # or else the question is still being worded
    targets: tuple[str, ...]  # the names that a question of this kind could have
    together: Mapping[str, str]  # by key, the questions on this listen and the answers so far
    others: tuple[Question, ...]  # all that could share the listen, this one included
    guidelines: Guidelines
    is_guided: bool  # whether any question on this listen has guidelines
    settings: Document  # the learner's
    card: Card | None  # None when nothing is left to label, on a problem, and while paused
    call: Call | None  # the recording around the item, if that is a turn
    problem: AlcurioError | None
    report: Report | None
    team: TeamReport | None
    settling: Settling | None
    is_handed_out: bool
    is_blind: bool
    is_reviewing: bool
    is_paused: bool
    has_idle_work: bool  # for the presenter's `use_idle_time`
    can_undo: bool
    can_redo: bool
    notice: str
    status: str  # the line below: how many answers and items there are, and where they are saved


class LabelPresenter:
    """Its commands, and `page`, are called with the session's lock held."""

    def __init__(self, project: Project) -> None:
        self._project, self._session = project, project.session
        self._draft: Question | None = None  # a new question on its start page
        self._started: set[str] = set()
        self._shown: Question | None = None  # the started question that was last on show
        self._out_of_turn: str  # the key of a question of the listen that the annotator picked
        self._reporter = Reporter(project.session)
        self._call: Call | None = None
        self._notice = ""
        self.resume()

    @property
    def question(self) -> Question:
        """The one that commands are about."""
        shown = self._shown and self._session.questions.get(self._shown.key)
        return self._draft or shown or self._session.question() or self._suggested("classes")

    def resume(self) -> None:
        """Go back to the query. Something may have changed, here or in another workspace."""
        self._picked: Items | None = None  # the items on show in place of the query
        self._card: Card | None = None
        self._is_reviewing, self._out_of_turn = False, ""
        self._settling: Settling | None = None
        self._passed: set[Items] = set()  # the disagreements that were left for later
        self._is_paused = self._is_prepared = False
        self._reporter.restart()

    def pause(self) -> None:
        """Choose no query until `resume`, since the annotator has tired of waiting for one."""
        self._is_paused = True

    def turn_to(self, kind: str, name: str = "") -> None:
        """Go on with a question, or offer a new one to start."""
        known = self._session.question(kind, name=name)
        self._draft = None if known else self._suggested(kind, name)
        if known:
            self._session.turn_to(kind, name)
        self.resume()
        self._shown, self._out_of_turn = None, known.key if known else ""

    def stay_with(self, key: str) -> None:
        """Go back to the question that the annotator still saw, if a later page has left it."""
        if key != self.question.key and (question := self._session.questions.get(key)):
            self.resume()
            self._draft, self._shown = None, question

    def start(self, question: Question) -> None:
        """Leave the start page, with the question as it was worded there."""
        session, is_new = self._session, question.key not in self._session.questions
        if isinstance(question, Ratings):
            check_scale(session, question)
        self._project.keep()  # Now, so that the first answer need not wait for it.
        session.define(question)
        if is_new and question.kind == "classes" and session.dataset.truth:
            session.adjust(question, settings_of(self._project.bookmark.setup, is_real=False))
        session.begin_answering()
        self._started.add(question.key)
        self.turn_to(question.kind, question.name)
        self._out_of_turn = ""

    def edit(self, question: Question) -> None:
        self._session.define(question)
        self.resume()

    def guide(self, key: str, guidelines: Guidelines) -> None:
        session = self._session
        self.edit(guidelines.given_to(session.questions[key], session.dataset))

    def ask_together(self, keys: Sequence[str]) -> None:
        """Have these questions share a listen. With none, the one on show is asked alone."""
        questions = [self._session.questions[key] for key in keys] or [self.question]
        ask_together(self._session, questions)
        self._started.update(each.key for each in questions)
        self._shown = None
        self.resume()

    def adjust(self, values: Mapping[str, Any]) -> None:
        self._session.adjust(question := self.question, values)
        self.resume()
        self._out_of_turn = question.key

    def reveal(self, revealed: bool) -> None:
        self._session.begin_answering()
        self._session.is_revealed, self._card = revealed, None

    def revisit(self, items: Items) -> None:
        """Put an earlier answer before the annotator again."""
        self._picked, self._is_reviewing, self._card = items, False, None
        self._settling = None

    def pick(self, id: str) -> None:
        """Put any item before the annotator."""
        self._stay_on((id,))

    def mend(self, how: str, arguments: Sequence[Any]) -> None:
        """Call a method of the project's `turns`, and show the turn that comes of it."""
        id = getattr(self._project.turns, how)(*arguments) or arguments[0]
        self._notice = "Deleted. Undo brings it back." if how == "delete" else ""
        self._stay_on((arguments[0] if how == "split" else id,))

    def _stay_on(self, items: Items | None) -> None:
        """Show some items, unless they are gone."""
        self.resume()
        rows, retired = self._session.dataset.rows, self._session.retired
        are_there = all(id in rows and id not in retired for id in items or ())
        self._picked = items if are_there else None

    def review(self) -> None:
        """Go through the answers on old sound, and those that the model most doubts."""
        doubts = self._reporter.doubts(self.question)
        self._picked, self._settling = doubts[0].annotation.items if doubts else None, None
        self._is_reviewing, self._card = self._picked is not None, None
        self._notice = "" if self._is_reviewing else "No other answer needs a review."

    def settle(self, passed: Collection[Items] = ()) -> None:
        """Put the next disagreement before the annotator, with its votes."""
        self.resume()
        self._settling = next_to_settle(self._session, self.question, passed)
        self._passed, self._picked = set(passed), self._settling.items if self._settling else None
        self._notice = "" if self._settling else "That was the last disagreement."

    def answer(self, items: Items, said: object, note: str = "") -> None:
        """Keep a vote or, while settling, a decision."""
        if self._settling:
            if said is not Skip.UNSURE:
                self._session.settle(self.question, items, said, note)
            self.settle(self._passed | {items} if said is Skip.UNSURE else self._passed)
            return
        self._session.begin_answering()
        self._session.tell(self.question, items, said, note)
        was_reviewing = self._is_reviewing
        self.resume()
        if was_reviewing:
            self.review()

    def annotate(self, annotation: Annotation, note: str) -> None:
        if annotation.note != note:
            self._session.annotate(annotation, note)
            self._notice, self._card = "The note is saved.", None
            self._reporter.restart()

    def retire(self, items: Items) -> None:
        self._session.retire(items)
        self._notice = "Retired. Undo brings it back."
        self.resume()

    def undo(self) -> None:
        """Take back the earlier answer that is on show, or else the latest action."""
        if self._settling:
            notice = self._session.undo()
            self.settle(self._passed)
            self._notice = notice
            return
        earlier = self._picked and self._session.own_answer(self.question, self._picked)
        latest, picked = self._session.undoable(), self._picked or ()
        is_mend = latest and any(e.subject == MENDED and e.part in picked for e in latest.edits)
        self._notice = self._session.undo(None if is_mend else earlier or None)
        self._stay_on(picked if is_mend else None)

    def redo(self) -> None:
        self._notice = self._session.redo()
        self.resume()

    def use_idle_time(self, should_stop: Callable[[], bool]) -> None:
        """Go on with the report or, before the start, prepare the features for any question.

        It is called without the session's lock, and keeps no other thread waiting for that.
        """
        lock, dataset = self._session.lock, self._session.dataset
        if self._shown:
            with lock, interruptible(lambda: should_stop() or lock.is_wanted):
                self._reporter.advance(self._shown)
            return
        self._is_prepared = True
        if not dataset.truth:  # A made-up problem is small, and keeps its test set.
            with interruptible(should_stop):
                _ = bare_task(dataset).space.representation

    def page(self) -> Page:
        session, question, query, problem = self._session, self._current(), None, None
        together = asked_with(session, question)
        if (is_started := self._is_started(question)) and not self._is_paused:
            try:
                question, query = self._next(question, together)
            except AlcurioError as error:  # The settings stay in reach, so that it can be mended.
                problem = error
        items = self._picked or (query.items if query else None)
        is_query = bool(query and query.items == items)
        if not (items and self._card and self._card.items == items and question == self._shown):
            self._card = card_for(session, question, items, is_query) if items else None
            has_call = is_started and not problem and (items or not self._is_paused)
            self._call = call_in_session(session, question, items) if has_call else None
        if self._settling and self._card and self._card.earlier:  # Their own vote is one of many.
            self._card = replace(self._card, earlier=None)
        self._shown = question if is_started else None
        report = self._reporter.report(question)
        is_done = self._reporter.is_up_to_date if is_started else self._is_prepared
        notice, self._notice = self._notice, ""
        names = [each.name for each in session.questions.values() if each.kind == question.kind]
        targets = session.dataset.ratings if question.kind == "ratings" else session.dataset.targets
        return Page(
            question=question,
            is_started=is_started,
            targets=tuple(dict.fromkeys([*targets, *names, question.name])),
            together={q.key: self._said(q, items) for q in together} if together[1:] else {},
            others=tuple(single_questions(session)),
            guidelines=Guidelines.of(question, session.dataset),
            is_guided=any(any(Guidelines.of(each, session.dataset)) for each in together),
            settings=session.settings(question) if is_started else {},
            card=self._card,
            call=self._call,
            problem=problem,
            report=report,
            team=self._reporter.team(question),
            settling=self._settling,
            is_handed_out=bool(session.share.annotator),
            is_blind=not session.is_revealed,
            is_reviewing=self._is_reviewing,
            is_paused=self._is_paused,
            has_idle_work=not (is_done or problem or self._is_paused),
            can_undo=session.undoable() is not None,
            can_redo=session.redoable() is not None,
            notice=notice,
            status=_status(self._project, len(report.history)) if report else "",
        )

    def _current(self) -> Question:
        """The question last worked on, in any workspace. One that Explore only offered is not."""
        latest = self._session.question()
        is_in_use = latest and not (self._draft or self._picked) and self._is_started(latest)
        is_moved = latest and self._shown and latest not in asked_with(self._session, self._shown)
        return latest if latest and is_in_use and is_moved else self.question

    def _is_started(self, question: Question) -> bool:
        """Whether it is past its start page. Once it is, undoing its answers does not go back."""
        answers = self._session.answers.get(question.key)
        if answers and self._session.share.annotator:
            return True
        if answers and any(each.how is not How.DATA for each in answers.final[-1:]):
            self._started.add(question.key)
        return question.key in self._started or len(asked_with(self._session, question)) > 1

    def _next(self, question: Question, together: list[Question]) -> tuple[Question, Query | None]:
        """The query, and the question that is due about it unless the annotator chose another."""
        due, query = next_in_turn(self._session, together, self._project.query) or (question, None)
        return question if self._picked or self._out_of_turn == question.key else due, query

    def _said(self, question: Question, items: Items | None) -> str:
        answer = self._session.own_answer(question, items) if items else None
        return question.words(answer.value) if answer else ""

    def _suggested(self, kind: str, name: str = "") -> Question:
        target = name or (
            self._project.bookmark.setup.preparation.target if kind == "classes" else ""
        )
        return question_kinds()[kind].suggested(self._session.dataset, target)


def _status(project: Project, answers: int) -> str:
    session, path = project.session, project.file.path
    by = f" by {session.annotator}" if session.is_named else ""
    items = len(session.dataset) - len(session.share.withheld)
    parts = [f"{counted(answers, 'answer')}{by}", counted(items, "item")]
    if path and project.is_named:
        parts.append(f"saved in {path}")
    elif path:
        parts.append(f"saved as “{path.stem}”, under File ▸ Recent projects. Ctrl+S names it")
    return "  ·  ".join(parts)
