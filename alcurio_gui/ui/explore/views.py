"""Explore's views: making them, laying them out, and showing a frame in them."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter

from alcurio_gui.presenters.axes import cutting_plane
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.items import Lister
from alcurio_gui.presenters.session_viewer import SessionViewer
from alcurio_gui.ui.busy_line import BusyLine
from alcurio_gui.ui.calls.panel import CallPanel
from alcurio_gui.ui.explore.browser import Browser
from alcurio_gui.ui.explore.curve_card import CurveCard
from alcurio_gui.ui.explore.inspector import Inspector
from alcurio_gui.ui.explore.map_bar import MapBar
from alcurio_gui.ui.explore.question import QuestionCard
from alcurio_gui.ui.explore.side_panel import SidePanel
from alcurio_gui.ui.explore.transport import Transport
from alcurio_gui.ui.listener import Listener
from alcurio_gui.ui.plots.maps import Maps
from alcurio_gui.ui.widgets.basics import Tabs, allow, label
from alcurio_gui.ui.widgets.curve_list import CurveList
from alcurio_gui.ui.widgets.layouts import column, holding
from alcurio_gui.ui.widgets.setup_panel import FIXED_FOR_A_PERSON, SetupPanel
from alcurio_gui.ui.workspace import Workspace, lay_out

_TOOLS = ("replay", "undo", "name_classes")
_ABOUT_CALL = "The selected item's recording, turn by turn. Esc brings back the learning curve."
_ORACLES = {
    "The data": "The data's own labels answer each question.",
    "Me": "You answer each question, by key or button, starting from no labels.",
}


class ExploreViews(Workspace):
    """The half of Explore that only shows. What the user asks for is carried out by `Explore`."""

    def _make_views(self, lister: Lister, person: SessionViewer, transport: Transport) -> None:
        self.transport = transport
        self._heard: tuple[str, object] | None = None
        self.runs = CurveList("Runs")
        self.settings = SetupPanel(self.dataset)
        self.oracle = Tabs(_ORACLES, style="")
        self.what_if = {name: self.action_button(name) for name in ("branch", "add_run")}
        self.map_bar, self.maps, self.curve_card = MapBar(), Maps(), CurveCard()
        self.curves = self.curve_card.plot
        self.listener = Listener(self)
        self.tools = {name: self.action_button(name, style="quiet") for name in _TOOLS}
        self.question = QuestionCard(self.listener, list(self.tools.values()))
        self.browser = Browser(self, lister, person, self.maps, self.listener)
        self.call = CallPanel(self.listener)
        self.inspector = Inspector(self.action_button("next_stage"), self.browser.typical)
        self.side = SidePanel(self.inspector, self.browser.panel)
        self.busy = BusyLine(self, self.worker)
        self._lay_out()

    def _lay_out(self) -> None:
        what_if = column(label("What if", "muted"), *self.what_if.values(), spacing=5)
        oracle = column(label("Oracle", "muted"), self.oracle, spacing=5)
        panel = column(self.runs, self.settings, None, what_if, 4, oracle)

        map_card = column(self.map_bar, self.maps, spacing=4, margins=8)
        map_card.setStretch(1, 1)
        middle = QSplitter(Qt.Orientation.Vertical, handleWidth=8, childrenCollapsible=False)
        middle.addWidget(holding(upper := column(holding(map_card, "card"), self.question)))
        upper.setStretch(0, 1)
        self._below = holding(column(self.curve_card, margins=6), "card")
        self._about_call = label(_ABOUT_CALL, "muted", wrap=True)
        middle.addWidget(holding(column(self._below, self._about_call, self.call, spacing=2)))
        middle.setSizes([800, 200])
        self._across = across = QSplitter(handleWidth=8, childrenCollapsible=False)
        across.addWidget(middle)
        across.addWidget(self.side)
        across.setSizes([7_200, 2_800])
        lay_out(self, holding(panel), across, self.transport)
        for each in (self.runs, self.question, self._about_call):
            each.hide()

    def _open_items(self, is_open: bool) -> None:
        self.browser.open(is_open)
        if is_open:  # The table is empty until the next frame.
            self.busy.appear()

    def _draw(self, frame: Frame, settled: bool) -> None:
        """A frame is `settled` once it reflects every command."""
        self._draw_run(frame, settled)
        self.browser.show_frame(frame, settled)
        self.question.setVisible(frame.by_person)
        self._below.setVisible(not frame.call)  # The timeline takes the curves' place.
        self._about_call.setVisible(bool(frame.call))
        self.call.show_call(frame.call)

    @property
    def first_colour(self) -> int:
        return self.curves.first_colour

    def colour_runs_from(self, colour: int) -> None:
        """From the next frame on, the runs take the colours in turn from this one."""
        self.curves.first_colour = self.transport.timeline.first_colour = colour

    def _draw_run(self, frame: Frame, settled: bool) -> None:
        """The views that a draft can fill too."""
        for view in (self.maps, self.curve_card, self.inspector, self.map_bar):
            view.show_frame(frame)
        self.transport.show_frame(frame, settled)
        self.runs.setVisible(len(frame.lanes) > 1)
        self.runs.show_curves(
            [(lane.title, k) for k, lane in enumerate(frame.lanes, self.first_colour)],
            frame.current,
        )

    def _show_card(self, frame: Frame, is_in_front: bool) -> None:
        self._across.show()
        heard = frame.scene.task.target, frame.card.items if frame.card else frame.item
        if heard != self._heard and is_in_front:
            self._heard = heard
            self.listener.present(frame.sound)
        self.browser.playlist.follow(frame)
        if frame.by_person:
            self.question.show_frame(frame)
            self.changed.emit()

    def _show_settings(self, frame: Frame) -> None:
        fixed = FIXED_FOR_A_PERSON if frame.by_person else {}
        plane = cutting_plane(frame.scene.task, frame.scene.plane.names)
        self.settings.show_setup(frame.setup, frame.sigma, fixed, plane)
        self.oracle.select(frame.by_person)
        for name, each in (self.what_if | self.tools).items():
            allow(each, self.why_not(name))

    def _stop_sound(self) -> None:
        self._heard = None
        self.browser.stop()
        self.listener.stop()
