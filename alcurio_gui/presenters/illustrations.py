"""What a lesson adds to the map: the kernel under σ, the oracle's mistakes, the rating axis."""

from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.margin import Scale, training_classes
from alcurio_gui.presenters.scene import Scene

_BINS = 48


class Kernel(NamedTuple):
    """How much a label's vote counts at a distance, in standard deviations."""

    sigma: float
    reach: float  # the distance worth drawing, which stays the same while σ moves

    @classmethod
    def of(cls, scene: Scene) -> "Kernel | None":
        """None if the run has no Parzen window."""
        sigma, features = scene.step.sigma, scene.task.pool.shape[1]
        return cls(sigma, 1.25 * features**0.5) if sigma else None

    def votes(self, distances: Floats) -> Floats:
        return np.exp(-((distances / self.sigma) ** 2) / 2)


class Disc(NamedTuple):
    """The points of the map within σ of a labelled item."""

    item: int
    radii: Floats  # along the two axes, in their own units

    @classmethod
    def of(cls, scene: Scene) -> "Disc | None":
        """Around the label nearest the middle. None unless the map shows the whole space."""
        step, plane = scene.step, scene.plane
        if scene.is_unfolded or not (plane.is_whole and step.sigma and step.labels):
            return None
        nearest = np.linalg.norm(scene.task.pool[step.labelled], axis=1).argmin()
        scales = np.array([scene.task.space.axis(name).scale for name in plane.names])
        return cls(int(step.labelled[nearest]), step.sigma * scales)


def mistakes(scene: Scene) -> Ints:
    """The items to which a noisy simulated oracle gave the wrong class."""
    step = scene.step
    if scene.blind or not step.setup.noise:
        return step.labelled[:0]
    return step.labelled.compress(step.answers != scene.task.truth[step.labelled])


class RatingAxis(NamedTuple):
    """The training side's ratings, and the margin among them."""

    name: str
    edges: Floats  # (bins + 1,), in the raters' units
    counts: Ints  # (3, bins): low, high, and left out
    band: tuple[float, float]  # the margin's ends, in the raters' units

    @classmethod
    def of(cls, scene: Scene) -> "RatingAxis | None":
        """None if the target is no rating."""
        task, margin = scene.task, scene.step.setup.preparation.margin
        if not (rating := task.dataset.ratings.get(task.target)):
            return None
        scale = Scale.of(rating, task.is_training)
        values = rating.values[task.is_training & ~np.isnan(rating.values)]
        sides = training_classes(scale.offsets(values), margin)
        distinct = np.unique(values.round(9))
        # Means of a few whole numbers take few values, and other bins would show false gaps.
        bins = min(round(np.ptp(distinct) / np.diff(distinct).min()) + 1, _BINS)
        half = np.ptp(distinct) / (bins - 1) / 2
        edges = np.linspace(distinct[0] - half, distinct[-1] + half, bins + 1)
        groups = sides == 0, sides == 1, sides < 0
        counts = np.array([np.histogram(values[group], edges)[0] for group in groups])
        reach = margin / 4 * (scale.high - scale.low)
        return cls(task.target, edges, counts, (scale.centre - reach, scale.centre + reach))
