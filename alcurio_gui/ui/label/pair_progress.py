"""How far the comparing of pairs has come."""

from collections import Counter

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from alcurio_gui.labelling.answers import Verdict
from alcurio_gui.labelling.pair_progress import PairProgress
from alcurio_gui.ui.plots.drawing import RIGHT, fill, write
from alcurio_gui.ui.plots.sketch import Picture
from alcurio_gui.ui.widgets.basics import described, label
from alcurio_gui.ui.widgets.layouts import column

_LINE = 24
_WORDS = {
    Verdict.A: "A",
    Verdict.SAME: "about the same",
    Verdict.B: "B",
    Verdict.UNSURE: "unsure",
    Verdict.UNUSABLE: "unusable",
}


class Verdicts(Picture):
    """How often each answer was given."""

    def __init__(self) -> None:
        super().__init__("Your answers")
        about = "The sides are in random order, so A and B should come out about equal."
        described(self, self.accessibleName(), about)
        self.counts: Counter[Verdict] = Counter()
        self.setFixedHeight(len(_WORDS) * _LINE)

    def draw(self, painter: QPainter, exposed: QRectF) -> None:
        theme, most = self.theme, max(self.counts.values(), default=1)
        for k, (verdict, words) in enumerate(_WORDS.items()):
            box = QRectF(0, k * _LINE, self.width() - 4, _LINE)
            write(painter, box, words, theme.text)
            write(painter, box, f"{self.counts[verdict]:,}", theme.muted, RIGHT)
            bar = QRectF(116, box.center().y() - 4, box.width() - 156, 8)
            fill(painter, bar, theme.control, 4)
            if share := self.counts[verdict] / most:
                bar.setWidth(bar.width() * share)
                fill(painter, bar, theme.accent, 4)


class PairProgressPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.advice, self.basis = label(wrap=True, bold=True), label(style="muted", wrap=True)
        self.verdicts = Verdicts()
        self.setLayout(column(self.advice, self.verdicts, self.basis, None, spacing=14))

    def show_progress(self, progress: PairProgress) -> None:
        self.advice.setText(progress.advice)
        self.verdicts.counts = progress.verdicts
        self.verdicts.update()
        agreed, checked = progress.agreement
        self.basis.setText(
            f"You have met {progress.heard:,} of the {progress.items:,} items. "
            "All are scored by their features: Export answers gives their order."
            + f" You agree with the data's ratings on {agreed:,} of {checked:,}."
            * bool(checked)
        )
