"""A run in which a person says which of two items has more of something."""

from collections.abc import Mapping
from enum import Enum
from functools import cached_property
from typing import Any

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.data.dataset import UNLABELLED, Dataset
from alcurio_gui.data.preparation import Preparation, prepare
from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.answers import PAIRS, Answer, How, Topic, Verdict
from alcurio_gui.labelling.person import Person, spelt
from alcurio_gui.labelling.predictions import prepared_like
from alcurio_gui.phrases import listing
from alcurio_gui.ranking.choice import checked
from alcurio_gui.ranking.pair_run import Judgement, Pair, PairRun, Preference
from alcurio_gui.ranking.preference import Scores

_FIRST_DIMENSION = "arousal"  # for data that has no ratings
_PREFERENCES = {Verdict.A: Preference.A, Verdict.B: Preference.B, Verdict.SAME: Preference.SAME}


class Reply(Enum):
    """What can be said of a pair, in words."""

    A = "A"
    B = "B"
    SAME = "about the same"
    UNSURE = "unsure"
    A_UNUSABLE = "A is unusable"
    B_UNUSABLE = "B is unusable"

    @classmethod
    def of(cls, answer: Answer) -> "Reply":
        return _REPLIES[answer.verdict, answer.label]

    @classmethod
    def read(cls, said: str) -> "Reply":
        """From its words or its name, in any letter case."""
        for reply in cls:
            if said.strip().casefold() in (reply.value.casefold(), reply.name.casefold()):
                return reply
        there = listing(reply.value for reply in cls)
        raise AlcurioError(f'The answer must be one of: {there}; not "{said}".')

    @property
    def mirrored(self) -> "Reply":
        """The same, said of the pair with its sides swapped."""
        sides = (Reply.A, Reply.B), (Reply.A_UNUSABLE, Reply.B_UNUSABLE)
        return next((b if self is a else a for a, b in sides if self in (a, b)), self)


# As kept in the answers: a verdict, and the side that it is about.
_KEPT = {
    Reply.A: (Verdict.A, None),
    Reply.B: (Verdict.B, None),
    Reply.SAME: (Verdict.SAME, None),
    Reply.UNSURE: (Verdict.UNSURE, None),
    Reply.A_UNUSABLE: (Verdict.UNUSABLE, 0),
    Reply.B_UNUSABLE: (Verdict.UNUSABLE, 1),
}
_REPLIES = {kept: reply for reply, kept in _KEPT.items()}


