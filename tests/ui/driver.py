"""Works the window as a person does: with keys and clicks."""

import time

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtGui import QImage, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.problems import arguments_of


def pause(milliseconds):
    """Run the event loop. Unlike QTest.qWait, this lets other Python threads work."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the window never got there"
        pause(1)


def settle(window):
    def is_idle():
        parts = window.data, window.filing, window.workspace
        return all(part and part.worker.is_idle for part in parts)

    wait_until(is_idle)


def press(window, keys):
    combination = QKeySequence(keys)[0]
    target = QApplication.focusWidget() or window
    QTest.keyClick(target, combination.key(), combination.keyboardModifiers())
    settle(window)


def click(widget, at=None):
    assert widget.isVisible()
    assert widget.isEnabled()
    target = widget.viewport() if hasattr(widget, "viewport") else widget
    at = at.toPoint() if at else QPoint(min(target.width() // 2, 10), target.height() // 2)
    QTest.mouseClick(target, Qt.MouseButton.LeftButton, pos=at)
    if hasattr(window := widget.window(), "workspace"):
        settle(window)


def pick(picker, key):
    """Open a drop-down list and choose from it."""
    picker.showPopup()
    picker.view().setCurrentIndex(picker.model().index(picker.findData(key), 0))
    QTest.keyClick(picker.view(), Qt.Key.Key_Return)
    assert picker.currentData() == key
    picker.window().activateWindow()  # A window manager would do this.
    wait_until(picker.window().isActiveWindow)
    if hasattr(window := picker.window(), "workspace"):
        settle(window)


def type_in(editor, text):
    editor.setFocus()
    editor.selectAll()
    QTest.keyClicks(editor, text)
    QTest.keyClick(editor, Qt.Key.Key_Return)
    if hasattr(window := editor.window(), "workspace"):
        settle(window)


def copied_command():
    return arguments_of(QApplication.clipboard().text())


def pixels(picture):
    """A widget or an image as an array of shape (height, width, 3)."""
    image = picture if isinstance(picture, QImage) else picture.grab().toImage()
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    rows = np.array(image.constBits()).reshape(image.height(), -1, 4)
    return rows[:, : image.width(), :3].astype(int)


def share_changed(before, after):
    return (np.abs(before - after).max(axis=2) > 12).mean()
