"""Answering for an item, alike in Label and in Explore."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPointF, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QKeySequence, QPainter, QPixmap, QShortcut
from PySide6.QtWidgets import QCheckBox, QGridLayout, QPushButton, QSizePolicy, QWidget

from alcurio_gui.labelling.answers import Verdict
from alcurio_gui.ui.actions import ACTIONS
from alcurio_gui.ui.listener import Listener
from alcurio_gui.ui.plots.markers import marker
from alcurio_gui.ui.theme import Theme, Themed
from alcurio_gui.ui.widgets.basics import allow, button, check_box
from alcurio_gui.ui.widgets.layouts import empty

_ACROSS = 4


class Option(NamedTuple):
    """One of the answers on offer."""

    text: str
    said: str | Verdict
    label: int | None = None  # the class whose marker it bears


def class_options(classes: Sequence[str]) -> list[Option]:
    return [Option(name, name, label) for label, name in enumerate(classes)]


class AnswerBar(Themed, QWidget):
    """A button and a number key for each option, and the two ways to pass."""

    answered = Signal(object)  # what an option says, or a Verdict

    def __init__(self, listener: Listener, height: int = 0) -> None:
        QWidget.__init__(self)
        self._listener, self._height = listener, height
        self._options: Sequence[Option] = ()
        self._why_not = "There is no item yet."
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(6)
        self.buttons: list[QPushButton] = []
        self.passes = [
            button(
                f"{action.key}   {action.title}", action.hint, partial(self.give, verdict), "quiet"
            )
            for verdict in (Verdict.UNSURE, Verdict.UNUSABLE)
            for action in [ACTIONS[verdict]]
        ]

    def offer(self, options: Sequence[Option], why_not: str) -> None:
        if options != self._options:
            self._options = options
            empty(self._grid)
            self.buttons = [self._button(key, option) for key, option in enumerate(options, 1)]
            rows = -(-len(options) // _ACROSS)
            for k, each in enumerate(self.buttons):
                self._grid.addWidget(each, *divmod(k, -(-len(options) // rows)))
                each.show()  # Its key works only once it is visible.
            self.set_theme(self.theme)
        self._why_not = why_not
        for each in (*self.buttons, *self.passes):
            allow(each, why_not)

    def give(self, said: str | Verdict) -> None:
        """One answer is taken for each `offer`, so that none can land on an item not yet shown."""
        if not self._why_not and self._listener.accepts_answer(said is not Verdict.UNUSABLE):
            self._why_not = "The next item is on its way."
            self.answered.emit(said)

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        for each, option in zip(self.buttons, self._options, strict=True):
            if option.label is not None:
                each.setIcon(class_icon(option.label, theme))

    def _button(self, key: int, option: Option) -> QPushButton:
        tip = f"Answer “{option.text}”" + (f" ({key})." if key < 10 else ".")
        text = f" {key}   {option.text}" if key < 10 else f" {option.text}"
        made = button(text, tip, partial(self.give, option.said), "answer")
        made.setAccessibleName(option.text)
        made.setIconSize(QSize(14, 14))
        made.setMinimumHeight(self._height)
        made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        if key < 10:
            QShortcut(QKeySequence(str(key)), made, autoRepeat=False).activated.connect(made.click)
        return made


def reveal_box() -> QCheckBox:
    return check_box("Reveal", "Show ids, the model's opinion and the data's own label.")


def class_icon(label: int, theme: Theme) -> QIcon:
    picture = QPixmap(56, 56)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        marker(painter, QPointF(28, 28), label, theme, 44)
    return QIcon(picture)
