"""Several views of the same items, side by side, as the coordinates of a linear model."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints, Texts
from alcurio_gui.interrupts import may_stop
from alcurio_gui.learn.basis import Bumps, far_apart
from alcurio_gui.learn.emotions import EmotionSpace, encoder_columns
from alcurio_gui.learn.points import ArrayCache, rows_of
from alcurio_gui.learn.projection import principal_components
from alcurio_gui.learn.speakers import Speakers

COMPACT = 100  # coordinates

_SAMPLE = 3_000  # Items from which the views are estimated.
_SITES = 600  # Items among which bumps are placed. More would draw them to outliers.
_OUTLINE = 48  # directions
_CHUNK = 4_096
_FARTHEST = 30.0  # standard deviations
_SMOOTH, _SMOOTHING = 192, 0.002  # directions, and the variance of one that passes half


class Size(NamedTuple):
    """A view's most coordinates, and its mean squared length before any label."""

    coordinates: int
    weight: float


_ENCODER, _EMOTIONS, _BESIDE_ENCODER = Size(384, 1.0), Size(0, 0.5), Size(96, 0.25)
_FEATURES, _WIDE, _NARROW = Size(224, 1.0), Size(32, 0.5), Size(224, 0.5)
_SPEAKERS = Size(32, 0.1)
_CONSTANT = 0.05


