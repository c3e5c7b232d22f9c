"""A run: a set-up, and an append-only log of questions, answers and cuts."""

import bisect
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import LRUCache

from alcurio_gui.arrays import Floats
from alcurio_gui.data.dataset import UNLABELLED, Dataset
from alcurio_gui.data.task import Task
from alcurio_gui.errors import AlcurioError
from alcurio_gui.learn.gaussian import GaussianProcess
from alcurio_gui.learn.learner import Learner, TrainingSet
from alcurio_gui.learn.model import Model
from alcurio_gui.sampling.catalogue import PluginError
from alcurio_gui.sampling.cuts import Place
from alcurio_gui.sampling.draws import Scores
from alcurio_gui.sampling.known import Known, Pool, Stream, generator
from alcurio_gui.sampling.picks import Best, FromZone, Given, Pick
from alcurio_gui.sampling.setup import Policy, Setup
from alcurio_gui.sampling.strategy import Choice, ZoneStrategy
from alcurio_gui.sampling.zones import ROOT, Partition, Zone, Zones

MOST_CLASSES = 200

_UTILITY_BYTES = 48 << 20
_STILL_OPEN = np.iinfo(np.int32).max

# For each task and plane, the cuts that its runs have found.
_cuts_found: WeakKeyDictionary[Task, dict[tuple[str, ...], dict[Hashable, Place | None]]]
_cuts_found = WeakKeyDictionary()


@dataclass(eq=False, slots=True)
class Batch:
    """Questions chosen together. The models and the cuts wait for the last answer."""

    known: Known  # what they were chosen from
    policy: Policy
    questions: list[Pick]
    answers: list[int] = field(default_factory=list)
    fed: Partition | None = None  # the zones with the answers in them, before any cut
    grown: Partition | None = None  # and after

    @property
    def start(self) -> int:
        return self.known.labels

    @property
    def end(self) -> int:
        return self.known.labels + len(self.questions)

    @property
    def cuts(self) -> dict[int, Place]:
        """The cuts that followed the batch, by the id of the zone that was cut."""
        if not (self.fed and self.grown) or self.fed is self.grown:
            return {}
        return {id: cut.place for id, cut in self.grown.cuts.items() if id not in self.fed.cuts}


