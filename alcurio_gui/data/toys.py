"""Made-up problems in two dimensions."""

from dataclasses import dataclass

import numpy as np

from alcurio_gui.data.dataset import Dataset, Rating, Truth
from alcurio_gui.settings import Settings, setting


@dataclass(frozen=True)
class Toy(Settings):
    """Bondu & Lemaire's toy (§6.1): uniform on [−2, 2]², parted by y = sin(x³)."""

    pool: int = setting(2_000, "Items in the pool.", low=2, high=5_000_000)
    test: int = setting(30_000, "Items in the test set.", low=2, high=5_000_000)
    draw: int = setting(0, "Which random draw of the items.", low=0)

    def dataset(self) -> Dataset:
        items = self.pool + self.test
        features = np.random.default_rng(self.draw).uniform(-2, 2, (items, 2))
        x, y = features.T
        along = np.linspace(-2, 2, 600)
        return Dataset(
            name="toy",
            ids=np.array(list(map(str, range(items))), dtype=object),
            features=features,
            feature_names=("x", "y"),
            ratings={"height": Rating((y - np.sin(x**3)) / 3, scale=(-1, 1), centre=0)},
            is_test=np.arange(items) >= self.pool,
            truth=Truth(
                "high above the curve y = sin(x³), low below it",
                np.column_stack([along, np.sin(along**3)]),
            ),
        )
