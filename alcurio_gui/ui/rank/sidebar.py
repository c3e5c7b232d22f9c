"""The Rank workspace's settings."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.ranking.protocol import Design
from alcurio_gui.studies.rank_methods import Training
from alcurio_gui.studies.rank_strategies import PairSimulation
from alcurio_gui.ui.rank.trainer import RankSettings
from alcurio_gui.ui.widgets.basics import Picker, allow, label, titled
from alcurio_gui.ui.widgets.controls import Form
from alcurio_gui.ui.widgets.layouts import column


class Sidebar(QWidget):
    """The rating, the margin and the protocol. `changed` carries the new values by name."""

    changed = Signal(dict)

    def __init__(self, dataset: Dataset) -> None:
        super().__init__()
        self._dataset = dataset
        self.target = Picker("Rating", "The rating to rank by.")
        self.target.picked.connect(self._pick)
        self.training = Form(Training.declared().values())
        self.design = Form(each for each in Design.declared().values() if each.name != "target")
        self.simulation = Form(PairSimulation.declared().values())
        layout = column(titled(self.target), 6, self.training, spacing=8)
        for heading, form in (("Protocol", self.design), ("Choosing pairs", self.simulation)):
            layout.addSpacing(10)
            layout.addWidget(label(heading, "muted"))
            layout.addWidget(form)
        layout.addStretch(1)
        self.setLayout(layout)
        for form in (self.training, self.design, self.simulation):
            form.changed.connect(self.changed)

    def show_settings(self, chosen: RankSettings) -> None:
        dataset, values = self._dataset, chosen.settings()
        why_not = dict.fromkeys(
            PairSimulation.declared(), "This applies in the tab Choosing pairs."
        )
        why_not = {} if chosen.with_strategies else why_not
        if dataset.speakers is None:
            why_not["per_speaker"] = "This data names no speakers."
        if dataset.truth:
            why_not["split_by"], values["split_by"] = "A made-up problem has no speakers.", "item"
        if not dataset.feature_names:
            why_not |= dict.fromkeys(values.keys() - {"margin"}, "This data has no features.")
        if not dataset.ratings:
            why_not |= dict.fromkeys(values, "This data has no ratings.")
        self.target.offer({name: name for name in dataset.ratings}, chosen.design.target)
        allow(self.target, why_not.get("margin", ""))
        for form in (self.training, self.design, self.simulation):
            form.show_values(values, why_not)

    def _pick(self, target: str) -> None:
        self.changed.emit({"target": target})
