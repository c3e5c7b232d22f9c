"""Oudeyer & Kaplan's original criterion (Bondu & Lemaire, §2.2)."""

import math
from statistics import fmean

from alcurio_gui.sampling.known import Known
from alcurio_gui.sampling.snapshots import extended
from alcurio_gui.sampling.strategy import ZoneStrategy
from alcurio_gui.sampling.zones import Zone
from alcurio_gui.settings import setting

_FEWEST_ERRORS = 4


class LearningProgress(ZoneStrategy):
    """Feeds the zone whose sub-model's error has lately fallen most."""

    name = "progress"
    score_name = "Progress"
    term_names = ("fall in error",)

    window: int = setting(
        10,
        "How many of a zone's latest errors are compared, older half against newer half.",
        low=_FEWEST_ERRORS,
        slider=(_FEWEST_ERRORS, 50),
    )

    def train(self, known: Known, zone: Zone, items: list[int], answers: list[int]) -> Zone:
        predictions = self.predictions(known, zone, known.features[items])
        errors = (1 - predictions[answers, range(len(items))]).tolist()
        tested = zone._replace(errors=extended(zone.errors, [*zip(items, errors, strict=True)]))
        return super().train(known, tested, items, answers)

    def terms(self, known: Known, zone: Zone, pending: int) -> tuple[float]:
        halves = self._halves(zone)
        return (halves[0] - halves[1] if halves else math.inf,)

    def formula(self, known: Known, zone: Zone, pending: int) -> str:
        if halves := self._halves(zone):
            return f"earlier error {halves[0]:.3f} − recent error {halves[1]:.3f}"
        return f"it has {len(zone.errors)} errors on record, and needs {_FEWEST_ERRORS}"

    def _halves(self, zone: Zone) -> tuple[float, float] | None:
        """The mean error in the older and in the newer half of the window."""
        errors = [error for _, error in zone.errors[-self.window :]]
        if len(errors) < _FEWEST_ERRORS:
            return None
        middle = len(errors) // 2
        return fmean(errors[:middle]), fmean(errors[middle:])
