import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

from alcurio_gui.presenters.likeness import typical_clips
from alcurio_gui.ui import dialogs, listener
from alcurio_gui.ui.explore import playlist
from alcurio_gui.ui.sound import Player
from tests.labelling import recordings
from tests.ui.driver import click, pick, pixels, press, settle, share_changed, type_in, wait_until

LEFT, SHIFT = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def heard(monkeypatch):
    """Stands in for the speakers. Each sound goes on until the test ends it."""
    sounds = []
    monkeypatch.setattr(Player, "why_not", staticmethod(lambda: ""))
    monkeypatch.setattr(Player, "play_samples", lambda _, samples, rate: sounds.append(samples))
    monkeypatch.setattr(playlist, "_GAP_MS", 0)
    monkeypatch.setattr(listener, "TOO_SOON", 0)
    return sounds


def open_items(window, by_person=False):
    explore = window.explore
    if by_person:
        click(explore.oracle.buttons[1])
    click(explore.side.tabs.buttons[1])
    return explore, explore.browser.panel


def texts(table, column=0):
    return [table.model().index(row, column).data() for row in range(table.model().rowCount())]


def click_row(table, row):
    click(table, QPointF(table.visualRect(table.model().index(row, 0)).center()))


def corners(view):
    box = view.area.adjusted(60, 40, -110, -90).toRect()
    return box, [box.topLeft(), box.topRight(), box.bottomRight(), box.bottomLeft()]


def drag_lasso(window):
    view = window.explore.maps.current
    wait_until(lambda: not view.is_gliding)
    (box, path), x_y = corners(view), view.pixels(*view.scene_shown.points).T
    QTest.mousePress(view.viewport(), LEFT, SHIFT, path[0])
    for corner in path[1:]:
        QTest.mouseMove(view.viewport(), corner)
    QTest.mouseRelease(view.viewport(), LEFT, SHIFT, path[-1])
    settle(window)
    x, y = x_y
    return np.flatnonzero(
        (box.left() < x) & (x < box.right()) & (box.top() < y) & (y < box.bottom())
    )


@pytest.mark.parametrize("layout", [0, 1])
def test_a_lasso_lists_what_it_encloses_in_either_layout(window, layout):
    explore = window.explore
    click(explore.map_bar.layouts.buttons[layout])
    inside = drag_lasso(window)
    assert len(inside) > 50
    assert texts(explore.browser.panel.table) == list(map(explore.frame.scene.task.id, inside))
    lit = pixels(explore.maps)
    press(window, "Esc")
    assert len(explore.frame.listing.items) == 500
    assert share_changed(lit, pixels(explore.maps)) > 0.005


def test_an_armed_lasso_is_drawn_by_clicks(window):
    explore, panel = open_items(window)
    click(panel.lasso)
    path = corners(explore.maps.current)[1]
    for corner in (*path, path[0] + QPoint(2, 2)):
        click(explore.maps.current, QPointF(corner))
    assert 50 < len(explore.frame.listing.items) < 500
    assert not panel.lasso.isChecked()


def test_the_table_the_map_and_the_zones_follow_each_other(window):
    explore, panel = open_items(window)
    click_row(panel.table, 3)
    assert explore.frame.view.item == texts(panel.table)[3]
    press(window, "Down")
    assert explore.frame.item == 4
    view = explore.maps.current
    click(view, view.pixel(*explore.frame.scene.points[:, 400]))
    frame, row = explore.frame, panel.table.currentIndex()
    members = frame.step.partition.zone(frame.view.zone).members
    assert frame.listing.items.tolist() == sorted(members)
    assert row.data() == frame.view.item
    assert panel.table.viewport().rect().intersects(panel.table.visualRect(row))
    click(panel.chips["zone"])
    assert len(texts(panel.table)) == 500


def test_a_cell_of_the_matrix_filters_and_a_heading_sorts(open_window, table):
    explore, panel = open_items(open_window(table))
    counts = explore.frame.listing.confusion.counts
    click(panel.matrix, panel.matrix.cell_box(2, 2).center())
    assert texts(panel.table, 2) == texts(panel.table, 3) == ["c"] * counts[2, 2]
    header = panel.table.horizontalHeader()
    for is_downward in (False, True):
        click(header, QPointF(header.sectionViewportPosition(4) + 15, 8))
        shares = texts(panel.table, 4)
        assert shares == sorted(shares, reverse=is_downward)
        assert shares[0] != shares[-1]
    click(panel.chips["cell"])
    pick(panel.group, "wrong")
    assert len(texts(panel.table)) == counts.sum() - counts.trace()


def test_a_search_finds_a_whole_id_and_then_its_like(open_window, table):
    window = open_window(table)
    explore, panel = window.explore, window.explore.browser.panel
    press(window, "Ctrl+F")
    assert panel.search.hasFocus()
    explore.browser.panel.selected.emit({"sort": "id", "descending": True})
    type_in(panel.search, "item12")
    assert len(texts(panel.table)) == 11
    assert explore.frame.view.item == "item12"
    click(panel.like)
    assert texts(panel.table)[0] == "item12"
    assert len(texts(panel.table)) == 51


