"""Where the keyboard's focus goes."""

from collections.abc import Iterator
from functools import cmp_to_key
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget


def release(widget: QWidget) -> None:
    """Hand the keys back to the workspace around a control.

    With no focus at all, Qt would give it to the window's first button when a dialog closes.
    """
    if widget.hasFocus():
        widget.clearFocus()
        around = widget.parentWidget()
        while around and not around.focusPolicy() & Qt.FocusPolicy.ClickFocus:
            around = around.parentWidget()
        if around:
            around.setFocus()


def order_tabs(window: QWidget) -> None:
    """Have the Tab key go in reading order, and not in that in which controls were made."""
    stops = (w for w in _in_reading_order(window) if w.focusPolicy() and not w.focusProxy())
    for pair in pairwise(stops):
        QWidget.setTabOrder(*pair)


def _in_reading_order(parent: QWidget) -> Iterator[QWidget]:
    # By where they lie. PySide's wrappers of a layout's items outlive them, and then crash it.
    children = parent.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    shown = (child for child in children if child.isVisible() and not child.isWindow())
    yield parent
    for child in sorted(shown, key=cmp_to_key(_follows)):
        yield from _in_reading_order(child)


def _follows(a: QWidget, b: QWidget) -> int:
    is_beside = a.y() < b.y() + b.height() and b.y() < a.y() + a.height()
    return a.x() - b.x() if is_beside else a.y() - b.y()
