"""Compare's other page: the strategies that choose pairs for an oracle to put in order."""

from dataclasses import replace
from functools import partial
from operator import methodcaller
from typing import Any

from PySide6.QtWidgets import QApplication, QWidget

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.presenters.commands import ranking_command
from alcurio_gui.project.answered import source_of
from alcurio_gui.ranking.protocol import Design
from alcurio_gui.readers.source import Source
from alcurio_gui.studies.rank_methods import Training
from alcurio_gui.studies.rank_report import pair_table
from alcurio_gui.studies.rank_strategies import PairCurves, PairSimulation, StrategyStudy
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.rank.precision import StrategyPlot
from alcurio_gui.ui.widgets.basics import Picker, titled
from alcurio_gui.ui.widgets.controls import Form
from alcurio_gui.ui.widgets.layouts import column, holding
from alcurio_gui.ui.widgets.run_bar import RunBar
from alcurio_gui.ui.workspace import Workspace, lay_out

_MARGIN = replace(
    Training.declared()["margin"],
    help="Ratings that differ by no more than this are answered as about the same.",
)


class ComparePairs(Workspace):
    title = "Compare"

    def __init__(self, dataset: Dataset, source: Source, switch: QWidget) -> None:
        super().__init__(dataset, self._produce)
        self._source, self._is_paused = source, False
        design = Design(target=next(iter(dataset.ratings)))
        self._study = StrategyStudy(dataset, design, _MARGIN.default)
        self.curves: PairCurves | None = None
        self.target = Picker("Rating", "The rating that the simulated oracle answers by.")
        self.target.offer({name: name for name in dataset.ratings}, design.target)
        protocol = (Design.declared()[name] for name in ("rounds", "split_by", "seed"))
        self.form = Form([_MARGIN, *PairSimulation.declared().values(), *protocol])
        self.plot, self.bar = StrategyPlot(), RunBar(self.play)
        panel = column(switch, titled(self.target), self.form, None)
        lay_out(self, holding(panel), holding(column(self.plot, margins=10), "card"), self.bar)
        self.target.picked.connect(self._pick_target)
        self.form.changed.connect(self._change)
        self.worker.delivered.connect(self._show)
        self.worker.failed.connect(self.cancel)

    def why_not(self, action: str) -> str:
        if action == "save_setup":
            return "These settings are not part of a set-up. Use Copy as command."
        has_curves = action in ("play", "cancel") or (self.curves and self.curves.by_strategy)
        return "" if has_curves else "No run has finished yet."

    def resume(self) -> None:
        self._change({})

    def play(self) -> None:
        self.resume() if self._is_paused else self.cancel()

    def cancel(self) -> None:
        self._is_paused = True
        self.worker.cancel(self._study.curves)

    def export_figure(self) -> None:
        from alcurio_gui.ui.export import ExportDialog

        subject = StrategyPlot, methodcaller("show_strategies", self.curves)
        ExportDialog(self, {"strategies": subject}).open()

    def export_results(self) -> None:
        from alcurio_gui.project.tables import write_table

        assert self.curves
        if path := dialogs.ask_to_save(self, "Save the curves", "pairs.csv", "CSV (*.csv)"):
            self.save(path, write_table, pair_table(self.curves))

    def copy_command(self) -> None:
        study = self._study
        values = {**study.design.unusual(), "oracle": study.margin, **study.simulation.unusual()}
        source = source_of(
            self.dataset, study.design.target or next(iter(self.dataset.ratings)), self._source
        )
        QApplication.clipboard().setText(ranking_command("rank", source, values))
        self.said.emit("Copied the command that runs this comparison.")

    def _pick_target(self, target: str) -> None:
        self._change({"target": target})

    def _change(self, values: dict[str, Any]) -> None:
        self._is_paused = False
        self.worker.cancel(partial(self._adjust, values))  # The run in hand may take seconds.

    def _adjust(self, values: dict[str, Any]) -> None:
        study = self._study
        design, simulation = study.design.taking(values), study.simulation.taking(values)
        if design != study.design:
            study = self._study = StrategyStudy(study.dataset, design, study.margin)
        study.margin, study.simulation = values.get("margin", study.margin), simulation

    def _produce(self) -> PairCurves:
        return self._study.curves()

    def _show(self, curves: PairCurves) -> None:
        self.curves = curves
        is_running = curves.done < curves.total and not self._is_paused
        self.plot.show_strategies(
            curves, "Running the first folds…" if is_running else "Press Run."
        )
        self.bar.show_state(is_running, curves.done < curves.total)
        self.bar.show_progress("Runs", curves.done, curves.total)
        if is_running and self.worker.is_idle:
            self.worker.send(self._study.work)
