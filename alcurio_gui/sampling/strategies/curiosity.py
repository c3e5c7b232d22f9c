"""Bondu & Lemaire's adaptive curiosity."""

from alcurio_gui.sampling.known import Known
from alcurio_gui.sampling.strategy import ZoneStrategy
from alcurio_gui.sampling.zones import Zone
from alcurio_gui.settings import setting


class Curiosity(ZoneStrategy):
    """Feeds the zone whose labels are most mixed, or which has been sampled least."""

    name = "curiosity"
    score_name = "Interest"
    term_names = ("mixed labels", "little explored")
    score_range = (0.0, 1.0)

    alpha: float = setting(
        0.5,
        "0 only exploits: it asks where the labels are mixed. "
        "1 only explores: it asks where few items are labelled.",
        low=0,
        high=1,
        label="α",
    )

    def terms(self, known: Known, zone: Zone, pending: int) -> tuple[float, float]:
        """The two terms of Interest (eq. 3)."""
        return (1 - self.alpha) * zone.mix_rate, self.alpha * (1 - zone.density(pending))

    def formula(self, known: Known, zone: Zone, pending: int) -> str:
        return (
            f"{1 - self.alpha:.3g} × MixRate {zone.mix_rate:.3f} + "
            f"{self.alpha:.3g} × (1 − Density {zone.density(pending):.3f})"
        )
