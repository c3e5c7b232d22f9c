"""An annotator's answers laid out as a run, one label at a time, for Explore and their curve."""

from itertools import groupby

from alcurio_gui.interrupts import may_stop
from alcurio_gui.labelling.annotations import Annotation, How
from alcurio_gui.labelling.class_learner import ClassLearner
from alcurio_gui.labelling.question import Query
from alcurio_gui.labelling.reasons import in_zones, read_reason
from alcurio_gui.sampling.picks import FromZone, Given, Pick
from alcurio_gui.sampling.setup import Policy
from alcurio_gui.sampling.simulation import Simulation
from alcurio_gui.sampling.strategies.random import Random

# From so many labels on, a curve has a point every so many: a long job cannot refit for each.
STRIDES = {0: 1, 50: 10, 500: 100}

_UNASKED = {How.IMPORTED: "an imported label", How.DATA: "a label that the data has"}


def _arrival(answer: Annotation) -> str:
    """The same for labels that came together: in the data, in an import or in one action."""
    return answer.how if answer.how in _UNASKED else answer.id.rpartition("-")[0]


class SparseSimulation(Simulation):
    """A simulation whose curve has its points at `STRIDES`."""

    def _has_point_at(self, labels: int) -> bool:
        return not labels % next(n for since, n in reversed(STRIDES.items()) if since <= labels)


class AnnotatorRun:
    """Follows a learner for as long as its answers only grow."""

    def __init__(self, learner: ClassLearner) -> None:
        self._learner, self._followed = learner, learner.run
        self._recorded = 0  # of the learner's answers
        self.simulation = SparseSimulation(learner.setup, learner.task, every_measure=True)
        self._simulations: dict[bool, Simulation] = {}

    @classmethod
    def of(
        cls, learner: ClassLearner, log: list[Query], earlier: "AnnotatorRun | None"
    ) -> "AnnotatorRun":
        """The run up to now, carrying on from an earlier one if that still holds."""
        run = earlier if earlier and earlier._followed is learner.run else cls(learner)
        run._catch_up({query.items: query for query in log})
        return run

    def pose(self, query: Query | None) -> None:
        """Make a query the run's open question."""
        run, task = self.simulation.run, self.simulation.task
        run.withdraw()
        if query and (item := task.item(query.items[0])) is not None:
            run.pose(self._reason(item, query))
        if run.setup.policy_at(run.labels + 1) != self._learner.setup.policy:
            run.change(self._learner.setup.policy, task)

    def simulated(self, at_random: bool) -> Simulation:
        """A run as long as the annotator's, with the data's own labels as the oracle."""
        if at_random not in self._simulations:
            setup = self._learner.setup
            setup = setup.with_strategy(Random()) if at_random else setup
            for labels, batch in STRIDES.items():
                setup = setup.changed_at(labels, setup.policy.but(batch=batch))
            self._simulations[at_random] = Simulation(
                setup, self.simulation.task, every_measure=True
            )
        self._simulations[at_random].reach(self.simulation.run.labels)
        return self._simulations[at_random]

    def _catch_up(self, queries: dict[tuple[str, ...], Query]) -> None:
        new = self._learner.answers.final[self._recorded :]
        for _, batch in groupby(new, _arrival):
            may_stop()
            self._record(annotations := list(batch), queries)
            self._recorded += len(annotations)

    def _record(self, batch: list[Annotation], queries: dict[tuple[str, ...], Query]) -> None:
        """Add some answers that came together, with the cuts that the learner had made by then."""
        learner, run, reasons, labels = self._learner, self.simulation.run, [], []
        for each in batch:
            if (item := learner.task.item(each.items[0])) is None:
                continue
            if each.is_skip or each.items[0] in learner.closed:
                run.bar(item)
                continue
            query = queries.get(each.items) if len(batch) == 1 else None
            unasked = Given(item, _UNASKED.get(each.how, "an item that you picked"))
            reasons.append(self._reason(item, query) if query else unasked)
            labels.append(learner.codes[each.value])
        if labels:
            run.withdraw()
            end, partition = run.labels + len(labels), run.known().partition
            waiting = learner.cuts[len(partition.cuts) :] if partition else []
            is_last = end == learner.run.labels
            made = (k for k, cut in enumerate(waiting, 1) if is_last or cut.labels <= end)
            due = waiting[: max(made, default=0)]
            run.record(reasons, labels, {cut.zone: cut.place for cut in due})

    def _reason(self, item: int, query: Query) -> Pick:
        """Why an item was asked, with the run set to the policy of that time."""
        found = read_reason(query.why, self._learner.space)
        reason, policy = found or (None, self._learner.setup.policy)
        self._adopt(policy)
        if isinstance(reason, FromZone):
            reason = in_zones(reason, self.simulation.run.known(), policy)
        return reason or Given(item, "a question from before the answers or settings changed")

    def _adopt(self, policy: Policy) -> None:
        run = self.simulation.run
        run.withdraw()
        if run.setup.policy_at(run.labels) != policy:
            run.change(policy, self.simulation.task)
