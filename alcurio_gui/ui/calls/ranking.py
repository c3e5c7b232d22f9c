"""The recordings, ranked by one class."""

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QPainter

from alcurio_gui.presenters.calls import Call, RankedRecording
from alcurio_gui.ui.plots.drawing import RIGHT, SMALL, elided_within, write
from alcurio_gui.ui.plots.sketch import NOTHING, Rows
from alcurio_gui.ui.widgets.basics import described

_NUMBER = 52  # pixels


class Ranking(Rows):
    """Its parts are the places in the ranking."""

    turn_picked = Signal(str)

    def __init__(self) -> None:
        super().__init__("")
        described(
            self,
            "Recordings, ranked",
            "By how many turns were answered as the class, or have a probability of at least 0.5 "
            "for it; then by the highest probability. Pick one to go to its likeliest turn.",
        )
        self.recordings: list[RankedRecording] = []
        self._ranked: object = None
        self.picked.connect(self._go)

    def show_call(self, call: Call, label: int) -> None:
        if self._ranked != (call.opinion, label):
            self._ranked = call.opinion, label
            self.recordings = call.opinion.ranking(label) if call.opinion else []
        self.hint = "" if self.recordings else "Answer some turns of two classes first."
        places = (k for k, each in enumerate(self.recordings) if each.file == call.name)
        self.show_rows(list(range(len(self.recordings))), next(places, NOTHING))

    def draw_heading(self, painter: QPainter, box: QRectF) -> None:
        self._write(painter, box, ("Recording", "Turns", "Top P"), self.theme.muted)

    def draw_row(self, painter: QPainter, box: QRectF, row: int) -> None:
        file, likely, highest, _ = self.recordings[row]
        colour = self.theme.text if likely else self.theme.muted
        self._write(painter, box, (file, f"{likely:,}", f"{highest:.2f}"), colour)

    def _write(self, painter: QPainter, box: QRectF, cells: tuple[str, ...], colour: str) -> None:
        name = box.adjusted(0, 0, -2 * _NUMBER + 8, 0)
        write(painter, name, elided_within(cells[0], name.width(), SMALL), colour)
        write(painter, box.adjusted(0, 0, -_NUMBER, 0), cells[1], colour, RIGHT)
        write(painter, box, cells[2], colour, RIGHT)

    def _go(self, place: int) -> None:
        place = self.selected if place == NOTHING else place  # A second click goes there again.
        if place != NOTHING:
            self.turn_picked.emit(self.recordings[place].id)
