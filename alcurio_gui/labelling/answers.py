"""Everyone's answers to one question, and the answer that stands for each item."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, Protocol, TypeVar

import numpy as np

from alcurio_gui.labelling.annotations import Annotation, How, Items, Value
from alcurio_gui.labelling.consensus import (
    ScaleConsensus,
    VoteTable,
    class_consensus,
    scale_consensus,
)

T = TypeVar("T")

_FEWEST_SHARED = 10  # items with several votes; fewer say nothing about an annotator


class VotingRules(Protocol):
    """What a question says about combining its answers. `Question` describes each part."""

    @property
    def parts(self) -> Mapping[str, Any]: ...
    @property
    def is_ordered(self) -> bool: ...
    def meaning(self, annotation: Annotation) -> Value: ...
    def is_pass(self, annotation: Annotation) -> bool: ...
    def unusable(self, annotation: Annotation) -> Items: ...
    def combine(self, votes: Collection[Annotation]) -> Annotation: ...


class Answers:
    """The annotations that stand for one question. A pair has one entry for both its orders."""

    def __init__(self, question: VotingRules) -> None:
        self.question = question
        self.votes: dict[Items, dict[str, Annotation]] = {}  # the latest of each annotator
        self.repeats: dict[Items, dict[str, Annotation]] = {}  # their answers when asked twice
        self.settled: dict[Items, Annotation] = {}  # decisions that stand above the votes
        self.final: list[Annotation] = []  # the votes combined, in the order of first answering
        self.certainty: dict[Items, float] = {}  # of a class that was chosen by weighing votes
        self.revision = object()  # replaced whenever `final` changes other than by growing
        self._places: dict[Items, int] = {}
        self._unweighted: dict[Items, Annotation] = {}  # several votes combined, all counting alike
        self._shared: dict[Items, list[Annotation]] = {}  # the votes that tell of their annotators
        self._weighted: dict[Items, Annotation] = {}  # those combined, allowing for the annotators
        self._scale: ScaleConsensus | None = None
        self._numbers: dict[str, int] = {}  # of the annotators in `_scale`

    def get(self, items: Items) -> Annotation | None:
        """The final answer about some items."""
        place = self._places.get(key_of(items))
        return None if place is None else self.final[place]

    def votes_on(self, items: Items) -> dict[str, Annotation]:
        return self.votes.get(key_of(items), {})

    def about(self, items: Items) -> list[Annotation]:
        """All that stands about some items: the votes, the repeats, and any decision."""
        key = key_of(items)
        decided = [self.settled[key]] if key in self.settled else []
        return [*self.votes_on(key).values(), *self.repeats.get(key, {}).values(), *decided]

    def annotators(self) -> list[str]:
        """Those who have a vote, in the order of their names."""
        return sorted({name for votes in self.votes.values() for name in votes} - {""})

    def add(self, *annotations: Annotation) -> None:
        """Take in annotations, the oldest first."""
        answered_again = set()
        for each in annotations:
            key = key_of(each.items)
            if each.how is How.REPEATED:
                self.repeats.setdefault(key, {})[each.annotator] = each
                continue
            votes = self.votes.setdefault(key, {})
            if each.how is How.SETTLED:
                self.settled[key] = each
            else:
                votes.pop("", None)  # The data's own label gives way to any annotator's.
                votes[each.annotator] = each
            if key in self._places:
                answered_again.add(key)
            else:
                self._places[key] = len(self.final)
                self.final.append(self._alone(each))
        if answered_again:
            self._revise(answered_again)

    def _revise(self, keys: Collection[Items]) -> None:
        """Work out some final answers again; or all, if there is news of how people answer."""
        before = [self._shared.get(key) for key in keys]
        for key in keys:
            self._combine(key)
        if before != [self._shared.get(key) for key in keys]:
            self._weigh()
            keys = self._places
        for key in keys:
            self.final[self._places[key]] = self._final(key)
        self.revision = object()

    def _combine(self, key: Items) -> None:
        """Being unsure gives way to any other vote, and "unusable" to more votes, or later ones."""
        question, votes = self.question, list(self.votes[key].values())
        self._shared.pop(key, None)
        if len(votes) < 2:
            return
        counted = [vote for vote in votes if not question.is_pass(vote)]
        unusable = list(filter(question.unusable, votes))
        winners = max(counted, unusable, key=_number_and_latest) if unusable else counted
        self._unweighted[key] = question.combine(winners or votes)
        if len(counted) > 1 and winners is counted:
            self._shared[key] = counted

    def _final(self, key: Items) -> Annotation:
        first = next(iter(self.votes[key].values()), None)
        if key in self.settled or not first:
            final = self.settled[key]
        elif key in self._shared:
            final = self._weighted.get(key) or self._unweighted[key]
        else:
            final = self._alone(self._unweighted.get(key, first))
        weight = first.weight if first else 0.0  # An audit item stays one, whoever hears it later.
        return final if final.weight == weight else final._replace(weight=weight)

    def _weigh(self) -> None:
        """Learn from the shared items how each annotator answers, and combine their votes so."""
        self._scale, self._weighted, self.certainty = None, {}, {}
        if len(self._shared) < _FEWEST_SHARED:
            return
        shared = {key: self._shared[key] for key in self._places if key in self._shared}
        question, votes = self.question, [vote for each in shared.values() for vote in each]
        self._numbers = _numbered(vote.annotator for vote in votes)
        items = np.repeat(np.arange(len(shared)), list(map(len, shared.values())))
        annotators = np.array([self._numbers[vote.annotator] for vote in votes])
        if question.is_ordered:
            ratings = np.array([vote.value for vote in votes], float)
            self._scale = scale_consensus(VoteTable(items, annotators, ratings))
            for key, value in zip(shared, self._scale.values.tolist(), strict=True):
                self._weighted[key] = self._unweighted[key]._replace(value=self._on_scale(value))
        elif len(self._numbers) > 2:  # Of two who differ, nothing says which is the careless one.
            codes = _numbered(said := list(map(question.meaning, votes)))
            table = VoteTable(items, annotators, np.array([codes[each] for each in said]))
            rows = class_consensus(table).round(6).tolist()
            for (key, theirs), row in zip(shared.items(), rows, strict=True):
                best = max(theirs, key=lambda vote: (row[codes[question.meaning(vote)]], vote.id))
                self._weighted[key], self.certainty[key] = best, max(row)

    def _alone(self, vote: Annotation) -> Annotation:
        """An item's only vote. A rating is moved to the scale as the team uses it."""
        number = self._numbers.get(vote.annotator)
        if self._scale is None or number is None or vote.is_skip or vote.how is How.SETTLED:
            return vote
        return vote._replace(value=self._on_scale(self._scale.adjusted(number, float(vote.value))))

    def _on_scale(self, value: float) -> float:
        low, high = self.question.parts["scale"]
        return float(min(max(value, low), high))


def key_of(items: Items) -> Items:
    """The same for both orders of a pair."""
    return items if len(items) == 1 else tuple(sorted(items))


def _number_and_latest(votes: list[Annotation]) -> tuple[int, str]:
    return len(votes), max((vote.id for vote in votes), default="")


def _numbered(values: Iterable[T]) -> dict[T, int]:
    return {value: number for number, value in enumerate(dict.fromkeys(values))}