class Representation:
    """Turns prepared points into float32 coordinates, whose dot product is the prior kernel.

    It is made from the training side's z-scores, of shape (items, features), and reads no label.
    `views` gives the columns of each view that the data has:

    - `encoder` and `emotions`, if all the encoder's features are among the `names`;
    - `features`, all other columns;
    - `wide` and `narrow`, Gaussian kernels that let a boundary bend, if there is no encoder;
    - `speakers`, each speaker's mean, which is then taken out of the views above;
    - `constant`.

    Where speakers are known, `without_speakers` is the representation that ignores them.
    """

    def __init__(
        self, training: Floats, names: tuple[str, ...] = (), speakers: Texts | None = None
    ) -> None:
        self._training = training
        self._cache = ArrayCache()
        self._sampled = np.random.default_rng(0).permutation(len(training))[:_SAMPLE]
        self.views: dict[str, slice] = {}
        self.width = 0
        self.emotions: tuple[str, ...] = ()
        self.without_speakers: Representation | None = None
        self._speakers: Speakers | None = None
        of_item: Ints = np.zeros(len(training), np.intp)
        if speakers is None or len(set(speakers) - {""}) < 2:
            self._directions = self._flat_views(_bounded(rows_of(training, self._sampled)), names)
            flat, self._speaker_directions = (
                self._flat(training),
                np.empty((self.width, 0), np.float32),
            )
        else:
            self.without_speakers = plain = Representation(training, names)
            self._directions, self.emotions = plain._directions, plain.emotions
            self.width = self._directions.shape[1]
            self.views = {name: at for name, at in plain.views.items() if at.stop <= self.width}
            flat = plain(training)[:, : self.width]
            self._speakers = Speakers(training, flat, speakers)
            may_stop()
            of_item = self._speakers.of(training)
            means = self._speakers.means[of_item[self._sampled]]
            self._speaker_directions = (
                _leading(means, _SPEAKERS.coordinates) * _SPEAKERS.weight**0.5
            )
            self._add_view("speakers", self._speaker_directions.shape[1])

        self._bumps = []
        sites = self._sampled[:_SITES]
        within = flat[sites] - self._means(of_item[sites])
        for name, size in {} if self.emotions else {"wide": _WIDE, "narrow": _NARROW}.items():
            bumps = Bumps.around(far_apart(within.astype(float), size.coordinates))
            middle = bumps(within).mean(axis=0)
            self._bumps.append((bumps, middle, _scale(bumps(within) - middle, size.weight)))
            self._add_view(name, len(middle))
        self._add_view("constant", 1)
        self._coordinates = self._joined(flat, of_item)

    def __call__(self, points: Floats) -> Floats:
        """The coordinates of prepared points, of shape (points, width).

        Those of a read-only array, such as a task's pool or test set, are worked out only once.
        """
        if points is self._training:
            return self._coordinates
        return self._cache.get(points, self._computed)

    def introduce(self, points: Floats, speakers: Texts) -> None:
        """Say who spoke some points from outside the training side, before they are used."""
        if self._speakers:
            self._speakers.introduce(points, self._flat(points), speakers)

    def compact(self, points: Floats) -> Floats:
        """The leading principal components of the coordinates, of shape (points, 1 to 100).

        Their variances fall, and add up to about 1. Unlike the coordinates, they are float64.
        If the training items do not differ, there is one component, which is 0 everywhere.
        """
        if (self.sample == self.sample[0]).all():
            return np.zeros((len(points), 1))
        directions = self._principal[0][:, :COMPACT]
        scale = _scale(self.sample @ directions, 1.0)
        return np.multiply(self(points) @ directions, scale, dtype=float)

    def emotion_coefficients(self, emotion: str) -> Floats:
        """The coefficients whose score is an emotion's z-score, of shape (width,)."""
        column = self.views["emotions"].start + self.emotions.index(emotion)
        coefficients = np.zeros(self.width, np.float32)
        coefficients[column] = (len(self.emotions) / _EMOTIONS.weight) ** 0.5
        return coefficients

    @cached_property
    def sample(self) -> Floats:
        """The coordinates of up to 3,000 training items."""
        return self._coordinates[self._sampled]

    @cached_property
    def outline(self) -> Floats:
        """The pool's mean and its main directions, of shape (up to 49, width).

        A score's variances at these add up to about its mean variance over the pool.
        """
        directions, variances = self._principal
        spread = (directions * np.sqrt(variances)).T[:_OUTLINE]
        return np.vstack([self.sample.mean(axis=0), spread])

    @cached_property
    def smoother(self) -> tuple[Floats, Floats]:
        """Matrices D and U for a ridge regression over `sample`, along its main directions.

        For values v of shape (outputs, sample), the coefficients are v U D' and the fit is v U U'.
        """
        directions, variances = self._principal
        damped = directions / np.sqrt((variances + _SMOOTHING) * len(self.sample))
        return damped, self.sample @ damped

    @cached_property
    def _principal(self) -> tuple[Floats, Floats]:
        centred = self.sample - self.sample.mean(axis=0)
        directions = _leading(centred, _SMOOTH)
        return directions, (centred @ directions).var(axis=0)

    def _computed(self, points: Floats) -> Floats:
        of_point = self._speakers.of(points) if self._speakers else np.zeros(len(points), np.intp)
        return self._joined(self._flat(points), of_point)

    def _flat_views(self, sample: Floats, names: tuple[str, ...]) -> Floats:
        """The directions of the linear views, of shape (features, their coordinates)."""
        everything = np.arange(sample.shape[1])
        parts = []

        def add(name: str, columns: Ints, size: Size, directions: Floats | None = None) -> None:
            values = sample[:, columns]
            if directions is None:
                directions = _leading(values, size.coordinates)
            may_stop()
            part = np.zeros((len(everything), directions.shape[1]), np.float32)
            part[columns] = directions * _scale(values @ directions, size.weight)
            parts.append(part)
            self._add_view(name, part.shape[1])

        if (encoder := encoder_columns(names)) is None:
            add("features", everything, _FEATURES)
        else:
            space = EmotionSpace.load()
            self.emotions = space.emotions
            add("encoder", encoder, _ENCODER)
            add("emotions", encoder, _EMOTIONS, space.standardised(sample[:, encoder]).T)
            add("features", np.setdiff1d(everything, encoder), _BESIDE_ENCODER)
        return np.hstack(parts)

    def _add_view(self, name: str, coordinates: int) -> None:
        if coordinates:
            self.views[name] = slice(self.width, self.width + coordinates)
            self.width += coordinates

    def _flat(self, points: Floats) -> Floats:
        """The linear views of some points, before any speaker's mean is taken out."""
        flat = np.empty((len(points), self._directions.shape[1]), np.float32)
        for rows in _chunks(len(points)):
            flat[rows] = _bounded(points[rows]) @ self._directions
        return flat

    def _means(self, speakers: Ints) -> Floats:
        if self._speakers:
            return self._speakers.means[speakers]
        return np.zeros((len(speakers), self._directions.shape[1]), np.float32)

    def _joined(self, flat: Floats, speakers: Ints) -> Floats:
        """All the views, from the linear ones and each point's row in the speakers' means."""
        coordinates = np.full((len(flat), self.width), _CONSTANT**0.5, np.float32)
        for rows in _chunks(len(flat)):
            means = self._means(speakers[rows])
            within = flat[rows] - means
            bends = [(bumps(within) - middle) * scale for bumps, middle, scale in self._bumps]
            coordinates[rows, :-1] = np.hstack([within, means @ self._speaker_directions, *bends])
        coordinates.flags.writeable = False
        return coordinates


def _bounded(points: Floats) -> Floats:
    """As float32, in which one wild value would overflow, or swamp the sums that it is part of."""
    return points.clip(-_FARTHEST, _FARTHEST, out=np.empty_like(points, np.float32))


def _leading(values: Floats, most: int) -> Floats:
    """The directions along which values vary most, of shape (columns, up to `most`)."""
    if not values.size:
        return np.empty((values.shape[1], 0), np.float32)
    components = principal_components(values, most)
    return components.directions[components.shares > 1e-7].T.astype(np.float32)


def _scale(values: Floats, weight: float) -> float:
    """The factor that gives rows a mean squared length of `weight`."""
    length = float(np.square(values).sum(axis=1).mean())
    return float(np.sqrt(weight / length)) if length > 1e-12 else 0.0


def _chunks(rows: int) -> Iterator[slice]:
    """The work can be stopped between two of them."""
    for start in range(0, rows, _CHUNK):
        if start:
            may_stop()
        yield slice(start, start + _CHUNK)
