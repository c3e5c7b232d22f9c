"""A run with the data as its oracle, scored on the test set as it goes."""

import bisect
from collections.abc import Hashable, Mapping
from itertools import groupby
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.dataset import UNLABELLED, Dataset
from alcurio_gui.data.splits import has_split
from alcurio_gui.data.task import Task, find_target, simulation_task
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import may_stop
from alcurio_gui.learn.learner import FITS_KEPT, CurveWeights, Learner
from alcurio_gui.learn.logistic import Logistic
from alcurio_gui.learn.metrics import Auc
from alcurio_gui.learn.parzen import Parzen
from alcurio_gui.processes import keep_freed_memory
from alcurio_gui.sampling.known import Stream, generator
from alcurio_gui.sampling.measures import MEASURES, DecisionScorer
from alcurio_gui.sampling.picks import Pick
from alcurio_gui.sampling.run import Batch, Run, check_class_count
from alcurio_gui.sampling.setup import Setup

_MOST_UNSCORED = 500  # Labels by which a Parzen window's curve may lag behind a run in progress.
_SCORED_CELLS = 1 << 19  # Weights that are scored together, few enough for the processor's cache.


class Tasks:
    """The simulation tasks of one data set. The latest are kept, for runs to share."""

    def __init__(self, dataset: Dataset) -> None:
        if not isinstance(dataset, Dataset):
            raise TypeError(f"expected a Dataset, such as load() gives, not {dataset!r:.60}")
        keep_freed_memory()
        self.dataset = dataset
        self._kept: LRUCache[Hashable, Task] = LRUCache(1 if dataset.features.size > 1e7 else 4)

    def __call__(self, setup: Setup) -> Task:
        draw = None if has_split(self.dataset) else (setup.seed, setup.repeat)
        if (key := (setup.preparation, draw)) not in self._kept:
            # A run checks this too, but splitting and selecting could take long before it.
            target = find_target(self.dataset, setup.preparation.target)
            if labels := self.dataset.labels.get(target):
                check_class_count(self.dataset, target, len(labels.classes))
            rng = generator(setup.seed, setup.repeat, Stream.SPLIT)
            self._kept[key] = simulation_task(self.dataset, setup.preparation, rng)
        return self._kept[key]


