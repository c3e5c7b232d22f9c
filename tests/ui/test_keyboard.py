"""Everything can be reached without a mouse, and has a name for a screen reader."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from alcurio_gui.presenters.step import Stage
from alcurio_gui.ui.export import ExportDialog
from alcurio_gui.ui.opening.import_dialog import ImportDialog
from alcurio_gui.ui.opening.paint_dialog import PaintDialog
from alcurio_gui.ui.window_shell import TITLES
from tests.ui.driver import pixels, press, settle, share_changed, wait_until
from tests.ui.test_classroom import key, open_lesson, ready


def active(widget):
    """A window manager would do this."""
    widget.activateWindow()
    wait_until(widget.isActiveWindow)
    return widget


def tab_to(window, widget):
    for _ in range(60):
        if widget.hasFocus():
            return
        QTest.keyClick(window.focusWidget(), Qt.Key.Key_Tab)
    pytest.fail(f"Tab never reaches {widget.accessibleName()}")


@pytest.mark.parametrize("title", TITLES)
def test_tab_reaches_every_control_and_each_has_a_name(window, title):
    window.perform(f"show_{title.lower()}")
    settle(window)
    reached = set()
    for _ in range(100):
        QTest.keyClick(window.focusWidget(), Qt.Key.Key_Tab)
        reached.add(window.focusWidget())
    controls = {
        each
        for each in window.workspace.findChildren(QWidget)
        if each.focusPolicy() & Qt.FocusPolicy.TabFocus and not each.focusProxy()
        if each.isVisible() and each.isEnabled()
        if not (hasattr(each, "group") and each.group())  # Within a row of tabs, the arrows move.
    }
    assert len(controls) > 8
    assert not [each.accessibleName() for each in controls - reached]
    assert all(each.accessibleName() for each in reached)


def test_the_step_keys_still_work_after_a_typed_position_and_a_dialog(window):
    press(window, "Ctrl+G")
    QTest.keyClicks(QApplication.focusWidget(), "39")
    press(window, "Return")
    press(window, "Ctrl+E")
    wait_until(lambda: window.findChild(ExportDialog))
    active(window.findChild(ExportDialog)).reject()
    press(active(window), "Shift+Right")
    step = window.workspace.frame.step
    assert (step.labels, step.stage) == (40, Stage.ASK)


def test_the_keys_pick_an_item_and_zoom_the_map(window):
    view = window.explore.maps.current
    before = pixels(view)
    tab_to(window, view)
    assert share_changed(before, pixels(view)) > 0
    for _ in range(40):
        if window.explore.frame.item is None:
            press(window, "Right")
            press(window, "Return")
    frame = window.explore.frame
    assert frame.step.labels == 120
    gap = view.pixel(*frame.scene.plane.pool[:, frame.item]) - view.key_pointer.at
    assert gap.manhattanLength() < 20
    whole = view.box.viewRect()
    press(window, "+")
    assert view.box.viewRect().width() == pytest.approx(0.8 * whole.width())
    press(window, "Backspace")
    assert view.box.viewRect().width() == pytest.approx(whole.width())


def test_a_clicker_turns_the_page_while_a_slider_has_the_focus(window):
    room = active(open_lesson(window, "Explore or exploit"))
    room.turn_to(3)
    ready(room)
    tab_to(room, room.form.controls["alpha"].slider)
    key(room, Qt.Key.Key_PageUp)
    assert room.index == 2


def test_a_painting_is_made_by_keys_and_outlives_escape(window):
    window.data.paint()
    dialog = active(window.findChild(PaintDialog))
    tab_to(dialog, dialog.canvas)
    press(window, "Return")
    (stroke,) = dialog.canvas.strokes
    dialog.reject()
    wait_until(lambda: not window.findChild(PaintDialog))
    window.data.paint()
    assert window.findChild(PaintDialog).canvas.strokes == [stroke]


def test_enter_on_a_column_offers_its_roles(window, table):
    window.open_path(table)
    dialog = active(window.findChild(ImportDialog))
    wait_until(dialog.columns.rowCount)
    tab_to(dialog, dialog.columns)
    press(window, "Down")
    press(window, "Return")
    assert dialog.isVisible()
    assert dialog.roles.isVisible()
    dialog.roles.close()
