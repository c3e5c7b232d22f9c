"""The controls above the map: its tint, its axes, and where zones are cut."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.tints import tints_for
from alcurio_gui.ui.widgets.basics import Picker, allow, label
from alcurio_gui.ui.widgets.layouts import holding, row

_TINTS = {
    "interest": "Zones' score",
    "mix": "MixRate",
    "density": "Density",
    "zones": "Which zone",
    "utility": "Utility",
    "model": "Model",
    "sub-model": "Sub-models",
    "errors": "Errors",
    "none": "No tint",
}
_CUTTING = {"all": "Zones in all features", "plane": "Zones in this plane"}


class MapBar(QWidget):
    looked = Signal(dict)
    adjusted = Signal(dict)

    def __init__(self) -> None:
        super().__init__()
        self._axes: tuple[str, ...] = ()
        self._shown: object = None
        self.tint = Picker("Tint", "What the map's colours show.", width=9)
        self.x_axis = Picker("Horizontal axis", "The component or feature that runs across.", 8)
        self.y_axis = Picker("Vertical axis", "The component or feature that runs upward.", 8)
        self.cutting = Picker(
            "Where zones are cut",
            "In all features, as in the paper, zones overlap on the map. In this plane they are "
            "exact rectangles, and the model still uses all features.",
            width=14,
        )
        parts = self.x_axis, label("×", "muted"), self.y_axis, 6, self.cutting
        self._projection = holding(row(*parts, spacing=4))
        self.setLayout(row(label("Tint", "muted"), self.tint, None, self._projection))
        self._projection.hide()
        self.tint.picked.connect(self._pick_tint)
        self.cutting.picked.connect(self._pick_cutting)
        for axis in (self.x_axis, self.y_axis):
            axis.picked.connect(self._pick_axes)

    def show_frame(self, frame: Frame) -> None:
        scene, strategy, plane = frame.scene, frame.step.policy.strategy, frame.setup.plane
        self._axes = scene.plane.names
        state = scene.plane, scene.tint, scene.blind, type(strategy), plane, frame.by_person
        if state == self._shown:
            return
        self._shown, why_not = state, tints_for(strategy, scene.blind)
        titles = _TINTS | {"interest": getattr(strategy, "score_name", "Interest")}
        self.tint.offer(titles, scene.tint, why_not)
        self._projection.setVisible(len(scene.task.space.features) > 2)
        for picker, name in zip((self.x_axis, self.y_axis), self._axes, strict=True):
            picker.offer({each: each for each in scene.task.space.names}, name)
        elsewhere = bool(plane) and set(plane) != set(self._axes)
        options = _CUTTING | {"other": f"Zones in {' × '.join(plane)}"} if elsewhere else _CUTTING
        self.cutting.offer(options, "other" if elsewhere else "plane" if plane else "all")
        fixed = "This cannot change while you are the oracle." * frame.by_person
        allow(self.cutting, fixed or why_not["zones"])

    def _pick_tint(self, tint: str) -> None:
        self.looked.emit({"tint": tint})

    def _pick_cutting(self, key: str) -> None:
        if key != "other":
            self.looked.emit({"axes": self._axes, "zone": 0})
            self.adjusted.emit({"plane": self._axes if key == "plane" else ()})

    def _pick_axes(self) -> None:
        axes = self.x_axis.currentData(), self.y_axis.currentData()
        self.looked.emit({"axes": axes if axes[0] != axes[1] else self._axes[::-1]})
