"""A dialog that finds the speakers in the items' names, and shows what a pattern would give."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QHeaderView, QLineEdit, QTableWidgetItem, QWidget

from alcurio_gui.arrays import Texts
from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import counted, listing
from alcurio_gui.readers.speakers import NO_PATTERN, speakers_in, suggestions
from alcurio_gui.ui.opening.grid import grid
from alcurio_gui.ui.widgets.basics import allow, button, described, label
from alcurio_gui.ui.widgets.layouts import column, row

_MOST_TRIED = 20_000  # names, so that every key is answered at once
_ROWS = 60
_LEAD = (
    "A score is fair only if no voice is on both sides of the split. Write {speaker} where the "
    "names have the speaker, and * for any other text."
)
_TIP = (
    "{speaker}_* finds P2 in P2_T1.wav, {speaker}/* takes the folder's name, and {speaker:2}* "
    f"the first two characters. {NO_PATTERN} takes nothing from the names."
)


class SpeakersDialog(QDialog):
    """Edits a speaker pattern."""

    chosen = Signal(str)

    def __init__(self, parent: QWidget, names: Texts, pattern: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Speakers")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._names = names[:: len(names) // _MOST_TRIED + 1]
        self._is_sample = len(self._names) < len(names)
        self.pattern = described(QLineEdit(), "Speaker pattern", _TIP)
        self.pattern.setPlaceholderText("{speaker}_*")
        likely = suggestions(names)
        self.suggested = [
            button(each, "Try this pattern.", partial(self.pattern.setText, each), "link")
            for each in likely
        ]
        offered = [label("Try", "muted"), *self.suggested] if likely else []
        self.examples = grid("Examples", "What the pattern finds.", ["Name", "Speaker"])
        self.examples.setEditTriggers(self.examples.EditTrigger.NoEditTriggers)
        header = self.examples.horizontalHeader()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.examples.setColumnWidth(1, 160)
        self.summary = label(wrap=True)
        self.ok = button("Use", "Read the speakers by this pattern.", self._accept, "primary")
        self.ok.setDefault(True)
        cancel = button("Cancel", "Leave the speakers as they are.", self.reject)
        top = label(_LEAD, "muted", wrap=True), self.pattern, row(*offered, None, spacing=14)
        footer = row(None, cancel, self.ok)
        self.setLayout(column(*top, self.examples, self.summary, footer, margins=16))
        self.resize(600, 500)
        self.pattern.setText(pattern or next(iter(likely), ""))
        self.pattern.textChanged.connect(self._show)
        self._show(self.pattern.text())

    def _show(self, pattern: str) -> None:
        found: list[str | None] = [None] * len(self._names)
        summary, problem = "", ""
        if pattern.strip().lower() == NO_PATTERN:
            summary = "Nothing is taken from the names."
        elif not pattern.strip():
            summary = "With no pattern, only names that say so give speakers, such as spk07."
        else:
            try:
                found = speakers_in(self._names, pattern).to_list()
                problem = "" if any(found) else "This pattern fits no name."
                summary = self._summary(found)
            except AlcurioError as error:
                problem = str(error)
        self.summary.setText(problem or summary)
        allow(self.ok, problem)
        shown = range(0, len(found), len(found) // _ROWS + 1)
        self.examples.setRowCount(len(shown))
        for number, item in enumerate(shown):
            self.examples.setItem(number, 0, QTableWidgetItem(self._names[item]))
            self.examples.setItem(number, 1, QTableWidgetItem(found[item] or "–"))

    def _summary(self, found: list[str | None]) -> str:
        people = sorted(set(filter(None, found)))
        among = f"a sample of {len(found):,} items" if self._is_sample else f"{len(found):,} items"
        text = f"{counted(len(people), 'speaker')} in {among}: {listing(people, 6)}."
        missed = found.count(None)
        return f"{text} It does not fit {counted(missed, 'name')}." if missed else text

    def _accept(self) -> None:
        self.chosen.emit(self.pattern.text().strip())
        self.accept()
