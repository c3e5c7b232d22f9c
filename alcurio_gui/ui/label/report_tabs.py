"""The tabs beside the card: progress, history, answers to review, and the team."""

from collections.abc import Mapping

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame, QPushButton, QStackedWidget

from alcurio_gui.presenters.label_page import Page
from alcurio_gui.ui.label.history import AnswerList
from alcurio_gui.ui.label.panel import KindPanel
from alcurio_gui.ui.label.team import TeamPanel
from alcurio_gui.ui.widgets.basics import Tabs, label
from alcurio_gui.ui.widgets.layouts import column, holding, row, scrolling

_TABS = {
    "Progress": "How good the predictions are, and whether to stop.",
    "History": "Every answer, to hear again and change.",
    "Review": "Answers whose sound has changed, and those that the model finds least likely.",
    "Team": "How well the annotators agree, and what is left to settle.",
}
_DELAY_MS = 250  # A report that comes sooner needs no notice.


class ReportTabs(QFrame):
    revisited = Signal(tuple)  # the items of an answer that was picked from a list, or none

    def __init__(
        self, panels: Mapping[str, KindPanel], review: QPushButton, settle: QPushButton
    ) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setMinimumWidth(270)
        self._panels, tabs = panels, Tabs(_TABS)
        self.buttons = dict(zip(_TABS, tabs.buttons, strict=True))
        self.history = AnswerList("History", "Newest first", "Your answers will be listed here.")
        self.doubts = AnswerList("Review", "Most doubted first", "No answer needs a review.")
        self.team = TeamPanel(settle)
        self.caveat = label(style="muted", wrap=True)
        self.updating = label("Updating the report…", "muted")  # for the line below the views
        self.updating.hide()
        self._delay = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._delay.timeout.connect(self.updating.show)
        self._pages = QStackedWidget()
        progress = holding(column(self.caveat, *(panel.progress for panel in panels.values())))
        doubts = holding(column(self.doubts.area, review))
        for page in (scrolling(progress), self.history.area, doubts, self.team):
            self._pages.addWidget(page)
        self.setLayout(column(row(tabs, None), self._pages, margins=12))
        tabs.picked.connect(self._pages.setCurrentIndex)
        for answers in (self.history, self.doubts):
            answers.revisited.connect(self.revisited)

    def show_tab(self, title: str) -> None:
        self.buttons[title].click()

    def show_page(self, page: Page) -> None:
        self._show_updating(page.is_started and page.has_idle_work)
        panel = self._panels[page.question.kind]
        for each in self._panels.values():
            each.progress.setVisible(each is panel)
        self.buttons["Team"].setVisible(bool(page.team))
        if page.team:
            self.team.show_report(page.team)
        elif self._pages.currentWidget() is self.team:
            self.show_tab("Progress")
        self.caveat.setText(page.report.caveat if page.report else "")
        self.caveat.setVisible(bool(self.caveat.text()))
        if report := page.report:
            panel.show_report(report)
            shown = page.card.earlier if page.card else None
            self.history.show_answers(report.history, report.question, shown)
            self.doubts.show_answers(report.doubts, report.question, shown)

    def _show_updating(self, is_updating: bool) -> None:
        if not is_updating:
            self._delay.stop()
            self.updating.hide()
        elif not self._delay.isActive():
            self._delay.start()
