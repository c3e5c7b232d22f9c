"""The user's changes to what can be learnt: merged classes and declared scales."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from alcurio_gui.data.dataset import UNLABELLED, Dataset, Labels
from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import listing

THE_REST = "*"


def in_order(names: Iterable[str]) -> list[str]:
    """Sorted as people sort: in any letter case, and 2 before 10."""

    def key(name: str) -> tuple[list[str | int], str]:
        parts = re.split(r"([0-9]{1,18})", name.casefold())
        return [int(part) if place % 2 else part for place, part in enumerate(parts)], name

    return sorted(names, key=key)


def with_merged_classes(dataset: Dataset, rules: Sequence[str]) -> Dataset:
    """Apply rules such as `negative=anger,fear` to each column that has one of the classes."""
    if not rules:
        return dataset
    known = [name for labels in dataset.labels.values() for name in labels.classes]
    renamed = _renaming(rules, list(dict.fromkeys(known)))
    labels = {name: _merged(labels, renamed) for name, labels in dataset.labels.items()}
    return replace(dataset, labels=labels)


def _renaming(rules: Sequence[str], known: Sequence[str]) -> dict[str, str]:
    allowed = {THE_REST, *map(str.casefold, known)}
    renamed: dict[str, str] = {}
    for rule in rules:
        new, equals, olds = map(str.strip, rule.partition("="))
        if not equals:
            raise AlcurioError(f'Write "{rule}" as NEW=OLD,OLD, such as negative=anger,fear.')
        # A class may have a comma in its name.
        for old in [olds] if olds.casefold() in allowed else map(str.strip, olds.split(",")):
            if old.casefold() not in allowed:
                there = listing(known, most=30) or "none"
                raise AlcurioError(f'There is no class "{old}" to merge. The classes: {there}.')
            if renamed.setdefault(old.casefold(), new) != new:
                raise AlcurioError(f'The class "{old}" is merged into two classes. Choose one.')
    return renamed


def _merged(labels: Labels, renamed: dict[str, str]) -> Labels:
    olds = [name.casefold() for name in labels.classes]
    if renamed.keys().isdisjoint(olds):
        return labels
    # A class that others are merged into keeps its name, and is no part of the rest.
    renamed = {new.casefold(): new for new in renamed.values()} | renamed
    news = [renamed.get(old.casefold(), renamed.get(THE_REST, old)) for old in labels.classes]
    classes = in_order(set(news) - {""})
    codes = [classes.index(new) if new else UNLABELLED for new in news]
    return Labels(tuple(classes), np.array([*codes, UNLABELLED])[labels.codes])


def with_scales(dataset: Dataset, rules: Sequence[str]) -> Dataset:
    """Apply rules such as `arousal=1:7`."""
    ratings = dict(dataset.ratings)
    for rule in rules:
        name, _, ends = map(str.strip, rule.lower().partition("="))
        try:
            low, high, *centre = map(float, ends.split(":", 2))
            if not (-np.inf < low < high < np.inf and all(low <= c <= high for c in centre)):
                raise ValueError(rule)
        except ValueError:
            raise AlcurioError(f'Write "{rule}" as RATING=LOW:HIGH, such as arousal=1:7.') from None
        if not (rating := ratings.get(name)):
            there = listing(ratings) or "none"
            raise AlcurioError(f'{dataset.name} has no rating "{name}". Its ratings: {there}.')
        given = rating.votes.values if rating.votes else rating.values
        if len(outside := given[(given < low) | (given > high)]):
            raise AlcurioError(f"{name} has the rating {outside[0]:g}, outside the scale {ends}.")
        ratings[name] = replace(rating, scale=(low, high), centre=centre[0] if centre else None)
    return replace(dataset, ratings=ratings)
