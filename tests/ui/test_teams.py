"""A team's work in the window: handing out, answering, merging and settling."""

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

import alcurio_gui as alcurio
from alcurio_gui import Project
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.sound import Player
from tests.ui.driver import click, press, settle, type_in
from tests.ui.test_label import all_text, said, start


@pytest.fixture(autouse=True)
def no_speakers(monkeypatch):
    monkeypatch.setattr(Player, "why_not", staticmethod(lambda: "There is no sound."))


def with_names(window, action, names):
    QTimer.singleShot(0, lambda: type_in(QApplication.activeModalWidget().names, names))
    window.perform(action)
    window.activateWindow()
    settle(window)
    settle(window)


def go_to(window, path):
    window.data.open_project(path)
    settle(window)
    settle(window)
    return window.workspace


def test_one_person_sees_no_team_and_keeps_their_answers_under_a_name(open_window, table):
    window = open_window(table)
    label = start(window, "12")
    assert not any(word in all_text(window) for word in ("Team", "Settle", "answers by"))
    with_names(window, "sign_in", "Ana")
    assert (said(label), label.status.text()[:16]) == (["a", "b"], "2 answers by Ana")
    assert not label.reports.buttons["Team"].isVisible()
    window.close()
    assert open_window(table).filing.project.annotator == "Ana"


def test_work_is_handed_out_answered_merged_and_settled(
    open_window, table, tmp_path, answer_file_dialogs, monkeypatch
):
    window = open_window(table)
    start(window)
    answer_file_dialogs(tmp_path / "work")
    with_names(window, "hand_out", "ana, ben, cy")
    files = sorted((tmp_path / "work").iterdir())
    for file, keys in zip(files, ("111111", "111112", "211113"), strict=True):
        label = go_to(window, file)
        for key in keys:
            press(window, key)
        assert not label.reports.buttons["Team"].isVisible()
    monkeypatch.setattr(dialogs, "ask_for_several", lambda *_: files)
    whole = answer_file_dialogs(tmp_path / "all.alcurio")
    window.perform("merge_projects")
    settle(window)
    assert "18 answers, by ana (6), ben (6), cy (6)" in all_text(window)
    label = go_to(window, whole)
    click(label.reports.buttons["Team"])
    assert "on 2 shared items" in all_text(window)
    click(label.buttons["settle"])
    assert label.card.prompt.text() == "“a”: ana   ·   “b”: ben   ·   “c”: cy"
    tied = label.page.card.items[0]
    press(window, "3")
    press(window, "Ctrl+Z")
    press(window, "2")
    assert label.card.prompt.text() == "“a”: ana, ben   ·   “b”: cy"
    press(window, "0")
    assert label.reports.team.queue.text() == "1 disagreement to settle. 1 settled."
    assert label.page.card.is_query
    project = window.filing.project
    assert (project.labels[tied], len(project.votes()[tied])) == ("b", 3)


def test_explore_shows_no_colleague_s_answer(open_window, table, tmp_path):
    with Project.create(
        path := tmp_path / "p.alcurio", alcurio.load(table), annotator="ana"
    ) as hers:
        for _ in range(5):
            hers.tell(hers.ask().id, "c")
    window = open_window()
    go_to(window, path)
    with_names(window, "sign_in", "ben")
    press(window, "1")
    assert said(window.workspace) == ["a"]
    press(window, "Ctrl+1")
    assert len(window.explore.frame.step.labelled) == 1
