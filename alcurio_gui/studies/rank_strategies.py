"""The strategies that choose pairs, compared over the same folds of speakers."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress, unwatched
from alcurio_gui.ranking.choice import STRATEGIES
from alcurio_gui.ranking.pairs import Pairs
from alcurio_gui.ranking.precision import KS
from alcurio_gui.ranking.protocol import Design, Fold, Splits
from alcurio_gui.ranking.simulation import needed_to_match, positions, simulate
from alcurio_gui.settings import Settings, setting
from alcurio_gui.studies.rank_jobs import Jobs
from alcurio_gui.studies.statistics import Interval, confidence


@dataclass(frozen=True)
class PairSimulation(Settings):
    """How long the simulated runs are, and what their curves show."""

    comparisons: int = setting(
        200, "How many pairs each simulated run asks about.", low=1, high=20_000, slider=(20, 2_000)
    )
    k: str = setting(
        "mean",
        "The percentage of the items at which the strategies' precision is measured, or the mean "
        "over 10, 20 and so on to 100.",
        words=("mean", *map(str, KS)),
        label="K",
    )


class StrategyCurve(NamedTuple):
    """One strategy's curve."""

    strategy: str
    precision: Interval  # over the runs, and so given these speakers
    needs: int | None  # the comparisons from which it matches random pairs' last precision


@dataclass(frozen=True, eq=False)
class PairCurves:
    """The results so far, over the folds that every strategy has finished."""

    dataset: Dataset
    margin: float
    simulation: PairSimulation
    done: int
    total: int
    problem: str
    comparisons: Ints
    precisions: Floats  # (folds, strategies, positions, KS)
    split: str  # the folds and what they keep apart, once one has finished

    @cached_property
    def by_strategy(self) -> list[StrategyCurve]:
        """Each strategy's curve at the chosen K, with random pairs first."""
        if not len(self.precisions):
            return []
        ks = np.s_[:] if self.simulation.k == "mean" else [KS.index(int(self.simulation.k))]
        at_k = self.precisions[..., ks].mean(axis=-1)
        curves = {name: confidence(at_k[:, place]) for place, name in enumerate(STRATEGIES)}
        level = curves["random"].mean[-1]
        return [
            StrategyCurve(name, curve, needed_to_match(self.comparisons, curve.mean, level))
            for name, curve in curves.items()
        ]


class _Run(NamedTuple):
    margin: float
    comparisons: int
    fold: int
    strategy: str


class StrategyStudy:
    """Simulated runs of each strategy on each test fold.

    They use all the features, because a project has no ratings to select any by.
    """

    def __init__(
        self,
        dataset: Dataset,
        design: Design,
        margin: float,
        simulation: PairSimulation | None = None,
    ) -> None:
        self.dataset, self.design = dataset, design
        self.margin, self.simulation = margin, simulation or PairSimulation()
        self._jobs = Jobs(self._simulate)
        self._latest: tuple[int, Fold] | None = None

    def work(self) -> None:
        """Do the next simulated run."""
        self._jobs.do_next(self._wanted)

    def finish(self, progress: Progress = unwatched) -> PairCurves:
        """Do all the runs that are left."""
        while (curves := self.curves()).done < curves.total:
            progress("Asking about pairs", curves.done, curves.total)
            self.work()
        if curves.problem:
            raise AlcurioError(curves.problem)
        return curves

    def curves(self) -> PairCurves:
        """The results so far."""
        wanted, jobs = self._wanted, self._jobs
        problem = next((jobs.problems[run] for run in wanted if run in jobs.problems), "")
        finished = [jobs.results[run] for run in wanted if run in jobs.results and not problem]
        folds, at = len(finished) // len(STRATEGIES), positions(self.simulation.comparisons)
        shape = folds, len(STRATEGIES), len(at), len(KS)
        precisions = np.reshape(finished[: folds * len(STRATEGIES)], shape)
        total = 0 if problem else len(wanted)
        done, split = len(finished), self._splits.words if finished else ""
        return PairCurves(
            self.dataset, self.margin, self.simulation, done, total, problem, at, precisions, split
        )

    @property
    def _wanted(self) -> list[_Run]:
        return [
            _Run(self.margin, self.simulation.comparisons, fold, strategy)
            for fold in range(2 * self.design.rounds)
            for strategy in STRATEGIES
        ]

    @cached_property
    def _splits(self) -> Splits:
        return Splits(self.dataset, self.design)

    def _simulate(self, run: _Run) -> Floats:
        if not self._latest or self._latest[0] != run.fold:
            split = self._splits.testing[run.fold]
            fold = self._splits.fold(split, self._splits.z_scores(split.train))
            self._latest = run.fold, fold
        fold = self._latest[1]
        Pairs(fold.offsets, run.margin).require()
        seed = self.design.seed * 1_000 + run.fold
        return simulate(fold, run.strategy, run.margin, run.comparisons, seed)
