"""Who is for development, who for training and who for testing. No group is on two sides."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Bools, Floats, Ints
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.groups import Groups, Tie, grouped
from alcurio_gui.data.margin import Scale
from alcurio_gui.data.preparation import Preparation, prepare
from alcurio_gui.data.splits import MOSTLY_COPIES, about_local_speakers, is_mostly_copies
from alcurio_gui.errors import AlcurioError
from alcurio_gui.learn.points import rows_of
from alcurio_gui.phrases import counted
from alcurio_gui.ranking.margins import find_rating
from alcurio_gui.ranking.precision import TOO_FEW, sides
from alcurio_gui.ranking.selection import SHORTLIST
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.settings import Settings, setting

FEWEST_SPEAKERS = 4
_DEVELOPMENT = 8 / 18  # Lotfian & Busso's share. The rest is halved, to train and to test.
_TUNING_FOLDS = 3  # Two thirds of the development speakers are about as many as later train.
_WILD = 10  # standard deviations. Further out, one feature would decide an item's rank alone.


@dataclass(frozen=True)
class Design(Settings):
    """What is ranked, from which features, and how the data is split."""

    target: str = setting("", "The rating to rank by, such as arousal. By default, the first.")
    features: int = setting(
        50,
        "How many features to keep, chosen on the development speakers.",
        low=1,
        high=SHORTLIST,
        slider=(5, 100),
    )
    rounds: int = setting(
        5,
        "How often the other speakers are halved. Each half is tested once in a round.",
        low=1,
        high=100,
        slider=(1, 20),
    )
    split_by: str = setting(
        "speaker",
        "Whether speakers are kept on one side of every split. By item, a voice can be heard in "
        "training and in testing, which flatters every method. Dialogues, recordings and exact "
        "copies are kept on one side either way.",
        words=("speaker", "item"),
    )
    per_speaker: bool = setting(
        False, Preparation.declared()["per_speaker"].help, label="Normalise per speaker"
    )
    seed: int = setting(0, Setup.declared()["seed"].help, low=0, high=2**31 - 1)


class Split(NamedTuple):
    """A fold's two sides, as masks over the data set. They hold whole groups, rated or not."""

    train: Bools
    test: Bools


class Fold(NamedTuple):
    """One split's rated items, in z-scores and on a scale that come from its training side."""

    train: Floats
    offsets: Floats  # the training items' ratings, less their median
    test: Floats
    sides: Ints  # of the median, for each test item. They are for scoring, never for a method.


