"""The learning curve, with the choice of its measure and how often the model is right."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from alcurio_gui.presenters.frame import Frame
from alcurio_gui.sampling.measures import ABOUT_MEASURES, how_often_right
from alcurio_gui.ui.plots.curves import SHORT_NAMES, RunCurves
from alcurio_gui.ui.widgets.basics import Picker, described, label
from alcurio_gui.ui.widgets.layouts import column, holding, row

_WIDTH = 112
_RIGHT = (
    "How often the model is right about the test items, which it never learns from. Where the "
    "classes are uneven, the mean over classes is given too: it shows a rare class being missed."
)


class CurveCard(QWidget):
    looked = Signal(dict)

    def __init__(self) -> None:
        super().__init__()
        self.plot = RunCurves()
        self.measure = Picker("Measure", f"What the curve shows. {ABOUT_MEASURES}", width=4)
        self.measure.picked.connect(self._pick)
        self.right = described(label(bold=True), "How often the model is right", _RIGHT)
        self.per_class = described(label(style="muted"), "The same, per class", _RIGHT)
        for words in (self.right, self.per_class):
            words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._side = holding(
            column(self.measure, None, self.right, self.per_class, None, spacing=1)
        )
        self.setLayout(row(self.plot, self._side, spacing=2))
        self.set_zoom(1)

    def set_zoom(self, zoom: float) -> None:
        self.plot.set_zoom(zoom)
        self._side.setFixedWidth(round(_WIDTH * zoom))

    def show_frame(self, frame: Frame) -> None:
        self.plot.show_frame(frame)
        self._side.setVisible(bool(len(frame.scene.task.test_truth)))
        self.measure.offer(SHORT_NAMES, frame.view.measure)
        words = []
        if scores := frame.scores_of(frame.lanes[frame.current]):
            words = how_often_right(scores["accuracy"], scores["balanced_accuracy"])
        for line, text in zip((self.right, self.per_class), [*words, "", ""], strict=False):
            line.setText(text)

    def _pick(self, measure: str) -> None:
        self.looked.emit({"measure": measure})
