import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QComboBox, QLineEdit

from alcurio_gui.presenters.step import Stage
from alcurio_gui.ui.explore.inspector import CUT_TAB
from tests.problems import PLUGIN
from tests.ui.driver import (
    click,
    pause,
    pick,
    pixels,
    press,
    settle,
    share_changed,
    type_in,
    wait_until,
)


@pytest.mark.parametrize("name", ["alpha", "sigma", "margin"])
def test_each_slider_changes_the_opening_picture_as_it_is_dragged(open_window, name):
    window = open_window("toy")
    explore = window.explore
    slider, before = explore.settings.main.controls[name].slider, pixels(explore.maps)
    handle = QPointF(
        7 + (slider.width() - 14) * slider.value() / 100, slider.height() / 2
    ).toPoint()
    QTest.mousePress(slider, Qt.MouseButton.LeftButton, pos=handle)
    for _ in range(3):
        handle.setX(handle.x() + 25)
        QTest.mouseMove(slider, handle)
        settle(window)
        after = pixels(explore.maps)
        assert share_changed(before, after) > 0.01
        assert explore.frame.step.labels == 120
        before = after
    QTest.mouseRelease(slider, Qt.MouseButton.LeftButton, pos=handle)


def test_keys_and_buttons_step_scrub_and_reset(window):
    explore = window.explore
    transport = explore.transport

    def position():
        assert transport.position.value() == transport.timeline.value() == explore.frame.step.labels
        return explore.frame.step.labels

    opening = pixels(explore.maps)
    press(window, "Right")
    click(transport.buttons["forward"])
    assert position() == 122
    press(window, "Left")
    click(transport.buttons["back"])
    assert share_changed(opening, pixels(explore.maps)) == 0
    click(transport.timeline, QPointF(transport.timeline.x_of(200), 20))
    assert position() == 200
    press(window, "End")
    assert position() == 250
    click(transport.buttons["reset"])
    assert position() == 0
    type_in(transport.position, "77")
    assert position() == 77


def test_playing_runs_to_the_end_and_space_pauses(window):
    explore = window.explore
    pick(explore.transport.speed, "300")
    press(window, "Space")
    wait_until(lambda: not explore.transport.is_playing)
    assert explore.frame.step.labels == 250
    pick(explore.transport.speed, "30")
    click(explore.transport.buttons["play"])
    wait_until(lambda: 2 < explore.frame.step.labels < 250)
    press(window, "Space")
    paused_at = explore.frame.step.labels
    pause(150)
    assert explore.frame.step.labels == paused_at < 250


def test_the_stage_is_lit_and_explained(window):
    explore, inspector = window.explore, window.explore.inspector
    press(window, "C")
    assert explore.frame.step.stage is Stage.CUT
    assert " is cut at " in inspector.sentence.text()
    press(window, "Shift+Right")
    assert "take over" in inspector.sentence.text()
    click(inspector.stages, inspector.stages.boxes()[2].center())
    assert inspector.sentence.text().startswith("The oracle calls item")
    assert inspector.stages.selected == 2


def test_map_ranking_tree_and_timeline_select_together(window):
    explore, inspector = window.explore, window.explore.inspector
    view, scene = explore.maps.current, explore.frame.scene
    timeline = pixels(explore.transport.timeline)
    click(view, view.pixel(*scene.plane.pool[:, 17]))
    zone = scene.zone_of[17]
    assert (explore.frame.item, explore.frame.view.zone) == (17, zone)
    assert share_changed(timeline, pixels(explore.transport.timeline)) > 0
    for tab, each in enumerate((inspector.ranking, inspector.tree)):
        click(inspector.tabs.buttons[tab])
        assert each.selected == zone
    click(inspector.tabs.buttons[1])
    click(inspector.tree, inspector.tree.row_box(1).center())
    assert explore.frame.view.zone == 2

    labels, cut = explore.frame.cuts[3]
    click(explore.transport.timeline, QPointF(explore.transport.timeline.x_of(labels), 8))
    assert (explore.frame.step.labels, explore.frame.inspection.zone) == (labels, cut)
    press(window, "Esc")
    assert explore.frame.view.zone == 0


