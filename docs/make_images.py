"""Make the manual's pictures with the app itself: python -m docs.make_images

Name some of `PICTURES` to make only those, as in `python -m docs.make_images teaching`. The three
walk-throughs are done as their pages say, with the window's own buttons and keys. The animation
needs crema-anger.csv in the folder that ALCURIO_TEST_DATA names.
"""

import os
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageQt
from PySide6.QtCore import QEventLoop, QRect, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLineEdit, QWidget

from alcurio_gui import Project, load
from alcurio_gui.phrases import typeset
from alcurio_gui.presenters.figure import Figure
from alcurio_gui.project.bookmark import Bookmark, View
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import Source
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.studies.presets import opening
from alcurio_gui.ui.animation import Animation
from alcurio_gui.ui.app import application, share_threads
from alcurio_gui.ui.classroom.window import Classroom
from alcurio_gui.ui.theme import LIGHT
from alcurio_gui.ui.widgets.basics import Picker
from alcurio_gui.ui.window import Window
from alcurio_gui.ui.worker import Worker
from tests.calls import folder_of_calls

IMAGES = Path(__file__).parent / "images"
SIZE = 1280, 760
CREDIT = "speech: CREMA-D (Cao et al. 2014, ODbL)"


def settle(window):
    """Wait until nothing has been at work for half a second."""
    quiet_since = time.monotonic()
    while time.monotonic() - quiet_since < 0.5:
        QTimer.singleShot(20, (loop := QEventLoop()).quit)
        loop.exec()
        standings = getattr(getattr(window, "workspace", None), "standings", None)
        is_idle = all(worker.is_idle for worker in window.findChildren(Worker))
        if not is_idle or (standings and standings.is_running):
            quiet_since = time.monotonic()


def control(window, kind, name):
    return next(
        each
        for each in window.findChildren(kind)
        if each.isVisible() and each.accessibleName() == name
    )


def click(window, name):
    QTest.mouseClick(control(window, QAbstractButton, name), Qt.MouseButton.LeftButton)
    settle(window)


def press(window, key):
    QTest.keyClick(window.focusWidget() or window, QKeySequence(key)[0].key())
    settle(window)


def choose(window, name, text):
    picker = control(window, Picker, name)
    picker.setCurrentText(text)
    picker.activated.emit(picker.currentIndex())
    settle(window)


def enter(window, name, text):
    editor = control(window, QLineEdit, name)
    editor.selectAll()
    QTest.keyClicks(editor, text)
    QTest.keyClick(editor, Qt.Key.Key_Return)
    settle(window)


def classroom(window):
    """The lesson or presentation that has just opened, at the pictures' size."""
    room = next(each for each in window.findChildren(Classroom) if each.isVisible())
    room.showNormal()
    room.resize(*SIZE)
    settle(room)
    return room


def answer(window, card_of, dataset, answers):
    """Press the key of each item's true class."""
    for _ in range(answers):
        [id] = card_of().items
        press(window, str(1 + dataset.labels["label"].codes[dataset.rows[id]]))


def listen():
    """The demo after 60 listens, with two of a clip's three questions answered."""
    demo = load("demo")
    project = Project.unsaved(demo.bare())
    project.session.turn_to("classes", "emotion")
    project.rate("arousal", (1, 7))
    project.rate("valence", (-3, 3))
    project.together("emotion", "arousal", "valence")
    answers = {"emotion": np.array(demo.labels["label"].classes)[demo.labels["label"].codes]}
    for name, scale in (("arousal", (1, 7)), ("valence", (-3, 3))):
        rating = demo.ratings[name]
        answers[name] = np.interp(rating.values, rating.scale, scale).round().astype(int)
    examples = {demo.ids[np.argmax(answers["valence"] == k)]: typeset(k, "d") for k in (-2, 0, 2)}
    project.guide(
        "valence", "How pleasant does the speaker sound? Leave the words aside.", examples
    )
    for _ in range(3 * 60 + 2):
        id = project.ask().id
        project.tell(id, answers[project.asking(id)][demo.rows[id]])
    return project


def opened(data, project=None):
    window = Window(opening(Source(data)), project)
    window.set_theme(LIGHT)
    window.resize(*SIZE)
    window.show()
    settle(window)
    return window


