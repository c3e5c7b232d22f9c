from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from alcurio_gui.cli import main
from alcurio_gui.data.dataset import Rating
from alcurio_gui.ranking.experiment import Method
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.actions import ACTIONS
from alcurio_gui.ui.export import ExportDialog
from alcurio_gui.ui.rank.board import Board
from alcurio_gui.ui.sound import Player
from tests.ranking.speakers import rated, saved
from tests.ui.driver import (
    click,
    copied_command,
    pick,
    pixels,
    press,
    share_changed,
    type_in,
    wait_until,
)


def trained(rank):
    wait_until(lambda: rank.worker.is_idle and not rank.trainer.has_work)
    return rank.trainer.latest.findings


@pytest.fixture
def open_rank(open_window, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogs, "choose", lambda *asked: next(iter(asked[-1])))

    def opened(data):
        window = open_window(
            data if isinstance(data, str) else saved(data, tmp_path / "voices.csv")
        )
        press(window, ACTIONS["show_rank"].key)
        return window.workspace

    return opened


@pytest.fixture
def rank(open_rank):
    return open_rank(rated(each=12, features=4, noise=1))


def set_margin(rank, text):
    type_in(rank.settings.training.controls["margin"].editor, text)


def test_one_margin_drives_every_view(rank):
    trained(rank)
    board = rank.board
    views = board.ratings, board.retention, board.reliability, board.precision
    before, pairs = [pixels(view) for view in views], rank.labels.now.pairs
    rank.settings.training.controls["margin"].slider.setFocus()
    press(rank.window(), "PgDown")
    press(rank.window(), "Left")
    assert Method("rank-svm", 0.29, 5_000) in trained(rank).results
    assert rank.labels.now.margin == 0.29
    assert rank.labels.now.pairs > pairs
    for view, picture in zip(views, before, strict=True):
        assert share_changed(picture, pixels(view)) > 0.003


def test_a_click_on_a_curve_or_on_the_sweep_sets_the_margin(rank):
    trained(rank)
    click(rank.board.retention, rank.board.retention.pixel(20, 0.5))
    assert rank.settings.training.controls["margin"].editor.text() == "0.2"
    click(rank.board.sweep, rank.board.sweep.box(Method("rank-svm", 0.1, 1_000)).center())
    assert trained(rank).training.settings() == {"margin": 0.1, "pairs": 1_000}


def test_the_training_can_be_stopped_and_taken_up_while_the_other_views_go_on(rank):
    click(rank.board.tabs.buttons[2])
    type_in(rank.settings.simulation.controls["comparisons"].editor, "20000")
    press(rank.window(), "Esc")
    wait_until(lambda: rank.trainer.worker.is_idle)
    assert (rank.bar.button.text(), rank.trainer.has_work) == ("Run", True)
    assert "Stopped" in rank.board.strategies.hint
    click(rank.bar.button)
    wait_until(lambda: rank.bar.button.text() == "Stop")
    set_margin(rank, "0.1")
    assert rank.labels.now.margin == 0.1
    wait_until(lambda: rank.trainer.latest.chosen.training.margin == 0.1, 5)
    type_in(rank.settings.simulation.controls["comparisons"].editor, "10")
    trained(rank)
    assert set(rank.board.strategies.table()["strategy"]) == {
        "random",
        "uncertainty",
        "information",
    }


def test_one_click_plays_either_end_of_the_ranking_which_can_be_saved(
    open_rank, monkeypatch, answer_file_dialogs, tmp_path
):
    played = []
    monkeypatch.setattr(Player, "play", lambda _, clip: played.append(clip))
    rank = open_rank("demo")
    click(rank.board.tabs.buttons[1])
    wait_until(lambda: rank.board.retrieval.ends[0].isVisible())
    for end in rank.board.retrieval.ends:
        click(end, end.row_box(0).center())
    path = answer_file_dialogs(tmp_path / "ranking.csv")
    click(rank.board.save)
    ends = pl.read_csv(path)[[0, -1]]
    assert [(clip.path.name, clip.start) for clip in played] == ends.select("file", "start").rows()
    assert ends["rating"][0] > ends["rating"][1]


