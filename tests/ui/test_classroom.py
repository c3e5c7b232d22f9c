import re
import sys

import pytest
from PIL import Image, ImageSequence
from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtGui import QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QPushButton

from alcurio_gui.paths import data_folder
from alcurio_gui.presenters.lesson_files import built_in_lessons, read_lesson
from alcurio_gui.presenters.step import Stage
from alcurio_gui.ui.actions import ACTIONS
from alcurio_gui.ui.classroom.window import Classroom
from alcurio_gui.ui.explore.workspace import Explore
from alcurio_gui.ui.export import ExportDialog
from alcurio_gui.ui.faults import Faults
from alcurio_gui.ui.help import MANUAL, Help
from alcurio_gui.ui.opening.paint_dialog import PaintDialog
from alcurio_gui.ui.sound import Player
from tests.ui.driver import click, pause, pixels, press, settle, share_changed, type_in, wait_until


def ready(room):
    wait_until(lambda: room.worker.is_idle and room.frame)
    return room.frame


def key(room, which):
    QTest.keyClick(room.focusWidget(), which)
    return ready(room)


def open_lesson(window, title):
    menu = window.menus.menus["Learn"]
    menu.aboutToShow.emit()
    menu.aboutToHide.emit()
    next(action for action in menu.actions() if action.text().endswith(title)).trigger()
    ready(room := window.findChild(Classroom))
    return room


@pytest.mark.parametrize(
    "lesson",
    list(map(read_lesson, built_in_lessons())),
    ids=lambda lesson: lesson.title.encode("ascii", "ignore").decode(),
)
def test_a_clicker_goes_through_a_lesson_whose_text_fits_a_projector(window, lesson):
    room, pictures = open_lesson(window, lesson.title), []
    for number, slide in enumerate(lesson.slides):
        if number:
            key(room, Qt.Key.Key_PageDown)
        pause(1)
        assert room.text.text() == slide.text
        assert room.text.height() >= room.text.heightForWidth(room.text.width())
        assert (room.width(), room.height()) == (1280, 720)
        assert tuple(room.form.controls) == slide.controls
        assert room.text.font().pixelSize() >= 20
        assert room.illustration.isVisible() == (slide.figure != "none")
        pictures.append(pixels(room.maps))
    assert (
        pictures[0].shape != pictures[-1].shape or share_changed(pictures[0], pictures[-1]) > 0.01
    )
    key(room, Qt.Key.Key_PageUp)
    assert room.index == len(lesson.slides) - 2


def test_a_click_in_the_race_buys_a_label_for_both_sides(window):
    room = open_lesson(window, "Beat the sampler")
    frame = key(room, Qt.Key.Key_PageDown)
    pause(1)
    view = room.maps.views[0]
    for item in (40, 41, 41):
        click(view, view.pixel(*frame.scene.plane.pool[:, item]) * view.zoom)
        frame = ready(room)
    assert frame.step.labelled[2:].tolist() == [40, 41]
    assert [scene.step.labels for scene in frame.scenes.values()] == [4, 4]
    assert room.remark.text().startswith("36 labels left")
    assert key(room, Qt.Key.Key_Home).step.labels == 2


def test_a_click_on_a_voice_plays_it_and_shows_its_words(window, monkeypatch):
    played = []
    monkeypatch.setattr(Player, "play", lambda _, clip: played.append(clip))
    room = open_lesson(window, "From a voice to a point")
    view, task = room.maps.current, room.frame.scene.task
    click(view, view.pixel(*room.frame.scene.plane.pool[:, 7]) * view.zoom)
    row = task.rows[ready(room).item]
    assert played == [task.dataset.audio.clip(row)]
    assert task.dataset.transcripts[row] in room.remark.text()


