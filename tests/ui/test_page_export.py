"""The ways to a web page: the command and the Export menu."""

from alcurio_gui.cli import main
from alcurio_gui.project.bookmark import Bookmark, View
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.page.dialog import PageDialog
from tests.ui.driver import click, wait_until
from tests.ui.test_page import TOY, contents


def test_snapshot_writes_a_page(tmp_path):
    path = tmp_path / "run.HTML"
    options = ["--budget", "8", "--vary", "alpha=0,1", "--text", "Look.", "--out", str(path)]
    assert main(["snapshot", TOY.source.data, *options]) == 0
    (slide,) = contents(path)["slides"]
    assert slide["text"] == "Look."
    assert [option["text"] for option in slide["switches"][0]["options"]] == ["0", "0.5", "1"]


def test_snapshot_writes_a_lesson_with_its_own_settings(tmp_path, capsys):
    lesson, path = tmp_path / "mine.toml", tmp_path / "mine.html"
    lesson.write_text(
        f'title = "Mine"\nsetup = {{ data = "{TOY.source.data}", budget = 6 }}\n'
        '[[steps]]\ntext = "One."\n[[steps]]\ntext = "Two."\nview = { labels = 5 }\n'
    )
    assert main(["snapshot", str(lesson), "--budget", "9", "--out", str(path)]) != 0
    assert "--budget cannot apply" in capsys.readouterr().err
    assert main(["snapshot", str(lesson), "--out", str(path)]) == 0
    page = contents(path)
    assert [slide["text"] for slide in page["slides"]] == ["One.", "Two."]
    assert (page["title"], len(page["runs"])) == ("Mine", 1)


def test_the_window_saves_the_run_on_show(open_window, tmp_path, monkeypatch):
    window = open_window(bookmark=Bookmark(TOY.but(budget=8), view=View(labels=5)))
    monkeypatch.setattr(dialogs, "ask_to_save", lambda *_: tmp_path / "run.html")
    window.explore.export_page()
    dialog = window.findChild(PageDialog)
    assert not dialog.audio.isEnabled()
    dialog.saver.click()
    wait_until(lambda: dialog.status.text() == "Saved run.html.")
    dialog.reject()
    page = contents(tmp_path / "run.html")
    assert page["slides"][0]["own"]["lanes"][0]["opening"]["labels"] == 5
    assert [run["ids"] for run in page["runs"]] == [None] * 5


def test_closing_the_dialog_cancels_the_page(window, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogs, "ask_to_save", lambda *_: tmp_path / "run.html")
    window.explore.export_page()
    dialog = window.findChild(PageDialog)
    dialog.saver.click()
    dialog.reject()
    assert not list(tmp_path.iterdir())


def test_no_page_gives_the_answers_away_while_a_person_is_the_oracle(window):
    assert not window.explore.why_not("export_page")
    click(window.explore.oracle.buttons[1])
    assert window.explore.why_not("export_page") == "Only a simulation can do this."