def test_every_figure_is_exported(rank, answer_file_dialogs, tmp_path):
    click(rank.board.tabs.buttons[2])
    type_in(rank.settings.simulation.controls["comparisons"].editor, "10")
    trained(rank)
    press(rank.window(), "Ctrl+E")
    dialog = rank.findChild(ExportDialog)
    for name in ("retention", "reliability", "ratings", "precision", "sweep", "strategies"):
        pick(dialog.form.controls["plot"].editor, name)
        for kind in ("SVG", "CSV"):
            path = answer_file_dialogs(tmp_path / f"{name}.{kind.lower()}")
            click(dialog.savers[kind])
            assert len(path.read_text().splitlines()) > 20
    dialog.close()


def test_the_copied_command_writes_the_same_tables(rank, answer_file_dialogs, tmp_path):
    type_in(rank.settings.design.controls["rounds"].editor, "1")
    trained(rank)
    answer_file_dialogs(tmp_path / "window")
    rank.window().perform("export_results")
    press(rank.window(), "Ctrl+Shift+C")
    assert main([*copied_command()[:-1], str(tmp_path)]) == 0
    for name in ("precision.csv", "sweep.csv", "summary.csv"):
        assert (tmp_path / name).read_text() == (tmp_path / "window" / name).read_text()


def test_views_say_what_the_data_lacks_and_the_rest_still_work(open_rank):
    rank = open_rank(replace(rated(each=12, raters=1), speakers=None))
    trained(rank)
    assert "single rater" in rank.board.reliability.hint
    assert "names no speakers" in rank.board.learning.notice.text()
    assert rank.board.retention.isVisible()
    assert not rank.board.retention.hint
    pick(rank.settings.design.controls["split_by"].editor, "item")
    set_margin(rank, "2")
    wait_until(lambda: "leaves no pair" in rank.board.retrieval.hint.text())
    assert rank.board.precision.isVisible()


@pytest.mark.parametrize(
    ("ratings", "message"),
    [({}, "no ratings"), ({"arousal": Rating(np.ones(540))}, "ratings are the same")],
)
def test_data_that_cannot_be_ranked_gets_one_message(open_rank, ratings, message):
    rank = open_rank(replace(rated(), ratings=ratings))
    assert message in rank.board.notice.text()
    assert rank.board.notice.isVisible()
    assert message in rank.window().why_not("export_figure")


@pytest.mark.parametrize(
    ("action", "name"), [("save_setup", "a.json"), ("save_project", "a.alcurio")]
)
def test_a_chosen_margin_is_saved_and_reopens_in_rank(
    rank, open_window, tmp_path, answer_file_dialogs, action, name
):
    window, path = rank.window(), answer_file_dialogs(tmp_path / name)
    press(window, "Ctrl+2")
    press(window, "Ctrl+4")
    set_margin(rank, "0.25")
    window.perform(action)
    wait_until(path.exists)
    window.close()
    window = open_window()
    window.open_path(path)
    wait_until(lambda: window.workspace.title == "Rank" and window.workspace.labels)
    wait_until(lambda: window.workspace.labels.now.margin == 0.25)


def test_a_set_up_saved_in_rank_brings_back_explores_strategy_too(
    window, tmp_path, answer_file_dialogs
):
    answer_file_dialogs(tmp_path / "a.json")
    pick(window.explore.settings.strategy, "uncertainty")
    for keys in ("Ctrl+4", "Ctrl+S", "Ctrl+1"):
        press(window, keys)
    pick(window.explore.settings.strategy, "random")
    window.perform("open_setup")
    assert window.workspace.title == "Rank"
    press(window, "Ctrl+1")
    assert window.setup.policy.strategy.name == "uncertainty"


def test_no_ranking_can_be_saved_before_the_first_results():
    assert not Board(rated()).save.isEnabled()
