"""The Label workspace: the person's intent goes to a desk, and its pages to the views."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QSplitter, QStackedWidget

from alcurio_gui.interrupts import interruptible
from alcurio_gui.labelling.answers import CLASSES, PAIRS, Topic, Verdict
from alcurio_gui.labelling.class_desk import ClassDesk, ClassPage, ClassReport
from alcurio_gui.labelling.comparing import Reply
from alcurio_gui.labelling.desk import Desk, Page
from alcurio_gui.labelling.pair_desk import PairDesk, PairReport
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.project.project import Project
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.speech.listening import Sound, slowed
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.actions import ACTIONS
from alcurio_gui.ui.filing import why_not_file
from alcurio_gui.ui.label.classes import ClassDialog
from alcurio_gui.ui.label.history import AnswerList
from alcurio_gui.ui.label.item_card import ItemCard
from alcurio_gui.ui.label.pair_progress import PairProgressPage
from alcurio_gui.ui.label.progress import ProgressPage
from alcurio_gui.ui.label.sidebar import Sidebar
from alcurio_gui.ui.label.start import StartCard
from alcurio_gui.ui.listener import Listener
from alcurio_gui.ui.plots.sketch import NOTHING
from alcurio_gui.ui.widgets.basics import Tabs, allow, button, label
from alcurio_gui.ui.widgets.layouts import column, holding, row
from alcurio_gui.ui.widgets.toast import ProgressToast
from alcurio_gui.ui.workspace import Workspace, lay_out

_TABS = {
    "Progress": "How good the predictions are, and whether to stop.",
    "History": "Every answer, to hear again and change.",
    "Doubts": "The answers that the model finds least likely.",
}
_BUTTONS = {
    "replay": "R   Replay",
    "slower": "⇧R   Slower",
    "undo": "Undo",
    "cancel": "Esc   Back to the question",
}
_FILING = ("import_labels", "apply_model", "save_project", "export_answers")


class Label(Workspace):
    title = "Label"

    _slowed = Signal(object, object)

    def __init__(self, project: Project, setup: Setup) -> None:
        super().__init__(project.dataset, self._produce)
        self.project, self._setup = project, setup
        self.class_desk = ClassDesk(project.person, setup)
        self._desks: dict[str, Desk] = {CLASSES: self.class_desk, PAIRS: PairDesk(project.comparer)}
        self._kind = project.kind
        self.page: Page | None = None
        self._commands = 0  # A chore gives way as soon as this changes.
        self._is_in_front = True
        self._started: set[Topic] = set()  # those whose start page has been confirmed
        self._presented: tuple[Topic, int] | None = None
        self._is_busy = False
        self.refresh()

        self.listener = Listener(self)
        self.buttons = {
            name: self.action_button(name, text, "quiet") for name, text in _BUTTONS.items()
        }
        self.buttons |= {name: self.action_button(name) for name in ("name_classes", "review")}
        self.filing = {
            name: button(ACTIONS[name].title, ACTIONS[name].hint, partial(self._request, name))
            for name in _FILING
        }
        self.sidebar = Sidebar(self.buttons["name_classes"], list(self.filing.values()))
        self.start, self.card = StartCard(project), ItemCard(self.listener, self.buttons)
        self.tabs, self.standing = Tabs(_TABS), ProgressPage()
        self.pair_standing, self._standings = PairProgressPage(), QStackedWidget()
        self.history = AnswerList("History", "Newest first", "Your answers will be listed here.")
        self.doubts = AnswerList("Doubts", "Most doubted first", "The model doubts no answer.")
        self.status = label(style="muted")
        self._stages, self._pages = QStackedWidget(), QStackedWidget()
        self._lay_out()
        if not project.dataset.feature_names:
            self.show_no_features("nothing to learn from your answers")
        self.progress = ProgressToast(self, self._status)
        self.progress.cancel.hide()
        self.progress.watch()
        self._connect()
        self._mark_buttons()

    def _lay_out(self) -> None:
        doubts = holding(column(self.doubts.area, self.buttons["review"]))
        for standing in (self.standing, self.pair_standing):
            self._standings.addWidget(standing)
        for page in (self._standings, self.history.area, doubts):
            self._pages.addWidget(page)
        side = holding(column(row(self.tabs, None), self._pages, margins=12), "card")
        side.setMinimumWidth(270)
        self._work = QSplitter(handleWidth=8, childrenCollapsible=False)
        self._work.addWidget(self.card)
        self._work.addWidget(side)
        self._work.setSizes([7_000, 3_000])
        for stage in (holding(column(), "card"), self.start, self._work):
            self._stages.addWidget(stage)
        self.status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.status.setContentsMargins(2, 6, 0, 6)
        lay_out(self, self.sidebar, self._stages, self.status)

    def _connect(self) -> None:
        self.worker.delivered.connect(self._show)
        self.listener.refused.connect(self.said)
        self._slowed.connect(self._play_slowed)
        self.sidebar.adjusted.connect(self._adjust)
        self.sidebar.revealed.connect(self._reveal)
        for picker in (self.sidebar, self.start):
            picker.kind_picked.connect(self._switch)
        self.sidebar.target_picked.connect(self._turn_to)
        self.start.started.connect(self._begin)
        self.start.project_picked.connect(self.project_wanted)
        self.card.answers.answered.connect(self._answer)
        self.card.note.returnPressed.connect(self.setFocus)
        self.card.note.editingFinished.connect(self._keep_note)
        self.tabs.picked.connect(self._pages.setCurrentIndex)
        for answers in (self.history, self.doubts):
            answers.picked.connect(self._revisit)

    @property
    def desk(self) -> Desk:
        """The one whose page is on show, which is the one that the person's commands are for."""
        return self._desks[self.page.topic.kind if self.page else self._kind]

    @property
    def bookmark(self) -> Bookmark:
        """A person's run is no simulation, so the other workspaces get back their own set-up."""
        return Bookmark(self._setup)

    def enter(self, setup: Setup) -> None:
        self._setup, self._is_in_front = setup, True
        self.refresh()

    def refresh(self) -> None:
        if self.dataset.feature_names:
            self._send(self._desks[self._kind].resume)

    def leave(self) -> None:
        self._is_in_front, self._presented = False, None
        self._commands += 1
        self.listener.stop()

    def take_focus(self) -> None:
        if self._stages.currentWidget() is self.start:
            self.start.first.setFocus()
            self.start.first.selectAll()
        else:
            self.setFocus()

    def shut(self) -> None:
        self.leave()
        self.progress.finish()
        super().shut()

    def why_not(self, action: str) -> str:
        if not (page := self.page) or self._stages.currentWidget() is not self._work:
            return "Start labelling first."
        no_item = "There is no item to answer for." * (not page.turn)
        silent = no_item or (page.turn.no_sound if page.turn else "")
        return {
            **dict.fromkeys(("play", "replay", "slower"), silent),
            **dict.fromkeys(("unsure", "unusable", "write_note"), no_item),
            "name_classes": "Pairs have no classes." * (page.topic.kind == PAIRS),
            "undo": "There is no answer to take back." * (not page.has_answers),
            "review": "The model doubts no answer." * (not (page.report and page.report.doubts)),
        }.get(action, "")

    def play(self) -> None:
        self.listener.stop() if self.listener.is_playing else self.replay()

    def replay(self) -> None:
        self.listener.replay()

    def slower(self) -> None:
        if sounds := self.listener.sounds:
            self._send(lambda: self._slowed.emit(sounds, list(map(slowed, sounds))))

    def unsure(self) -> None:
        self.card.answers.give(Verdict.UNSURE)

    def unusable(self) -> None:
        self.card.answers.give(Verdict.UNUSABLE)

    def write_note(self) -> None:
        self.card.note.setFocus()

    def undo(self) -> None:
        self._send(self.desk.undo)

    def review(self) -> None:
        self.tabs.buttons[2].click()
        self._send(self.desk.review)

    def show_history(self) -> None:
        self.tabs.buttons[1].click()
        self.history.setFocus()

    def cancel(self) -> None:
        self.setFocus()
        self.refresh()

    def name_classes(self) -> None:
        assert isinstance(self.page, ClassPage)
        dialog = ClassDialog(self, self.page.classes)
        dialog.chosen.connect(partial(self._send, self.class_desk.name_classes))
        dialog.open()

    def _request(self, action: str) -> None:
        self.requested.emit(action)

    def _turn_to(self, target: str) -> None:
        self._send(partial(self.desk.turn_to, target) if target else self.desk.refresh)

    def _switch(self, kind: str) -> None:
        self._kind = kind
        self.refresh()

    def _adjust(self, values: dict[str, Any]) -> None:
        self._send(self.desk.adjust, values)

    def _reveal(self, revealed: bool) -> None:
        self._send(self.desk.reveal, revealed)

    def _begin(self, named: list[tuple[str, str]] | str) -> None:
        """With the classes, or with the pairs' dimension."""
        desk = self.desk

        def begin() -> None:
            desk.turn_to(named) if isinstance(named, str) else self.class_desk.name_classes(named)
            self.project.file.keep()  # Now, so that the first answer need not wait for it.
            self.project.person.begin_answering()
            self._started.add(desk.work.topic)

        self._send(begin)

    def _answer(self, said: str | Verdict) -> None:
        assert self.page
        assert self.page.turn
        answer = partial(self.desk.answer, self.page.turn.item, note=self.card.note.text().strip())
        self.listener.stop()
        if said is Verdict.UNUSABLE and self.page.topic.kind == PAIRS:
            sides = {reply.value: reply.value for reply in (Reply.A_UNUSABLE, Reply.B_UNUSABLE)}
            said = dialogs.choose(self, "Unusable", "Which one is to be set aside?", sides)
        self._send(partial(answer, said) if said else self.desk.refresh)

    def _keep_note(self) -> None:
        """A note waits for the answer, unless the item has one."""
        note, turn = self.card.note, self.page and self.page.turn
        if turn and turn.earlier and note.isModified():
            note.setModified(False)
            self._send(self.desk.annotate, turn.item, note.text().strip())

    def _revisit(self, item: int) -> None:
        self._keep_note()
        self._send(self.desk.resume if item == NOTHING else partial(self.desk.revisit, item))

    def _play_slowed(self, sounds: tuple[Sound, ...], samples: Any) -> None:
        if tuple(sounds) == self.listener.sounds and self._is_in_front:
            self.listener.replay(*samples)

    def _send(self, command: Callable[..., object], *args: Any) -> None:
        self._commands += 1
        self._is_busy = True
        self.worker.send(self._locked, command, *args)
        if self.page:
            self.progress.watch()

    def _locked(self, command: Callable[..., object], *args: Any) -> Any:
        with self.project.person.lock:
            return command(*args)

    def _do_chore(self, commands: int) -> None:
        with interruptible(lambda: self._commands != commands):
            if self._commands == commands:
                self._locked(self._desks[self._kind].do_chore)

    def _produce(self) -> object:
        return self._locked(self._desks[self._kind].page)

    def _status(self) -> tuple[str, int, int] | None:
        return ("Learning", 0, 0) if self._is_busy and not self.worker.is_idle else None

    def _show(self, page: Page) -> None:
        if page.notice:
            self.said.emit(page.notice)
        if not (self.worker.is_idle and self._is_in_front):
            return
        before, self.page, self._is_busy = self.page, page, False
        self.progress.finish()
        is_under_way = page.has_answers or page.topic in self._started
        if page.has_answers:
            self._started.add(page.topic)
        turn = page.turn if is_under_way else None
        shown = (page.topic, turn.item) if turn else None
        is_new, self._presented = shown != self._presented, shown
        sounds = turn.sounds if turn else ()
        if is_new or len(sounds) != len(self.listener.sounds):
            self.listener.present(*sounds)
        self.listener.renew(sounds)
        self.card.show_turn(turn, page, is_new)
        self._show_stage(page, is_under_way, bool(before and before.topic != page.topic))
        self.sidebar.show_page(page)
        self._show_report(page)
        self._mark_buttons()
        for name, each in self.filing.items():
            allow(each, why_not_file(self.project, name))
        if page.problem and not (before and before.problem):
            self.failed.emit(page.problem)
        if page.has_chores:
            self.worker.send(self._do_chore, self._commands)
        self.changed.emit()

    def _mark_buttons(self) -> None:
        for name, each in self.buttons.items():
            allow(each, self.why_not(name))

    def _show_stage(self, page: Page, is_under_way: bool, has_turned: bool) -> None:
        stage = self._work if is_under_way else self.start
        if not is_under_way:
            self.start.show_page(page)
        if stage is not self._stages.currentWidget() or (has_turned and not is_under_way):
            self._stages.setCurrentWidget(stage)
            self.take_focus()

    def _show_report(self, page: Page) -> None:
        if not (report := page.report):
            return
        if isinstance(report, ClassReport):
            self.standing.show_report(report)
        elif isinstance(report, PairReport):
            self.pair_standing.show_progress(report.progress)
        self._standings.setCurrentIndex(isinstance(report, PairReport))
        selected = page.turn.item if page.turn and page.turn.earlier else NOTHING
        self.history.show_answers(report.history, selected)
        self.doubts.show_answers(report.doubts, selected)
        file = self.project.file
        where = f"  ·  saved in {file.path}" if file.is_named else ""
        if file.path and not where:
            where = f"  ·  saved as “{file.path.stem}”, under File ▸ Recent projects"
        self.status.setText(f"{report.tally}{where}")
