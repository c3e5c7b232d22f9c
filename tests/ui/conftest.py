import gc
import sys
import threading
from contextlib import suppress

import psutil
import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from alcurio_gui.readers.source import Source
from alcurio_gui.studies.presets import opening
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.app import Application, application, share_threads
from alcurio_gui.ui.window import Window
from tests.problems import blobs_csv
from tests.ui.driver import settle, wait_until

SMALL_TOY = "toy:pool=500,test=500"


def workers():
    """The child processes, apart from the resource trackers that live as long as Python does."""
    found = set()
    for child in psutil.Process().children(recursive=True):
        try:
            if "resource_tracker" not in " ".join(child.cmdline()):
                found.add(child.pid)
        except psutil.Error:
            pass
    return found


@pytest.fixture(scope="session")
def qapp_cls():
    return Application


@pytest.fixture(scope="session")
def app(qapp):
    return application()


@pytest.fixture(autouse=True)
def nothing_leaks(app):
    threads, processes, interval = set(threading.enumerate()), workers(), sys.getswitchinterval()
    collector = share_threads()
    yield
    collector.timer.stop()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    gc.unfreeze()
    gc.enable()
    sys.setswitchinterval(interval)

    def left_over():
        return (set(threading.enumerate()) - threads) | (workers() - processes)

    with suppress(AssertionError):
        wait_until(lambda: not left_over(), 10)
    assert not left_over()
    assert not [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]


@pytest.fixture
def open_window(nothing_leaks):
    windows = []

    def opened(data=SMALL_TOY, bookmark=None):
        windows.append(window := Window(bookmark or opening(Source(str(data)))))
        window.resize(1280, 720)
        window.show()
        window.activateWindow()
        wait_until(window.isActiveWindow)
        settle(window)
        return window

    yield opened
    for window in windows:
        wait_until(lambda filing=window.filing: not (filing and filing.unfinished))
        window.close()
        window.deleteLater()


@pytest.fixture
def window(open_window):
    return open_window()


@pytest.fixture
def table(tmp_path):
    return blobs_csv(tmp_path / "blobs.csv", items=450, features=5, classes=3)


@pytest.fixture
def answer_file_dialogs(monkeypatch):
    """Stands in for the system's file dialogs, which tests cannot work."""

    def answer(path):
        for name in ("ask_to_save", "ask_to_open", "ask_folder"):
            monkeypatch.setattr(dialogs, name, lambda *_: path)
        return path

    return answer