class Run:
    """Chooses questions with `ask`, and learns answers with `tell`, from a person or the data.

    The task's true labels are read only here in the constructor, by the preparations that
    `Setup.foreknowledge` names. The run keeps no reference to them.
    """

    def __init__(self, setup: Setup, task: Task) -> None:
        check_class_count(task.dataset, task.target, len(task.classes))
        self.setup = setup
        self.budget = min(setup.budget, len(task.pool))
        self.batches: list[Batch] = []  # the answered ones
        self.cuts: tuple[tuple[int, int], ...] = ()  # (labels, the zone that was cut)
        self._open: Batch | None = None
        self._pool = _pool(setup, task)
        self._training = TrainingSet(task.pool, len(task.classes))
        self._start = _start_items(setup, task)[: self.budget]
        self._sigmas: dict[float | str, float] = {}
        self._learners: dict[tuple[Model, float | str], tuple[Learner, dict[Model, Model]]] = {}
        self._utilities: LRUCache[int, Floats] = LRUCache(_UTILITY_BYTES, lambda u: u.nbytes)
        self._partition: Partition | None = None
        for _, policy in setup.policies:
            self._prepare(policy, task)

    @property
    def labels(self) -> int:
        """The position: how many answers the run has."""
        return self._training.ends[-1] + (len(self._open.answers) if self._open else 0)

    def ask(self) -> Pick | None:
        """The question that awaits an answer, or None once the budget or the pool is used up."""
        if self._open is None:
            labels = self.labels
            if labels >= self.budget:
                return None
            known, policy = self.known(), self.setup.policy_at(labels)
            if labels < len(self._start):
                choice = Choice([Given(item, "a start item") for item in self._start[labels:]])
            else:
                choice = self._choose(policy, known, policy.batch)
            stop = self.budget  # A batch ends where another policy takes over.
            for since, _ in self.setup.changes:
                stop = since if labels < since < stop else stop
            if not choice.questions:
                return None
            self._open = Batch(known, policy, choice.questions[: stop - labels])
        return self._open.questions[len(self._open.answers)]

    def tell(self, *answers: int) -> None:
        """Answer the question that was asked, and with more answers the rest of its batch."""
        batch = self._open
        assert batch, "tell() follows ask()"
        if len(batch.answers) + len(answers) < len(batch.questions):
            batch.answers += answers
        else:
            self._close(
                Batch(batch.known, batch.policy, batch.questions, [*batch.answers, *answers])
            )

    @property
    def pending(self) -> list[Pick]:
        """The question that was asked, and the rest of its batch."""
        return self._open.questions[len(self._open.answers) :] if self._open else []

    def withdraw(self) -> None:
        """Take back the questions that have no answer."""
        batch, self._open = self._open, None
        if batch and batch.answers:
            self._close(replace(batch, questions=batch.questions[: len(batch.answers)]))

    def pose(self, question: Pick) -> None:
        """Ask a question that the strategy did not just choose, in place of any that is open."""
        self.withdraw()
        self._open = Batch(self.known(), self.setup.policy_at(self.labels), [question])

    def bar(self, item: int) -> None:
        """Never ask for an item: the oracle cannot answer for it."""
        self.withdraw()
        self._pool.closed_at[item] = self.labels
        if self._partition:
            self._partition = self._partition.barring(item)

    def record(
        self,
        questions: Sequence[Pick],
        answers: Sequence[int],
        cuts: Mapping[int, Place] | None = None,
    ) -> None:
        """Append a batch that the strategy did not just choose. Given `cuts`, make only those."""
        self.withdraw()
        policy = self.setup.policy_at(self.labels)
        self._close(Batch(self.known(), policy, list(questions), list(answers)), cuts)

    def change(self, policy: Policy, task: Task) -> None:
        """Follow another policy from the next question on. A question already asked stands."""
        self._prepare(policy, task)
        if self._open:
            del self._open.questions[len(self._open.answers) + 1 :]
        self.setup = self.setup.changed_at(self.labels + bool(self._open), policy)

    def known(self) -> Known:
        """The state after the last answered batch."""
        labels = self._training.ends[-1]
        policy = self.setup.policy_at(labels)
        learner, models = self._learners[policy.model, policy.sigma]
        if not isinstance(policy.strategy, ZoneStrategy):
            self._partition = None
        elif self._partition is None:
            self._partition = self._one_zone(labels)
        return Known(self._pool, learner, models.__getitem__, labels, self._partition)

    def batch_at(self, position: int) -> Batch | None:
        """The batch that holds the question asked when the run had this many labels."""
        index = bisect.bisect(self._training.ends, position) - 1
        return self.batches[index] if index < len(self.batches) else self._open

    def batches_from(self, position: int) -> list[Batch]:
        """The answered batches that start at a position or later."""
        return self.batches[bisect.bisect_left(self._training.ends, position) :]

    def utility(self, batch: Batch) -> Floats | None:
        """Every item's utility when a batch was chosen, if its strategy has such a thing."""
        if batch.start not in self._utilities and isinstance(batch.questions[0], Best):
            return self._choose(batch.policy, batch.known, batch.policy.batch).utility
        return self._utilities.get(batch.start)

    def sigma(self, policy: Policy) -> float | None:
        """The σ that a policy comes to, if it uses one."""
        return self._sigmas[policy.sigma] if policy.uses_sigma else None

    def _prepare(self, policy: Policy, task: Task) -> None:
        """Give a policy its learner, and its models what they take from the task, such as σ."""

        def sigma() -> float:
            if policy.sigma not in self._sigmas:
                self._sigmas[policy.sigma] = task.sigma(policy.sigma)
            return self._sigmas[policy.sigma]

        def readied(kind: Model) -> Model:
            if isinstance(kind, GaussianProcess):
                return kind.but(representation=task.space.representation, class_names=task.classes)
            return kind.ready(task.pool, sigma, self.setup.seed)

        ready = {kind: readied(kind) for kind in set(policy.strategy.models(policy.model))}
        ready |= {model: model for model in ready.values()}
        fresh = Learner(ready[policy.model], self._training), ready
        self._learners.setdefault((policy.model, policy.sigma), fresh)[1].update(ready)

    def _choose(self, policy: Policy, known: Known, size: int) -> Choice:
        try:
            choice = policy.strategy.choose(known, size)
        except AlcurioError:
            raise
        except Exception as error:
            what = f"{policy.strategy.name} failed at label {known.labels + 1}"
            raise PluginError.of(what, error, policy.strategy.origin) from error
        if choice.utility is not None and choice.utility.nbytes <= _UTILITY_BYTES:
            self._utilities[known.labels] = choice.utility
        return choice

    def _close(self, batch: Batch, cuts: Mapping[int, Place] | None = None) -> None:
        """Learn from a batch. Whatever may fail or be interrupted comes before any change."""
        items = [question.item for question in batch.questions]
        strategy, known = batch.policy.strategy, batch.known
        if known.partition and isinstance(strategy, ZoneStrategy):
            fed = strategy.feed(known, batch.questions, batch.answers)
            batch.fed = batch.grown = known.partition.updated(fed)
            if cuts is None:
                full = filter(strategy.is_full, fed)
                cuts = {zone.id: p for zone in full if (p := strategy.find_cut(known, zone))}
            for id, place in cuts.items():
                batch.grown = batch.grown.split(id, place, batch.end)
            for question in batch.questions:
                if isinstance(question, FromZone) and type(question.scores) is Scores:
                    question.scores.shrink(strategy.terms)
        self._training.add(items, batch.answers)
        self._pool.closed_at.put(items, batch.end)
        self.batches.append(batch)
        if cuts:
            self.cuts += tuple((batch.end, id) for id in cuts)
        self._open, self._partition = None, batch.grown

    def _one_zone(self, labels: int) -> Partition:
        """The partition before any cut, with the labels so far."""
        pool, training = self._pool, self._training
        waiting = pool.order[pool.closed_at[pool.order] > labels]
        items, answers = training.items(labels).tolist(), training.answers(labels).tolist()
        # Every zone that ever was stays in the log, so item numbers are kept small.
        members = np.arange(len(pool.order), dtype=np.int32)
        root = Zone(ROOT, members, waiting.astype(np.int32)).fed(items, answers, training.classes)
        return Partition(pool.coordinates, training.classes, Zones([root]))


