"""Keeps the slow studies going, on a thread of their own so that the quick views never wait."""

from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.ranking.protocol import Design
from alcurio_gui.studies.rank_methods import Findings, MethodStudy, Training
from alcurio_gui.studies.rank_strategies import Asking, PairCurves, StrategyStudy
from alcurio_gui.ui.worker import Worker


class Wishes(NamedTuple):
    design: Design
    training: Training
    asking: Asking
    with_strategies: bool = False

    def settings(self) -> dict[str, Any]:
        return self.design.settings() | self.training.settings() | self.asking.settings()


class Learnt(NamedTuple):
    wishes: Wishes
    findings: Findings
    curves: PairCurves

    @property
    def progress(self) -> tuple[int, int]:
        """The pieces of work that are done, and that are wanted."""
        _, findings, curves = self
        wanted = self.wishes.with_strategies
        return findings.done + wanted * curves.done, findings.total + wanted * curves.total


class Trainer(QObject):
    """Sends the work a piece at a time, and announces what is known after each."""

    learnt = Signal(object)
    selecting = Signal(str, int, int)

    def __init__(self, dataset: Dataset, wishes: Wishes, parent: QObject) -> None:
        super().__init__(parent)
        self._dataset, self._wished = dataset, wishes
        self.latest: Learnt | None = None
        self.is_paused = False
        self._start(wishes)
        self.worker = Worker(self._produce, self)
        self.worker.delivered.connect(self._deliver)
        self.worker.failed.connect(self._halt)

    @property
    def has_work(self) -> bool:
        if not self.latest or self.latest.wishes != self._wished:
            return True
        done, total = self.latest.progress
        return done < total

    def wish(self, wishes: Wishes) -> None:
        """Drops the piece in hand, unless that is a selection of features which is still wanted."""
        latest = self.latest
        is_selecting = not (
            latest and latest.findings.experiment and latest.wishes.design == wishes.design
        )
        waits = is_selecting and wishes.design == self._wished.design
        self._wished, self.is_paused = wishes, False
        (self.worker.send if waits else self.worker.cancel)(partial(self._adopt, wishes))

    def pause(self) -> None:
        self.is_paused = True
        self.worker.cancel(partial(self._adopt, self._wished))

    def _halt(self) -> None:
        self.is_paused = True

    def _deliver(self, learnt: Learnt) -> None:
        self.latest = learnt
        if self.has_work and self.worker.is_idle and not self.is_paused:
            self.worker.send(self._work)
        self.learnt.emit(learnt)

    # The rest runs on the worker's thread.

    def _start(self, wishes: Wishes) -> None:
        self._wishes = wishes
        self._methods = MethodStudy(self._dataset, wishes.design, progress=self.selecting.emit)
        self._strategies = StrategyStudy(self._dataset, wishes.design, wishes.training.margin)

    def _adopt(self, wishes: Wishes) -> None:
        if wishes.design != self._wishes.design:
            self._start(wishes)
        self._wishes, self._methods.training = wishes, wishes.training
        self._strategies.margin, self._strategies.asking = wishes.training.margin, wishes.asking

    def _work(self) -> None:
        """What is on show comes first: the current margin, then the strategies, then the sweep."""
        findings, curves = self._methods.findings(), self._strategies.curves()
        has_turn = findings.is_current or findings.problem
        if has_turn and self._wishes.with_strategies and curves.done < curves.total:
            self._strategies.work()
        else:
            self._methods.work()

    def _produce(self) -> Learnt:
        return Learnt(self._wishes, self._methods.findings(), self._strategies.curves())
