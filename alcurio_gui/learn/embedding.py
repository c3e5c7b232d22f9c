"""A neighbour embedding: t-SNE of a sample, with every other point placed by its neighbours."""

import threading
from typing import Any

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.interrupts import Progress
from alcurio_gui.learn.projection import principal_components

SAMPLE = 3_000

_COMPONENTS = 50
_PERPLEXITY = 30
_STEPS, _EXAGGERATED, _AT_A_TIME = 400, 150, 5  # of gradient descent
_NEIGHBOURS = 4
_FARTHEST = 1e6


class Embedding:
    """A map of a sample of shape (items, features). A `fit` that was stopped can go on later."""

    def __init__(self, sample: Floats) -> None:
        self._sample = sample.clip(-_FARTHEST, _FARTHEST)
        self._lock = threading.Lock()
        self._places: Any = None  # (sample, 2)
        self._steps = 0

    def fit(self, progress: Progress) -> None:
        """Run t-SNE to its end, before any `place`. `progress` may raise, to stop."""
        while self._steps < _STEPS:
            progress("Finding each item's neighbours", self._steps, _STEPS)
            with self._lock:
                self._advance()

    def place(self, points: Floats) -> Floats:
        """Where points lie, of shape (2, points). One of the sample gets its own place.

        Any other goes among its nearest, leaving out those that lie far from the very nearest:
        a mean of two clusters would fall in the gap between them.
        """
        distances, nearest = self._search.kneighbors(self._reduced(points))
        places = np.asarray(self._places)[nearest]  # (points, neighbours, 2)
        apart = np.linalg.norm(places - places[:, :1], axis=2)
        weights = (apart <= self._reach) / (distances**2 + 1e-12)
        return np.asarray(np.einsum("pn,pnk->kp", weights, places) / weights.sum(axis=1))

    @property
    def _reach(self) -> float:
        """How far apart on the map two neighbours may lie and still be averaged."""
        return float(np.ptp(np.asarray(self._places), axis=0).max()) / 12

    def _reduced(self, points: Floats) -> Floats:
        return (points.clip(-_FARTHEST, _FARTHEST) - self._mean) @ self._directions.T  # type: ignore[no-any-return]

    def _advance(self) -> None:
        if self._places is None:
            self._begin()
        elif self._steps < _STEPS:
            exaggeration = 12 if self._steps < _EXAGGERATED else 1
            self._places.optimize(_AT_A_TIME, exaggeration=exaggeration, momentum=0.8, inplace=True)
            self._steps += _AT_A_TIME

    def _begin(self) -> None:
        from openTSNE import TSNE  # type: ignore[import-untyped]
        from sklearn.neighbors import NearestNeighbors

        self._mean = self._sample.mean(axis=0, dtype=float)
        self._directions = principal_components(self._sample - self._mean, _COMPONENTS).directions
        reduced = self._reduced(self._sample)
        count = min(_NEIGHBOURS, len(reduced))
        self._search = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(reduced)
        # t-SNE starts from the first two components. The noise parts items that are copies.
        start = np.pad(reduced[:, :2], ((0, 0), (0, 2)))[:, :2] / (reduced[:, 0].std() or 1)
        start += np.random.default_rng(0).normal(0, 0.01, start.shape)
        if len(reduced) < 8:  # Too few to have neighbourhoods.
            self._places, self._steps = start, _STEPS
            return
        self._places = TSNE(
            perplexity=min(_PERPLEXITY, (len(reduced) - 1) // 3),
            initialization=1e-4 * start,
            neighbors="exact",
            negative_gradient_method="bh",
            random_state=0,
        ).prepare_initial(reduced)
