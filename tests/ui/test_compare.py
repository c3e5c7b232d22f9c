import csv

import pytest
from PySide6.QtWidgets import QApplication

from alcurio_gui.cli import main
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.compare.plot import colours, on_show
from alcurio_gui.ui.plots.curves import shaded
from alcurio_gui.ui.theme import BASELINE, LIGHT
from tests.problems import arguments_of
from tests.ui.driver import (
    click,
    copied_command,
    pick,
    pixels,
    press,
    settle,
    share_changed,
    type_in,
    wait_until,
)


def finished(window):
    compare = window.workspace
    wait_until(lambda: compare.worker.is_idle and compare.standings.done == compare.standings.total)
    return compare.standings.entries


@pytest.fixture
def compare(window):
    window.show_compare()
    settle(window)
    type_in(window.workspace.protocol.controls["repeats"].editor, "5")
    return window.workspace


def test_a_slider_recomputes_only_the_curves_it_affects_and_leaves_a_trace(window, compare):
    before, picture = finished(window), pixels(compare.plot)
    assert [entry.title for entry in before] == ["random", "curiosity", "uncertainty"]
    type_in(compare.settings.main.controls["alpha"].editor, "0")
    after = finished(window)
    kept = [
        new.summary.outcomes[0] is old.summary.outcomes[0]
        for old, new in zip(before, after, strict=True)
    ]
    assert kept == [True, False, True]
    assert [entry.trace is None for entry in after] == kept
    assert (after[1].trace.band.mean == before[1].summary.band.mean).all()
    assert share_changed(picture, pixels(compare.plot)) > 0.005
    click(window.tabs.buttons[0])
    assert window.explore.frame.step.policy.strategy.alpha == 0


def test_the_runs_beside_each_other_in_explore_all_get_a_curve(window):
    def visit(alpha):
        window.show_explore()
        type_in(window.explore.settings.main.controls["alpha"].editor, alpha)
        window.show_compare()
        settle(window)
        return {entry.title for entry in window.workspace.standings.entries}

    click(window.explore.what_if["branch"])
    usual = {"random", "uncertainty", "curiosity, α 0.5"}
    assert visit("0.9") == {*usual, "curiosity, α 0.9"}
    assert visit("0.8") == {*usual, "curiosity, α 0.8"}
    window.workspace.curves.removed.emit(3)
    assert visit("0.8") == {"random", "uncertainty", "curiosity"}


@pytest.fixture
def two_sigmas(window):
    """Compare, entered with σ 0.2 beside the current σ 0.5."""
    click(window.explore.what_if["add_run"])
    type_in(window.explore.settings.main.controls["sigma"].editor, "0.5")
    window.show_compare()
    type_in(window.workspace.protocol.controls["repeats"].editor, "2")
    return window.workspace


def sigmas(compare):
    return [setup.policy.sigma for setup in compare.standings.setups]


def test_runs_that_differ_in_sigma_each_get_their_own_curve(window, two_sigmas):
    entries = finished(window)
    assert [entries[k].title for k in (1, 3)] == ["curiosity, σ 0.5", "curiosity, σ 0.2"]
    assert [entry.summary.outcomes[0].sigma for entry in entries] == [0.5, 0.5, 0.5, 0.2]
    assert "random, σ 0.2" in two_sigmas.plot.table()["curve"]
    [lane] = [each for each in window.explore.frame.lanes if each.setup.policy.sigma == 0.2]
    assert entries[3].summary.outcomes[0].aucs[:100] == pytest.approx(lane.aucs[:100])