class Splits:
    """The development speakers with their own folds, and the folds of the other speakers."""

    def __init__(self, dataset: Dataset, design: Design) -> None:
        self.dataset, self.design = dataset, design
        self.target = find_rating(dataset, design.target)
        self.rating = dataset.ratings[self.target]
        self.rated = ~np.isnan(self.rating.values)
        Scale.of(self.rating, self.rated)  # Refuses constant ratings.
        if not dataset.feature_names:
            raise AlcurioError(
                f"{dataset.name} has ratings but no features to learn from. "
                "Open its recordings, or a table of features with the ratings joined to it."
            )
        # A made-up problem has no voices to keep apart.
        self.split_by = "item" if dataset.truth else design.split_by
        self.groups = self._groups()
        groups = self.groups.codes
        rng = np.random.default_rng(design.seed)
        everyone = rng.permutation(np.unique(groups[self.rated]))
        if len(everyone) < FEWEST_SPEAKERS:
            advice = " Or split by item." if self.split_by == "speaker" else ""
            if Tie.COPY in self.groups.kept:
                advice += " Those that are or share exact copies count as one."
            raise AlcurioError(
                f"{dataset.name} has ratings of {counted(len(everyone), self.unit)}, and needs "
                f"{FEWEST_SPEAKERS}: two for development, one to train and one to test.{advice}"
            )
        first, rest = np.split(everyone, [round(_DEVELOPMENT * len(everyone))])
        self.development = np.isin(groups, first)

        def folds(members: Ints, parts: int) -> list[Split]:
            inside = np.isin(groups, members)
            tests = (np.isin(groups, part) for part in np.array_split(members, parts))
            return [Split(inside & ~test, test) for test in tests]

        self.tuning = folds(first, min(_TUNING_FOLDS, len(first)))
        self.testing = [s for _ in range(design.rounds) for s in folds(rng.permutation(rest), 2)]
        if not all(self.scored(split).any() for split in (*self.tuning, *self.testing)):
            shared = f"Each shares {' or '.join(self.groups.guarded)} with the training side."
            why = MOSTLY_COPIES if is_mostly_copies(dataset) else shared
            raise AlcurioError(f"A fold of {dataset.name} has no test item to score. {why}")

    def z_scores(self, training: Bools, columns: Ints | None = None) -> Floats:
        """Every item's features, as z-scores of the training side. A wild one counts as missing."""
        dataset = self.dataset if columns is None else _with_columns(self.dataset, columns)
        return self._z_scores(dataset, training)

    def development_z_scores(self) -> Floats:
        """Those of the rated development items, with all their features."""
        dataset, rows = self.dataset, np.flatnonzero(self.development)
        speakers = None if dataset.speakers is None else dataset.speakers[rows]
        features, names = rows_of(dataset.features, rows), dataset.feature_names
        part = Dataset(dataset.name, dataset.ids[rows], features, names, speakers=speakers)
        values = self._z_scores(part, np.ones(len(rows), dtype=bool))
        return rows_of(values, np.flatnonzero(self.rated[rows]))

    def _z_scores(self, dataset: Dataset, training: Bools) -> Floats:
        how = Preparation(per_speaker=self.design.per_speaker)
        values = prepare(dataset, how, training, np.zeros(len(dataset), dtype=int)).values
        for number, column in enumerate(values.T):
            wild = np.flatnonzero(np.abs(column) > _WILD)
            # If wild values make up most of the variance, they have squeezed the others together.
            if len(wild) and np.square(column[wild]) @ training[wild] > training.sum() / 2:
                alone = _with_columns(dataset, np.array([number]))
                alone.features[wild] = np.nan
                column[:] = self._z_scores(alone, training)[:, 0]
            column[wild] = 0
        return values

    def offsets(self, training: Bools) -> Floats:
        """The ratings of the training side's rated items, scaled and less their median."""
        values = self.rating.values[training & self.rated]
        if not np.ptp(values):
            raise AlcurioError(TOO_FEW)
        return Scale.of(self.rating, training).offsets(values)

    def fold(self, split: Split, x: Floats) -> Fold:
        """A split's rated items, given every item's z-scores."""
        train, test = np.flatnonzero(split.train & self.rated), np.flatnonzero(self.scored(split))
        offsets, test_sides = self.offsets(split.train), sides(self.rating.values[test])
        return Fold(x[train].astype(float), offsets, x[test].astype(float), test_sides)

    def scored(self, split: Split) -> Bools:
        """A split's rated test items, without those tied to what trained or tuned its model."""
        seen = (split.train | self.development) & ~split.test
        return split.test & self.rated & ~self.groups.unscored(split.test, seen)

    @property
    def unit(self) -> str:
        """What one group is, as a noun."""
        kept = [tie for tie in self.groups.kept if tie is not Tie.COPY]
        if len(kept) == 1:
            return kept[0].removesuffix("s")
        return "group" if kept or self.groups.are_stretches else "item"

    @property
    def words(self) -> str:
        """The folds and what they keep apart, for a caption."""
        folds = f"{len(self.testing)} folds by {self.unit}"
        apart = "; ".join([self.groups.words, *about_local_speakers(self.dataset)])
        return folds if self.dataset.truth else f"{folds} ({apart})"

    def _groups(self) -> Groups:
        dataset = self.dataset
        if self.split_by == "item":
            ties = dict(dataset.ties)
            ties.pop(Tie.SPEAKER, None)
            starts = dataset.audio.starts if dataset.audio else None
            return replace(grouped(ties, len(dataset), starts, FEWEST_SPEAKERS), ties=dataset.ties)
        if not set(dataset.groups.kept) - {Tie.COPY}:
            named = "only one speaker" if Tie.SPEAKER in dataset.ties else "no speakers"
            raise AlcurioError(
                f"{dataset.name} names {named}, so none can be held out. Give it a column named "
                "speaker or a speaker pattern (--speakers), or split by item (--split-by item)."
            )
        return dataset.groups


def _with_columns(dataset: Dataset, columns: Ints) -> Dataset:
    """The data set with a copy of some of its features."""
    names = tuple(dataset.feature_names[column] for column in columns)
    return replace(dataset, features=dataset.features[:, columns], feature_names=names)
