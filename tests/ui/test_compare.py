import csv

import pytest

from tests.ui.driver import click, pick, pixels, press, share_changed, type_in, wait_until


def finished(window):
    compare = window.workspace
    wait_until(lambda: compare.worker.is_idle and compare.standings.done == compare.standings.total)
    return compare.standings.entries


@pytest.fixture
def compare(window):
    press(window, "Ctrl+2")
    type_in(window.workspace.protocol.controls["repeats"].editor, "5")
    return window.workspace


def test_a_slider_recomputes_only_the_curves_it_affects_and_leaves_a_trace(window, compare):
    before, picture = finished(window), pixels(compare.plot)
    assert [entry.title for entry in before] == ["random", "curiosity", "uncertainty"]
    type_in(compare.settings.main.controls["alpha"].editor, "0")
    after = finished(window)
    kept = [new.outcomes[0] is old.outcomes[0] for old, new in zip(before, after, strict=True)]
    assert kept == [True, False, True]
    assert [entry.trace is None for entry in after] == kept
    assert (after[1].trace.aucs.mean == before[1].line.aucs.mean).all()
    assert share_changed(picture, pixels(compare.plot)) > 0.005
    press(window, "Ctrl+1")
    assert window.explore.frame.step.policy.strategy.alpha == 0


def test_curves_appear_before_the_end_and_the_work_can_be_stopped_and_resumed(window, compare):
    type_in(compare.protocol.controls["repeats"].editor, "2000")
    wait_until(lambda: all(entry.line for entry in compare.standings.entries))
    click(compare.run)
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
    press(window, "Ctrl+2")
    window.perform("export_results")
    finished(window)
    rows = list(csv.DictReader((tmp_path / "summary.csv").read_text().splitlines()))
    assert [row["repeats"] for row in rows] == ["5"] * 3


def test_the_emotion_preset_keeps_the_data_and_the_toy_preset_brings_its_own(open_window, table):
    window = open_window(table)
    press(window, "Ctrl+2")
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
