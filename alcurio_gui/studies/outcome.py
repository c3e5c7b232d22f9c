"""What is kept of one finished run."""

from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.learn.metrics import HardScores, leader
from alcurio_gui.sampling.run import Batch
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.titles import admissions
from alcurio_gui.sampling.trial import Tasks, Trial

MEASURES = {
    "auc": "AUC",
    "balanced_accuracy": "balanced accuracy",
    "f1": "F1",
    "found": "rare-class items found",
}


class Outcome(NamedTuple):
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
    """Run a set-up to its end."""
    task = tasks(setup)
    counts = np.bincount(task.truth)
    rare = int(np.where(counts, counts, np.inf).argmin())
    hard_scores = HardScores(task.test_truth, len(task.classes), rare)
    hard: list[tuple[float, float]] = []

    def observe(batch: Batch, weights: Floats) -> None:
        decided = leader(batch.policy.decisive(batch.known.learner, weights, batch.end))
        hard.append(hard_scores(decided))

    trial = Trial(setup, task, observe).finish()
    known, labels = trial.run.known(), np.array(trial.positions)
    found = np.cumsum(task.truth[known.labelled] == rare)[labels - 1]
    return Outcome(
        labels=labels,
        scores=np.vstack([trial.aucs, np.transpose(hard), found]),
        rows=task.rows[known.labelled],
        sigma=trial.run.sigma(setup.policy),
        caption=admissions(setup, task, [setup.policy.strategy.caveat(known)]),
        split=task.split,
    )
