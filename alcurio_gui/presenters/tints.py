"""What the map's colours stand for, as codes that a theme turns into colours."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.learn.metrics import leader
from alcurio_gui.presenters.step import Step
from alcurio_gui.sampling.strategy import Strategy, UtilityStrategy, ZoneStrategy

LEVELS = 32
ZONE_TINTS = ("interest", "mix", "density", "zones")
_RARE = 0.1
_LEAST_SPAN = 0.05  # of scores, so that a trifling difference does not fill the scale


class Coding(Enum):
    """What a shade's codes mean."""

    PLAIN = auto()  # always 0
    AMOUNT = auto()  # from 0 to LEVELS − 1
    CLASSES = auto()  # LEVELS × the most probable class + how sure, from 0 to LEVELS − 1
    ZONES = auto()  # a zone's id
    ERRORS = auto()  # 0 right or unknown, 1 wrong


class Shade(NamedTuple):
    coding: Coding
    codes: Ints


class Key(NamedTuple):
    """What the tint shows, for the legend."""

    coding: Coding
    title: str
    ends: tuple[str, str] = ("", "")


def tints_for(strategy: Strategy, blind: bool) -> dict[str, str]:
    """Each tint, with the reason that it does not apply, or "" if it does."""
    no_zones = f"{strategy.name} has no zones." * (not isinstance(strategy, ZoneStrategy))
    no_utility = f"{strategy.name} gives items no utility." * (
        not isinstance(strategy, UtilityStrategy)
    )
    hidden = "It could give the answer away. Choose Reveal to see it." * blind
    return {
        **dict.fromkeys(ZONE_TINTS, no_zones),
        "utility": no_utility or hidden,
        "model": hidden,
        "sub-model": no_zones or hidden,
        "errors": hidden,
        "none": "",
    }


def by_class(chances: Floats) -> Shade:
    even = 1 / len(chances)
    sureness = (chances.max(axis=0) - even) * ((LEVELS - 0.5) / max(1 - even, 1e-9))
    return Shade(Coding.CLASSES, leader(chances) * LEVELS + sureness.clip(0).astype(np.intp))


def standing_out(dots: Shade) -> Ints:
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
    strategy = step.policy.strategy
    assert isinstance(strategy, ZoneStrategy)
    ids = [each.zone.id for each in step.standings]
    codes = np.arange(max(ids) + 1)
    if tint == "zones":
        return Key(Coding.ZONES, "A colour for each zone"), Shade(Coding.ZONES, codes)
    low, high = 0.0, 1.0
    if tint == "mix":
        title, values = "MixRate", [each.zone.mix_rate for each in step.standings]
    elif tint == "density":
        title, values = "Density", [each.zone.density(each.pending) for each in step.standings]
        high = max(values) or 1
    else:
        title, values = strategy.score_name, [each.score for each in step.standings]
        finite = [value for value in values if np.isfinite(value)] or [0.0]
        high = strategy.score_range[1] if strategy.score_range else max(finite)
        low = min(*finite, high - _LEAST_SPAN)
    codes[ids] = (np.clip((np.array(values) - low) / (high - low), 0, 1) * (LEVELS - 1)).round()
    return Key(Coding.AMOUNT, title, (f"{low:.2f}", f"{high:.2f}")), Shade(Coding.AMOUNT, codes)


def score_range(step: Step) -> tuple[float, float]:
    """The ends of the scale on which the zones' scores are drawn."""
    strategy = step.policy.strategy
    if isinstance(strategy, ZoneStrategy) and strategy.score_range:
        return strategy.score_range
    finite = [0.0, *(each.score for each in step.standings if np.isfinite(each.score))]
    return min(finite), max(finite) if max(finite) > min(finite) else 1.0
