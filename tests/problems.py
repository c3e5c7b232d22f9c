"""Small made-up problems for the tests."""

import os
import shlex
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

from alcurio_gui.data.dataset import Dataset, Labels, Rating

# Real speech is other people's data, so it lies outside the repository.
REAL_DATA = Path(os.environ.get("ALCURIO_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))

seeds = st.integers(0, 2**32 - 1)


def blobs(items=90, features=3, classes=2, seed=0, **more):
    """Overlapping classes, a rating that follows the first feature, and a given split."""
    rng = np.random.default_rng(seed)
    codes = np.arange(items) % classes
    values = rng.normal(size=(items, features)) + rng.normal(size=(classes, features))[codes]
    fields = {
        "name": "blobs",
        "ids": np.array([f"item{k}" for k in range(items)], dtype=object),
        "features": values,
        "feature_names": tuple(f"f{k}" for k in range(features)),
        "labels": {"label": Labels(tuple("abcdefgh"[:classes]), codes)},
        "ratings": {"arousal": Rating(values[:, 0] + rng.normal(size=items))},
        "is_test": np.arange(items) >= 2 * items // 3,
    }
    return Dataset(**fields | more)


def blobs_csv(path, **shape):
    data = blobs(**shape)
    labels = data.labels["label"]
    lines = [",".join(["id", "split", "label", "arousal", *data.feature_names])]
    for k, id in enumerate(data.ids):
        known = [id, "test" if data.is_test[k] else "train", labels.classes[labels.codes[k]]]
        numbers = [data.ratings["arousal"].values[k], *data.features[k]]
        lines.append(",".join([*known, *map(str, numbers)]))
    path.write_text("\n".join(lines))
    return path


def arguments_of(command):
    """The words after `alcurio`. On Windows a backslash escapes nothing."""
    return shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)[1:]


def asked(simulation):
    return [question.item for batch in simulation.run.batches for question in batch.questions]


PLUGIN = '''
from alcurio_gui import UtilityStrategy, setting

class Leftmost(UtilityStrategy):
    """Asks from left to right."""

    feature: int = setting(0, "Which feature.", low=0, high=1)
    breaks_at: int = setting(9_999, "Where it fails.")

    def utility(self, known):
        return -known.features[:, self.feature] + 0 / (known.labels - self.breaks_at)
'''
