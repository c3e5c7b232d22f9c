"""The widgets for asking which of two items has more of something."""

from PySide6.QtWidgets import QLineEdit, QWidget

from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.annotations import Skip
from alcurio_gui.labelling.kinds.pairs import SAME, UNUSABLE_SIDES, PairProgress, Pairs
from alcurio_gui.labelling.question import Question
from alcurio_gui.presenters.label_page import Page
from alcurio_gui.presenters.label_report import Report
from alcurio_gui.ranking.choice import STRATEGIES
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.label.panel import KindPanel
from alcurio_gui.ui.label.tally import Tally
from alcurio_gui.ui.widgets.basics import described, label, titled
from alcurio_gui.ui.widgets.layouts import column, holding

_WORDS = ("A", SAME, "B", *Skip)


class Panel(KindPanel):
    title, link, heading = "which of a pair", "Compare pairs", "Name what to compare"
    about = (
        "You will {way} two items at a time, and say with a number key which has more of it. "
        "From your answers Alcurio puts all {items} in order."
    )

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._named = ""
        self.form = self.first = QLineEdit(placeholderText="such as arousal")
        described(self.first, "Dimension", "What one item can have more of than another.")
        self.strategy = self.picker(
            "strategy",
            "Pairs by",
            "How the next pair is chosen: to tell most about the whole order, "
            "where the order is most in doubt, or at random.",
        )
        self.settings, self.more = QWidget(), titled(self.strategy)
        self.advice, self.basis = label(wrap=True, bold=True), label(style="muted", wrap=True)
        about = "The sides are in random order, so A and B should come out about equal."
        self.tally = Tally(about, indent=116)
        self.progress = holding(column(self.advice, self.tally, self.basis, None, spacing=14))
        self.first.returnPressed.connect(self.entered)

    def worded(self) -> Question:
        if not (name := self.first.text().strip()):
            raise AlcurioError("Name what the pairs are compared on, such as arousal.")
        return Pairs(name)

    def show_page(self, page: Page) -> None:
        if page.question.name != self._named:
            self._named = page.question.name
            self.first.setText(self._named)
        if page.settings:
            self.strategy.offer(
                {name: name for name in reversed(STRATEGIES)}, page.settings["strategy"]
            )

    def show_report(self, report: Report) -> None:
        progress: PairProgress = report.progress
        self.advice.setText(progress.advice)
        self.tally.show_counts({words: progress.counts[words] for words in _WORDS})
        agreed, checked = progress.agreement
        agreement = f" You agree with the data's ratings on {agreed:,} of {checked:,}."
        self.basis.setText(
            f"You have met {progress.heard:,} of the {progress.items:,} items. All are scored by "
            f"their features: Export answers gives their order.{agreement if checked else ''}"
        )

    def say_unusable(self, parent: QWidget) -> object:
        sides = {side: side for side in UNUSABLE_SIDES}
        return dialogs.choose(parent, "Unusable", "Which one is to be set aside?", sides)
