"""What the two ranking studies share: work done a piece at a time, and intervals over folds."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Generic, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from alcurio_gui.arrays import Floats
from alcurio_gui.errors import AlcurioError
from alcurio_gui.studies.statistics import Interval, confidence

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

# The matrices are too small to share out among threads.
one_thread = partial(ThreadpoolController().limit, limits=1)


class Jobs(Generic[K, V]):
    """Does pieces of work by their keys, and keeps each one's result or why it has none."""

    def __init__(self, do: Callable[[K], V]) -> None:
        self._do = do
        self.results: dict[K, V] = {}
        self.problems: dict[K, str] = {}

    def missing(self, keys: Sequence[K]) -> list[K]:
        """Those of the keys that have not been tried."""
        return [key for key in keys if key not in self.results and key not in self.problems]

    def do_next(self, keys: Sequence[K]) -> None:
        """Do the first of the keys that has not been tried, if any."""
        for key in self.missing(keys)[:1]:
            try:
                with one_thread():
                    self.results[key] = self._do(key)
            except AlcurioError as error:
                self.problems[key] = str(error)


def over_folds(samples: Floats) -> Interval:
    """The 95% interval of the mean over the first axis, by Nadeau & Bengio's correction.

    The folds halve the same speakers again and again, so more folds must not shrink it to nothing.
    """
    mean, low, _ = confidence(samples)
    half = (mean - low) * np.sqrt(1 + len(samples))
    return Interval(mean, mean - half, mean + half)
