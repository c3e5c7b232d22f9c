import pytest
from PySide6.QtCore import QPoint, QRect

import alcurio_gui as alcurio
from alcurio_gui import AlcurioError, Project
from alcurio_gui.project.preferences import consent, remember_consent
from alcurio_gui.speech import extraction, weights
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.window import Window
from tests.encoders import StandIn
from tests.labelling import recordings
from tests.ui.driver import click, pause, settle, wait_until

EXTRACT = extraction.extract


@pytest.fixture
def encoder(monkeypatch):
    monkeypatch.setattr("alcurio_gui.ui.measuring._TICK_MS", 5)
    return StandIn(monkeypatch, is_ready=False)


@pytest.fixture
def reopen(encoder, tmp_path, nothing_leaks):
    """Closes the window, if there is one, and opens the project in another."""
    path, windows = tmp_path / "calls.alcurio", []
    data = alcurio.load(recordings(tmp_path / "wav", 8))
    with Project.create(path, data, ["x", "y"]) as project:
        project.tell(data.ids[0], "x")

    def opened():
        assert all(window.close() for window in windows)
        project = Project.open(path)
        windows[:] = [window := Window(project.bookmark, project)]
        window.show()
        settle(window)
        return window, window.filing.measuring, project

    yield opened
    windows[0].close()


def reply(monkeypatch, choice):
    asked = []
    monkeypatch.setattr(dialogs, "choose", lambda _, __, text, ___: asked.append(text) or choice)
    return asked


def has_encoder(window):
    return len(window.dataset.feature_names) == 969


def test_a_message_does_not_cover_the_offer(encoder, reopen):
    window, line, _ = reopen()
    window.toast.say("Something that takes a while to read. " * 5)
    wait_until(line.accept.isVisible)
    whole_line = QRect(line.mapTo(window, QPoint()), line.size())
    wait_until(lambda: not whole_line.intersects(window.toast.geometry()), seconds=2)
    assert window.toast.isVisible()
    assert window.rect().contains(window.toast.geometry())


def test_the_encoder_is_offered_first_and_takes_over_under_the_same_question(
    encoder, reopen, monkeypatch, tmp_path
):
    window, line, project = reopen()
    label, explore = window.workspace, window.explore
    wait_until(line.accept.isVisible)
    assert "183 MB" in line.text.text()
    assert not encoder.downloads
    asked = reply(monkeypatch, "download")
    encoder.may_finish.clear()
    click(line.accept)
    wait_until(lambda: "1 of 8" in line.text.text())
    assert "No audio leaves this computer" in asked[0]
    label._answer("y")
    window.filing._send("Writing", window.filing._export, tmp_path / "out.csv", {})
    settle(window)
    assert (tmp_path / "out.csv").exists()
    card = label.page.card
    encoder.may_finish.set()
    wait_until(lambda: has_encoder(window))
    assert (window.workspace, label.page.card, window.explore) == (label, card, explore)
    assert (project.ask().id, len(project.labels)) == (card.items[0], 2)
    window.show_explore()
    settle(window)
    assert window.explore.dataset.features is project.dataset.features


def test_a_refusal_is_remembered(encoder, reopen):
    _, line, _ = reopen()
    wait_until(line.refuse.isVisible)
    click(line.refuse)
    _, line, _ = reopen()
    pause(40)
    assert (line.text.text(), encoder.downloads, consent()) == ("", 0, False)


def test_quitting_does_not_ask_and_the_work_resumes_until_it_is_cancelled(
    encoder, reopen, monkeypatch
):
    remember_consent(True)
    encoder.may_finish.clear()
    asked = reply(monkeypatch, "")
    for _ in range(2):
        _, line, _ = reopen()
        wait_until(lambda line=line: "1 of 8" in line.text.text())
    click(line.cancel)
    _, line, project = reopen()
    pause(40)
    assert (line.text.text(), asked, project.items.in_use) == ("", [], ["builtin"])


def test_another_workspace_keeps_its_view_until_the_user_returns_to_label(encoder, reopen):
    remember_consent(True)
    encoder.may_finish.clear()
    window, line, project = reopen()
    wait_until(line.cancel.isVisible)
    window.show_explore()
    encoder.may_finish.set()
    wait_until(lambda: "when you go to Label" in line.text.text())
    assert window.explore.dataset.features is project.dataset.features
    assert not has_encoder(window)
    window.show_label()
    wait_until(lambda: has_encoder(window))


def test_offline_there_is_a_message_and_labelling_goes_on(reopen, monkeypatch):
    remember_consent(True)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr(extraction, "extract", EXTRACT)
    window, line, project = reopen()
    wait_until(line.retry.isVisible)
    assert "could not be downloaded" in window.toast.text.text()
    window.workspace._answer("y")
    settle(window)
    assert len(project.labels) == 2


def test_a_wrong_folder_is_no_consent_to_a_download(
    encoder, reopen, monkeypatch, answer_file_dialogs, tmp_path
):
    window, line, _ = reopen()
    wait_until(line.accept.isVisible)
    reply(monkeypatch, "folder")
    answer_file_dialogs(tmp_path)
    click(line.accept)
    wait_until(line.retry.isVisible)
    with pytest.raises(AlcurioError) as refusal:
        weights.install(tmp_path)
    assert window.toast.text.text() == str(refusal.value)
    assert (consent(), encoder.downloads) == (None, 0)


def test_added_recordings_can_be_labelled_before_the_encoder_has_measured_them(
    encoder, reopen, monkeypatch, answer_file_dialogs, tmp_path
):
    remember_consent(True)
    window, line, project = reopen()
    wait_until(lambda: has_encoder(window))
    encoder.may_finish.clear()
    reply(monkeypatch, "folder")
    answer_file_dialogs(recordings(tmp_path / "more", 3, first=8))
    window.perform("add_items")
    wait_until(lambda: "1 of 3" in line.text.text())
    assert (len(project.dataset), window.filing.unfinished) == (11, "")
    encoder.may_finish.set()
    wait_until(lambda: (project.dataset.features == project.dataset.features).all())