def test_hovering_an_item_shows_its_id_zone_and_probability(window):
    view, scene = window.explore.maps.current, window.explore.frame.scene
    before = pixels(view)
    QTest.mouseMove(view.viewport(), view.pixel(*scene.plane.pool[:, 17]).toPoint())
    assert window.explore.inspector.ranking.hovering == scene.zone_of[17]
    assert share_changed(before, pixels(view)) > 0.01
    id, zone, probability = scene.about(17)[:3]
    assert (id, probability[:2]) == ("Item 17", "P(")
    assert zone.startswith(f"Zone {scene.zone_of[17]}: ")


@pytest.mark.parametrize("form", ["toy", "rectangles", "overlapping", "unfolded"])
def test_every_tint_gives_its_own_picture(open_window, table, form):
    window = open_window() if form == "toy" else open_window(table)
    explore, seen = window.explore, []
    if form in ("overlapping", "unfolded"):
        pick(explore.settings.cutting, "all")
        click(explore.map_bar.layouts.buttons[form == "unfolded"])
        wait_until(lambda: not explore.maps.current.is_gliding)
    for tint in ("interest", "mix", "density", "model", "sub-model", "errors", "utility"):
        if tint == "utility":
            pick(explore.settings.strategy, "uncertainty")
        pick(explore.map_bar.tint, tint)
        assert explore.frame.scene.tint == tint
        assert explore.frame.scene.is_unfolded == (form == "unfolded" and tint != "utility")
        picture = pixels(explore.maps)[40:-70]
        assert all(share_changed(picture, other) > 0 for other in seen)
        seen.append(picture)


def test_a_projection_has_rectangles_only_when_zones_are_cut_in_its_plane(open_window, table):
    explore = open_window(table).explore
    assert explore.frame.setup.plane == explore.frame.scene.plane.names == ("PC1", "PC2")
    assert explore.frame.scene.boxes
    assert not explore.frame.scene.is_unfolded
    pick(explore.map_bar.y_axis, "f3")
    assert explore.frame.setup.plane == ("PC1", "PC2")
    assert not explore.frame.scene.boxes
    pick(explore.settings.cutting, "plane")
    assert explore.frame.setup.plane == ("PC1", "f3")
    assert explore.frame.scene.boxes


def test_a_feature_picked_in_the_cut_inspector_goes_on_an_axis(open_window, table):
    explore = open_window(table).explore
    pick(explore.settings.cutting, "all")
    click(explore.map_bar.layouts.buttons[0])
    inspector = explore.inspector
    click(explore.transport.timeline, QPointF(explore.transport.timeline.x_of(30), 8))
    assert inspector.tabs.buttons[CUT_TAB].isChecked()
    click(inspector.features, inspector.features.row_box(0).center())
    assert explore.frame.scene.plane.names[0] == f"f{explore.frame.inspection.winner[0]}"
    assert 1 in explore.frame.scene.cut_lines


def test_with_a_class_as_the_target_the_margin_offers_the_ratings(open_window, table):
    explore = open_window(table).explore
    margin = explore.settings.main.controls["margin"]
    assert not margin.isEnabled()
    assert "needs a rating" in margin.toolTip()
    click(explore.settings.ratings[0])
    type_in(margin.editor, "0,2")
    assert "items left out" in explore.frame.caption
    pick(explore.settings.target, "label")
    assert explore.frame.setup.preparation.margin == 0


def test_a_refused_setting_says_why_and_the_control_goes_back(window):
    margin = window.explore.settings.main.controls["margin"]
    type_in(margin.editor, "2")
    assert "Lower the margin" in window.toast.text.text()
    assert margin.editor.text() == "0"


def test_a_branch_keeps_the_original_and_both_maps_step_together(window):
    explore = window.explore
    click(explore.what_if["branch"])
    type_in(explore.settings.main.controls["alpha"].editor, "1")
    press(window, "S")
    press(window, "End")
    original, branch = (view.scene_shown.step.labelled for view in explore.maps.views)
    assert (original[:120] == branch[:120]).all()
    assert (original[120:] != branch[120:]).any()
    assert set(explore.curves.table()["curve"]) == {
        "random",
        "curiosity",
        "curiosity → α 1 from 120",
    }
    click(explore.runs, explore.runs.row_box(0).center())
    assert explore.settings.main.controls["alpha"].editor.text() == "0.5"


