"""Made-up speakers, whose first few features carry the rating."""

import numpy as np

from alcurio_gui.data.dataset import Dataset, Rating, Votes
from alcurio_gui.project.tables import dataset_columns, write_table


def rated(speakers=18, each=30, features=8, raters=3, noise=0.5, seed=0):
    rng, items = np.random.default_rng(seed), speakers * each
    x = rng.normal(size=(items, features))
    truth = x[:, :3] @ [1.0, -0.7, 0.5]
    values = truth[:, None] + noise * rng.normal(size=(items, raters))
    names = np.array([f"r{rater}" for rater in range(raters)] * items, dtype=object)
    votes = Votes(np.repeat(np.arange(items), raters), names, values.ravel())
    return Dataset(
        name="voices",
        ids=np.array([f"clip{item}" for item in range(items)], dtype=object),
        features=x,
        feature_names=tuple(f"f{column}" for column in range(features)),
        ratings={"arousal": Rating(values.mean(axis=1), votes=votes)},
        speakers=np.array([f"s{item // each}" for item in range(items)], dtype=object),
    )


def saved(dataset, path):
    write_table(path, dataset_columns(dataset))
    return path
