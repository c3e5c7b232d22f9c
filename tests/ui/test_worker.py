import threading

import shiboken6
from PySide6.QtWidgets import QWidget

from alcurio_gui.interrupts import may_stop
from alcurio_gui.ui.worker import Worker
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
