"""What the Label workspace shows before the first answer to a question."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from alcurio_gui.phrases import counted
from alcurio_gui.presenters.label_page import Page
from alcurio_gui.project.project import Project
from alcurio_gui.project.recent import recent_projects
from alcurio_gui.ui.label.panel import KindPanel
from alcurio_gui.ui.theme import font
from alcurio_gui.ui.widgets.basics import button, label
from alcurio_gui.ui.widgets.layouts import column, holding, row, scrolling

_MOST_RECENT = 4


class StartCard(QFrame):
    started = Signal()
    question_picked = Signal(str, str)  # its kind, and no name
    project_picked = Signal(Path)

    def __init__(self, project: Project, panels: Mapping[str, KindPanel]) -> None:
        super().__init__()
        self.setObjectName("card")
        self._project, self._panels = project, panels
        self._heading, self._about = label(), label(style="muted", wrap=True)
        self._heading.setFont(font(1.5, bold=True))
        self.start = button(
            "Start", "Go to the first question (Enter).", self.started.emit, "primary"
        )
        self.instead = {
            kind: button(
                each.link, f"Ask for {each.title}.", partial(self._pick_kind, kind), "link"
            )
            for kind, each in panels.items()
        }
        forms = (panel.form for panel in panels.values())
        ways = row(self.start, None, label("Or", "muted"), *self.instead.values(), spacing=10)
        form = column(self._heading, self._about, 6, *forms, 8, ways)
        if recent := [p for p in recent_projects() if p != project.file.path][:_MOST_RECENT]:
            form.addSpacing(18)
            form.addWidget(label("Or go on with another project", "muted"))
        for path in recent:
            link = button(path.stem, f"Open {path}.", partial(self._pick, path), "link")
            form.addLayout(row(link, None))
        page = holding(form)
        page.setFixedWidth(400)
        self.setLayout(column(scrolling(holding(column(None, row(None, page, None), None, None)))))

    def show_page(self, page: Page) -> None:
        shown, dataset = self._panels[page.question.kind], self._project.dataset
        words = {"way": "hear" if dataset.audio else "see", "items": counted(len(dataset), "item")}
        self._heading.setText(shown.heading)
        self._about.setText(f"{shown.about.format(**words)} Each answer is saved at once.")
        for kind, panel in self._panels.items():
            panel.form.setVisible(panel is shown)
            self.instead[kind].setVisible(panel is not shown)

    def _pick_kind(self, kind: str) -> None:
        self.question_picked.emit(kind, "")

    def _pick(self, path: Path) -> None:
        self.project_picked.emit(path)
