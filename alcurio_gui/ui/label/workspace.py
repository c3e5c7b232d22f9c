"""The Label workspace: the annotator's intent goes to a presenter, and its pages to the views."""

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QSizePolicy, QSplitter, QStackedWidget

from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.annotations import Items, Skip
from alcurio_gui.labelling.kinds.classes import Classes
from alcurio_gui.labelling.question import question_kinds
from alcurio_gui.presenters.label_page import LabelPresenter, Page
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.project.project import Project
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.ui.actions import ACTIONS
from alcurio_gui.ui.busy_line import BusyLine
from alcurio_gui.ui.calls.panel import CallPanel
from alcurio_gui.ui.filing import why_not_file
from alcurio_gui.ui.label.classes import ClassDialog
from alcurio_gui.ui.label.guidelines import GuidelinesCard, GuidelinesDialog
from alcurio_gui.ui.label.item_card import ItemCard
from alcurio_gui.ui.label.panel import KindPanel
from alcurio_gui.ui.label.playback import Playback
from alcurio_gui.ui.label.report_tabs import ReportTabs
from alcurio_gui.ui.label.sidebar import Sidebar
from alcurio_gui.ui.label.start import StartCard
from alcurio_gui.ui.label.together import TogetherBar
from alcurio_gui.ui.widgets.basics import allow, button, label
from alcurio_gui.ui.widgets.layouts import column, holding, row
from alcurio_gui.ui.widgets.toast import ProgressToast
from alcurio_gui.ui.workspace import Workspace, lay_out

_BUTTONS = {
    "replay": "R   Replay",
    "slower": "⇧R   Slower",
    "play_around": "Y   Before and after",
    "loop": "⇧Y   Loop",
    "undo": "Undo",
    "cancel": "Esc   Back to the question",
}
_FILING = ("add_items", "import_labels", "apply_model", "export_answers")


