"""Earlier answers, any of which can be heard again and changed."""

from datetime import datetime

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QScrollArea

from alcurio_gui.data.dataset import UNLABELLED
from alcurio_gui.labelling.answers import How, Verdict
from alcurio_gui.labelling.desk import Past
from alcurio_gui.ui.plots.drawing import RIGHT, text_width, write
from alcurio_gui.ui.plots.markers import marker
from alcurio_gui.ui.plots.sketch import NOTHING, Rows
from alcurio_gui.ui.widgets.basics import described
from alcurio_gui.ui.widgets.layouts import scrolling

_REMARKS = {How.IMPORTED: "imported", How.REVIEWED: "reviewed"}


class AnswerList(Rows):
    """Its parts are a desk's items."""

    def __init__(self, name: str, heading: str, when_empty: str) -> None:
        super().__init__(name)
        described(self, name, "Pick an answer, by click or with Up and Down, to hear or change it.")
        self._heading, self._when_empty = heading, when_empty
        self.past: tuple[Past, ...] = ()
        self.area: QScrollArea = scrolling(self)

    def show_answers(self, past: tuple[Past, ...], selected: int = NOTHING) -> None:
        parts = self.parts if past is self.past else [each.item for each in past]
        moved, self.past, self.hint = selected != self.selected, past, self._when_empty * (not past)
        self.show_rows(parts, selected)
        if moved and selected in parts:
            self.area.ensureVisible(0, int(self.row_box(parts.index(selected)).center().y()))

    def draw_heading(self, painter: QPainter, box: QRectF) -> None:
        write(painter, box, self._heading, self.theme.muted)

    def draw_row(self, painter: QPainter, box: QRectF, row: int) -> None:
        past, theme = self.past[row], self.theme
        indent = text_width(f"{max(len(self.past), 999):,}") + 8
        write(
            painter,
            QRectF(box.left(), box.top(), indent - 8, self.row_height),
            f"{past.number:,}",
            theme.muted,
            RIGHT,
        )
        box = box.adjusted(indent, 0, 0, 0)
        if past.label != UNLABELLED:
            marker(painter, QPointF(box.left() + 7, box.center().y()), past.label, theme)
        when = datetime.fromisoformat(past.answer.when).astimezone()
        clock = f"{when:%H:%M}" if when.date() == datetime.now().date() else f"{when:%d %b}"
        write(painter, box, clock, theme.muted, RIGHT)
        box = box.adjusted(20, 0, -48, 0)
        is_pass = past.answer.verdict in (Verdict.UNSURE, Verdict.UNUSABLE)
        write(painter, box, past.words, theme.muted if is_pass else theme.text)
        if (room := box.width() - text_width(past.words) - 10) > 30:
            remark = past.answer.note or _REMARKS.get(past.answer.how, "")
            write(painter, box.adjusted(box.width() - room, 0, 0, 0), remark, theme.muted)
