"""Plain controls, each made with its tooltip and accessible name."""

import html
from collections.abc import Callable, Mapping
from typing import TypeVar

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent, QPixmap, QWheelEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QDialog,
    QFrame,
    QLabel,
    QMenu,
    QPushButton,
    QWidget,
)

from alcurio_gui.paths import RESOURCES
from alcurio_gui.ui.theme import Theme, Themed, font
from alcurio_gui.ui.widgets.layouts import holding, row

W = TypeVar("W", bound=QWidget)


def plain_tip(text: str) -> str:
    """A tooltip that wraps, and in which a user's text stays text."""
    return f"<p>{html.escape(text)}</p>".replace("\n", "<br>") if text else ""


def described(widget: W, name: str, tip: str) -> W:
    """The widget, with a name for screen readers and a tooltip."""
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(tip)
    widget.setToolTip(plain_tip(tip))
    return widget


def allow(widget: QWidget, why_not: str) -> None:
    """Enable a control, or disable it with the reason as its tooltip."""
    tip = plain_tip(why_not or widget.accessibleDescription())
    if widget.toolTip() != tip:
        widget.setToolTip(tip)
        widget.setEnabled(not why_not)


def label(text: str = "", style: str = "", wrap: bool = False, bold: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setObjectName(style)
    made.setFont(font(bold=bold))
    return made


def literal(text: str) -> str:
    """Escape a text for a button or a menu, where & would mark a shortcut."""
    return text.replace("&", "&&")


class Button(QPushButton):
    """Enter presses it, and outside a row of tabs it leaves the arrows to the window."""

    def __init__(self, text: str = "") -> None:
        super().__init__(text)
        # Only the Tab key gives focus, so that after a click Space still plays.
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAutoDefault(False)  # Or Enter in any dialog's field would press it.

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_free = not (self.group() or isinstance(self.window(), QDialog))
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        elif event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right) and is_free:
            event.ignore()
        else:
            super().keyPressEvent(event)


def button(
    text: str, tip: str, on_click: Callable[[], object] | None = None, style: str = ""
) -> QPushButton:
    made = described(Button(literal(text)), text, tip)
    made.setObjectName(style)
    if on_click:
        made.clicked[()].connect(on_click)  # type: ignore[index]
    return made


def menu_button(text: str, tip: str, style: str = "") -> tuple[QPushButton, QMenu]:
    made = button(text, tip, style=style)
    menu = QMenu(made, toolTipsVisible=True)
    made.setMenu(menu)
    made.setProperty("menu", True)
    return made, menu


def check_box(text: str, tip: str) -> QCheckBox:
    made = described(QCheckBox(literal(text)), text, tip)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made


def titled(control: QWidget) -> QFrame:
    """A line of a sidebar: a control after its name."""
    title = label(control.accessibleName())
    title.setFixedWidth(62)
    return holding(row(title, control))


class IconButton(Themed, Button):
    """Its icon takes the theme's text colour."""

    def __init__(self, icon: str, name: str, tip: str, style: str = "quiet") -> None:
        Button.__init__(self)
        self.setObjectName(style)
        described(self, name, tip)
        self.setIconSize(QSize(16, 16))
        self.show_icon(icon)

    def show_icon(self, icon: str) -> None:
        self._icon = icon
        colour = self.theme.on_accent if self.objectName() == "primary" else self.theme.text
        drawing = (RESOURCES / "icons" / f"{icon}.svg").read_text(encoding="utf-8")
        sized = drawing.replace("<svg", '<svg width="64" height="64"')
        pixmap = QPixmap()
        pixmap.loadFromData(sized.replace("currentColor", colour).encode())
        self.setIcon(QIcon(pixmap))

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self.show_icon(self._icon)


class Picker(QComboBox):
    """A drop-down list of keys with titles. Only the user's choice is signalled."""

    picked = Signal(str)

    def __init__(self, name: str, tip: str, width: int = 6) -> None:
        super().__init__(maxVisibleItems=20)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        described(self, name, tip)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(width)
        self._offered: object = None
        self.activated.connect(self._activate)

    def offer(
        self, titles: Mapping[str, str], current: str, why_not: Mapping[str, str] | None = None
    ) -> None:
        if self._offered != (titles, why_not):
            self._offered = titles, why_not
            self.clear()
            self.addItems(list(titles.values()))  # Thousands take long one at a time.
            for index, key in enumerate(titles):
                self.setItemData(index, key)
                if reason := (why_not or {}).get(key):
                    self.setItemData(index, plain_tip(reason), Qt.ItemDataRole.ToolTipRole)
                    self.model().item(index).setEnabled(False)  # type: ignore[attr-defined]
        if self.currentData() != current:
            self.setCurrentIndex(self.findData(current))

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 420))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling a panel must not change a setting.

    def _activate(self, index: int) -> None:
        self.picked.emit(self.itemData(index))


class Tabs(QWidget):
    """A row of buttons, one of which is down."""

    picked = Signal(int)

    def __init__(self, tips: Mapping[str, str], style: str = "tab") -> None:
        super().__init__()
        self.buttons = [button(title, tip, style=style) for title, tip in tips.items()]
        self._group = QButtonGroup(self)
        for index, each in enumerate(self.buttons):
            each.setCheckable(True)
            self._group.addButton(each, index)
        self._group.idClicked.connect(self.picked)
        self.setLayout(row(*self.buttons, spacing=2))
        self.select(0)

    def select(self, index: int) -> None:
        self.buttons[index].setChecked(True)
