"""The window that shows a lesson or a presentation in large type."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent, QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QWidget

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.annotations import Skip
from alcurio_gui.labelling.kinds.classes import Classes
from alcurio_gui.presenters.classroom import ClassroomPresenter, SlideError
from alcurio_gui.presenters.explain import meanings, stage_titles
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.lessons import Lesson, Slide
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.studies import sweeps
from alcurio_gui.ui.classroom.class_answers import ClassAnswers
from alcurio_gui.ui.classroom.fitted_text import FittedText
from alcurio_gui.ui.classroom.illustrations import Illustration
from alcurio_gui.ui.classroom.marked_maps import MarkedMaps
from alcurio_gui.ui.explore.curve_card import CurveCard
from alcurio_gui.ui.explore.transport import Transport
from alcurio_gui.ui.listener import Listener
from alcurio_gui.ui.theme import TEXT_PX, Theme, apply_theme
from alcurio_gui.ui.widgets.basics import allow, button, label
from alcurio_gui.ui.widgets.controls import Form
from alcurio_gui.ui.widgets.focus import order_tabs
from alcurio_gui.ui.widgets.layouts import column, holding, row
from alcurio_gui.ui.widgets.setup_panel import FIXED_FOR_A_PERSON
from alcurio_gui.ui.widgets.toast import Toast, WorkToast
from alcurio_gui.ui.worker import Worker

KEYS = {
    "PgDown, Right, Down": "The next step of a lesson; in a presentation, the next stage",
    "PgUp, Left, Up": "The step or stage before",
    "Space, B, full stop": "Play or pause",
    "U": "Unfold the zones, or go back to the projection",
    "C": "In a presentation, let the class answer, or the data again",
    "Home": "Go back to the first label",
    "F5, F11": "Full screen, or not",
    "Esc": "Leave",
}
_UNZOOMED = 1_000, 540  # Up to this size, text is as large as in the main window.


class Classroom(QWidget):
    """Shows a lesson. A presentation is a lesson of one slide that has no text."""

    left = Signal(Bookmark)  # on closing: the simulation that was last on show

    def __init__(
        self,
        parent: QWidget,
        lesson: Lesson,
        theme: Theme,
        dataset: Dataset | None = None,
        question: Classes | None = None,
    ) -> None:
        """Without `dataset`, it reads what the lesson names.

        With `question`, the class answers that from the start, and the data's labels stay hidden.
        """
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle(f"{lesson.title} – Alcurio")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setObjectName("classroom")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.lesson, self.index, self._theme = lesson, 0, theme
        self.frame: Frame | None = None
        self._zoom = 0.0
        self._simulated: Bookmark | None = None
        self._presenter = ClassroomPresenter(self.slide, dataset, question)
        self.worker = Worker(self._presenter.frame, self)
        self._listener = Listener(self)

        self.heading, self.text = label(bold=True, wrap=True), FittedText()
        self.remark, self.form = label(style="muted", wrap=True), Form()
        self.illustration, self.maps, self.curves = Illustration(), MarkedMaps(), CurveCard()
        self.transport = Transport(None, self.worker, self.worker.send)
        self.transport.until.hide()
        self.class_answers = ClassAnswers(self._listener)
        tip = "Make the class the oracle, or the data again (C). Its answers are not saved."
        self.oracle = button("Let the class answer", tip, self.switch_oracle)
        allow(
            self.oracle,
            "You are labelling this data, so its labels stay hidden." if question else "",
        )
        self.back = button("Back", KEYS["PgUp, Left, Up"], self.step_back)
        self.next = button("Next", KEYS["PgDown, Right, Down"], self.step_on, "primary")
        self._lay_out()
        self.toast, self._progress = Toast(self), WorkToast(self, self.worker)
        self._presenter.progress = self._progress.report
        self._connect()
        self.resize(parent.size())
        self.turn_to(0)
        self.setFocus()  # On a button, Space would press it.

    def _lay_out(self) -> None:
        leave = button("Leave", "Go back to the main window (Esc).", self.close, "quiet")
        below = self.remark, self.form, self.illustration, self.oracle
        side = column(self.heading, self.text, *below, row(leave, None, self.back, self.next))
        side.setStretch(1, 1)
        self._side = holding(side)
        plots = column(self.maps, self.curves, spacing=0)
        plots.setStretch(0, 4)
        plots.setStretch(1, 1)
        self._plots = holding(plots)
        self.problem = label(style="alarm", wrap=True)
        self.problem.setAlignment(Qt.AlignmentFlag.AlignCenter)
        card = holding(column(self._plots, self.problem, margins=8), "card")
        upper = row(self._side, card, spacing=20)
        self.setLayout(layout := column(upper, self.transport, self.class_answers, margins=16))
        layout.setStretch(0, 1)
        for each in (self.problem, self.class_answers):
            each.hide()

    def _connect(self) -> None:
        presenter = self._presenter
        for signal, command in (
            (self.form.changed, presenter.adjust),
            (self.class_answers.answered, presenter.answer),
            (self.class_answers.undone, presenter.undo),
        ):
            signal.connect(partial(self.worker.send, command))
        self.class_answers.reveal.clicked.connect(self._reveal)
        self.worker.delivered.connect(self._show)
        self.worker.failed.connect(self._report)
        self.curves.looked.connect(self._look)
        self.maps.picked.connect(self._pick)
        self.maps.zone_hovered.connect(self.maps.hover_zone)
        self._listener.refused.connect(self.toast.say)
        self._progress.cancelled.connect(self.close)
        # A clicker's keys hold even while a slider has the focus.
        for key, method in (("PgDown", self.step_on), ("PgUp", self.step_back)):
            QShortcut(QKeySequence(key), self).activated.connect(method)
        QShortcut(QKeySequence.StandardKey.Undo, self.class_answers).activated.connect(
            self.class_answers.undone
        )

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
        self.oracle.setVisible(not slide.text)
        self.transport.play(False)
        self.worker.send(self._presenter.turn_to, slide)
        self._progress.begin("Running")

    def switch_oracle(self) -> None:
        if self.frame and self.oracle.isVisible() and self.oracle.isEnabled():
            self.transport.play(False)
            self._listener.stop()
            presenter = self._presenter
            self.worker.send(presenter.ask_data if self.frame.by_person else presenter.ask_class)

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
        if self.class_answers.isVisible():
            self._listener.replay()
        elif not self.slide.race:
            self.transport.toggle()

    def unfold(self) -> None:
        layout = "projection" if self.frame and self.frame.scene.is_unfolded else "unfolded"
        self._look({"layout": layout})

    def reset(self) -> None:
        if self.slide.race:
            self.turn_to(self.index)
        elif not self.class_answers.isVisible():
            self.transport.seek(0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys = Qt.Key
        for method, its_keys in (
            (self.step_on, (keys.Key_Right, keys.Key_Down)),
            (self.step_back, (keys.Key_Left, keys.Key_Up)),
            (self.play, (keys.Key_Space, keys.Key_B, keys.Key_Period)),
            (self.unfold, (keys.Key_U,)),
            (self.switch_oracle, (keys.Key_C,)),
            (self._listener.replay, (keys.Key_R,)),
            (partial(self._skip, Skip.UNSURE), (keys.Key_0,)),
            (partial(self._skip, Skip.UNUSABLE), (keys.Key_X,)),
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
        zoom = max(round(min(self.width() / _UNZOOMED[0], self.height() / _UNZOOMED[1]) * 4) / 4, 1)
        if zoom != self._zoom:
            self._zoom = zoom
            apply_theme(self, self._theme)
            text, large = round(TEXT_PX * zoom), round(1.4 * TEXT_PX * zoom)
            self.setStyleSheet(f"{self.styleSheet()} QWidget {{ font-size: {text}px; }}")
            self.remark.setStyleSheet(f"font-size: {round(1.15 * text)}px;")
            for words in (self.heading, self.problem):
                words.setStyleSheet(f"font-size: {large}px;")
            self.text.set_largest(large)
            self._side.setFixedWidth(round(280 * zoom))
            self.transport.position.setFixedWidth(round(60 * zoom))
            for view in (self.maps, self.curves, self.illustration):
                view.set_zoom(zoom)
            self._fit_controls()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.transport.play(False)
        self._listener.stop()
        self._progress.finish()
        self.worker.close()
        if self._simulated:
            self.left.emit(self._simulated)

    def _fit_controls(self) -> None:
        for control in self.form.controls.values():
            control.editor.setFixedWidth(round(62 * max(self._zoom, 1)))

    def _switch_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _look(self, changes: dict[str, Any]) -> None:
        if self._plots.isVisible():
            self.worker.send(self._presenter.look, **changes)

    def _reveal(self, revealed: bool) -> None:
        self.worker.send(self._presenter.reveal, revealed)

    def _skip(self, skip: Skip) -> None:
        if self.class_answers.isVisible():
            self.class_answers.answers.give(skip)

    def _pick(self, lane: int, _zone: int, item: int) -> None:
        if not self.frame or self.frame.by_person or item < 0 or lane not in self.frame.scenes:
            return
        task, step = self.frame.scenes[lane].task, self.frame.step
        if self.slide.race:
            if lane == 0 and item not in step.labelled:
                self.worker.send(self._presenter.pick_in_race, item)
            return
        self._look({"item": task.id(item)})
        if audio := task.dataset.audio:
            try:
                self._listener.play(audio.clip(int(task.rows[item])))
            except AlcurioError as error:
                self._report(error)

    def _report(self, error: Exception) -> None:
        if not isinstance(error, AlcurioError):
            raise error
        self.transport.play(False)
        if not isinstance(error, SlideError):
            self.toast.say(str(error), alarming=True)
            self.worker.wake()
            return
        self.problem.setText(str(error))
        self.problem.show()
        self.transport.viewer = None
        for each in (self._plots, self.transport, self.remark, self.form, self.illustration):
            each.hide()

    def _show(self, frame: Frame) -> None:
        self.frame, settled, slide = frame, self.worker.is_idle, self.slide
        self._simulated = self._simulated if frame.by_person else frame.bookmark
        self.problem.hide()
        self.maps.shows_disc = slide.figure == "kernel"
        self.maps.show_frame(frame)
        self.curves.show_frame(frame)
        self.illustration.show_frame(frame, slide.figure)
        self.transport.viewer = self._presenter.viewer
        self.transport.show_frame(frame, settled)
        self.transport.setVisible(not (slide.race or frame.by_person))
        self.class_answers.setVisible(frame.by_person)
        self.oracle.setText("Let the data answer" if frame.by_person else "Let the class answer")
        if not slide.text:
            self._narrate(frame)
        if settled:
            fixed = FIXED_FOR_A_PERSON if frame.by_person else {}
            self.form.show_values(frame.setup.values(), fixed, {"sigma": frame.sigma})
            self.remark.setText(slide.remark(frame))
            if frame.by_person:
                self.class_answers.show_frame(frame)
        self.remark.setVisible(bool(self.remark.text()))
        for each in (self._plots, self.form):
            each.show()
        if frame.notice:
            self.toast.say(frame.notice)

    def _narrate(self, frame: Frame) -> None:
        """In a presentation, the stage and its explanation take the place of a step's text."""
        stage, titles = frame.step.stage, stage_titles(frame.step.policy.strategy)
        heading = f"Stage {stage}: {titles.get(stage, 'Draw')}"
        self.heading.setText("Which class is the ringed item?" if frame.card else heading)
        account = " ".join(filter(None, [frame.reason, frame.sentence]))
        self.text.setText(f"{account}\n\n{meanings(account)}".strip())
        why_not = "The class has yet to answer." if frame.card else "The run has ended."
        allow(self.next, "" if frame.next_stage else why_not)
