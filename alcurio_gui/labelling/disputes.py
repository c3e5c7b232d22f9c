"""The items on which annotators differ, in the order in which they most need settling."""

from collections import Counter
from typing import NamedTuple

from alcurio_gui.interrupts import may_stop
from alcurio_gui.labelling.annotations import Annotation, Items, Skip
from alcurio_gui.labelling.answers import Answers
from alcurio_gui.labelling.question import Question

_FAR = 0.25  # Ratings differ when they lie more than this share of the scale apart.


class Dispute(NamedTuple):
    items: Items  # a pair's in the order in which `votes` and `consensus` name its sides
    votes: dict[str, str]  # what each annotator said, in words
    consensus: str  # what stands until it is settled
    is_tie: bool

    @property
    def id(self) -> str:
        return self.items[0]


def disputes(question: Question, answers: Answers) -> list[Dispute]:
    """Those that are not settled: ties first, then by how far the votes are from agreeing."""
    found = []
    for items, votes in answers.votes.items():
        may_stop()
        if len(votes) < 2 or items in answers.settled or not (final := answers.get(items)):
            continue
        said = [vote for vote in votes.values() if vote.value != Skip.UNSURE]
        is_tie, gap = _disagreement(question, said) if len(said) > 1 else (False, 0.0)
        if gap:
            words = {name: question.words(question.meaning(v)) for name, v in sorted(votes.items())}
            dispute = Dispute(items, words, question.words(question.meaning(final)), is_tie)
            found.append(((not is_tie, answers.certainty.get(items, 0), -gap, items), dispute))
    return [dispute for _, dispute in sorted(found, key=lambda each: each[0])]


def _disagreement(question: Question, votes: list[Annotation]) -> tuple[bool, float]:
    """Whether the votes are tied, and how much they differ: from 0 for not at all, up to 1."""
    if question.is_ordered and not any(vote.is_skip for vote in votes):
        ratings, (low, high) = [float(vote.value) for vote in votes], question.parts["scale"]
        spread = (max(ratings) - min(ratings)) / (high - low)
        return False, spread if spread > _FAR else 0.0
    most, *others = sorted(Counter(map(question.meaning, votes)).values(), reverse=True)
    return others[:1] == [most], 1 - most / len(votes)
