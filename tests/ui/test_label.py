import shutil

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QWidget

from alcurio_gui import AlcurioError, Project
from alcurio_gui.project.recent import recent_projects
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.label.classes import ClassDialog
from alcurio_gui.ui.label.export_dialog import RuleDialog
from alcurio_gui.ui.sound import Player
from tests.labelling import recordings
from tests.ui.driver import click, pick, press, settle, wait_until


@pytest.fixture(autouse=True)
def no_speakers(monkeypatch):
    monkeypatch.setattr(Player, "why_not", staticmethod(lambda: "There is no sound."))


def start(window, keys=""):
    press(window, "Ctrl+2")
    press(window, "Return")
    for key in keys:
        press(window, key)
    return window.workspace


def said(label):
    return [past.words for past in reversed(label.page.report.history)]


def all_text(window):
    widgets = [each for each in window.findChildren(QWidget) if each.isVisible()]
    texts = [each.text() for each in widgets if isinstance(each, QLabel | QAbstractButton)]
    return " ".join(texts + [each.toolTip() for each in widgets])


def reopened(window, open_window):
    window.close()
    window = open_window()
    window.data.recent.aboutToShow.emit()
    window.data.recent.actions()[0].trigger()
    settle(window)
    return window


def test_unlabelled_recordings_are_named_labelled_and_resumed_by_keyboard(open_window, tmp_path):
    window = open_window(recordings(tmp_path / "wav"))
    QTest.keyClicks(QApplication.focusWidget(), "cross")
    label = start(window)
    assert window.toast.text.text() == "There is no sound."
    for key in "120X1":
        press(window, key)
        assert "secret" not in all_text(window)
    assert said(label) == ["cross", "other", "unsure", "unusable", "cross"]
    question = label.page.turn.item
    label = reopened(window, open_window).workspace
    assert label.page.turn.item == question
    assert len(said(label)) == 5
    click(label.sidebar.reveal)
    assert "secret" in label.card.detail.text()


def test_an_answer_is_on_disk_when_the_next_question_shows(window, tmp_path):
    click(window.explore.oracle.buttons[1])
    press(window, "2")
    (path,) = recent_projects()
    with Project.open(shutil.copy(path, tmp_path)) as copy:
        assert list(copy.labels.values()) == ["high"]


