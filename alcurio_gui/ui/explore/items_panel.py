"""The Items page: a search, the filters in force, the table, what to do with it, and the matrix."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from alcurio_gui.labelling.bulk import why_too_many
from alcurio_gui.phrases import counted
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.items import NEIGHBOURS
from alcurio_gui.presenters.listing import Listing
from alcurio_gui.ui.explore.items_table import ItemsTable
from alcurio_gui.ui.explore.reasons import why_not
from alcurio_gui.ui.plots.confusion import ConfusionMatrix
from alcurio_gui.ui.plots.drawing import shortened
from alcurio_gui.ui.plots.sketch import NOTHING
from alcurio_gui.ui.widgets.basics import (
    Picker,
    allow,
    button,
    described,
    label,
    literal,
    menu_button,
)
from alcurio_gui.ui.widgets.focus import release
from alcurio_gui.ui.widgets.layouts import column, row

_GROUPS = {"all": "All", "labelled": "Labelled", "unlabelled": "Unlabelled", "wrong": "Wrong"}
_FILTERS = "zone", "lasso", "like", "cell"


class SearchBox(QLineEdit):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            release(self)
        super().keyPressEvent(event)


class ItemsPanel(QWidget):
    selected = Signal(dict)  # changes to the selection
    looked = Signal(dict)  # changes to the view
    labelled = Signal(str)  # a class for every listed item

    def __init__(self) -> None:
        super().__init__()
        tip = "List the items that have all these words in an id, label, speaker or transcript."
        self.search = described(SearchBox(placeholderText="Search"), "Search the items", tip)
        self.search.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.group = Picker("Which items", "List all items, or only some.", width=8)
        self.count = label(style="muted")
        self.chips = {
            key: button(key, "Drop this filter.", partial(self._drop, key), "link")
            for key in _FILTERS
        }
        self.table, self.matrix = ItemsTable(), ConfusionMatrix()
        self.note = label(style="muted", wrap=True)
        self.play = button("Play", "Play the listed items in turn (Space, in the table).")
        self.lasso = button("Lasso", "Draw a loop on the map to list its items (Shift+drag).")
        self.lasso.setCheckable(True)
        self.like = button("More like this", f"List the {NEIGHBOURS} nearest to the selected item.")
        self.label_all, self.classes = menu_button("Label all", "Give the listed items one class.")
        self.count.setFixedHeight(self.count.fontMetrics().lineSpacing() + 4)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        filters = row(self.count, *self.chips.values(), None)
        tools = row(self.play, self.lasso, self.like, None, self.label_all, spacing=4)
        parts = row(self.search, self.group, spacing=4), filters, self.table, tools
        self.setLayout(column(*parts, self.matrix, self.note, spacing=5))
        self._classes: tuple[str, ...] = ()
        for each in (*self.chips.values(), self.matrix):
            each.hide()
            each.setMinimumWidth(30)  # Many filters must not widen the window.

        self.search.textEdited.connect(self._search)
        self.group.picked.connect(self._pick_group)
        self.table.sorted_by.connect(self._sort)
        self.table.zone_picked.connect(self._pick_zone)
        self.matrix.picked.connect(self._pick_cell)

    def show_frame(self, frame: Frame, settled: bool, is_newly_selected: bool) -> None:
        """Until a frame is `settled`, the user may be ahead of it."""
        self.table.show_listing(listing := frame.listing, len(frame.scene.task.classes))
        self.matrix.setVisible(bool(listing and listing.confusion))
        for key, chip in self.chips.items():
            words = listing.filters.get(key, "") if listing else ""
            chip.setVisible(bool(words))
            chip.setText(literal(f"{shortened(words, 130)} ✕"))
            chip.setAccessibleName(f"Drop the filter {words}")
        if not listing:
            self.search.clear()
            return
        if listing.confusion:
            self.matrix.show_confusion(listing.confusion)
        self.note.setText(listing.no_confusion)
        self.note.setVisible(bool(listing.no_confusion))
        listed, pool = len(listing.items), counted(len(listing.rows), "item")
        self.count.setText(pool if listed == len(listing.rows) else f"{listed:,} of {pool}")
        self._offer_tools(frame, listing)
        if settled:
            chosen = listing.selection
            self.table.show_item(frame.item, is_newly_selected)
            self.group.offer(_GROUPS, chosen.group, {"wrong": listing.why_not_wrong})
            if self.search.text() != chosen.search:
                self.search.setText(chosen.search)

    def _offer_tools(self, frame: Frame, listing: Listing) -> None:
        empty = "" if len(listing.items) else "No item is listed."
        allow(self.play, why_not("play_listed", frame) or empty)
        allow(self.like, why_not("more_like_this", frame))
        too_many = why_too_many(len(listing.items))
        allow(self.label_all, why_not("label_listed", frame) or empty or too_many)
        if (classes := frame.scene.task.classes) != self._classes:
            self._classes = classes
            self.classes.clear()
            for name in classes:
                self.classes.addAction(literal(name), partial(self.labelled.emit, name))

    def _search(self, text: str) -> None:
        self.selected.emit({"search": text})

    def _pick_group(self, group: str) -> None:
        self.selected.emit({"group": group})

    def _sort(self, key: str, descending: bool) -> None:
        self.selected.emit({"sort": key, "descending": descending})

    def _pick_zone(self, zone: int) -> None:
        self.looked.emit({"zone": zone, "feature": ""})

    def _pick_cell(self, part: int) -> None:
        assert self.matrix.confusion
        names = self.matrix.confusion.classes
        cell = None if part == NOTHING else tuple(names[k] for k in divmod(part, len(names)))
        self.selected.emit({"cell": cell})

    def _drop(self, key: str) -> None:
        if key == "zone":
            self._pick_zone(0)
        else:
            self.selected.emit({key: None})
