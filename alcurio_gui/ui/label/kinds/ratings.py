"""The widgets for asking how much of something an item has."""

from PySide6.QtWidgets import QLineEdit, QWidget

from alcurio_gui.labelling.kinds.ratings import Ratings
from alcurio_gui.labelling.question import Question
from alcurio_gui.presenters.label_page import Page, Report
from alcurio_gui.ui.label.panel import KindPanel
from alcurio_gui.ui.widgets.basics import described, label
from alcurio_gui.ui.workspace import Workspace


class Panel(KindPanel):
    title, link, heading = "a rating on a scale", "Rate instead", "Name what to rate"
    about = "You will {way} one item at a time, and rate it with a key."

    def __init__(self, parent: Workspace) -> None:
        super().__init__(parent)
        self._workspace, self._named = parent, ""
        self.form = self.first = QLineEdit(placeholderText="such as arousal")
        described(self.first, "Dimension", "What an item can have more or less of.")
        self.settings, self.more = QWidget(), QWidget()
        self.progress = self.count = label()
        self.first.returnPressed.connect(self.entered)

    def worded(self, question: Question) -> Question:
        return Ratings.suggested(self._workspace.dataset, self.first.text().strip())

    def show_page(self, page: Page) -> None:
        if page.question.name != self._named:
            self._named = page.question.name
            self.first.setText(self._named)

    def show_report(self, report: Report) -> None:
        self.count.setText(f"{report.progress.counts.total():,} answered")
