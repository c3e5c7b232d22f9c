import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from alcurio_gui import Project
from alcurio_gui.speech.audio import Clip
from alcurio_gui.ui import listener
from alcurio_gui.ui.calls.lanes import turn_by_column
from alcurio_gui.ui.sound import Player
from tests.calls import RATE, folder_of_calls
from tests.labelling import recordings, rows
from tests.ui.driver import click, press, settle, wait_until

pytestmark = pytest.mark.usefixtures("measured_here")

ANGRY, CALM, OTHER_SIDE = "b.wav@9#1", "b.wav@1#1", "b.wav@5#2"


@pytest.fixture
def played(monkeypatch):
    """Each clip that was played from its file, or the number of samples that were."""
    played = []
    monkeypatch.setattr(Player, "why_not", staticmethod(str))
    monkeypatch.setattr(Player, "play", lambda _, clip: played.append(clip))
    monkeypatch.setattr(
        Player, "play_samples", lambda _, samples, rate: played.append(len(samples))
    )
    monkeypatch.setattr(listener, "TOO_SOON", 0)
    return played


@pytest.fixture
def window(open_window, tmp_path, played):
    """In Label, on a calm turn of the angrier of two calls, with three answers given."""
    window = open_window(folder_of_calls(tmp_path / "calls", a=[], b=[2, 4]))
    press(window, "Return")
    label = window.workspace
    for id, key in (ANGRY, "1"), ("a.wav@1#1", "2"), ("a.wav@5#2", "2"), (CALM, ""):
        label.call.turn_picked.emit(id)
        settle(window)
        key and press(window, key)
    return window


def at(view, seconds, y):
    return QPoint(round(view.x_of(seconds)), round(y))


def drag(view, start, end, y):
    QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=at(view, start, y))
    QTest.mouseMove(view, at(view, end, y))
    QTest.mouseRelease(view, Qt.MouseButton.LeftButton, pos=at(view, end, y))
    settle(view.window())


def places(window):
    return [
        (t.channel, round(t.start, 1), round(t.end, 1)) for t in window.workspace.call.call.turns
    ]


def test_whole_recordings_have_no_timeline(open_window, tmp_path, played):
    window = open_window(recordings(tmp_path / "wav", 4))
    press(window, "Return")
    assert window.workspace.page.card
    assert not window.workspace.call.isVisible()


def test_a_blind_annotator_sees_their_own_answers_and_nothing_else(window):
    panel = window.workspace.call
    assert [turn.said for turn in panel.call.turns] == ["", "", "angry", "", "", ""]
    assert (panel.call.opinion, panel.classes.isVisible()) == (None, False)
    assert not any(
        "b.wav" in text or "P(" in text
        for text in (panel.title.text(), *map(panel.timeline.words_on, range(6)))
    )
    assert panel.call.turns[1].transcript in panel.timeline.words_on(1)


def test_two_clicks_lead_to_the_angriest_call_and_blinding_hides_it_again(window, tmp_path):
    label, panel = window.workspace, window.workspace.call
    click(panel.ranked)
    assert [each.file for each in panel.ranking.recordings] == ["b.wav", "a.wav"]
    click(panel.ranking, panel.ranking.row_box(0).center())
    assert label.page.card.items == (ANGRY,)

    label.project.export(tmp_path / "out.csv")
    exported = {row["id"]: row for row in rows(tmp_path / "out.csv")}
    for turn, share in zip(panel.call.turns, panel.call.probabilities(0), strict=True):
        row = exported[turn.id]
        assert turn.said == (row["label"] or row["predicted"])
        assert share == pytest.approx(1 if row["label"] else float(row["p_angry"]), abs=1e-4)

    click(label.sidebar.reveal)
    assert (panel.ranking.isVisible(), panel.call.opinion, panel.call.name) == (False, None, "")


def test_the_pictures_play_from_a_click_and_play_what_is_dragged_over(window, played):
    timeline, view = window.workspace.call.timeline, window.workspace.card.sounds[0]
    path, turn, y = timeline.call.path, timeline.call.current, timeline.lanes[1].wave.center().y()
    drag(timeline, 12, 12, y)
    assert (played[-1].start, played[-1].end) == (pytest.approx(12, abs=0.05), None)
    drag(timeline, 15, 12, y)
    assert (played[-1].start, played[-1].end) == pytest.approx((12, 15), abs=0.05)
    drag(view, 0.2, 0.7, 20)
    assert played[-1] == pytest.approx(RATE / 2, rel=0.02)
    press(window, "Y")
    assert played[-1] == Clip(path, 0, pytest.approx(turn.end + 3))
    press(window, "Shift+Y")
    assert (window.workspace.buttons["loop"].isChecked(), played[-1]) == (True, played[-2])


def test_the_wheel_zooms_about_the_pointer_and_the_bar_moves_the_view(window):
    view = window.workspace.call.timeline
    wait_until(lambda: view.overview and not view.overview.lacking(0, 26))
    point, none = QPointF(view.x_of(10), 20), Qt.KeyboardModifier.NoModifier
    wheel = QPoint(), QPoint(0, 600), Qt.MouseButton.NoButton, none, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(view, QWheelEvent(point, point, *wheel, False))
    assert view.span < 9
    assert view.x_of(10) == pytest.approx(point.x())
    click(view, QPointF(view.bar.right() - 1, view.bar.center().y()))
    assert view.first + view.span == pytest.approx(26)