def test_a_presentation_steps_by_stage_and_hands_its_place_back(window):
    press(window, "F5")
    ready(room := window.findChild(Classroom))
    assert room.isFullScreen()
    assert tuple(room.form.controls) == ("alpha", "sigma", "margin")
    assert key(room, Qt.Key.Key_PageDown).step.stage is Stage.ASK
    assert room.text.text().startswith("The oracle calls")
    key(room, Qt.Key.Key_Space)
    assert room.transport.is_playing
    room.transport.seek(121)
    type_in(room.form.controls["alpha"].editor, "0.9")
    ready(room)
    QTest.keyClick(room, Qt.Key.Key_Escape)
    settle(window)
    step = window.explore.frame.step
    assert (step.labels, step.policy.strategy.alpha) == (121, 0.9)


def test_painted_data_is_saved_in_a_set_up_that_opens_to_the_same_picture(
    window, tmp_path, answer_file_dialogs
):
    window.data.paint()
    dialog = window.findChild(PaintDialog)
    canvas, left = dialog.canvas.viewport(), Qt.MouseButton.LeftButton
    for brush, y in enumerate((200, 260)):
        assert not dialog.ok.isEnabled()
        click(dialog.brushes.buttons[brush])
        QTest.mousePress(canvas, left, pos=QPoint(100, y))
        for x in range(110, 500, 10):
            QTest.mouseMove(canvas, QPoint(x, y))
        QTest.mouseRelease(canvas, left, pos=QPoint(500, y))
    click(dialog.ok)
    settle(window)
    assert window.dataset.labels["label"].classes == ("A", "B")
    picture, path = pixels(window.explore.maps), answer_file_dialogs(tmp_path / "class.json")
    window.perform("save_setup")
    window.data.menu.actions()[1].trigger()
    settle(window)
    assert window.dataset.name == "moons"
    window.perform("open_setup")
    settle(window)
    assert share_changed(picture, pixels(window.explore.maps)) == 0
    assert path.stat().st_size < 3_000


def test_a_run_is_exported_as_an_animation(window, tmp_path, answer_file_dialogs):
    path = answer_file_dialogs(tmp_path / "run.gif")
    window.explore.seek(9)
    press(window, "Ctrl+E")
    dialog = window.findChild(ExportDialog)
    type_in(dialog.form.controls["dpi"].editor, "72")
    click(dialog.savers["GIF"])
    wait_until(lambda: dialog.status.text() == "Saved run.gif.")
    with Image.open(path) as gif:
        assert len({frame.convert("RGB").tobytes() for frame in ImageSequence.Iterator(gif)}) == 8


def test_help_has_every_page_and_every_key(window):
    press(window, "Ctrl+/")
    help = window.findChild(Help)
    text = help.page.toPlainText()
    assert all(action.tip in text for action in ACTIONS.values() if action.key)
    assert help.contents.count() == len(list(MANUAL.glob("*.md"))) + 1
    help.contents.setCurrentRow(0)
    picture, *_ = re.findall(r"\(([^)]+\.png)\)", help.page.toMarkdown().replace("\n", ""))
    assert not help.page.loadResource(
        QTextDocument.ResourceType.ImageResource.value, picture
    ).isNull()


def test_a_link_in_the_manual_leads_to_its_heading(window):
    press(window, "F1")
    page = window.findChild(Help).page
    page.anchorClicked.emit(QUrl("explore.md#unfolded-zones"))
    assert page.cursorForPosition(QPoint(30, 5)).block().text() == "Unfolded zones"
    page.anchorClicked.emit(QUrl("../resources/demo/README.md"))
    assert page.toPlainText().startswith("The demo's data")


def test_a_fault_is_shown_once_and_logged_and_the_window_goes_on(window, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", Faults(window).report)
    with monkeypatch.context() as broken:
        broken.setattr(Explore, "until_cut", lambda _: 1 / 0)
        for _ in range(2):
            window.menus.actions["until_cut"].trigger()
    [dialog] = window.findChildren(QDialog)
    click(next(each for each in dialog.findChildren(QPushButton) if each.text() == "Copy"))
    assert "ZeroDivisionError" in QApplication.clipboard().text()
    assert (data_folder() / "errors.log").read_text(encoding="utf-8").count("Traceback") == 2
    dialog.close()
    click(window.explore.transport.buttons["forward"])
    assert window.explore.frame.step.labels == 121
