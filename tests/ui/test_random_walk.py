"""Whatever a user does, in whatever order, nothing is raised and nothing leaks.

ALCURIO_WALK_SEED chooses other walks. A seed repeats its walk, background work included, unless
ALCURIO_WALK_RACE is set: then the threads run freely.
"""

import itertools
import math
import os
import shutil

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QDialog

import alcurio_gui as alcurio
from alcurio_gui import AlcurioError, Project
from alcurio_gui.data.toys import Toy
from alcurio_gui.learn import models
from alcurio_gui.presenters.axes import NEIGHBOUR_AXES
from alcurio_gui.presenters.lesson_files import built_in_lessons
from alcurio_gui.readers.corpora.downloads import Download
from alcurio_gui.readers.source import Source
from alcurio_gui.speech import voice_weights, weights
from alcurio_gui.ui import dialogs, listener
from alcurio_gui.ui.calls.panel import CallPanel
from alcurio_gui.ui.classroom.editor import LessonEditor
from alcurio_gui.ui.classroom.window import Classroom
from alcurio_gui.ui.explore.items_panel import ItemsPanel
from alcurio_gui.ui.explore.map_bar import MapBar
from alcurio_gui.ui.label.item_card import ItemCard
from alcurio_gui.ui.label.team import TeamPanel
from alcurio_gui.ui.label.together import TogetherBar
from alcurio_gui.ui.measuring import MeasuringLine
from alcurio_gui.ui.plots.map import MapView
from alcurio_gui.ui.sound import Player
from alcurio_gui.ui.widgets.toast import Offer
from tests.calls import folder_of_calls
from tests.encoders import StandIn
from tests.labelling import recordings
from tests.problems import blobs_csv
from tests.ui.driver import press, settle, wait_until
from tests.ui.schedule import Race, Schedule
from tests.ui.walker import Walker, open_in

ACTION_COUNT = 1_000  # in a walk
TOY = Source("toy:pool=150,test=100")


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    """Every download fails before it starts, and a stand-in takes the encoder's place."""

    def refuse(*_, **__):
        raise AlcurioError("There is no network.")

    for owner, name in (Download, "fetch"), (voice_weights, "fetch"), (weights, "download"):
        monkeypatch.setattr(owner, name, refuse)
    StandIn(monkeypatch, is_ready=False)


@pytest.fixture
def unheard_sound(monkeypatch):
    monkeypatch.setattr(Player, "why_not", staticmethod(str))
    monkeypatch.setattr(Player, "_play", lambda *_: None)
    monkeypatch.setattr(listener, "TOO_SOON", 0)


