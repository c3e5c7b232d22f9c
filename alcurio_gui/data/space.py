"""The axes along which a task can be looked at or cut: features, components and emotions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from alcurio_gui.arrays import Floats, Texts
from alcurio_gui.errors import AlcurioError
from alcurio_gui.learn.emotions import EmotionSpace, axis_name, encoder_columns
from alcurio_gui.learn.projection import Components, principal_components
from alcurio_gui.learn.representation import Representation
from alcurio_gui.phrases import listing

_COMPONENTS = 20
_SAMPLE = 3_000
SPREAD = "(spread)"  # The second axis of data with one feature. It only keeps the dots apart.


@dataclass(frozen=True, eq=False)
class Axis:
    """One direction in feature space."""

    name: str
    direction: Floats  # (features,)
    offset: float = 0.0
    scale: float = 1.0
    share: float | None = None  # of the variance, for a component

    @property
    def title(self) -> str:
        return self.name if self.share is None else f"{self.name} ({self.share:.0%} of variance)"

    def place(self, points: Floats) -> Floats:
        """Where prepared `points` lie on this axis, in its own units."""
        if self.name == SPREAD:
            return np.random.default_rng(0).uniform(-1, 1, len(points))
        used = np.flatnonzero(self.direction)
        along = (
            points[:, used[0]] if len(used) == 1 else points @ self.direction.astype(points.dtype)
        )
        return along * self.scale + self.offset


@dataclass(frozen=True, eq=False)
class Space:
    """The prepared features' names and units, and the training side that sets the components."""

    features: tuple[str, ...]
    offsets: Floats
    scales: Floats
    training: Floats
    speakers: Texts | None = None  # of the training side
    test: tuple[Floats, Texts] | None = None  # the test set, if its speakers are known

    @cached_property
    def representation(self) -> Representation:
        """What `gp` learns from. `representation.compact(points)` is a short form of it."""
        representation = Representation(self.training, self.features, self.speakers)
        if self.test:
            representation.introduce(*self.test)
        return representation

    @cached_property
    def _emotions(self) -> dict[str, Floats]:
        """The emotion space's axes by name, in standard deviations, given the encoder."""
        if (columns := encoder_columns(self.features)) is None:
            return {}
        space = EmotionSpace.load()
        directions = np.zeros((len(space.emotions), len(self.features)))
        sample = self.training[:: len(self.training) // _SAMPLE + 1]
        directions[:, columns] = space.standardised(sample[:, columns])
        return dict(zip(map(axis_name, space.emotions), directions, strict=True))

    @cached_property
    def _components(self) -> Components:
        return principal_components(self.training, _COMPONENTS)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Every axis on offer. The first two are the default view."""
        if len(self.features) <= 2:
            return (*self.features, SPREAD)[:2]
        count = min(_COMPONENTS, *self.training.shape)
        components = [f"PC{n + 1}" for n in range(count)]
        return tuple(dict.fromkeys([*components, *self._emotions, *self.features]))

    def axis(self, name: str) -> Axis:
        """The axis of this name."""
        if name not in self.names:
            raise AlcurioError(f'There is no axis "{name}". Choose from: {listing(self.names)}.')
        direction = np.zeros(len(self.features))
        if name in self.features:
            column = self.features.index(name)
            direction[column] = 1
            return Axis(name, direction, float(self.offsets[column]), float(self.scales[column]))
        if name == SPREAD:
            return Axis(name, direction)
        if name in self._emotions:
            return Axis(name, self._emotions[name])
        number = self._components.names.index(name)
        share = float(self._components.shares[number])
        return Axis(name, self._components.directions[number], share=share)
