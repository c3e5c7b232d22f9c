"""The Rank workspace: one margin, and everything that follows from it."""

from collections.abc import Mapping
from functools import cache, partial
from operator import methodcaller
from typing import Any

from PySide6.QtWidgets import QApplication

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.presenters.commands import ranking_command
from alcurio_gui.project.answered import Answered, source_of
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.ranking.margins import MarginStudy
from alcurio_gui.ranking.protocol import Design
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.studies.rank_methods import MARGINS, PAIRS, Training
from alcurio_gui.studies.rank_report import RANK_REPORT, write_ranking, write_retrieval
from alcurio_gui.studies.rank_strategies import PairSimulation
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.plots.printed_table import MethodsTable
from alcurio_gui.ui.plots.sketch import NOTHING
from alcurio_gui.ui.rank.board import Board
from alcurio_gui.ui.rank.labels import AtMargin, RatingPlot, ReliabilityPlot, RetentionPlot
from alcurio_gui.ui.rank.order import Order
from alcurio_gui.ui.rank.precision import PrecisionPlot, StrategyPlot
from alcurio_gui.ui.rank.sidebar import Sidebar
from alcurio_gui.ui.rank.sweep import SweepTable
from alcurio_gui.ui.rank.trainer import RankSettings, Results, Trainer
from alcurio_gui.ui.widgets.run_bar import RunBar
from alcurio_gui.ui.workspace import Workspace, lay_out