def test_a_curves_own_setting_changes_only_while_it_is_highlighted(window, two_sigmas):
    sigma = two_sigmas.settings.main.controls["sigma"].editor
    for value in ("0.2", "0.7"):  # Passing its value does not take it along.
        type_in(sigma, value)
    assert sigmas(two_sigmas) == [0.7, 0.7, 0.7, 0.2]
    click(two_sigmas.curves, two_sigmas.curves.row_box(3).center())
    type_in(sigma, "0.1")
    type_in(two_sigmas.settings.main.controls["margin"].editor, "0.2")
    for keys in ("Ctrl+1", "Ctrl+3"):
        press(window, keys)
    assert sigmas(two_sigmas) == [0.7, 0.7, 0.7, 0.1]
    assert {setup.preparation.margin for setup in two_sigmas.standings.setups} == {0.2}
    assert window.setup.policy.sigma == 0.7


def test_the_curves_follow_when_explores_other_run_becomes_the_current_one(window, two_sigmas):
    press(window, "Ctrl+1")
    window.explore.worker.send(window.explore.controller.pick, 0)
    settle(window)
    press(window, "Ctrl+3")
    assert sigmas(two_sigmas) == [0.2, 0.2, 0.2, 0.5]


def test_a_run_with_another_model_keeps_it_in_the_files_and_the_commands(
    window, tmp_path, monkeypatch, answer_file_dialogs
):
    def areas(folder):
        rows = csv.DictReader((tmp_path / folder / "summary.csv").read_text().splitlines())
        return {row["strategy"]: row["area"] for row in rows}

    monkeypatch.chdir(tmp_path)
    window.explore.settings.changed.emit({"budget": 20})
    click(window.explore.what_if["add_run"])
    pick(window.explore.settings.model, "logistic")
    window.show_compare()
    type_in(window.workspace.protocol.controls["repeats"].editor, "2")
    assert finished(window)[3].title == "curiosity, parzen"
    assert "random, parzen" in window.workspace.plot.table()["curve"]
    answer_file_dialogs(tmp_path)
    window.perform("export_results")
    finished(window)
    assert list(areas("."))[1::2] == ["curiosity:split_at=12", "curiosity:split_at=12 model=parzen"]
    press(window, "Ctrl+Shift+C")
    for command in QApplication.clipboard().text().splitlines():
        assert main([*arguments_of(command), "--jobs", "1", "--figures", "none"]) == 0
    assert [*areas("results").values(), *areas("results-2").values()] == list(areas(".").values())


def test_curves_appear_before_the_end_and_the_work_can_be_stopped_and_resumed(window, compare):
    type_in(compare.protocol.controls["repeats"].editor, "2000")
    wait_until(lambda: all(entry.summary for entry in compare.standings.entries))
    click(compare.bar.button)
    stopped = compare.standings
    assert not stopped.is_running
    assert 0 < stopped.done < stopped.total
    press(window, "Space")
    wait_until(lambda: compare.standings.done > stopped.done + 6)


def test_strategies_can_be_added_changed_and_removed(
    window, compare, tmp_path, answer_file_dialogs
):
    compare.add.menu().aboutToShow.emit()
    next(a for a in compare.add.menu().actions() if a.text() == "curiosity").trigger()
    assert len(finished(window)) == 4
    pick(compare.settings.strategy, "progress")
    click(compare.curves, compare.curves.row_box(2).adjusted(200, 0, 0, 0).center())
    assert [entry.title for entry in finished(window)] == ["random", "curiosity", "progress"]
    answer_file_dialogs(tmp_path)
    window.perform("export_results")
    finished(window)
    rows = list(csv.DictReader((tmp_path / "summary.csv").read_text().splitlines()))
    assert [row["repeats"] for row in rows] == ["5"] * 3


def test_the_emotion_preset_keeps_the_data_and_the_toy_preset_brings_its_own(open_window, table):
    window = open_window(table)
    window.show_compare()
    click(window.workspace.presets[1])
    setup = window.workspace.standings.setup
    assert (setup.source.data, setup.policy.sigma, setup.policy.batch) == (str(table), 0.49, 10)
    click(window.workspace.presets[0])
    wait_until(
        lambda: window.workspace.standings and window.workspace.standings.setup.budget == 250
    )
    wait_until(lambda: len(window.workspace.standings.entries) == 5)
    assert window.dataset.name == "toy"
    assert window.workspace.standings.setup.policy.model.spec == "logistic:C=100.0"


