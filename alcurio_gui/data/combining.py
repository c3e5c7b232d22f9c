"""Part of a data set, and several data sets as one."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from alcurio_gui.arrays import Ints
from alcurio_gui.data.dataset import MIXED, UNLABELLED, Audio, Dataset, Labels, Rating, Votes
from alcurio_gui.phrases import listing

_TEXTS = ("ids", "speakers", "dialogues", "transcripts")
_PLACES = {"files": "", "starts": 0.0, "ends": np.nan, "channels": MIXED}  # and without audio


def take(dataset: Dataset, rows: Ints) -> Dataset:
    """The items in some rows, which are in rising order."""

    def part(rating: Rating) -> Rating:
        if votes := rating.votes:
            kept = np.isin(votes.items, rows)
            votes = Votes(
                rows.searchsorted(votes.items[kept]), votes.raters[kept], votes.values[kept]
            )
        return replace(rating, values=rating.values[rows], votes=votes)

    arrays = {name: getattr(dataset, name) for name in (*_TEXTS, "features", "is_test")}
    audio = dataset.audio
    return replace(
        dataset,
        **{name: array[rows] for name, array in arrays.items() if array is not None},
        labels={
            name: Labels(each.classes, each.codes[rows]) for name, each in dataset.labels.items()
        },
        ratings={name: part(each) for name, each in dataset.ratings.items()},
        audio=audio and replace(audio, **{name: getattr(audio, name)[rows] for name in _PLACES}),
        details={name: cells[rows] for name, cells in dataset.details.items()},
    )


def with_features_named(dataset: Dataset, names: Sequence[str]) -> Dataset:
    """New data with those of a model's features that its reader took for something else.

    In a few rows a true feature may look like a recoding or a row number, and the role that a
    user once gave a column is not in the new table.
    """
    own, found = set(dataset.feature_names), {}
    for name in (name for name in names if name in dataset.details and name not in own):
        with suppress(ValueError):  # Text is no feature, and the caller says that it is lacking.
            found[name] = [float(cell or "nan") for cell in dataset.details[name]]
    if not found:
        return dataset
    note = f"{dataset.name}: used {listing(found)} all the same, as the project does."
    return replace(
        dataset,
        features=np.column_stack([dataset.features, *found.values()]),
        feature_names=(*dataset.feature_names, *found),
        details={name: cells for name, cells in dataset.details.items() if name not in found},
        notes=(*dataset.notes, note),
    )


def concatenate(parts: Sequence[Dataset]) -> Dataset:
    """The items of data sets that have the same features, and their audio in the same folder.

    What only some of them know is left unknown for the others. Classes are matched by name.
    """

    def joined(column: Callable[[Dataset], Any], unknown: Any) -> Any:
        columns = list(map(column, parts))
        kind = object if isinstance(unknown, str) else None
        filled = (
            np.full(len(part), unknown, kind) if cells is None else cells
            for part, cells in zip(parts, columns, strict=True)
        )
        return np.concatenate(list(filled)) if any(c is not None for c in columns) else None

    def labels(name: str) -> Labels:
        names = [each for p in parts if name in p.labels for each in p.labels[name].classes]
        folded = list(dict.fromkeys(map(str.casefold, names)))
        spelt = {each.casefold(): each for each in reversed(names)}

        def codes(part: Dataset) -> Ints | None:
            if not (own := part.labels.get(name)):
                return None
            return np.array([*(folded.index(c.casefold()) for c in own.classes), UNLABELLED])[
                own.codes
            ]

        return Labels(tuple(map(spelt.__getitem__, folded)), joined(codes, UNLABELLED))

    def rating(name: str) -> Rating:
        starts = np.cumsum([0, *map(len, parts)])
        rated = [(starts[k], p.ratings[name]) for k, p in enumerate(parts) if name in p.ratings]
        singles = [(v.items + k, v.raters, v.values) for k, each in rated if (v := each.votes)]
        votes = Votes(*map(np.concatenate, zip(*singles, strict=True))) if singles else None
        values = joined(lambda part: getattr(part.ratings.get(name), "values", None), np.nan)
        return replace(rated[0][1], values=values, votes=votes)

    def column(field: str, unknown: Any) -> Any:
        return joined(lambda part: getattr(part, field), unknown)

    def place(field: str) -> Any:
        return joined(lambda part: getattr(part.audio, field, None), _PLACES[field])

    def detail(name: str) -> Any:
        return joined(lambda part: part.details.get(name), "")

    if len(parts) == 1:
        return parts[0]
    audio = next((part.audio for part in parts if part.audio), None)
    return replace(
        parts[0],
        **{field: column(field, "") for field in _TEXTS},
        features=np.vstack([part.features for part in parts]),
        is_test=column("is_test", False),
        labels={name: labels(name) for name in {n: 0 for part in parts for n in part.labels}},
        ratings={name: rating(name) for name in {n: 0 for part in parts for n in part.ratings}},
        audio=audio and Audio(audio.folder, *map(place, _PLACES)),
        details={name: detail(name) for name in {n: 0 for part in parts for n in part.details}},
        inputs=tuple(dict.fromkeys(path for part in parts for path in part.inputs)),
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
    )
