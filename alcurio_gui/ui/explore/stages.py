"""The stages of Algorithm 1, with the current one lit."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from alcurio_gui.presenters.explain import stage_titles
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.step import Stage
from alcurio_gui.ui.plots import drawing
from alcurio_gui.ui.plots.drawing import CENTRE, pen, write
from alcurio_gui.ui.plots.sketch import NOTHING, Sketch
from alcurio_gui.ui.widgets.basics import described

STAGES = list(Stage)


class StageStrip(Sketch):
    """A part is a stage's index. Those that the label in hand passes through can be picked."""

    def __init__(self) -> None:
        super().__init__("Stages")
        described(
            self, "Stages", "The stages of the algorithm. Click one to see it for this label."
        )
        self._titles: dict[Stage, str] = {}
        self.setFixedHeight(50)

    def show_frame(self, frame: Frame) -> None:
        step = frame.step
        state = (
            stage_titles(step.policy.strategy),
            list(map(STAGES.index, frame.round)),
            STAGES.index(step.stage),
        )
        if state != (self._titles, self.parts, self.selected):
            self._titles, self.parts, self.selected = state
            self.update()

    def part_at(self, at: QPointF) -> int:
        boxes = self.boxes().items()
        return next(
            (part for part, box in boxes if box.contains(at) and part in self.parts), NOTHING
        )

    def boxes(self) -> dict[int, QRectF]:
        width = self.width() / max(len(self._titles), 1)
        return {
            STAGES.index(s): QRectF(k * width, 0, width, 50) for k, s in enumerate(self._titles)
        }

    def draw(self, painter: QPainter, exposed: QRectF) -> None:
        theme, boxes = self.theme, self.boxes()
        middles = [box.center().x() for box in boxes.values()] or [0]
        painter.setPen(pen(theme.line, 2))
        painter.drawLine(QPointF(middles[0], 15), QPointF(middles[-1], 15))
        for part, box in boxes.items():
            lit, stage = part == self.selected, STAGES[part]
            disc = QRectF(box.center().x() - 13, 2, 26, 26)
            resting = theme.line if part == self.hovering else theme.control
            drawing.fill(painter, disc, theme.accent if lit else resting, 13)
            ink = theme.muted if part in self.parts else theme.faint
            write(painter, disc, stage.value, theme.on_accent if lit else ink, CENTRE, 1, bold=True)
            name = box.adjusted(-8, 31, 8, 0)
            write(painter, name, self._titles[stage], theme.text if lit else ink, CENTRE, 0.85, lit)
