"""The Explore workspace: the user's intent goes to a controller, and its frames to the views."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QApplication

from alcurio_gui.labelling.annotations import Skip
from alcurio_gui.presenters.commands import snapshot_command
from alcurio_gui.presenters.controller import Controller
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.items import Lister
from alcurio_gui.presenters.session_viewer import SessionViewer
from alcurio_gui.presenters.viewer import Viewer
from alcurio_gui.project.answered import sourced
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.project.project import Project
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.ui.explore import outputs
from alcurio_gui.ui.explore.inspector import CUT_TAB
from alcurio_gui.ui.explore.reasons import why_not
from alcurio_gui.ui.explore.transport import Transport
from alcurio_gui.ui.explore.views import ExploreViews
from alcurio_gui.ui.widgets.toast import ProgressToast
from alcurio_gui.ui.worker import nothing


class Explore(ExploreViews):
    title = "Explore"

    def __init__(self, project: Project, bookmark: Bookmark) -> None:
        self._project, dataset = project, project.answered().dataset
        self.controller = controller = Controller(dataset, bookmark)
        self._session, self.answering = project.session, SessionViewer(project)
        is_simulated = dataset.targets and not project.session.is_answering
        self.viewer: Viewer = controller if is_simulated else self.answering
        self.answering.to_present()
        self._simulated = bookmark  # the simulations wait while a person answers
        controller.has_curves = False  # Until the first map is on show.
        self._lister = Lister(project.session)
        super().__init__(dataset, self._produce, self._draft)
        self.frame: Frame | None = None
        self.worker.drafted.connect(self._show_draft)
        self.worker.delivered.connect(self._show)
        self.worker.failed.connect(self._recover)
        self._then: Callable[[Frame], None] | None = None
        self._is_in_front = not self.viewer.by_person  # A person's run is drawn only on request.
        self._fell_back = False
        # The engine works while the views are built.
        if dataset.feature_names:
            self.worker.send(nothing)

        self._make_views(
            self._lister, self.answering, Transport(self.viewer, self.worker, self._send)
        )
        self._move = self.transport.move_by
        if not dataset.feature_names:
            self.show_no_features("no map")
        self.progress = ProgressToast(self, self._status, at_bottom=True)  # clear of the drafts
        self._connect()
        self.progress.watch()

    def _connect(self) -> None:
        controller = self.controller
        for signal, command in (
            (self.runs.picked, controller.pick),
            (self.runs.removed, controller.remove),
            (self.question.revealed, self.answering.reveal),
        ):
            signal.connect(partial(self._send, command))
        self.question.answered.connect(self.browser.answer)
        self.browser.commanded.connect(self._send)
        self.browser.looked.connect(self._look)
        self.browser.said.connect(self.said)
        self.browser.wanted.connect(self.side.show_items)
        self.side.turned.connect(self._open_items)
        self.settings.changed.connect(self._adjust)
        self.inspector.inspecting.connect(self._inspect)
        for view in (self.maps, self.inspector, self.browser.panel.table):
            view.zone_hovered.connect(self.maps.hover_zone)
            view.zone_hovered.connect(self.inspector.hover_zone)
        self.map_bar.looked.connect(self._look)
        self.curve_card.looked.connect(self._look)
        self.inspector.looked.connect(self._look)
        self.inspector.feature_picked.connect(self._inspect_feature)
        self.maps.picked.connect(self._pick_on_map)
        self.call.turn_picked.connect(self._pick_turn)
        self.call.reveal_wanted.connect(partial(self._send, self.answering.reveal, True))
        self.curves.clicked.connect(self.seek)
        self.transport.timeline.cut_picked.connect(self._pick_cut)
        self.listener.refused.connect(self.said)
        self.oracle.picked.connect(self.choose_oracle)
        self.progress.cancelled.connect(self.cancel)

    @property
    def bookmark(self) -> Bookmark | None:
        return self._simulated if self.frame else None

    def go(self, bookmark: Bookmark) -> None:
        self._session.is_answering = False
        self._turn_to(self.controller)
        self._take_answers()
        self._move(self.controller.go, bookmark)

    def enter(self, setup: Setup) -> None:
        self._is_in_front = True
        if self.viewer.by_person:
            self._session.begin_answering()
        self.refresh()
        self._send(nothing if self.viewer.by_person else partial(self.controller.adopt, setup))

    def refresh(self) -> None:
        if self._session.is_answering:
            if self._session.is_blind and not (self.frame and self.frame.scene.blind):
                self._across.hide()  # Until the next frame, it would show true labels.
            self._turn_to(self.answering)
            self._send(self.answering.to_present)
        else:
            self._take_answers()

    def leave(self) -> None:
        self._is_in_front = False
        self._stop_sound()
        if self._session.is_answering:  # Drawing their run would keep Label waiting.
            self.worker.cancel(nothing)
        self.transport.play(False)

    def renew(self, fresh: Callable[[Setup], Setup]) -> None:
        self._send(self.controller.renew, fresh)

    def shut(self) -> None:
        self.leave()
        self.progress.finish()
        super().shut()

    def why_not(self, action: str) -> str:
        return why_not(action, self.frame)

    def play(self) -> None:
        self.transport.toggle()

    def seek(self, labels: int) -> None:
        self.transport.seek(labels)

    def forward(self) -> None:
        self.transport.advance(1)

    def back(self) -> None:
        self.transport.advance(-1)

    def next_stage(self) -> None:
        self.transport.advance_stage(1)

    def previous_stage(self) -> None:
        self.transport.advance_stage(-1)

    def reset(self) -> None:
        self.seek(0)

    def finish(self) -> None:
        self.seek(len(self.dataset))

    def go_to(self) -> None:
        self.transport.position.setFocus()
        self.transport.position.selectAll()

    def until_cut(self) -> None:
        self._move(self.viewer.run_until, "cut")

    def until_zone(self) -> None:
        self._move(self.viewer.run_until, "zone")

    def until_item(self) -> None:
        self._move(self.viewer.run_until, "item")

    def until_drop(self) -> None:
        self._move(self.viewer.run_until, "drop")

    def branch(self) -> None:
        self._move(self.controller.branch)
        self.said.emit("This is now a branch: the settings that you change apply from here on.")

    def add_run(self) -> None:
        self._send(self.controller.add)
        self._look({"side_by_side": True})

    def cancel(self) -> None:
        if self.worker.is_idle and not (self.transport.is_playing or self.browser.is_busy):
            self.browser.deselect()
        self.browser.stop()
        self.transport.play(False)
        if self.progress.isVisible():
            self.worker.cancel(self.viewer.stop)
            self._send(self._lister.stop)
            if self.frame and not self.frame.listing:
                self.side.show_steps()
            if self.frame and not self.frame.inspection and self.inspector.is_inspecting:
                self.inspector.show_tab(0)

    def side_by_side(self) -> None:
        self._send(self.viewer.toggle, "side_by_side")

    def unfold(self) -> None:
        assert self.frame
        self._look({"layout": "projection" if self.frame.is_unfolded else "unfolded"})

    def show_truth(self) -> None:
        self._send(self.viewer.toggle, "truth")

    def find_item(self) -> None:
        self.browser.search()

    def lasso(self) -> None:
        self.browser.toggle_lasso()

    def more_like_this(self) -> None:
        self.browser.more_like_this()

    def typical_clips(self) -> None:
        self.browser.play_typical()

    def choose_oracle(self, by_person: int) -> None:
        if by_person and not self.viewer.by_person:
            self._session.begin_answering()
            self._turn_to(self.answering)
            self._move(self.answering.begin, self._simulated.setup)
        elif not by_person:
            self.go(self._simulated)

    def replay(self) -> None:
        self.listener.replay()

    def play_around(self) -> None:
        self.listener.play_around()

    def unsure(self) -> None:
        self.question.answers.give(Skip.UNSURE)

    def unusable(self) -> None:
        self.question.answers.give(Skip.UNUSABLE)

    def undo(self) -> None:
        self._move(self.browser.keeping_zone(self.answering.undo))

    def redo(self) -> None:
        self._move(self.browser.keeping_zone(partial(self.answering.undo, again=True)))

    def name_classes(self) -> None:
        from alcurio_gui.ui.label.classes import ClassDialog

        question = self.answering.question
        is_started = self._project.session.is_answered(question)
        dialog = ClassDialog(self, question, self._project.dataset, is_started)
        dialog.chosen.connect(partial(self._send, self.answering.edit))
        dialog.open()

    def present(self) -> None:
        assert self.frame
        self.transport.play(False)
        question = self.answering.question if self.frame.by_person else None
        outputs.present(self, self.frame, self.maps.theme, question).left.connect(self.go)

    def export_figure(self) -> None:
        self._then = self._offer_figures
        self._move(self.viewer.inspect, True)

    def _offer_figures(self, frame: Frame) -> None:
        self._send(self.viewer.inspect, self.inspector.is_inspecting)
        outputs.offer_figures(self, frame)

    def export_page(self) -> None:
        assert self.frame
        outputs.offer_page(self, self.frame)

    def export_log(self) -> None:
        outputs.save_log(self, self.viewer)

    def copy_command(self) -> None:
        assert self.frame
        bookmark = self.frame.bookmark.on(sourced(self.frame.setup, self.dataset).source)
        QApplication.clipboard().setText(snapshot_command(bookmark, {}))
        self.said.emit("Copied the command that draws this map.")

    def _take_answers(self) -> None:
        """The project's own answers are targets to simulate with."""
        if (dataset := self._project.answered().dataset) is not self.dataset:
            self.dataset = dataset
            self.settings.show_dataset(dataset)
            self._send(self.controller.use, dataset)

    def _turn_to(self, viewer: Viewer) -> None:
        self.viewer = self.transport.viewer = viewer

    def _produce(self) -> Frame | None:
        viewer = self.viewer
        if (viewer.by_person and not self._is_in_front) or not self.dataset.feature_names:
            return None
        with viewer.lock:
            return self._lister.add_listing(viewer.frame())

    def _draft(self) -> Frame | None:
        return None if self.viewer.by_person else self._lister.draft() or self.controller.draft()

    def _send(self, command: Callable[..., object], *args: Any, **kwargs: Any) -> None:
        def locked(viewer: Viewer) -> None:
            with viewer.lock:
                command(*args, **kwargs)

        self.worker.send(locked, self.viewer)
        self.progress.watch()

    def _adjust(self, values: dict[str, Any]) -> None:
        self._send(self.viewer.adjust, values)

    def _inspect(self, inspecting: bool) -> None:
        for viewer in (self.controller, self.answering):
            self._send(viewer.inspect, inspecting)

    def _look(self, changes: dict[str, Any]) -> None:
        self._send(self.viewer.look, **changes)

    def _pick_on_map(self, lane: int, zone: int, item: int) -> None:
        if self.frame and lane in self.frame.scenes:
            if not self.frame.by_person:
                self._send(self.controller.pick, lane)
            self.browser.pick_on_map(self.frame.scenes[lane], zone, item)

    def _pick_turn(self, id: str) -> None:
        self._send(self.viewer.find, id)

    def _pick_cut(self, labels: int, zone: int) -> None:
        self.seek(labels)
        self._look({"stage": "i", "zone": zone, "item": "", "feature": ""})
        self.side.show_steps()
        self.inspector.show_tab(CUT_TAB)

    def _inspect_feature(self, feature: str) -> None:
        """Put the feature on an axis too, where a cut along it is a true line."""
        assert self.frame
        axes, layout = self.frame.scene.plane.names, self.frame.scene.layout
        axes = axes if feature in axes else (feature, axes[1])
        self._look({"feature": feature, "axes": axes, "layout": layout})

    def _status(self) -> tuple[str, int, int] | None:
        if self.worker.is_idle:
            return None
        return ("Listing the items", 0, 0) if self._lister.is_busy else self.viewer.status

    def _recover(self) -> None:
        """The controller has taken back the change that it refused."""
        self.transport.play(False)
        self.settings.forget()
        if self.frame:
            self._session.is_answering = self.frame.by_person
            self._turn_to(self.answering if self.frame.by_person else self.controller)
            self._show(self.frame)
        elif not self._fell_back:  # What cannot be simulated can still be labelled.
            self._fell_back = True
            self.choose_oracle(True)

    def _show_draft(self, draft: Frame) -> None:
        """Only the views take a draft. The actions keep to the last whole frame."""
        if self.frame and not self.viewer.by_person and not self.frame.by_person:
            if draft.listing:
                self.browser.show_frame(draft, settled=False)
            elif draft.scene.task is self.frame.scene.task:
                draft = replace(draft, listing=self.frame.listing)
            self._draw_run(draft, settled=False)

    def _show(self, frame: Frame | None) -> None:
        if not frame:
            self.progress.finish()
            return
        if not self.frame:
            self._send(setattr, self.controller, "has_curves", True)
        previous, self.frame, settled = self.frame, frame, self.worker.is_idle
        self._simulated = self._simulated if frame.by_person else frame.bookmark
        self.progress.finish()
        if not settled:
            self.progress.watch()
        self._draw(frame, settled)
        if settled:
            self._show_card(frame, self._is_in_front)
            self._show_settings(frame)
            if then := self._then:
                self._then = None
                then(frame)
        if frame.notice:
            self.said.emit(frame.notice)
        if frame.problem and not (previous and previous.problem is frame.problem):
            self.failed.emit(frame.problem)
