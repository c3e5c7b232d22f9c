"""The controls above the map: its layout, its tint and its axes. None of them changes the run."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from alcurio_gui.presenters.axes import NEIGHBOUR_AXES, axes_for
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.tints import tints_for, why_no_zones
from alcurio_gui.ui.widgets.basics import Picker, Tabs, allow, described, label
from alcurio_gui.ui.widgets.layouts import holding, row

_LAYOUTS = {
    "Projection": "Place the items by two axes.",
    "Unfolded": "Give each zone a cell of its own, and write each cut's rule on its line.",
}
_TINTS = {
    "interest": "Zones' score",
    "mix": "MixRate",
    "density": "Density",
    "utility": "Utility",
    "model": "Model",
    "sub-model": "Sub-models",
    "errors": "Errors",
    "none": "No tint",
}
_AXES = {
    "Horizontal axis": "What runs across: a component, t-SNE, an emotion, the model, a feature.",
    "Vertical axis": "What runs upward.",
}


class MapBar(QWidget):
    looked = Signal(dict)

    def __init__(self) -> None:
        super().__init__()
        self._axes: tuple[str, ...] = ()
        self._first: tuple[str, ...] = ()  # the default axes
        self._layout = "auto"
        self._shown: object = None
        self.layouts = Tabs(_LAYOUTS)
        self.tint = Picker("Tint", "What the map's colours show.", width=8)
        self.x_axis, self.y_axis = (Picker(name, tip, 6) for name, tip in _AXES.items())
        axes = row(self.x_axis, label("×", "muted"), self.y_axis, spacing=4)
        self._pickers = holding(axes)
        bar = row(self.layouts, None, self._pickers, 4, label("Tint", "muted"), self.tint)
        self.setLayout(bar)
        self._pickers.hide()
        for place in (0, 2):
            axes.setStretch(place, 1)
        self._pickers.setMaximumWidth(330)
        bar.setStretchFactor(self._pickers, 9)  # Long names get what room there is.
        self.layouts.picked.connect(self._pick_layout)
        self.tint.picked.connect(self._pick_tint)
        for axis in (self.x_axis, self.y_axis):
            axis.picked.connect(self._pick_axes)

    def show_frame(self, frame: Frame) -> None:
        scene, strategy = frame.scene, frame.step.policy.strategy
        self._axes, self._first = scene.plane.names, scene.task.space.names[:2]
        # Naming a tint or axes must not change a layout that was chosen automatically.
        self._layout = scene.layout if scene.is_unfolded else frame.view.layout
        self.layouts.select(frame.is_unfolded)
        allow(self.layouts.buttons[1], "" if frame.has_zones else why_no_zones(strategy))
        state = scene.plane, scene.tint, scene.blind, type(strategy)
        if state == self._shown:
            return
        self._shown = state
        titles = _TINTS | {"interest": getattr(strategy, "score_name", "Interest")}
        self.tint.offer(titles, scene.tint, tints_for(strategy, scene.blind))
        self._pickers.setVisible(not scene.plane.is_whole)
        why_not = axes_for(scene.task, scene.blind)
        for axis, (picker, name) in enumerate(zip((self.x_axis, self.y_axis), _AXES, strict=True)):
            picker.offer({each: each for each in why_not}, self._axes[axis], why_not)
            described(picker, name, f"{_AXES[name]}\n{scene.plane.drivers(axis)}".strip())

    def _pick_layout(self, index: int) -> None:
        self.looked.emit({"layout": list(_LAYOUTS)[index].lower()})

    def _pick_tint(self, tint: str) -> None:
        self.looked.emit({"tint": tint, "layout": self._layout})

    def _pick_axes(self) -> None:
        across, up = self.x_axis.currentData(), self.y_axis.currentData()
        axes = (across, up) if across != up else self._axes[::-1]
        # One of t-SNE's axes means nothing without the other, so they come and go together.
        if len(others := [name for name in axes if name not in NEIGHBOUR_AXES]) == 1:
            if others[0] in self._axes:
                axes = NEIGHBOUR_AXES
            else:
                first = next(name for name in self._first if name != others[0])
                axes = tuple(first if name in NEIGHBOUR_AXES else name for name in axes)
        self.looked.emit({"axes": axes, "layout": self._layout})
