"""A run with a person as its oracle."""

import getpass
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.task import labelling_task
from alcurio_gui.sampling.setup import Policy, Setup
from alcurio_gui.sampling.trial import Trial


class Answer(NamedTuple):
    """What a person said of one item."""

    id: str
    label: str  # "" if they could not tell
    who: str
    when: str


class Answers:
    """All that a person has said. Rows are only ever added, and runs only refer to them."""

    def __init__(self) -> None:
        self._rows: list[Answer] = []
        self.latest: dict[str, str] = {}

    def __iter__(self) -> Iterator[Answer]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, id: str, label: str) -> None:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        self._rows.append(Answer(id, label, getpass.getuser(), now))
        self.latest[id] = label


class Labelling:
    """Asks a person, one item at a time, from no labels. Nothing answered is asked again."""

    def __init__(
        self, dataset: Dataset, setup: Setup, classes: tuple[str, ...], answers: Answers
    ) -> None:
        setup = setup.changed_at(0, setup.policies[-1].policy)
        setup = setup.updated({"start": "none", "budget": len(dataset), "margin": 0, "batch": 1})
        task = labelling_task(dataset, setup.preparation, classes)
        if len(task.classes) < 2:
            names = tuple(dict.fromkeys([*(task.classes or ["angry"]), "other", "angry"]))
            task = labelling_task(dataset, setup.preparation, names[:2])
        self.answers = answers
        self.trial = Trial(setup, task)

    def ask(self) -> int | None:
        """The pool item that awaits the person's answer."""
        run, task = self.trial.run, self.trial.task
        while question := run.ask():
            said = self.answers.latest.get(task.id(question.item))
            if said is None:
                break
            if said in task.classes:
                run.tell(task.classes.index(said))
            else:
                run.bar(question.item)
        self.trial.score()
        return question.item if question else None

    def tell(self, item: int, label: str) -> None:
        """Keep the person's answer for an item."""
        self.answers.add(self.trial.task.id(item), label)

    def change(self, policy: Policy) -> None:
        """Follow another policy from the next question on."""
        self.trial.run.change(policy.but(batch=1), self.trial.task)
