"""What sets a zone apart, and what drives a component, in words. No label is read."""

import numpy as np
from cachetools import LRUCache

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.task import Task
from alcurio_gui.learn.emotions import encoder_columns
from alcurio_gui.presenters.axes import emotion_axes
from alcurio_gui.presenters.feature_words import words_for

_MOST_VALUES = 200_000  # Of a large zone or pool, an even sample of this many values is read.
_LEAST_SHIFT = 0.4  # standard deviations from the pool's mean that are worth a word
_LEAST_CORRELATION = 0.2
_LEAST_EMOTION = 0.7  # standard deviations


class Traits:
    """Describes groups of pool items by the data's own features, before any preparation."""

    def __init__(self, task: Task) -> None:
        dataset = task.dataset
        self._task = task
        self._words = words_for(dataset.feature_names, dataset.audio is not None)
        self._weights = np.array([words.weight for words in self._words])
        encoder = encoder_columns(dataset.feature_names)
        if encoder is not None and len(encoder) < len(self._words):
            self._weights[encoder] = 0  # "Higher whisper_721" tells nobody anything.
        self._sample = self._sampled(np.arange(len(task.rows)))
        values = self._values(self._sample)
        self._means = values.mean(axis=0).filled(0)
        deviations = values.std(axis=0).filled(0)
        self._deviations = np.where(deviations > 1e-11 * np.abs(self._means), deviations, np.inf)
        # Features that are told in the same two words, and whether each has them the other way up.
        pairs = ["|".join(sorted([words.more, words.less])) for words in self._words]
        self._kin = np.unique(pairs, return_inverse=True)[1]
        self._signs = np.array([1 if words.more < words.less else -1 for words in self._words])
        self._emotions = emotion_axes(task)
        self._emotion_scores = np.array(
            [task.space.axis(n).place(task.pool) for n in self._emotions]
        )
        self._described: LRUCache[int, tuple[Ints, list[str]]] = LRUCache(1_024)

    def of_zone(self, members: Ints) -> list[str]:
        """Up to three ways in which some items differ most from the pool, strongest first."""
        if id(members) not in self._described:
            shifts = self._scores(self._sampled(members)).mean(axis=0).filled(0)
            self._described[id(members)] = members, self._phrases(shifts, _LEAST_SHIFT)
        return self._described[id(members)][1]

    def emotion(self, members: Ints) -> list[str]:
        """The emotion that some items sound most like, such as ["sounds angry"], if any."""
        if not (self._emotions and len(members)):
            return []
        means = self._emotion_scores[:, members].mean(axis=1)
        return [self._emotions[means.argmax()].lower()] if means.max() >= _LEAST_EMOTION else []

    def correlations(self, places: Floats) -> Floats:
        """Each feature's correlation with the pool's places along an axis."""
        along = places[self._sample] - places[self._sample].mean()
        products = self._scores(self._sample) * (along / (along.std() or 1))[:, None]
        return np.asarray(products.mean(axis=0).filled(0)).clip(-1, 1)

    def of_axis(self, correlations: Floats) -> list[str]:
        """Up to three things that grow along an axis, given its `correlations`."""
        return self._phrases(correlations, _LEAST_CORRELATION)

    def _sampled(self, items: Ints) -> Ints:
        """Drawn at random, as every n-th row of a sorted table may be of one kind."""
        most = min(max(_MOST_VALUES // len(self._words), 100), 2_000)
        if len(items) <= most:
            return items
        return np.random.default_rng(0).choice(items, most, replace=False)

    def _values(self, items: Ints) -> np.ma.MaskedArray:
        values = self._task.dataset.features[self._task.rows[items]].astype(float)
        return np.ma.masked_invalid(
            values.clip(-1e150, 1e150, where=np.isfinite(values), out=values)
        )

    def _scores(self, items: Ints) -> np.ma.MaskedArray:
        """Z-scores of shape (items, features), with missing values masked."""
        return np.ma.asarray((self._values(items) - self._means) / self._deviations)

    def _phrases(self, amounts: Floats, least: float) -> list[str]:
        """Features that share their words speak as one: a low minimum alone is not "quieter"."""
        sums = np.bincount(self._kin, self._signs * amounts)
        counts = np.bincount(self._kin, np.isfinite(self._deviations)).clip(1)
        amounts = self._signs * (sums / counts)[self._kin]
        strengths = np.abs(amounts) * self._weights * (np.abs(amounts) >= least)
        by_topic: dict[str, str] = {}
        has_plain_words = False  # After those, a bare name would only be noise.
        for feature in np.argsort(-strengths, kind="stable"):
            if len(by_topic) == 3 or not strengths[feature]:
                break
            words = self._words[feature]
            if not (words.is_quoted and has_plain_words):
                phrase = words.more if amounts[feature] > 0 else words.less
                by_topic.setdefault(words.family or words.topic, phrase)
                has_plain_words = not words.is_quoted
        return list(by_topic.values())
