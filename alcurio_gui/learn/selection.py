"""Bondu & Lemaire's choice of features (§4.2): forward selection for naive Bayes."""

import numpy as np

from alcurio_gui.arrays import Bools, Floats, Ints
from alcurio_gui.interrupts import may_stop
from alcurio_gui.learn.logspace import log_sum

_BINS = 10
_CHUNK_CELLS = 1 << 18


def forward_selection(x: Floats, y: Ints, most: int | None = None) -> list[int]:
    """Add the feature that most lowers the leave-one-out log loss, until none lowers it.

    Features are cut into bins of equal frequency, so their scale and outliers do not matter.
    At least one feature is chosen. The result is in the order of choosing.
    """
    y = np.unique(y, return_inverse=True)[1]
    own = y == np.arange(y.max() + 1)[:, None]
    others = own.sum(axis=1, keepdims=True) - own  # (classes, items), leaving each item out
    evidence = np.stack([_evidence(column, own, others) for column in x.T], axis=1)
    weights = np.log(others + 1.0)
    chosen: list[int] = []
    loss = np.inf
    while len(chosen) < min(most or x.shape[1], x.shape[1]):
        may_stop()
        chunks = np.array_split(evidence, evidence.size // _CHUNK_CELLS + 1, axis=1)
        losses = np.concatenate([_log_losses(weights[:, None] + chunk, own) for chunk in chunks])
        losses[chosen] = np.inf
        best = int(losses.argmin())
        if losses[best] >= loss:
            break
        chosen.append(best)
        weights, loss = weights + evidence[:, best], losses[best]
    return chosen


def _evidence(column: Floats, own: Bools, others: Ints) -> Floats:
    """log P(the item's bin | class), of shape (classes, items), counted without the item."""
    edges = np.unique(np.quantile(column, np.arange(1, _BINS) / _BINS))
    bins = np.unique(edges.searchsorted(column), return_inverse=True)[1]
    counts = np.stack([np.bincount(bins, members) for members in own])
    shares = (counts[:, bins] - own + 1) / (others + counts.shape[1])
    return np.log(shares).astype(np.float32)  # type: ignore[no-any-return]


def _log_losses(weights: Floats, own: Bools) -> Floats:
    """The loss of each trial in `weights`, of shape (classes, trials, items)."""
    right = np.einsum("cti,ci->t", weights, own)
    return log_sum(weights).sum(axis=1) - right  # type: ignore[no-any-return]
