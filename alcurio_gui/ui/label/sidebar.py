"""What is being labelled. How the questions are chosen is under More."""

from collections.abc import Mapping

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QInputDialog, QPushButton, QWidget

from alcurio_gui.presenters.label_page import Page
from alcurio_gui.ui.answering import reveal_box
from alcurio_gui.ui.label.panel import KindPanel
from alcurio_gui.ui.label.together import TogetherChoice
from alcurio_gui.ui.widgets.basics import Picker, button, label, titled
from alcurio_gui.ui.widgets.layouts import column, holding, row


class Sidebar(QWidget):
    question_picked = Signal(str, str)  # its kind, and its name or ""

    def __init__(
        self,
        panels: Mapping[str, KindPanel],
        classes: QPushButton,
        guidelines: QPushButton,
        filing: list[QPushButton],
    ) -> None:
        super().__init__()
        self._panels, self._classes, self._guidelines = panels, classes, guidelines
        self.kind = Picker("Ask for", "The kind of question. A project can hold several.")
        self.target = Picker("Target", "What you are judging. Each has its own answers.")
        self.together, self.reveal = TogetherChoice(), reveal_box()
        self.toggle = button("More  ▸", "Show or hide the other settings.", self._toggle, "quiet")
        self._more = holding(column(*(panel.more for panel in panels.values()), guidelines))
        self._more.hide()
        what = titled(self.kind), titled(self.target), row(70, classes, spacing=0)
        how = column(
            *(each.settings for each in panels.values()), 6, self.reveal, row(self.toggle, None)
        )
        project = column(label("Project", "muted"), *filing, spacing=5)
        self.setLayout(column(*what, self.together, how, self._more, None, project, spacing=6))
        self.kind.picked.connect(self._pick_kind)
        self.target.picked.connect(self._pick_target)

    def show_page(self, page: Page) -> None:
        question = page.question
        self.kind.offer({kind: panel.title for kind, panel in self._panels.items()}, question.kind)
        self.target.offer({**{name: name for name in page.targets}, "": "New…"}, question.name)
        self.reveal.setChecked(not page.is_blind)
        self.toggle.setVisible(page.is_started)
        self._guidelines.setVisible(page.is_started)
        self.together.show_page(page)
        self._classes.setVisible(page.is_started and question.kind == "classes")
        for kind, panel in self._panels.items():
            for widget in (panel.settings, panel.more):
                widget.setVisible(page.is_started and kind == question.kind)

    def _toggle(self) -> None:
        self._more.setVisible(self._more.isHidden())
        self.toggle.setText("More  ▸" if self._more.isHidden() else "Less  ▴")

    def _pick_kind(self, kind: str) -> None:
        self.question_picked.emit(kind, "")

    def _pick_target(self, name: str) -> None:
        if not name:
            name, accepted = QInputDialog.getText(self, "A new target", "What will you judge?")
            name = name.strip() if accepted else ""
        self.question_picked.emit(self.kind.currentData(), name)
