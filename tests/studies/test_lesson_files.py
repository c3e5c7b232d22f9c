import re
import sys
import zlib
from base64 import b64encode

import pytest

from alcurio_gui.cli import main
from alcurio_gui.errors import AlcurioError
from alcurio_gui.paths import RESOURCES
from alcurio_gui.presenters.classroom import ClassroomPresenter
from alcurio_gui.presenters.lesson_files import built_in_lessons, read_lesson, write_lesson
from alcurio_gui.presenters.lessons import Lesson, Slide
from alcurio_gui.project.bookmark import Bookmark, View
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.strategies.random import Random
from tests.problems import blobs_csv

LESSON = '''# A comment
title = "Où?"
setup = { data = "toy:pool=200,test=200" }

[[steps]]
text = """
[[steps]]
labels = "in a text"
"""
view = { labels = 20 }

[[steps]]
text = "Second"
controls = [
    "alpha",
]
[steps.setup]
sigma = 0.3
budget = 30
'''


def read(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "mine.toml").write_bytes(text.encode(encoding))
    return read_lesson(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_lesson_saved_on_windows_reads_the_same(tmp_path, encoding):
    assert read(tmp_path, LESSON.replace("\n", "\r\n"), encoding) == read(tmp_path, LESSON)


def test_another_encoding_is_named_as_the_cause(tmp_path):
    with pytest.raises(AlcurioError, match="line 2: This is not UTF-8"):
        read(tmp_path, LESSON, "cp1252")


@pytest.mark.parametrize(
    ("right", "wrong", "line", "said"),
    [
        ("title", "titel", 2, "Did you mean title"),
        ('"Où?"', "“Où?”", 2, "straight quotes"),
        ("view = ", "view =\xa0", 10, "invisible character U.00A0"),
        ("view =", "veiw =", 10, "Did you mean view"),
        ("labels = 20", "lables = 20", 10, "lables"),
        ("{ labels = 20 }", "20", 10, "table"),
        ('text = "Second"', "", 12, "needs a text"),
        ('"Second"', "2", 13, "must be a text"),
        ('"alpha"', '"alfa"', 14, "no control alfa"),
        ("sigma = 0.3", "sigma = -1", 18, "sigma must be"),
        ("budget = 30", "bugdet = 30", 19, "bugdet"),
        ("budget = 30", "changes = 3", 19, "changes cannot be read"),
        ("budget = 30", 'plugin = "mine.py"', 19, "no setting called plugin"),
        ("budget = 30", 'strategy = "this"', 19, "no strategy"),
        ("budget = 30", 'model = "this.s"', 19, "no model"),
        ("budget = 30", 'set = "whisper"', 19, "downloads no model"),
        ("budget = 30", '[tables]\n"../a.csv" = ""', 20, "plain name"),
        ("budget = 30", '[tables]\n"a.py" = ""', 20, "plain name"),
        ("budget = 30", '[tables]\n"a.csv" = "AAAA"', 20, "cannot be read"),
    ],
)
def test_a_mistake_names_its_file_and_line(tmp_path, right, wrong, line, said):
    with pytest.raises(AlcurioError, match=rf"mine\.toml, line {line}: .*{said}"):
        read(tmp_path, LESSON.replace(right, wrong, 1))
    assert "this" not in sys.modules


def test_the_command_reports_a_mistake_before_a_window_opens(tmp_path, capsys):
    (path := tmp_path / "mine.toml").write_text(LESSON.replace("view", "veiw"), encoding="utf-8")
    assert main([str(path)]) == 1
    assert "mine.toml, line 10" in capsys.readouterr().err


def test_a_table_that_unpacks_past_the_limit_is_refused(tmp_path):
    packed = b64encode(zlib.compress(bytes(6_000_000))).decode()
    with pytest.raises(AlcurioError, match="over 5 MB"):
        read(tmp_path, f'{LESSON}[tables]\n"a.csv" = "{packed}"')


@pytest.mark.parametrize("path", built_in_lessons(), ids=lambda path: path.stem)
def test_a_written_lesson_reads_back_the_same(path, tmp_path):
    write_lesson(tmp_path / "copy.toml", lesson := read_lesson(path))
    assert read_lesson(tmp_path / "copy.toml") == lesson


def test_branches_other_data_and_any_text_survive_writing(tmp_path):
    toy = Setup.of(strategy="curiosity:alpha=0.2", plane=["x", "y"])
    branch = toy.updated({"changes": [{"labels": 40, "alpha": 0.9}]})
    other = Setup.of(data="demo", model="logistic", strategy="random")
    views = (branch, (toy,), View(place=1)), (toy, (branch, toy), View(labels=9)), (other,)
    slides = tuple(Slide(Bookmark(*view), '[steps]\n"""<b>\\ σ') for view in views)
    write_lesson(tmp_path / "mine.toml", lesson := Lesson("A & B", slides))
    assert read_lesson(tmp_path / "mine.toml") == lesson


@pytest.mark.parametrize("with_tables", [True, False])
def test_a_lesson_on_a_table_works_where_it_is_sent(tmp_path, with_tables):
    (home := tmp_path / "home").mkdir()
    table = blobs_csv(home / "calls.csv", items=120)
    slide = Slide(Bookmark(Setup.of(data=str(table)), view=View(labels=20)), "Look.")
    expected = ClassroomPresenter(slide).frame().lanes[0].aucs
    write_lesson(home / "mine.toml", Lesson("Mine", (slide,)), with_tables)
    if with_tables:
        table.unlink()
    sent = home.rename(tmp_path / "sent") / "mine.toml"
    assert "home" not in sent.read_text(encoding="utf-8").partition("[tables]")[0]
    assert (ClassroomPresenter(read_lesson(sent).slides[0]).frame().lanes[0].aucs == expected).all()


def test_a_strategy_of_ones_own_is_not_written_into_a_lesson(tmp_path):
    class Mine(Random):
        name = "mine"

    lesson = Lesson("Mine", (Slide(Bookmark(Setup().with_strategy(Mine())), "Look."),))
    with pytest.raises(AlcurioError, match="holds no code"):
        write_lesson(tmp_path / "mine.toml", lesson)


def test_the_manuals_lesson_runs(tmp_path):
    manual = (RESOURCES.parent / "docs" / "handouts.md").read_text(encoding="utf-8")
    lesson = read(tmp_path, re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1])
    assert [len(ClassroomPresenter(slide).frame().scenes) for slide in lesson.slides] == [1, 2]
