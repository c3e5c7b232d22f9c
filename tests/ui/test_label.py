import shutil
import threading
import time
from unittest.mock import ANY

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QWidget

from alcurio_gui import AlcurioError, Project
from alcurio_gui.interrupts import may_stop
from alcurio_gui.labelling.class_learner import ClassLearner
from alcurio_gui.project.recent import recent_projects
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.label.classes import ClassDialog
from alcurio_gui.ui.label.export_dialog import RuleDialog
from alcurio_gui.ui.sound import Player
from tests.labelling import recordings, tone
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


def annotations(label):
    return [past.annotation for past in reversed(label.page.report.history)]


def said(label):
    return [label.page.question.words(each.value) for each in annotations(label)]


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
    question = label.page.card.items
    label = reopened(window, open_window).workspace
    assert label.page.card.items == question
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
    question = label.page.card.items
    press(window, "Ctrl+1")
    explore = window.explore
    assert explore.frame.scene.blind
    assert explore.frame.card.items == question
    plot = explore.maps.findChild(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    click(plot, plot.pixel(*explore.frame.scene.points[:, 7]))
    picked = explore.frame.item
    press(window, "2")
    assert explore.frame.step.labelled[-1] == picked != int(question[0])
    press(window, "Ctrl+2")
    assert label.page.card.items == question
    assert label.page.report.history[0].annotation.how == "volunteered"


def test_slow_learning_shows_at_once_and_can_be_cancelled(open_window, table, monkeypatch):
    window = open_window(table)
    label = start(window, "1")

    def never(learner):
        while True:
            may_stop()
            time.sleep(0.01)

    with monkeypatch.context() as slow:
        slow.setattr(ClassLearner, "choose", never)
        QTest.keyClick(label, "2")
        assert [each.isDown() for each in label.card.answers.buttons] == [False, True, False]
        wait_until(label.progress.isVisible)
        assert label.busy.isVisible()
        click(label.progress.cancel)
    assert (label.card.prompt.text(), len(label.project.labels)) == ("Paused", 2)
    press(window, "Esc")
    assert label.page.card.is_query
    assert not any(each.isDown() for each in label.card.answers.buttons)


def test_compare_opens_while_the_next_item_is_being_chosen(open_window, table, monkeypatch):
    window = open_window(table)
    label, choose = start(window, "1"), ClassLearner.choose
    begun, is_open, waits = threading.Event(), threading.Event(), []

    def held_up(learner):
        begun.set()
        waits.append(is_open.wait(10))
        return choose(learner)

    monkeypatch.setattr(ClassLearner, "choose", held_up)
    QTest.keyClick(label, "2")
    wait_until(begun.is_set)
    window.perform("show_compare")
    is_open.set()
    wait_until(lambda: waits)
    assert (window.workspace.title, waits) == ("Compare", [True])
    assert window.workspace.dataset.labels["label (answers)"].classes == ("a", "b")


def test_a_long_report_keeps_no_other_thread_waiting(open_window, table, monkeypatch):
    window = open_window(table)
    label, begun, progress = start(window, "1"), threading.Event(), ClassLearner.progress

    def slow_once(learner):
        for _ in range(0 if begun.is_set() else 500):
            begun.set()
            may_stop()
            time.sleep(0.01)
        assert was_let_in
        return progress(learner)

    was_let_in = False
    monkeypatch.setattr(ClassLearner, "progress", slow_once)
    QTest.keyClick(label, "2")
    wait_until(begun.is_set)
    with label.project.session.lock:
        was_let_in = True
    settle(window)
    assert said(label) == ["a", "b"]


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
    assert label.page.report.history[0].annotation.note == "<b>take 2"
    question = label.page.card.items
    click(label.reports.buttons["History"])
    click(label.reports.history, label.reports.history.row_box(2).center())
    assert label.card.prompt.text() == "You said “a”."
    press(window, "2")
    assert said(label) == ["b", "b", "c"]
    assert label.page.card.items == question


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
    press(window, "Return")
    assert (label.project.classes, said(label)) == (("low", "high"), [])
    pick(label.sidebar.target, "label")
    assert said(label) == ["a", "b", "c"]


def test_a_refused_answer_is_reported_and_can_be_given_again(window, monkeypatch):
    label = start(window, "1")
    question = label.page.card.items

    def refuse(**_):
        raise AlcurioError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(label.project.file, "save", refuse)
        press(window, "2")
    assert (window.toast.text.text(), label.page.card.items) == ("The disk is full.", question)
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


def test_moved_recordings_are_asked_for(open_window, tmp_path, answer_file_dialogs):
    start(window := open_window(recordings(tmp_path / "wav")), "1")
    answer_file_dialogs((tmp_path / "wav").rename(tmp_path / "moved"))
    window = reopened(window, open_window)
    wait_until(window.offer.isVisible)
    click(window.offer.take)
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
    first, second = annotations(label)
    for key in ("H", "Down", "Down", "N"):
        press(window, key)
    QTest.keyClicks(QApplication.focusWidget(), "shouted")
    press(window, ending)
    assert annotations(label) == [first._replace(note="shouted", id=ANY), second]
    window.perform("undo")
    settle(window)
    assert window.toast.text.text() == "Took back the note."
    assert annotations(label) == [first, second]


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
    assert window.filing.project.session.is_blind


def test_undo_takes_back_the_answer_on_show_and_redo_restores_it(open_window, table):
    label = start(window := open_window(table), "123")
    for key in ("H", "Down", "Down", "Ctrl+Z"):
        press(window, key)
    assert (window.toast.text.text(), said(label)) == ("Took back “b”.", ["a", "c"])
    press(window, "Ctrl+Shift+Z")
    assert said(label) == ["a", "b", "c"]


def test_a_class_edit_that_cannot_be_taken_stays_open_and_equal_names_merge(open_window, table):
    label = start(window := open_window(table), "123")
    press(window, "Ctrl+K")
    dialog = label.findChild(ClassDialog)
    for line in dialog.editor.lines:
        line.setText("same")
    QTest.keyClick(dialog.editor.lines[0], Qt.Key.Key_Return)
    assert (dialog.isVisible(), dialog.about.text()[:17]) == (True, "Name at least two")
    dialog.editor.lines[2].setText("other")
    QTest.keyClick(dialog.editor.lines[0], Qt.Key.Key_Return)
    settle(window)
    assert said(label) == ["same", "same", "other"]


def test_the_tenth_class_has_a_key_and_a_digit_s_button_reads_as_that_digit(open_window, tmp_path):
    rows = "".join(f"{k % 12},{k}.5\n" for k in range(40))
    (path := tmp_path / "digits.csv").write_text(f"label,x\n{rows}")
    label = start(open_window(path), "1AF")
    assert said(label) == ["0", "9", "11"]
    assert label.card.answers.buttons[0].text().strip() == "0"


def test_ctrl_s_saves_the_answers_once_there_are_any(window, answer_file_dialogs, tmp_path):
    setup = answer_file_dialogs(tmp_path / "set-up.json")
    press(window, "Ctrl+S")
    start(window, "1")
    project = answer_file_dialogs(tmp_path / "mine.alcurio")
    for _ in range(2):
        press(window, "Ctrl+S")
    assert (setup.is_file(), window.toast.text.text()) == (
        True,
        f"Everything is saved in {project}.",
    )


def test_the_project_in_progress_is_offered_at_launch_and_with_its_data(open_window, table):
    start(window := open_window(table), "12")
    window.close()
    for data in (table, "toy:pool=50,test=50"):
        window = open_window(data)
        if data is not table:
            window.offer_latest_project()
        wait_until(window.offer.isVisible)
        click(window.offer.take)
        assert len(window.filing.project.labels) == 2
        window.close()


def test_new_recordings_are_offered_and_changed_ones_come_up_for_review(open_window, tmp_path):
    label = start(window := open_window(wav := recordings(tmp_path / "wav")), "12")
    tone(wav / annotations(label)[0].items[0], 500)
    recordings(wav, 3, first=20)
    window = reopened(window, open_window)
    wait_until(window.offer.isVisible)
    assert window.offer.text.text() == "wav has 3 new recordings."
    click(window.offer.take)
    assert (window.toast.text.text(), len(window.explore.dataset)) == ("Added 3 items.", 15)
    press(window, "V")
    assert window.workspace.card.prompt.text() == "You said “angry”. Its sound has changed since."


def test_a_replaced_file_is_mended_and_mentioned_without_another_answer(window):
    label = start(window)
    old = (path := label.project.file.path).read_bytes()
    press(window, "1")
    path.write_bytes(old)
    wait_until(lambda: "with all your answers" in window.toast.text.text())
    with Project.open(path, read_only=True) as saved:
        assert len(saved.labels) == 1


def test_quitting_during_long_work_asks_first(window, monkeypatch):
    monkeypatch.setattr(dialogs, "choose", lambda *_: "")
    done = threading.Event()
    window.filing._send("Reading", lambda: done.wait() and "")
    assert not window.close()
    done.set()
    settle(window)
    assert window.close()
