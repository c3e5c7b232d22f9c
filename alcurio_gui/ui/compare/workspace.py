"""The Compare workspace."""

from collections.abc import Callable
from functools import partial
from operator import methodcaller
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QStackedLayout, QWidget

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.presenters.commands import compare_command
from alcurio_gui.project.answered import sourced
from alcurio_gui.project.bookmark import Bookmark, View
from alcurio_gui.sampling.catalogue import strategies
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.strategies.random import Random
from alcurio_gui.sampling.titles import titles
from alcurio_gui.studies.comparison import Comparison, Standings
from alcurio_gui.studies.presets import Preset, experiments
from alcurio_gui.studies.report import REPORT, write_report
from alcurio_gui.studies.summary import Protocol
from alcurio_gui.ui.busy_line import BusyLine
from alcurio_gui.ui.compare.plot import ComparisonPlot, colours, on_show
from alcurio_gui.ui.compare.sweep import HeatMap, SweepBar
from alcurio_gui.ui.compare.table import ComparisonTable, SummaryTable
from alcurio_gui.ui.widgets.basics import Tabs, button, label, literal, menu_button, plain_tip
from alcurio_gui.ui.widgets.controls import Form
from alcurio_gui.ui.widgets.curve_list import CurveList
from alcurio_gui.ui.widgets.layouts import column, holding, row
from alcurio_gui.ui.widgets.run_bar import RunBar
from alcurio_gui.ui.widgets.setup_panel import SetupPanel
from alcurio_gui.ui.workspace import Workspace, lay_out

if TYPE_CHECKING:
    from alcurio_gui.ui.compare.pairs import ComparePairs

_PAGES = {
    "Items": "Strategies that choose which items to label.",
    "Pairs": "Strategies that choose which pairs to put in order.",
}
_ABOUT_TABLE = (
    "Each value has its 95% interval beside it. “>250” means that the goal is not held within "
    "a run of 250 labels."
)


