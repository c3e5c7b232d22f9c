"""What the Label workspace shows before the first answer."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QLineEdit

from alcurio_gui.labelling.answers import CLASSES, PAIRS
from alcurio_gui.labelling.class_desk import ClassPage
from alcurio_gui.labelling.desk import Page
from alcurio_gui.phrases import counted
from alcurio_gui.project.project import Project
from alcurio_gui.project.recent import recent_projects
from alcurio_gui.ui.label.classes import ClassEditor
from alcurio_gui.ui.theme import font
from alcurio_gui.ui.widgets.basics import button, described, label
from alcurio_gui.ui.widgets.layouts import column, holding, row, scrolling

_MOST_RECENT = 4


class StartCard(QFrame):
    started = Signal(object)  # the classes, as `ClassEditor` gives them, or the pairs' dimension
    kind_picked = Signal(str)
    project_picked = Signal(Path)

    def __init__(self, project: Project) -> None:
        super().__init__()
        self.setObjectName("card")
        dataset = project.dataset
        way, items = "hear" if dataset.audio else "see", counted(len(dataset), "item")
        self._kind, self._target = CLASSES, ""
        self._words = {
            CLASSES: (
                "Name the classes",
                f"You will {way} one item at a time, and answer with a number key. Alcurio asks "
                "for those it can learn most from, and predicts the rest.",
            ),
            PAIRS: (
                "Name what to compare",
                f"You will {way} two items at a time, and say with a number key which has more of "
                f"it. From your answers Alcurio puts all {items} in order.",
            ),
        }
        self._heading, self._about = label(), label(style="muted", wrap=True)
        self._heading.setFont(font(1.5, bold=True))
        self.editor = ClassEditor()
        self.editor.entered.connect(self._start)
        self.dimension = QLineEdit(placeholderText="such as arousal")
        described(self.dimension, "Dimension", "What one item can have more of than another.")
        self.dimension.returnPressed.connect(self._start)
        self.start = button("Start", "Go to the first question (Enter).", self._start, "primary")
        self.instead = {
            kind: button(text, tip, partial(self._pick_kind, kind), "link")
            for kind, text, tip in (
                (PAIRS, "Compare pairs instead", "Say which of two items has more of something."),
                (CLASSES, "Give classes instead", "Give one item at a time its class."),
            )
        }
        buttons = row(self.start, None, *self.instead.values())
        form = column(self._heading, self._about, 6, self.editor, self.dimension, 8, buttons)
        if recent := [p for p in recent_projects() if p != project.file.path][:_MOST_RECENT]:
            form.addSpacing(18)
            form.addWidget(label("Or go on with another project", "muted"))
        for path in recent:
            link = button(path.stem, f"Open {path}.", partial(self._pick, path), "link")
            form.addLayout(row(link, None))
        page = holding(form)
        page.setFixedWidth(400)
        self.setLayout(column(scrolling(holding(column(None, row(None, page, None), None, None)))))

    @property
    def first(self) -> QLineEdit:
        """Where typing begins."""
        return self.editor.lines[0] if self._kind == CLASSES else self.dimension

    def show_page(self, page: Page) -> None:
        if isinstance(page, ClassPage):
            self.editor.show_classes(page.classes)
        elif page.topic != (self._target, self._kind):
            self.dimension.setText(page.topic.target)
        self._target, self._kind = page.topic
        heading, about = self._words[self._kind]
        self._heading.setText(heading)
        self._about.setText(f"{about} Each answer is saved at once.")
        self.editor.setVisible(self._kind == CLASSES)
        self.dimension.setVisible(self._kind == PAIRS)
        for kind, link in self.instead.items():
            link.setVisible(kind != self._kind)

    def _start(self) -> None:
        self.started.emit(self.editor.classes if self._kind == CLASSES else self.dimension.text())

    def _pick_kind(self, kind: str) -> None:
        self.kind_picked.emit(kind)

    def _pick(self, path: Path) -> None:
        self.project_picked.emit(path)
