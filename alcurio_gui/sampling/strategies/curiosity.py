"""Bondu & Lemaire's adaptive curiosity, with answers to two of their open problems (§5)."""

import numpy as np

from alcurio_gui.sampling import modl
from alcurio_gui.sampling.cuts import Place, Survey, best_of
from alcurio_gui.sampling.known import Known
from alcurio_gui.sampling.strategy import ZoneStrategy
from alcurio_gui.sampling.zones import Zone
from alcurio_gui.settings import setting


def automatic_alpha(pool_density: float) -> float:
    """The α at which a fully mixed zone ties with a pure one whose Density is less by twice this.

    While labels are few, so are all densities, and a fixed α lets MixRate alone decide. A zone
    that stays mixed because it is noise would then take every label.
    """
    return 1 / (1 + 2 * pool_density)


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
        ignored = ("split_at", "balance", "sub_model") * (self.cut == "modl")
        return dict.fromkeys(ignored, "modl decides by itself when and where to cut.")

    def alpha_at(self, known: Known) -> float:
        """The number that α comes to."""
        if isinstance(self.alpha, str):
            return automatic_alpha(known.labels / len(known.features))
        return self.alpha

    @property
    def _scores_by_zone_alone(self) -> bool:
        return type(self) is Curiosity and self.alpha != "auto"  # A subclass may have other terms.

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
        if self.cut != "modl":
            return super().find_cut(known, zone)
        place = self._shortest(known, zone)
        return place if place and place.variance < place.uncut_variance - 1e-9 else None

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
        return best_of(self.survey(known, zone), known.pool.luck[zone.labelled[-1]])
