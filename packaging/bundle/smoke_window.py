"""The part of the smoke test that runs inside Alcurio, which loads it as a plugin."""

import importlib
import os
import traceback
from collections.abc import Callable

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

import alcurio_gui as alcurio
from alcurio_gui.presenters.lesson_files import built_in_lessons, read_lesson
from alcurio_gui.ui.app import application
from alcurio_gui.ui.classroom.window import Classroom
from alcurio_gui.ui.help import MANUAL, Help
from alcurio_gui.ui.window import Window
from alcurio_gui.ui.window_shell import TITLES


def wait_until(condition: Callable[[], object]) -> None:
    while not condition():
        QTimer.singleShot(20, (loop := QEventLoop()).quit)
        loop.exec()


def look_around(window: Window) -> None:
    for title in TITLES:
        wait_until(lambda: window.workspace and window.workspace.worker.is_idle)
        window.perform(f"show_{title.lower()}")
    assert list(window.workspaces) == TITLES
    assert window.explore.frame
    assert not window.windowIcon().pixmap(32).isNull()
    assert "Installing" in Help(window, "installing.md").page.toPlainText()
    assert any((MANUAL / "images").iterdir())
    classroom = Classroom(window, read_lesson(built_in_lessons()[0]), window.theme)
    classroom.show()
    wait_until(lambda: classroom.frame)
    importlib.import_module("PySide6.QtMultimedia")


def label_the_demo() -> None:
    classes = ["angry", "other"]
    with alcurio.Project.create("demo.alcurio", alcurio.load("demo"), classes) as project:
        for label in 3 * classes:
            question = project.ask()
            assert question
            project.tell(question.id, label)


def check() -> None:
    try:
        (window,) = (each for each in QApplication.topLevelWidgets() if isinstance(each, Window))
        look_around(window)
        label_the_demo()
        window.close()
    except Exception:  # The window would show it, and wait for a person.
        traceback.print_exc()
        os._exit(1)
    QApplication.quit()


QTimer.singleShot(0, application(), check)
