"""The controls for a set-up: the few that matter most, and the rest behind More."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.preparation import Preparation
from alcurio_gui.data.task import find_target
from alcurio_gui.learn.models import model_names
from alcurio_gui.presenters.tints import why_no_zones
from alcurio_gui.sampling.catalogue import strategies
from alcurio_gui.sampling.setup import Policy, Setup
from alcurio_gui.sampling.strategies.curiosity import Curiosity
from alcurio_gui.studies.presets import FIRST_PLANE
from alcurio_gui.ui.widgets.basics import Picker, allow, button, label, titled
from alcurio_gui.ui.widgets.controls import Form
from alcurio_gui.ui.widgets.layouts import column, holding, row

_DECLARED = {
    **Curiosity.declared(),
    **Policy.declared(),
    **Preparation.declared(),
    **Setup.declared(),
}
_MAIN = ("alpha", "sigma", "margin")
_MORE = (
    "batch",
    "budget",
    "start",
    "noise",
    "decision",
    "per_speaker",
    "select",
    "components",
    "seed",
)
FIXED_FOR_A_PERSON = dict.fromkeys(
    (*Preparation.declared(), *Setup.declared(), "batch"),
    "This cannot change while you are the oracle.",
)


class SetupPanel(QWidget):
    """Reports changes as plain values for `Setup.updated`."""

    changed = Signal(dict)

    def __init__(self, dataset: Dataset) -> None:
        super().__init__()
        self._dataset = dataset
        self._setup = Setup()
        self._shown: object = None
        self.strategy = Picker("Strategy", "How the next item to label is chosen.")
        self.model = Picker("Model", "The classifier that learns from the labels.")
        self.target = Picker("Target", _DECLARED["target"].help)
        self.cutting = Picker(
            "Cut in",
            "Where zones are cut. In a plane, they are exact rectangles on the map of that plane, "
            "and the model still uses all features. In all features, as in the paper, they are "
            "best seen unfolded.",
        )
        self._planes: dict[str, tuple[str, ...]] = {}
        self.cutting.picked.connect(self._pick_plane)
        self.main = Form(_DECLARED[name] for name in _MAIN)
        self.own = Form()  # the settings of the chosen strategy and model
        self.more = Form(_DECLARED[name] for name in _MORE)
        self.ratings = [
            button(
                name,
                f"Learn {name}, high against low, so that the margin applies.",
                self._pick_rating,
                "link",
            )
            for name in list(dataset.ratings)[:2]
        ]
        self._try_rating = holding(
            column(
                label("The margin needs a rating. Try:", "muted"),
                row(*self.ratings, None, spacing=4),
                spacing=0,
            )
        )
        self.toggle = button("More  ▸", "Show or hide the other settings.", self._toggle, "quiet")
        self._rest = holding(column(self.own, self.more, spacing=9))
        self._rest.hide()

        pickers = [self.strategy, self.model, self.target]
        rows = list(map(titled, pickers))
        self._target_row = rows[-1]
        if len(dataset.feature_names) > 2:
            rows.insert(1, titled(self.cutting))
        for picker in pickers:
            picker.picked.connect(self._pick)
        for form in (self.main, self.own, self.more):
            form.changed.connect(self.changed)
        self.setLayout(
            column(*rows, 8, self.main, self._try_rating, self.toggle, self._rest, spacing=6)
        )
        self.layout().setAlignment(self.toggle, Qt.AlignmentFlag.AlignLeft)  # type: ignore[union-attr]
        self.show_dataset(dataset)

    def show_dataset(self, dataset: Dataset) -> None:
        """Take a data set with the same items as before, which may have more targets."""
        self._dataset, self._shown = dataset, None
        self._target_row.setVisible(len(dataset.targets) > 1)

    def show_setup(
        self,
        setup: Setup,
        sigma: float | None,
        fixed: Mapping[str, str],
        axes: tuple[str, ...] = FIRST_PLANE,
    ) -> None:
        """`sigma` is what σ comes to, where that is known, and `fixed` says what cannot change.

        `axes` are those on show, in whose plane zones can be cut.
        """
        state = setup, sigma, fixed, axes, len(strategies()), model_names()
        if state == self._shown:
            return
        self._setup, self._shown = setup, state
        policy, dataset = setup.policies[-1].policy, self._dataset
        strategy, model = policy.strategy, policy.model
        target = find_target(dataset, setup.preparation.target)
        model_key = model.name if model.name in model_names() else model.spec
        self.strategy.offer({name: name for name in strategies()}, strategy.name)
        self.model.offer({name: name for name in (*model_names(), model_key)}, model_key)
        self.target.offer({name: name for name in dataset.targets}, target)
        self.strategy.setAccessibleDescription(strategy.summary)
        self.model.setAccessibleDescription(model.summary)
        own = {**strategy.declared(), **model.declared()}
        self.own.offer(setting for name, setting in own.items() if setting != _DECLARED["alpha"])

        self._offer_planes(setup.plane, axes)
        allow(self.cutting, fixed.get("plane") or why_no_zones(strategy))

        needs = {
            "alpha": (own.get("alpha") == _DECLARED["alpha"], f"{strategy.name} has no α."),
            "sigma": (policy.uses_sigma, "Only a Parzen window has a σ."),
            "decision": (model.uses_sigma, "Only a Parzen window has a threshold."),
            "margin": (target in dataset.ratings, "A margin needs a rating as the target."),
            "per_speaker": (dataset.speakers is not None, "This data names no speakers."),
        }
        why_not = {name: "" if applies else reason for name, (applies, reason) in needs.items()}
        values = setup.values()
        # A user's strategy may have an alpha of its own, which is not this slider's.
        shared = {k: v for k, v in values.items() if k != "alpha" or not why_not["alpha"]}
        why_not |= fixed
        self.main.show_values(shared, why_not, {"sigma": sigma})
        self.more.show_values(shared, why_not)
        self.own.show_values(values, {**strategy.unused(), **fixed})
        for picker in (self.strategy, self.model, self.target):
            allow(picker, why_not.get(picker.accessibleName().lower(), ""))
        self._try_rating.setVisible(
            bool(self.ratings and why_not["margin"]) and "target" not in fixed
        )

    def forget(self) -> None:
        """Have the next `show_setup` set every control, as after a change that was refused."""
        self._shown = None

    def _pick(self, key: str) -> None:
        name = self.sender().accessibleName().lower()  # type: ignore[attr-defined]
        old = self._setup.policies[-1].policy.strategy
        self.changed.emit({name: strategies()[key].like(old) if name == "strategy" else key})

    def _offer_planes(self, plane: tuple[str, ...], axes: tuple[str, ...]) -> None:
        self._planes = {"all": (), "plane": plane if set(plane) == set(axes) else axes}
        if plane not in self._planes.values():
            self._planes["other"] = plane
        titles = {key: " × ".join(each) or "all features" for key, each in self._planes.items()}
        self.cutting.offer(titles, next(k for k, each in self._planes.items() if each == plane))

    def _pick_plane(self, key: str) -> None:
        self.changed.emit({"plane": self._planes[key]})

    def _pick_rating(self) -> None:
        self.changed.emit({"target": self.sender().accessibleName()})  # type: ignore[attr-defined]

    def _toggle(self) -> None:
        self._rest.setVisible(self._rest.isHidden())
        self.toggle.setText("More  ▸" if self._rest.isHidden() else "Less  ▴")