def test_a_users_strategy_can_fail_be_mended_and_go_on(window, tmp_path, answer_file_dialogs):
    path = answer_file_dialogs(tmp_path / "mine.py")
    path.write_text(PLUGIN.replace("9_999", "50"))
    window.perform("load_plugin")
    settle(window)
    pick(window.explore.settings.strategy, "leftmost")
    assert window.explore.frame.step.labels == 50
    assert "ZeroDivisionError" in window.toast.text.text()
    assert window.toast.details.isVisible()
    path.write_text(PLUGIN)
    press(window, "Ctrl+R")
    press(window, "End")
    step, plane = window.explore.frame.step, window.explore.frame.scene.plane
    assert step.labels == 250
    assert (np.diff(plane.pool[0, step.labelled[2:]]) > 0).all()


def test_long_work_shows_progress_and_escape_goes_back(window):
    explore = window.explore
    explore.settings.changed.emit(
        {"strategy": "risk:candidates=500", "model": "logistic", "budget": 500}
    )
    explore.finish()
    wait_until(explore.progress.isVisible)
    wait_until(lambda: explore.maps.current.scene_shown.step.policy.strategy.name == "risk")
    assert explore.busy.isVisible()
    press(window, "Esc")
    assert explore.maps.current.scene_shown is explore.frame.scene
    assert not explore.busy.isVisible()
    assert (explore.frame.step.policy.strategy.name, explore.frame.step.labels) == (
        "curiosity",
        120,
    )


def test_every_control_has_a_name_and_a_tooltip_and_all_fits_a_projector(open_window, table):
    window = open_window(table)
    for tab in window.tabs.buttons:
        click(tab)
        assert window.minimumSizeHint().boundedTo(window.size()) == window.minimumSizeHint()
        assert (window.width(), window.height()) == (1280, 720)
    for kind in (QAbstractButton, QComboBox, QAbstractSlider, QLineEdit):
        for control in window.centralWidget().findChildren(kind):
            if control.objectName().startswith("qt_") or control.inherits("QScrollBar"):
                continue
            assert control.accessibleName(), control
            assert control.toolTip() or control.parent().toolTip(), control.accessibleName()


def test_a_crowd_does_not_hide_the_few_that_the_model_gets_wrong(open_window):
    window = open_window("toy:pool=400000,test=10")
    explore = window.explore
    pick(explore.map_bar.tint, "errors")
    view, scene = explore.maps.current, explore.frame.scene
    x, y = view.pixels(*scene.plane.pool[:, scene.standouts]).astype(int).T
    hues = np.array([QColor(each).getRgb()[:3] for each in view.theme.classes])
    own = hues[scene.task.truth[scene.standouts]]
    assert 0 < len(x) < 60_000
    assert (np.abs(pixels(view)[y, x] - own).max(axis=1) < 9).mean() > 0.8


def test_the_strip_follows_one_label_from_its_choice_to_its_cut(window):
    explore, strip = window.explore, window.explore.inspector.stages
    press(window, "C")
    cut_at = explore.frame.step.labels
    click(strip, strip.boxes()[1].center())
    asked = explore.frame.step
    assert (asked.labels, asked.stage, strip.parts) == (cut_at - 1, Stage.DRAW, [0, 1, 2, 3])
    click(strip, strip.boxes()[2].center())
    assert (explore.frame.step.question, strip.parts) == (asked.question, [0, 1, 2, 3, 4, 5])


@pytest.mark.parametrize("alpha", [0.1, 0.8])
def test_a_click_on_a_sliders_track_sets_the_value_there(window, alpha):
    slider = window.explore.settings.main.controls["alpha"].slider
    click(slider, QPointF(alpha * slider.width(), slider.height() / 2))
    assert window.explore.frame.step.policy.strategy.alpha == pytest.approx(alpha, abs=0.04)
