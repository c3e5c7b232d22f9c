"""How well annotators agree: all together, in pairs, on each class, and each with themself."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from alcurio_gui.arrays import Ints
from alcurio_gui.interrupts import may_stop
from alcurio_gui.labelling.alpha import Alpha, Level, alpha
from alcurio_gui.labelling.annotations import Annotation, Items, Value
from alcurio_gui.labelling.answers import Answers
from alcurio_gui.labelling.question import Question
from alcurio_gui.phrases import counted, typeset

Votes = Mapping[Hashable, Mapping[str, Value]]  # by item, then by annotator

HARD_ITEMS = (
    "Hard items lower α, and active learning asks for the hard ones, so a random sample would "
    "usually score higher."
)


class AnnotatorAgreement(NamedTuple):
    """How well one annotator agrees."""

    name: str
    answers: int
    with_others: Alpha  # each of their answers beside each colleague's to the same item
    with_self: Alpha  # their first answers beside their repeats
    shift: float | None  # on a scale: how far above their colleagues they rate, on average


@dataclass(frozen=True)
class Agreement:
    """Unsure and unusable count as missing answers."""

    target: str
    level: Level
    overall: Alpha
    people: tuple[AnnotatorAgreement, ...]
    pairs: Mapping[tuple[str, str], Alpha]  # of those who share an item
    classes: Mapping[str, Alpha]  # each against all the others; a scale has none

    @property
    def alpha(self) -> float | None:
        return self.overall.value

    @property
    def interval(self) -> tuple[float, float] | None:
        return self.overall.interval

    @property
    def items(self) -> int:
        """Those with two or more answers."""
        return self.overall.items

    @property
    def summary(self) -> str:
        if not self.items:
            return "No item has answers from two annotators yet, so there is no agreement to tell."
        rests = f"{counted(self.items, 'item')} with two or more answers"
        if self.alpha is None:
            return f"Every answer is the same on the {rests}, so α is not defined."
        return f"Krippendorff's α ({self.level}) is {worded(self.overall)}, on {rests}."

    def document(self) -> dict[str, Any]:
        """For JSON."""

        def fields(each: Alpha) -> dict[str, Any]:
            return {"alpha": each.value, "interval": each.interval, "items": each.items}

        people = [
            {"name": p.name, "answers": p.answers, **fields(p.with_others), "shift": p.shift}
            | {"repeats": fields(p.with_self)}
            for p in self.people
        ]
        return {
            "target": self.target,
            "level": self.level,
            **fields(self.overall),
            "annotators": people,
            "pairs": [{"annotators": names, **fields(each)} for names, each in self.pairs.items()],
            "classes": [{"name": name, **fields(each)} for name, each in self.classes.items()],
            "note": HARD_ITEMS,
        }


def worded(each: Alpha) -> str:
    """Such as 0.62 (0.55 to 0.68)."""
    if each.value is None:
        return "–"
    ends = " to ".join(typeset(end, ".2f") for end in each.interval or ())
    return typeset(each.value, ".2f") + (f" ({ends})" if ends else "")


def agreement_on(question: Question, answers: Answers, level: Level | None = None) -> Agreement:
    """Of a project's votes. Settling changes none of them."""

    def said(annotations: Mapping[Items, Mapping[str, Annotation]]) -> Votes:
        return {
            items: {
                name: vote.value if question.is_ordered else question.words(question.meaning(vote))
                for name, vote in votes.items()
                if name and not question.is_pass(vote)
            }
            for items, votes in annotations.items()
        }

    level = level or ("ordinal" if question.is_ordered else "nominal")
    return agreement(question.name, said(answers.votes), said(answers.repeats), level)


def agreement(target: str, votes: Votes, repeats: Votes, level: Level) -> Agreement:
    """Of any votes. `repeats` are the answers that were given at a second hearing."""
    shared = [each for each in votes.values() if len(each) > 1]
    between: dict[tuple[str, str], list[tuple[Value, Value]]] = defaultdict(list)
    for each in shared:
        may_stop()
        for (a, first), (b, second) in itertools.combinations(sorted(each.items()), 2):
            between[a, b].append((first, second))
    beside: dict[str, list[tuple[Value, Value]]] = defaultdict(list)
    for (a, b), both in between.items():
        beside[a] += both
        beside[b] += [(second, first) for first, second in both]
    twice: dict[str, list[tuple[Value, Value]]] = defaultdict(list)
    for item, again in repeats.items():
        for name in again.keys() & votes.get(item, {}).keys():
            twice[name].append((votes[item][name], again[name]))
    answers = Counter(name for each in votes.values() for name in each)
    overlaps = Counter(name for each in shared for name in each)

    def person(name: str) -> AnnotatorAgreement:
        # One answer stands in several of these pairs, which an interval would take for independent.
        others = Alpha(_alpha(beside[name], level).value, None, overlaps[name])
        gaps = [float(a) - float(b) for a, b in beside[name]] if level != "nominal" else []
        shift = fmean(gaps) if gaps else None
        return AnnotatorAgreement(name, answers[name], others, _alpha(twice[name], level), shift)

    items, values = _flat([list(each.values()) for each in shared])
    classes = np.unique(values).tolist() if level == "nominal" else []
    return Agreement(
        target,
        level,
        alpha(items, values, level),
        tuple(map(person, sorted(answers, key=str.casefold))),
        {names: _alpha(both, level) for names, both in sorted(between.items())},
        {_name(c): alpha(items, (values == c).astype(float), "nominal") for c in classes},
    )


def _alpha(units: Sequence[Sequence[Value]], level: Level) -> Alpha:
    may_stop()
    return alpha(*_flat(units), level)


def _flat(units: Sequence[Sequence[Value]]) -> tuple[Ints, Any]:
    """Each answer's item as a number, and its value."""
    values: Iterable[Value] = itertools.chain.from_iterable(units)
    return np.repeat(np.arange(len(units)), list(map(len, units))), np.array(list(values))


def _name(value: Value) -> str:
    return value if isinstance(value, str) else format(value, "g")
