"""A question's guidelines and example clips: on show beside the card, and in their editor."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QDialog,
    QFrame,
    QGridLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QSizePolicy,
    QWidget,
)

from alcurio_gui.labelling.guidelines import Guidelines
from alcurio_gui.presenters.label_page import Page
from alcurio_gui.ui.widgets.basics import allow, button, described, label
from alcurio_gui.ui.widgets.focus import order_tabs
from alcurio_gui.ui.widgets.layouts import column, empty, holding, row, scrolling

_HEIGHT = 140
_SHORT = 3  # letters in a caption, such as a rating, of which four fit in a row


class GuidelinesCard(QFrame):
    """It shows for all of a listen's questions or for none, so that nothing jumps between them."""

    example_picked = Signal(str)  # an item's id

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.text = label(wrap=True)
        self.buttons: list[QPushButton] = []
        self._examples: Mapping[str, str] = {}
        self._grid = QGridLayout()
        self._grid.setSpacing(4)
        content = holding(column(self.text, self._grid, None))
        self.setLayout(column(scrolling(content), margins=12))
        self.setFixedHeight(_HEIGHT)
        self.hide()

    def show_page(self, page: Page) -> None:
        text, examples = page.guidelines
        self.setVisible(page.is_guided)
        self.text.setText(text or f"{page.question.name} has no guidelines.")
        self.text.setVisible(bool(text or not examples))
        if examples != self._examples:
            empty(self._grid)
            self._examples, self.buttons = examples, []
            across = 4 if all(len(caption) <= _SHORT for caption in examples.values()) else 2
            for k, (id, caption) in enumerate(examples.items()):
                tip, play = f"Hear an example: {caption}.", partial(self._pick, id)
                self.buttons.append(made := button(f"▸  {caption}", tip, play))
                made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
                self._grid.addWidget(made, *divmod(k, across))

    def _pick(self, id: str) -> None:
        self.example_picked.emit(id)


class GuidelinesDialog(QDialog):
    chosen = Signal(object)  # the guidelines
    example_picked = Signal(str)  # an item's id

    def __init__(self, parent: QWidget, page: Page) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Guidelines for {page.question.name}")
        card = page.card
        self._on_show = card.items[0] if card and card.sounds else ""
        self._said = card.earlier_words if card else ""
        self.text = QPlainTextEdit(page.guidelines.text, tabChangesFocus=True)
        self.text.setPlaceholderText("What to listen for, and what to leave aside.")
        described(self.text, "Guidelines", "Whoever answers this question sees them.")
        self.captions: dict[str, QLineEdit] = {}
        self._rows = column(spacing=6)
        tip = "Make an example of the clip that is on the card. To pick another, use History."
        self.add = button("+  Add the clip on show", tip, self._add, "link")
        for id, caption in page.guidelines.examples.items():
            self._add_line(id, caption)
        self._mark()
        about = label("Example clips. To remove one, empty its line.", "muted")
        lines = scrolling(holding(column(self._rows, row(self.add, None), None)))
        cancel = button("Cancel", "Leave the guidelines as they are.", self.reject, "quiet")
        done = button("Done", "Keep these guidelines.", self._choose, "primary")
        self.text.setFixedHeight(130)
        self.setLayout(column(self.text, 6, about, lines, row(None, cancel, done), margins=18))
        done.setDefault(True)
        self.resize(440, 460)
        self.finished.connect(self.deleteLater)

    def focusNextPrevChild(self, is_forward: bool, /) -> bool:
        order_tabs(self)
        return super().focusNextPrevChild(is_forward)

    def _add(self) -> None:
        line = self._add_line(self._on_show, self._said or "example")
        line.setFocus(Qt.FocusReason.TabFocusReason)
        line.selectAll()
        self._mark()

    def _add_line(self, id: str, caption: str) -> QLineEdit:
        line = self.captions[id] = QLineEdit(caption, placeholderText="No example")
        described(line, "Example of", "What the clip is an example of, such as an answer.")
        play = button("▸", "Hear this example.", partial(self._pick, id))
        play.setAccessibleName("Hear")
        play.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._rows.addWidget(holding(row(play, line)))
        return line

    def _mark(self) -> None:
        why_not = "It is an example already." if self._on_show in self.captions else ""
        allow(self.add, why_not if self._on_show else "There is no clip on show.")

    def _pick(self, id: str) -> None:
        self.example_picked.emit(id)

    def _choose(self) -> None:
        captions = {id: line.text().strip() for id, line in self.captions.items()}
        examples = {id: caption for id, caption in captions.items() if caption}
        self.chosen.emit(Guidelines(self.text.toPlainText(), examples))
        self.accept()
