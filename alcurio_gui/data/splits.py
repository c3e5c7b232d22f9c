"""Which items are held out for testing, and what that keeps apart."""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from alcurio_gui.arrays import Bools, Ints
from alcurio_gui.data.copies import NONE
from alcurio_gui.data.dataset import UNLABELLED, Dataset
from alcurio_gui.data.groups import (
    TEST_SHARE,
    Groups,
    Tie,
    about_unknown_voices,
    in_a_list,
    tied_to,
    whole_groups,
)
from alcurio_gui.phrases import counted

GIVEN = "given this split"
MOSTLY_COPIES = (
    "Most items have exactly the same features as another, and a copy of a training item is never "
    "scored. Add other items, or features that tell these apart."
)

_TRIES = 50
_FAIR_SHARES = 0.1, 0.6  # of the labelled items, for the test set


def has_split(dataset: Dataset) -> bool:
    """Whether the data prescribes a split with items on both sides."""
    return dataset.is_test is not None and 0 < dataset.is_test.sum() < len(dataset)


def held_out(dataset: Dataset, classes: Ints, rng: np.random.Generator) -> tuple[Bools, str]:
    """The items that stay out of the pool, and what that keeps apart, in words.

    Those of them that are `unscored` must stay out of the test set too.
    """
    if dataset.is_test is not None and has_split(dataset):
        return dataset.is_test, kept_apart(dataset)
    return _drawn(dataset.groups, classes, rng), kept_apart(dataset)


def unscored(dataset: Dataset, test: Bools) -> Bools:
    """The held-out items that a model would know from the pool, such as copies of its items."""
    if dataset.truth or not test.any():
        return np.zeros(len(dataset), dtype=bool)
    if not has_split(dataset):
        return dataset.groups.unscored(test, ~test)
    copies = dataset.ties.get(Tie.COPY)
    return np.zeros(len(dataset), dtype=bool) if copies is None else test & tied_to(copies, ~test)


def kept_apart(dataset: Dataset) -> str:
    """What a simulation's split keeps apart, and what may be on both sides of it."""
    if dataset.is_test is None or not has_split(dataset):
        return "; ".join([dataset.groups.words, *about_local_speakers(dataset)])
    if dataset.truth:  # A made-up problem has no voices.
        return GIVEN
    test, apart, parts = dataset.is_test, [], []
    for tie, codes in dataset.ties.items():
        crossing = codes[test & tied_to(codes, ~test)]
        if not len(crossing):
            apart.append(tie)
        elif tie is Tie.COPY:
            parts.append(f"{counted(len(crossing), 'test item')} unscored, as copies of pool items")
        else:
            parts.append(f"{counted(len(np.unique(crossing)), tie[:-1])} on both sides")
    given = f"{GIVEN}, with {in_a_list(apart)} kept apart" if apart else GIVEN
    return "; ".join(
        [given, *parts, *about_unknown_voices(dataset.ties), *about_local_speakers(dataset)]
    )


def about_local_speakers(dataset: Dataset) -> list[str]:
    """A warning, if speakers have names such as call1.wav/agent and call2.wav/agent."""
    names = () if dataset.speakers is None else set(dataset.speakers)
    roles = [name.rpartition("/")[2] for name in names if "/" in name]
    if len(set(roles)) == len(roles):
        return []
    return ["speakers are known only within a recording, so voices may be on both sides"]


def is_mostly_copies(dataset: Dataset) -> bool:
    """Whether over half of the items have an exact copy."""
    copies = dataset.ties.get(Tie.COPY)
    return copies is not None and bool((copies != NONE).mean() > 0.5)


def why_one_class(dataset: Dataset, codes: Ints) -> str:
    """What kept a second class from one side of the split."""
    counts = np.bincount(codes[codes != UNLABELLED])
    if np.count_nonzero(counts) < 2:
        return "Two are needed."
    if np.count_nonzero(counts > 1) < 2:
        return "Two classes need at least two items each: one to learn from and one to test on."
    if dataset.is_test is not None and has_split(dataset):
        copied = unscored(dataset, dataset.is_test).any()
        cause = "Copies of the pool's items are not scored. " if copied else ""
        return f"{cause}Two are needed: change the split, or give its column the role ignore."
    kept = dataset.groups.kept
    if is_mostly_copies(dataset):
        return f"Two are needed. {MOSTLY_COPIES}"
    if Tie.SPEAKER in kept:
        return (
            "Two are needed, and no speaker may be on both sides. To let them mix, give the "
            "speakers' column the role ignore, or use the speaker pattern none."
        )
    units = in_a_list(kept) if kept else "stretches of time"
    return (
        f"Two are needed, and {units} stay on one side. Add items of each class from elsewhere, "
        "or prescribe the sides in a column named split."
    )


def _drawn(groups: Groups, classes: Ints, rng: np.random.Generator) -> Bools:
    """Whole groups, drawn again while a side lacks a class or the sides are lopsided."""
    known = classes != UNLABELLED
    if not known.any():
        return np.zeros(len(classes), dtype=bool)
    kinds = int(classes.max()) + 1
    at_random = (whole_groups(groups, rng) for _ in range(_TRIES))
    by_class = islice(_stratified(groups, classes, rng), _TRIES)
    if groups.count == len(classes) and not groups.guarded and Tie.SPEAKER not in groups.kept:
        return next(by_class)
    # A class can be on both sides only if two groups have it.
    pairs = np.unique(groups.codes[known] * kinds + classes[known])
    wanted = int(np.count_nonzero(np.bincount(pairs % kinds) > 1))
    best, best_merit = np.zeros(len(classes), dtype=bool), (-1, 0.0)
    draws = (at_random, by_class) if Tie.SPEAKER in groups.kept else (by_class, at_random)
    for test in chain(*draws):
        sides = ~test, test & ~groups.unscored(test, ~test)
        in_pool, in_test = (np.bincount(classes[known & side], minlength=kinds) for side in sides)
        share = test[known].mean()
        excess = abs(share - np.clip(share, *_FAIR_SHARES))
        merit = int(np.count_nonzero(in_pool * in_test)), -float(excess)
        if merit > best_merit:
            best, best_merit = test, merit
        if merit == (wanted, 0):
            break
    return best


def _stratified(groups: Groups, classes: Ints, rng: np.random.Generator) -> Iterator[Bools]:
    """Test sides with a share of each class's items. A group goes with its rarest class."""
    known = classes != UNLABELLED
    codes, counts = groups.codes[known], np.bincount(classes[known])
    sizes = np.bincount(codes, minlength=groups.count)
    by_rarity = counts.argsort(kind="stable")
    ranks = by_rarity.argsort()
    rarest = np.full(groups.count, len(counts))
    np.minimum.at(rarest, codes, ranks[classes[known]])
    strata = np.split(
        rarest.argsort(kind="stable"), np.bincount(rarest, None, len(counts)).cumsum()
    )
    while True:
        test = np.zeros(groups.count, dtype=bool)
        for rank in ranks[counts > 0]:
            members = rng.permutation(strata[rank])
            middles = sizes[members].cumsum() - sizes[members] / 2
            test[members] = middles <= round(TEST_SHARE * sizes[members].sum())
        yield test[groups.codes]
