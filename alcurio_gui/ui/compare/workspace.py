"""The Compare workspace."""

from collections.abc import Callable
from functools import partial
from operator import methodcaller

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QProgressBar

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.sampling.bookmark import Bookmark, View
from alcurio_gui.sampling.catalogue import strategies
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.strategies.random import Random
from alcurio_gui.store.commands import compare_command
from alcurio_gui.studies.comparison import Comparison, Protocol, Standings
from alcurio_gui.studies.presets import Preset, experiments
from alcurio_gui.studies.report import write_report
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.compare.plot import ComparisonPlot, colours
from alcurio_gui.ui.widgets.basics import (
    button,
    column,
    holding,
    label,
    literal,
    menu_button,
    row,
    scrolling,
)
from alcurio_gui.ui.widgets.controls import Form
from alcurio_gui.ui.widgets.curve_list import CurveList
from alcurio_gui.ui.widgets.setup_panel import SetupPanel
from alcurio_gui.ui.workspace import SIDEBAR_WIDTH, Workspace


class Compare(Workspace):
    title = "Compare"

    def __init__(self, dataset: Dataset, setup: Setup) -> None:
        super().__init__(self._produce)
        self.comparison = comparison = Comparison(dataset, setup, self.worker.wake)
        self.standings: Standings | None = None
        self._reported: set[AlcurioError] = set()

        self.curves = CurveList("Strategies")
        self.add, self._add_menu = menu_button("Add a strategy", "Add another curve.")
        self.settings = SetupPanel(dataset)
        self.protocol = Form(Protocol.declared().values())
        self.presets = [button(p.title, p.about, partial(self.load, p)) for p in experiments()]
        self.plot = ComparisonPlot()
        self.run = button("Run", "Start or stop the comparison (Space).", self.play, "primary")
        self.run.setMinimumWidth(70)
        self._bar = QProgressBar(textVisible=False)
        self._status = label(style="muted")

        panel = column(self.curves, self.add, 8, self.settings, 4, self.protocol, None)
        panel.setContentsMargins(2, 0, 10, 0)
        sidebar = scrolling(holding(panel))
        sidebar.setFixedWidth(SIDEBAR_WIDTH)
        presets = row(label("The paper's settings", "muted"), *self.presets, None)
        card = holding(column(presets, self.plot, margins=10), "card")
        footer = row(self.run, self._bar, self._status, spacing=12)
        footer.setContentsMargins(0, 4, 4, 4)
        self.setLayout(column(row(sidebar, card, spacing=4), footer, spacing=4))

        for signal, command in (
            (self.settings.changed, comparison.adjust),
            (self.protocol.changed, comparison.adjust),
            (self.curves.picked, comparison.pick),
            (self.curves.removed, comparison.remove),
        ):
            signal.connect(partial(self.worker.send, command))
        self._add_menu.aboutToShow.connect(self._offer_strategies)
        self._add_menu.triggered.connect(self._add)
        self.worker.delivered.connect(self._show)
        self.worker.failed.connect(self._recover)

    @property
    def bookmark(self) -> Bookmark | None:
        if not self.standings:
            return None
        return Bookmark(self.standings.setup, view=View(labels=self.standings.setup.budget))

    def enter(self, setup: Setup) -> None:
        self.worker.send(self.comparison.adopt, setup)
        self.worker.send(self.comparison.pause, False)

    def load(self, preset: Preset) -> None:
        current = self.standings.setup if self.standings else self.comparison.setups[0]
        setup = preset.setup(current)
        if setup.source == current.source:
            self.worker.send(self.comparison.load, setup, preset.strategies, preset.protocol)
        else:
            bookmark = Bookmark(setup, view=View(labels=setup.budget))
            self.needs_data.emit(bookmark, methodcaller("load", preset))

    def renew(self, fresh: Callable[[Setup], Setup]) -> None:
        self.worker.send(self.comparison.renew, fresh)

    def shut(self) -> None:
        super().shut()
        self.comparison.close()

    def why_not(self, action: str) -> str:
        if action in ("play", "cancel"):
            return ""
        entries = self.standings.entries if self.standings else ()
        if action in ("export_figure", "export_results"):
            return "Every curve needs a finished repeat first." * (
                not entries or not all(e.outcomes for e in entries)
            )
        return "There is no comparison yet." * (not entries)

    def play(self) -> None:
        self.worker.send(self.comparison.pause, bool(self.standings and self.standings.is_running))

    def cancel(self) -> None:
        self.worker.send(self.comparison.pause, True)

    def export_figure(self) -> None:
        from alcurio_gui.ui.export import ExportDialog

        standings = self.standings
        subject = ComparisonPlot, lambda plot: plot.show_standings(standings)
        ExportDialog(self, {"curve": subject}).open()

    def export_results(self) -> None:
        assert self.standings
        entries = self.standings.entries
        if folder := dialogs.ask_folder(self, "A folder for the comparison's tables"):
            setups = [entry.setup for entry in entries]
            names = [setup.policy.strategy.spec for setup in setups]
            paired = min(len(entry.outcomes) for entry in entries)
            outcomes = [entry.outcomes[:paired] for entry in entries]
            self.worker.send(write_report, folder, self.comparison.dataset, names, setups, outcomes)

    def copy_command(self) -> None:
        assert self.standings
        setups = [entry.setup for entry in self.standings.entries]
        QApplication.clipboard().setText(compare_command(setups, self.standings.protocol.repeats))
        self.said.emit("Copied the command that runs this comparison.")

    def _produce(self) -> Standings:
        return self.comparison.standings()

    def _offer_strategies(self) -> None:
        self._add_menu.clear()
        for name, kind in strategies().items():
            action = self._add_menu.addAction(literal(name))
            action.setData(name)
            action.setToolTip(kind().summary)

    def _add(self, action: QAction) -> None:
        current = self.standings.setup.policy.strategy if self.standings else Random()
        self.worker.send(self.comparison.add, strategies()[action.data()].like(current))

    def _recover(self) -> None:
        self.settings.forget()
        self.worker.wake()

    def _show(self, standings: Standings) -> None:
        self.standings, entries = standings, standings.entries
        self.plot.show_standings(standings)
        titles = [entry.title + " (failed)" * bool(entry.problem) for entry in entries]
        self.curves.show_curves(
            list(zip(titles, colours(standings), strict=True)), standings.current
        )
        self.run.setText("Stop" if standings.is_running else "Run")
        self.run.setEnabled(standings.done < standings.total)
        self._bar.setRange(0, standings.total)
        self._bar.setValue(standings.done)
        self._status.setText(f"{standings.done:,} / {standings.total:,} runs")
        if self.worker.is_idle:
            outcomes = entries[standings.current].outcomes
            self.settings.show_setup(standings.setup, outcomes[0].sigma if outcomes else None)
            self.protocol.show_values(standings.protocol.settings())
        problems = {entry.problem for entry in entries if entry.problem}
        for problem in problems - self._reported:
            self.failed.emit(problem)
        self._reported = problems