class Simulation:
    """A run, its task, and its learning curve."""

    def __init__(self, setup: Setup, task: Task, every_measure: bool = False) -> None:
        """Without `every_measure`, only the AUC is scored, which is quicker."""
        self.task = task
        self.run = Run(setup, task)
        self.positions: list[int] = []  # the number of labels after each scored batch
        self.curves: dict[str, list[float]] = {
            measure: [] for measure in (MEASURES if every_measure else ["auc"])
        }
        self._score_decisions = DecisionScorer(task) if every_measure else None
        self._scored = 0  # the position up to which the curve is complete
        self._oracle = _answers(setup, task)
        self._auc = Auc(task.test_truth)
        self._test_weights: dict[Learner, CurveWeights] = {}

    @property
    def aucs(self) -> list[float]:
        """The AUC at each of `positions`."""
        return self.curves["auc"]

    def reach(self, labels: int, scored: bool = True) -> None:
        """Let the data answer until the run has this many labels, or has ended."""
        run = self.run
        try:
            while run.labels < labels and run.ask():
                may_stop()
                self._answer(run.pending[: labels - run.labels])
                if scored and self._is_time_to_score():
                    self.score()
        except AlcurioError:
            if scored:  # The curve goes as far as the run did.
                self.score()
            raise
        if scored:
            self.score()
        # A curve may wait for the model to be fitted, but the run may not end without it.
        if run.labels >= run.budget and (why := run.known().learner.why_unfitted(run.labels)):
            raise AlcurioError(why)

    def _answer(self, questions: list[Pick]) -> None:
        answers = [self._oracle.item(question.item) for question in questions]
        if UNLABELLED in answers:
            self.run.bar(questions[answers.index(UNLABELLED)].item)
        else:
            self.run.tell(*answers)

    def _is_time_to_score(self) -> bool:
        """A Parzen window is scored for many batches at once, which is quicker.

        So is a logistic model, for as many as it keeps fits. Any other is scored at each step.
        Either way, one fit serves the strategy and the score.
        """
        batches = self.run.batches
        if batches and isinstance(batches[-1].policy.model, Logistic):
            return len(batches) % FITS_KEPT == 0
        if not batches or not isinstance(batches[-1].policy.model, Parzen):
            return True
        return batches[-1].end - self._scored >= _MOST_UNSCORED

    def finish(self) -> "Simulation":
        """Spend the whole budget."""
        self.reach(self.run.budget)
        return self

    def score(self) -> None:
        """Bring the curve up to date. Without true labels of two classes, there is none.

        It has no point where the model cannot be fitted yet.
        """
        if not self._auc.is_defined:
            return
        waiting = self.run.batches_from(self._scored)
        for (learner, _), group in groupby(waiting, lambda b: (b.known.learner, b.policy)):
            batches = list(group)
            together = _scored_together(learner, self.task.test)
            for start in range(0, len(batches), together):
                may_stop()
                self._score(learner, batches[start : start + together])

    def _score(self, learner: Learner, batches: list[Batch]) -> None:
        """Add the points of some consecutive batches to the curves."""
        ended = batches[-1].end
        batches = [b for b in batches if self._has_point_at(b.end)]
        if batches := [b for b in batches if not learner.why_unfitted(b.end)]:
            if learner not in self._test_weights:
                self._test_weights[learner] = CurveWeights(learner, self.task.test)
            positions = [batch.end for batch in batches]
            weights = self._test_weights[learner].along(positions)
            scores = self._score_decisions(batches, weights) if self._score_decisions else {}
            for measure, values in (scores | {"auc": self._auc.each(weights)}).items():
                self.curves[measure] += values.tolist()
            self.positions += positions
        self._scored = ended

    def _has_point_at(self, labels: int) -> bool:
        """Whether the curve is scored at a position. A subclass may skip some."""
        return True

    def inherit(self, parent: "Simulation", labels: int) -> None:
        """Take over the beginning that a branch shares with its parent, instead of redoing it."""
        for batch in parent.run.batches[len(self.run.batches) :]:
            if batch.end > min(labels, self.run.budget) or batch.start != self.run.labels:
                break
            self.run.record(batch.questions, batch.answers, batch.cuts)
        self._scored = min(self.run.labels, parent._scored)
        shared = bisect.bisect(parent.positions, self.run.labels)
        self.positions = parent.positions[:shared]
        self.curves = {measure: parent.curves[measure][:shared] for measure in self.curves}
        self.score()


class Lane(NamedTuple):
    """One of the runs that Explore shows side by side, with its learning curves."""

    title: str
    setup: Setup
    labels: Floats  # the positions that have been scored so far
    curves: Mapping[str, Floats]  # by measure

    @classmethod
    def of(cls, title: str, simulation: Simulation, setup: Setup | None = None) -> "Lane":
        curves = {measure: np.array(scores) for measure, scores in simulation.curves.items()}
        return cls(
            title,
            setup or simulation.run.setup,
            np.array(simulation.positions, dtype=float),
            curves,
        )

    @property
    def aucs(self) -> Floats:
        return self.curves["auc"]

    def scores_at(self, labels: int) -> dict[str, float]:
        """Each measure's latest value at a position; nothing before the curve begins."""
        points = int(self.labels.searchsorted(labels, "right"))
        return {name: float(curve[points - 1]) for name, curve in self.curves.items() if points}


def _scored_together(learner: Learner, test: Floats) -> int:
    """How many batches to score at once. With many features, more share each reading of `test`."""
    if not isinstance(learner.model, Parzen):
        return FITS_KEPT if isinstance(learner.model, Logistic) else 1
    cells = min(max(_SCORED_CELLS, test.size // 8), 8 * _SCORED_CELLS)
    return max(cells // (len(test) * learner.training.classes), 1)


def _answers(setup: Setup, task: Task) -> Ints:
    """What the oracle says of each item. In one repeat, every strategy meets the same mistakes."""
    if not setup.noise:
        return task.truth
    rng, classes = generator(setup.seed, setup.repeat, Stream.ORACLE), len(task.classes)
    draws, offsets = rng.random(len(task.dataset)), rng.integers(1, classes, len(task.dataset))
    wrong = (draws[task.rows] < setup.noise) & (task.truth != UNLABELLED)
    return np.where(wrong, (task.truth + offsets[task.rows]) % classes, task.truth)
