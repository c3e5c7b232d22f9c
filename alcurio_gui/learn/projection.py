"""Principal components."""

from dataclasses import dataclass

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.interrupts import may_stop

_EXACT_LIMIT = 800  # Features, or items, past which only the leading components are estimated.


@dataclass(frozen=True, eq=False)
class Components:
    """The directions along which centred data varies most."""

    directions: Floats  # (components, features)
    shares: Floats  # (components,) of the total variance

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"PC{number + 1}" for number in range(len(self.shares)))


def principal_components(centred: Floats, most: int) -> Components:
    """The first components of data whose columns have mean 0."""
    most = min(most, *centred.shape)
    if centred.shape[1] <= _EXACT_LIMIT:
        variances, vectors = np.linalg.eigh(centred.T @ centred)
        variances, directions = variances[::-1][:most], vectors.T[::-1][:most]
    else:
        from sklearn.utils.extmath import randomized_svd

        may_stop()  # The import and the estimate can each take a second.
        _, singular, directions = randomized_svd(centred, most, n_iter=4, random_state=0)
        variances = singular**2
    # A direction's sign is arbitrary: fix it, so that the map is the same everywhere.
    largest = directions[np.arange(most), np.abs(directions).argmax(axis=1)]
    total = np.einsum("ij,ij->", centred, centred) or 1.0
    return Components(directions * np.sign(largest)[:, None], variances.clip(0) / total)
