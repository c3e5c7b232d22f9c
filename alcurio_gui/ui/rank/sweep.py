"""The sweep of margins and numbers of pairs, as a tinted table."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from alcurio_gui.arrays import Columns
from alcurio_gui.ranking.experiment import Method
from alcurio_gui.ranking.methods import METHODS
from alcurio_gui.studies.rank_methods import Findings
from alcurio_gui.studies.rank_report import sweep_table
from alcurio_gui.ui.plots import drawing
from alcurio_gui.ui.plots.drawing import CENTRE, LINE_HEIGHT, RIGHT, pen, write
from alcurio_gui.ui.plots.sketch import NOTHING, Sketch
from alcurio_gui.ui.rank.shares import marked_if_synthetic
from alcurio_gui.ui.theme import faded
from alcurio_gui.ui.widgets.basics import plain_tip

_TITLES = 96
_TWO_LINES = 32
_CAPTION = (
    "Mean P@K in %, on the development set and (small) on the test folds. "
    "A frame marks each method's best, chosen without the test folds."
)


class SweepTable(Sketch):
    """A cell for each method of the sweep. A part, which can be picked, is a place in `cells`."""

    def __init__(self) -> None:
        super().__init__("Sweep of margins and pairs")
        self.cells: list[Method] = []
        self._findings: Findings | None = None
        self._caption = _CAPTION

    def show_findings(self, findings: Findings, waiting: str = "") -> None:
        self._findings, self.cells = findings, findings.swept
        self.hint = findings.problem or ("" if findings.results else waiting)
        if findings.experiment:
            dataset = findings.experiment.splits.dataset
            results = findings.results.values()
            is_capped = any(each.constraints < (each.method.pairs or 0) for each in results)
            capped = " Rows are alike where a fold has fewer pairs." if is_capped else ""
            # In the window, the plot beside it says so.
            folds = f" Over {findings.experiment.splits.words}." if self.is_exporting else ""
            self._caption = marked_if_synthetic(
                _CAPTION + capped + folds, dataset, self.is_exporting
            )
        self._caption = self._caption if self.figure.caption else ""
        self.parts = [part for part, cell in enumerate(self.cells) if cell.pairs]
        current = findings.training.methods[0]
        self.selected = self.cells.index(current) if current in self.cells else NOTHING
        self.update()

    def box(self, cell: Method) -> QRectF:
        """Where a cell is drawn. The SVM has a row, and the SVR one cell as wide as a row."""
        assert self._findings
        margins, pairs = self._findings.margins, self._findings.pairs
        room = self.height() - LINE_HEIGHT - drawing.caption_height(self._caption, self.width()) - 4
        width, height = (self.width() - _TITLES - 6) / len(margins), room / (len(pairs) + 2)
        row = pairs.index(cell.pairs) if cell.pairs else len(pairs) + (cell.margin is None)
        column, span = (0, len(margins)) if cell.margin is None else (margins.index(cell.margin), 1)
        box = QRectF(_TITLES + column * width, LINE_HEIGHT + row * height, span * width, height)
        return box.adjusted(1.5, 1.5, -1.5, -1.5)

    def draw(self, painter: QPainter, exposed: QRectF) -> None:
        if not (findings := self._findings):
            return
        theme = self.theme
        scores = [findings.results[c].development for c in self.cells if c in findings.results]
        # A span of at least five points, so that a tie does not look like a contest.
        lowest, highest = min(scores, default=0), max(scores, default=1)
        middle, span = (lowest + highest) / 2, max(highest - lowest, 0.05)
        chosen = [result.method for result in findings.winners]
        write(painter, QRectF(0, 0, _TITLES - 8, LINE_HEIGHT), "margin", theme.muted, RIGHT)
        for part, cell in enumerate(self.cells):
            box, result = self.box(cell), findings.results.get(cell)
            self._draw_titles(painter, cell, box)
            level = 0.5 + (result.development - middle) / span if result else 0
            glow = 0.1 if part == self.hovering and cell.margin is not None else 0
            drawing.fill(painter, box, faded(theme.accent, 0.04 + 0.3 * level + glow), 5)
            if cell in chosen:
                painter.setPen(pen(theme.accent, 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(box, 5, 5)
            if not result:
                write(painter, box, "–" if cell in findings.problems else "", theme.muted, CENTRE)
                continue
            shift = 7 if box.height() >= _TWO_LINES else 0
            bold = part == self.selected
            development, test = 100 * result.development, 100 * result.precisions.mean()
            write(
                painter,
                box.translated(0, -shift),
                f"{development:.1f}",
                theme.text,
                CENTRE,
                bold=bold,
            )
            if shift:
                write(painter, box.translated(0, shift), f"{test:.1f}", theme.muted, CENTRE, 0.8)
        drawing.write_caption(painter, QRectF(self.rect()), self._caption, theme)

    def _draw_titles(self, painter: QPainter, cell: Method, box: QRectF) -> None:
        assert self._findings
        if box.left() < _TITLES + 2:
            title = f"{cell.pairs:,} pairs" if cell.pairs else METHODS[cell.name]
            write(
                painter,
                QRectF(0, box.top(), _TITLES - 8, box.height()),
                title,
                self.theme.muted,
                RIGHT,
            )
        if cell.pairs == self._findings.pairs[0]:
            is_current = cell.margin == self._findings.training.margin
            ink = self.theme.text if is_current else self.theme.muted
            above = QRectF(box.left(), 0, box.width(), LINE_HEIGHT)
            write(painter, above, f"{cell.margin:g}", ink, CENTRE, bold=is_current)

    def part_at(self, at: QPointF) -> int:
        inside = (part for part, cell in enumerate(self.cells) if self.box(cell).contains(at))
        return NOTHING if self.hint else next(inside, NOTHING)

    def hover(self, part: int) -> None:
        super().hover(part)
        tip = ""
        if self._findings and part != NOTHING:
            cell = self.cells[part]
            tip = self._findings.problems.get(cell, "")
            if result := self._findings.results.get(cell):
                tip = (
                    f"{METHODS[cell.name]}: {result.development:.1%} in development, "
                    f"{result.precisions.mean():.1%} in testing. "
                ) + (
                    "It uses no margin." if cell.margin is None else "Click to use these settings."
                )
        self.setToolTip(plain_tip(tip))

    def table(self) -> Columns:
        assert self._findings
        return sweep_table(self._findings)