def save(window, name, part=None):
    """A palette of 256 colours makes the file a third as large."""
    settle(window)
    window.toast.hide()
    picture = ImageQt.fromqpixmap(window.grab(part or window.rect())).convert("RGB")
    picture = picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=3)
    picture.save(IMAGES / f"{name}.png", optimize=True)


def teaching():
    window = opened("toy")
    save(window, "explore")
    press(window, "T")
    click(window, "Add a run beside")
    choose(window, "Strategy", "uncertainty")
    save(window, "beside")
    window.perform("first_lesson")
    room = classroom(window)
    for _ in range(3):
        click(room, "Next")
    save(room, "lesson")
    room.close()
    window.data.open_source(Source("demo"))
    settle(window)
    window.perform("present")
    room = classroom(window)
    click(room, "Let the class answer")
    answer(room, lambda: room.frame.card, window.dataset, 12)
    save(room, "presenting")


def debugging():
    window = opened("demo")
    save(window, "why")
    press(window, "C")
    click(window, "Cut")
    save(window, "inspector")
    choose(window, "Tint", "Errors")
    click(window, "Items")
    matrix = control(window, QWidget, "Confusion matrix")
    missed = matrix.cell_box(0, 1).center().toPoint()
    QTest.mouseClick(matrix, Qt.MouseButton.LeftButton, pos=missed)
    save(window, "mistakes")
    click(window, "Drop the filter angry → other")
    click(window, "Step")
    choose(window, "Tint", "Interest")
    click(window, "Change from here")
    enter(window, "α", "0.9")
    press(window, "End")
    press(window, "S")
    save(window, "branch")


def labelling():
    window = opened("demo")
    click(window, "Label")
    save(window, "classes", QRect(260, 180, 1000, 290))
    click(window, "Start")
    answer(window, lambda: window.workspace.page.card, window.dataset, 40)
    save(window, "label")


def calls():
    """Calls made of the demo's voices, with a few turns answered and the calls ranked."""
    angry = [], [3, 5], [], [5], [], [1, 3, 5], []
    named = {f"call-{number}": turns for number, turns in enumerate(angry, 101)}
    window = opened(str(folder_of_calls(Path(os.environ["ALCURIO_DATA"], "calls"), **named)))
    label = window.workspace
    label.start.started.emit()
    settle(window)
    for id in ("101.wav@1#1", "101.wav@5#2", "101.wav@13#2", "102.wav@9#1", "106.wav@1#1"):
        label.project.tell(f"call-{id}", "other")
    for id in ("102.wav@13#2", "106.wav@5#2"):
        label.project.tell(f"call-{id}", "angry")
    label.call.turn_picked.emit("call-106.wav@13#2")
    settle(window)
    label.call.ranked.click()
    save(window, "calls")


def ratings():
    save(opened("demo", project=listen()), "ratings")


def rank():
    window = opened("demo")
    click(window, "Rank")
    save(window, "rank")


def compare():
    window = opened("toy")
    window.show_compare()
    save(window, "compare")


def run():
    """The partition growing on real speech. The credit is in the picture, to travel with it."""
    if not (folder := os.environ.get("ALCURIO_TEST_DATA")):
        sys.exit("run.gif was left as it is: set ALCURIO_TEST_DATA to make it.")
    setup = Setup.of(data=str(Path(folder, "crema-anger.csv")), strategy="curiosity", budget=300)
    animation = Animation(
        read_source(setup.source),
        Bookmark(setup, view=View(labels=270, layout="unfolded")),
        Figure(theme="light", width=240, height=135, font_size=10, dpi=110),
    )
    animation.positions = np.arange(6, 271, 6)  # Fewer frames than usual keep it under 1.5 MB.
    caption = " · ".join([*setup.foreknowledge(), CREDIT])
    while not animation.is_drawn:
        animation.draw(replace(animation.next_frame(), caption=caption))
    animation.write(IMAGES / "run.gif")


PICTURES = {
    each.__name__: each
    for each in (teaching, debugging, labelling, ratings, calls, rank, compare, run)
}

if __name__ == "__main__":
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application()
    collector = share_threads()
    for name in sys.argv[1:] or PICTURES:
        with tempfile.TemporaryDirectory() as os.environ["ALCURIO_DATA"]:
            PICTURES[name]()
            QApplication.closeAllWindows()