def test_a_sweep_shows_a_heat_map_whose_rows_give_the_curves(window, compare):
    pick(compare.sweep.pickers[0], "alpha")
    type_in(compare.sweep.values[0], "0, 1")
    pick(compare.sweep.pickers[1], "margin")
    type_in(compare.sweep.values[1], "0 0.2 0.4")
    assert len(finished(window)) == len(compare.heat_map.table()["area"]) == 6
    click(compare.heat_map, compare.heat_map.cell(5).center())
    assert compare.table.table()["curve"] == ["α 0, margin 0.4", "α 1, margin 0.4"]


def test_clicking_a_curve_opens_that_very_run(window, compare):
    outcome = finished(window)[2].summary.outcomes[3]
    click(compare.plot, compare.plot.pixel(100, outcome.aucs[98]))
    frame = window.explore.frame
    assert window.workspace is window.explore
    entries = compare.standings.entries
    [entry] = [e for e in entries if e.setup == frame.setup.but(repeat=0)]
    shown, labels = entry.summary.outcomes[frame.setup.repeat], frame.step.labels
    assert labels == pytest.approx(100, abs=1)
    assert frame.scene.task.rows[frame.step.labelled].tolist() == shown.rows[:labels].tolist()
    assert frame.lanes[0].aucs.tolist() == shown.aucs[: labels - 1].tolist()


