"""The paper's stochastic reference (§6.6)."""

import numpy as np

from alcurio_gui.sampling.known import Known
from alcurio_gui.sampling.picks import Drawn
from alcurio_gui.sampling.strategy import Choice, Strategy


class Random(Strategy):
    """Asks for any unlabelled item, all with the same probability."""

    name = "random"

    def choose(self, known: Known, size: int) -> Choice:
        is_open = known.is_open
        left = int(np.count_nonzero(is_open))
        head = known.pool.order[: len(is_open) - left + size]
        items = head[is_open[head]][:size].tolist()
        return Choice([Drawn(item, left - k) for k, item in enumerate(items)])
