"""Active learning from pairs. A run offers `ask` and `tell`, and does not know who answers."""

from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.errors import AlcurioError
from alcurio_gui.learn.projection import principal_components
from alcurio_gui.phrases import listing
from alcurio_gui.ranking.choice import STRATEGIES, checked
from alcurio_gui.ranking.preference import Belief, Scores

_COMPONENTS = 50
_PRIOR_SPREAD = 0.5  # The standard deviation of the scores before any answer, in log odds.
# A pair comes from this many of the items asked about least. A wider choice favours outliers, and
# asking about an item again repeats whatever the features miss in it.
_CANDIDATES = 32


class Preference(StrEnum):
    """Which of two items is higher. Unsure teaches nothing, but is not asked again."""

    A = "A"
    B = "B"
    SAME = "same"
    UNSURE = "unsure"


_SIGNS = {Preference.A: 1, Preference.B: -1, Preference.SAME: 0}


class Pair(NamedTuple):
    """Two rows of the pool."""

    a: int
    b: int


class Judgement(NamedTuple):
    """An answer about a pair."""

    pair: Pair
    answer: Preference


class PairRun:
    """Chooses pairs to ask about, and scores the pool from the answers.

    Its questions and scores follow from its arguments alone. To undo or to reopen a project,
    `retell` it the judgements that stand.
    """

    def __init__(
        self,
        pool: Floats,
        strategy: str = "information",
        seed: int = 0,
        judgements: Iterable[Judgement] = (),
        unusable: Iterable[int] = (),
    ) -> None:
        """`pool` holds z-scores, as `Task.pool` does. No `unusable` item is asked about."""
        self.strategy, self.seed, self.unusable = checked(strategy), seed, set(unusable)
        pool = _squashed(pool)
        self._centre = pool.mean(axis=0)
        pool -= self._centre
        directions = principal_components(pool, _COMPONENTS).directions.T
        spread = np.linalg.norm(pool @ directions) / np.sqrt(len(pool))
        self._projection = directions * _PRIOR_SPREAD / (spread or 1)
        self._points = pool @ self._projection
        self._covariance = self._points.T @ self._points / len(pool)
        self._belief = Belief.prior(directions.shape[1])
        self.retell(judgements)

    @property
    def judgements(self) -> list[Judgement]:
        """The latest answer about each pair, in the order of first asking."""
        return list(self._judgements.values())

    def ask(self) -> Pair | None:
        """The next pair, with its sides in random order, or None once every pair is answered."""
        rng = np.random.default_rng([self.seed, len(self._judgements)])
        order = np.argsort(self._times_asked + rng.random(len(self._times_asked)))
        usable = order[~np.isin(order, list(self.unusable))] if self.unusable else order
        items = usable[:_CANDIDATES].tolist()
        while not (open_pairs := self._open_pairs(items)).size:
            if len(items) == len(usable):
                return None
            items = usable[: 2 * len(items)].tolist()
        utilities = STRATEGIES[self.strategy](self.belief, self._points[items], self._covariance)
        # Rounded, so that ties stay ties however the belief was reached.
        best = open_pairs[utilities.ravel()[open_pairs].round(10).argmax()]
        a, b = rng.permutation(divmod(best, len(items)))
        return Pair(items[a], items[b])

    def tell(self, pair: tuple[int, int], answer: Preference | str) -> None:
        """Any pair may be answered, asked or not. A second answer replaces the first."""
        a, b = map(int, pair)
        if a == b or not 0 <= min(a, b) <= max(a, b) < len(self._points):
            raise AlcurioError(f"{a} and {b} are not two different items of the pool.")
        if answer not in tuple(Preference):
            raise AlcurioError(f'The answer must be one of {listing(Preference)}, not "{answer}".')
        self._judgements[frozenset((a, b))] = Judgement(Pair(a, b), Preference(answer))
        for one, other in ((a, b), (b, a)):
            self._partners[one].add(other)
            self._times_asked[one] = len(self._partners[one])
        self._is_fitted = False

    def retell(self, judgements: Iterable[Judgement]) -> None:
        """Forget every answer, and take these."""
        self._partners: defaultdict[int, set[int]] = defaultdict(set)
        self._times_asked = np.zeros(len(self._points))
        self._judgements: dict[frozenset[int], Judgement] = {}
        self._is_fitted = False
        for pair, answer in judgements:
            self.tell(pair, answer)

    @property
    def belief(self) -> Belief:
        """The model of the answers so far. It is fitted when it is first needed."""
        if not self._is_fitted:
            self._belief, self._is_fitted = self._fitted(self.judgements), True
        return self._belief

    def scores(self, items: Floats | None = None) -> Scores:
        """The pool's scores, or those of other items in the same z-scores. The pool's mean is 0."""
        points = (
            self._points if items is None else (_squashed(items) - self._centre) @ self._projection
        )
        return self.belief.scores(points)

    def scores_after(self, judgements: Iterable[Judgement]) -> Scores:
        """The pool's scores, had these been the answers."""
        return self._fitted(judgements).scores(self._points)

    def _fitted(self, judgements: Iterable[Judgement]) -> Belief:
        rows = [(*pair, _SIGNS[answer]) for pair, answer in judgements if answer in _SIGNS]
        a, b, signs = np.array(rows, dtype=int).reshape(-1, 3).T
        return self._belief.refitted(self._points[a] - self._points[b], signs)

    def _open_pairs(self, items: list[int]) -> Ints:
        """The unanswered pairs among some items, as places in their square table."""
        is_open = ~np.tri(len(items), dtype=bool)
        places = {item: place for place, item in enumerate(items)}
        for item in self._partners.keys() & places.keys():
            met = [places[each] for each in self._partners[item] & places.keys()]
            is_open[places[item], met] = False
        return np.flatnonzero(is_open)


def _squashed(z_scores: Floats) -> Floats:
    """Pulls in outliers, which a strategy seeks out and a linear score is least right about."""
    return np.asarray(np.tanh(z_scores / 1.5))
