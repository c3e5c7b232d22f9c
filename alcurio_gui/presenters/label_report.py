"""The report on a labelling job: its history, the doubted answers, progress, and the team.

It is made in steps between an annotator's commands, and each step may be interrupted.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from alcurio_gui.interrupts import Interrupted, may_stop
from alcurio_gui.labelling.annotations import Annotation, How
from alcurio_gui.labelling.answers import key_of
from alcurio_gui.labelling.class_learner import ClassLearner
from alcurio_gui.labelling.question import Question
from alcurio_gui.labelling.session import Session
from alcurio_gui.presenters.annotator_run import AnnotatorRun
from alcurio_gui.presenters.team_page import TeamReport, team_report
from alcurio_gui.project.measuring import sample_note
from alcurio_gui.sampling.simulation import Lane


class ListedAnswer(NamedTuple):
    """A line of the history, or of the answers to review."""

    number: int  # from 1
    annotation: Annotation
    is_on_old_sound: bool


@dataclass(frozen=True, eq=False)
class Report:
    """How the job stands. It may lag the page by an answer."""

    question: Question
    history: tuple[ListedAnswer, ...]  # the newest first
    doubts: tuple[ListedAnswer, ...]
    progress: Any  # the learner's
    caveat: str  # if that is only about a sample of the folder
    curves: tuple[Lane, ...] = ()  # where the data has true labels: the annotator's, then simulated


class Reporter:
    """Keeps each question's latest report. Its methods need the session's lock."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._reports: dict[str, Report] = {}
        self._teams: dict[str, TeamReport | None] = {}
        self._run: AnnotatorRun | None = None
        self._steps: list[Callable[[Question], None]] = []  # those that are still to do

    @property
    def is_up_to_date(self) -> bool:
        return not self._steps

    def report(self, question: Question) -> Report | None:
        """The latest, unless the question has been edited since."""
        report = self._reports.get(question.key)
        return report if report and report.question == question else None

    def team(self, question: Question) -> TeamReport | None:
        return self._teams.get(question.key)

    def restart(self) -> None:
        """The answers may have changed."""
        self._steps = [self._assess, self._assess_team, self._draw_curves]

    def advance(self, question: Question) -> None:
        """Take the next step. One that is interrupted stays due; an error ends the report."""
        steps, self._steps = self._steps, []
        try:
            for step in steps[:1]:
                step(question)
        except Interrupted:
            self._steps = steps
            raise
        self._steps = steps[1:]

    def doubts(self, question: Question) -> tuple[ListedAnswer, ...]:
        """The annotator's answers on old sound, and then those that the model most doubts."""
        return self._doubts(question, self._history(question))

    def _history(self, question: Question) -> list[ListedAnswer]:
        session = self._session
        history: list[ListedAnswer] = []
        for each in session.answers[question.key].final:
            may_stop()
            if own := session.own_answer(question, each.items):
                history.append(ListedAnswer(len(history) + 1, own, session.is_on_old_sound(own)))
        return history

    def _doubts(self, question: Question, history: list[ListedAnswer]) -> tuple[ListedAnswer, ...]:
        own = {key_of(each.annotation.items): each for each in history}
        old = [key for key, each in own.items() if each.is_on_old_sound]
        doubted = (key_of(each.items) for each in self._session.learner(question).doubts())
        return tuple(own[key] for key in dict.fromkeys([*old, *doubted]) if key in own)

    def _assess(self, question: Question) -> None:
        history, before = self._history(question), self.report(question)
        self._reports[question.key] = Report(
            question,
            tuple(reversed(history)),
            self._doubts(question, history),
            self._session.learner(question).progress(),
            sample_note(self._session.dataset),
            before.curves if before else (),
        )

    def _assess_team(self, question: Question) -> None:
        self._teams[question.key] = team_report(self._session, question)

    def _draw_curves(self, question: Question) -> None:
        """Only for one annotator alone, who labels blind against the data's own classes."""
        session, report = self._session, self.report(question)
        if not report or session.has_colleagues(question):
            return
        learner, final = session.learner(question), session.answers[question.key].final
        if not (isinstance(learner, ClassLearner) and final and final[0].how is not How.DATA):
            return
        if len(np.unique(learner.task.test_truth)) > 1:
            run = self._run = AnnotatorRun.of(learner, session.log(question), self._run)
            run.simulation.score()
            rivals = dict.fromkeys([learner.setup.policy.strategy.name, "random"])
            lanes = (Lane.of(name, run.simulated(name == "random")) for name in rivals)
            self._reports[question.key] = replace(
                report, curves=(Lane.of("you", run.simulation), *lanes)
            )
