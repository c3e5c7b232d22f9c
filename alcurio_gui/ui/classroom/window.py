"""The classroom's window, which a clicker's keys can drive."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent, QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QWidget

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.presenters.controller import Controller
from alcurio_gui.presenters.explain import stage_titles
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.lessons import Lesson, Slide, buy
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.readers.loading import read_source
from alcurio_gui.studies import sweeps
from alcurio_gui.ui.explore.transport import Transport
from alcurio_gui.ui.plots.curves import RunCurves
from alcurio_gui.ui.plots.maps import Maps
from alcurio_gui.ui.sound import Player
from alcurio_gui.ui.theme import TEXT_PX, Theme, apply_theme
from alcurio_gui.ui.widgets.basics import allow, button, label
from alcurio_gui.ui.widgets.controls import Form
from alcurio_gui.ui.widgets.focus import order_tabs
from alcurio_gui.ui.widgets.layouts import column, holding, row
from alcurio_gui.ui.widgets.toast import Toast
from alcurio_gui.ui.worker import Worker

KEYS = {
    "PgDown, Right, Down": "The next step of a lesson; in a presentation, the next stage",
    "PgUp, Left, Up": "The step or stage before",
    "Space, B, full stop": "Play or pause",
    "U": "Unfold the zones, or go back to the projection",
    "Home": "Go back to the first label",
    "F5, F11": "Full screen, or not",
    "Esc": "Leave",
}
_ROOM = 1_000, 540  # The size at which it is drawn as large as the main window.


class Classroom(QWidget):
    """A lesson, or with one slide that has no text, a presentation."""

    left = Signal(Bookmark)

    def __init__(
        self, parent: QWidget, lesson: Lesson, theme: Theme, dataset: Dataset | None = None
    ) -> None:
        """Without `dataset`, it reads the one that the lesson names."""
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle(f"{lesson.title} – Alcurio")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setObjectName("classroom")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.lesson, self.index, self._theme = lesson, 0, theme
        self.frame: Frame | None = None
        self._zoom = 0.0
        first = self.slide.bookmark
        self._controller = Controller(dataset or read_source(first.setup.source), first)
        self.worker = Worker(self._controller.frame, self)
        self._player = Player(self)
        self._player.failed.connect(self._report_silence)

        self.heading, self.text = label(bold=True, wrap=True), label(wrap=True)
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.fact, self.form = label(style="muted", wrap=True), Form()
        self.maps, self.curves = Maps(), RunCurves()
        self.transport = Transport(self._controller, self.worker, self.worker.send)
        self.transport.until.hide()
        self.back = button("Back", KEYS["PgUp, Left, Up"], self.step_back)
        self.next = button("Next", KEYS["PgDown, Right, Down"], self.step_on, "primary")
        leave = button("Leave", "Go back to the main window (Esc).", self.close, "quiet")
        side = column(
            self.heading,
            self.text,
            None,
            self.fact,
            self.form,
            8,
            row(leave, None, self.back, self.next),
            spacing=10,
        )
        self._side = holding(side)
        plots = column(self.maps, self.curves, spacing=0, margins=8)
        plots.setStretch(0, 4)
        plots.setStretch(1, 1)
        self.setLayout(
            column(row(self._side, holding(plots, "card"), spacing=20), self.transport, margins=16)
        )
        self.toast = Toast(self)

        self.worker.delivered.connect(self._show)
        self.worker.failed.connect(self._report)
        self.form.changed.connect(self._adjust)
        self.maps.picked.connect(self._pick)
        self.maps.zone_hovered.connect(self.maps.hover_zone)
        # A clicker's keys hold even while a slider has the focus.
        for key, method in (("PgDown", self.step_on), ("PgUp", self.step_back)):
            QShortcut(QKeySequence(key), self).activated.connect(method)
        self.resize(parent.size())
        self.turn_to(0)
        self.setFocus()  # On a button, Space would press it.

    @property
    def slide(self) -> Slide:
        return self.lesson.slides[self.index]

    def turn_to(self, index: int) -> None:
        self.index, count = index, len(self.lesson.slides)
        slide = self.slide
        self.heading.setText(self.lesson.title + (f"  {index + 1}/{count}" if count > 1 else ""))
        self.text.setText(slide.text)
        declared = sweeps.sweepable(slide.bookmark.setup)
        self.form.offer(declared[name] for name in slide.controls)
        self._fit_controls()
        if slide.text:
            allow(self.back, "" if index else "This is the first step.")
            self.next.setText("Done" if index == count - 1 else "Next")
        self.transport.setVisible(not slide.race)
        self.transport.play(False)
        self.worker.send(self._controller.go, slide.bookmark)

    def step_on(self) -> None:
        if not self.slide.text:
            self.transport.advance_stage(1)
        elif self.index + 1 < len(self.lesson.slides):
            self.turn_to(self.index + 1)
        else:
            self.close()

    def step_back(self) -> None:
        if self.slide.text:
            self.turn_to(max(self.index - 1, 0))
        else:
            self.transport.advance_stage(-1)

    def play(self) -> None:
        if not self.slide.race:
            self.transport.toggle()

    def unfold(self) -> None:
        layout = "projection" if self.frame and self.frame.scene.is_unfolded else "unfolded"
        self.worker.send(self._controller.look, layout=layout)

    def reset(self) -> None:
        self.turn_to(self.index) if self.slide.race else self.transport.seek(0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys = Qt.Key
        for method, its_keys in (
            (self.step_on, (keys.Key_Right, keys.Key_Down)),
            (self.step_back, (keys.Key_Left, keys.Key_Up)),
            (self.play, (keys.Key_Space, keys.Key_B, keys.Key_Period)),
            (self.unfold, (keys.Key_U,)),
            (self.reset, (keys.Key_Home,)),
            (self._switch_full_screen, (keys.Key_F5, keys.Key_F11)),
            (self.close, (keys.Key_Escape,)),
        ):
            if event.key() in its_keys:
                method()

    def focusNextPrevChild(self, is_forward: bool, /) -> bool:
        order_tabs(self)
        return super().focusNextPrevChild(is_forward)

    def resizeEvent(self, event: QResizeEvent) -> None:
        zoom = max(round(min(self.width() / _ROOM[0], self.height() / _ROOM[1]) * 4) / 4, 1)
        if zoom != self._zoom:
            self._zoom = zoom
            apply_theme(self, self._theme)
            text, large = round(TEXT_PX * zoom), round(1.4 * TEXT_PX * zoom)
            self.setStyleSheet(f"{self.styleSheet()} QWidget {{ font-size: {text}px; }}")
            for words in (self.heading, self.text, self.fact):
                words.setStyleSheet(f"font-size: {large}px;")
            self._side.setFixedWidth(round(280 * zoom))
            self.transport.position.setFixedWidth(round(60 * zoom))
            self.maps.set_zoom(zoom)
            self.curves.set_zoom(zoom)
            self._fit_controls()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.transport.play(False)
        self._player.stop()
        self.worker.close()
        if self.frame:
            self.left.emit(self.frame.bookmark)

    def _fit_controls(self) -> None:
        for control in self.form.controls.values():
            control.editor.setFixedWidth(round(62 * max(self._zoom, 1)))

    def _switch_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _adjust(self, values: dict[str, Any]) -> None:
        self.worker.send(self._controller.adjust, values)

    def _pick(self, lane: int, _zone: int, item: int) -> None:
        if not self.frame or item < 0 or lane not in self.frame.scenes:
            return
        task, step = self.frame.scenes[lane].task, self.frame.step
        if self.slide.race:
            if lane == 0 and item not in step.labelled:
                self.worker.send(buy, self._controller, item)
            return
        self.worker.send(self._controller.look, item=task.id(item))
        if audio := task.dataset.audio:
            try:
                self._player.play(audio.clip(int(task.rows[item])))
            except AlcurioError as error:
                self._report(error)

    def _report_silence(self, why: str) -> None:
        self._report(AlcurioError(why))

    def _report(self, error: Exception) -> None:
        if not isinstance(error, AlcurioError):
            raise error
        self.transport.play(False)
        self.toast.say(str(error), alarming=True)
        self.worker.wake()

    def _show(self, frame: Frame) -> None:
        self.frame, settled = frame, self.worker.is_idle
        self.maps.show_frame(frame)
        self.curves.show_frame(frame)
        self.transport.show_frame(frame, settled)
        if not self.slide.text:
            stage, titles = frame.step.stage, stage_titles(frame.step.policy.strategy)
            self.heading.setText(f"Stage {stage}: {titles.get(stage, 'Draw')}")
            self.text.setText(" ".join(filter(None, [frame.reason, frame.sentence])))
            allow(self.next, "" if frame.next_stage else "The run has ended.")
        if settled:
            self.form.show_values(frame.setup.values(), numbers={"sigma": frame.sigma})
            self.fact.setText(self.slide.remark(frame))
