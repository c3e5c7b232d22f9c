"""The first minute, the class as the oracle, and a teacher's own lessons."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from alcurio_gui.paths import data_folder
from alcurio_gui.presenters.lesson_files import built_in_lessons
from alcurio_gui.project.recent import recent_projects
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.classroom import teaching
from alcurio_gui.ui.classroom.window import Classroom
from tests.ui.driver import click, press, settle, wait_until


def room_of(window):
    [room] = [each for each in window.findChildren(Classroom) if each.isVisible()]
    room.activateWindow()
    wait_until(lambda: room.worker.is_idle and room.isActiveWindow())
    return room


def key(room, which, modifier=Qt.KeyboardModifier.NoModifier):
    QTest.keyClick(room, which, modifier)
    wait_until(lambda: room.worker.is_idle)
    return room.frame


def test_the_first_sentence_goes_for_good_once_a_run_has_been_played(window):
    window.welcome.begin()
    assert "press Space" in window.welcome.text.text()
    press(window, "Ctrl+4")
    assert not window.welcome.isVisible()
    press(window, "Ctrl+1")
    assert window.welcome.isVisible()
    window.perform("play")
    window.perform("play")
    window.welcome.begin()
    assert not window.welcome.isVisible()


def test_the_first_sentence_leaves_the_play_button_on_a_small_screen(window):
    window.welcome.begin()
    wait_until(window.welcome.isVisible)
    assert window.minimumSizeHint().height() <= 680  # of 720, less a title bar


def test_the_first_sentence_leads_to_a_lesson(window):
    window.welcome.begin()
    click(window.welcome.lesson)
    assert room_of(window).lesson.title == "Explore or exploit"
    assert not window.welcome.isVisible()


def test_the_first_sentence_leads_to_ones_recordings(window, monkeypatch):
    asked = []
    monkeypatch.setattr(dialogs, "ask_folder", lambda *_: asked.append(True))
    window.welcome.begin()
    click(window.welcome.recordings)
    assert asked


def test_a_class_sees_zones_within_a_dozen_answers(open_window, table):
    window = open_window(table)
    press(window, "F5")
    room = room_of(window)
    for answer in "C121212121212":
        frame = key(room, answer)
    assert len(frame.step.partition.zones) > 1
    assert "MixRate is how mixed" in room.text.text()
    assert key(room, "C").step.policy.strategy.split_at == 30
    room.close()


def test_the_class_answers_and_no_project_gets_its_answers(window):
    before = window.explore.frame.bookmark
    press(window, "F5")
    room = room_of(window)
    frame = key(room, Qt.Key.Key_C)
    assert (frame.by_person, frame.scene.blind, frame.step.labels) == (True, True, 0)
    for answer in "1221":
        key(room, answer)
    frame = key(room, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert frame.step.answers.tolist() == [0, 1, 1]
    assert key(room, Qt.Key.Key_C).step.labels == before.view.labels
    assert key(room, Qt.Key.Key_C).step.labels == 3
    room.close()
    settle(window)
    assert window.explore.frame.bookmark == before
    assert not window.filing.project.labels
    assert not recent_projects()
    assert not [path for path in data_folder().rglob("*") if path.is_file()]


def test_presenting_while_labelling_keeps_the_users_answers_apart(open_window, table):
    window = open_window(table)
    window.explore.choose_oracle(True)
    settle(window)
    press(window, "1")
    own = dict(window.filing.project.labels)
    press(window, "F5")
    room = room_of(window)
    assert (room.frame.scene.blind, room.frame.step.labels) == (True, 0)
    key(room, "2")
    assert key(room, Qt.Key.Key_C).step.answers.tolist() == [1]
    room.close()
    settle(window)
    assert window.filing.project.labels == own != {}
    assert window.explore.frame.by_person
    assert len(recent_projects()) == 1


def test_views_become_a_lesson_that_opens_to_the_same_views(
    window, tmp_path, answer_file_dialogs, monkeypatch
):
    path, views = answer_file_dialogs(tmp_path / "mine.toml"), []
    for labels in (30, 60):
        window.explore.seek(labels)
        window.explore.unfold()
        settle(window)
        views.append(window.explore.frame.bookmark)
        window.perform("add_step")
        editor = window.teaching.editor
        assert not editor.save()
        QTest.keyClicks(editor.text, f"<b>At {labels}")
    click(editor.controls["alpha"])
    click(editor.buttons["Up"])
    with monkeypatch.context() as cancelling:
        cancelling.setattr(dialogs, "choose", lambda *_: "")
        assert not window.close()
    click(editor.buttons["Save…"])
    window.open_path(path)
    room = room_of(window)
    assert (room.text.text(), list(room.form.controls)) == ("<b>At 60", ["alpha"])
    assert [room.frame.bookmark, key(room, Qt.Key.Key_Right).bookmark] == views[::-1]


def test_a_step_that_cannot_run_says_where_and_the_next_one_works(window, tmp_path):
    steps = 'setup.data = "gone.csv"', 'setup.data = "toy:pool=200,test=200"'
    text = "".join(f'[[steps]]\ntext = "Look."\n{step}\n' for step in steps)
    (path := tmp_path / "mine.toml").write_text(f'title = "Mine"\n{text}')
    window.open_path(path)
    room = room_of(window)
    assert "mine.toml, line 2: " in room.problem.text()
    assert "gone.csv" in room.problem.text()
    assert len(key(room, Qt.Key.Key_Right).scene.task.pool) == 200
    assert (room.problem.isVisible(), room.maps.isVisible()) == (False, True)


def test_a_broken_lesson_leaves_the_others_in_the_menu(window, tmp_path, monkeypatch):
    (broken := tmp_path / "broken.toml").write_text('titel = "Mine"')
    monkeypatch.setattr(teaching, "built_in_lessons", lambda: [broken, *built_in_lessons()[:1]])
    menu = window.menus.menus["Learn"]
    menu.aboutToShow.emit()
    assert menu.actions()[1].text().endswith("Explore or exploit")
    menu.actions()[0].trigger()
    assert "broken.toml, line 1" in window.toast.text.text()
