"""The menu bar, made from the table of actions."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from alcurio_gui.ui.actions import ACTIONS
from alcurio_gui.ui.widgets.basics import plain_tip


class Menus(QObject):
    def __init__(
        self, bar: QMenuBar, perform: Callable[[str], None], why_not: Callable[[str], str]
    ) -> None:
        super().__init__(bar)
        self._perform, self._why_not = perform, why_not
        self.menus: dict[str, QMenu] = {}
        self.actions: dict[str, QAction] = {}
        for name, declared in ACTIONS.items():
            if declared.menu not in self.menus:
                self.menus[declared.menu] = bar.addMenu(f"&{declared.menu}")
                self.keep_current(self.menus[declared.menu])
            menu = self.menus[declared.menu]
            if declared.starts_group:
                menu.addSeparator()
            self.actions[name] = action = menu.addAction(declared.title, partial(perform, name))
            if declared.yields_to_focus:
                action.setText(f"{declared.title}\t{declared.key}")
            else:
                action.setShortcut(declared.key)
                action.setAutoRepeat(declared.repeats)

    def keep_current(self, menu: QMenu) -> None:
        """An action is disabled only while its menu is open: its key must still get a reason."""
        menu.setToolTipsVisible(True)
        menu.aboutToShow.connect(partial(self._mark, True))
        menu.aboutToHide.connect(partial(self._mark, False))

    def press(self, event: QKeyEvent) -> None:
        """A key that the focused control had no use for."""
        modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        pressed = QKeySequence(modifiers.value | event.key())
        for name, action in ACTIONS.items():
            if action.yields_to_focus and pressed == QKeySequence(action.key):
                self._perform(name)

    def _mark(self, in_sight: bool) -> None:
        for name, action in self.actions.items():
            why_not = self._why_not(name) if in_sight else ""
            action.setEnabled(not why_not)
            action.setToolTip(plain_tip(why_not or ACTIONS[name].tip))
