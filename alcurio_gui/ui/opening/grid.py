"""The plain table that the opening dialogs show."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTableWidget

from alcurio_gui.ui.widgets.basics import described


def grid(name: str, tip: str, headings: list[str]) -> QTableWidget:
    table = described(QTableWidget(0, len(headings)), name, tip)
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setHorizontalHeaderLabels(headings)
    table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
    table.setTabKeyNavigation(False)
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(26)
    table.horizontalHeader().setStretchLastSection(True)
    table.horizontalHeader().setHighlightSections(False)
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    return table
