"""What is being labelled, and how the questions are chosen."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QInputDialog, QPushButton, QWidget

from alcurio_gui.labelling.answers import CLASSES, PAIRS
from alcurio_gui.labelling.class_desk import ClassPage
from alcurio_gui.labelling.desk import Page
from alcurio_gui.labelling.labelling import Aim
from alcurio_gui.labelling.pair_desk import PairPage
from alcurio_gui.learn.models import model_names
from alcurio_gui.ranking.choice import STRATEGIES
from alcurio_gui.sampling.catalogue import strategies
from alcurio_gui.ui.answering import reveal_box
from alcurio_gui.ui.widgets.basics import Picker, label, titled
from alcurio_gui.ui.widgets.controls import Form
from alcurio_gui.ui.widgets.layouts import column, holding, row

_KINDS = {CLASSES: "one item's class", PAIRS: "which of a pair"}


class Sidebar(QWidget):
    kind_picked = Signal(str)
    target_picked = Signal(str)
    adjusted = Signal(dict)
    revealed = Signal(bool)

    def __init__(self, classes: QPushButton, filing: list[QPushButton]) -> None:
        super().__init__()
        self.kind = Picker(
            "Ask for", "Give each item a class, or say which of two has more. A project holds both."
        )
        self.target = Picker("Target", "What you are judging. Each has its own answers.")
        self.pair_strategy = Picker(
            "Pairs by",
            "How the next pair is chosen: to tell most about the whole order, "
            "where the order is most in doubt, or at random.",
        )
        self.seek = Picker("Find", "Ask for what teaches the model most, or for one class.")
        self.strategy = Picker("Strategy", "How the next item is chosen. Explore has its settings.")
        self.model = Picker("Model", "The classifier that learns from your answers.")
        self.audit = Form([Aim.declared()["audit"]])
        self.reveal = reveal_box()
        asking = map(titled, (self.seek, self.strategy, self.model))
        self._of_classes = holding(
            column(row(70, classes, spacing=0), 10, *asking, 8, self.audit, spacing=6)
        )
        self._of_pairs = titled(self.pair_strategy)
        self._of_pairs.hide()
        what = titled(self.kind), titled(self.target), self._of_classes, self._of_pairs
        project = column(label("Project", "muted"), *filing, spacing=5)
        self.setLayout(column(*what, 6, self.reveal, None, project, spacing=6))
        self.kind.picked.connect(self.kind_picked)
        self.target.picked.connect(self._pick_target)
        self.reveal.clicked.connect(self.revealed)
        self.audit.changed.connect(self.adjusted)
        self._settings = {self.seek: "find", self.strategy: "strategy", self.model: "model"}
        self._settings[self.pair_strategy] = "strategy"
        for picker in self._settings:
            picker.picked.connect(self._pick)

    def show_page(self, page: Page) -> None:
        self.kind.offer(_KINDS, page.topic.kind)
        self.target.offer({**{name: name for name in page.targets}, "": "New…"}, page.topic.target)
        self.reveal.setChecked(not page.is_blind)
        self._of_classes.setVisible(isinstance(page, ClassPage))
        self._of_pairs.setVisible(isinstance(page, PairPage))
        if isinstance(page, PairPage):
            self.pair_strategy.offer({name: name for name in reversed(STRATEGIES)}, page.strategy)
        elif isinstance(page, ClassPage):
            self._show_classes(page)

    def _show_classes(self, page: ClassPage) -> None:
        policy = page.setup.policy
        more = {name: f"more {name}" for name in page.classes}
        self.seek.offer({"": "every class", **more}, page.aim.find)
        for picker, names, part in (
            (self.strategy, strategies(), policy.strategy),
            (self.model, model_names(), policy.model),
        ):
            picker.offer({name: name for name in (*names, part.name)}, part.name)
        self.audit.show_values(page.aim.settings())

    def _pick(self, key: str) -> None:
        self.adjusted.emit({self._settings[self.sender()]: key})  # type: ignore[index]

    def _pick_target(self, name: str) -> None:
        if not name:
            name, accepted = QInputDialog.getText(self, "A new target", "What will you judge?")
            name = name.strip() * accepted
        self.target_picked.emit(name)
