"""The import dialog: a table's columns with their guessed roles, joins, and merged classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QAbstractItemView,
    QDialog,
    QMenu,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import listing
from alcurio_gui.readers.cells import texts
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.folders import recordings_in
from alcurio_gui.readers.names import Role
from alcurio_gui.readers.preview import Preview, preview
from alcurio_gui.readers.sheets import open_sheet
from alcurio_gui.readers.source import Source
from alcurio_gui.speech.sets import FEATURE_SETS
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.opening.grid import grid
from alcurio_gui.ui.opening.speakers_dialog import SpeakersDialog
from alcurio_gui.ui.widgets.basics import allow, button, label, literal
from alcurio_gui.ui.widgets.controls import Form
from alcurio_gui.ui.widgets.layouts import column, holding, row, scrolling
from alcurio_gui.ui.worker import Worker, nothing

_FOR_TABLES = ("decimal", "encoding", "sheet", "scale", "minus_one", "test_set")
_FOR_AUDIO = (
    "set",
    "channel",
    "unit",
    "subfolders",
    "corpus",
    "audio_folder",
    "annotations",
    "tier",
    "turns",
    "times",
)
_MOST_CLASSES = 200


class ImportDialog(QDialog):
    """Edits a `Source`."""

    chosen = Signal(Source)

    def __init__(
        self, parent: QWidget, source: Source, classes: Sequence[str], problem: str
    ) -> None:
        """`classes` are those known already, and `problem` is why the last reading failed."""
        super().__init__(parent)
        self.setWindowTitle(f"Import {source.path.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.source, self._known_classes = source, classes
        self._is_feature: dict[str, bool] = {}  # as each column was first seen
        self.summary, self.notice = label(wrap=True), label(style="muted", wrap=True)
        self.problem = label(problem, "alarm", wrap=True)
        self.columns = grid(
            "Columns",
            "Click a role, or press Space, to change it for all the selected columns.",
            ["Column", "Role", "Table", "Because", "First rows"],
        )
        self.columns.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.columns.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.classes = grid(
            "Classes", "Give several classes one new name to merge them.", ["Class", "Becomes"]
        )
        self.classes.setEditTriggers(QAbstractItemView.EditTrigger.AllEditTriggers)
        self.classes.setMinimumHeight(160)
        self.roles = QMenu(self)
        for role in Role:
            self.roles.addAction(role.value)
        self.options = Form(Source.declared()[name] for name in (*_FOR_TABLES, *_FOR_AUDIO))
        self.options.controls["scale"].editor.setProperty("placeholderText", "arousal=1:7")
        self.options.controls["tier"].editor.setProperty("placeholderText", "mood=label")
        self.join = button(
            "Join a table…",
            "Add labels, ratings or turns from a table or an annotation file.",
            self._join,
        )
        self.unjoin = button("Remove joins", "Use no further tables.", self._unjoin, "quiet")
        self.speakers = button(
            "Speakers…", "Find the speakers in the items' names.", self._speakers
        )
        self._names = np.empty(0, dtype=object)  # the files or ids, for a speaker pattern
        self._naming: str | None = None  # the column that they came from
        self.ok = button("Open", "Read the data with these choices.", self._accept, "primary")
        self.ok.setDefault(True)
        side = column(label("Merge classes", "muted"), self.classes, 4, self.options, self.notice)
        side.setContentsMargins(0, 0, 10, 0)
        panel = scrolling(holding(side))
        panel.setFixedWidth(290)
        cancel = button("Cancel", "Keep the data that is open.", self.reject)
        footer = row(self.speakers, self.join, self.unjoin, None, cancel, self.ok)
        self.setLayout(
            column(
                self.summary, row(self.columns, panel, spacing=14), self.problem, footer, margins=14
            )
        )
        self.resize(1200, 600)

        self.worker = Worker(self._preview, self)
        self.worker.delivered.connect(self._show)
        self.worker.failed.connect(self._fail)
        self.finished.connect(self._finish)
        self.columns.clicked.connect(self._click)
        keys = QShortcut(self.columns)
        keys.setContext(Qt.ShortcutContext.WidgetShortcut)
        keys.setKeys([QKeySequence(key) for key in ("Space", "Return", "Enter", "F2", "Menu")])
        keys.activated.connect(self._offer_roles)
        self.roles.triggered.connect(self._set_role)
        self.options.changed.connect(self._change)
        self._use(source)

    def _use(self, source: Source) -> None:
        self.source = source
        self.summary.setText("Reading…")
        self.options.show_values(source.settings())
        self.notice.setText(FEATURE_SETS[source.set].notice)
        self.unjoin.setVisible(bool(source.joined))
        pattern = source.speakers
        self.speakers.setText(literal(f"Speakers: {pattern}" if pattern else "Speakers…"))
        allow(self.speakers, "" if len(self._names) else "The names have not been read.")
        self.worker.send(nothing)

    def _change(self, values: dict[str, Any]) -> None:
        self.problem.clear()
        self._use(self.source.but(**{"merge": self._merges(), **values}))

    def _preview(self) -> list[Preview]:
        source = self.source
        tables = preview(source, rows=5)
        naming = _naming_column(tables[0]) if tables and not source.path.is_dir() else ""
        if naming != self._naming:
            self._names, self._naming = np.array(_names(source, naming), dtype=object), naming
        return tables

    def _show(self, tables: list[Preview]) -> None:
        self._show_columns(tables)
        allow(self.speakers, "" if len(self._names) else "This table has no file or id column.")
        shown = [each for table in tables for each in table.columns]
        features = sum(each.role is Role.FEATURE for each in shown)
        for name in _FOR_AUDIO:
            self.options.controls[name].setVisible(not features)
        sizes = listing(f"{table.name}: {table.rows:,} rows" for table in tables)
        notes = " ".join(note for table in tables for note in table.notes)
        self.summary.setText(
            f"{sizes}, {features:,} features. {notes}"
            if tables
            else "A folder. The features of its recordings are measured when it opens."
        )

        self._show_classes([*(c for each in shown for c in each.classes), *self._known_classes])

    def _show_columns(self, tables: list[Preview]) -> None:
        shown = [(table.name, each) for table in tables for each in table.columns]
        # Features come last, because there may be thousands. Rows keep their places meanwhile.
        for _, each in shown:
            self._is_feature.setdefault(each.header, each.role is Role.FEATURE)
        shown.sort(key=lambda named: self._is_feature[named[1].header])
        colours = self.palette()
        inks = colours.text(), colours.link(), *[colours.placeholderText()] * 3
        self.columns.setRowCount(len(shown))
        for number, (table, each) in enumerate(shown):
            cells = each.header, f"{each.role}  ▾", table, each.why, ", ".join(each.cells)
            for place, (text, ink) in enumerate(zip(cells, inks, strict=True)):
                self.columns.setItem(number, place, cell := QTableWidgetItem(text))
                cell.setForeground(ink)
        self.columns.setColumnHidden(2, len(tables) < 2)
        for place, width in enumerate((220, 100, 110)):
            self.columns.setColumnWidth(place, width)
        self.columns.resizeColumnToContents(3)

    def _show_classes(self, names: list[str]) -> None:
        becomes = {
            old.strip(): new
            for rule in self.source.merge
            for new, _, olds in [rule.partition("=")]
            for old in (olds, *olds.split(","))
        }
        classes = list(dict.fromkeys(names))[:_MOST_CLASSES]
        self.classes.setRowCount(len(classes))
        for number, name in enumerate(classes):
            self.classes.setItem(number, 0, fixed := QTableWidgetItem(name))
            fixed.setFlags(Qt.ItemFlag.ItemIsEnabled)
            self.classes.setItem(
                number, 1, QTableWidgetItem(becomes.get(name, becomes.get("*", name)))
            )

    def _merges(self) -> tuple[str, ...]:
        if not self.classes.rowCount():
            return self.source.merge
        rows = ([_text(self.classes, n, k) for k in (0, 1)] for n in range(self.classes.rowCount()))
        return tuple(f"{new.strip()}={old}" for old, new in rows if new.strip() not in ("", old))

    def _fail(self, error: Exception) -> None:
        self.summary.clear()
        if isinstance(error, NeedsChoice):
            self.problem.setText(error.question)
            if source := dialogs.settle(self, error, self.source):
                self.problem.clear()
                self._use(source)
        elif isinstance(error, AlcurioError):
            self.problem.setText(str(error))
        else:
            raise error

    def _click(self, index: QModelIndex) -> None:
        if index.column() == 1:
            self._offer_roles()

    def _offer_roles(self) -> None:
        corner = self.columns.visualRect(
            self.columns.currentIndex().siblingAtColumn(1)
        ).bottomLeft()
        self.roles.popup(self.columns.viewport().mapToGlobal(corner))

    def _set_role(self, action: QAction) -> None:
        names = [
            _text(self.columns, i.row(), 0) for i in self.columns.selectionModel().selectedRows()
        ]
        kept = [rule for rule in self.source.role if rule.rpartition("=")[0] not in names]
        self._change({"role": (*kept, *(f"{name}={action.text()}" for name in names))})

    def _join(self) -> None:
        if path := dialogs.ask_for_table(self, "Join a table"):
            self._change({"join": (*self.source.join, str(path))})

    def _speakers(self) -> None:
        dialog = SpeakersDialog(self, self._names, self.source.speakers)
        dialog.chosen.connect(self._set_speakers)
        dialog.open()

    def _set_speakers(self, pattern: str) -> None:
        self._change({"speakers": pattern})

    def _unjoin(self) -> None:
        self._change({"join": ()})

    def _accept(self) -> None:
        self.ok.setFocus()  # Ends any editing of a class's name.
        self.chosen.emit(self.source.but(merge=self._merges()))
        self.accept()

    def _finish(self) -> None:
        self.worker.close()


def _naming_column(table: Preview) -> str:
    roles = {each.role: each.header for each in table.columns}
    return roles.get(Role.FILE) or roles.get(Role.ID, "")


def _names(source: Source, column: str) -> list[str]:
    if source.path.is_dir():
        return recordings_in(source.path)
    if not column:
        return []
    cells = texts(open_sheet(source.path, source)[0].frame[column]).drop_nulls()
    return cells.str.replace_all("\\", "/", literal=True).to_list()


def _text(table: QTableWidget, row: int, column: int) -> str:
    cell = table.item(row, column)
    return cell.text() if cell else ""
