"""Statistics that turn contours into one number each."""

import functools

import numpy as np

from alcurio_gui.arrays import Bools, Floats


class Statistics:
    """Statistics of some contours over the chosen frames, of which there must be at least one.

    Each has one value for each row of `contours`, which is (contours, frames).
    """

    def __init__(self, contours: Floats, chosen: Bools) -> None:
        self._contours, self._chosen = contours, chosen
        self._values = contours[:, chosen]
        self.mean: Floats = self._values.mean(axis=1)
        self._centred = self._values - self.mean[:, None]
        self._count = self._values.shape[1]

    @functools.cached_property
    def std(self) -> Floats:
        return np.sqrt(self._mean_times(self._centred))

    @property
    def skew(self) -> Floats:
        return self._mean_times(self._centred**2) / (self.std**3 + 1e-9)

    # The ends are the 2nd and 98th percentiles, so that one stray frame does not set them.
    min = property(lambda self: self._percentile(2))
    low = property(lambda self: self._percentile(20))
    median = property(lambda self: self._percentile(50))
    high = property(lambda self: self._percentile(80))
    max = property(lambda self: self._percentile(98))
    range = property(lambda self: self.high - self.low)

    @property
    def trend(self) -> Floats:
        """The rise from first frame to last, along a fitted line."""
        return 6 * self._mean_times(self._time)

    @property
    def arch(self) -> Floats:
        """How far the middle is above the ends, along a fitted parabola."""
        return -45 / 4 * self._mean_times(self._time**2)

    @property
    def change(self) -> Floats:
        """The mean size of a step from one frame to the next."""
        return _mean(np.abs(self._steps))

    @property
    def rising(self) -> Floats:
        """The share of steps that go up."""
        return _mean(self._steps > 0)

    @property
    def jitter(self) -> Floats:
        """The mean distance of a frame from the midpoint of its neighbours."""
        chosen = self._chosen
        bends = np.diff(self._contours, 2)[:, chosen[2:] & chosen[1:-1] & chosen[:-2]]
        return _mean(np.abs(bends)) / 2

    @functools.cached_property
    def _steps(self) -> Floats:
        return np.diff(self._contours)[:, self._chosen[1:] & self._chosen[:-1]]

    @functools.cached_property
    def _sorted(self) -> Floats:
        return np.sort(self._values)

    @functools.cached_property
    def _time(self) -> Floats:
        """From −1 to 1, at the middle of each frame."""
        return np.linspace(-1, 1, 2 * self._count + 1)[1::2]

    def _percentile(self, percent: int) -> Floats:
        return self._sorted[:, round(percent / 100 * (self._count - 1))]

    def _mean_times(self, weights: Floats) -> Floats:
        mean: Floats = np.vecdot(self._centred, weights) / self._count
        return mean


def _mean(values: Floats | Bools) -> Floats:
    """By row, and 0 for a row with nothing in it."""
    mean: Floats = values.sum(axis=1) / max(1, values.shape[1])
    return mean
