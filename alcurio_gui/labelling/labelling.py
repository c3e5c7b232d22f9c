"""A run in which a person gives each item a class."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.data.dataset import UNLABELLED, Dataset
from alcurio_gui.data.task import OTHER, Task, labelling_task
from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling import audit
from alcurio_gui.labelling.answers import Answer, Answers, Document, How, Topic, Verdict
from alcurio_gui.labelling.logbook import Entry, Logbook
from alcurio_gui.learn.logspace import log_odds
from alcurio_gui.phrases import listing
from alcurio_gui.sampling.questions import Given
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.trial import Trial
from alcurio_gui.settings import Settings, setting

# Chosen by simulating the job from no labels: see tests/benchmarks/labelling.py.
RECOMMENDED = {"strategy": "curiosity-plus", "model": "logistic"}
COMPONENTS = 40

_AUDIT_FROM = 30  # labels; before that, the model's scores are too wild to stratify by
_UNASKED = {How.IMPORTED: "an imported label"}


@dataclass(frozen=True)
class Aim(Settings):
    """What the questions are for, besides teaching the model."""

    find: str = setting("", "Asks for the items that most likely have this class.")
    audit: float = setting(
        0.2,
        "The share of questions that are drawn at random and kept from the model, "
        "to measure its precision and recall.",
        low=0,
        high=0.5,
        label="Audit share",
    )


class Labelling:
    """Asks a person, one item at a time, from no labels. Nothing answered is asked again."""

    def __init__(
        self,
        dataset: Dataset,
        answers: Answers,
        topic: Topic,
        setup: Setup,
        classes: Mapping[int, str],
        aim: Aim,
        entries: Sequence[Entry] = (),
    ) -> None:
        """`classes` are by their keys; with none, they are the data's."""
        if topic.target not in dataset.targets:
            dataset = replace(dataset, labels={}, ratings={}, truth=None)
        self.answers, self.topic, self.aim = answers, topic, aim
        self.setup = _for_a_person(setup, dataset, topic.target)
        self.task = labelling_task(dataset, self.setup.preparation, tuple(classes.values()))
        if len(self.task.classes) < 2:
            names = tuple(dict.fromkeys([*(self.task.classes or ["angry"]), OTHER, "angry"]))
            self.task = labelling_task(dataset, self.setup.preparation, names[:2])
        if not set(self.setup.plane) <= set(self.task.space.names):
            self.setup = self.setup.but(plane=())
        self._keys = list(classes or range(len(self.task.classes)))
        self._rows: list[int] = self.task.rows.tolist()
        self._log = Logbook(entries, self.label_of)
        self._audits = {e.question.item: e.weight for e in entries if e.how is How.AUDITED}
        self._seen = 0  # how many of the answers the log has heard of
        self._log.begin(self.setup, self.task)

    @classmethod
    def read(cls, dataset: Dataset, answers: Answers, topic: Topic) -> Self:
        """The run that the journal holds."""
        saved, log = answers.journal.read(topic)
        setup, aim = Setup.of(**saved["setup"]), Aim(**saved["aim"])
        entries = list(map(Entry.of, log))
        return cls(dataset, answers, topic, setup, dict(saved["classes"]), aim, entries)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.task.classes

    @property
    def trial(self) -> Trial:
        """The run, with every answer in it that is not kept back for the audit."""
        log, new = self._log, self.answers.rows[self._seen :]
        for answer in (each for each in new if each.topic == self.topic):
            item = self.item_of(answer)
            if log.has_passed(item):
                log.begin(self.setup, self.task)
            elif not (log.holds(item) or item in self._audits):
                why = _UNASKED.get(answer.how, "an item that you picked")
                log.append(Entry(Given(item, why), answer.how, self.setup.policy))
        self._seen += len(new)
        log.follow()
        return log.trial

    @property
    def weights(self) -> Floats | None:
        """The model's log weights on the pool, once it has been taught two classes."""
        known = self.trial.run.known()
        return known.weights if len(np.unique(known.answers)) > 1 else None

    @property
    def audits(self) -> dict[int, float]:
        """The weights of the audit items that have a class, and which the model has not seen."""
        return {
            item: weight
            for item, weight in self._audits.items()
            if not self._log.holds(item) and self.label_of(item) not in (None, UNLABELLED)
        }

    def item_of(self, answer: Answer) -> int:
        if len(self._rows) == len(self.task.dataset):
            return answer.row
        return int(self.task.rows.searchsorted(answer.row))

    def answer_to(self, item: int) -> Answer | None:
        return self.answers.get(self.topic, self._rows[item])

    def label_of(self, item: int) -> int | None:
        """An item's class; UNLABELLED if it was passed over, and None if it has no answer."""
        if not (answer := self.answer_to(item)):
            return None
        return UNLABELLED if answer.label is None else self._keys.index(answer.label)

    def words(self, answer: Answer) -> str:
        """An answer's class, or else its verdict."""
        if answer.label is None:
            return answer.verdict.value
        return self.classes[self._keys.index(answer.label)]

    def said(self) -> dict[int, int]:
        """`label_of` each answered item, oldest first."""
        codes: dict[int | None, int] = {key: code for code, key in enumerate(self._keys)}
        return {
            self.item_of(a): codes.get(a.label, UNLABELLED)
            for a in self.answers.standing(self.topic)
        }

    def ask(self) -> int | None:
        """The pool item that awaits the person's answer. It is in the journal on return."""
        log, run = self._log, self.trial.run
        while (place := log.waiting()) is None and (entry := self._choose()):
            log.append(entry)
            if entry.how is How.AUDITED:
                self._audits[entry.question.item] = entry.weight
            log.follow()  # The strategy may want an audit item, whose answer is there already.
        if place is not None:
            log.pose(place)
            if run.setup.policy_at(run.labels + 1) != self.setup.policy:
                run.change(self.setup.policy, self.task)
        if log.unsaved:
            self.save()
        return None if place is None else log.entries[place].question.item

    def tell(self, item: int, said: str | Verdict, note: str = "", who: str = "") -> None:
        """Keep a class, or a pass, for any item. It is in the journal on return."""
        place, how = self._log.waiting(), How.VOLUNTEERED
        if place is not None and self._log.entries[place].question.item == item:
            how = self._log.entries[place].how
        elif self.answer_to(item):
            how = How.REVIEWED
        self.answers.add([self._answer(item, said, how)._replace(note=note, who=who)])

    def take_over(self, labels: Mapping[int, str]) -> None:
        """Keep labels that come from elsewhere, all or none."""
        self.answers.add([self._answer(item, name, How.IMPORTED) for item, name in labels.items()])

    def adjust(self, values: Mapping[str, Any]) -> None:
        """Change the aim or the policy, from the next question on."""
        aim = self.aim.but(**{k: v for k, v in values.items() if k in Aim.declared()})
        if aim.find:
            aim = aim.but(find=self.classes[self.code(aim.find)])
        policy = self.setup.policy.updated({k: values[k] for k in values.keys() - Aim.declared()})
        if policy.sigma == "cv":
            raise AlcurioError("Cross-validating σ would read labels that you have not given.")
        setup = self.setup.but(policy=policy.but(batch=1))
        if setup != self.setup:
            self._log.begin(setup, self.task)
        self.setup, self.aim = setup, aim
        self.save()

    def name_classes(self, classes: Sequence[tuple[str, str]]) -> None:
        """Each class's present name, or "" for a new class, and the name that it is to have."""
        names = tuple(new.strip() for _, new in classes)
        if len(names) < 2 or "" in names or len(set(map(str.casefold, names))) < len(names):
            raise AlcurioError("Name at least two classes, each differently.")
        keys = [
            self._keys[self.code(old)] if old else max(self._keys) + 1 + k
            for k, (old, _) in enumerate(classes)
        ]
        if lost := self.used_classes() - {self.classes[self.code(o)] for o, _ in classes if o}:
            raise AlcurioError(f"You have answered {listing(lost)}, so it can only be renamed.")
        if (names, keys) != (self.classes, self._keys):
            task = labelling_task(self.task.dataset, self.setup.preparation, names)
            aim = self.aim.but(find=self.aim.find and dict(classes).get(self.aim.find, "").strip())
            self.answers.journal.write(self.topic, self._settings(keys, task, aim), {})
            self.task, self._keys, self.aim = task, keys, aim
            self._log.begin(self.setup, task)

    def used_classes(self) -> set[str]:
        """The classes that any answer refers to, even one that was taken back."""
        keys = {answer.label for answer in self.answers.rows if answer.topic == self.topic}
        return {name for key, name in zip(self._keys, self.classes, strict=True) if key in keys}

    def code(self, name: str) -> int:
        """The number of the class that has a name, in any letter case."""
        try:
            return [each.casefold() for each in self.classes].index(name.strip().casefold())
        except ValueError:
            there = listing(self.classes, most=30)
            raise AlcurioError(f'There is no class "{name}". The classes: {there}.') from None

    def save(self) -> None:
        """Bring the journal up to date with the settings and the log."""
        log = self._log
        entries = {place: log.entries[place].document() for place in log.unsaved}
        settings = self._settings(self._keys, self.task, self.aim)
        self.answers.journal.write(self.topic, settings, entries)
        log.unsaved.clear()

    def _settings(self, keys: list[int], task: Task, aim: Aim) -> Document:
        classes = list(zip(keys, task.classes, strict=True))
        return {"setup": self.setup.flat(every=True), "classes": classes, "aim": aim.settings()}

    def _answer(self, item: int, said: str | Verdict, how: How) -> Answer:
        if isinstance(said, Verdict):
            return Answer(self.topic, self._rows[item], said, how)
        return Answer(self.topic, self._rows[item], Verdict.CLASS, how, self._keys[self.code(said)])

    def _choose(self) -> Entry | None:
        run, policy = self._log.trial.run, self.setup.policy
        self._log.adopt(policy)
        known = run.known()
        unanswered = known.is_open
        unanswered[list(self._audits)] = False
        items, taught = np.flatnonzero(unanswered), np.unique(known.answers)
        if len(items) and len(taught) > 1:
            if run.labels >= _AUDIT_FROM and self._audit_is_due():
                chances = audit.chances(known.weights[:, items])
                rng = np.random.default_rng([self.setup.seed, len(self._log.entries)])
                drawn = rng.choice(len(items), p=chances)
                question = Given(int(items[drawn]), "kept back to audit the model")
                return Entry(question, How.AUDITED, policy, float(1 / chances[drawn]))
            if self.aim.find and (wanted := self.code(self.aim.find)) in taught:
                best = items[log_odds(known.weights, wanted)[items].argmax()]
                return Entry(Given(int(best), "a search for more of a class"), How.ASKED, policy)
        asked = run.ask()
        return Entry(asked, How.ASKED, policy) if asked else None

    def _audit_is_due(self) -> bool:
        """Audits are evenly spaced among the questions that the person hears."""
        heard = sum(
            entry.how is How.ASKED and entry.question.item not in self._audits
            for entry in self._log.entries
        )
        turn, share = heard + len(self._audits), self.aim.audit
        return int((turn + 1) * share + 1e-9) > int(turn * share + 1e-9)


def recommended(setup: Setup, dataset: Dataset) -> Setup:
    """The set-up that suits a labelling job. A made-up problem keeps the one being explored."""
    if dataset.truth:
        return setup
    return Setup(source=setup.source, seed=setup.seed).updated(
        RECOMMENDED | {"components": COMPONENTS}
    )


def _for_a_person(setup: Setup, dataset: Dataset, target: str) -> Setup:
    """Without anything that reads labels which the person has not given."""
    policy = setup.policies[-1].policy
    policy = policy.but(batch=1, sigma="auto" if policy.sigma == "cv" else policy.sigma)
    fixed = {"start": "none", "budget": len(dataset), "margin": 0, "select": False, "noise": 0}
    return setup.changed_at(0, policy).updated(fixed | {"target": target * bool(dataset.targets)})