class Label(Workspace):
    title = "Label"

    def __init__(self, project: Project, setup: Setup) -> None:
        super().__init__(project.dataset, self._produce)
        self.project, self._setup, self.presenter = project, setup, LabelPresenter(project)
        self.page: Page | None = None
        self._commands = 0  # sent so far. Work in idle time stops as soon as this changes.
        self._is_in_front, self._is_busy = True, False
        self.refresh()

        self.playback = Playback(self, self._send)
        self.listener = self.playback.listener
        self.buttons = {
            name: self.action_button(name, text, "quiet") for name, text in _BUTTONS.items()
        }
        self.buttons |= {
            name: self.action_button(name) for name in ("name_classes", "review", "settle")
        }
        self.buttons["write_guidelines"] = button(
            "Guidelines…",
            "Write this question's guidelines, and pick example clips.",
            self.write_guidelines,
        )
        self.filing = {
            name: button(ACTIONS[name].title, ACTIONS[name].hint, partial(self._request, name))
            for name in _FILING
        }
        self.panels: dict[str, KindPanel] = {
            kind: importlib.import_module(f"{__package__}.kinds.{kind}").Panel(self)
            for kind in sorted(question_kinds())
        }
        self.sidebar = Sidebar(
            self.panels,
            self.buttons["name_classes"],
            self.buttons["write_guidelines"],
            list(self.filing.values()),
        )
        self.start = StartCard(project, self.panels)
        self.card = ItemCard(self.listener, self.buttons)
        self.together, self.guidelines = TogetherBar(), GuidelinesCard()
        self.call = CallPanel(self.listener, can_mend=True)
        self.reports = ReportTabs(self.panels, self.buttons["review"], self.buttons["settle"])
        self.status, self._stages = label(style="muted"), QStackedWidget()
        self._lay_out()
        if not project.dataset.feature_names:
            self.show_no_features("nothing to learn from your answers")
        self.busy = BusyLine(self, self.worker, lambda: self._is_busy)
        self.progress = ProgressToast(self, self._status)
        self.progress.watch()
        self._connect()
        self._mark_buttons()

    def _lay_out(self) -> None:
        self._work = QSplitter(handleWidth=8, childrenCollapsible=False)
        self._work.addWidget(holding(column(self.together, self.card)))
        self._work.addWidget(holding(column(self.guidelines, self.reports)))
        self._work.setSizes([7_000, 3_000])
        for stage in (holding(column(), "card"), self.start, self._work):
            self._stages.addWidget(stage)
        self.status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        footer = row(self.status, self.reports.updating)
        footer.setContentsMargins(2, 6, 4, 6)
        footer.setStretch(0, 1)
        views = column(self._stages, self.call)
        views.setStretch(0, 7)
        views.setStretch(1, 3)
        lay_out(self, self.sidebar, holding(views), holding(footer))

    def _connect(self) -> None:
        self.worker.delivered.connect(self._show)
        self.progress.cancelled.connect(self.cancel)
        self.listener.refused.connect(self.said)
        self.guidelines.example_picked.connect(self._play_example)
        self.sidebar.together.chosen.connect(
            partial(self._send_as_seen, self.presenter.ask_together)
        )
        self.sidebar.reveal.clicked[bool].connect(partial(self._send, self.presenter.reveal))  # type: ignore[index]
        for picker in (self.sidebar, self.start, self.together):
            picker.question_picked.connect(partial(self._send, self.presenter.turn_to))
        for panel in self.panels.values():
            panel.adjusted.connect(partial(self._send_as_seen, self.presenter.adjust))
            panel.entered.connect(self._begin)
        self.start.started.connect(self._begin)
        self.start.project_picked.connect(self.project_wanted)
        self.card.answers.answered.connect(self._answer)
        self.card.note.returnPressed.connect(self.setFocus)
        self.card.note.editingFinished.connect(self._keep_note)
        self.call.turn_picked.connect(partial(self._send_as_seen, self.presenter.pick))
        self.call.mended.connect(partial(self._send_as_seen, self.presenter.mend))
        self.call.reveal_wanted.connect(partial(self._send, self.presenter.reveal, True))
        self.reports.revisited.connect(self._revisit)

    @property
    def bookmark(self) -> Bookmark:
        """Labelling is no simulation, so the other workspaces get back their own set-up."""
        return Bookmark(self._setup)

    def enter(self, setup: Setup) -> None:
        self._setup, self._is_in_front = setup, True
        self.refresh()

    def refresh(self) -> None:
        self.dataset = self.project.dataset
        if self.dataset.feature_names:
            self._send(self.presenter.resume)

    def leave(self) -> None:
        self._is_in_front = False
        self._commands += 1
        self.playback.stop()
        self.card.answers.free_zero(False)

    def take_focus(self) -> None:
        if self.page and not self.page.is_started:
            first = self.panels[self.page.question.kind].first
            first.setFocus()
            first.selectAll()
        else:
            self.setFocus()

    def shut(self) -> None:
        self.leave()
        self.progress.finish()
        super().shut()

    def why_not(self, action: str) -> str:
        if not ((page := self.page) and page.is_started):
            return "" if action == "cancel" and self._is_busy else "Start labelling first."
        no_item = "" if page.card else "There is no item to answer for."
        no_doubts = not (page.report and page.report.doubts)
        return {
            **dict.fromkeys(
                ("play", "replay", "slower", "play_around", "loop"),
                page.card.no_sound if page.card else no_item,
            ),
            **dict.fromkeys(("unsure", "unusable", "write_note", "retire"), no_item),
            "name_classes": "" if page.question.kind == "classes" else "This has no classes.",
            "undo": "" if page.can_undo else "There is nothing to take back.",
            "redo": "" if page.can_redo else "There is nothing to redo.",
            "review": "No answer needs a review." if no_doubts else "",
            "settle": "" if page.team and page.team.unsettled else "There is nothing to settle.",
        }.get(action, "")

    def play(self) -> None:
        if self.listener.is_playing:
            self.listener.stop()
        else:
            self.replay()

    def replay(self) -> None:
        self.listener.replay()

    def slower(self) -> None:
        self.playback.play_slower()

    def play_around(self) -> None:
        self.listener.play_around()

    def loop(self) -> None:
        self.listener.toggle_loop()
        self.buttons["loop"].setChecked(self.listener.is_looping)

    def unsure(self) -> None:
        self.card.answers.give(Skip.UNSURE)

    def unusable(self) -> None:
        self.card.answers.give(Skip.UNUSABLE)

    def retire(self) -> None:
        if self.page and self.page.card:
            self._send(self.presenter.retire, self.page.card.items)

    def write_note(self) -> None:
        self.card.note.setFocus()

    def undo(self) -> None:
        self._send(self.presenter.undo)

    def redo(self) -> None:
        self._send(self.presenter.redo)

    def review(self) -> None:
        self.reports.show_tab("Review")
        self._send_as_seen(self.presenter.review)

    def settle(self) -> None:
        self.reports.show_tab("Team")
        self._send_as_seen(self.presenter.settle)

    def show_history(self) -> None:
        self.reports.show_tab("History")
        self.reports.history.setFocus()

    def cancel(self) -> None:
        """Stop the learning that is keeping the annotator waiting, or else go to the query."""
        self.setFocus()
        if self.progress.isVisible():
            self._send(self.presenter.pause)
        else:
            self.refresh()

    def name_classes(self) -> None:
        if self.page and isinstance(self.page.question, Classes):
            dialog = ClassDialog(self, self.page.question, self.dataset)
            dialog.chosen.connect(partial(self._send, self.presenter.edit))
            dialog.open()

    def write_guidelines(self) -> None:
        if self.page:
            dialog = GuidelinesDialog(self, self.page)
            dialog.chosen.connect(partial(self._send, self.presenter.guide, self.page.question.key))
            dialog.example_picked.connect(self._play_example)
            dialog.open()

    def _request(self, action: str) -> None:
        self.requested.emit(action)

    def _begin(self) -> None:
        assert self.page
        try:
            question = self.panels[self.page.question.kind].worded()
        except AlcurioError as error:
            self.failed.emit(error)
        else:  # The first item needs the features that are being prepared, so that work goes on.
            self._queue(self.presenter.start, question)

    def _answer(self, said: object) -> None:
        if not (self.page and self.page.card):
            return
        items, note = self.page.card.items, self.card.note.text().strip()
        if not self.page.together:  # Or else the clip plays on, for the next question.
            self.listener.stop()
        if said is Skip.UNUSABLE:
            said = self.panels[self.page.question.kind].say_unusable(self)
        if said:
            self._send_as_seen(self.presenter.answer, items, said, note)
        else:
            self._send_as_seen(self.presenter.resume)

    def _keep_note(self) -> None:
        """A note waits for the answer, unless the item has one."""
        note, card = self.card.note, self.page and self.page.card
        if card and card.earlier and note.isModified():
            note.setModified(False)
            self._send(self.presenter.annotate, card.earlier, note.text().strip())

    def _revisit(self, items: Items) -> None:
        self._keep_note()
        if items:
            self._send_as_seen(self.presenter.revisit, items)
        else:
            self._send_as_seen(self.presenter.resume)

    def _play_example(self, id: str) -> None:
        self.playback.play_example(self.dataset, id)

    def _send(self, command: Callable[..., object], *args: Any) -> None:
        """Stop the work in idle time, and queue a command."""
        self._commands += 1
        self._queue(command, *args)

    def _queue(self, command: Callable[..., object], *args: Any) -> None:
        """Run a command in the background, under the session's lock. A page follows."""
        self._is_busy = True
        self.worker.send(self._locked, command, *args)
        if self.page:
            self.progress.watch()

    def _send_as_seen(self, command: Callable[..., object], *args: Any) -> None:
        """Send a command about the question on show, which the presenter may have left by now."""
        if not (self.page and self.page.is_started):
            return
        key = self.page.question.key

        def as_seen() -> None:
            self.presenter.stay_with(key)
            command(*args)

        self._send(as_seen)

    def _locked(self, command: Callable[..., object], *args: Any) -> Any:
        with self.project.session.lock:
            return command(*args)

    def _use_idle_time(self, commands: int) -> None:
        if self._commands == commands:
            self.presenter.use_idle_time(lambda: self._commands != commands)

    def _produce(self) -> object:
        return self._locked(self.presenter.page)

    def _status(self) -> tuple[str, int, int] | None:
        return ("Learning", 0, 0) if self._is_busy and not self.worker.is_idle else None

    def _show(self, page: Page) -> None:
        """Of a page that later commands have outdated, only the notice is shown."""
        if page.notice:
            self.said.emit(page.notice)
        if not (self.worker.is_idle and self._is_in_front):
            return
        before, self.page, self._is_busy = self.page, page, False
        self.dataset = self.project.dataset  # A mend changes it.
        self.progress.finish()
        is_new = self.playback.show_page(page)
        panel = self.panels[page.question.kind]
        for view in (panel, self.sidebar, self.start, self.together, self.guidelines, self.reports):
            view.show_page(page)
        self.card.show_page(page, is_new, self.dataset.audio is not None)
        self.call.show_call(page.call)
        stage = self._work if page.is_started else self.start
        has_turned = before and before.question.key != page.question.key and not page.is_started
        if stage is not self._stages.currentWidget() or has_turned:
            self._stages.setCurrentWidget(stage)
            self.take_focus()
        if page.report:
            self.status.setText(page.status)
        self._mark_buttons()
        if page.problem and not (before and before.problem):
            self.failed.emit(page.problem)
        if page.has_idle_work:
            self.worker.send(self._use_idle_time, self._commands)
        self.changed.emit()

    def _mark_buttons(self) -> None:
        for name, each in self.buttons.items():
            allow(each, self.why_not(name))
        for name, each in self.filing.items():
            allow(each, why_not_file(self.project, name))
