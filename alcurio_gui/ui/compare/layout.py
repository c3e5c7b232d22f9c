"""What both of Compare's pages are made of."""

from PySide6.QtWidgets import QBoxLayout, QWidget

from alcurio_gui.ui.widgets.basics import column, holding, row, scrolling
from alcurio_gui.ui.widgets.run_bar import RunBar
from alcurio_gui.ui.workspace import SIDEBAR_WIDTH


def lay_out(page: QWidget, panel: QBoxLayout, results: QBoxLayout, bar: RunBar) -> None:
    panel.setContentsMargins(2, 0, 10, 0)
    results.setContentsMargins(10, 10, 10, 10)
    sidebar = scrolling(holding(panel))
    sidebar.setFixedWidth(SIDEBAR_WIDTH)
    page.setLayout(column(row(sidebar, holding(results, "card"), spacing=4), bar, spacing=4))
