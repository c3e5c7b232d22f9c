"""Whether new data is like the data that a model has learnt from."""

import warnings

import numpy as np

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.phrases import listing

_FAR = 1.5  # standard deviations; another mix of emotions or of voices moves a median less
_SHARE = 0.03  # of the features
_SAMPLE = 5_000


def unlike(old: Dataset, new: Dataset) -> list[str]:
    """A note if some features lie far from where they did, as with another microphone or rate."""
    columns = {name: column for column, name in enumerate(new.feature_names)}
    shared = [column for column, name in enumerate(old.feature_names) if name in columns]
    names = np.array(old.feature_names)[shared]
    before = old.features[:: len(old) // _SAMPLE + 1, shared]
    after = new.features[:: len(new) // _SAMPLE + 1, [columns[name] for name in names]]
    with warnings.catch_warnings(action="ignore"):  # A feature may be missing throughout.
        shifts = abs(np.nanmedian(after, 0) - np.nanmedian(before, 0)) / np.nanstd(before, 0)
    far = np.flatnonzero(shifts > _FAR + 2 / np.sqrt(min(len(before), len(after))))
    if len(far) <= _SHARE * len(names):
        return []
    worst = listing(names[far[np.argsort(-shifts[far])]], most=3)
    return [
        f"{new.name} is unlike {old.name}: {len(far):,} of {len(names):,} features lie far from "
        f"where they did ({worst}). Its predictions may be poor until some of it is labelled."
    ]
