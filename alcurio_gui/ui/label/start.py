"""What the Label workspace shows before the first answer."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.sampling.explain import count
from alcurio_gui.store.recent import recent_projects
from alcurio_gui.ui.label.classes import ClassEditor
from alcurio_gui.ui.theme import font
from alcurio_gui.ui.widgets.basics import button, column, holding, label, row, scrolling

_MOST_RECENT = 4


class StartCard(QFrame):
    started = Signal(list)  # the classes, as `ClassEditor` gives them
    project_picked = Signal(Path)

    def __init__(self, dataset: Dataset) -> None:
        super().__init__()
        self.setObjectName("card")
        heading = label("Name the classes")
        heading.setFont(font(1.5, bold=True))
        way = "hear" if dataset.audio else "see"
        about = label(
            f"You will {way} one item at a time, and answer with a number key. "
            f"Alcurio asks for those it can learn most from, and predicts the rest of the "
            f"{count(len(dataset), 'item')}. Each answer is saved at once.",
            "muted",
            wrap=True,
        )
        self.editor = ClassEditor()
        self.editor.entered.connect(self._start)
        self.start = button(
            "Start labelling", "Go to the first item (Enter).", self._start, "primary"
        )
        self.editor.followers.append(self.start)
        form = column(heading, about, 6, self.editor, 8, row(self.start, None))
        if recent := recent_projects()[:_MOST_RECENT]:
            form.addSpacing(18)
            form.addWidget(label("Or go on with a project", "muted"))
        for path in recent:
            link = button(path.stem, f"Open {path}.", partial(self._pick, path), "link")
            form.addLayout(row(link, None))
            self.editor.followers.append(link)
        page = holding(form)
        page.setFixedWidth(400)
        self.setLayout(column(scrolling(holding(column(None, row(None, page, None), None, None)))))

    def _start(self) -> None:
        self.started.emit(self.editor.classes)

    def _pick(self, path: Path) -> None:
        self.project_picked.emit(path)
