"""Make the manual's pictures with the app itself: python -m docs.make_images

Name pictures to make only those, as in `python -m docs.make_images run`. Without a screen, run it
under xvfb-run. The animation needs crema-anger.csv in the folder that ALCURIO_TEST_DATA names.
"""

import os
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer

from alcurio_gui import Project, load
from alcurio_gui.phrases import typeset
from alcurio_gui.presenters.figure import Figure
from alcurio_gui.project.bookmark import Bookmark, View
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import Source
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.studies.presets import opening
from alcurio_gui.ui.animation import Film
from alcurio_gui.ui.app import application, share_threads
from alcurio_gui.ui.explore.inspector import CUT_TAB
from alcurio_gui.ui.theme import DARK, LIGHT
from alcurio_gui.ui.window import Window
from tests.calls import folder_of_calls

IMAGES = Path(__file__).parent / "images"
CREDIT = "speech: CREMA-D (Cao et al. 2014, ODbL)"


def settle(window):
    """Until nothing has been at work for half a second."""
    quiet_since = time.monotonic()
    while time.monotonic() - quiet_since < 0.5:
        QTimer.singleShot(20, (loop := QEventLoop()).quit)
        loop.exec()
        workspace = window.workspace
        standings = getattr(workspace, "standings", None)
        if not (workspace and workspace.worker.is_idle) or (standings and standings.is_running):
            quiet_since = time.monotonic()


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


def opened(data, theme=LIGHT, project=None):
    window = Window(opening(Source(data)), project)
    window.set_theme(theme)
    window.resize(1280, 760)
    window.show()
    settle(window)
    return window


def save(window, name):
    settle(window)
    window.toast.hide()
    window.grab().save(str(IMAGES / f"{name}.png"))
    window.close()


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


def explore():
    save(opened("toy"), "explore")


def inspector():
    window = opened("demo", DARK)
    window.explore.inspector.show_tab(CUT_TAB)
    window.explore.until_cut()
    settle(window)
    shown = window.explore.frame.inspection
    window.explore.inspector.feature_picked.emit(shown.features[shown.feature])
    save(window, "inspector")


def ratings():
    save(opened("demo", project=listen()), "ratings")


def compare():
    window = opened("toy")
    window.show_compare()
    save(window, "compare")


def run():
    """The partition growing on real speech. The credit is in the picture, to travel with it."""
    if not (folder := os.environ.get("ALCURIO_TEST_DATA")):
        sys.exit("run.gif was left as it is: set ALCURIO_TEST_DATA to make it.")
    setup = Setup.of(data=str(Path(folder, "crema-anger.csv")), strategy="curiosity", budget=300)
    film = Film(
        read_source(setup.source),
        Bookmark(setup, view=View(labels=270, layout="unfolded")),
        Figure(theme="light", width=240, height=135, font_size=10, dpi=110),
    )
    film.positions = np.arange(6, 271, 6)  # Fewer frames than usual keep it under 1.5 MB.
    caption = " · ".join([*setup.foreknowledge(), CREDIT])
    while not film.is_whole:
        film.draw(replace(film.shoot(), caption=caption))
    film.write(IMAGES / "run.gif")


PICTURES = {each.__name__: each for each in (explore, inspector, ratings, calls, compare, run)}

if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    application()
    collector = share_threads()
    with tempfile.TemporaryDirectory() as os.environ["ALCURIO_DATA"]:
        for name in sys.argv[1:] or PICTURES:
            PICTURES[name]()
