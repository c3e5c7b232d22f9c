"""What the map's colours stand for, as codes that a theme turns into colours."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.learn.metrics import leader
from alcurio_gui.phrases import typeset
from alcurio_gui.presenters.step import Step
from alcurio_gui.sampling.strategy import Strategy, UtilityStrategy, ZoneStrategy

LEVELS = 32
ZONE_TINTS = ("interest", "mix", "density")
HIDDEN = "It could give the answer away. Choose Reveal to see it."
_RARE = 0.1  # The share of the pool below which a class's dots are drawn on top.
_LEAST_SPAN = 0.05  # of scores, so that a trifling difference does not fill the scale


class Coding(Enum):
    """What a shade's codes mean."""

    PLAIN = auto()  # always 0
    AMOUNT = auto()  # from 0 to LEVELS − 1
    CLASSES = auto()  # LEVELS × the most probable class + how sure, from 0 to LEVELS − 1
    ERRORS = auto()  # 0 if right or unknown, otherwise 1 + the true class


class Shade(NamedTuple):
    coding: Coding
    codes: Ints


class Key(NamedTuple):
    """What the tint shows, for the legend."""

    coding: Coding
    title: str
    ends: tuple[str, str] = ("", "")


def why_no_zones(strategy: Strategy) -> str:
    """The reason that nothing about zones applies, or "" for a strategy that has them."""
    return "" if isinstance(strategy, ZoneStrategy) else f"{strategy.name} makes no zones."


def tints_for(strategy: Strategy, blind: bool) -> dict[str, str]:
    """Each tint, with the reason that it does not apply, or "" if it does."""
    no_zones = why_no_zones(strategy)
    has_utility = isinstance(strategy, UtilityStrategy)
    no_utility = "" if has_utility else f"{strategy.name} gives items no utility."
    hidden = HIDDEN if blind else ""
    return {
        **dict.fromkeys(ZONE_TINTS, no_zones),
        "utility": no_utility or hidden,
        "model": hidden,
        "sub-model": no_zones or hidden,
        "errors": hidden,
        "none": "",
    }


def by_class(probabilities: Floats) -> Shade:
    """The most probable class and how sure it is, from probabilities of shape (classes, ...)."""
    even = 1 / len(probabilities)
    sureness = (probabilities.max(axis=0) - even) * ((LEVELS - 1) / max(1 - even, 1e-9))
    return Shade(
        Coding.CLASSES,
        leader(probabilities) * LEVELS + np.ceil(sureness - 1e-6).clip(0).astype(np.intp),
    )


def standing_out(dots: Shade) -> Ints:
    """The few items that a crowd must not hide: errors, or those of a rare class."""
    if dots.coding is Coding.ERRORS:
        return np.flatnonzero(dots.codes)
    if dots.coding is not Coding.CLASSES:
        return np.empty(0, dtype=np.intp)
    labels = dots.codes // LEVELS
    return np.flatnonzero((np.bincount(labels) < _RARE * len(labels))[labels])


def by_rank(utility: Floats) -> Shade:
    """Utilities have no common scale, so the tint follows their rank, and favours the best."""
    sample = utility[:: len(utility) // 5_000 + 1]
    sample = np.sort(sample[~np.isnan(sample)]) if not np.isnan(sample).all() else np.zeros(1)
    edges = sample[((np.arange(1, LEVELS) / LEVELS) ** 0.25 * len(sample)).astype(int)]
    return Shade(Coding.AMOUNT, np.where(np.isnan(utility), 0, edges.searchsorted(utility)))


def zone_tint(step: Step, tint: str) -> tuple[Key, Shade]:
    """A shade for each zone id. By score, the zone that wins is always the darkest."""
    strategy = step.policy.strategy
    assert isinstance(strategy, ZoneStrategy)
    ids = [each.zone.id for each in step.standings]
    codes = np.zeros(max(ids) + 1, dtype=np.intp)
    low, high = 0.0, 1.0
    if tint == "mix":
        title, values = "MixRate", [each.zone.mix_rate for each in step.standings]
    elif tint == "density":
        title, values = "Density", [each.zone.density(each.pending) for each in step.standings]
        high = max(values) or 1
    else:
        title, values = strategy.score_name, [each.score for each in step.standings]
        finite = [value for value in values if np.isfinite(value)] or [0.0]
        high = max(finite)
        if strategy.score_range:  # Zones that all score nothing are pale.
            high = max(high, strategy.score_range[0] + _LEAST_SPAN)
        low = min(*finite, high - _LEAST_SPAN)
    shares = np.clip((np.array(values) - low) / (high - low), 0, 1)
    if tint == "interest":
        shares **= 3  # Most zones score about the same, and the few that lead must stand out.
        low = max(low, score_range(step)[0])
    codes[ids] = (shares * (LEVELS - 1)).round()
    if tint == "interest" and step.zone in ids:
        codes[step.zone] = LEVELS - 1
    ends = typeset(low, ".2f"), typeset(high, ".2f")
    return Key(Coding.AMOUNT, title, ends), Shade(Coding.AMOUNT, codes)


def score_range(step: Step) -> tuple[float, float]:
    """The ends of the scale on which the zones' scores are drawn."""
    strategy = step.policy.strategy
    if isinstance(strategy, ZoneStrategy) and strategy.score_range:
        return strategy.score_range
    finite = [0.0, *(each.score for each in step.standings if np.isfinite(each.score))]
    return min(finite), max(finite) if max(finite) > min(finite) else 1.0
