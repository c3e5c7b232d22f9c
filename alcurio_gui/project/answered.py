"""A project's items with its own answers as labels and ratings, to be studied like any data."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.data.combining import take
from alcurio_gui.data.dataset import UNLABELLED, Dataset, Labels, Rating, Votes
from alcurio_gui.labelling.annotations import Annotation, How
from alcurio_gui.labelling.kinds.classes import Classes
from alcurio_gui.labelling.kinds.pairs import PairLearner
from alcurio_gui.labelling.kinds.ratings import Ratings
from alcurio_gui.labelling.question import Question
from alcurio_gui.labelling.rating_learner import PAIR_SIGNS, RatingLearner
from alcurio_gui.labelling.session import Session
from alcurio_gui.ranking.preference import Scores
from alcurio_gui.readers.source import Source
from alcurio_gui.sampling.setup import Setup

_OWN = "answers"  # in a data set's origin: the file that holds each target of a project's own
_FIRST_TO_NAME = ("ratings", "classes", "pairs")  # of questions that share a name


@dataclass(frozen=True, eq=False)
class Answered:
    """`dataset` holds only what people said, and never what a model predicts.

    A target is named after its question. Where the data has one of that name which was kept back,
    that one stays, and the project's is called `NAME (answers)`. Retired items are left out.
    """

    session: Session
    dataset: Dataset
    questions: Mapping[str, Question]  # by the name of their target

    @classmethod
    def of(cls, session: Session, path: Path | None = None) -> "Answered":
        """`path` is the project's file, which the data set notes for `source_of`."""
        data = session.dataset
        questions: dict[str, Question] = {}
        labels, ratings = dict(data.labels), dict(data.ratings)
        for question in _answered_questions(session):
            name = _target_name(question, data, questions)
            questions[name] = question
            if isinstance(question, Classes):
                labels[name] = _labels(session, question)
            elif isinstance(question, Ratings):
                ratings[name] = _ratings(session, question)
            else:
                ratings[name] = _wins(session, question)
        if questions:
            origin = {**data.origin, _OWN: dict.fromkeys(questions, str(path)) if path else {}}
            data = replace(data, labels=labels, ratings=ratings, origin=origin)
        if session.retired:
            data = take(data, np.flatnonzero([id not in session.retired for id in data.ids]))
        return cls(session, data, questions)

    def target(self, name: str = "", rated: bool = False) -> str:
        """The target that a user means by a name: the project's own before the data's.

        With no name it is that of the question last worked on; if `rated`, of ratings or pairs.
        """
        own = {q.key: t for t, q in self.questions.items() if not rated or q.kind != "classes"}
        latest = self.session.question(*{key.partition(":")[0] for key in own}, name=name)
        fitting = (
            t for t in own.values() if name.casefold() in ("", self.questions[t].name.casefold())
        )
        return own[latest.key] if latest and latest.key in own and not name else next(fitting, name)

    def order(self, target: str) -> Scores | None:
        """The project's score for each item of `dataset`, if the target is its ratings or pairs.

        There is none once the project has lost that question or one of those items.
        """
        if not (target in self.questions and self.dataset.feature_names):
            return None
        with self.session.lock:
            question = self.session.questions.get(self.questions[target].key)
            learner = question and self.session.learner(question)
            if not isinstance(learner, RatingLearner | PairLearner):
                return None
            rows = [learner.dataset.rows.get(id, -1) for id in self.dataset.ids]
            if -1 in rows:
                return None
            return Scores(*(values[rows] for values in learner.scores()))


def source_of(dataset: Dataset, target: str, source: Source) -> Source:
    """What a command must read to find a target: the project if it is its own, or else `source`."""
    path = dataset.origin.get(_OWN, {}).get(target or next(iter(dataset.targets), ""))
    return Source(path) if path else source


def sourced(setup: Setup, dataset: Dataset) -> Setup:
    """The set-up as a command must be given it."""
    return setup.but(source=source_of(dataset, setup.preparation.target, setup.source))


