"""The person as an oracle: their answers, their run for each target, and what they may see."""

import threading
from collections.abc import Iterable

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.labelling.answers import CLASSES, Answers, Journal, Topic
from alcurio_gui.labelling.labelling import Aim, Labelling, recommended
from alcurio_gui.sampling.setup import Setup

_FIRST_TARGET = "label"  # for data that has none


class Person:
    """Every workspace shares one. A thread holds `lock` while it uses the answers or a run."""

    def __init__(self, dataset: Dataset, journal: Journal | None = None) -> None:
        self.dataset = dataset
        self.lock = threading.RLock()
        self.answers = Answers(journal or Journal())
        begun = self.answers.journal.topics()
        self.topics = [t for t in begun if t.kind == CLASSES]  # the one in hand is last
        self.is_answering = bool(begun)
        self.is_revealed = False
        self._runs: dict[Topic, Labelling] = {}

    @property
    def is_blind(self) -> bool:
        """Whether ids, true labels and the model's opinions must stay out of sight."""
        return self.is_answering and not self.is_revealed

    @property
    def targets(self) -> list[str]:
        """The data's targets, and those that the person has added."""
        return list(dict.fromkeys([*self.dataset.targets, *sorted(t.target for t in self.topics)]))

    @property
    def labelling(self) -> Labelling:
        """The run in hand, once there is one."""
        if (topic := self.topics[-1]) not in self._runs:
            self._runs[topic] = Labelling.read(self.dataset, self.answers, topic)
        return self._runs[topic]

    def take_up(self, setup: Setup) -> Labelling:
        """The run in hand, or else a new one, as recommended, on a set-up's target."""
        if self.topics:
            return self.labelling
        return self.turn_to(setup.preparation.target, recommended(setup, self.dataset))

    def turn_to(self, target: str, setup: Setup) -> Labelling:
        """Go on with a target's run, or begin one with this set-up."""
        first = next(iter(self.dataset.targets), _FIRST_TARGET)
        topic = Topic(spelt(target, self.targets) or first)
        if topic not in self.topics:
            self._runs[topic] = Labelling(self.dataset, self.answers, topic, setup, {}, Aim())
            self._runs[topic].save()
        self.topics = [*(each for each in self.topics if each != topic), topic]
        return self.labelling

    def begin_answering(self) -> None:
        if not self.is_answering:
            self.is_answering, self.is_revealed = True, False


def spelt(name: str, names: Iterable[str]) -> str:
    """A name as it is already spelt, if it differs from one of these only in letter case."""
    return {each.casefold(): each for each in names}.get(name.strip().casefold(), name.strip())
