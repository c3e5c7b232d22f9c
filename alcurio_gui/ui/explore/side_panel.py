"""The card beside the map: the step and its zones, or the items."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QSplitter, QWidget

from alcurio_gui.ui.widgets.basics import Tabs
from alcurio_gui.ui.widgets.layouts import column, row

_TABS = {
    "Step": "What the sampler is doing, and why.",
    "Items": "The pool as a table, to sort, filter, hear and label.",
}
_ITEMS = 1


class SidePanel(QFrame):
    """Each page keeps its own width in the splitter around the card."""

    turned = Signal(bool)  # whether to the items

    def __init__(self, steps: QWidget, items: QWidget) -> None:
        super().__init__()
        self.setObjectName("card")
        self.tabs = Tabs(_TABS)
        self._pages, self._shown = (steps, items), 0
        self._other_sizes = [5_700, 4_300]
        self.setLayout(layout := column(row(self.tabs, None), steps, items, spacing=6))
        layout.setContentsMargins(12, 8, 12, 12)
        items.hide()
        self.tabs.picked.connect(self._turn_to)

    def show_steps(self) -> None:
        self._turn_to(0)

    def show_items(self) -> None:
        self._turn_to(_ITEMS)

    def _turn_to(self, page: int) -> None:
        if page == self._shown:
            return
        splitter = self.parentWidget()
        assert isinstance(splitter, QSplitter)
        sizes, self._other_sizes = self._other_sizes, splitter.sizes()
        self._pages[self._shown].hide()
        self._pages[page].show()
        self._shown = page
        self.tabs.select(page)
        splitter.setSizes(sizes)
        self.turned.emit(page == _ITEMS)
