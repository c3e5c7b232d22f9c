"""Keeps the slow studies going, on a thread of their own so that the quick views never wait."""

import importlib
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.ranking.protocol import Design
from alcurio_gui.studies.rank_methods import Findings, MethodStudy, Training
from alcurio_gui.studies.rank_strategies import PairCurves, PairSimulation, StrategyStudy
from alcurio_gui.ui.worker import Worker


class RankSettings(NamedTuple):
    """All that the Rank workspace's sidebar sets, and whether the pair strategies are on show."""

    design: Design
    training: Training
    simulation: PairSimulation
    with_strategies: bool = False

    def settings(self) -> dict[str, Any]:
        return self.design.settings() | self.training.settings() | self.simulation.settings()


class Results(NamedTuple):
    """What the two studies have found so far, and with which settings."""

    chosen: RankSettings
    findings: Findings
    curves: PairCurves

    @property
    def progress(self) -> tuple[int, int]:
        """The pieces of work that are done, and that are wanted."""
        _, findings, curves = self
        if not self.chosen.with_strategies:
            return findings.done, findings.total
        return findings.done + curves.done, findings.total + curves.total


class Trainer(QObject):
    """Sends the work a piece at a time, and announces what is known after each."""

    advanced = Signal(object)
    selecting = Signal(str, int, int)

    def __init__(self, dataset: Dataset, chosen: RankSettings, parent: QObject) -> None:
        super().__init__(parent)
        self._dataset, self._requested = dataset, chosen
        self.latest: Results | None = None
        self.is_paused = False
        self._start(chosen)
        self.worker = Worker(self._produce, self)
        self.worker.delivered.connect(self._deliver)
        self.worker.failed.connect(self._halt)

    @property
    def has_work(self) -> bool:
        """Whether anything is left to do for the requested settings."""
        if not self.latest or self.latest.chosen != self._requested:
            return True
        done, total = self.latest.progress
        return done < total

    def request(self, chosen: RankSettings) -> None:
        """Go on with other settings.

        The work in progress is dropped, unless it selects features that are still wanted.
        """
        latest = self.latest
        is_selecting = not (
            latest and latest.findings.experiment and latest.chosen.design == chosen.design
        )
        waits = is_selecting and chosen.design == self._requested.design
        self._requested, self.is_paused = chosen, False
        (self.worker.send if waits else self.worker.cancel)(partial(self._adopt, chosen))

    def pause(self) -> None:
        """Drop the work in progress, and start no more until the next `request`."""
        self.is_paused = True
        self.worker.cancel(partial(self._adopt, self._requested))

    def _halt(self) -> None:
        self.is_paused = True

    def _deliver(self, results: Results) -> None:
        self.latest = results
        if self.has_work and self.worker.is_idle and not self.is_paused:
            self.worker.send(self._work)
        self.advanced.emit(results)

    # The rest runs on the worker's thread.

    def _start(self, chosen: RankSettings) -> None:
        self._in_use = chosen
        self._methods = MethodStudy(self._dataset, chosen.design, progress=self.selecting.emit)
        self._strategies = StrategyStudy(self._dataset, chosen.design, chosen.training.margin)

    def _adopt(self, chosen: RankSettings) -> None:
        if chosen.design != self._in_use.design:
            self._start(chosen)
        self._in_use, self._methods.training = chosen, chosen.training
        self._strategies.margin, self._strategies.simulation = (
            chosen.training.margin,
            chosen.simulation,
        )

    def _work(self) -> None:
        """What is on show comes first: the current margin, then the strategies, then the sweep."""
        importlib.import_module("scipy.special")  # Or the plots' bands load it on the GUI thread.
        findings, curves = self._methods.findings(), self._strategies.curves()
        methods_are_shown = findings.is_current or findings.problem
        if methods_are_shown and self._in_use.with_strategies and curves.done < curves.total:
            self._strategies.work()
        else:
            self._methods.work()

    def _produce(self) -> Results:
        return Results(self._in_use, self._methods.findings(), self._strategies.curves())
