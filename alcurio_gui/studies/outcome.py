"""What is kept of one finished run."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.task import Task
from alcurio_gui.sampling.measures import MEASURES
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.simulation import Simulation, Tasks
from alcurio_gui.sampling.titles import disclosures

DRAFT_LABELS, DRAFT_TEST_ITEMS = 250, 2_000


@dataclass(frozen=True, repr=False)
class Draft(Setup):
    """The start of a set-up's run, scored on a sample of the test set, to have a curve sooner."""


class Outcome(NamedTuple):
    """A run's learning curves and the items that it asked for, small enough to send and cache."""

    labels: Ints  # the position after each batch
    scores: Floats  # (measures, positions)
    rows: Ints  # the data set's rows, in the order of asking
    sigma: float | None
    caption: str
    split: str

    def curve(self, measure: str) -> Floats:
        return self.scores[list(MEASURES).index(measure)]  # type: ignore[no-any-return]

    @property
    def aucs(self) -> Floats:
        return self.curve("auc")


def outcome(tasks: Tasks, setup: Setup) -> Outcome:
    """Run a set-up to its end, or a `Draft` to `DRAFT_LABELS`."""
    task = tasks(setup)
    if isinstance(setup, Draft):
        task, setup = _with_test_sample(task), setup.but(budget=min(setup.budget, DRAFT_LABELS))
    simulation = Simulation(setup, task, every_measure=True).finish()
    known = simulation.run.known()
    return Outcome(
        labels=np.array(simulation.positions),
        scores=np.array([simulation.curves[measure] for measure in MEASURES]),
        rows=task.rows[known.labelled],
        sigma=simulation.run.sigma(setup.policy),
        caption=disclosures(setup, task, [setup.policy.strategy.caveat(known)]),
        split=task.split,
    )


def _with_test_sample(task: Task) -> Task:
    """The task with about `DRAFT_TEST_ITEMS` test items, among them some of every class."""
    by_class = np.argsort(task.test_truth, kind="stable")
    firsts = np.unique(task.test_truth, return_index=True)[1]
    kept = np.union1d(by_class[:: max(len(by_class) // DRAFT_TEST_ITEMS, 1)], firsts)
    return replace(task, test=task.test[kept], test_truth=task.test_truth[kept])
