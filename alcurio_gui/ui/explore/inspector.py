"""The right-hand panel: what is happening, why, and the zones in three forms."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QFrame, QLabel, QPushButton, QStackedWidget, QWidget

from alcurio_gui.presenters.explain import meanings
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.ui.explore.stages import STAGES, StageStrip
from alcurio_gui.ui.plots.cuts import CutPlot, FeatureList
from alcurio_gui.ui.plots.sketch import NOTHING
from alcurio_gui.ui.plots.zones import Ranking, ZoneTree
from alcurio_gui.ui.theme import font
from alcurio_gui.ui.widgets.basics import Tabs, allow, label, plain_tip
from alcurio_gui.ui.widgets.layouts import column, holding, row, scrolling

_TABS = {
    "Ranking": "The zones in order of score, or the best items.",
    "Tree": "Each zone under the one that it was cut from.",
    "Cut": "Why the selected zone was cut where it was, or has not been.",
}
CUT_TAB = 2


class Paragraph(QLabel):
    """Wrapped text that changes at every step. Its size is set by its box, not by its text."""

    def __init__(self, style: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setObjectName(style)
        self.setFont(font())
        self.setAlignment(Qt.AlignmentFlag.AlignTop)

    def in_box(self, lines: int) -> QWidget:
        """A box of a fixed height, which scrolls, so that the rest of the panel stays still."""
        box = scrolling(self)
        box.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 4)
        return box

    def sizeHint(self) -> QSize:
        return QSize()  # Qt would wrap the text at many widths to find one.

    def minimumSizeHint(self) -> QSize:
        return QSize()


class Inspector(QFrame):
    looked = Signal(dict)  # changes to the view
    feature_picked = Signal(str)
    zone_hovered = Signal(int)
    inspecting = Signal(bool)

    def __init__(self, next_stage: QPushButton, typical: QPushButton) -> None:
        super().__init__()
        self._frame: Frame | None = None
        self._next = next_stage
        self._hovered_zone = 0
        self.stages = StageStrip()
        self.sentence, self.zone = Paragraph(), Paragraph("muted")
        self.sentence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        account, self._about_zone = self.sentence.in_box(lines=7), self.zone.in_box(lines=3)
        self.tabs = Tabs(_TABS)
        self.ranking, self.tree = Ranking(), ZoneTree()
        self.cut, self.features = CutPlot(), FeatureList()
        self.verdict = label(style="muted", wrap=True)
        self.cut.setMinimumHeight(170)
        cut_page = column(self.verdict, self.cut, scrolling(self.features), spacing=2)
        cut_page.setStretch(1, 3)
        cut_page.setStretch(2, 2)
        self._pages = QStackedWidget()
        self._pages.setMinimumHeight(150)  # On a small screen, the list of features gives way.
        for page in (scrolling(self.ranking), scrolling(self.tree), holding(cut_page)):
            self._pages.addWidget(page)
        zones = self._about_zone, row(self.tabs, None, typical, spacing=0), self._pages
        self.setLayout(column(self.stages, account, next_stage, 2, *zones))

        self.tabs.picked.connect(self.show_tab)
        self.stages.picked.connect(self._pick_stage)
        self.features.picked.connect(self._pick_feature)
        for view in (self.ranking, self.tree):
            view.picked.connect(self._pick)
            view.hovered.connect(self._hover)

    def show_frame(self, frame: Frame) -> None:
        moved = not self._frame or self._frame.view.zone != frame.view.zone
        self._frame = frame
        self.stages.show_frame(frame)
        self._describe_zone()
        self.sentence.setText(account := " ".join(filter(None, [frame.reason, frame.sentence])))
        self.sentence.setToolTip(plain_tip(meanings(account)))
        self._next.setText(f"Next stage: {frame.next_stage}" if frame.next_stage else "Next stage")
        waits = "Your answer comes next." if frame.awaits_person else "The run has ended."
        allow(self._next, "" if frame.next_stage else waits)
        tab = self._pages.currentIndex()
        if tab == CUT_TAB:
            verdict = frame.inspection.verdict if frame.inspection else ""
            self.verdict.setText(verdict)
            self.verdict.setVisible(verdict not in frame.sentence)
            self.features.show_frame(frame)
        view = (self.ranking, self.tree, self.cut)[tab]
        view.show_frame(frame)
        if moved and isinstance(view, Ranking | ZoneTree) and view.selected in view.parts:
            middle = view.row_box(view.parts.index(view.selected)).center().y()
            self._pages.currentWidget().ensureVisible(0, int(middle), 0, 40)  # type: ignore[union-attr]

    @property
    def is_inspecting(self) -> bool:
        return self._pages.currentIndex() == CUT_TAB

    def show_tab(self, tab: int) -> None:
        self.tabs.select(tab)
        self._pages.setCurrentIndex(tab)
        self.inspecting.emit(tab == CUT_TAB)
        if self._frame:
            self.show_frame(self._frame)

    def hover_zone(self, zone: int) -> None:
        self.tree.hover(zone or NOTHING)
        if not self.ranking.lists_items:
            self.ranking.hover(zone or NOTHING)
        self._hovered_zone = zone
        self._describe_zone()

    def _describe_zone(self) -> None:
        """What sets apart the hovered zone, or else the selected one, or else the chosen one."""
        if not (frame := self._frame):
            return
        zones = self._hovered_zone, frame.view.zone, frame.step.zone or 0
        lines = next(filter(None, map(frame.scene.about_zone, zones)), None)
        self.zone.setText("{}: {}. {}.".format(*lines) if lines else "")
        self._about_zone.setVisible(frame.step.partition is not None)

    @property
    def _is_about_items(self) -> bool:
        return self.sender() is self.ranking and self.ranking.lists_items

    def _pick(self, part: int) -> None:
        if self._frame and self._is_about_items:
            self.looked.emit({"item": "" if part == NOTHING else self._frame.scene.task.id(part)})
        else:
            self.looked.emit({"zone": max(part, 0), "item": "", "feature": ""})

    def _hover(self, part: int) -> None:
        if not self._is_about_items:
            self.zone_hovered.emit(max(part, 0))

    def _pick_stage(self, part: int) -> None:
        if self._frame and part != NOTHING:
            stage = STAGES[part]
            self.looked.emit({"labels": self._frame.round[stage], "stage": stage.value})

    def _pick_feature(self, part: int) -> None:
        if shown := self.features.inspection:
            self.feature_picked.emit(shown.features[shown.feature if part == NOTHING else part])
