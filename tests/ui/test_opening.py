import json
import re

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QFileOpenEvent
from PySide6.QtWidgets import QApplication, QDialog, QLabel

import alcurio_gui as alcurio
from alcurio_gui import Project
from alcurio_gui.readers.corpora.downloads import Download
from alcurio_gui.readers.source import Source
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.opening.import_dialog import ImportDialog
from alcurio_gui.ui.opening.speakers_dialog import SpeakersDialog
from tests.labelling import recordings
from tests.problems import blobs, blobs_csv
from tests.ui.driver import click, pause, settle, wait_until


def drop(window, path):
    (dropped := QMimeData()).setUrls([QUrl.fromLocalFile(str(path))])
    how = (
        Qt.DropAction.CopyAction,
        dropped,
        Qt.MouseButton.LeftButton,
        Qt.KeyboardModifier.NoModifier,
    )
    QApplication.sendEvent(window, QDragEnterEvent(QPointF(9, 9), *how))
    QApplication.sendEvent(window, QDropEvent(QPointF(9, 9), *how))


def import_dialog(window):
    wait_until(lambda: (found := window.findChild(ImportDialog)) and found.worker.is_idle)
    return window.findChild(ImportDialog)


def test_a_dropped_json_table_is_not_taken_for_a_setup(window, tmp_path):
    rows = [{"x": k / 7, "y": k % 5 / 3, "label": "ab"[k % 2]} for k in range(40)]
    (path := tmp_path / "rows.json").write_text(json.dumps(rows))
    drop(window, path)
    click(import_dialog(window).ok)
    wait_until(lambda: window.dataset.feature_names == ("x", "y"))
    settle(window)


def test_a_dropped_table_can_have_its_roles_changed_a_table_joined_and_classes_merged(
    window, table, tmp_path, answer_file_dialogs
):
    answer_file_dialogs(tmp_path / "more.csv").write_text(
        "id,valence\n" + "\n".join(f"item{k},{k % 7}" for k in range(450))
    )
    drop(window, table)
    dialog = import_dialog(window)
    columns = dialog.columns
    assert [columns.item(row, 1).text().split()[0] for row in (0, 2, 4)] == [
        "id",
        "label",
        "feature",
    ]
    click(columns, QPointF(columns.visualItemRect(columns.item(4, 1)).center()))
    next(action for action in dialog.roles.actions() if action.text() == "ignore").trigger()
    dialog.roles.close()
    for row in (1, 2):
        import_dialog(window).classes.item(row, 1).setText("rest")
    click(dialog.join)
    click(import_dialog(window).ok)
    settle(window)
    assert window.dataset.feature_names == ("f1", "f2", "f3", "f4")
    assert window.dataset.labels["label"].counts() == {"a": 150, "rest": 300}
    assert "valence" in window.dataset.ratings


def test_a_table_that_cannot_be_read_is_shown_with_the_cause_and_the_open_data_stays(window, table):
    table.write_text(table.read_text().replace("\nitem7,", "\nitem6,"))
    window.data.open_source(Source(str(table)))
    dialog = import_dialog(window)
    assert "item6" in dialog.problem.text()
    assert window.dataset.name == "toy"
    dialog.reject()


def test_a_dropped_folder_asks_about_its_sub_folders_and_opens(window, tmp_path, monkeypatch):
    time = np.arange(8_000) / 8_000
    for k in range(12):
        (folder := tmp_path / "calls" / ("low", "high")[k % 2]).mkdir(parents=True, exist_ok=True)
        soundfile.write(folder / f"{k}.wav", 0.3 * np.sin(time * (700 + 900 * (k % 2) + k)), 8_000)
    questions = []
    monkeypatch.setattr(dialogs, "choose", lambda *args: questions.append(args[2]) or "label")
    drop(window, tmp_path / "calls")
    wait_until(lambda: window.dataset.name == "calls")
    settle(window)
    assert len(questions) == 1
    assert set(window.explore.frame.scene.task.classes) == {"low", "high"}


def test_the_demo_opens_marked_as_synthetic(open_window):
    window = open_window("demo")
    assert "synthetic" in window.windowTitle()
    assert "synthetic" in window.explore.frame.caption


def test_ratings_without_features_open_in_rank_and_explore_says_why(open_window, tmp_path):
    rows = (f"clip{k // 3},r{k % 3},{k * 7 % 5}" for k in range(60))
    (path := tmp_path / "ratings.csv").write_text("id,rater,arousal\n" + "\n".join(rows))
    window = open_window(path)
    assert window.workspace.title == "Rank"
    click(window.tabs.buttons[0])
    [words] = (each for each in window.explore.findChildren(QLabel) if each.isVisible())
    assert "has no features" in words.text()
    assert not window.toast.isVisible()


def test_a_small_pool_opens_with_a_question_and_one_feature_has_a_straight_boundary(
    open_window, tmp_path
):
    frame = open_window(blobs_csv(tmp_path / "small.csv", features=1)).explore.frame
    assert frame.step.is_asking
    assert max(np.ptp(line[:, 0]) for line in frame.scene.surface.boundary) < 1e-9


