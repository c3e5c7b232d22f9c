"""A user who does anything at all, in the window and in whatever it opens."""

import random
import re
from collections import Counter
from pathlib import Path

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QDialog,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)
from shiboken6 import isValid

from alcurio_gui.project.recent import recent_projects
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.actions import ACTIONS
from alcurio_gui.ui.classroom.window import Classroom
from alcurio_gui.ui.help import Help
from alcurio_gui.ui.plots.plot import Plot
from alcurio_gui.ui.plots.sketch import Sketch

# Restyling the window takes as long as a hundred other actions, so it has its own, rarer, turn.
NAMES = [name for name in ACTIONS if name not in ("close", "switch_theme")]
PLAIN_KEYS = [*"1112223457+-[]", "Up", "Down", "Left", "Right", "Return", "Space", "Tab"]
KEYS = [ACTIONS[name].key for name in NAMES if ACTIONS[name].key]
KEYS += [*PLAIN_KEYS, "Shift+Tab", "Shift+Down", "Del", "Ctrl+A", "Ctrl+B", "Ctrl+J", "Ctrl+N"]
TEXTS = ["0", "1", "2", "0.3", "7", "40", "-1", "auto", "cv", "", "<b>", "1e9", "nan"]
TEXTS += ["ana", "ana, ben", "angry", "arousal > 0", "(", "=1&'\""]
DRAWN = Plot, Sketch, QAbstractItemView
CONTROLS = QAbstractButton, QAbstractSlider, QComboBox, QLineEdit, QPlainTextEdit, *DRAWN
LEFT, NO_KEY = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def side_windows():
    """The dialogs and lessons that are open, in an order that is the same in every run."""
    shown = (each for each in QApplication.topLevelWidgets() if each.isVisible())
    return sorted((each for each in shown if isinstance(each, QDialog | Classroom)), key=name_of)


def visible_in(widget):
    """The widgets inside it that can be seen, apart from other windows."""
    for child in widget.children():
        if isinstance(child, QWidget) and child.isVisible() and not child.isWindow():
            yield child
            yield from visible_in(child)


def name_of(widget):
    text = widget.text() if isinstance(widget, QAbstractButton) else widget.accessibleName()
    return f"{type(widget).__name__} {text or widget.windowTitle()}"


def open_in(window, source):
    """Open a source, or the project or lesson at a path."""
    (window.open_path if isinstance(source, Path) else window.data.open_source)(source)


class FileDialog(QDialog):
    """Stands in for the system's. Background work goes on while it is open."""


