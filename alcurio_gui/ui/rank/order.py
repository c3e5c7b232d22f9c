"""The order that a project's own ratings and pairs give all its items."""

from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.ui.rank.retrieval import RetrievalView


class Order(NamedTuple):
    """Every item's score by the project's model, and its rating. Either may be NaN."""

    scores: Floats
    ratings: Floats


class OrderView(RetrievalView):
    """The two ends of that order."""

    def __init__(self, dataset: Dataset) -> None:
        super().__init__(dataset, "Scored by the project's model, from its ratings and pairs.")

    def show_order(self, order: Order | None) -> None:
        rows = np.argsort(-order.scores)[: np.isfinite(order.scores).sum()] if order else ()
        self.hint.setText(
            "There is no order yet. It needs a rating or a pair answered A or B, and features that "
            "differ between items."
        )
        self.setCurrentIndex(len(rows) > 1)
        if order and len(rows) > 1 and order is not self._shown:
            self._shown = order
            self.show_ranking(np.asarray(rows), order.scores[rows], order.ratings)
