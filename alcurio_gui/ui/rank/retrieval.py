"""The items in ranked order, from both ends, to be heard with one click."""

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QStackedWidget

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import typeset
from alcurio_gui.studies.rank_methods import Findings
from alcurio_gui.ui.plots import drawing
from alcurio_gui.ui.plots.drawing import CENTRE, RIGHT, text_width, write
from alcurio_gui.ui.plots.sketch import NOTHING, Rows
from alcurio_gui.ui.sound import Player
from alcurio_gui.ui.widgets.basics import described, label
from alcurio_gui.ui.widgets.layouts import holding, row, scrolling

_NUMBER = 48
_HELD_OUT = "Scored by Rank-SVMs that were not trained on the item's fold."
_PLAY = np.array([(-3, -4.5), (-3, 4.5), (4.5, 0)])


class End(Rows):
    """One half of the ranking, from its end inwards. Its parts are the data set's rows."""

    def __init__(self, title: str, dataset: Dataset, about: str) -> None:
        super().__init__(title)
        self._dataset = dataset
        self._scores: Floats = np.zeros(0)
        self._ratings: Floats = np.zeros(0)
        self.playing = NOTHING
        hear = "Click one to hear it." if dataset.audio else "This data has no recordings to play."
        described(self, title, f"{about} {hear}")

    def show_items(self, rows: Ints, scores: Floats, ratings: Floats) -> None:
        self._scores, self._ratings = scores, ratings
        self.show_rows(rows.tolist(), self.selected)

    def draw_heading(self, painter: QPainter, box: QRectF) -> None:
        self._write(painter, box, self.accessibleName(), "score", "rating", self.theme.muted)

    def draw_row(self, painter: QPainter, box: QRectF, row: int) -> None:
        item, theme = self.parts[row], self.theme
        if self._dataset.audio:
            at = box.left() + 5, box.center().y()
            if item == self.playing:
                drawing.fill(painter, QRectF(at[0] - 4, at[1] - 4, 8, 8), theme.accent, 1)
            else:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(theme.accent if item == self.hovering else theme.faint))
                painter.drawPolygon(drawing.polygon(_PLAY + at))
            box = box.adjusted(18, 0, 0, 0)
        rating = "" if np.isnan(self._ratings[item]) else typeset(self._ratings[item], ".2f")
        name = str(self._dataset.ids[item])
        while "/" in name.removeprefix("…/") and text_width(name) > box.width() - 2 * _NUMBER:
            name = "…/" + name.removeprefix("…/").partition("/")[2]
        self._write(painter, box, name, typeset(self._scores[row], ".2f"), rating, theme.text)

    def _write(
        self, painter: QPainter, box: QRectF, name: str, score: str, rating: str, ink: str
    ) -> None:
        write(painter, box.adjusted(0, 0, -2 * _NUMBER, 0), name, ink)
        write(painter, box.adjusted(0, 0, -_NUMBER, 0), score, ink, RIGHT)
        write(painter, box, rating, self.theme.muted, RIGHT)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.picked.emit(self.part_at(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return):
            self.picked.emit(self.selected)
        else:
            super().keyPressEvent(event)


class RetrievalView(QStackedWidget):
    """The two ends of a ranking side by side, or a hint while there is none."""

    failed = Signal(Exception)

    def __init__(self, dataset: Dataset, about: str = _HELD_OUT) -> None:
        super().__init__()
        self._audio = dataset.audio
        self._shown: object = None
        self.player = Player(self)
        self.ends = End("Highest", dataset, about), End("Lowest", dataset, about)
        self._areas = [scrolling(end) for end in self.ends]
        self.hint = label(style="muted", wrap=True)
        self.hint.setAlignment(CENTRE)
        self.hint.setMargin(20)
        self.addWidget(self.hint)
        self.addWidget(holding(row(*self._areas)))
        for end in self.ends:
            end.picked.connect(self._pick)
        self.player.ended.connect(self.stop)
        self.player.failed.connect(self._break_off)

    def show_findings(self, findings: Findings, waiting: str = "") -> None:
        retrieval, experiment = findings.retrieval, findings.experiment
        self.hint.setText(findings.problems.get(findings.training.methods[0], waiting))
        self.setCurrentIndex(retrieval is not None)
        if retrieval and experiment and retrieval is not self._shown:
            self._shown = retrieval
            self.show_ranking(retrieval.rows, retrieval.scores, experiment.splits.rating.values)

    def show_ranking(self, rows: Ints, scores: Floats, ratings: Floats) -> None:
        """`rows` and their `scores` are highest first. `ratings` are the whole data set's."""
        half = len(rows) // 2
        for end, part in zip(self.ends, (np.s_[:half], np.s_[: half - 1 : -1]), strict=True):
            end.show_items(rows[part], scores[part], ratings)

    def stop(self) -> None:
        self.player.stop()
        for end in self.ends:
            end.playing = NOTHING
            end.update()

    def _break_off(self, why: str) -> None:
        self.stop()
        self.failed.emit(AlcurioError(why))

    def _pick(self, item: int) -> None:
        """A click on the item that is playing stops it."""
        was_playing = item == self.ends[0].playing
        self.stop()
        for end, area in zip(self.ends, self._areas, strict=True):
            end.selected = item
            if item in end.parts:
                middle = end.row_box(end.parts.index(item)).center().toPoint()
                area.ensureVisible(0, middle.y(), 0, end.row_height)
        if not self._audio or was_playing or item == NOTHING:
            return
        try:
            self.player.play(self._audio.clip(item))
        except AlcurioError as error:
            self.failed.emit(error)
        else:
            for end in self.ends:
                end.playing = item
