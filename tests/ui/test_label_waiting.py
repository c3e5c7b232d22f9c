"""What Label shows and allows while work goes on in the background."""

import threading

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from alcurio_gui.data import space
from alcurio_gui.interrupts import may_stop
from alcurio_gui.labelling.class_learner import ClassLearner
from tests.problems import blobs_csv
from tests.ui.driver import press, settle, wait_until


@pytest.fixture
def preparing(open_window, table, monkeypatch):
    """Label just after Start, while it is held up in preparing the features."""
    make, attempts, may_go_on = space.Representation, [], threading.Event()

    def held_up(*arguments):
        attempts.append(arguments)
        may_go_on.wait(60)
        may_stop()
        return make(*arguments)

    window = open_window(table)
    monkeypatch.setattr(space, "Representation", held_up)
    window.show_label()
    wait_until(lambda: attempts)
    window.workspace.start.start.click()
    return window, attempts, may_go_on


def test_start_does_not_throw_away_the_preparation_under_way(preparing):
    window, attempts, may_go_on = preparing
    may_go_on.set()
    settle(window)
    assert window.workspace.page.card.is_query
    assert len(attempts) == 1


def test_the_wait_for_the_first_item_can_be_cancelled(preparing):
    window, attempts, may_go_on = preparing
    label = window.workspace
    wait_until(label.progress.isVisible)
    label.progress.cancel.click()
    may_go_on.set()
    settle(window)
    assert label.page.is_paused
    press(window, "Esc")
    assert label.page.card.is_query
    assert len(attempts) == 2


def test_a_slow_report_says_that_it_is_being_updated(open_window, table, monkeypatch):
    window = open_window(table)
    for key in ("Ctrl+2", "Return"):
        press(window, key)
    label, progress, may_go_on = window.workspace, ClassLearner.progress, threading.Event()
    assert not label.reports.updating.isVisible()
    monkeypatch.setattr(ClassLearner, "progress", lambda me: may_go_on.wait(60) and progress(me))
    QTest.keyClick(label, "1")
    wait_until(label.reports.updating.isVisible)
    may_go_on.set()
    settle(window)
    assert len(label.page.report.history) == 1
    assert not label.reports.updating.isVisible()


def test_the_curve_is_whole_on_a_page_too_short_for_all_the_classes(open_window, tmp_path):
    window = open_window(blobs_csv(tmp_path / "blobs.csv", items=200, features=3, classes=8))
    window.resize(1280, 520)
    for key in ("Ctrl+2", "Return", "1", "2"):
        press(window, key)
    page = window.workspace.panels["classes"].progress
    QApplication.processEvents()
    assert page.curves.viewport().visibleRegion().boundingRect() == page.curves.rect()
    assert page.curves.geometry().bottom() < page.qualities.y()
    assert page.visibleRegion().boundingRect().height() < page.height()
