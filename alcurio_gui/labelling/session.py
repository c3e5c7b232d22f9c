"""One annotator at work. Label, Explore and scripts all ask, tell and undo through a session."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Protocol

import numpy as np

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.annotations import (
    MENDED,
    RETIRED,
    Action,
    Annotation,
    Document,
    Edit,
    How,
    Items,
    Skip,
    in_force,
    new_id,
    now,
)
from alcurio_gui.labelling.question import ActiveLearner, Answers, Query, Question, question_kinds
from alcurio_gui.phrases import counted

_PUT = (How.ASKED, How.AUDITED)  # the queries that wait for an answer


class Store(Protocol):
    """Where a session's work is kept. Each mapping is by id or name."""

    actions: dict[str, Action]
    documents: dict[str, Any]
    log: dict[str, Document]

    def save(self, **new: Mapping[str, Any]) -> None:
        """Keep some new entries of those mappings for good, or none of them and raise."""


class Session:
    """A thread holds `lock` while it uses a session or its learners."""

    def __init__(self, store: Store, annotator: str, notify: Callable[[str], None]) -> None:
        """Call `reload` before anything else. `notify` tells the annotator something."""
        self.annotator, self.lock = annotator, threading.RLock()
        self.is_answering = bool(store.actions)
        self.is_revealed = False
        self.on_mend: Callable[[], None] = self._replay  # to `reload` with the turns in force
        self._store, self._notify = store, notify
        self._learners: dict[str, ActiveLearner] = {}

    def reload(self, dataset: Dataset, sounds: Callable[[str], Sequence[str]]) -> None:
        """Take in the items and all that the store holds.

        `sounds` gives the fingerprints of an item's first sound and of its present one.
        """
        self.dataset, self._sounds = dataset, sounds
        gaps = np.flatnonzero(np.isnan(dataset.features[:, :1]).any(axis=1))
        self._featureless = set(dataset.ids[gaps[np.isnan(dataset.features[gaps]).all(axis=1)]])
        self._last_id = max([*self._store.actions, *self._store.log], default="")
        self._logs: dict[str, list[Query]] = defaultdict(list)
        for _, entry in sorted(self._store.log.items()):
            with suppress(KeyError, TypeError, ValueError):  # Nothing depends on the log.
                items, how, weight, why = entry["query"]
                if entry["annotator"] in ("", self.annotator):
                    self._logs[entry["question"]].append(Query(tuple(items), How(how), weight, why))
        self._replay()

    @property
    def is_blind(self) -> bool:
        """Whether ids, true labels and the model's opinions must stay out of sight."""
        return self.is_answering and not self.is_revealed

    def begin_answering(self) -> None:
        if not self.is_answering:
            self.is_answering, self.is_revealed = True, False

    def question(self, *kinds: str, name: str = "") -> Question | None:
        """The question last worked on, or the last of some kinds or of some name."""
        recent = [*self.questions, *self._store.documents.get("recent", ())]
        found = (self.questions[key] for key in reversed(recent) if key in self.questions)
        fitting = (q for q in found if q.kind in (kinds or [q.kind]))
        return next(
            (q for q in fitting if name.strip().casefold() in ("", q.name.casefold())), None
        )

    def turn_to(self, kind: str, name: str = "") -> Question:
        """Go on with a question, or begin the one that the data suggests."""
        question = self.question(kind, name=name)
        if not question:
            question = self.define(question_kinds()[kind].suggested(self.dataset, name.strip()))
        self._store.save(documents=self._most_recent(question))
        return question

    def define(self, question: Question) -> Question:
        """Add a question, or edit one. Once it has answers, an edit can be undone."""
        old = self._values[question.key]
        parts = {"name": question.name, **question.parts}
        if edits := [Edit(question.key, k, v) for k, v in parts.items() if old.get(k) != v]:
            is_answered = question.key in self.answers and self.answers[question.key].final
            self._act(f"the changes to {question.name}" if is_answered else "", edits=edits)
        return self.questions[question.key]

    def learner(self, question: Question) -> ActiveLearner:
        """The question's learner, with every answer in it."""
        learner = self._learner(question)
        learner.follow(self.answers[question.key], self.closed)
        return learner

    def adjust(self, question: Question, changes: Mapping[str, Any]) -> None:
        """Change a learner's settings, from the next query on."""
        settings = self._learner(question).settings(changes)
        learner = self.questions[question.key].learner(self.dataset, settings, self.log(question))
        learner.follow(self.answers[question.key], self.closed)
        self._store.save(documents={f"settings/{question.key}": settings})
        self._learners[question.key] = learner

    def settings(self, question: Question) -> Document:
        """The learner's settings, even if it cannot learn with them."""
        return self._learner(question).settings({})

    def own_answer(self, question: Question, items: Items) -> Annotation | None:
        """This annotator's answer about some items. Colleagues' answers stay out of sight."""
        votes = self.answers[question.key].votes.get(tuple(sorted(items)), {}).values()
        own = (v for v in votes if v.id and self._is_own(self._history[v.id.rpartition("-")[0]]))
        return max(own, key=lambda vote: vote.id, default=None)

    def log(self, question: Question) -> list[Query]:
        """Every query that was put to this annotator, oldest first."""
        return self._logs[question.key]

    def ask(self, question: Question) -> Query | None:
        """The query that awaits an answer, the same until it has one. None when none is left."""
        if not self.dataset.feature_names:
            raise AlcurioError(f"{self.dataset.name} has no features to learn from. Measure some.")
        if not (waiting := self._still_waiting(question)):
            for query in self.learner(question).choose():
                self.put(question, query)
        return waiting[0] if waiting else None

    def put(self, question: Question, query: Query) -> None:
        """Log a query, which then waits for its answer."""
        entry = {"question": question.key, "annotator": self.annotator, "query": query}
        self._store.save(log={self._new_id(): entry})
        self._logs[question.key].append(query)
        self._waiting[question.key].append(query)

    def waiting(self, question: Question) -> list[Query]:
        """The queries that this annotator has been put and has yet to answer, oldest first."""
        return list(self._still_waiting(question))

    def tell(
        self, question: Question, items: Items, said: object, note: str = "", annotator: str = ""
    ) -> None:
        """Keep an answer about any items, asked or not. It is on disk when this returns."""
        question = self.questions[question.key]
        self._check(items)
        if len(set(items)) != len(question.item_columns):
            raise AlcurioError("A pair needs two different items.")
        value = said.value if isinstance(said, Skip) else question.read(said)
        how, weight = How.VOLUNTEERED, 0.0
        if earlier := self.answers[question.key].get(items):
            how, weight = How.REVIEWED, earlier.weight
        for query in self._still_waiting(question):
            if set(query.items) == set(items):
                how, weight = query.how, query.weight
        annotation = Annotation(question.key, items, value, how, annotator, note, weight=weight)
        self.record(f"“{question.words(value)}”", [annotation])

    def annotate(self, annotation: Annotation, note: str) -> None:
        """Give an earlier answer another note."""
        self.record("the note", [annotation._replace(note=note)])

    def record(self, summary: str, annotations: Sequence[Annotation]) -> None:
        """Sign and keep some valid annotations to one question, as one action."""
        time = now()
        signed = [
            each._replace(
                annotator=each.annotator or self.annotator,
                time=each.time or time,
                sound=each.sound or self._sound(each.items),
            )
            for each in annotations
        ]
        self._act(summary, signed)

    def retire(self, ids: Items, retired: bool = True) -> None:
        """Set items aside with their answers, or bring them back."""
        self._check(ids)
        summary = f"the {'retiring' if retired else 'return'} of {counted(len(ids), 'item')}"
        self._act(summary, edits=[Edit(RETIRED, id, retired) for id in ids])

    def edit(self, summary: str, edits: Sequence[Edit]) -> None:
        """Keep some valid edits, as one action."""
        self._act(summary, edits=edits)

    def undoable(self) -> Action | None:
        """This annotator's latest action that is in force, whatever its question."""
        return next((action for action in self._own_actions() if not action.undoes), None)

    def redoable(self) -> Action | None:
        """This annotator's latest undo, unless they have done something new since."""
        for action in self._own_actions(also_undone=True):
            if not action.undoes:
                break
            if action.id in self._in_force and not self._store.actions[action.undoes].undoes:
                return action
        return None

    def undo(self, answer: Annotation | None = None) -> str:
        """Take back the latest action, or the one that gave an answer, and say what that was."""
        action = self._in_force[answer.id.rpartition("-")[0]] if answer else self.undoable()
        if not action:
            return "There is nothing to take back."
        self._act(action.summary, undoes=action.id)
        return f"Took back {action.summary}."

    def redo(self) -> str:
        if not (action := self.redoable()):
            return "There is nothing to redo."
        self._act(action.summary, undoes=action.id)
        return f"Restored {action.summary}."

    def is_on_old_sound(self, annotation: Annotation) -> bool:
        """Whether an item's sound has changed since the answer was given."""
        heard = annotation.sound or self._sound(annotation.items, first=True)
        return heard != self._sound(annotation.items)

    def _learner(self, question: Question) -> ActiveLearner:
        key, learner = question.key, self._learners.get(question.key)
        question = self.questions[key]
        if not (learner and learner.dataset is self.dataset and learner.question == question):
            settings = self._store.documents.get(f"settings/{key}", {})
            learner = self._learners[key] = question.learner(
                self.dataset, settings, self._logs[key]
            )
            for notice in learner.notices:
                self._notify(notice)
        learner.sibling = partial(self._sibling, question.name)
        return learner

    def _sibling(self, name: str, kind: str) -> ActiveLearner | None:
        question = self.question(kind, name=name)
        return question and self.learner(question)

    def _sound(self, items: Items, first: bool = False) -> str:
        fingerprints = [self._sounds(id)[0 if first else 1] for id in items]
        return " ".join(fingerprints) if all(fingerprints) else ""

    def _check(self, ids: Items) -> None:
        for id in ids:
            if id not in self.dataset.rows:
                raise AlcurioError(f'{self.dataset.name} has no item "{id}".')

    def _own_actions(self, also_undone: bool = False) -> Iterable[Action]:
        """The latest first."""
        actions = reversed((self._history if also_undone else self._in_force).values())
        return (a for a in actions if a.summary and self._is_own(a))

    def _is_own(self, action: Action) -> bool:
        return action.annotator in ("", self.annotator)

    def _still_waiting(self, question: Question) -> list[Query]:
        """The logged queries that have no answer. An answer that is undone waits again."""
        answers, waiting = self.answers[question.key], self._waiting[question.key]
        waiting[:] = (
            query
            for query in waiting
            if not answers.get(query.items)
            and all(id in self.dataset.rows and id not in self.closed for id in query.items)
        )
        return waiting

    def _new_id(self) -> str:
        self._last_id = new_id(after=self._last_id)
        return self._last_id

    def _most_recent(self, question: Question) -> Document:
        recent = self._store.documents.get("recent", [])
        others = [key for key in recent if key != question.key]
        return {} if recent[-1:] == [question.key] else {"recent": [*others, question.key]}

    def _act(
        self,
        summary: str,
        annotations: Sequence[Annotation] = (),
        edits: Sequence[Edit] = (),
        undoes: str = "",
    ) -> None:
        """Save an action, and only then let it count."""
        id = self._new_id()
        numbered = tuple(each._replace(id=f"{id}-{k}") for k, each in enumerate(annotations))
        action = about = Action(id, self.annotator, summary, numbered, tuple(edits), undoes)
        while about.undoes:
            about = self._store.actions[about.undoes]
        question = self.questions.get(about.annotations[0].question) if about.annotations else None
        self._store.save(
            actions={id: action}, documents=self._most_recent(question) if question else {}
        )
        if question and len(numbered) == 1 and self._is_plain(question, numbered[0]):
            self._history[id] = self._in_force[id] = action
            self.answers[question.key].add(numbered[0])
        elif any(edit.subject == MENDED for edit in about.edits):
            self.on_mend()
        else:
            self._replay()

    def _is_plain(self, question: Question, annotation: Annotation) -> bool:
        """Whether an answer changes nothing but its own question's answers."""
        return self.closed.isdisjoint(annotation.items) and not question.unusable(annotation)

    def _replay(self) -> None:
        """Work out the questions and their answers from the actions in force."""
        self._history = dict(sorted(self._store.actions.items()))
        self._in_force = {action.id: action for action in in_force(self._history.values())}
        self._values: dict[str, Document] = defaultdict(dict)
        latest: dict[tuple[str, frozenset[str], str], Annotation] = {}
        for action in self._in_force.values():
            for subject, part, value in action.edits:
                self._values[subject][part] = value
            for each in action.annotations:
                latest[each.question, frozenset(each.items), each.annotator] = each
        self.retired = {id for id, is_retired in self._values[RETIRED].items() if is_retired}
        self.questions = {
            key: kind(parts["name"], {k: v for k, v in parts.items() if k != "name"})
            for key, parts in self._values.items()
            if parts and (kind := question_kinds().get(key.partition(":")[0]))
        }
        self.answers = {key: Answers(question) for key, question in self.questions.items()}
        for key, question in self.questions.items():
            for id, value in question.given(self.dataset):
                self._count(Annotation(key, (id,), value, How.DATA))
        for each in latest.values():
            self._count(each)
        self.closed = self.retired.union(
            self._featureless,
            *(a.question.unusable(each) for a in self.answers.values() for each in a.final),
        )
        self._waiting = defaultdict(
            list, {key: [q for q in log if q.how in _PUT] for key, log in self._logs.items()}
        )

    def _count(self, annotation: Annotation) -> None:
        """Add an annotation to its question's answers, unless its class or its item is gone."""
        answers, rows = self.answers.get(annotation.question), self.dataset.rows
        if answers and all(id in rows and id not in self.retired for id in annotation.items):
            value = annotation.value
            meant = value if annotation.is_skip else answers.question.current(value)
            if meant is not None:
                answers.add(annotation if meant == value else annotation._replace(value=meant))