def test_explore_and_label_share_one_run_and_any_item_can_be_labelled_out_of_turn(window):
    label = start(window, "12")
    question = label.page.turn.item
    press(window, "Ctrl+1")
    explore = window.explore
    assert explore.frame.scene.blind
    assert explore.frame.step.question.item == question
    plot = explore.maps.findChild(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    click(plot, plot.pixel(*explore.frame.scene.points[:, 7]))
    picked = explore.frame.item
    press(window, "2")
    assert explore.frame.step.labelled[-1] == picked != question
    press(window, "Ctrl+2")
    assert label.page.turn.item == question
    assert label.page.report.history[0].answer.how == "volunteered"


def test_undo_history_and_notes_change_an_answer(open_window, table):
    window = open_window(table)
    label = start(window, "12")
    press(window, "N")
    QTest.keyClicks(QApplication.focusWidget(), "<b>take 2")
    press(window, "Return")
    press(window, "3")
    press(window, "1")
    press(window, "Ctrl+Z")
    assert said(label) == ["a", "b", "c"]
    assert label.page.report.history[0].answer.note == "<b>take 2"
    question = label.page.turn.item
    click(label.tabs.buttons[1])
    click(label.history, label.history.row_box(2).center())
    assert label.card.prompt.text() == "You said “a”."
    press(window, "2")
    assert said(label) == ["b", "c", "b"]
    assert label.page.turn.item == question


def test_a_held_key_answers_once(window):
    label = start(window, "1")
    for _ in range(10):
        QTest.simulateEvent(label, True, Qt.Key.Key_1, Qt.KeyboardModifier.NoModifier, "1", True)
        QTest.simulateEvent(label, True, Qt.Key.Key_0, Qt.KeyboardModifier.NoModifier, "0", True)
        settle(window)
    assert len(said(label)) == 1


def test_a_release_and_a_press_at_one_instant_are_a_held_key(window):
    label = start(window)

    def is_kept_from_shortcuts(kind, milliseconds):
        event = QKeyEvent(kind, Qt.Key.Key_1, Qt.KeyboardModifier.NoModifier)
        event.setTimestamp(milliseconds)
        event.ignore()
        QApplication.sendEvent(label, event)
        return event.isAccepted()

    is_kept_from_shortcuts(QEvent.Type.KeyRelease, 5_000)
    assert is_kept_from_shortcuts(QEvent.Type.ShortcutOverride, 5_000)
    assert not is_kept_from_shortcuts(QEvent.Type.ShortcutOverride, 5_300)


def test_classes_are_added_and_renamed_later_and_stay_text(window):
    label = start(window, "1")
    press(window, "Ctrl+K")
    dialog = label.findChild(ClassDialog)
    dialog.editor.lines[0].setText("<i>R&D")
    click(dialog.editor.add)
    QTest.keyClicks(dialog.editor.lines[2], "third")
    QTest.keyClick(dialog.editor.lines[2], Qt.Key.Key_Return)
    window.activateWindow()
    wait_until(window.isActiveWindow)
    settle(window)
    press(window, "3")
    assert said(label) == ["<i>R&D", "third"]
    assert "&lt;i&gt;R&amp;D" in label.card.answers.buttons[0].toolTip()
    assert label.card.answers.buttons[0].text().endswith("<i>R&&D")


def test_each_target_has_its_own_answers(open_window, table):
    window = open_window(table)
    label = start(window, "123")
    pick(label.sidebar.target, "arousal")
    assert (label.page.classes, said(label)) == (("low", "high"), [])
    pick(label.sidebar.target, "label")
    assert said(label) == ["a", "b", "c"]


def test_a_refused_answer_is_reported_and_can_be_given_again(window, monkeypatch):
    label = start(window, "1")
    question = label.page.turn.item

    def refuse(_):
        raise AlcurioError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(label.project.file, "add", refuse)
        press(window, "2")
    assert (window.toast.text.text(), label.page.turn.item) == ("The disk is full.", question)
    press(window, "2")
    assert said(label) == ["low", "high"]


def test_rank_stays_shut_until_the_person_chooses_to_reveal(window, monkeypatch):
    start(window, "1")
    for choice, title in (("", "Label"), ("yes", "Rank")):
        monkeypatch.setattr(dialogs, "choose", lambda *_, choice=choice: choice)
        press(window, "Ctrl+4")
        assert window.workspace.title == title


def test_a_named_project_keeps_its_branches_and_exports(
    window, open_window, answer_file_dialogs, tmp_path, monkeypatch
):
    press(window, "B")
    bookmark = window.explore.bookmark
    start(window, "12")
    path = answer_file_dialogs(tmp_path / "mine.alcurio")
    press(window, "Ctrl+Shift+S")
    assert recent_projects() == [path]
    window = reopened(window, open_window)
    out = answer_file_dialogs(tmp_path / "labels.csv")
    monkeypatch.setattr(RuleDialog, "exec", lambda _: 1)
    press(window, "Ctrl+L")
    assert out.read_text().count(",asked,") == 2
    press(window, "Ctrl+1")
    click(window.explore.oracle.buttons[0])
    assert window.explore.bookmark == bookmark


def test_moved_recordings_are_asked_for(open_window, tmp_path, answer_file_dialogs, monkeypatch):
    start(window := open_window(recordings(tmp_path / "wav")), "1")
    answer_file_dialogs((tmp_path / "wav").rename(tmp_path / "moved"))
    monkeypatch.setattr(dialogs, "choose", lambda *_: "yes")
    window = reopened(window, open_window)
    wait_until(lambda: window.workspace.listener.sound)
    assert window.filing.project.dataset.audio.folder == tmp_path / "moved"


def test_labels_in_another_encoding_are_imported_after_one_question(
    open_window, table, tmp_path, answer_file_dialogs, monkeypatch
):
    label = start(window := open_window(table))
    answer_file_dialogs(tmp_path / "old.csv").write_text(
        "id,label,remark\nitem4,b,très\n", encoding="cp1252"
    )
    answers = iter(["cp1252"])
    monkeypatch.setattr(dialogs, "choose", lambda *_: next(answers))
    window.perform("import_labels")
    wait_until(lambda: label.project.labels == {"item4": "b"})


@pytest.mark.parametrize("ending", ["Return", "Tab"])
def test_a_note_on_an_earlier_answer_changes_nothing_else(window, ending):
    label = start(window, "12")
    wait_until(lambda: len(said(label)) == 2)
    answers = label.project.person.answers
    first, second = answers.standing(label.page.topic)
    for key in ("H", "Down", "Down", "N"):
        press(window, key)
    QTest.keyClicks(QApplication.focusWidget(), "shouted")
    press(window, ending)
    assert answers.standing(label.page.topic) == [first._replace(note="shouted"), second]
    window.perform("undo")
    settle(window)
    assert window.toast.text.text() == "Took back the note."
    assert answers.standing(label.page.topic) == [first, second]


def test_a_project_made_ready_for_labelling_reopens_blind_after_a_visit_to_rank(
    window, open_window, tmp_path, answer_file_dialogs
):
    press(window, "Ctrl+4")
    start(window)
    answer_file_dialogs(tmp_path / "ready.alcurio")
    window.perform("save_project")
    settle(window)
    window = reopened(window, open_window)
    assert window.workspace.title == "Label"
    assert window.filing.project.person.is_blind
