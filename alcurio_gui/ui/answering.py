"""Answering for an item, alike in Label and in Explore."""

import itertools
from collections.abc import Iterator, Sequence
from functools import partial

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QKeySequence, QPainter, QPixmap, QShortcut
from PySide6.QtWidgets import QCheckBox, QGridLayout, QPushButton, QSizePolicy, QWidget

from alcurio_gui.labelling.annotations import Skip
from alcurio_gui.labelling.question import Option
from alcurio_gui.ui.actions import ACTIONS
from alcurio_gui.ui.listener import Listener
from alcurio_gui.ui.plots.drawing import CENTRE, fill, write
from alcurio_gui.ui.plots.markers import marker
from alcurio_gui.ui.theme import Theme, Themed
from alcurio_gui.ui.widgets.basics import allow, button, check_box
from alcurio_gui.ui.widgets.layouts import empty

_ACROSS = 4
KEYS = "123456789AEFGJKLMOPQ"  # one for each of 20 options; the other letters have their uses


class AnswerBar(Themed, QWidget):
    """A button and a key for each option, and the two ways to pass."""

    answered = Signal(object)  # what an option says, or a Skip

    def __init__(self, listener: Listener, height: int = 0) -> None:
        QWidget.__init__(self)
        self._listener, self._height = listener, height
        self.options: Sequence[Option] = ()
        self._why_not = "There is no item yet."
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(6)
        self.buttons: list[QPushButton] = []
        self.passes = [
            button(f"{action.key}   {action.title}", action.hint, partial(self.give, skip), "quiet")
            for skip in (Skip.UNSURE, Skip.UNUSABLE)
            for action in [ACTIONS[skip]]
        ]

    def offer(self, options: Sequence[Option], why_not: str) -> None:
        if options != self.options:
            self.options = options
            empty(self._grid)
            self.buttons = list(map(self._button, _keys(), options))
            rows = -(-len(options) // _ACROSS)
            for k, each in enumerate(self.buttons):
                self._grid.addWidget(each, *divmod(k, -(-len(options) // rows)))
                each.show()  # Its key works only once it is visible.
            self.set_theme(self.theme)
        self._why_not = why_not
        for each in (*self.buttons, *self.passes):
            allow(each, why_not)

    def give(self, said: object) -> None:
        """One answer is taken for each `offer`, so that none can land on an item not yet shown."""
        if not self._why_not and self._listener.accepts_answer(said is not Skip.UNUSABLE):
            self._why_not = "The next item is on its way."
            self.answered.emit(said)

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        for each, option, key in zip(self.buttons, self.options, _keys(), strict=False):
            each.setIcon(_icon(key, option.label, theme))

    def _button(self, key: str, option: Option) -> QPushButton:
        tip = f"Answer “{option.text}” ({key})." if key else f"Answer “{option.text}”."
        made = button(f" {option.text}", tip, partial(self.give, option.said), "answer")
        made.setAccessibleName(option.text)
        made.setIconSize(QSize(20 if option.label is None else 42, 20))
        made.setMinimumHeight(self._height if len(self.options) <= 2 * _ACROSS else 0)
        made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        if key:
            QShortcut(QKeySequence(key), made, autoRepeat=False).activated.connect(made.click)
        return made


def reveal_box() -> QCheckBox:
    return check_box("Reveal", "Show ids, the model's opinion and the data's own label.")


def _keys() -> Iterator[str]:
    return itertools.chain(KEYS, itertools.repeat(""))


def _icon(key: str, label: int | None, theme: Theme) -> QIcon:
    """A key cap, which cannot be misread as a part of a name, and a class's marker."""
    picture = QPixmap(80 if label is None else 168, 80)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(4, 4)
        if key:
            fill(painter, QRectF(0, 0, 20, 20), theme.paper, 4)
            write(painter, QRectF(0, 0, 20, 20), key, theme.muted, CENTRE)
        if label is not None:
            marker(painter, QPointF(34, 10), label, theme, 11)
    return QIcon(picture)
