import threading

import pytest
import soundfile

from alcurio_gui.speech import extraction
from alcurio_gui.ui import dialogs
from tests.labelling import recordings, rows
from tests.ui.driver import click, pause, settle, wait_until


@pytest.fixture
def may_finish(measured_here, monkeypatch):
    """Until it is set, measuring in the background stays at its first clip."""
    event, extract = threading.Event(), extraction.extract

    def held(clips, name, jobs=None, progress=None, *_, background=False, **__):
        while background and not event.wait(0.01):
            progress("Measuring clips", 1, len(clips))
        return extract(clips, name)

    monkeypatch.setattr(extraction, "extract", held)
    monkeypatch.setattr("alcurio_gui.ui.measuring._TICK_MS", 5)
    monkeypatch.setattr("alcurio_gui.ui.opening.menu.FIRST_SAMPLE", 3)
    return event


@pytest.fixture
def window(may_finish, open_window, tmp_path):
    (recordings(tmp_path / "wav", 12, seconds=0.2) / "broken.wav").write_bytes(b"no sound")
    window = open_window(tmp_path / "wav")
    click(window.workspace.start.start)
    answer(window)
    wait_until(lambda: "1 of 12" in window.filing.measuring.text.text())
    return window


def answer(window):
    window.workspace._answer("angry")
    settle(window)


def test_the_rest_joins_under_the_same_question(window, may_finish):
    label, project = window.workspace, window.filing.project
    assert "(sample)" in window.windowTitle()
    wait_until(lambda: "about a sample" in label.reports.caveat.text())
    card = label.page.card
    may_finish.set()
    wait_until(lambda: "12 items" in window.toast.text.text())
    settle(window)
    assert "broken.wav" in window.toast.text.text() + window.toast._details
    assert (window.workspace, label.page.card, len(project.labels)) == (label, card, 1)
    assert window.windowTitle() == "wav – Alcurio"
    window.show_explore()
    settle(window)
    assert len(window.explore.dataset) == 12


def test_questions_come_again_after_a_sample_has_run_out(window, may_finish):
    while window.workspace.page.card:
        answer(window)
    may_finish.set()
    wait_until(lambda: window.workspace.page.card)


def test_explore_follows_at_once(window, may_finish):
    window.show_explore()
    may_finish.set()
    wait_until(lambda: len(window.explore.dataset) == 12)


def test_cancelled_work_is_taken_up_on_reopening(window, may_finish):
    line, path = window.filing.measuring, window.filing.project.file.path
    click(line.cancel)
    pause(30)
    assert line.resume.isVisible()
    assert "of 13 clips" in line.text.text()
    window.open_path(recordings(path.with_name("other"), 2, seconds=0.2))
    settle(window)
    window.open_path(path)
    wait_until(lambda: "1 of 12" in window.filing.measuring.text.text())
    may_finish.set()
    wait_until(lambda: len(window.dataset) == 12)
    assert len(window.filing.project.labels) == 1


def test_an_export_measures_the_rest_first(window, tmp_path):
    click(window.filing.measuring.cancel)
    window.filing._send("Writing", window.filing._export, tmp_path / "out.csv", {})
    wait_until(lambda: len(window.dataset) == 12 and not window.filing.unfinished)
    assert len(rows(tmp_path / "out.csv")) == 12
    wait_until(lambda: not window.filing.measuring.resume.isVisible())


def test_a_question_about_the_rest_waits_for_the_user(window, may_finish, tmp_path, monkeypatch):
    line = window.filing.measuring
    click(line.cancel)
    samples, rate = soundfile.read(tmp_path / "wav" / "secret-x0.wav")
    sides = list(zip(samples, 0 * samples + 0.1, strict=True))
    soundfile.write(tmp_path / "wav" / "stereo.wav", sides, rate)
    may_finish.set()
    click(line.resume)
    wait_until(lambda: "Which channel" in window.toast.text.text())
    monkeypatch.setattr(dialogs, "choose", lambda *_: "left")
    click(line.resume)
    wait_until(lambda: len(window.dataset) == 13)
    assert window.dataset.origin["channel"] == "left"