def check_class_count(dataset: Dataset, target: str, classes: int) -> None:
    """Refuse more classes than a run takes: its time and memory grow with their square."""
    if classes > MOST_CLASSES:
        what = f'The column "{target}" of {dataset.name}' if target else dataset.name
        raise AlcurioError(
            f"{what} has {classes:,} classes, and a run takes at most {MOST_CLASSES}. "
            "If it holds ids or free text, choose another column with --target. "
            "Otherwise merge the rare classes."
        )


def _random_keys(setup: Setup, task: Task, stream: Stream) -> Floats:
    """One for each pool item. Each row gets one, so orders stay the same when the margin moves."""
    return generator(setup.seed, setup.repeat, stream).random(len(task.dataset))[task.rows]


def _pool(setup: Setup, task: Task) -> Pool:
    order = _random_keys(setup, task, Stream.ORDER).argsort()
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    coordinates = task.pool
    if setup.plane:
        coordinates = np.stack([task.space.axis(name).place(task.pool) for name in setup.plane]).T
    return Pool(
        features=task.pool,
        coordinates=coordinates,
        order=order,
        ranks=ranks,
        tie_breaks=generator(setup.seed, setup.repeat, Stream.TIES).random(len(order)),
        closed_at=np.full(len(order), _STILL_OPEN, dtype=np.int32),
        seed=setup.seed,
        repeat=setup.repeat,
        cuts=_cuts_found.setdefault(task, {}).setdefault(setup.plane, {}),
    )


def _start_items(setup: Setup, task: Task) -> list[int]:
    if setup.start == "none":
        return []
    keys = _random_keys(setup, task, Stream.START)
    if setup.start == "random":
        return keys.argsort()[:2].tolist()  # type: ignore[no-any-return]
    present = np.flatnonzero(np.bincount(task.truth[task.truth != UNLABELLED]))
    return [int(np.where(task.truth == label, keys, 2).argmin()) for label in present]
