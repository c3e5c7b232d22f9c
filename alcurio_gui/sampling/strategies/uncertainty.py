"""Uncertainty sampling (§4.4)."""

from alcurio_gui.arrays import Floats
from alcurio_gui.learn.logspace import doubt, sigmoid
from alcurio_gui.sampling.known import Known
from alcurio_gui.sampling.strategy import UtilityStrategy


class Uncertainty(UtilityStrategy):
    """Asks for the item whose most probable class is least probable."""

    name = "uncertainty"

    def utility(self, known: Known) -> Floats:
        return doubt(known.weights)

    def describe(self, utility: float) -> str:
        return f"confidence {sigmoid(-utility):.4f}"
