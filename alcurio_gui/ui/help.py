"""The manual and the sheet of shortcuts."""

import re
from collections.abc import Iterator
from itertools import groupby

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImageReader, QKeySequence, QTextBlock, QTextCursor, QTextDocument
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from alcurio_gui.paths import RESOURCES
from alcurio_gui.ui.actions import ACTIONS
from alcurio_gui.ui.classroom.window import KEYS
from alcurio_gui.ui.plots import key_pointer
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
_ANSWER_KEYS = {
    "1 to 9": "Give that class. Of a pair, 1 is A, 2 is about the same, and 3 is B.",
    "0 to 9, P": "On a scale, give that rating. P is 10.",
    "Q, W, E": "On a scale, give −1, −2 or −3.",
    "?": "Unsure, where 0 is a rating.",
    "Left, Right": "Of a pair, hear A alone or B alone.",
}
_LIST_KEYS = {
    "Up, Down": "Pick the row above or below",
    "Space, Enter": "Hear a ranked item, or change a column's role",
    "Delete": "Remove a run or a strategy",
}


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
        self.page.show_page(list(self._pages.values())[number])

    def _follow(self, link: QUrl) -> None:
        if link.path() in self._pages:
            self.contents.setCurrentRow(list(self._pages).index(link.path()))
        self.page.scroll_to(link.fragment())


def anchor(heading: str) -> str:
    """What a link calls a heading, by GitHub's rule: "Why this cut?" is why-this-cut."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def shortcuts() -> str:
    """Every key, as Markdown."""
    native = QKeySequence.SequenceFormat.NativeText
    groups = {
        menu: {
            QKeySequence(a.key).toString(native): f"{a.title.rstrip('…')}. {a.tip}"
            for a in actions
            if a.key
        }
        for menu, actions in groupby(ACTIONS.values(), lambda action: action.menu)
    }
    groups["Answer"] = _ANSWER_KEYS | groups["Answer"]
    groups["In a lesson or a presentation"] = KEYS
    groups["In a plot that Tab has reached"] = key_pointer.KEYS
    groups["In a list that Tab has reached"] = _LIST_KEYS
    groups["While painting"] = {"1 to 4": "Choose the class", "Ctrl+Z": "Take back a stroke"}
    lines = ["# Shortcuts"]
    for heading, keys in groups.items():
        lines += ["", f"## {heading}", "", "| Key | Does |", "|---|---|"]
        lines += (f"| **{key}** | {does} |" for key, does in keys.items())
    return "\n".join(lines)
