import threading

import shiboken6
from PySide6.QtWidgets import QWidget

from alcurio_gui.interrupts import may_stop
from alcurio_gui.ui.worker import Worker, nothing
from tests.ui.driver import wait_until


def work_for_ever():
    while True:
        may_stop()


def test_every_command_runs_in_order_and_the_last_result_reflects_them_all():
    done, results = [], []
    worker = Worker(done.copy, parent := QWidget())
    worker.delivered.connect(results.append)
    for number in range(200):
        worker.send(done.append, number)
    wait_until(lambda: worker.is_idle)
    assert results[-1] == list(range(200))
    shiboken6.delete(parent)


def test_a_busy_thread_ends_with_its_widget():
    before = threading.active_count()
    Worker(work_for_ever, parent := QWidget()).wake()
    assert threading.active_count() == before + 1
    shiboken6.delete(parent)
    assert threading.active_count() == before


def test_long_work_is_drafted_and_then_goes_on_where_it_was():
    starts, drafts, results, done = [], [], [], [0]

    def count_until_drafted():
        starts.append(True)
        while not drafts:
            done[0] += 1
            may_stop()
        return done[0]

    worker = Worker(count_until_drafted, parent := QWidget(), draft=lambda: done[0] or None)
    worker.drafted.connect(drafts.append)
    worker.delivered.connect(results.append)
    worker.send(nothing)
    wait_until(lambda: worker.is_idle)
    assert 0 < drafts[0] <= results[0]
    assert len(starts) == 1
    shiboken6.delete(parent)


def test_a_draft_that_would_take_long_itself_is_given_up():
    tries, drafts = [], []

    def slow_draft():
        tries.append(True)
        work_for_ever()

    worker = Worker(work_for_ever, parent := QWidget(), slow_draft)
    worker.drafted.connect(drafts.append)
    worker.wake()
    wait_until(lambda: len(tries) > 1)
    assert not drafts
    shiboken6.delete(parent)
