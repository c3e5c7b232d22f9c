"""One annotator at work. Label, Explore and scripts all ask, tell and undo through a session."""

import getpass
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Protocol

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
    Value,
    new_id,
    now,
)
from alcurio_gui.labelling.annotator import Annotator
from alcurio_gui.labelling.answers import Answers, key_of
from alcurio_gui.labelling.ledger import Ledger, folded
from alcurio_gui.labelling.lock import SessionLock
from alcurio_gui.labelling.overlap import Share, Sharing, common_to_come, leftovers, team_query
from alcurio_gui.labelling.query_log import QueryLog
from alcurio_gui.labelling.question import ActiveLearner, Query, Question, question_kinds
from alcurio_gui.phrases import counted


class Store(Protocol):
    """Where a session's work is kept. Each mapping is by id or name."""

    actions: dict[str, Action]
    documents: dict[str, Any]
    log: dict[str, Document]

    def save(self, **new: Mapping[str, Any]) -> None:
        """Keep some new entries of those mappings for good, or none of them and raise."""


class Session:
    """A thread holds `lock` while it uses a session or its learners.

    One that only reads the questions and answers may hold `ledger_lock` instead, and then does not
    wait for a learner.
    """

    def __init__(self, store: Store, annotator: str, notify: Callable[[str], None]) -> None:
        """Call `reload` before anything else. `notify` tells the annotator something."""
        self.share = Share(**store.documents.get("share", {}))
        name = annotator.strip() or self.share.annotator
        self.annotator, self.is_named = name or getpass.getuser(), bool(name)
        self.lock, self.ledger_lock = SessionLock(), threading.RLock()
        self.is_answering = bool(store.actions)
        self.is_revealed = False
        # Called once turns have been mended. The project has it `reload` the changed items.
        self.on_mend: Callable[[], None] = self._replay
        self._store, self._notify = store, notify
        self._learners: dict[str, ActiveLearner] = {}
        # By question: the team's learner, and its copy that knows one annotator's answers.
        self._own_learners: dict[str, tuple[ActiveLearner, ActiveLearner]] = {}

    def reload(self, dataset: Dataset, sounds: Callable[[str], Sequence[str]]) -> None:
        """Take in the items and all that the store holds.

        `sounds` gives the fingerprints of an item's first sound and of its present one.
        """
        self._last_id = max([*self._store.actions, *self._store.log], default="")
        with self.ledger_lock:
            self.dataset, self._sounds = dataset, sounds
            self._read_actions()
        self._queries = QueryLog(self._store.log, self._me)

    def sign_in(self, name: str, claim: str = "") -> None:
        """Go on under a name. What is signed with the name `claim` so far becomes theirs."""
        if not (name := " ".join(name.split())):
            raise AlcurioError("Give a name to sign the answers with.")
        if claim and folded(claim) != folded(name):
            self.edit("", self.ledger.signing(self._store.actions, self._store.log, claim, name))
        self.annotator, self.is_named = name, True
        self._learners = {}
        self.reload(self.dataset, self._sounds)

    @property
    def sharing(self) -> Sharing:
        return Sharing().taking(self._store.documents.get("sharing", {}))

    def set_sharing(self, **changes: Any) -> None:
        """Change the `overlap` with colleagues, or the share of `repeats`."""
        sharing = Sharing.from_settings(self.sharing.settings() | changes, "sharing")
        self._store.save(documents={"sharing": sharing.settings()})

    @property
    def is_blind(self) -> bool:
        """Whether ids, true labels and the model's opinions must stay out of sight."""
        return self.is_answering and not self.is_revealed

    def begin_answering(self) -> None:
        """From the first answer on, the annotator is blind until they choose to reveal."""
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
        old = self.ledger.values[question.key]
        parts = {"name": question.name, **question.parts}
        if edits := [Edit(question.key, k, v) for k, v in parts.items() if old.get(k) != v]:
            has_labels = question.key in self.answers and self.answers[question.key].final
            is_answered = has_labels or self.is_answered(question)
            self._act(f"the changes to {question.name}" if is_answered else "", edits=edits)
        return self.questions[question.key]

    def learner(self, question: Question) -> ActiveLearner:
        """The question's learner, with every answer in it."""
        learner = self._learner(question)
        kept_back = common_to_come(self._me, question, self.share)
        closed = self.closed | kept_back if kept_back else self.closed
        learner.follow(self.answers[question.key], closed)
        return learner

    def visible_learner(self, question: Question) -> ActiveLearner:
        """The learner that may be shown: while blind, one that knows no colleague's vote."""
        if self.is_revealed or not self.has_colleagues(question):
            return self.learner(question)
        learner, visible = self._learner(question), self._me.visible(question.key)
        copied, own = self._own_learners.get(question.key, (None, None))
        if not own or copied is not learner:
            own = learner.question.learner(self.dataset, learner.settings({}), self.log(question))
            self._own_learners[question.key] = learner, own
        shown = own.answers
        if shown.final != visible[: len(shown.final)]:
            shown = Answers(learner.question)
        shown.add(*visible[len(shown.final) :])
        own.follow(shown, self.closed)
        return own

    def is_answered(self, question: Question) -> bool:
        """Whether anyone has answered it, if only about an item that is now retired."""
        said = (each for action in self.ledger.in_force.values() for each in action.annotations)
        return any(each.question == question.key for each in said)

    def has_colleagues(self, question: Question) -> bool:
        return self._me.has_colleagues(question.key)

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
        for query in self.waiting(question):
            if query.how is How.REPEATED and key_of(query.items) == key_of(items):
                return None  # It is being asked again, blind.
        return self._me.vote(question.key, items)

    def is_open(self, question: Question, items: Items) -> bool:
        """Whether some items may be put to this annotator, whatever colleagues have said."""
        return self._me.is_open(question.key, items)

    def log(self, question: Question) -> list[Query]:
        """Every query that was put to this annotator, oldest first."""
        return self._queries.asked[question.key]

    def ask(self, question: Question) -> Query | None:
        """The query that awaits an answer, the same until it has one. None when none is left."""
        if not self.dataset.feature_names or self.dataset.is_unmeasured.all():
            raise AlcurioError(f"{self.dataset.name} has no features to learn from. Measure some.")
        if not self.waiting(question):
            for query in self._choose(question):
                self.put(question, query)
        return next(iter(self.waiting(question)), None)

    def put(self, question: Question, query: Query) -> None:
        """Log a query, which then waits for its answer."""
        entry = {"question": question.key, "annotator": self.annotator, "query": query}
        self._store.save(log={self._new_id(): entry})
        self._queries.add(question.key, query)

    def waiting(self, question: Question) -> list[Query]:
        """The queries that this annotator has been put and has yet to answer, oldest first."""
        return self._queries.waiting[question.key]

    def tell(
        self, question: Question, items: Items, said: object, note: str = "", annotator: str = ""
    ) -> None:
        """Keep an answer about any items, asked or not. It is on disk when this returns."""
        question, value = self.questions[question.key], self._read(question, items, said)
        how, weight = How.VOLUNTEERED, 0.0
        answers = self.answers[question.key]
        signer = self.ledger.name(annotator.strip() or self._me.signer(question.key, items))
        if earlier := answers.votes_on(items).get(signer) if self.is_named else answers.get(items):
            how, weight = How.REVIEWED, earlier.weight
        for query in self.waiting(question):
            is_theirs = query.how is not How.REPEATED or signer == self.annotator
            if key_of(query.items) == key_of(items) and is_theirs:
                how, weight = query.how, query.weight
        annotation = Annotation(question.key, items, value, how, signer, note, weight=weight)
        self.record(f"“{question.words(value)}”", [annotation])

    def settle(self, question: Question, items: Items, said: object, note: str = "") -> None:
        """Decide what the answer is, whatever the votes say. They are kept."""
        question, value = self.questions[question.key], self._read(question, items, said)
        decision = Annotation(question.key, items, value, How.SETTLED, note=note)
        self.record(f"the decision for “{question.words(value)}”", [decision])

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
        """Keep some valid edits, as one action. Without a summary, it cannot be undone."""
        self._act(summary, edits=edits)

    def undoable(self) -> Action | None:
        return self._me.undoable()

    def redoable(self) -> Action | None:
        return self._me.redoable()

    def undo(self, answer: Annotation | None = None) -> str:
        """Take back the latest action, or the one that gave an answer, and say what that was."""
        in_force = self.ledger.in_force
        action = in_force[answer.id.rpartition("-")[0]] if answer else self.undoable()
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
            learner = question.learner(self.dataset, settings, self.log(question))
            self._learners[key] = learner
            for notice in learner.notices:
                self._notify(notice)
        learner.sibling = partial(self._learner_named, question.name)
        return learner

    def _learner_named(self, name: str, kind: str) -> ActiveLearner | None:
        question = self.question(kind, name=name)
        return self.learner(question) if question else None

    def _sound(self, items: Items, first: bool = False) -> str:
        """The fingerprints of some items' present sounds, or of their first; "" if any has none."""
        fingerprints = [self._sounds(id)[0 if first else 1] for id in items]
        return " ".join(fingerprints) if all(fingerprints) else ""

    def _check(self, ids: Items) -> None:
        for id in ids:
            if id not in self.dataset.rows:
                raise AlcurioError(f'{self.dataset.name} has no item "{id}".')

    def _choose(self, question: Question) -> list[Query]:
        """What the team needs comes first, then the learner's choice, then what colleagues had."""
        share, log = self.share, self.log(question)
        if 0 < share.answers <= len(log):
            return []
        if query := team_query(self._me, question, log, self.sharing, share):
            return [query]
        return self.learner(question).choose() or leftovers(
            self._me, question, self.dataset.ids, share
        )

    def _read(self, question: Question, items: Items, said: object) -> Value:
        self._check(items)
        if len(set(items)) != len(question.item_columns):
            raise AlcurioError("A pair needs two different items.")
        return said.value if isinstance(said, Skip) else self.questions[question.key].read(said)

    def _new_id(self) -> str:
        self._last_id = new_id(after=self._last_id)
        return self._last_id

    def _most_recent(self, question: Question) -> Document:
        """The documents to save so that a question is the one last worked on."""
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
        numbered = tuple(each._replace(id=f"{id}-{k:07}") for k, each in enumerate(annotations))
        action = about = Action(id, self.annotator, summary, numbered, tuple(edits), undoes)
        while about.undoes:
            about = self._store.actions[about.undoes]
        question = self.questions.get(about.annotations[0].question) if about.annotations else None
        self._store.save(
            actions={id: action}, documents=self._most_recent(question) if question else {}
        )
        if any(edit.subject == MENDED for edit in about.edits):
            self.on_mend()
            return
        with self.ledger_lock:
            if question and self.ledger.append(action):
                self._queries.drop_answered()
            else:
                self._replay()

    def _replay(self) -> None:
        """Work everything out again from the actions, for the same items."""
        with self.ledger_lock:
            self._read_actions()
        self._queries.reopen(self._me)

    def _read_actions(self) -> None:
        ledger = self.ledger = Ledger(self._store.actions, self.dataset, self.share.withheld)
        self.questions, self.answers = ledger.questions, ledger.answers
        self.retired, self.closed = ledger.retired, ledger.closed
        self.annotator = ledger.name(self.annotator)
        self._me = Annotator(self.annotator, self.is_named, ledger)