class Walker:
    """Each action is printed, so a failed test shows the way to its fault.

    The walker does not wait for background work, which goes on as its `schedule` has it. Each
    action has random numbers of its own, and each control a lot of its own in the draw, so a
    change to the window changes little of a seed's walk.
    """

    def __init__(self, window, schedule, seed, sources, folder, monkeypatch, habits, favourites):
        """`sources` are the data to switch to. Every file that is picked lies in `folder`.

        It comes back often to its `habits`, and to the kinds of widget in `favourites`. A habit is
        the name of an action, or a function that works the window and says whether it could.
        """
        self.schedule, self.habits, self.favourites = schedule, habits, favourites
        self.window, self.seed, self.sources, self.folder = window, seed, sources, folder
        self.rng = random.Random(seed)
        self.tried = set()  # the names of the controls, entries and actions that were drawn
        self.actions_left = 0
        self.seen = Counter()  # the kinds of widget that were worked, and the switches of data
        self._busy = []  # the windows in which an action has not yet returned
        for name in ("ask_to_save", "ask_to_open", "ask_for_several", "ask_folder"):
            monkeypatch.setattr(dialogs, name, getattr(self, f"_{name}"))

    def walk(self, count):
        """Yields after each action, and leaves the window alone on the screen."""
        self.actions_left = count
        self._attend_to_dialog()
        while self.actions_left > 0:
            self._act(QApplication.activeModalWidget() or self._front())
            if self.rng.random() < 0.4:  # Or else the next comes before anything is drawn.
                self.schedule.pause(self.rng.choice([0, 1, 2, 4, 8]))
            yield
        for each in side_windows():
            each.close()

    def _attend_to_dialog(self):
        """A dialog can hold up the action that opened it, so a timer goes on with the walk."""
        dialog = QApplication.activeModalWidget()
        QTimer.singleShot(0, self.window, self._attend_to_dialog)
        if not dialog or dialog in self._busy:
            return
        is_for_files = isinstance(dialog, FileDialog)
        if self.schedule.rng.random() < (0.9 if is_for_files else 0.5):
            self.schedule.advance()
        elif is_for_files:
            dialog.accept()
        else:
            self._act(dialog) if self.actions_left > 0 else dialog.close()

    def _front(self):
        others = side_windows()
        return self.rng.choice(others) if others and self.rng.random() < 0.8 else self.window

    def _act(self, front):
        self.actions_left -= 1
        self.rng.seed(f"{self.seed} {self.actions_left}")
        self.schedule.rng.seed(self.rng.random())
        self._busy.append(front)
        try:
            while popup := QApplication.activePopupWidget():
                popup.close()
            if not front.isActiveWindow():
                front.activateWindow()
            self.seen[type(front).__name__] += 1
            self._act_in_window() if front is self.window else self._act_beside(front)
        finally:
            self._busy.pop()

    def _act_in_window(self):
        window, rng = self.window, self.rng
        luck = rng.random()
        self.seen[window.workspace.title] += 1
        if luck < 0.008 or (window.workspace is window.explore and 0.98 < luck < 0.99):
            self._note("open", source := rng.choice(self.sources))
            if not window.explore.why_not("play"):
                window.explore.transport.play(True)
                self.seen["switch in playback"] += window.workspace is window.explore
            open_in(window, source)
        elif luck < 0.011 and (recent := recent_projects()):
            self._note("open", path := rng.choice(recent))
            window.data.open_project(path)
        elif luck > 0.999:
            self._note("switch the theme")
            window.switch_theme()
        elif luck < 0.015:
            self._choose_from(window.menus.menus["Learn"])
        elif luck < 0.2:
            names = [name for name in NAMES if not window.why_not(name)]
            habit = self._draw(names) if luck < 0.07 else rng.choice(self.habits)
            if callable(habit):
                self._note("do", habit.__name__)
                self.seen[habit.__name__] += habit(window)
            else:
                self._note("menu", habit)
                window.menus.actions[habit].trigger()
        elif luck < 0.42:
            self._press(window, KEYS)
        else:
            self._use_any(window)

    def _act_beside(self, front):
        luck = self.rng.random()
        if luck < (0.4 if isinstance(front, Help) else 0.1):
            self._note("close", name_of(front))
            front.close()
        elif luck > 0.8:
            self._press(front, PLAIN_KEYS)
        else:
            self._use_any(front)

    def _press(self, front, keys):
        self._note("press", key := self.rng.choice(keys))
        pressed = QKeySequence(key)[0]
        QTest.keyClick(front.focusWidget() or front, pressed.key(), pressed.keyboardModifiers())

    def _use_any(self, front):
        parts = list(visible_in(front))
        liked = [each for each in parts if isinstance(each, self.favourites)]
        if self.rng.random() < 0.5 and liked:
            parts = [part := self._draw(liked, name_of), *visible_in(part)]
        if usable := [each for each in parts if isinstance(each, CONTROLS) and each.isEnabled()]:
            self._use(self._draw(usable, name_of))

    def _draw(self, options, name=str):
        """One of some options. It prefers those that it has not tried, and then drawings."""
        salt, namesakes = self.rng.random(), Counter()

        def lot(option):
            namesakes[called := name(option)] += 1
            weight = 3 if isinstance(option, DRAWN) else 1
            rng = random.Random(f"{salt} {called} {namesakes[called]}")
            return rng.expovariate(weight if called in self.tried else 8)

        self.tried.add(name(drawn := min(options, key=lot)))
        return drawn

    def _use(self, control):
        rng = self.rng
        self._note("use", name_of(control))
        self.seen[type(control).__name__] += 1
        if isinstance(control, QComboBox):
            if usable := [k for k in range(control.count()) if control.model().item(k).isEnabled()]:
                index = self._draw(usable, control.itemText)
                self._note("  pick", control.itemText(index))
                control.setCurrentIndex(index)
                control.activated.emit(index)
        elif isinstance(control, QLineEdit | QPlainTextEdit):
            self._note("  type", text := rng.choice(TEXTS))
            control.setFocus()
            control.selectAll()
            QTest.keyClicks(control, text)
            QTest.keyClick(control, Qt.Key.Key_Return)
        elif isinstance(control, QAbstractButton) and (menu := getattr(control, "menu", bool)()):
            self._choose_from(menu)
        else:
            self._point_at(control)

    def _choose_from(self, menu):
        menu.aboutToShow.emit()
        usable = [each for each in menu.actions() if each.isEnabled()]
        action = usable and self._draw(usable, QAction.text)
        menu.aboutToHide.emit()
        if action:
            self._note("  choose", action.text())
            self._choose_from(action.menu()) if action.menu() else action.trigger()

    def _point_at(self, control):
        """Click on a control. In a drawing, also drag, double-click or turn the wheel."""
        rng, kinds = self.rng, QEvent.Type
        target = control.viewport() if isinstance(control, QAbstractScrollArea) else control
        sides = max(target.width(), 1), max(target.height(), 1)
        first, *way = (QPointF(*(int(rng.random() * side) for side in sides)) for _ in range(5))
        luck = rng.random() if isinstance(control, DRAWN) else 1
        steps = [(kinds.MouseMove, first), (kinds.MouseButtonPress, first)]
        if luck < 0.1:
            turn = QPoint(0, rng.choice([-360, -120, 120, 360]))
            self._note("  wheel", turn.y())
            how = Qt.MouseButton.NoButton, NO_KEY, Qt.ScrollPhase.NoScrollPhase, False
            wheel = QWheelEvent(first, target.mapToGlobal(first), QPoint(), turn, *how)
            QApplication.sendEvent(target, wheel)
            return
        if luck < 0.2:
            self._note("  double-click")
            steps += [(kinds.MouseButtonRelease, first), (kinds.MouseButtonDblClick, first)]
        elif luck < 0.55:
            self._note("  drag")
            steps += [(kinds.MouseMove, at) for at in way]
        steps.append((kinds.MouseButtonRelease, steps[-1][1]))
        if target.focusPolicy() & Qt.FocusPolicy.ClickFocus or target is not control:
            control.setFocus()
        for number, (kind, at) in enumerate(steps):
            if not (isValid(target) and target.isVisible()):
                return
            is_held = number > 0 and kind != kinds.MouseButtonRelease
            held = LEFT if is_held else Qt.MouseButton.NoButton
            button = Qt.MouseButton.NoButton if kind == kinds.MouseMove else LEFT
            event = QMouseEvent(kind, at, target.mapToGlobal(at), button, held, NO_KEY)
            QApplication.sendEvent(target, event)
            if number < len(steps) - 1 and rng.random() < 0.3:
                QApplication.processEvents()  # New data may arrive under a moving hand.

    def _note(self, *words):
        print(self.actions_left, *words)

    def _browse(self, parent):
        dialogs.wait_for(dialog := FileDialog(parent))
        dialog.deleteLater()

    def _picked(self, parent, paths):
        """One of some paths, or None for a dialog that is cancelled."""
        self._browse(parent)
        path = self.rng.choice(paths) if paths and self.rng.random() < 0.85 else None
        self._note("  file", path)
        return path

    def _files(self, kinds):
        patterns = re.findall(r"\*\.\w+", kinds)
        return sorted(path for pattern in patterns for path in self.folder.rglob(pattern))

    def _ask_to_save(self, parent, _, name, kinds):
        suffixes = re.findall(r"\*(\.\w+)", kinds)
        paths = [(self.folder / "out" / name).with_suffix(each) for each in suffixes]
        return self._picked(parent, paths)

    def _ask_to_open(self, parent, _, kinds):
        return self._picked(parent, self._files(kinds))

    def _ask_for_several(self, parent, _, kinds):
        self._browse(parent)
        files = self._files(kinds)
        return self.rng.sample(files, min(len(files), self.rng.randint(0, 3)))

    def _ask_folder(self, parent, title):
        is_read = re.search("recordings|Add|Apply the model$", title)
        folders = sorted(each for each in self.folder.iterdir() if each.is_dir())
        return self._picked(parent, folders if is_read else [self.folder / "out"])
