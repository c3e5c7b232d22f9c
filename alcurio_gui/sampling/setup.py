"""A set-up: one frozen value from which a whole run follows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.preparation import Preparation
from alcurio_gui.errors import AlcurioError
from alcurio_gui.learn.learner import Learner
from alcurio_gui.learn.model import Model
from alcurio_gui.learn.models import as_model
from alcurio_gui.learn.parzen import Parzen
from alcurio_gui.phrases import listing
from alcurio_gui.readers.source import Source
from alcurio_gui.sampling.catalogue import as_strategy
from alcurio_gui.sampling.strategies.curiosity import Curiosity
from alcurio_gui.sampling.strategy import Strategy, ZoneStrategy
from alcurio_gui.settings import Setting, Settings, setting


@dataclass(frozen=True)
class Policy(Settings):
    """The part of a set-up that may change in the middle of a run."""

    strategy: Strategy = field(default_factory=Curiosity)
    model: Model = field(default_factory=Parzen)
    sigma: float | str = setting(
        "auto",
        "How far a label's influence reaches in a Parzen window, in standard deviations. "
        "auto reads only the features; cv cross-validates on the pool's labels, as the paper does.",
        kind=float,
        low=0.001,
        high=1e6,
        words=("auto", "cv"),
        slider=(0.02, 40),
        label="σ",
    )
    batch: int = setting(1, "Items asked before the models learn again.", low=1, slider=(1, 100))
    decision: str = setting(
        "balanced",
        "How a Parzen window's votes become a class. balanced gives rare classes an equal "
        "hearing, probable takes the most probable class, and threshold is the paper's "
        "leave-one-out rule. It moves the boundary and F1, never the AUC.",
        words=("balanced", "probable", "threshold"),
    )

    @property
    def uses_sigma(self) -> bool:
        return any(model.uses_sigma for model in self.strategy.models(self.model))

    @property
    def has_users_code(self) -> bool:
        """Whether the strategy or the model comes from a plugin or a script."""
        is_built_in = type(self.strategy).__module__.startswith("alcurio_gui.")
        return not is_built_in or bool(getattr(self.model, "edition", 0))

    def decisive(self, learner: Learner, weights: Floats, labels: int) -> Floats:
        """Weights, of shape (classes, points), whose leader at each point is the hard decision."""
        return np.asarray(self.decisive_along(learner, weights[None], [labels])[0])

    def decisive_along(self, learner: Learner, weights: Floats, positions: Sequence[int]) -> Floats:
        """`decisive` at rising positions, of shape (positions, classes, points)."""
        if self.decision == "balanced":
            return learner.balanced(weights, positions)
        return learner.thresholded(weights, positions) if self.decision == "threshold" else weights

    def flat(self, every: bool = False) -> dict[str, Any]:
        """The plain values that `updated` takes: every one, or those that are not defaults."""
        own = self.settings() if every else self.unusual()
        return {"strategy": self.strategy.spec, "model": self.model.spec, **own}

    def updated(self, values: Mapping[str, Any]) -> "Policy":
        """With some values changed. The strategy's and the model's own settings may be named."""
        values = dict(values)
        parts: dict[str, Any] = {}
        for name, read in (("strategy", as_strategy), ("model", as_model)):
            part = read(values.pop(name, getattr(self, name)))
            parts[name] = part.but(**_take(values, part.declared()))
        own = _take(values, self.declared())
        if values:
            raise AlcurioError(f"There is no setting called {listing(values)}.")
        return self.but(**parts, **own)


class Change(NamedTuple):
    """A policy that takes over once a run has this many labels."""

    labels: int
    policy: Policy


@dataclass(frozen=True, repr=False)
class Setup(Settings):
    """Data, preparation, strategy, model and seed."""

    source: Source = field(default_factory=Source)
    preparation: Preparation = field(default_factory=Preparation)
    policy: Policy = field(default_factory=Policy)
    changes: tuple[Change, ...] = ()
    budget: int = setting(250, "Labels in all, start items included.", low=1, slider=(10, 5_000))
    start: str = setting(
        "per-class",
        "The labels that a simulation starts with: one random item of each class, "
        "two random items, or none.",
        words=("per-class", "random", "none"),
    )
    noise: float = setting(
        0.0,
        "The share of answers that a simulated oracle gets wrong.",
        low=0,
        high=0.5,
        label="Oracle noise",
    )
    plane: tuple[str, ...] = setting(
        (), "Cut zones along these two axes only, such as PC1 and PC2, instead of all features."
    )
    seed: int = setting(0, "Fixes every random choice.", low=0, high=2**31 - 1)
    repeat: int = setting(0, "Which of a comparison's repeats this is, from 0.", low=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.plane and not len(self.plane) == len(set(self.plane)) == 2:
            raise AlcurioError(f"plane must name two different axes, not {listing(self.plane)}.")

    def __repr__(self) -> str:
        return f"Setup.of({', '.join(f'{name}={value!r}' for name, value in self.flat().items())})"

    @classmethod
    def of(cls, **values: Any) -> "Setup":
        """A set-up from plain values: `Setup.of(data="toy", strategy="risk", sigma=0.3)`."""
        return cls().updated(values)

    def updated(self, values: Mapping[str, Any]) -> "Setup":
        """With some plain values changed. A policy's values go to the last one to take over."""
        values = dict(values)
        changes = values.pop("changes", ())
        setup = self.but(
            source=self.source.but(**_take(values, Source.declared())),
            preparation=self.preparation.but(**_take(values, Preparation.declared())),
            **_take(values, self.declared()),
        )
        last = self.policies[-1]
        setup = setup.changed_at(last.labels, last.policy.updated(values))
        for change in changes:
            policy_values = dict(change)
            labels = _POSITION.read(policy_values.pop("labels", None))
            setup = setup.changed_at(labels, setup.policy_at(labels).updated(policy_values))
        return setup

    def adjusted(self, values: Mapping[str, Any], dataset: Dataset) -> "Setup":
        """`updated`, letting go of the settings that the new values would leave meaningless."""
        if "target" in values and values["target"] not in dataset.ratings:
            values = {"margin": 0, **values}
        if {"select", "components"} & set(values):
            values = {"plane": (), **values}
        return self.updated(values)

    def flat(self, every: bool = False) -> dict[str, Any]:
        """The plain values that `of` takes: every one, or those that are not defaults."""
        values = {"data": self.source.data, **self.policy.flat(every)}
        for part in (self.source, self.preparation, self):
            values |= part.settings() if every else part.unusual()
        changes = []
        for (_, old), (labels, new) in pairwise(self.policies):
            differing = new.flat(every=True).items() - old.flat(every=True).items()
            changes.append({"labels": labels, **dict(sorted(differing))})
        return values | {"changes": changes} if changes else values

    def values(self) -> dict[str, Any]:
        """What the controls show: every setting, with those of the last policy to take over."""
        policy = self.policies[-1].policy
        parts = self, self.preparation, policy, policy.model, policy.strategy
        return {name: value for part in parts for name, value in part.settings().items()}

    @property
    def policies(self) -> tuple[Change, ...]:
        """Each policy with the position from which it holds."""
        return Change(0, self.policy), *self.changes

    def policy_at(self, labels: int) -> Policy:
        """The policy that chooses the next question once a run has this many labels."""
        for since, policy in reversed(self.changes):
            if since <= labels:
                return policy
        return self.policy

    def changed_at(self, labels: int, policy: Policy) -> "Setup":
        """The same up to a position, and following `policy` from there on."""
        first, *later = *(c for c in self.policies if c.labels < labels), Change(labels, policy)
        return self.but(policy=first.policy, changes=tuple(later))

    def before(self, labels: int) -> "Setup":
        """Without the changes that come at or after a position."""
        return self.but(changes=tuple(c for c in self.changes if c.labels < labels))

    def with_strategy(self, strategy: Strategy) -> "Setup":
        """The same with another strategy throughout."""
        first, *later = (Change(n, p.but(strategy=strategy)) for n, p in self.policies)
        return self.but(policy=first.policy, changes=tuple(later))

    def essential(self, decisions: bool = False) -> "Setup":
        """Without what cannot affect the questions or the AUC, so that equal runs are shared.

        With `decisions`, what affects hard decisions stays too.
        """

        def reduced(policy: Policy) -> Policy:
            decision = policy.decision if decisions and policy.model.uses_sigma else "balanced"
            return policy.but(
                decision=decision, sigma=policy.sigma if policy.uses_sigma else "auto"
            )

        first, *later = (Change(labels, reduced(policy)) for labels, policy in self.policies)
        cuts = any(isinstance(p.strategy, ZoneStrategy) for _, p in self.policies)
        return self.but(policy=first.policy, changes=tuple(later), plane=self.plane if cuts else ())

    def foreknowledge(self) -> list[str]:
        """The preparations that read labels which the run has not asked for."""
        read = {
            "starts from one label of each class": self.start == "per-class",
            "features selected on the whole pool's labels": self.preparation.select,
            "σ cross-validated on the pool's labels": any(
                p.sigma == "cv" and p.uses_sigma for _, p in self.policies
            ),
            "the margin reads the whole pool's ratings": self.preparation.margin > 0,
        }
        return [name for name, used in read.items() if used]


_POSITION = Setting(0, "Where a change takes over.", int, low=0, name="A change's position")


def _take(values: dict[str, Any], names: Mapping[str, object]) -> dict[str, Any]:
    return {name: values.pop(name) for name in names if name in values}
