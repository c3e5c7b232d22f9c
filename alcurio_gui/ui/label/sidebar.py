"""What is being labelled, and how the questions are chosen."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QInputDialog, QPushButton, QWidget

from alcurio_gui.learn.models import model_names
from alcurio_gui.sampling.catalogue import strategies
from alcurio_gui.sampling.desk import Page
from alcurio_gui.sampling.labelling import Aim
from alcurio_gui.ui.widgets.basics import Picker, column, described, label, row
from alcurio_gui.ui.widgets.controls import Form


class Sidebar(QWidget):
    target_picked = Signal(str)
    adjusted = Signal(dict)
    revealed = Signal(bool)

    def __init__(self, classes: QPushButton, filing: list[QPushButton]) -> None:
        super().__init__()
        self.target = Picker(
            "Target", "What you are judging. Each has its own classes and answers."
        )
        self.seek = Picker("Find", "Ask for what teaches the model most, or for one class.")
        self.strategy = Picker("Strategy", "How the next item is chosen. Explore has its settings.")
        self.model = Picker("Model", "The classifier that learns from your answers.")
        self.audit = Form([Aim.declared()["audit"]])
        self.reveal = QCheckBox("Reveal")
        self.reveal.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        described(self.reveal, "Reveal", "Show ids, the model's opinion and the data's own label.")
        asking = map(_titled, (self.seek, self.strategy, self.model))
        what = column(_titled(self.target), row(68, classes, spacing=0), spacing=6)
        project = column(label("Project", "muted"), *filing, spacing=5)
        self.setLayout(
            layout := column(
                what, 10, *asking, 8, self.audit, 6, self.reveal, None, project, spacing=6
            )
        )
        layout.setContentsMargins(2, 2, 10, 0)
        self.target.picked.connect(self._pick_target)
        self.reveal.clicked.connect(self.revealed)
        self.audit.changed.connect(self.adjusted)
        self._settings = {self.seek: "find", self.strategy: "strategy", self.model: "model"}
        for picker in self._settings:
            picker.picked.connect(self._pick)

    def show_page(self, page: Page) -> None:
        policy = page.setup.policy
        self.target.offer({**{name: name for name in page.targets}, "": "New…"}, page.target)
        more = {name: f"more {name}" for name in page.classes}
        self.seek.offer({"": "every class", **more}, page.aim.find)
        for picker, names, part in (
            (self.strategy, strategies(), policy.strategy),
            (self.model, model_names(), policy.model),
        ):
            picker.offer({name: name for name in (*names, part.name)}, part.name)
        self.audit.show_values(page.aim.settings())
        self.reveal.setChecked(not page.is_blind)

    def _pick(self, key: str) -> None:
        self.adjusted.emit({self._settings[self.sender()]: key})  # type: ignore[index]

    def _pick_target(self, name: str) -> None:
        if not name:
            name, accepted = QInputDialog.getText(self, "A new target", "What will you judge?")
            name = name.strip() * accepted
        self.target_picked.emit(name)


def _titled(picker: Picker) -> QHBoxLayout:
    title = label(picker.accessibleName())
    title.setFixedWidth(60)
    return row(title, picker)