def test_the_copied_command_gives_the_same_table(window, compare, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pick(compare.protocol.controls["measure"].editor, "f1")
    areas = [float(entry.summary.area.mean) for entry in finished(window)]
    press(window, "Ctrl+Shift+C")
    assert main([*copied_command(), "--jobs", "1"]) == 0
    rows = csv.DictReader((tmp_path / "results" / "summary.csv").read_text().splitlines())
    assert [float(row["area"]) for row in rows] == areas


def test_the_strategies_that_choose_pairs_have_their_curves_here_too(open_window, table):
    window = open_window(table)
    window.show_compare()
    click(window.workspace.switch.buttons[1])
    pairs = window.workspace.front
    pick(pairs.form.controls["split_by"].editor, "item")
    type_in(pairs.form.controls["comparisons"].editor, "20")
    wait_until(lambda: pairs.worker.is_idle and pairs.curves.done == pairs.curves.total)
    assert set(pairs.plot.table()["strategy"]) == {"random", "uncertainty", "information"}
    assert not window.workspace.standings.is_running
    press(window, "Ctrl+Shift+C")
    assert "--oracle 0.4 --comparisons 20" in QApplication.clipboard().text()


def test_a_selected_number_stays_selected_while_results_come_in(window, compare):
    editor = compare.protocol.controls["repeats"].editor
    editor.selectAll()
    finished(window)
    compare.protocol.show_values(compare.standings.protocol.settings())
    assert editor.selectedText() == "5"


def test_earlier_results_are_replaced_only_with_leave(
    window, compare, tmp_path, answer_file_dialogs, monkeypatch
):
    (earlier := answer_file_dialogs(tmp_path) / "summary.csv").write_text("mine")
    finished(window)
    for leave in ("", "yes"):
        monkeypatch.setattr(dialogs, "choose", lambda *_, leave=leave: leave)
        window.perform("export_results")
        finished(window)
        assert (earlier.read_text() == "mine") == (not leave)


def test_suggested_values_stay_when_a_swept_run_is_opened(window, compare):
    compare.sweep.changed.emit(["split_at="])
    before = [entry.swept for entry in finished(window)]
    compare.plot.clicked.emit(100, 4, 0.9)
    settle(window)
    press(window, "Ctrl+3")
    assert [entry.swept for entry in finished(window)] == before


def add_uncertainty_beside(window):
    window.explore.settings.changed.emit({"budget": 20})
    click(window.explore.what_if["add_run"])
    pick(window.explore.settings.strategy, "uncertainty")


def open_repeat(window, curve):
    press(window, "Ctrl+3")
    type_in(window.workspace.protocol.controls["repeats"].editor, "2")
    finished(window)
    window.workspace.plot.clicked.emit(10, curve, 0.9)
    settle(window)


def test_opened_repeats_leave_a_way_back_to_the_runs(window):
    add_uncertainty_beside(window)
    mine = window.explore.bookmark
    for curve in (1, 2):
        open_repeat(window, curve)
        assert len(window.explore.frame.lanes) == 1
    click(window.offer.take)
    assert window.explore.bookmark == mine
    assert not window.offer.isVisible()


def test_runs_set_up_after_opening_a_repeat_are_the_ones_to_come_back_to(window):
    window.explore.settings.changed.emit({"budget": 20})
    settle(window)
    open_repeat(window, 1)
    add_uncertainty_beside(window)
    mine = window.explore.bookmark
    open_repeat(window, 1)
    click(window.offer.take)
    assert window.explore.bookmark == mine


def listed_colours(window):
    return dict(window.workspace.curves._rows)


def test_a_run_keeps_its_colour_between_explore_and_compare(window):
    add_uncertainty_beside(window)
    assert window.explore.runs._rows == [("curiosity", 0), ("uncertainty", 1)]
    press(window, "Ctrl+3")
    expected = {"curiosity, cut at 12": 0, "uncertainty": 1, "curiosity, cut at 30": 2}
    assert listed_colours(window) == {"random": BASELINE, **expected}
    open_repeat(window, 2)
    assert [each.colour for each in window.explore.curves._curves if each.is_current] == [1]
    press(window, "Ctrl+3")
    assert listed_colours(window) == {"random": BASELINE, **expected}
    click(window.offer.take)
    assert window.explore.runs._rows == [("curiosity", 0), ("uncertainty", 1)]


def test_a_branch_keeps_its_colour_and_so_do_curves_when_another_is_removed(window):
    click(window.explore.what_if["branch"])
    type_in(window.explore.settings.main.controls["alpha"].editor, "0.9")
    press(window, "Ctrl+3")
    before = listed_colours(window)
    assert (before["curiosity, α 0.5"], before["curiosity, α 0.9"]) == (0, 1)
    window.workspace.curves.removed.emit(list(before).index("uncertainty"))
    settle(window)
    del before["uncertainty"]
    assert listed_colours(window) == before


def test_highlighting_or_removing_a_row_leaves_explores_run_alone(window, compare):
    explored = window.explore.frame.setup
    click(compare.curves, compare.curves.row_box(2).center())
    press(window, "Ctrl+1")
    assert window.explore.frame.setup == explored
    press(window, "Ctrl+3")
    assert compare.standings.setup.policy.strategy.name == "uncertainty"
    for row in (0, 0):
        compare.curves.removed.emit(row)
        settle(window)
        assert window.setup == explored


@pytest.mark.parametrize(("sweep", "randoms"), [("alpha=0,0.5,1", 1), ("sigma=0.1,0.2,0.4", 3)])
def test_a_sweep_keeps_its_strategys_colour_and_randoms_curve(window, compare, sweep, randoms):
    random = finished(window)[0].summary.band.mean
    compare.sweep.changed.emit([sweep])
    finished(window)
    standings, drawn = compare.standings, compare.plot.table()
    shown = on_show(standings, 0)
    assert {each.colour for each in shown} == {colours(standings)[standings.current]}
    assert len({shaded(LIGHT, each.colour, each.shade) for each in shown}) == 3
    assert len({title for title in drawn["curve"] if title.startswith("random")}) == randoms
    rows = zip(drawn["curve"], drawn["value"], strict=True)
    same = [value for title, value in rows if title in ("random", "random, σ 0.2")]
    assert same == pytest.approx(random)
