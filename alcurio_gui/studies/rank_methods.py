"""Rank-SVM against SVM and SVR: at one margin, and over a sweep of margins and pair counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress, unwatched
from alcurio_gui.ranking.experiment import Experiment, Method, MethodResult
from alcurio_gui.ranking.methods import METHODS
from alcurio_gui.ranking.protocol import Design, Splits
from alcurio_gui.settings import Settings, setting
from alcurio_gui.studies.rank_jobs import Jobs, one_thread

MARGINS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7)
PAIRS = (1_000, 5_000, 10_000)


@dataclass(frozen=True)
class Training(Settings):
    """Which labels the methods learn from."""

    margin: float = setting(
        0.4,
        "How far apart two ratings must be to make a pair, and the width of the middle band that "
        "gets no class, on a scale from −1 to 1.",
        low=0,
        high=2,
        slider=(0, 1),
    )
    pairs: int = setting(
        5_000,
        "How many pairs the Rank-SVM trains on, drawn from those that the margin leaves.",
        low=1,
        high=10_000_000,
        slider=(100, 100_000),
    )

    @property
    def methods(self) -> tuple[Method, ...]:
        return Method.all_at(self.margin, self.pairs)


class Retrieval(NamedTuple):
    """Every item, from the highest score to the lowest."""

    rows: Ints
    scores: Floats


@dataclass(frozen=True, eq=False)
class Findings:
    """The results of a `MethodStudy` so far."""

    training: Training
    margins: Sequence[float]
    pairs: Sequence[int]
    done: int
    total: int
    problem: str  # why nothing can be learnt from this data
    experiment: Experiment | None
    results: Mapping[Method, MethodResult]
    problems: Mapping[Method, str]
    retrieval: Retrieval | None
    is_tuned: bool = False  # whether the sweep chose the settings, and not the user

    @property
    def compared(self) -> Sequence[Method]:
        """The methods to plot. Beside a tuned Rank-SVM, the SVM has its own best margin too."""
        return [each.method for each in self.winners] if self.is_tuned else self.training.methods

    @property
    def is_current(self) -> bool:
        """Whether each method has been tried at the current margin."""
        return all(each in self.results or each in self.problems for each in self.training.methods)

    @property
    def swept(self) -> list[Method]:
        """Every method at every margin and number of pairs of the sweep."""
        return _swept(self.margins, self.pairs)

    def best(self, name: str) -> MethodResult | None:
        """A method at the sweep's settings that did best on the development speakers."""
        own = [self.results[m] for m in self.swept if m.name == name and m in self.results]
        return max(own, key=lambda result: result.development, default=None)

    @property
    def winners(self) -> list[MethodResult]:
        """The `best` result of each method that has any."""
        return [result for name in METHODS if (result := self.best(name))]


class MethodStudy:
    """The three methods on one design, at the current margin and over the sweep."""

    def __init__(
        self,
        dataset: Dataset,
        design: Design,
        margins: Sequence[float] = MARGINS,
        pairs: Sequence[int] = PAIRS,
        progress: Progress = unwatched,
    ) -> None:
        self.dataset, self.design, self.training = dataset, design, Training()
        self._margins, self._pairs, self._progress = margins, pairs, progress
        self._experiment: Experiment | None = None
        self._problem = ""
        self._jobs = Jobs(self._result)
        self._retrieved: tuple[MethodResult, Retrieval] | None = None

    def work(self) -> None:
        """Do one piece: the selection of features, a current method, or else one of the sweep."""
        if self._experiment:
            self._jobs.do_next(self._wanted)
            return
        try:
            with one_thread():
                self._experiment = Experiment(Splits(self.dataset, self.design), self._progress)
        except AlcurioError as error:
            self._problem = str(error)

    def finish(self) -> Findings:
        """Run the whole sweep, and retrieve with the Rank-SVM that development favours."""
        self.training = Training(self._margins[0], self._pairs[0])
        while not self._problem and (missing := self._jobs.missing(self._wanted)):
            self._progress("Training", len(self._wanted) - len(missing), len(self._wanted))
            self.work()
        if not (best := self.findings().best("rank-svm")):
            raise AlcurioError(self._problem or self._jobs.problems[self._wanted[0]])
        self.training = self.training.but(margin=best.method.margin, pairs=best.method.pairs)
        return replace(self.findings(), is_tuned=True)

    def findings(self) -> Findings:
        """The results so far."""
        total = 0 if self._problem else len(self._wanted)
        return Findings(
            self.training,
            self._margins,
            self._pairs,
            done=total - len(self._jobs.missing(self._wanted)) if total else 0,
            total=total,
            problem=self._problem,
            experiment=self._experiment,
            results=dict(self._jobs.results),
            problems=dict(self._jobs.problems),
            retrieval=self._retrieval(),
        )

    @property
    def _wanted(self) -> list[Method]:
        return list(dict.fromkeys([*self.training.methods, *_swept(self._margins, self._pairs)]))

    def _result(self, method: Method) -> MethodResult:
        assert self._experiment
        return self._experiment.result(method)

    def _retrieval(self) -> Retrieval | None:
        result = self._jobs.results.get(self.training.methods[0])
        if not (result and self._experiment):
            return None
        if not self._retrieved or self._retrieved[0] is not result:
            scores = self._experiment.scores(result)
            rows = np.argsort(-scores, kind="stable")
            self._retrieved = result, Retrieval(rows, scores[rows])
        return self._retrieved[1]


def _swept(margins: Sequence[float], pairs: Sequence[int]) -> list[Method]:
    return list(dict.fromkeys(t for m in margins for n in pairs for t in Method.all_at(m, n)))
