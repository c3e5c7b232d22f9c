"""Whether columns of numbers are a model's outputs, which have the labels in them."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.readers.names import words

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


def sums_of_one(sample: Floats, width: int) -> list[int]:
    """The first of any `width` neighbouring columns of a (rows, columns) sample that sum to 1."""
    if not 2 <= width <= sample.shape[1]:
        return []
    shares = np.where((sample < 0) | (sample > 1), 2, np.nan_to_num(sample))
    totals = np.cumsum(np.pad(shares, ((0, 0), (1, 0))), axis=1)
    sums = totals[:, width:] - totals[:, :-width]
    is_one = np.abs(sums - 1) <= _ROUNDING * width
    return np.flatnonzero((is_one | (sums == 0)).all(axis=0) & is_one.any(axis=0)).tolist()


def are_probabilities(block: Floats, classes: Floats) -> bool:
    """Whether (items, classes) columns sum to 1, and each is highest for a class of its own."""
    rows = ~np.isnan(classes) & ~np.isnan(block).any(axis=1)
    block, codes = block[rows], np.unique(classes[rows], return_inverse=True)[1]
    if len(block) < 10 or np.abs(block.sum(axis=1) - 1).max() > _ROUNDING * block.shape[1]:
        return False
    means = np.array([np.bincount(codes, column) for column in block.T]) / np.bincount(codes)
    return len(set(means.argmax(axis=1))) > 0.75 * len(means)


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
