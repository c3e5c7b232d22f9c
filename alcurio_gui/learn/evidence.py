"""How much each view should count, judged by the marginal likelihood of the labels."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.learn.posterior import inverse_root
from alcurio_gui.learn.representation import Representation

MOST_TO_WEIGH = 128  # Labels by which the views are weighed. The work grows with their cube.

_ROUNDS = 4
_LONGEST_STEP = 1.5
_LEAD_TO_DROP_SPEAKERS = 1.0  # in log likelihood
_VIEW_SPREAD, _NOISE_SPREAD = 1.0, 0.5  # of a factor's logarithm, before any label


class Weighing(NamedTuple):
    """The weights of one representation's views that make some labels likeliest."""

    prior: Floats  # the variance of each coefficient
    noise: float  # the factor for the labels' variance
    evidence: float  # the log marginal likelihood, which compares representations

    @classmethod
    def of(
        cls, views: Mapping[str, slice], x: Floats, targets: Floats, noise: Floats, freedom: int
    ) -> "Weighing":
        """`x` is (labels, coordinates), `targets` (labels, outputs) and `noise` (labels,).

        The outputs count as `freedom` independent ones.
        """
        factors: Floats = np.ones(len(views) + 1)
        evidence = 0.0
        if len(x):
            parts = [x[:, columns] for columns in views.values()]
            kernels = [*(part @ part.T for part in parts), np.diag(noise)]
            spreads = np.r_[np.full(len(views), _VIEW_SPREAD), _NOISE_SPREAD]
            factors, evidence = learnt_factors(kernels, targets, freedom, spreads)
        sizes = [columns.stop - columns.start for columns in views.values()]
        return cls(np.repeat(factors[:-1], sizes), float(factors[-1]), evidence)


def likeliest(
    representation: Representation, weigh: Callable[[Representation], Weighing]
) -> tuple[Representation, Weighing]:
    """The representation with its speakers or without, whichever explains the labels better.

    Taking out a speaker's mean takes out the class too, where speakers keep to one class each.
    """
    chosen = representation, weigh(representation)
    if plain := representation.without_speakers:
        weighing = weigh(plain)
        if weighing.evidence > chosen[1].evidence + _LEAD_TO_DROP_SPEAKERS:
            return plain, weighing
    return chosen


def shuffled(x: Floats, y: Floats | Ints) -> Ints:
    """An order of the labels that looks random, and depends only on what they are."""
    return np.lexsort((y, 10 * x.sum(axis=1, dtype=float) % 1))


def fair_sample(y: Ints) -> Ints:
    """The first labels of each class, taken in turn until there are enough to weigh the views."""
    by_class = np.argsort(y, kind="stable")
    ranks = np.arange(len(y)) - np.searchsorted(y[by_class], y[by_class])
    return by_class[np.argsort(ranks, kind="stable")[:MOST_TO_WEIGH]]


def learnt_factors(
    kernels: Sequence[Floats], targets: Floats, freedom: float, spreads: Floats
) -> tuple[Floats, float]:
    """The likeliest factor for each kernel, and about the log likelihood that those reach.

    The targets' covariance is taken to be the kernels' weighted sum.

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
        scale = (np.vdot(pulls, targets) + 1e-12) / (len(targets) * freedom)
        pulls /= np.sqrt(scale)
        evidence = freedom * np.log(root.diagonal() / np.sqrt(scale)).sum()
        evidence -= np.square(logs / spreads).sum() / 2
        # At the optimum each kernel explains as much as it is expected to (MacKay 1992).
        explained = factors * (stack @ (pulls @ pulls.T).ravel()) / 2 + 1e-9
        expected = factors * (stack @ inverse.ravel()) * freedom / 2 + 1e-9
        slope = explained - expected - logs / spreads**2
        curvature = (explained + expected) / 2 + 1 / spreads**2
        logs += np.clip(slope / curvature, -_LONGEST_STEP, _LONGEST_STEP)
    return np.exp(logs), float(evidence)