@pytest.fixture
def walk(open_window, tmp_path, monkeypatch, request):
    """Walks from the first of some sources or projects. Returns a count of what was seen."""
    seed = f"{request.node.name} {os.environ.get('ALCURIO_WALK_SEED', 0)}"
    make_toy = Toy.dataset
    monkeypatch.setattr(Toy, "dataset", lambda toy: make_toy(toy.but(pool=150, test=100)))
    small = [name + ":n_estimators=3" if "Forest" in name else name for name in models._SUGGESTED]
    monkeypatch.setattr(models, "_SUGGESTED", small)
    (tmp_path / "out").mkdir()
    shutil.copy(built_in_lessons()[0], tmp_path)

    def walked(*sources, habits, favourites=(), stalled=False):
        """If `stalled`, the first source opens, and then no background work is done."""
        schedule = Race() if os.environ.get("ALCURIO_WALK_RACE") else Schedule(monkeypatch)
        window = open_window(TOY.data)
        if sources[0] != TOY:
            before = window.dataset
            open_in(window, sources[0])
            wait_until(lambda: window.dataset is not before)
        schedule.stalled = math.inf if stalled else 0
        window.perform(habits[0])
        walker = Walker(window, schedule, seed, sources, tmp_path, monkeypatch, habits, favourites)
        for _ in walker.walk(ACTION_COUNT // 2 if stalled else ACTION_COUNT):
            answers = list(window.filing.project.session.answers.values())
            count = sum(len(each.final) for each in answers)
            walker.seen["answers"] = max(walker.seen["answers"], count)
        schedule.stalled = 0
        print(walker.seen, sorted(walker.tried))
        quit_in_a_study(window, monkeypatch)
        return walker.seen

    return walked


def quit_in_a_study(window, monkeypatch):
    choices = {"Quit?": "yes", "Save?": "discard"}
    monkeypatch.setattr(dialogs, "choose", lambda _, title, *__: choices.get(title, ""))
    window.data.open_source(TOY)
    wait_until(lambda: window.data.worker.is_idle and window.setup.source == TOY)
    window.activateWindow()
    window.show_explore()
    settle(window)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    kept = [*window.findChildren(QDialog), *window.findChildren(Classroom)]
    assert [each for each in kept if not (each.isVisible() or isinstance(each, LessonEditor))] == []
    window.show_compare()
    window.workspace.protocol.changed.emit({"repeats": 2_000})  # The usual few may all be cached.
    wait_until(lambda: window.workspace.standings and window.workspace.standings.is_running)
    assert window.close()


def rated_calls(folder):
    """A project on two calls that asks for a class and a rating on one listen."""
    data = alcurio.load(folder_of_calls(folder / "calls", a=[], b=[2, 4]))
    with Project.create(path := folder / "calls.alcurio", data, ["angry", "other"]) as project:
        project.rate("arousal", (1, 7))
        project.together("label", "arousal")
        for k, id in enumerate(data.ids[::2]):
            project.tell(id, {"label": "angry" if k > 3 else "other", "arousal": 1 + k})
    return path


def embed_neighbours(window):
    window.show_explore()
    window.explore.findChild(MapBar).looked.emit({"axes": NEIGHBOUR_AXES, "layout": "projection"})
    return True


def answer_thrice(window):
    """Keys at random seldom get a new project as far as its first model."""
    window.show_label()
    settle(window)
    for key in ("Return", "1", "2", "1"):
        press(window, key)
    return True


def split_the_turn(window):
    """A click at random seldom lands in a turn just before one on Split."""
    window.show_label()
    settle(window)
    panel = window.workspace.findChild(CallPanel)
    if not (panel and panel.isVisible() and panel.call):
        return False
    turn = panel.call.current
    panel.timeline.marked_channel = turn.channel
    panel.timeline.mark = ((turn.start + turn.end) / 2,) * 2
    panel.timeline.marked.emit()
    could = panel.mends["split"].isEnabled()
    panel.mends["split"].click()
    return could


def test_a_walk_through_tables_and_made_up_problems(walk, tmp_path):
    (bare := tmp_path / "bare.csv").write_text("x\n" + "\n".join(map(str, range(30))))
    tables = [blobs_csv(tmp_path / f"{d}.csv", features=d, classes=2 + d % 2) for d in (1, 2, 7)]
    seen = walk(
        *(Source(str(data)) for data in (TOY.data, bare, *tables)),
        habits=["show_explore"] * 4
        + ["forward", "find_item", "lasso", "unfold", "export_figure", embed_neighbours],
        favourites=(MapView, MapBar, ItemsPanel),
    )
    assert all(seen[name] for name in ("Explore", "Label", "Compare", "Rank"))
    assert all(seen[name] for name in ("MapView", "ItemsTable", "ExportDialog"))
    assert seen["switch in playback"]


def test_a_walk_through_tables_with_next_to_nothing_in_them(walk, tmp_path):
    tables = {
        "alike": [f"{'ab'[k % 2]},{k % 3},1,1" for k in range(12)],
        "one row": ["a,1,0.5,2"],
        "two rows": ["a,1,0.5,2", "b,2,0.25,3"],
        "one class": [f"a,4,{k / 7},{k % 2}" for k in range(8)],
        "five rows": [f"{'abc'[k % 3]},{k},{k / 7},1e{60 * k}" for k in range(5)],
    }
    for name, rows in tables.items():
        (tmp_path / f"{name}.csv").write_text("\n".join(["label,arousal,x,y", *rows]))
    sources = [Source(str(tmp_path / f"{name}.csv")) for name in tables]
    in_turn = itertools.cycle(sources)

    def open_the_next_table(window):
        window.data.open_source(next(in_turn))
        return True

    seen = walk(
        *sources,
        habits=["show_label"] * 3
        + ["show_explore", "show_rank", "undo", open_the_next_table, answer_thrice],
        favourites=(ItemCard, MapBar),
    )
    assert seen["open_the_next_table"] >= len(tables)
    assert seen["answers"] > 1


@pytest.mark.usefixtures("unheard_sound")
@pytest.mark.parametrize("data", ["table", "calls"])
def test_a_walk_before_any_workspace_has_a_result(walk, data, table, tmp_path):
    habits = ["show_label", "show_explore", "show_compare", "show_rank"]
    source = Source(str(table)) if data == "table" else rated_calls(tmp_path)
    seen = walk(source, habits=habits, stalled=True)
    assert all(seen[name] for name in ("Explore", "Label", "Compare", "Rank"))


def test_a_walk_through_lessons(walk, tmp_path):
    habits = ["show_explore"] * 4 + ["add_step", "open_lesson", "present", "export_page"]
    seen = walk(TOY, *built_in_lessons(), habits=habits)
    assert seen["LessonEditor"]
    assert seen["Classroom"]


@pytest.mark.usefixtures("unheard_sound")
def test_a_walk_through_rated_calls(walk, tmp_path):
    folder_of_calls(tmp_path / "more calls", c=[1])
    seen = walk(
        rated_calls(tmp_path),
        habits=["show_label"] * 4 + ["undo", "unsure", "show_explore", "find_item", split_the_turn],
        favourites=(CallPanel, ItemCard, ItemsPanel, TogetherBar),
    )
    assert seen["Timeline"]
    assert seen["split_the_turn"]


def test_a_walk_through_recordings_that_grow(walk, tmp_path):
    recordings(tmp_path / "later", 4, first=20)
    data = alcurio.load(recordings(tmp_path / "wav"))
    with Project.create(path := tmp_path / "tones.alcurio", data, ["x", "y"]) as project:
        project.tell(data.ids[0], "x")
    recordings(tmp_path / "wav", 4, first=12)
    seen = walk(
        *(path, path, Source(str(tmp_path / "wav"))),
        habits=["show_label"] * 6 + ["add_items", "change_features", "retire", "restore_items"],
        favourites=(MeasuringLine, ItemCard, Offer),
    )
    assert seen["answers"] > 1


def test_a_walk_through_a_team_s_work(walk, tmp_path):
    data = alcurio.load(blobs_csv(tmp_path / "blobs.csv", features=5, classes=3))
    with Project.create(path := tmp_path / "team.alcurio", data) as project:
        handed_out = project.hand_out(["ana", "ben"], tmp_path / "work")
        for name, labels in ("ana", "abcabcab"), ("ben", "abcbbcaa"), ("cy", "acc"):
            project.sign_in(name)
            for id, label in zip(data.ids, labels, strict=False):
                project.tell(id, label)
    seen = walk(
        *(path, path, *handed_out),
        habits=["show_label"] * 6 + ["settle", "undo", "sign_in", "hand_out", "merge_projects"],
        favourites=(ItemCard, TeamPanel, Offer),
    )
    assert seen["NamesDialog"]
    assert seen["answers"] > 5
