"""Bondu & Lemaire's adaptive curiosity, with answers to two of their open problems (§5)."""

import math
from typing import Any

import numpy as np

from alcurio_gui.sampling import modl
from alcurio_gui.sampling.cuts import Place, Survey, best_of
from alcurio_gui.sampling.draws import ZoneTable, draws
from alcurio_gui.sampling.known import Known, Pool, remembered
from alcurio_gui.sampling.strategy import Choice, ZoneStrategy
from alcurio_gui.sampling.zones import Zone
from alcurio_gui.settings import setting

_MOST_CUTS_KEPT = 20_000


def automatic_alpha(pool_density: float) -> float:
    """The α at which a fully mixed zone ties with a pure one of 2 × `pool_density` less Density.

    While labels are few, so are all densities, and a fixed α lets MixRate alone decide. A zone
    that stays mixed because it is noise would then take every label.
    """
    return 1 / (1 + 2 * pool_density)


def _interest_parts(zone: Zone) -> tuple[float, float, float]:
    """MixRate, 1 − Density, and what rules out a zone that has no item left to ask."""
    return zone.mix_rate, 1 - zone.density(), 0 if len(zone.waiting) else -math.inf


def _interest(parts: Any, alpha: float) -> Any:
    """Eq. 3, from `_interest_parts` of one zone or from their arrays for many."""
    return (1 - alpha) * parts[0] + alpha * parts[1] + parts[2]


@remembered
def _table(pool: Pool, alpha: float | str) -> ZoneTable:
    """A run's zones with their Interest, or with its parts if α changes from label to label."""
    if isinstance(alpha, str):
        return ZoneTable(_interest_parts)
    return ZoneTable(lambda zone: _interest(_interest_parts(zone), alpha))


class Curiosity(ZoneStrategy):
    """Feeds the zone whose labels are most mixed, or which has been sampled least."""

    name = "curiosity"
    score_name = "Interest"
    term_names = ("mixed labels", "little explored")
    score_range = (0.0, 1.0)

    alpha: float | str = setting(
        0.5,
        "0 only exploits: it asks where the labels are mixed. "
        "1 only explores: it asks where few items are labelled. "
        "auto starts at 1 and falls as the labelled share of the pool grows.",
        low=0,
        high=1,
        words=("auto",),
        label="α",
    )
    cut: str = setting(
        "variance",
        "variance is the paper's rule. modl cuts as soon as a cut describes a zone's labels in "
        "fewer bits, and ignores Cut at and Balance.",
        words=("variance", "modl"),
    )

    def unused(self) -> dict[str, str]:
        ignored = ("split_at", "balance", "sub_model") if self.cut == "modl" else ()
        return dict.fromkeys(ignored, "modl decides by itself when and where to cut.")

    def alpha_at(self, known: Known) -> float:
        """The number that α comes to."""
        if isinstance(self.alpha, str):
            return automatic_alpha(known.labels / len(known.features))
        return self.alpha

    def choose(self, known: Known, size: int) -> Choice:
        """Like any zone strategy, but with Interest worked out for all zones at once."""
        if type(self) is not Curiosity:  # A subclass may have other terms.
            return super().choose(known, size)
        assert known.partition
        ids, table = _table(known.pool, self.alpha).of(known.partition.zones)
        interests = _interest(table.T, self.alpha_at(known)) if table.ndim > 1 else table.copy()
        return Choice(list(draws(known, size, self.terms, (ids, interests))))

    def terms(self, known: Known, zone: Zone, pending: int) -> tuple[float, float]:
        """The two terms of Interest (eq. 3)."""
        alpha = self.alpha_at(known)
        return (1 - alpha) * zone.mix_rate, alpha * (1 - zone.density(pending))

    def formula(self, known: Known, zone: Zone, pending: int) -> str:
        alpha = self.alpha_at(known)
        return (
            f"{1 - alpha:.3g} × MixRate {zone.mix_rate:.3f} + "
            f"{alpha:.3g} × (1 − Density {zone.density(pending):.3f})"
        )

    def is_full(self, zone: Zone) -> bool:
        return zone.mix_rate > 0 if self.cut == "modl" else super().is_full(zone)

    def survey(self, known: Known, zone: Zone) -> Survey:
        if self.cut != "modl":
            return super().survey(known, zone)
        labelled = known.pool.coordinates[list(zone.labelled)]
        return modl.survey(labelled, np.array(zone.answers), known.classes)

    def find_cut(self, known: Known, zone: Zone) -> Place | None:
        if self.cut == "modl":
            place = self._shortest(known, zone)
            return place if place and place.variance < place.uncut_variance - 1e-9 else None
        if type(self) is not Curiosity:  # A subclass may base its cuts on more than the zone.
            return super().find_cut(known, zone)
        # α decides when a zone is fed, but not with what. So runs that differ in α share most cuts.
        pool, sub_model = known.pool, known.ready(self.models(known.model)[1])
        contents = hash(zone.members.tobytes()), zone.labelled, zone.answers
        key = contents, sub_model, self.balance, pool.seed, pool.repeat
        if key not in pool.cuts:
            if len(pool.cuts) >= _MOST_CUTS_KEPT:
                pool.cuts.clear()
            pool.cuts[key] = super().find_cut(known, zone)
        return pool.cuts[key]

    def why_whole(self, known: Known, zone: Zone) -> str:
        if self.cut != "modl" or (self.is_full(zone) and self.find_cut(known, zone)):
            return super().why_whole(known, zone)
        if not self.is_full(zone):
            return ", and can be cut only once it holds two classes."
        if not (place := self._shortest(known, zone)):
            return " but stays whole: they all lie at the same values."
        return (
            f" but stays whole: they take {place.uncut_variance:.4g} bits to describe, "
            f"and {place.variance:.4g} with the best cut."
        )

    def _shortest(self, known: Known, zone: Zone) -> Place | None:
        return best_of(self.survey(known, zone), known.pool.tie_breaks[zone.labelled[-1]])
