"""How well a team agrees, and the way into its disagreements."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QPushButton, QWidget

from alcurio_gui.labelling.agreement import HARD_ITEMS, worded
from alcurio_gui.phrases import counted, typeset
from alcurio_gui.presenters.team_page import AgreementLine, TeamReport
from alcurio_gui.ui.plots.drawing import RIGHT, fill, write
from alcurio_gui.ui.plots.sketch import NOTHING, Rows
from alcurio_gui.ui.theme import faded, font
from alcurio_gui.ui.widgets.basics import described, label
from alcurio_gui.ui.widgets.layouts import column, scrolling

_NUMBER = 42  # pixels for a figure


class TeamPanel(QWidget):
    def __init__(self, settle: QPushButton) -> None:
        super().__init__()
        self.alpha, self.about = label(), label(style="muted", wrap=True)
        self.alpha.setFont(font(1.25, bold=True))
        self.figures, self.queue = _Figures(), label(wrap=True)
        parts = self.alpha, self.about, scrolling(self.figures), self.queue, settle
        self.setLayout(column(*parts, spacing=6, margins=4))

    def show_report(self, report: TeamReport) -> None:
        found = report.agreement
        self.alpha.setVisible(found.alpha is not None)
        self.alpha.setText(f"α = {worded(found.overall)}")
        rests = f"Krippendorff's, {found.level}, on {counted(found.items, 'shared item')}."
        self.about.setText(found.summary if found.alpha is None else f"{rests} {HARD_ITEMS}")
        self.figures.show_lines(report.lines)
        left = f"{counted(report.unsettled, 'disagreement')} to settle."
        done = f" {report.settled:,} settled." if report.settled else ""
        self.queue.setText((left if report.unsettled else "Nothing to settle.") + done)


class _Figures(Rows):
    """Each α as a dot in its 95% interval, on a track from 0 to 1."""

    def __init__(self) -> None:
        super().__init__("Agreement")
        described(self, "Agreement", "Krippendorff's α: 0 is chance, and 1 is perfect agreement.")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.lines: tuple[AgreementLine, ...] = ()

    def show_lines(self, lines: tuple[AgreementLine, ...]) -> None:
        self.lines = lines
        self.show_rows(list(range(len(lines))), NOTHING)

    def part_at(self, at: QPointF) -> int:
        return NOTHING

    def draw_heading(self, painter: QPainter, box: QRectF) -> None:
        if self.lines:
            write(painter, box, "items", self.theme.muted, RIGHT)
            write(painter, box.adjusted(0, 0, -_NUMBER, 0), "α", self.theme.muted, RIGHT)

    def draw_row(self, painter: QPainter, box: QRectF, row: int) -> None:
        (name, alpha), theme = self.lines[row], self.theme
        if not alpha:
            write(painter, box, name, theme.muted, bold=True)
            return
        value = "–" if alpha.value is None else typeset(alpha.value, ".2f")
        write(painter, box, f"{alpha.items:,}", theme.muted, RIGHT)
        write(painter, box.adjusted(0, 0, -_NUMBER, 0), value, theme.text, RIGHT)
        width = (box.width() - 2 * _NUMBER) * 0.4
        left, middle = box.right() - 2 * _NUMBER - width, box.center().y()
        write(painter, box.adjusted(0, 0, left - 8 - box.right(), 0), name, theme.text)
        fill(painter, QRectF(left, middle - 1, width, 2), theme.line, 1)
        if alpha.value is not None:
            places = (alpha.value, *(alpha.interval or [alpha.value] * 2))
            at, low, high = (left + width * max(each, 0) for each in places)
            fill(painter, QRectF(low, middle - 3, high - low, 6), faded(theme.accent, 0.3), 3)
            fill(painter, QRectF(at - 4, middle - 4, 8, 8), theme.accent, 4)
