"""Whatever a user does, in whatever order, nothing is raised and nothing leaks."""

import os
import random

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QDialog,
    QLineEdit,
)
from shiboken6 import isValid

from alcurio_gui.data.toys import Toy
from alcurio_gui.project.recent import recent_projects
from alcurio_gui.readers.source import Source
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.actions import ACTIONS
from alcurio_gui.ui.classroom.window import Classroom
from alcurio_gui.ui.plots.plot import Plot
from alcurio_gui.ui.plots.sketch import Sketch
from tests.labelling import recordings
from tests.problems import blobs_csv
from tests.ui.driver import pause, wait_until

ACTION_COUNT = 5_000
# Restyling the window takes as long as a hundred other actions, so it has its own, rarer, turn.
KEYS = [a.key for name, a in ACTIONS.items() if a.key and name not in ("close", "switch_theme")]
KEYS += [*"112233", "Down", "Return", "Tab", "Tab", "Shift+Tab", "+"]
TEXTS = ["0", "1", "2", "0.3", "7", "40", "-1", "auto", "cv", "", "<b>", "1e9", "nan"]
CONTROLS = QAbstractButton, QAbstractSlider, QComboBox, QLineEdit, Plot, Sketch


def use(control, rng):
    target = control.viewport() if isinstance(control, Plot) else control
    at = QPoint(
        rng.randint(0, max(target.width() - 1, 0)), rng.randint(0, max(target.height() - 1, 0))
    )
    if isinstance(control, QComboBox):
        index = rng.randrange(max(control.count(), 1))
        if control.count() and control.model().item(index).isEnabled():
            control.setCurrentIndex(index)
            control.activated.emit(index)
    elif isinstance(control, QLineEdit):
        control.selectAll()
        QTest.keyClicks(control, rng.choice(TEXTS))
        QTest.keyClick(control, Qt.Key.Key_Return)
    elif menu := isinstance(control, QAbstractButton) and getattr(control, "menu", lambda: None)():
        menu.aboutToShow.emit()
        action = rng.choice(menu.actions())
        menu.aboutToHide.emit()
        action.trigger()
    else:
        QTest.mouseMove(target, at)
        if isValid(target):  # The move lets waiting events through, such as new data arriving.
            QTest.mouseClick(target, Qt.MouseButton.LeftButton, pos=at)


def dismiss_dialogs():
    for widget in QApplication.topLevelWidgets():
        if isinstance(widget, QDialog | Classroom) and widget.isVisible():
            widget.close()


def test_five_thousand_random_actions(open_window, tmp_path, monkeypatch):
    rng = random.Random(int(os.environ.get("ALCURIO_WALK_SEED", 0)))
    (bare := tmp_path / "bare.csv").write_text("x\n" + "\n".join(map(str, range(30))))
    tables = [blobs_csv(tmp_path / f"{d}.csv", features=d, classes=2 + d % 2) for d in (1, 2, 7)]
    sources = [Source(str(data)) for data in ("toy:pool=150,test=100", bare, *tables)]
    sources.append(Source(str(recordings(tmp_path / "wav"))))
    monkeypatch.setattr(dialogs, "ask_to_save", lambda _, __, name, ___: tmp_path / name)
    monkeypatch.setattr(dialogs, "ask_to_open", lambda *_: None)
    monkeypatch.setattr(dialogs, "ask_folder", lambda *_: None)
    choices = {"Reveal?": "yes", "Quit?": "yes", "Save?": "discard"}
    monkeypatch.setattr(dialogs, "choose", lambda _, title, *__: choices.get(title, ""))
    make_toy = Toy.dataset
    monkeypatch.setattr(Toy, "dataset", lambda toy: make_toy(toy.but(pool=150, test=100)))
    window = open_window(sources[0].data)
    dismisser = QTimer(window, interval=20, timeout=dismiss_dialogs)
    dismisser.start()
    switches_in_playback, most_answers, workspaces = 0, 0, set()

    for _ in range(ACTION_COUNT):
        if QApplication.activeModalWidget() or not window.isActiveWindow():
            dismiss_dialogs()
            window.activateWindow()
        luck = rng.random()
        if luck < 0.008:
            window.explore.transport.play(True)
            switches_in_playback += window.workspace is window.explore
            window.data.open_source(rng.choice(sources))
        elif luck < 0.011 and (recent := recent_projects()):
            window.data.open_project(rng.choice(recent))
        elif luck > 0.999:
            window.switch_theme()
        elif luck < 0.3:
            key = QKeySequence(rng.choice(KEYS))[0]
            QTest.keyClick(window.focusWidget() or window, key.key(), key.keyboardModifiers())
        else:
            inside = (each for kind in CONTROLS for each in window.workspace.findChildren(kind))
            widgets = (window.data.button, *window.tabs.buttons, *inside)
            usable = [each for each in widgets if each.isVisible() and each.isEnabled()]
            use(rng.choice(usable), rng)
        workspaces.add(window.workspace.title)
        most_answers = max(
            most_answers,
            sum(len(a.final) for a in list(window.filing.project.session.answers.values())),
        )
        pause(rng.choice([0, 0, 0, 3]))

    assert switches_in_playback > 5
    assert most_answers > 5
    assert workspaces == {button.text() for button in window.tabs.buttons}
    dismiss_dialogs()
    window.data.open_source(sources[0])
    wait_until(lambda: window.data.worker.is_idle)
    window.activateWindow()
    window.show_explore()
    window.show_compare()
    window.workspace.protocol.changed.emit({"repeats": 2_000})  # The usual few may all be cached.
    wait_until(lambda: window.workspace.standings and window.workspace.standings.is_running)
    assert window.close()
