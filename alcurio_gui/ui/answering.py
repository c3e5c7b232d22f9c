"""Answering for an item, alike in Label and in Explore."""

import math
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QKeySequence, QPainter, QPixmap, QShortcut
from PySide6.QtWidgets import QCheckBox, QGridLayout, QPushButton, QSizePolicy, QWidget

from alcurio_gui.labelling.annotations import Skip
from alcurio_gui.labelling.question import Option
from alcurio_gui.ui.actions import ACTIONS
from alcurio_gui.ui.listener import Listener
from alcurio_gui.ui.menus import Menus
from alcurio_gui.ui.plots.drawing import CENTRE, fill, write
from alcurio_gui.ui.plots.markers import marker
from alcurio_gui.ui.theme import Theme, Themed
from alcurio_gui.ui.widgets.basics import allow, button, check_box, described, label
from alcurio_gui.ui.widgets.layouts import column, empty, holding, row

_ACROSS, _POINTS_ACROSS = 4, 11
KEYS = "123456789AEFGJKLMOPQ"  # one for each of 20 options; the other letters have their uses
_BELOW_ZERO, _TEN = "QWEAFGJKLM", "P"  # −1, −2 and −3 lie under 1, 2 and 3, and 10 under 0
_OTHER_UNSURE_KEY = "?"  # where 0 is a rating


class AnswerBar(Themed, QWidget):
    """A button and a key for each option, and the two ways to pass."""

    answered = Signal(object)  # what an option says, or a Skip

    def __init__(self, listener: Listener, height: int = 0) -> None:
        QWidget.__init__(self)
        self._listener, self._height = listener, height
        self.options: Sequence[Option] = ()
        self._why_not = "There is no item yet."
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(6)
        self.ends = [label(style="muted"), label(style="muted")]
        self._legend = holding(row(self.ends[0], None, self.ends[1]))
        self._legend.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._legend.hide()
        self.setLayout(column(self._grid, self._legend, spacing=4))
        self.buttons: list[QPushButton] = []
        self.passes = [self._pass_button(skip) for skip in Skip]

    def offer(self, options: Sequence[Option], why_not: str) -> None:
        if options != self.options:
            self.options = options
            empty(self._grid)
            self.buttons = list(map(self._button, keys_for(options), options))
            rows = math.ceil(len(options) / (_POINTS_ACROSS if _points(options) else _ACROSS))
            for k, each in enumerate(self.buttons):
                self._grid.addWidget(each, *divmod(k, math.ceil(len(options) / rows)))
                each.show()  # Its key works only once it is visible.
            self.set_theme(self.theme)
        self._why_not = why_not
        for each in (*self.buttons, *self.passes):
            each.setDown(False)
            allow(each, why_not)

    def show_ends(self, ends: Sequence[str], keep_room: bool = False) -> None:
        """Name the ends of a scale under its buttons. A choice of another kind has none."""
        for each, words in zip(self.ends, ends or ("", ""), strict=True):
            each.setText(words)
        self._legend.setVisible(bool(ends) or keep_room)

    def free_zero(self, is_a_rating: bool) -> None:
        """Give Unsure another key while 0 is a rating, here and in the window's menu."""
        action = ACTIONS[Skip.UNSURE]
        action = action._replace(key=_OTHER_UNSURE_KEY) if is_a_rating else action
        if self.passes[0].text() != (text := f"{action.key}   {action.title}"):
            self.passes[0].setText(text)
            described(self.passes[0], text, action.hint)
            allow(self.passes[0], self._why_not)
            for menus in self.window().findChildren(Menus):
                menus.actions[Skip.UNSURE].setShortcut(action.key)

    def give(self, said: object) -> None:
        """One answer is taken for each `offer`, so that none can land on an item not yet shown.

        Its button stays down until the next.
        """
        if not self._why_not and self._listener.accepts_answer(said is not Skip.UNUSABLE):
            self._why_not = "The next item is on its way."
            answers = [*(option.said for option in self.options), *Skip]
            for each, answer in zip((*self.buttons, *self.passes), answers, strict=True):
                each.setDown(answer == said and isinstance(answer, Skip) == isinstance(said, Skip))
            self.answered.emit(said)

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        keys = keys_for(self.options)
        for each, option, key in zip(self.buttons, self.options, keys, strict=True):
            if not (_points(self.options) and key == option.text):  # A digit is its own key.
                each.setIcon(_icon(key, option.label, theme))

    def _pass_button(self, skip: Skip) -> QPushButton:
        action, give = ACTIONS[skip], partial(self.give, skip)
        return button(f"{action.key}   {action.title}", action.hint, give, "quiet")

    def _button(self, key: str, option: Option) -> QPushButton:
        tip = f"Answer “{option.text}” ({key})." if key else f"Answer “{option.text}”."
        is_point = bool(_points(self.options))
        text, style = (option.text, "") if is_point else (f" {option.text}", "answer")
        made = button(text, tip, partial(self.give, option.said), style)
        made.setAccessibleName(option.text)
        if is_point:
            made.setStyleSheet("QPushButton { padding: 5px 0; }")  # Eleven must fit in a row.
        made.setIconSize(QSize(20 if option.label is None else 42, 20))
        made.setMinimumHeight(self._height if is_point or len(self.options) <= 2 * _ACROSS else 0)
        made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        if key:
            QShortcut(QKeySequence(key), made, autoRepeat=False).activated.connect(made.click)
        return made


def reveal_box() -> QCheckBox:
    return check_box("Reveal", "Show ids, the model's opinion and the data's own label.")


def keys_for(options: Sequence[Option]) -> list[str]:
    """A key for each option, or "" past the last. On a scale, no digit gives another rating."""
    if not (points := _points(options)):
        return [*KEYS, *[""] * len(options)][: len(options)]
    keys = {point: str(point) for point in range(10)} | {10: _TEN}
    keys |= {-point: key for point, key in enumerate(_BELOW_ZERO, 1)}
    if points == list(range(0, 101, 10)):
        return [keys[point // 10] for point in points]
    spare = iter(key for key in "AEFGJKLMOPQW" if key not in map(keys.get, points))
    return [keys.get(point) or next(spare, "") for point in points]


def _points(options: Sequence[Option]) -> list[int]:
    """The ratings that some options stand for, if they are a scale's."""
    is_scale = all(o.label is None and o.said.removeprefix("-").isdigit() for o in options)
    return [int(option.said) for option in options] if is_scale else []


def _icon(key: str, code: int | None, theme: Theme) -> QIcon:
    """A key cap, which cannot be misread as a part of a name, and a class's marker."""
    picture = QPixmap(80 if code is None else 168, 80)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(4, 4)
        if key:
            fill(painter, QRectF(0, 0, 20, 20), theme.paper, 4)
            write(painter, QRectF(0, 0, 20, 20), key, theme.muted, CENTRE)
        if code is not None:
            marker(painter, QPointF(34, 10), code, theme, 11)
    return QIcon(picture)
