"""The part of a project's interface that is about questions and answers."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling import together
from alcurio_gui.labelling.annotations import Skip
from alcurio_gui.labelling.guidelines import Guidelines
from alcurio_gui.labelling.kinds.classes import Classes
from alcurio_gui.labelling.kinds.pairs import PairLearner
from alcurio_gui.labelling.question import Query, Question, question_kinds
from alcurio_gui.labelling.rating_learner import RatingLearner
from alcurio_gui.labelling.scales import begin_scale
from alcurio_gui.phrases import listing
from alcurio_gui.project.measuring import sample_note
from alcurio_gui.project.stored_project import StoredProject
from alcurio_gui.speech.audio import Clip


class Item(NamedTuple):
    """An item to answer for."""

    id: str
    clip: Clip | None


class Asking(StoredProject):
    _target = ""  # the only one that may be exported, if the project was opened at one
    _is_alone = False  # whether the script has named the one question to ask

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

    def ask(self) -> Item | None:
        """The item to answer for next, the same until it is answered. None when none is left."""
        due = together.next_in_turn(self.session, self._asked(), self._query_beyond_sample)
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

    def compare(self, dimension: str, strategy: str = "") -> None:
        """Ask for pairs on a dimension, chosen at `random`, by `uncertainty` or `information`."""
        question, self._target = self.session.turn_to("pairs", dimension), ""
        if strategy:
            self.session.adjust(question, {"strategy": strategy})

    def ask_pair(self) -> tuple[Item, ...] | None:
        """A and B, the same until they are answered. None when no pair is left."""
        query = self._query_beyond_sample(self.session.turn_to("pairs"))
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
        """How the job stands: for classes an `Assessment`, and for ratings a `RatingProgress`."""
        if note := sample_note(self.dataset):
            self.notify(note)
        return self.session.learner(self._question()).progress()

    def _query_beyond_sample(self, question: Question) -> Query | None:
        """The session's query. A sample that has run out first gives way to the whole folder."""
        if self.dataset.sample_of and not self.query(question):
            self.measure_rest()
        return self.query(question)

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

    def _item(self, id: str) -> Item:
        audio, row = self.dataset.audio, self.dataset.rows[id]
        return Item(id, audio.clip(row) if audio and audio.files[row] else None)
