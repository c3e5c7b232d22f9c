"""The Explore workspace: the user's intent goes to a controller, and its frames to the views."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QInputDialog, QSplitter

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.sampling.bookmark import MOST_BESIDE, Bookmark
from alcurio_gui.sampling.controller import Controller
from alcurio_gui.sampling.frame import Frame
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.store.commands import snapshot_command
from alcurio_gui.store.runlog import write_log
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.explore.inspector import CUT_TAB, Inspector
from alcurio_gui.ui.explore.map_bar import MapBar
from alcurio_gui.ui.explore.question import QuestionCard
from alcurio_gui.ui.explore.transport import Transport
from alcurio_gui.ui.plots.curves import RunCurves
from alcurio_gui.ui.plots.maps import Maps
from alcurio_gui.ui.widgets.basics import Tabs, allow, column, holding, label, row, scrolling
from alcurio_gui.ui.widgets.curve_list import CurveList
from alcurio_gui.ui.widgets.setup_panel import SetupPanel
from alcurio_gui.ui.widgets.toast import Progress
from alcurio_gui.ui.workspace import SIDEBAR_WIDTH, Workspace

_ORACLES = {
    "The data": "The data's own labels answer each question.",
    "Me": "You answer each question, by key or button, starting from no labels.",
}


class Explore(Workspace):
    title = "Explore"

    def __init__(self, dataset: Dataset, bookmark: Bookmark) -> None:
        self.controller = controller = Controller(dataset, bookmark)
        super().__init__(self._produce)
        self.frame: Frame | None = None
        self._simulated_at = bookmark.view.labels
        self.worker.delivered.connect(self._show)
        self.worker.failed.connect(self._recover)
        self._then: Callable[[Frame], None] | None = None
        self._saved_answers = 0
        self._fell_back = False
        # The engine works while the views are built.
        self.worker.send(
            partial(controller.go, bookmark) if dataset.targets else controller.hand_to_person
        )

        self.runs = CurveList("Runs")
        self.settings = SetupPanel(dataset)
        self.oracle = Tabs(_ORACLES, style="")
        self.what_if = {name: self.action_button(name) for name in ("branch", "add_run")}
        self.map_bar, self.maps, self.curves = MapBar(), Maps(), RunCurves()
        self.question = QuestionCard()
        self.inspector = Inspector(self.action_button("next_stage"))
        self.transport = Transport()
        self._lay_out()
        self.progress = Progress(self, self._status)
        self._connect()
        self.progress.watch()

    def _lay_out(self) -> None:
        what_if = column(label("What if", "muted"), *self.what_if.values(), spacing=5)
        oracle = column(label("Oracle", "muted"), self.oracle, spacing=5)
        panel = column(self.runs, self.settings, None, what_if, 4, oracle)
        panel.setContentsMargins(2, 2, 10, 0)
        sidebar = scrolling(holding(panel))
        sidebar.setFixedWidth(SIDEBAR_WIDTH)
        map_card = column(self.map_bar, self.maps, spacing=4, margins=8)
        map_card.setStretch(1, 1)
        middle = QSplitter(Qt.Orientation.Vertical, handleWidth=8, childrenCollapsible=False)
        middle.addWidget(holding(upper := column(holding(map_card, "card"), self.question)))
        upper.setStretch(0, 1)
        middle.addWidget(holding(column(self.curves, margins=6), "card"))
        middle.setSizes([760, 240])
        across = QSplitter(handleWidth=8, childrenCollapsible=False)
        across.addWidget(middle)
        across.addWidget(self.inspector)
        across.setSizes([7_000, 3_000])
        self.setLayout(layout := column(row(sidebar, across, spacing=4), self.transport, spacing=4))
        layout.setStretch(0, 1)
        self.runs.hide()
        self.question.hide()

    def _connect(self) -> None:
        controller = self.controller
        for signal, command in (
            (self.settings.changed, controller.adjust),
            (self.map_bar.adjusted, controller.adjust),
            (self.runs.picked, controller.pick),
            (self.runs.removed, controller.remove),
            (self.question.answered, controller.answer),
            (self.question.revealed, controller.reveal),
            (self.inspector.inspecting, controller.inspect),
        ):
            signal.connect(partial(self._send, command))
        for name, each in self.transport.buttons.items():
            each.clicked.connect(getattr(self, name))
        for view in (self.maps, self.inspector):
            view.zone_hovered.connect(self.maps.hover_zone)
            view.zone_hovered.connect(self.inspector.hover_zone)
        self.map_bar.looked.connect(self._look)
        self.inspector.looked.connect(self._look)
        self.inspector.feature_picked.connect(self._inspect_feature)
        self.maps.picked.connect(self._pick_on_map)
        self.curves.clicked.connect(self.seek)
        self.transport.sought.connect(self.seek)
        self.transport.due.connect(self._play_on)
        self.transport.timeline.cut_picked.connect(self._pick_cut)
        self.question.classes.clicked.connect(self.name_classes)
        self.oracle.picked.connect(self.choose_oracle)
        self.progress.cancelled.connect(self.cancel)

    @property
    def bookmark(self) -> Bookmark | None:
        return self.frame.bookmark if self.frame else None

    def go(self, bookmark: Bookmark) -> None:
        self._move(self.controller.go, bookmark)

    def enter(self, setup: Setup) -> None:
        self._send(self.controller.adopt, setup)

    def leave(self) -> None:
        self.transport.play(False)

    def renew(self, fresh: Callable[[Setup], Setup]) -> None:
        self._send(self.controller.renew, fresh)

    def shut(self) -> None:
        self.leave()
        self.progress.finish()
        super().shut()

    def why_not(self, action: str) -> str:
        if not (frame := self.frame):
            return "" if action == "cancel" else "There is no run yet."
        no_zones = "This strategy makes no zones." * (frame.step.partition is None)
        person = "Only a simulation can do this." * frame.by_person
        full = f"There is room for {MOST_BESIDE} runs." * (len(frame.lanes) == MOST_BESIDE)
        return {
            "until_cut": no_zones,
            "until_zone": no_zones or "Select a zone first." * (not frame.view.zone),
            "until_item": "Select an item on the map first." * (frame.item is None),
            "branch": person or full,
            "add_run": person or full,
            "side_by_side": "Add a run or a branch first." * (len(frame.lanes) == 1),
            "show_truth": "Only a made-up problem has one." * (not frame.scene.truth),
            "find_item": "Ids are hidden while you answer." * frame.scene.blind,
            "copy_command": person,
            "save_setup": person,
            "export_answers": "You have not answered yet." * (not self.controller.answers),
        }.get(action, "")

    def play(self) -> None:
        if self.frame and not self.frame.step.question and not self.frame.by_person:
            self.reset()
        self.transport.play(not self.transport.is_playing)

    def seek(self, labels: int) -> None:
        self._move(self.controller.seek, labels)

    def forward(self) -> None:
        self._move(self.controller.advance, 1)

    def back(self) -> None:
        self._move(self.controller.advance, -1)

    def next_stage(self) -> None:
        self._move(self.controller.advance_stage, 1)

    def previous_stage(self) -> None:
        self._move(self.controller.advance_stage, -1)

    def reset(self) -> None:
        self.seek(0)

    def finish(self) -> None:
        self.seek(len(self.controller.dataset))

    def go_to(self) -> None:
        self.transport.position.setFocus()
        self.transport.position.selectAll()

    def until_cut(self) -> None:
        self._move(self.controller.run_until, "cut")

    def until_zone(self) -> None:
        self._move(self.controller.run_until, "zone")

    def until_item(self) -> None:
        self._move(self.controller.run_until, "item")

    def until_drop(self) -> None:
        self._move(self.controller.run_until, "drop")

    def branch(self) -> None:
        self._move(self.controller.branch)
        self.said.emit("This is now a branch: the settings that you change apply from here on.")

    def add_run(self) -> None:
        self._send(self.controller.add)
        self._look({"side_by_side": True})

    def cancel(self) -> None:
        if self.worker.is_idle and not self.transport.is_playing:
            self._look({"zone": 0, "item": ""})
        self.transport.play(False)
        if self.progress.isVisible():
            self.worker.cancel(self.controller.stop)

    def side_by_side(self) -> None:
        self._send(self.controller.toggle, "side_by_side")

    def show_truth(self) -> None:
        self._send(self.controller.toggle, "truth")

    def find_item(self) -> None:
        id, accepted = QInputDialog.getText(self, "Find an item", "The item's id:")
        if accepted:
            self._send(self.controller.find, id.strip())

    def choose_oracle(self, by_person: int) -> None:
        if self.frame and self.frame.by_person == bool(by_person):
            return
        if by_person:
            self._simulated_at = self.frame.step.labels if self.frame else 0
            self._move(self.controller.hand_to_person)
        else:
            self._move(self.controller.hand_to_data, self._simulated_at)

    def name_classes(self) -> None:
        if self.frame and (classes := dialogs.ask_classes(self, self.frame.scene.task.classes)):
            self._move(self.controller.hand_to_person, classes)

    def may_close(self) -> bool:
        if len(self.controller.answers) == self._saved_answers:
            return True
        choices = {"save": "Save them as a table", "discard": "Discard them"}
        choice = dialogs.choose(self, "Your answers", "Your answers are not saved.", choices)
        return choice == "discard" or (choice == "save" and self.export_answers())

    def export_answers(self) -> bool:
        from alcurio_gui.store.tables import write_csv

        rows = list(self.controller.answers)
        if not (path := dialogs.ask_to_save(self, "Save", "answers.csv", "CSV (*.csv)")):
            return False
        try:
            write_csv(path, dict(zip(rows[0]._fields, zip(*rows, strict=True), strict=True)))
        except AlcurioError as error:
            self.failed.emit(error)
            return False
        self._saved_answers = len(rows)
        return True

    def export_figure(self) -> None:
        self._then = self._offer_figures
        self._move(self.controller.inspect, True)

    def _offer_figures(self, frame: Frame) -> None:
        from alcurio_gui.ui.export import ExportDialog
        from alcurio_gui.ui.figures import run_subjects

        self._send(self.controller.inspect, self.inspector.is_inspecting)
        command = None if frame.by_person else partial(snapshot_command, frame.bookmark)
        ExportDialog(self, run_subjects(frame), command).open()

    def export_log(self) -> None:
        if path := dialogs.ask_to_save(
            self, "Save the run log", "run.jsonl", "JSON lines (*.jsonl)"
        ):
            self._send(lambda: write_log(path, self.controller.trial))

    def copy_command(self) -> None:
        assert self.frame
        QApplication.clipboard().setText(snapshot_command(self.frame.bookmark, {}))
        self.said.emit("Copied the command that draws this map.")

    def _produce(self) -> Frame:
        return self.controller.frame()

    def _send(self, command: Callable[..., object], *args: Any, **kwargs: Any) -> None:
        self.worker.send(command, *args, **kwargs)
        self.progress.watch()

    def _move(self, command: Callable[..., object], *args: Any) -> None:
        """Whatever moves the position by hand ends playback."""
        self.transport.play(False)
        self._send(command, *args)

    def _look(self, changes: dict[str, Any]) -> None:
        self._send(self.controller.look, **changes)

    def _play_on(self, labels: int) -> None:
        if self.worker.is_idle:
            self._send(
                self.controller.advance if labels else self.controller.advance_stage, labels or 1
            )

    def _pick_on_map(self, lane: int, zone: int, item: int) -> None:
        if self.frame and lane in self.frame.scenes:
            id = self.frame.scenes[lane].task.id(item) if item >= 0 else ""
            self._send(self.controller.pick, lane)
            self._look({"zone": zone, "item": id, "feature": ""})

    def _pick_cut(self, labels: int, zone: int) -> None:
        self.seek(labels)
        self._look({"stage": "i", "zone": zone, "item": "", "feature": ""})
        self.inspector.show_tab(CUT_TAB)

    def _inspect_feature(self, feature: str) -> None:
        """Put the feature on an axis too, where a cut along it is a true line."""
        assert self.frame
        axes = self.frame.scene.plane.names
        self._look({"feature": feature, "axes": axes if feature in axes else (feature, axes[1])})

    def _status(self) -> tuple[str, int, int] | None:
        return None if self.worker.is_idle else ("Running", *self.controller.progress)

    def _recover(self) -> None:
        """The controller has taken back the change that it refused."""
        self.transport.play(False)
        self.settings.forget()
        if self.frame:
            self._show(self.frame)
        elif not self._fell_back:  # What cannot be simulated can still be labelled.
            self._fell_back = True
            self.choose_oracle(True)

    def _show(self, frame: Frame) -> None:
        previous, self.frame, settled = self.frame, frame, self.worker.is_idle
        self.progress.finish()
        if not settled:
            self.progress.watch()
        for view in (self.maps, self.curves, self.inspector, self.map_bar):
            view.show_frame(frame)
        self.transport.show_frame(frame, settled)
        self.question.setVisible(frame.by_person)
        if frame.by_person:
            self.question.show_frame(frame)
        self.runs.setVisible(len(frame.lanes) > 1)
        self.runs.show_curves(
            [(lane.title, k) for k, lane in enumerate(frame.lanes)], frame.current
        )
        if settled:
            self.settings.show_setup(frame.setup, frame.sigma, frame.by_person)
            self.oracle.select(frame.by_person)
            for name, each in self.what_if.items():
                allow(each, self.why_not(name))
            if not frame.next_stage:
                self.transport.play(False)
            if then := self._then:
                self._then = None
                then(frame)
        if frame.notice:
            self.said.emit(frame.notice)
        if frame.problem and not (previous and previous.problem is frame.problem):
            self.failed.emit(frame.problem)