def _answered_questions(session: Session) -> list[Question]:
    """Those that someone has answered. A made-up problem's classes need no second opinion."""
    questions = (
        question
        for question in session.questions.values()
        if not (session.dataset.truth and isinstance(question, Classes))
        and any(each.how is not How.DATA for each in _final(session, question))
    )
    return sorted(questions, key=lambda question: _FIRST_TO_NAME.index(question.kind))


def _target_name(question: Question, data: Dataset, own: Mapping[str, Question]) -> str:
    theirs = {name.casefold(): name for name in data.targets}.get(question.name.casefold())
    if any(each.name.casefold() == question.name.casefold() for each in own.values()):
        return f"{question.name} ({question.kind})"
    if not theirs:
        return question.name
    is_included = any(True for _ in question.given(data))
    return theirs if is_included else f"{question.name} (answers)"


def _usable(session: Session, annotations: Iterable[Annotation]) -> list[Annotation]:
    """An item without features still has its answers, but an unusable one has none."""
    unusable = {
        id
        for key, answers in session.answers.items()
        for each in answers.final
        for id in session.questions[key].unusable(each)
    }
    return [each for each in annotations if not each.is_skip and unusable.isdisjoint(each.items)]


def _final(session: Session, question: Question) -> list[Annotation]:
    return _usable(session, session.answers[question.key].final)


def _votes(session: Session, question: Question) -> list[Annotation]:
    votes = session.answers[question.key].votes.values()
    return _usable(session, (vote for each in votes for vote in each.values()))


def _labels(session: Session, question: Classes) -> Labels:
    """Only the classes that were given, since a simulation needs an item of each."""
    final, data = _final(session, question), session.dataset
    given = {each.value for each in final}
    keys = {key: code for code, key in enumerate(k for k in question.classes if k in given)}
    codes = np.full(len(data), UNLABELLED)
    codes[[data.rows[each.items[0]] for each in final]] = [keys[each.value] for each in final]
    return Labels(tuple(question.classes[key] for key in keys), codes)


def _ratings(session: Session, question: Ratings) -> Rating:
    """The final ratings, with the single votes: the annotators', or else the data's own."""
    data, final = session.dataset, _final(session, question)
    values = np.full(len(data), np.nan)
    values[[data.rows[each.items[0]] for each in final]] = [each.value for each in final]
    theirs = getattr(question.in_data(data), "votes", None)
    votes, from_data = [], set()
    for each in _votes(session, question):
        if each.how is How.DATA and theirs:
            from_data.add(data.rows[each.items[0]])
        else:
            votes.append(
                (data.rows[each.items[0]], each.annotator or "the data", float(each.value))
            )
    if theirs:
        singles = zip(theirs.items.tolist(), theirs.raters, theirs.values, strict=True)
        votes += [vote for vote in singles if vote[0] in from_data]
    return Rating(values, question.scale, votes=_table(votes))


def _wins(session: Session, question: Question) -> Rating:
    """From −1, for an item that was the lower in all its pairs, to 1 for one that never was.

    The model's scores would not do: they follow from the features, which a study then learns from.
    """
    rows, outcomes = session.dataset.rows, defaultdict(list)
    for each in _votes(session, question):
        for id, side in zip(each.items, (1, -1), strict=True):
            if each.value in PAIR_SIGNS:
                outcomes[rows[id], each.annotator].append(side * PAIR_SIGNS[each.value])
    votes = _table([(*key, sum(signs) / len(signs)) for key, signs in outcomes.items()])
    return Rating(_means(votes, len(rows)), (-1.0, 1.0), centre=0.0, votes=votes)


def _table(votes: list[tuple[int, str, float]]) -> Votes:
    items, raters, values = np.array(votes, object).reshape(-1, 3).T
    return Votes(items.astype(np.intp), raters, values.astype(float))


def _means(votes: Votes, items: int) -> Floats:
    counts = np.bincount(votes.items, minlength=items)
    return np.bincount(votes.items, votes.values, items) / np.where(counts, counts, np.nan)