class Rank(Workspace):
    """Its worker keeps the views of the labels up to date, and its `trainer` the slower ones."""

    title = "Rank"

    def __init__(self, data: Dataset | Answered, setup: Setup) -> None:
        answered = data if isinstance(data, Answered) else None
        dataset = data.dataset if isinstance(data, Answered) else data
        super().__init__(dataset, self._produce)
        self._setup = setup
        self._orders = cache(partial(_order, answered))
        self._studies = cache(partial(MarginStudy, dataset))
        design = Design(
            target=(answered and answered.target(rated=True)) or next(iter(dataset.ratings), "")
        )
        self.chosen = self._in_use = RankSettings(design, Training(), PairSimulation())
        self.labels: AtMargin | None = None
        self.trainer = Trainer(dataset, self.chosen, self)

        self.settings = Sidebar(dataset)
        self.board = board = Board(dataset)
        self.bar = RunBar(self.play)
        lay_out(self, self.settings, board, self.bar)

        self.settings.changed.connect(self.adjust)
        board.retention.moved.connect(self._move_margin)
        board.reliability.moved.connect(self._move_margin)
        board.sweep.picked.connect(self._use_cell)
        board.pages.currentChanged.connect(self._resume)
        board.save.clicked.connect(self._save_ranking)
        board.retrieval.failed.connect(self.failed)
        board.order.failed.connect(self.failed)
        self.worker.delivered.connect(self._show_labels)
        self.trainer.advanced.connect(self._show_results)
        self.trainer.selecting.connect(self.bar.show_progress)
        self.trainer.worker.failed.connect(self.failed)
        self._take_over(setup)

    @property
    def bookmark(self) -> Bookmark:
        """The margin here is a study's own, so the other workspaces get their set-up back."""
        return Bookmark(self._setup, ranking=self.chosen.settings())

    def enter(self, setup: Setup) -> None:
        if setup.preparation != self._setup.preparation:
            self._take_over(setup)
        self._setup = setup
        self._resume()

    def succeed(self, old: Workspace) -> None:
        """Keep the old workspace's settings, but rank by the rating that was answered since."""
        assert isinstance(old, Rank)
        self.adjust({k: v for k, v in old.chosen.settings().items() if k != "target"})

    def leave(self) -> None:
        self.cancel()

    def shut(self) -> None:
        self.board.stop_playing()
        self.trainer.worker.close()
        super().shut()

    def adjust(self, values: Mapping[str, Any]) -> None:
        """Change some settings, by name."""
        design, training, simulation, _ = self.chosen
        values = {**values, "target": values.get("target") or design.target}
        in_sight = self.board.pages.currentWidget() is self.board.strategies
        self.chosen = RankSettings(
            design.taking(values), training.taking(values), simulation.taking(values), in_sight
        )
        self.settings.show_settings(self.chosen)
        self.worker.send(self._use, self.chosen)
        self.trainer.request(self.chosen)

    def why_not(self, action: str) -> str:
        if action == "play":
            return "" if self.trainer.has_work else "There is nothing left to train."
        findings = self.trainer.latest.findings if self.trainer.latest else None
        if action == "export_results" and findings and findings.done < findings.total:
            return "The sweep must be finished first."
        if action == "cancel" or (self.labels and findings):
            return ""
        return self.board.notice.text() or "There is nothing on show yet."

    def play(self) -> None:
        if self.trainer.is_paused:
            self._resume()
        else:
            self.trainer.pause()

    def cancel(self) -> None:
        self.board.stop_playing()
        self.trainer.pause()

    def export_figure(self) -> None:
        from alcurio_gui.ui.export import ExportDialog

        assert self.trainer.latest
        _, findings, curves = self.trainer.latest
        labels = methodcaller("show_labels", self.labels)
        found = methodcaller("show_findings", findings, "Nothing is trained yet.")
        compared = methodcaller("show_strategies", curves, "Open the tab Choosing pairs first.")
        subjects = {
            "retention": (RetentionPlot, labels),
            "reliability": (ReliabilityPlot, labels),
            "ratings": (RatingPlot, labels),
            "precision": (PrecisionPlot, found),
            "sweep": (SweepTable, found),
            "table": (MethodsTable, found),
            "strategies": (StrategyPlot, compared),
        }
        ExportDialog(self, subjects).open()

    def export_results(self) -> None:
        assert self.labels
        assert self.trainer.latest
        _, findings, curves = self.trainer.latest
        if folder := self.ask_for_results(RANK_REPORT):
            self.save(folder, write_ranking, self.labels.curves, findings, curves)

    def copy_command(self) -> None:
        design, training, simulation, with_strategies = self.chosen
        name, values = "reliability", {"margin": tuple(sorted({*MARGINS, training.margin}))}
        settings: dict[str, Any] = {"target": design.target}
        if self.dataset.feature_names:
            name, settings = "rank", design.unusual()
            values["pairs"] = tuple(sorted({*PAIRS, training.pairs}))
            if with_strategies:
                settings |= {"oracle": training.margin, **simulation.unusual()}
        command = ranking_command(
            name, source_of(self.dataset, design.target, self._setup.source), settings | values
        )
        QApplication.clipboard().setText(command)
        self.said.emit("Copied the command that runs this study.")

    def _take_over(self, setup: Setup) -> None:
        """Start from the rating and the margin that are in use elsewhere, if any are."""
        how = setup.preparation
        target = {"target": how.target} if how.target in self.dataset.ratings else {}
        self.adjust(target | ({"margin": how.margin} if how.margin else {}))

    def _move_margin(self, margin: float) -> None:
        self.adjust({"margin": margin})

    def _use_cell(self, part: int) -> None:
        if part != NOTHING:
            _, margin, pairs = self.board.sweep.cells[part]
            values = {"margin": margin, "pairs": pairs}
            self.adjust({name: value for name, value in values.items() if value is not None})

    def _resume(self) -> None:
        self.adjust({})

    def _save_ranking(self) -> None:
        assert self.trainer.latest
        findings = self.trainer.latest.findings
        if path := dialogs.ask_to_save(self, "Save the ranking", "ranking.csv", "CSV (*.csv)"):
            self.save(path, write_retrieval, findings)

    # These two run on the worker's thread.

    def _use(self, chosen: RankSettings) -> None:
        self._in_use = chosen

    def _produce(self) -> tuple[AtMargin | str, Order | None]:
        """The labels at the margin, or why there are none, and the project's own order."""
        design, training, *_ = self._in_use
        try:
            study, margin = self._studies(design.target), training.margin
        except AlcurioError as error:
            return str(error), None
        labels = AtMargin(study, study.curves, study.at(margin), study.classes(margin))
        return labels, self._orders(study.target)

    def _show_labels(self, produced: tuple[AtMargin | str, Order | None]) -> None:
        labels, order = produced
        self.board.show_order(order)
        self.labels = None if isinstance(labels, str) else labels
        self.board.show_problem(labels if isinstance(labels, str) else "")
        if self.labels:
            self.board.show_labels(self.labels)

    def _show_results(self, results: Results) -> None:
        has_work, is_paused = self.trainer.has_work, self.trainer.is_paused
        self.board.show_results(results, is_paused)
        self.bar.show_state(has_work and not is_paused, has_work)
        doing = ("Stopped" if is_paused else "Training") if has_work else "Trained"
        self.bar.show_progress(doing, *results.progress)


def _order(answered: Answered | None, target: str) -> Order | None:
    if not (answered and (scores := answered.order(target))):
        return None
    return Order(scores.mean, answered.dataset.ratings[target].values)