def test_a_dragged_boundary_is_heard_and_undo_takes_it_back_before_the_answer(window, played):
    label, view = window.workspace, window.workspace.call.timeline
    before, turn = places(window), view.call.turns[2]
    drag(view, turn.end, 12, view.lanes[0].tags.center().y())
    assert places(window)[2] == (0, 9, 12)
    assert played[-1] == pytest.approx(3 * RATE, rel=0.02)
    assert "Its sound has changed" in label.card.prompt.text()
    press(window, "Ctrl+Z")
    assert (places(window), label.project.labels[ANGRY]) == (before, "angry")
    assert label.page.card.items == (ANGRY,)
    drag(view, turn.end, 20, view.lanes[0].tags.center().y())
    assert places(window)[2] == (0, 9, 17)  # It stops at the next turn.


def test_turns_are_split_joined_added_and_deleted(window):
    panel, view = window.workspace.call, window.workspace.call.timeline
    before, (left, right, _) = places(window), (lane.wave.center().y() for lane in view.lanes)
    assert not any(panel.mends[name].isEnabled() for name in ("split", "add", "start"))
    drag(view, 1.6, 1.6, left)
    click(panel.mends["split"])
    assert places(window)[:2] == [(0, 1, 1.6), (0, 1.6, before[0][2])]
    click(panel.mends["join"])
    assert places(window) == before
    drag(view, 0.5, 0.5, left)
    press(window, "[")
    assert places(window)[0] == (0, 0.5, before[0][2])
    drag(view, 2, 4, right)
    click(panel.mends["add"])
    assert places(window)[1] == (1, 2, 4)
    click(panel.mends["delete"])
    assert len(set(window.workspace.dataset.ids) - window.workspace.project.session.retired) == 12


def test_explore_shows_a_selected_turn_s_recording_as_it_was_mended(window):
    window.workspace.call.mended.emit("split", (OTHER_SIDE, 5.6))
    settle(window)
    press(window, "Ctrl+1")
    assert not window.workspace.call.isVisible()
    window.workspace.call.turn_picked.emit(OTHER_SIDE)
    settle(window)
    panel = window.workspace.call
    assert (panel.isVisible(), len(panel.call.turns), panel.call.opinion) == (True, 7, None)
    click(panel.ranked)
    assert panel.ranking.recordings[0].id == ANGRY
    press(window, "Ctrl+Z")
    wait_until(lambda: len(window.workspace.dataset) == 12)


def test_a_colleague_s_answer_stays_off_a_blind_timeline(window, tmp_path):
    project = window.workspace.project
    shutil.copy(project.file.path, tmp_path / "copy.alcurio")
    with Project.open(tmp_path / "copy.alcurio", annotator="colleague") as theirs:
        theirs.tell(OTHER_SIDE, "angry")
    project.session.is_named = True
    project.file.save(actions=theirs.file.actions)
    project.items.assemble()
    assert project.labels[OTHER_SIDE] == "angry"
    for keys in ("Ctrl+1", "Ctrl+2"):
        press(window, keys)
        window.workspace.call.turn_picked.emit(OTHER_SIDE)
        settle(window)
        assert window.workspace.call.call.current.said == ""


def test_a_simulation_s_timeline_has_the_answers_so_far_and_no_other_true_label(open_window):
    window = open_window("demo")
    explore = window.explore
    explore.seek(40)
    settle(window)
    task, step = explore.frame.scene.task, explore.frame.step
    explore.call.turn_picked.emit(task.id(int(step.labelled[-1])))
    settle(window)
    asked = {task.id(item) for item in step.labelled}
    for turn, share in zip(
        explore.call.call.turns, explore.call.call.probabilities(1), strict=True
    ):
        assert turn.is_answered == (turn.id in asked)
        if not turn.is_answered:
            assert share == pytest.approx(step.known.probabilities[task.item(turn.id), 1])
    assert window.minimumSizeHint().height() <= 720


@given(st.lists(st.tuples(st.integers(-20, 60), st.integers(1, 30)), max_size=8), st.randoms())
def test_each_column_shows_the_last_turn_that_reaches_into_it(turns, rng):
    spans = np.array([(start, start + length) for start, length in turns], float).reshape(-1, 2)
    order, edges = rng.sample(range(len(turns)), len(turns)), np.arange(0, 44.0, 4)
    expected = [
        [-1, *(k for k in order if spans[k, 0] < left + 4 and spans[k, 1] > left)][-1]
        for left in edges[:-1]
    ]
    assert turn_by_column(spans, np.array(order, np.intp), edges).tolist() == expected


def test_a_turn_is_mended_under_the_question_on_show_though_another_is_on_its_way(window):
    label = window.workspace
    label.sidebar.question_picked.emit("ratings", "arousal")
    label.call.mended.emit("split", (OTHER_SIDE, 5.6))
    settle(window)
    assert label.page.question.kind == "classes"
    assert label.page.card.items == (OTHER_SIDE,)
