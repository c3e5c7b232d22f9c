"""Which items are held out for testing."""

import numpy as np

from alcurio_gui.arrays import Bools, Ints
from alcurio_gui.data.dataset import UNLABELLED, Dataset

TEST_SHARE = 0.3  # As in Bondu & Lemaire's emotion experiment.
_TRIES = 50


def has_split(dataset: Dataset) -> bool:
    """Whether the data prescribes a split with items on both sides."""
    return dataset.is_test is not None and 0 < dataset.is_test.sum() < len(dataset)


def held_out(dataset: Dataset, classes: Ints, rng: np.random.Generator) -> tuple[Bools, str]:
    """The test items, and how they were chosen, in words."""
    if dataset.is_test is not None and has_split(dataset):
        return dataset.is_test, "given this split"
    if (speakers := dataset.speaker_codes) is not None and speakers.any():
        return _by_speaker(speakers, classes, rng), "split by speaker"
    return _stratified(classes, rng), "stratified split"


def why_one_class(dataset: Dataset, codes: Ints) -> str:
    """What kept a second class from one side of the split."""
    counts = np.bincount(codes[codes != UNLABELLED])
    if np.count_nonzero(counts) < 2:
        return "Two are needed."
    if np.count_nonzero(counts > 1) < 2:
        return "Two classes need at least two items each: one to learn from and one to test on."
    if has_split(dataset):
        return "Two are needed: change the split, or give its column the role ignore."
    return (
        "Two are needed, and no speaker may be on both sides. "
        "To let them mix, give the speakers' column the role ignore."
    )


def _by_speaker(speakers: Ints, classes: Ints, rng: np.random.Generator) -> Bools:
    """Whole speakers, drawn again while either side lacks a class."""
    people, known = int(speakers.max()) + 1, classes != UNLABELLED
    wanted = len(np.unique(classes[known]))
    best, best_cover = np.zeros(len(classes), dtype=bool), -1
    for _ in range(_TRIES):
        test = rng.permutation(people)[speakers] < max(round(TEST_SHARE * people), 1)
        cover = min(len(np.unique(classes[known & side])) for side in (test, ~test))
        if cover > best_cover:
            best, best_cover = test, cover
        if cover == wanted:
            break
    return best


def _stratified(classes: Ints, rng: np.random.Generator) -> Bools:
    test = np.zeros(len(classes), dtype=bool)
    for label in np.unique(classes[classes != UNLABELLED]):
        members = rng.permutation(np.flatnonzero(classes == label))
        test[members[: round(TEST_SHARE * len(members))]] = True
    return test
