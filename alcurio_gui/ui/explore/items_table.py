"""A listing as a Qt table. Only the cells in sight are ever turned into text."""

import functools
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QPointF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from alcurio_gui.presenters.item_columns import ClassColumn, Column, NumberColumn, TextColumn
from alcurio_gui.presenters.listing import NOT_LISTED, Listing
from alcurio_gui.ui.plots import drawing
from alcurio_gui.ui.plots.markers import marker
from alcurio_gui.ui.theme import Theme, Themed, font
from alcurio_gui.ui.widgets.basics import plain_tip
from alcurio_gui.ui.widgets.focus import release

Index = QModelIndex | QPersistentModelIndex

_Role = Qt.ItemDataRole
# Qt asks for every role of every cell, and comparing with an enum's member is slow.
_TEXT, _TIP, _ICON, _ALIGNMENT = (
    role.value
    for role in (
        _Role.DisplayRole,
        _Role.ToolTipRole,
        _Role.DecorationRole,
        _Role.TextAlignmentRole,
    )
)
_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_MEASURED = 40  # items whose cells set a column's width
_WIDEST = 150


class ItemsModel(QAbstractTableModel):
    def __init__(self, table: "ItemsTable") -> None:
        super().__init__(table)
        self.theme = table.theme
        self.listing: Listing | None = None
        self.columns: list[Column] = []
        self._classes = 0

    def show_listing(self, listing: Listing | None, classes: int) -> None:
        """Where the table keeps its shape, the view also keeps its place."""
        columns = list(listing.columns.values()) if listing else []
        rows, keys = len(listing.items) if listing else 0, [each.key for each in columns]
        is_reshaped = (rows, keys) != (self.rowCount(), [each.key for each in self.columns])
        if is_reshaped:
            self.beginResetModel()
        self.listing, self.columns, self._classes = listing, columns, classes
        if is_reshaped:
            self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.listing.items) if self.listing and not (parent and parent.isValid()) else 0

    def columnCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self.columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _FLAGS

    def data(self, index: Index, role: int = _TEXT) -> Any:
        if not self.listing or role not in (_TEXT, _TIP, _ICON, _ALIGNMENT):
            return None
        column, item = self.columns[index.column()], self.listing.items.item(index.row())
        if role == _TEXT:
            return column.text(item)
        if role == _ALIGNMENT:
            return _alignment(column)
        if role == _TIP:
            return plain_tip(column.text(item)) if isinstance(column, TextColumn) else None
        if isinstance(column, ClassColumn) and 0 <= column.codes[item] < self._classes:
            return _icon(column.codes.item(item), self.theme)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _TEXT) -> Any:
        if orientation == Qt.Orientation.Vertical or not self.listing:
            return None
        column, chosen = self.columns[section], self.listing.selection
        arrow = (" ↓" if chosen.descending else " ↑") if chosen.sort == column.key else ""
        tip = plain_tip(f"{column.tip} Click to sort.")
        return {_TEXT: column.title + arrow, _TIP: tip, _ALIGNMENT: _alignment(column)}.get(role)


