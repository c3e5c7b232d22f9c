"""The window that shows the manual."""

import re
from collections.abc import Iterator

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImageReader, QTextBlock, QTextCursor, QTextDocument
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from alcurio_gui.paths import RESOURCES
from alcurio_gui.ui.shortcuts import shortcuts
from alcurio_gui.ui.widgets.basics import described
from alcurio_gui.ui.widgets.layouts import row

MANUAL = RESOURCES.with_name("docs")
# These pages are listed first, and the others follow in the order of the alphabet.
_FIRST = (
    *("labelling", "teaching", "debugging"),
    *("projects", "calls", "ratings", "teams", "quality", "handouts", "explore", "comparing"),
    *("ranking", "strategies", "figures", "data", "recordings", "annotations", "audio", "speech"),
)
_PICTURE_WIDTH = 720


class Browser(QTextBrowser):
    """One page of the manual, with its pictures."""

    def show_page(self, markdown: str) -> None:
        """Qt sets Markdown with no space between paragraphs, and lets code run off the page."""
        self.setMarkdown(markdown)
        edit = QTextCursor(self.document())
        edit.beginEditBlock()  # Or else the page is laid out again after every paragraph.
        for block in self._blocks():
            cursor, style = QTextCursor(block), block.blockFormat()
            is_dense = cursor.currentTable() or style.nonBreakableLines()
            style.setTopMargin(20 if style.headingLevel() > 1 else 2 if is_dense else 10)
            style.setBottomMargin(2 if is_dense else 8)
            style.setNonBreakableLines(False)
            cursor.setBlockFormat(style)
        edit.endEditBlock()

    def scroll_to(self, fragment: str) -> None:
        """Go to the heading that a link names after its #."""
        for block in self._blocks():
            if block.blockFormat().headingLevel() and anchor(block.text()) == fragment:
                top = self.document().documentLayout().blockBoundingRect(block).top()
                self.verticalScrollBar().setValue(round(top))

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        picture = QImageReader(str(MANUAL / QUrl(name).path())).read()
        return picture.scaledToWidth(_PICTURE_WIDTH, Qt.TransformationMode.SmoothTransformation)

    def _blocks(self) -> Iterator[QTextBlock]:
        return map(self.document().findBlockByNumber, range(self.document().blockCount()))


class Help(QDialog):
    """The list of pages beside the current one. `start` names the first page to show."""

    def __init__(self, parent: QWidget, start: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle("Alcurio's manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        files = sorted(MANUAL.glob("*.md"), key=lambda f: ((*_FIRST, f.stem).index(f.stem), f.stem))
        self._pages = {file.name: file.read_text(encoding="utf-8") for file in files}
        self._pages["shortcuts"] = shortcuts()
        self.contents = described(QListWidget(), "Pages", "The pages of the manual.")
        self.contents.addItems(
            [text.partition("\n")[0].lstrip("# ") for text in self._pages.values()]
        )
        self.contents.setFixedWidth(230)
        self.contents.setWordWrap(True)
        self.contents.setSpacing(3)
        self.page = Browser()
        self.page.setAccessibleName("Page")
        self.page.setOpenLinks(False)
        self.page.document().setDocumentMargin(18)
        self.setLayout(row(self.contents, self.page, margins=12))
        self.resize(1_080, 660)
        self.contents.currentRowChanged.connect(self._turn_to)
        self.page.anchorClicked.connect(self._follow)
        self.contents.setCurrentRow(list(self._pages).index(start) if start else 0)
        self.page.setFocus()

    def _turn_to(self, number: int) -> None:
        if number >= 0:
            self.page.show_page(list(self._pages.values())[number])

    def _follow(self, link: QUrl) -> None:
        if link.path() in self._pages:
            self.contents.setCurrentRow(list(self._pages).index(link.path()))
        elif (file := MANUAL / link.path()).suffix == ".md" and file.is_file():  # the credits
            self.contents.setCurrentRow(-1)
            self.page.show_page(file.read_text(encoding="utf-8"))
        self.page.scroll_to(link.fragment())


def anchor(heading: str) -> str:
    """What a link calls a heading, by GitHub's rule: "Why this cut?" is why-this-cut."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
