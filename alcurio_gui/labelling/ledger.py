"""What a project's actions come to: its questions, their answers, and the items set aside."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.labelling.annotations import (
    REPLACED,
    RETIRED,
    SIGNED,
    Action,
    Annotation,
    Document,
    Edit,
    How,
    Items,
    in_force,
)
from alcurio_gui.labelling.answers import Answers, key_of
from alcurio_gui.labelling.question import Question, question_kinds


class Ledger:
    """The state that follows from some actions, whoever looks and in whatever order they came.

    `history` has every action by id, and `in_force` those that have not been undone. `closed` items
    are not to be asked.
    """

    def __init__(
        self, actions: Mapping[str, Action], dataset: Dataset, withheld: Iterable[str] = ()
    ) -> None:
        """`withheld` items are closed, like those that are retired, unusable or unmeasured."""
        self._dataset = dataset
        self._names: dict[str, str] = {}
        self._spellings: dict[str, str] = {}
        standing = in_force(actions.values())
        self.values: dict[str, Document] = defaultdict(dict)  # the parts of each subject of edits
        for action in standing:
            for subject, part, value in action.edits:
                self.values[subject][part] = value
        self.history = {id: self._signed(action) for id, action in sorted(actions.items())}
        self.in_force = {action.id: self.history[action.id] for action in standing}
        self.retired = {id for id, is_retired in self.values[RETIRED].items() if is_retired}
        self.questions: dict[str, Question] = {
            key: kind(parts["name"], {k: v for k, v in parts.items() if k != "name"})
            for key, parts in self.values.items()
            if parts and (kind := question_kinds().get(key.partition(":")[0]))
        }
        self.answers = {key: self._answers(question) for key, question in self.questions.items()}
        unusable = (q.unusable(a) for k, q in self.questions.items() for a in self.answers[k].final)
        self.closed = self.retired.union(withheld, dataset.ids[dataset.is_unmeasured], *unusable)

    def name(self, annotator: str) -> str:
        """A name as it was first spelt: Ana, ana and ANA are one person."""
        if annotator not in self._names:
            self._names[annotator] = self._spellings.setdefault(folded(annotator), annotator)
        return self._names[annotator]

    def are_usable(self, items: Items) -> bool:
        return all(id in self._dataset.rows and id not in self.closed for id in items)

    def author(self, annotation: Annotation) -> str:
        """Who entered an annotation, which may be another's answer. "" if that is not known."""
        action = self.history.get(annotation.id.rpartition("-")[0])
        return action.annotator if action else ""

    def signing(
        self, actions: Mapping[str, Action], log: Mapping[str, Document], old: str, new: str
    ) -> list[Edit]:
        """The edits that put what is signed `old` under another name.

        They name each action, so a colleague who had the same login name keeps their own.
        """
        signers = [(id, entry.get("annotator", "")) for id, entry in log.items()]
        for id, action in actions.items():
            signers += {(id, each.annotator) for each in _signed_parts(action)}
        theirs = ((id, name) for id, name in signers if self.signer(id, name) == self.name(old))
        return [Edit(SIGNED, id, [name, new]) for id, name in theirs]

    def signer(self, id: str, annotator: str) -> str:
        """The present name of one who signed an action or a query."""
        old, new = self.values[SIGNED].get(id, ("", ""))
        return self.name(new if old and folded(annotator) == folded(old) else annotator)

    def append(self, action: Action) -> bool:
        """Take in a new action that changes only its question's answers. For any other it returns
        False, and a new ledger is needed."""
        if len(action.annotations) != 1 or action.edits:
            return False
        (annotation,) = (action := self._signed(action)).annotations
        answers = self.answers[annotation.question]
        about = [annotation, *answers.about(annotation.items)]
        if any(map(answers.question.unusable, about)) or self.closed.intersection(annotation.items):
            return False
        self.history[action.id] = self.in_force[action.id] = action
        answers.add(annotation)
        return True

    def _signed(self, action: Action) -> Action:
        """The action under its annotators' present names."""
        present = partial(self.signer, action.id)
        if all(present(each.annotator) == each.annotator for each in _signed_parts(action)):
            return action
        said = (each._replace(annotator=present(each.annotator)) for each in action.annotations)
        return action._replace(annotator=present(action.annotator), annotations=tuple(said))

    def _answers(self, question: Question) -> Answers:
        """Annotations whose class or item is gone do not count."""
        given = question.given(self._dataset)
        said = [Annotation(question.key, (id,), value, How.DATA) for id, value in given]
        latest = {
            (key_of(each.items), each.annotator, each.role): each
            for action in self.in_force.values()
            for each in action.annotations
            if each.question == question.key and each.id not in self.values[REPLACED]
        }
        decisions = sorted((a for a in latest.values() if a.how is How.SETTLED), key=lambda a: a.id)
        said += [*(each for each in latest.values() if each.how is not How.SETTLED), *decisions]
        answers, counting, rows = Answers(question), [], self._dataset.rows
        for each in said:
            if all(id in rows and id not in self.retired for id in each.items):
                meant = each.value if each.is_skip else question.current(each.value)
                if meant is not None:
                    counting.append(each if meant == each.value else each._replace(value=meant))
        answers.add(*counting)
        return answers


def _signed_parts(action: Action) -> tuple[Action | Annotation, ...]:
    return action, *action.annotations


def folded(name: str) -> str:
    """What two spellings of one name have in common."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