def test_a_person_labels_down_a_list_and_label_has_the_answers(window):
    explore, panel = open_items(window, by_person=True)
    drag_lasso(window)
    first = explore.frame.listing.items[:4].tolist()
    click_row(panel.table, 0)
    for key in "121":
        press(window, key)
    assert explore.frame.step.labelled.tolist() == first[:3]
    assert explore.frame.item == first[3]
    assert texts(panel.table, 1)[:4] == [*np.take(explore.frame.scene.task.classes, [0, 1, 0]), ""]
    press(window, "Ctrl+2")
    assert len(window.workspace.page.report.history) == 3


def test_an_answer_never_lands_on_the_row_that_was_just_left(window):
    explore, panel = open_items(window, by_person=True)
    click_row(panel.table, 0)
    QTest.keyClick(panel.table, Qt.Key.Key_Down)
    explore.question.answers.give(explore.frame.scene.task.classes[0])
    settle(window)
    assert explore.frame.step.labels == 0
    press(window, "1")
    assert explore.frame.step.labelled.tolist() == [explore.frame.listing.items[1]]


def test_a_whole_list_is_labelled_and_undone_at_once(window, monkeypatch):
    monkeypatch.setattr(dialogs, "choose", lambda *_: "keep")
    explore, panel = open_items(window, by_person=True)
    inside = drag_lasso(window)
    click_row(panel.table, 0)
    press(window, "1")
    panel.classes.actions()[1].trigger()
    settle(window)
    assert explore.frame.step.answers.tolist() == [0] + [1] * (len(inside) - 1)
    assert sorted(explore.frame.step.labelled) == inside.tolist()
    assert len(explore.viewer.simulation.run.batches) == 2
    press(window, "Ctrl+Z")
    assert explore.frame.step.labels == 1


def test_becoming_the_oracle_hides_the_ids_and_drops_the_filters(open_window, table):
    window = open_window(table)
    explore, panel = open_items(window)
    type_in(panel.search, "item1")
    click(panel.matrix, panel.matrix.cell_box(0, 0).center())
    click(explore.oracle.buttons[1])
    assert list(explore.frame.listing.columns) == ["number", "label", "zone", "asked"]
    assert len(texts(panel.table)) == 450
    assert not panel.search.text()
    assert not panel.matrix.isVisible()
    click(explore.question.reveal)
    assert texts(panel.table)[0] == "item0"


def test_tab_reaches_the_tables_controls_and_each_has_a_name(open_window, table):
    window = open_window(table)
    panel, reached = open_items(window)[1], set()
    for _ in range(60):
        QTest.keyClick(window.focusWidget(), Qt.Key.Key_Tab)
        reached.add(window.focusWidget())
    assert reached >= {panel.search, panel.group, panel.table, panel.lasso, panel.matrix}
    assert all(each.accessibleName() for each in reached)


def hear_to_the_end(window, heard):
    """The items that were selected while a sound began."""
    explore, items = window.explore, []
    while explore.browser.playlist.name:
        items.append(explore.frame.item)
        assert heard[-1] is explore.listener.sound.samples
        explore.listener.ended.emit()
        wait_until(lambda: explore.frame.item != items[-1] or not explore.browser.playlist.name)
        settle(window)
    return items


def test_the_list_and_a_zones_typical_clips_are_played_in_turn(open_window, tmp_path, heard):
    window = open_window(recordings(tmp_path / "wav"))
    for key in ("Return", "Ctrl+1"):
        press(window, key)
    explore, panel = open_items(window)
    click_row(panel.table, 8)
    press(window, "Space")
    assert hear_to_the_end(window, heard) == explore.frame.listing.items[8:].tolist()

    click_row(panel.table, 0)
    click(panel.play)
    press(window, "1")  # It may be meant for the clip before.
    assert explore.frame.step.labels == 0
    assert not explore.browser.playlist.name

    click(explore.side.tabs.buttons[0])
    explore.inspector.looked.emit({"zone": 1})
    settle(window)
    click(explore.browser.typical)
    assert hear_to_the_end(window, heard) == typical_clips(explore.frame.scene.task, np.arange(12))


def test_the_axes_of_the_embedding_come_and_go_together(open_window, table):
    explore = open_window(table).explore
    before = explore.frame.step.labelled.tolist()
    pick(explore.map_bar.y_axis, "t-SNE 2")
    assert explore.frame.scene.plane.names == ("t-SNE 1", "t-SNE 2")
    assert "t-SNE" not in " ".join(map(explore.settings.cutting.itemText, range(3)))
    pick(explore.map_bar.x_axis, "Model: b")
    assert explore.frame.scene.plane.names == ("Model: b", "PC1")
    assert explore.frame.step.labelled.tolist() == before


@pytest.mark.parametrize("tint", ["interest", "model", "errors"])
def test_a_list_of_nothing_dims_the_whole_map(open_window, table, tint):
    explore, panel = open_items(open_window(table))
    pick(explore.map_bar.tint, tint)
    before = pixels(explore.maps)
    type_in(panel.search, "no such item")
    assert texts(panel.table) == []
    assert share_changed(before, pixels(explore.maps)) > 0.005
    assert not panel.like.isEnabled()


def test_the_busy_line_shows_for_as_long_as_the_opened_table_is_empty(window):
    explore = window.explore
    explore.side.show_items()
    assert explore.busy.isVisible()
    settle(window)
    assert explore.browser.panel.table.items.rowCount()
    assert not explore.busy.isVisible()