class ItemsTable(Themed, QTableView):
    picked = Signal(int)  # a pool item
    zone_picked = Signal(int)
    zone_hovered = Signal(int)
    sorted_by = Signal(str, bool)  # a column's key or "", and whether downward
    played = Signal()

    def __init__(self) -> None:
        QTableView.__init__(self)
        self.setAccessibleName("Items")
        self.setModel(model := ItemsModel(self))
        self.items = model
        self._widths: dict[str, int] = {}
        self.setFont(font(drawing.SMALL))
        self.setShowGrid(False)
        self.setCornerWidget(QWidget())
        self.setIconSize(QSize(14, 14))
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setMouseTracking(True)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        rows, columns = self.verticalHeader(), self.horizontalHeader()
        rows.hide()
        rows.setMinimumSectionSize(22)
        rows.setDefaultSectionSize(22)
        columns.setFont(font(drawing.SMALL))
        columns.setHighlightSections(False)  # To do so, Qt would go through every row.
        columns.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        columns.setSectionsClickable(True)
        columns.sectionPressed.disconnect()  # That would select a whole column.
        columns.sectionEntered.disconnect()
        columns.sectionClicked.connect(self._sort)
        columns.sectionResized.connect(self._keep_width)
        self.clicked.connect(self._pick)
        self.doubleClicked.connect(self._pick_zone)
        self.set_theme(self.theme)

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self.items.theme = theme
        # The accent is for what the sampler does.
        picked = f"selection-background-color: {theme.line}; selection-color: {theme.text}"
        self.setStyleSheet(f"QTableView {{ {picked}; outline: none }}")

    def show_listing(self, listing: Listing | None, classes: int) -> None:
        old, place = self.items.listing, self.verticalScrollBar().value()
        if listing is old:
            return
        self.items.show_listing(listing, classes)
        for number, column in enumerate(self.items.columns):
            assert listing
            self.setColumnWidth(number, self._widths.get(column.key) or _width(column, listing))
        self.updateGeometries()
        is_same = old and listing and _asked_for(old) == _asked_for(listing)
        self.verticalScrollBar().setValue(place if is_same else 0)
        self.horizontalHeader().viewport().update()
        self.viewport().update()

    def show_item(self, item: int | None, scroll: bool) -> None:
        """Mark the selected item's row, if it has one."""
        listing, bar = self.items.listing, self.verticalScrollBar()
        row = NOT_LISTED if item is None or not listing else int(listing.rows[item])
        if row != self.currentIndex().row():
            across, down = self.horizontalScrollBar().value(), bar.value()
            self.setCurrentIndex(self.items.index(row, 0))
            self.horizontalScrollBar().setValue(across)
            if not scroll:
                bar.setValue(down)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.items.listing and not self.items.rowCount():
            with QPainter(self.viewport()) as painter:
                hint = "No item passes these filters. Press Esc to drop them."
                drawing.write_hint(painter, self.viewport().rect().toRectF(), hint, self.theme)

    def keyboardSearch(self, search: str) -> None:
        """Qt's own would read every row. Letters and digits are answers and shortcuts here."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, before = event.key(), self.currentIndex()
        if key == Qt.Key.Key_Space:
            self.played.emit()
        elif key == Qt.Key.Key_Escape:
            release(self)
            event.ignore()
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            event.ignore()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._pick(before)
        elif key in (Qt.Key.Key_Home, Qt.Key.Key_End):
            row = 0 if key == Qt.Key.Key_Home else self.items.rowCount() - 1
            self.setCurrentIndex(self.items.index(row, 0))
        elif (
            key == Qt.Key.Key_Down and before.isValid() and not self.selectionModel().hasSelection()
        ):
            self.selectRow(before.row())  # The focus has made the first row current, unseen.
            self._pick(before)
        else:
            super().keyPressEvent(event)
        if self.currentIndex().row() != before.row():
            self._pick(self.currentIndex())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.zone_hovered.emit(self._zone_in(self.rowAt(int(event.position().y()))))

    def leaveEvent(self, event: QEvent) -> None:
        self.zone_hovered.emit(0)

    def _zone_in(self, row: int) -> int:
        listing = self.items.listing
        if not (listing and "zone" in listing.columns and row >= 0):
            return 0
        return int(listing.columns["zone"].text(int(listing.items[row])))

    def _pick(self, index: Index) -> None:
        if self.items.listing and index.isValid():
            self.picked.emit(int(self.items.listing.items[index.row()]))

    def _pick_zone(self, index: Index) -> None:
        if self.items.columns[index.column()].key == "zone":
            self.zone_picked.emit(self._zone_in(index.row()))

    def _sort(self, section: int) -> None:
        """Upward, then downward, then not at all."""
        assert self.items.listing
        key, chosen = self.items.columns[section].key, self.items.listing.selection
        is_again = chosen.sort == key
        self.sorted_by.emit("" if is_again and chosen.descending else key, is_again)

    def _keep_width(self, section: int, old: int, new: int) -> None:
        if self.horizontalHeader().underMouse():
            self._widths[self.items.columns[section].key] = new


def _asked_for(listing: Listing) -> tuple[object, ...]:
    chosen = listing.selection
    return (
        listing.filters,
        chosen.search,
        chosen.group,
        chosen.sort,
        chosen.descending,
        id(chosen.lasso),
    )


def _alignment(column: Column) -> int:
    return (drawing.RIGHT if isinstance(column, NumberColumn) else drawing.LEFT).value


def _width(column: Column, listing: Listing) -> int:
    """From items across the whole pool, so that it stays the same under any filter."""
    if isinstance(column, ClassColumn):
        cells = max(map(drawing.text_width, column.names[:_MEASURED])) + 28
    else:
        sample = range(0, len(listing.rows), len(listing.rows) // _MEASURED + 1)
        cells = max(drawing.text_width(column.text(item)) for item in sample) + 16
    return int(max(min(cells, _WIDEST), drawing.text_width(f"{column.title} ↓") + 14))


@functools.lru_cache(128)
def _icon(label: int, theme: Theme) -> QIcon:
    picture = QPixmap(56, 56)
    picture.fill(QColor(0, 0, 0, 0))
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        marker(painter, QPointF(28, 28), label, theme, 36)
    icon = QIcon(picture)
    icon.addPixmap(picture, QIcon.Mode.Selected)
    return icon
