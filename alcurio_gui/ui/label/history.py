"""Earlier answers, any of which can be heard again and changed."""

from datetime import datetime

from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QScrollArea

from alcurio_gui.labelling.annotations import Annotation, How
from alcurio_gui.labelling.question import Question
from alcurio_gui.presenters.label_report import ListedAnswer
from alcurio_gui.ui.plots.drawing import RIGHT, text_width, write
from alcurio_gui.ui.plots.markers import marker
from alcurio_gui.ui.plots.sketch import NOTHING, Rows
from alcurio_gui.ui.widgets.basics import described
from alcurio_gui.ui.widgets.layouts import scrolling

_REMARKS = {How.IMPORTED: "imported", How.REVIEWED: "reviewed"}


class AnswerList(Rows):
    """Its parts are the answers' numbers."""

    revisited = Signal(tuple)  # an answer's items, or none

    def __init__(self, name: str, heading: str, when_empty: str) -> None:
        super().__init__(name)
        described(self, name, "Pick an answer, by click or with Up and Down, to hear or change it.")
        self._heading, self._when_empty = heading, when_empty
        self.answers: tuple[ListedAnswer, ...] = ()
        self.area: QScrollArea = scrolling(self)
        self.picked.connect(self._revisit)

    def show_answers(
        self, answers: tuple[ListedAnswer, ...], question: Question, shown: Annotation | None
    ) -> None:
        """`shown` is the earlier answer that is on the card."""
        parts = self.parts if answers is self.answers else [each.number for each in answers]
        numbers = (a.number for a in answers if shown and a.annotation.items == shown.items)
        selected = next(numbers, NOTHING) if shown else NOTHING
        has_moved, self.answers, self._question = selected != self.selected, answers, question
        self.hint = "" if answers else self._when_empty
        self.show_rows(parts, selected)
        if has_moved and selected in parts:
            self.area.ensureVisible(0, int(self.row_box(parts.index(selected)).center().y()))

    def _revisit(self, number: int) -> None:
        picked = (each.annotation.items for each in self.answers if each.number == number)
        self.revisited.emit(next(picked, ()))

    def draw_heading(self, painter: QPainter, box: QRectF) -> None:
        write(painter, box, self._heading, self.theme.muted)

    def draw_row(self, painter: QPainter, box: QRectF, row: int) -> None:
        listed, theme = self.answers[row], self.theme
        indent = text_width(f"{max(len(self.answers), 999):,}") + 8
        margin = QRectF(box.left(), box.top(), indent - 8, self.row_height)
        write(painter, margin, f"{listed.number:,}", theme.muted, RIGHT)
        box = box.adjusted(indent, 0, 0, 0)
        answer, words = listed.annotation, self._question.words(listed.annotation.value)
        label = next((o.label for o in self._question.options if o.said == words), None)
        if label is not None and not answer.is_skip:
            marker(painter, QPointF(box.left() + 7, box.center().y()), label, theme)
        when = datetime.fromisoformat(answer.time).astimezone()
        clock = f"{when:%H:%M}" if when.date() == datetime.now().date() else f"{when:%d %b}"
        write(painter, box, clock, theme.muted, RIGHT)
        box = box.adjusted(20, 0, -48, 0)
        write(painter, box, words, theme.muted if answer.is_skip else theme.text)
        if (room := box.width() - text_width(words) - 10) > 30:
            remark = answer.note or _REMARKS.get(answer.how, "")
            remark = "the sound has changed" if listed.is_on_old_sound else remark
            write(painter, box.adjusted(box.width() - room, 0, 0, 0), remark, theme.muted)
