from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from alcurio_gui.ui.label.classes import ClassDialog
from tests.ui.driver import click, press, settle, wait_until


def test_explore_s_classes_are_matched_by_name_until_the_first_answer(open_window, table):
    window = open_window(table)
    click(window.explore.oracle.buttons[1])
    press(window, "Ctrl+K")
    lines = window.explore.findChild(ClassDialog).editor.lines
    lines[0].setText("x")
    QTest.keyClick(lines[0], Qt.Key.Key_Return)
    settle(window)
    project = window.filing.project
    assert project.classes == ("x", "b", "c")
    assert project.session.question().matches(project.dataset)["a"] is None


def test_the_offer_of_an_earlier_project_goes_once_a_new_one_is_begun(open_window, table):
    window = open_window(table)
    for key in ("Ctrl+2", "Return", "1"):
        press(window, key)
    window.close()
    wait_until((window := open_window(table)).offer.isVisible)
    for key in ("Ctrl+2", "Return"):
        press(window, key)
    assert not window.offer.isVisible()