class Comparing:
    """Asks a person about one pair at a time. A pair goes by its place in the log, `pairs`."""

    def __init__(self, person: Person, topic: Topic, seed: int) -> None:
        """Goes on with the journal's run on the topic, if it has one."""
        self.dataset, self.answers, self.topic = person.dataset, person.answers, topic
        settings: Mapping[str, Any] = {"strategy": "information", "seed": seed}
        log: list[dict[str, Any]] = []
        if topic in self.answers.journal.topics():
            settings, log = self.answers.journal.read(topic)
        self.strategy: str = settings["strategy"]
        self.seed: int = settings["seed"]
        self.pairs = [Pair(*entry["pair"]) for entry in log]
        self._hows = [How(entry["how"]) for entry in log]
        self._places = {frozenset(pair): place for place, pair in enumerate(self.pairs)}
        self._seen = -1  # how many of the answers the run has heard of

    @property
    def standing(self) -> list[Answer]:
        return self.answers.standing(self.topic)

    @property
    def unusable(self) -> set[int]:
        """The rows that the person has set aside here."""
        marked = (answer for answer in self.standing if answer.label is not None)
        return {self.pairs[self.item_of(answer)][answer.label or 0] for answer in marked}

    @property
    def judgements(self) -> list[Judgement]:
        """What the model is taught, oldest first. A pair with an unusable item teaches nothing."""
        unusable, judgements = self.unusable, []
        for answer in self.standing:
            pair = self.pairs[self.item_of(answer)]
            preference = _PREFERENCES.get(answer.verdict) if unusable.isdisjoint(pair) else None
            judgements.append(Judgement(pair, preference or Preference.UNSURE))
        return judgements

    @property
    def is_taught(self) -> bool:
        """Whether any answer has put one item above another."""
        return any(answer in (Preference.A, Preference.B) for _, answer in self.judgements)

    @property
    def run(self) -> PairRun:
        """The run, with every answer in it."""
        run = self._run
        if self._seen != len(self.answers):
            run.retell(self.judgements)
            run.unusable, self._seen = self.unusable | self.answers.unusable(), len(self.answers)
        run.strategy = self.strategy
        return run

    def scores(self, new: Dataset | None = None) -> Scores:
        """Of the data's items or of new ones. NaN where unusable, and until there is an order."""
        if not self.is_taught:
            if new:
                raise AlcurioError("There is no model to apply until a pair is answered A or B.")
            return Scores(*np.full((2, len(self.dataset)), np.nan))
        if new:
            rows = np.arange(len(self.dataset))
            return self.run.scores(prepared_like(self.dataset, Preparation(), rows, new))
        scores = self.run.scores()
        for values in scores:
            values[list(self.unusable)] = np.nan
        return scores

    def item_of(self, answer: Answer) -> int:
        return self._places[frozenset((answer.row, answer.other or 0))]

    def answer_to(self, item: int) -> Answer | None:
        return self.answers.get(self.topic, *self.pairs[item])

    def words(self, answer: Answer) -> str:
        return Reply.of(answer).value

    def ask(self) -> int | None:
        """The pair that awaits the person's answer. It is in the journal on return."""
        if (place := self._waiting()) is None and (pair := self.run.ask()):
            return self._log(pair, How.ASKED)
        return place

    def tell(self, item: int, said: str, note: str = "", who: str = "") -> None:
        """Keep a `Reply` for a pair. It is in the journal on return."""
        verdict, side = _KEPT[Reply.read(said)]
        how = How.REVIEWED if self.answer_to(item) else self._hows[item]
        a, b = self.pairs[item]
        self.answers.add([Answer(self.topic, a, verdict, how, side, b, note, who)])

    def volunteer(self, pair: Pair, said: str, note: str = "", who: str = "") -> None:
        """The same for any two rows, asked or not, in either order."""
        reply = Reply.read(said)
        if pair.a == pair.b:
            raise AlcurioError("A pair needs two different items.")
        if (place := self._places.get(frozenset(pair))) is None:
            place = self._log(pair, How.VOLUNTEERED)
        self.tell(place, (reply if self.pairs[place] == pair else reply.mirrored).value, note, who)

    def adjust(self, values: Mapping[str, Any]) -> None:
        """Change the `strategy`, from the next question on."""
        strategy = checked(values.get("strategy", self.strategy))
        self.answers.journal.write(self.topic, {"strategy": strategy, "seed": self.seed}, {})
        self.strategy = strategy

    @cached_property
    def _run(self) -> PairRun:
        return PairRun(_z_scores(self.dataset), self.strategy, self.seed)

    def _waiting(self) -> int | None:
        unusable = self.run.unusable
        for place, (pair, how) in enumerate(zip(self.pairs, self._hows, strict=True)):
            if how is How.ASKED and not self.answer_to(place) and unusable.isdisjoint(pair):
                return place
        return None

    def _log(self, pair: Pair, how: How) -> int:
        """A pair keeps the place and the sides that it first had."""
        place = self._places.get(frozenset(pair), len(self.pairs))
        pair = self.pairs[place] if place < len(self.pairs) else pair
        entry = {"pair": list(pair), "how": how, "strategy": self.strategy}
        settings = {"strategy": self.strategy, "seed": self.seed}
        self.answers.journal.write(self.topic, settings, {place: entry})
        self.pairs[place : place + 1], self._hows[place : place + 1] = [pair], [how]
        self._places[frozenset(pair)] = place
        return place


class Comparer:
    """A person's run of pairs for each dimension."""

    def __init__(self, person: Person, seed: int = 0) -> None:
        self.person, self._seed = person, seed
        # The one in hand is last.
        self.topics = [topic for topic in person.answers.journal.topics() if topic.kind == PAIRS]
        self._runs: dict[Topic, Comparing] = {}

    @property
    def dimensions(self) -> list[str]:
        """The data's ratings, those that have answers, and the one in hand."""
        answered = sorted(topic.target for topic in self.topics if self.person.answers.any(topic))
        in_hand = [topic.target for topic in self.topics[-1:]]
        return list(dict.fromkeys([*self.person.dataset.ratings, *answered, *in_hand]))

    @property
    def comparing(self) -> Comparing:
        """The run in hand, or else a new one."""
        if not self.topics:
            self.turn_to(next(iter(self.dimensions), _FIRST_DIMENSION))
        if (topic := self.topics[-1]) not in self._runs:
            self._runs[topic] = Comparing(self.person, topic, self._seed)
        return self._runs[topic]

    def turn_to(self, dimension: str) -> None:
        """Go on with a dimension's run, or begin one."""
        if not dimension.strip():
            raise AlcurioError("Name what the pairs are compared on, such as arousal.")
        names = [*self.person.dataset.ratings, *(topic.target for topic in self.topics)]
        topic = Topic(spelt(dimension, names), PAIRS)
        self.topics = [*(each for each in self.topics if each != topic), topic]


def _z_scores(dataset: Dataset) -> Floats:
    if not dataset.feature_names:
        raise AlcurioError(f"{dataset.name} has no features to learn an order from.")
    everything, unknown = np.ones(len(dataset), dtype=bool), np.full(len(dataset), UNLABELLED)
    return prepare(dataset, Preparation(), everything, unknown).values
