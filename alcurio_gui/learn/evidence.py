"""How much each view should count, judged by the marginal likelihood of the labels."""

from collections.abc import Mapping, Sequence

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.learn.posterior import Posterior, inverse_root

MOST_JUDGES = 160  # Labels by which the views are weighed. The work grows with their cube.

_ROUNDS = 4
_LONGEST_STEP = 1.5
_VIEW_SPREAD, _NOISE_SPREAD = 1.0, 0.5  # of a factor's logarithm, before any label


def weighed_posterior(
    views: Mapping[str, slice],
    x: Floats,
    targets: Floats,
    noise: Floats,
    judges: Ints,
    freedom: int,
    emphasis: Floats | float = 1.0,
) -> tuple[Posterior, float]:
    """The posterior with each view weighed by the labels in `judges`, and the noise's factor.

    `x` has shape (labels, coordinates), `targets` (labels, outputs) and `noise` (labels,).
    `emphasis` makes some labels count more in the posterior, without taking them for more exact.
    """
    factors: Floats = np.ones(len(views) + 1)
    if len(judges):
        parts = [x[judges, columns] for columns in views.values()]
        kernels = [*(part @ part.T for part in parts), np.diag(noise[judges])]
        spreads = np.r_[np.full(len(views), _VIEW_SPREAD), _NOISE_SPREAD]
        factors = learnt_factors(kernels, targets[judges], freedom, spreads)
    sizes = [columns.stop - columns.start for columns in views.values()]
    prior, factor = np.repeat(factors[:-1], sizes), float(factors[-1])
    return Posterior(x, noise * factor / emphasis, prior), factor


def shuffled(x: Floats, y: Floats | Ints) -> Ints:
    """An order of the labels that looks random, and depends only on what they are."""
    return np.lexsort((y, 10 * x.sum(axis=1, dtype=float) % 1))


def fair_sample(y: Ints) -> Ints:
    """The first labels of each class, taken in turn until there are enough to weigh the views."""
    by_class = np.argsort(y, kind="stable")
    ranks = np.arange(len(y)) - np.searchsorted(y[by_class], y[by_class])
    return by_class[np.argsort(ranks, kind="stable")[:MOST_JUDGES]]


def learnt_factors(
    kernels: Sequence[Floats], targets: Floats, freedom: float, spreads: Floats
) -> Floats:
    """The likeliest factor for each kernel, if the targets' covariance is their weighted sum.

    Kernels have shape (labels, labels), the noise being one of them. Targets have shape (labels,
    outputs), and count as `freedom` independent outputs. The logarithm of each factor has a
    normal prior around 0 with deviation `spreads`, so few labels leave every factor near 1. Only
    the factors' ratios mean anything: the targets' own scale is fitted too.
    """
    stack, logs = np.reshape(kernels, (len(kernels), -1)), np.zeros(len(kernels))
    for _ in range(_ROUNDS):
        factors = np.exp(logs)
        root = inverse_root((factors @ stack).reshape(len(targets), -1))
        inverse = root.T @ root
        pulls = inverse @ targets
        pulls *= np.sqrt(len(targets) * freedom / (np.vdot(pulls, targets) + 1e-12))
        # At the optimum each kernel explains as much as it is expected to (MacKay 1992).
        explained = factors * (stack @ (pulls @ pulls.T).ravel()) / 2 + 1e-9
        expected = factors * (stack @ inverse.ravel()) * freedom / 2 + 1e-9
        slope = explained - expected - logs / spreads**2
        curvature = (explained + expected) / 2 + 1 / spreads**2
        logs += np.clip(slope / curvature, -_LONGEST_STEP, _LONGEST_STEP)
    return np.exp(logs)