class Compare(Workspace):
    title = "Compare"

    def __init__(self, dataset: Dataset, setup: Setup) -> None:
        super().__init__(dataset, self._produce)
        self.comparison = comparison = Comparison(dataset, setup, self.worker.wake)
        self.standings: Standings | None = None
        self._reported: set[AlcurioError] = set()

        self.curves = CurveList("Strategies")
        self.add, self._add_menu = menu_button("Add a strategy", "Add another curve.")
        self.settings = SetupPanel(dataset)
        self.protocol = Form(Protocol.declared().values())
        self.presets = [button(p.title, p.about, partial(self.load, p)) for p in experiments()]
        self.sweep = SweepBar(dataset.speakers is not None)
        self.plot, self.heat_map, self.table = ComparisonPlot(), HeatMap(), SummaryTable()
        self.plot.setToolTip(plain_tip("Click to open the nearest single run in Explore."))
        self.table.setToolTip(plain_tip(_ABOUT_TABLE))
        self.plot.hint = "Starting the runs…"
        self.heat_map.hide()
        self._row = 0  # of a sweep over two settings, the one whose curves are shown
        self.bar = RunBar(self.play)
        self._source = setup.source
        self.pairs: ComparePairs | None = None
        self.switch = self._switch(0)

        panel = column(self.switch, self.curves, self.add, 8, self.settings, 4, self.protocol, None)
        tools = row(label("Presets", "muted"), *self.presets, None, self.sweep, spacing=6)
        plots = row(self.plot, self.heat_map)
        plots.setStretch(0, 3)
        plots.setStretch(1, 2)
        results = holding(column(tools, plots, self.table, margins=10), "card")
        lay_out(items := QWidget(), holding(panel), results, self.bar)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(items)
        self.busy = BusyLine(self, self.worker)
        self.switch.setVisible(bool(dataset.ratings and dataset.feature_names))

        for signal, command in (
            (self.settings.changed, comparison.adjust),
            (self.protocol.changed, comparison.adjust),
            (self.sweep.changed, comparison.sweep),
            (self.curves.picked, comparison.pick),
            (self.curves.removed, comparison.remove),
        ):
            signal.connect(partial(self.worker.send, command))
        self.plot.clicked.connect(self._open_run)
        self.heat_map.picked.connect(self._pick_cell)
        self._add_menu.aboutToShow.connect(self._offer_strategies)
        self._add_menu.triggered.connect(self._add)
        self.worker.delivered.connect(self._show)
        self.worker.failed.connect(self._recover)

    @property
    def bookmark(self) -> Bookmark | None:
        if not self.standings:
            return None
        return Bookmark(self.standings.setup, view=View(labels=self.standings.setup.budget))

    @property
    def handed_on(self) -> Bookmark | None:
        """The run that came from Explore, whichever curve is highlighted."""
        return Bookmark(self.standings.adopted) if self.standings else None

    @property
    def front(self) -> Workspace:
        return self.pairs if self.pairs and self._pages.currentIndex() else self

    def enter(self, setup: Setup) -> None:
        self.worker.send(self.comparison.adopt, setup)
        self.worker.send(self.comparison.pause, self.front is not self)

    def take_runs(self, explored: Bookmark, first_colour: int) -> None:
        runs = list(explored.others)
        runs.insert(explored.view.place, explored.setup)
        self.worker.send(self.comparison.include, explored.others)
        self.worker.send(self.comparison.colour_like, runs, first_colour)

    def succeed(self, old: Workspace) -> None:
        if isinstance(old, Compare) and old.standings:
            self.worker.send(self.comparison.succeed, old.standings)

    def leave(self) -> None:
        if self.pairs:
            self.pairs.cancel()

    def show_pairs(self, wanted: int) -> None:
        """Turn to the page of pairs, or back. Only the page in front works."""
        from alcurio_gui.ui.compare.pairs import ComparePairs

        if not self.pairs:
            self.pairs = ComparePairs(self.dataset, self._source, self._switch(1))
            self.pairs.failed.connect(self.failed)
            self.pairs.said.connect(self.said)
            self.pairs.plot.set_theme(self.plot.theme)
            self._pages.addWidget(self.pairs)
        self._pages.setCurrentIndex(wanted)
        self.worker.send(self.comparison.pause, bool(wanted))
        self.pairs.resume() if wanted else self.pairs.cancel()

    def _switch(self, page: int) -> Tabs:
        switch = Tabs(_PAGES, style="")
        switch.select(page)
        switch.picked.connect(self.show_pairs)
        switch.picked.connect(lambda _: switch.select(page))  # The other page has its own.
        return switch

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
        if self.pairs:
            self.pairs.shut()
        self.comparison.close()

    def why_not(self, action: str) -> str:
        if action in ("play", "cancel"):
            return ""
        if not self.standings:
            return "There is no comparison yet."
        needs_results = action in ("export_figure", "export_results")
        return "No repeat has finished yet." if needs_results and not self.standings.results else ""

    def play(self) -> None:
        self.worker.send(self.comparison.pause, bool(self.standings and self.standings.is_running))

    def cancel(self) -> None:
        self.worker.send(self.comparison.pause, True)

    def export_figure(self) -> None:
        from alcurio_gui.ui.export import ExportDialog

        assert self.standings
        fill = methodcaller("show_standings", self.standings, self._row)
        views = {"curves": ComparisonPlot, "table": ComparisonTable, "heat map": HeatMap}
        ExportDialog(self, {name: (view, fill) for name, view in views.items()}).open()

    def export_results(self) -> None:
        if folder := self.ask_for_results(REPORT):
            assert self.standings
            results, protocol = self.standings.results, self.standings.protocol
            self.save(folder, write_report, self.dataset, results, protocol)

    def copy_command(self) -> None:
        assert self.standings
        standings = self.standings
        options = {
            "repeats": standings.protocol.repeats,
            **standings.protocol.but(band="confidence").unusual(),
        }
        options["sweep"] = tuple(axis.spec for axis in standings.axes)
        shown = [standings.setup] if standings.axes else standings.setups
        alike: dict[Setup, list[Setup]] = {}  # A command's curves differ only in their strategies.
        for setup in shown:
            alike.setdefault(setup.with_strategy(Random()), []).append(sourced(setup, self.dataset))
        commands = [
            compare_command(setups, options, f"results-{k + 1}" if k else "results")
            for k, setups in enumerate(alike.values())
        ]
        QApplication.clipboard().setText("\n".join(commands))
        what = "commands that run" if commands[1:] else "command that runs"
        self.said.emit(f"Copied the {what} this comparison.")

    def _open_run(self, labels: int, curve: int, value: float) -> None:
        """Of the nearest curve's repeats, the one that passes nearest to the click."""
        shown = on_show(self.standings, self._row) if self.standings else []
        entry = shown[curve].entry if 0 <= curve < len(shown) else None
        if self.standings and entry and entry.summary:
            colour = self.standings.colours[self.standings.current if entry.swept else curve]
            curves = entry.summary.curves
            position = max(int(curves.labels.searchsorted(labels, "right")) - 1, 0)
            repeat = int(abs(curves.values[:, position] - value).argmin())
            view = View(labels=int(curves.labels[position]))
            self.wants.emit(Bookmark(entry.setup.but(repeat=repeat), view=view), colour)
            self.said.emit(f"This is repeat {repeat} of {entry.title}.")

    def _pick_cell(self, cell: int) -> None:
        if self.standings and self.standings.axes and cell >= 0:
            self._row = cell // len(self.standings.axes[0].values)
            self._show(self.standings)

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
        if len(standings.axes) < 2 or self._row >= len(standings.axes[1].values):
            self._row = 0
        for view in (self.plot, self.heat_map, self.table):
            view.show_standings(standings, self._row)
        self.heat_map.setVisible(bool(standings.axes))
        rows = zip(titles(standings.setups), colours(standings), strict=True)
        self.curves.show_curves(list(rows), standings.current)
        self.bar.show_state(standings.is_running, standings.done < standings.total)
        self.bar.show_progress("Runs", standings.done, standings.total)
        if self.worker.is_idle:
            own = [entry.summary for entry in entries if entry.setup == standings.setup]
            sigma = own[0].outcomes[0].sigma if own and own[0] else None
            swept = {axis.setting.name: "This is being swept." for axis in standings.axes}
            self.settings.show_setup(standings.setup, sigma, swept)
            self.sweep.show_standings(standings)
            self.protocol.show_values(standings.protocol.settings())
        problems = {entry.problem for entry in entries if entry.problem}
        for problem in list(problems - self._reported)[:1]:
            self.failed.emit(problem)
        self._reported = problems
