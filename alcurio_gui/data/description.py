"""A data set in a few facts."""

from typing import Any

import numpy as np

from alcurio_gui.data import margin
from alcurio_gui.data.dataset import Dataset, Labels
from alcurio_gui.data.splits import kept_apart
from alcurio_gui.phrases import listing


def describe(dataset: Dataset) -> dict[str, Any]:
    """The facts that `alcurio info` prints. The classes are those of the first label."""
    labels = next(iter(dataset.labels.values()), None)
    if labels is None and dataset.truth:  # A made-up problem's rating stands for its classes.
        rating = next(iter(dataset.ratings.values()))
        offsets = margin.Scale.of(rating, np.ones(len(dataset), dtype=bool)).offsets(rating.values)
        labels = Labels(margin.CLASSES, margin.held_out_classes(offsets))
    return {
        "name": dataset.name,
        "items": len(dataset),
        "test": 0 if dataset.is_test is None else int(dataset.is_test.sum()),
        "speakers": 0 if dataset.speakers is None else len(set(dataset.speakers) - {""}),
        "dialogues": 0 if dataset.dialogues is None else len(set(dataset.dialogues) - {""}),
        "split": "" if dataset.truth else kept_apart(dataset),
        "features": list(dataset.feature_names),
        "classes": labels.counts() if labels else {},
        "ratings": list(dataset.ratings),
        "targets": list(dataset.targets),
        "synthetic": dataset.synthetic,
        "notes": list(dataset.notes),
    }


def as_text(facts: dict[str, Any]) -> str:
    """A line for each fact that is not empty."""
    lines = []
    for name, value in facts.items():
        if isinstance(value, dict):
            value = [f"{key} ({count:,})" for key, count in value.items()]
        if isinstance(value, list):
            value = "\n           ".join(value) if name == "notes" else listing(value)
        if value:
            lines.append(f"{name:<10} {value}")
    return "\n".join(lines)