def test_a_download_shows_its_licence_first_and_then_opens_the_corpus(window, table, monkeypatch):
    shown, fetched = [], []
    monkeypatch.setattr(Download, "fetch", lambda each, _: fetched.append(each.title) or table)
    menu = next(a.menu() for a in window.data.menu.actions() if a.text().startswith("Download"))
    menu.aboutToShow.emit()
    for answer in ("", "yes"):
        monkeypatch.setattr(dialogs, "choose", lambda *args, a=answer: shown.append(args[2]) or a)
        menu.actions()[0].trigger()
        settle(window)
    assert "Creative Commons" in shown[0]
    assert (fetched, window.dataset.name) == (["EmoDB"], "blobs")


def test_a_file_that_the_system_hands_over_is_opened(app, window, tmp_path):
    Project.create(path := tmp_path / "mine.alcurio", blobs()).close()
    app.file_opened.connect(window.open_path)
    app.sendEvent(app, QFileOpenEvent(str(path)))
    wait_until(lambda: window.filing.project.file.path == path)


def test_speakers_are_taken_from_the_names_with_a_preview(window, tmp_path):
    path = blobs_csv(tmp_path / "voices.csv")
    path.write_text(re.sub(r"item(\d+)", lambda k: f"v{int(k[1]) // 10}-{k[1]}", path.read_text()))
    drop(window, path)
    importing = import_dialog(window)
    wait_until(importing.speakers.isEnabled)
    click(importing.speakers)
    dialog = importing.findChild(SpeakersDialog)
    assert dialog.pattern.text() == "{speaker}-*"
    assert dialog.summary.text().startswith("9 speakers in 90 items: v0, v1")
    dialog.pattern.setText("{speaker}_*")
    assert (dialog.summary.text(), dialog.ok.isEnabled()) == ("This pattern fits no name.", False)
    click(dialog.suggested[0])
    click(dialog.ok)
    click(importing.ok)
    settle(window)

    window.data.edit_speakers()
    dialog = next(each for each in window.findChildren(SpeakersDialog) if each.isVisible())
    assert (dialog.pattern.text(), dialog.examples.item(0, 1).text()) == ("{speaker}-*", "v0")
    dialog.reject()


@pytest.mark.usefixtures("measured_here")
def test_an_offer_about_one_project_does_not_reach_the_next(window, tmp_path):
    data = alcurio.load(recordings(tmp_path / "wav", 4))
    grown = Project.create(tmp_path / "grown.alcurio", data, ["x", "y"])
    recordings(tmp_path / "wav", 2, first=4)
    other = Project.unsaved(window.dataset, window.filing.project.bookmark)
    window.data.opened.emit(grown)
    window.data.opened.emit(other)
    settle(window)
    assert not window.offer.isVisible()


def test_data_that_waited_for_a_dialog_does_not_replace_data_opened_since(window, table):
    (dialog := QDialog(window)).open()
    window.data.open_source(Source(str(table)))
    settle(window)
    assert window.dataset.name != "blobs"
    dialog.close()
    window.data.open_source(newer := Source("toy:pool=150,test=100"))
    settle(window)
    pause(250)
    assert window.setup.source == newer


def test_data_waits_until_the_action_behind_a_dialog_has_its_answer(window, table):
    def answer():
        dialog.accept()
        window.data.open_source(Source(str(table)))
        settle(window)

    before = window.dataset
    QTimer.singleShot(0, answer)
    dialogs.wait_for(dialog := QDialog(window))
    assert window.dataset is before
    wait_until(lambda: window.dataset.name == "blobs")


def test_added_items_do_not_pull_a_workspace_from_under_its_dialog(
    open_window, table, answer_file_dialogs, monkeypatch, tmp_path
):
    window = open_window(table)
    explore, count = window.explore, len(window.dataset)
    (more := tmp_path / "more.csv").write_text(table.read_text().replace("\n", "\nnew "))
    answer_file_dialogs(more)
    monkeypatch.setattr(dialogs, "choose", lambda *_: "table")
    window.perform("add_items")

    def answer():
        settle(window)
        dialog.accept()

    QTimer.singleShot(0, answer)
    dialogs.wait_for(dialog := QDialog(explore))
    assert window.explore is explore
    wait_until(lambda: len(window.explore.dataset) == 2 * count)


def test_an_export_is_not_suggested_inside_the_folder_that_was_opened(app, monkeypatch, tmp_path):
    (folder := tmp_path / "clips").mkdir()
    starts = []

    def pick_the_folder(dialog):
        starts.append(dialog.directory().absolutePath())
        dialog.selectFile(str(folder))
        return len(starts) == 1

    monkeypatch.setattr(dialogs, "_folder", tmp_path / "elsewhere")
    monkeypatch.setattr(dialogs, "wait_for", pick_the_folder)
    assert dialogs.ask_folder(None, "Open") == folder
    dialogs.ask_to_save(None, "Export", "labels.csv", "CSV (*.csv)")
    assert starts[1] == tmp_path.as_posix()
