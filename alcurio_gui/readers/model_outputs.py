"""Whether columns of numbers are a model's outputs, which have the labels in them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.readers.names import words

Scale = Callable[[Floats], Floats]  # from the values as they were written, to probabilities

MOST_OUTPUTS = 40  # More columns of one kind are an embedding.

_SCALES: tuple[Scale, ...] = (np.asarray, lambda percentages: percentages / 100, np.exp)
_ROUNDING = 0.006  # of a probability that is written with two decimals
# What stands beside a class in the name of a model's output or of a count of votes.
_ABOUT_CLASS = re.compile(
    r"(?:(?:p|pr|probs?|probability|probabilities|score|conf|confidence|posterior|likelihood|log"
    r"|is|n|num|count|votes?|share|frac|pct|soft|max|mean|model|output|out|of) ?)+"
)
# Classes that also name bands and directions, as in energy_low and energy_high.
_PLAIN_WORDS = frozenset({"low", "mid", "medium", "high", "left", "right", "up", "down"})


def named_after(classes: list[str], names: list[str]) -> Iterator[str]:
    """The names that are made from the classes.

    Such are p_angry, and svm_angry beside svm_calm; but not high_low_ratio, or p_0 to p_63.
    """
    known = {words(name) for name in classes} - {""}
    if not known:
        return
    mention = re.compile(rf"(?<!\S)(?:{'|'.join(map(re.escape, sorted(known)[::-1]))})(?!\S)")
    hint = re.compile("|".join(re.escape(name.split()[0]) for name in known))
    said = {name: words(name) for name in names if hint.search(name.lower())}
    families: dict[str, dict[str, str]] = defaultdict(dict)
    for name, text in said.items():
        if found := mention.search(text):
            families[f"{text[: found.start()]}*{text[found.end() :]}"][found[0]] = name
    for pattern, members in families.items():
        stem = " ".join(pattern.replace("*", " ").split())
        if not all(map(str.isdecimal, members)):
            is_complete = len(members) == len(known) > 1 and not members.keys() <= _PLAIN_WORDS
            if _ABOUT_CLASS.fullmatch(stem) or (is_complete and max(map(len, members)) > 1):
                yield from members.values()
        elif _ABOUT_CLASS.fullmatch(stem):
            numbered = re.compile(pattern.replace("*", r"\d+")).fullmatch
            if sum(bool(numbered(words(name))) for name in names) == len(members):
                yield from members.values()


def distributions(sample: Floats) -> Iterator[tuple[range, Scale]]:
    """The runs of neighbouring columns of a (rows, columns) sample that sum to 1, on some scale."""
    fullest = np.isnan(sample).sum(axis=1).argmin()
    for scale in _SCALES:
        with np.errstate(over="ignore"):
            shares = scale(sample)
        shares = np.where((shares < 0) | (shares > 1), 2, np.nan_to_num(shares))
        if (fitting := int(np.sum(shares.max(axis=0) <= 1))) < 2:
            continue
        totals = np.cumsum(np.pad(shares, ((0, 0), (1, 0))), axis=1)
        runs = []
        for width in range(2, min(MOST_OUTPUTS, fitting) + 1):
            misses = abs(totals[fullest, width:] - totals[fullest, :-width] - 1)
            starts = np.flatnonzero(misses <= _ROUNDING * width)
            sums = totals[:, starts + width] - totals[:, starts]
            errors = np.where(sums == 0, 0, abs(sums - 1)).max(axis=0).round(9)
            runs += [
                (errors[k], width, starts[k]) for k in np.flatnonzero(errors <= _ROUNDING * width)
            ]
        taken: set[int] = set()
        for _, width, start in sorted(runs):  # A small neighbour spoils the sum only a little.
            if taken.isdisjoint(run := range(start, start + width)):
                taken.update(run)
                yield run, scale


def are_probabilities(block: Floats, classes: Floats, may_be_other_classes: bool) -> bool:
    """Whether (items, columns) shares that sum to 1 are about the items' classes.

    With a column for each class, each is highest for a class of its own. A model that was taught
    other classes has more or fewer columns: then the largest share must foretell the class.
    """
    rows = ~np.isnan(classes) & ~np.isnan(block).any(axis=1)
    block, codes = block[rows], np.unique(classes[rows], return_inverse=True)[1]
    if len(block) < 10 or np.abs(block.sum(axis=1) - 1).max() > _ROUNDING * block.shape[1]:
        return False
    counts = np.bincount(codes)
    means = np.array([np.bincount(codes, column) for column in block.T]) / counts
    if len(means) == len(counts):
        return len(set(means.argmax(axis=1))) > 0.75 * len(means)
    largest, expected = block.argmax(axis=1), means.argmax(axis=0)[codes]
    chance = np.mean(np.bincount(largest, minlength=len(means))[expected]) / len(codes)
    gain = np.mean(largest == expected) - chance
    return may_be_other_classes and bool(gain > max(0.25 * (1 - chance), 2 / np.sqrt(len(codes))))


def is_probability(values: Floats, classes: Floats) -> bool:
    """Whether one column, read as the probability of some class, is a good forecast of it.

    A measurement may lie from 0 to 1 and be strong. A probability is also calibrated, so that of
    the items at 0.3 about 30% have the class, or else it is sure, and mostly near 0 or 1.
    Both arrays are (items,), with NaN where a value is missing.
    """
    rows = ~np.isnan(values + classes)
    values, codes = values[rows], np.unique(classes[rows], return_inverse=True)[1]
    if not codes.any() or values.min() < 0 or values.max() > 1 or len(np.unique(values)) < 5:
        return False
    shares = np.bincount(codes) / len(codes)
    covariances = np.bincount(codes, values - values.mean()) / len(codes)
    gaps = covariances / (shares * (1 - shares))  # the mean within a class, less the mean outside
    slopes = covariances / values.var()  # of the class's frequency against the value
    is_no_chance = gaps * slopes * len(codes) > 16  # four standard errors
    leeway = 1 / np.sqrt(len(codes))
    is_calibrated = (abs(slopes - 1) < 0.15 + leeway) & (
        abs(shares - values.mean()) < 0.03 + leeway
    )
    is_sure = np.mean(abs(values - 0.5) > 0.35) > 0.5
    return bool((is_no_chance & ((is_calibrated & (gaps > 0.2)) | (is_sure & (gaps > 0.6)))).any())
