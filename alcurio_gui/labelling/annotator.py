"""Which of a project's answers and actions are one annotator's own, and what is left for them."""

from collections.abc import Iterable
from typing import NamedTuple

from alcurio_gui.labelling.annotations import Action, Annotation, How, Items
from alcurio_gui.labelling.answers import key_of
from alcurio_gui.labelling.ledger import Ledger


class Annotator(NamedTuple):
    """One who has given a name answers for themself, beside their colleagues.

    One who has not signs with their login name, and carries on where the project was left, whoever
    left it. Each method takes a question's key.
    """

    name: str
    is_named: bool
    ledger: Ledger

    def vote(self, question: str, items: Items) -> Annotation | None:
        """Without a name, an item's only vote is also theirs if they may have entered it."""
        votes = self.ledger.answers[question].votes_on(items)
        if self.name in votes or self.is_named or len(votes) != 1:
            return votes.get(self.name)
        (vote,) = votes.values()
        return vote if vote.id and self.ledger.author(vote) in ("", self.name) else None

    def signer(self, question: str, items: Items) -> str:
        """The name to answer under. Correcting an answer of format 1 is no second opinion, even
        if the project has since moved to a computer with another login name."""
        vote = self.vote(question, items)
        return vote.annotator if vote and not self.ledger.author(vote) else self.name

    def visible(self, question: str) -> list[Annotation]:
        """The data's labels and their own votes, oldest first."""
        votes = self.ledger.answers[question].votes.items()
        seen = (self.vote(question, items) or each.get("") for items, each in votes)
        return sorted(filter(None, seen), key=lambda vote: vote.id)

    def has_colleagues(self, question: str) -> bool:
        """Whether several people's answers stand side by side, or another's beside a named one."""
        answers = self.ledger.answers[question]
        if self.is_named:
            return any(name != self.name for name in answers.annotators())
        return any(len(votes) > 1 for votes in answers.votes.values())

    def is_open(self, question: str, items: Items) -> bool:
        """Whether some items may be put to them: they have neither answered nor entered one."""
        answers = self.ledger.answers[question]
        if not self.ledger.are_usable(items):
            return False
        if not (final := answers.get(items)):
            return True
        if not self.is_named or final.how is How.SETTLED:
            return False
        votes = answers.votes_on(items).items()
        return not any(n in ("", self.name) or self.ledger.author(v) == self.name for n, v in votes)

    def may_repeat(self, question: str, items: Items) -> bool:
        """Whether they have answered for some items once, and only once."""
        answers = self.ledger.answers[question]
        vote = answers.votes_on(items).get(self.name)
        is_repeated = self.name in answers.repeats.get(key_of(items), ())
        return bool(vote and not (vote.is_skip or is_repeated) and self.ledger.are_usable(items))

    def undoable(self) -> Action | None:
        """Their latest action that is in force, whatever its question."""
        actions = self._own(reversed(self.ledger.in_force.values()))
        return next((action for action in actions if not action.undoes), None)

    def redoable(self) -> Action | None:
        """Their latest undo, unless they have done something new since."""
        history = self.ledger.history
        for action in self._own(reversed(history.values())):
            if not action.undoes:
                break
            if action.id in self.ledger.in_force and not history[action.undoes].undoes:
                return action
        return None

    def _own(self, actions: Iterable[Action]) -> Iterable[Action]:
        return (action for action in actions if action.summary and self._is_own(action))

    def _is_own(self, action: Action) -> bool:
        """An action of format 1 has no annotator, and goes by whose answers it holds."""
        while not action.annotator and action.undoes:
            action = self.ledger.history[action.undoes]
        if action.annotator or not self.is_named:
            return action.annotator in ("", self.name)
        return all(each.annotator == self.name for each in action.annotations)
