"""The Rank workspace's views, each on its card."""

from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QSizePolicy, QStackedWidget, QWidget

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.ui.plots.drawing import CENTRE
from alcurio_gui.ui.rank.labels import AtMargin, RatingPlot, ReliabilityPlot, RetentionPlot
from alcurio_gui.ui.rank.order import Order, OrderView
from alcurio_gui.ui.rank.precision import PrecisionPlot, StrategyPlot
from alcurio_gui.ui.rank.retrieval import RetrievalView
from alcurio_gui.ui.rank.sweep import SweepTable
from alcurio_gui.ui.rank.trainer import Results
from alcurio_gui.ui.widgets.basics import Tabs, allow, button, label
from alcurio_gui.ui.widgets.layouts import column, holding, row

_TABS = {
    "Sweep": "Every margin against every number of pairs.",
    "Retrieval": "The items in ranked order, to hear and to save.",
    "Choosing pairs": "How many comparisons an oracle must answer, by how pairs are chosen.",
    "Order": "All the items as the project's own ratings and pairs order them, to hear.",
}
_NO_RANKING = "There is no ranking yet."


class Section(QStackedWidget):
    """Some views, or in their place one card that says why they have nothing to show."""

    def __init__(self, views: QWidget) -> None:
        super().__init__()
        self.notice: QLabel = label(style="muted", wrap=True)
        self.notice.setAlignment(CENTRE)
        self.addWidget(views)
        self.addWidget(holding(column(self.notice, margins=60), "card"))

    def show_problem(self, problem: str) -> None:
        self.notice.setText(problem)
        self.setCurrentIndex(bool(problem))


class Board(Section):
    """Above, what the margin does to the labels. Below, what is learnt from them."""

    def __init__(self, dataset: Dataset) -> None:
        super().__init__(views := QWidget())
        self.ratings, self.retention = RatingPlot(), RetentionPlot()
        self.reliability, self.precision = ReliabilityPlot(), PrecisionPlot()
        self.sweep, self.retrieval = SweepTable(), RetrievalView(dataset)
        self.strategies, self.order = StrategyPlot(), OrderView(dataset)
        self._order: Order | None = None
        self.tabs, self.pages = Tabs(_TABS), QStackedWidget()
        self.save = button("Save…", "Save the whole ranking as CSV.", style="link")
        self.save.hide()
        allow(self.save, _NO_RANKING)
        for page in (self.sweep, self.retrieval, self.strategies, self.order):
            self.pages.addWidget(page)
        self.tabs.picked.connect(self._show_page)
        self.tabs.buttons[-1].hide()

        above = _thirds(
            _card("Ratings", self.ratings),
            _card("How much is left", self.retention),
            _card("How far raters agree", self.reliability),
        )
        tabbed = column(row(self.tabs, None, self.save), self.pages, spacing=4, margins=8)
        below = _thirds(_card("How well it retrieves", self.precision), holding(tabbed, "card"))
        self.learning = Section(holding(below))
        views.setLayout(layout := column(above, self.learning))
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        for card in self.findChildren(QFrame, "card"):  # Fixed shares, whatever each would like.
            card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def show_labels(self, labels: AtMargin) -> None:
        for view in (self.ratings, self.retention, self.reliability):
            view.show_labels(labels)

    def show_order(self, order: Order | None) -> None:
        """A project's own target has a tab more, which comes to the front when it appears."""
        tab, had_order, self._order = self.tabs.buttons[-1], bool(self._order), order
        self.order.show_order(order)
        tab.setVisible(bool(order))
        if order and not had_order:
            self.learning.show_problem("")
            tab.click()
        elif tab.isChecked() and not order:
            self.tabs.buttons[0].click()

    def show_results(self, results: Results, is_paused: bool) -> None:
        _, findings, curves = results
        self.learning.show_problem("" if self._order else findings.problem)
        waiting = findings.problem or ("Stopped. Press Run to go on." if is_paused else "Training…")
        # The last margin's picture stays until the next is ready, so that a slider never blinks.
        if findings.is_current or not findings.results or is_paused:
            self.precision.show_findings(findings, waiting)
            self.retrieval.show_findings(findings, waiting)
        self.sweep.show_findings(findings, waiting)
        self.strategies.show_strategies(curves, waiting)
        allow(self.save, "" if findings.retrieval else _NO_RANKING)

    def stop_playing(self) -> None:
        self.retrieval.stop()
        self.order.stop()

    def _show_page(self, page: int) -> None:
        self.pages.setCurrentIndex(page)
        self.save.setVisible(self.pages.currentWidget() is self.retrieval)


def _thirds(*cards: QWidget) -> QGridLayout:
    """A row of three equal columns. The last card takes those that are left."""
    grid = QGridLayout()
    grid.setSpacing(0)  # The gaps are columns too, because Qt drops a gap that a card spans.
    grid.setContentsMargins(0, 0, 0, 0)
    for place, card in zip((0, 2, 4), cards, strict=False):
        grid.addWidget(card, 0, place, 1, 5 - place if card is cards[-1] else 1)
    for place in range(5):
        grid.setColumnStretch(place, 1 - place % 2)
        grid.setColumnMinimumWidth(place, 8)
    return grid


def _card(title: str, view: QWidget) -> QFrame:
    heading = label(title, bold=True)
    heading.setContentsMargins(6, 2, 0, 0)
    layout = column(heading, spacing=2, margins=8)
    layout.addWidget(view, 1)
    return holding(layout, "card")
