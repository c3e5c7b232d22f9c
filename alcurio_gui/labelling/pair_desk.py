"""The desk at which a person compares pairs."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from alcurio_gui.data.dataset import UNLABELLED
from alcurio_gui.labelling.comparing import Comparer, Comparing
from alcurio_gui.labelling.desk import Desk, Page, Report
from alcurio_gui.labelling.pair_progress import PairProgress, assess_pairs, doubted_pairs
from alcurio_gui.labelling.turn import Turn, sides_of
from alcurio_gui.phrases import counted, typeset


@dataclass(frozen=True, eq=False)
class PairReport(Report):
    progress: PairProgress


@dataclass(frozen=True, eq=False)
class PairPage(Page):
    strategy: str


class PairDesk(Desk):
    """Its items are pairs, by their places in the log."""

    def __init__(self, comparer: Comparer) -> None:
        self._comparer = comparer
        super().__init__(comparer.person)

    @property
    def work(self) -> Comparing:
        return self._comparer.comparing

    def _turn_to(self, target: str) -> None:
        self._comparer.turn_to(target)
        self.work.adjust({})  # So that the project reopens at this dimension.

    def _doubted(self) -> list[int]:
        return doubted_pairs(self.work)

    def _turn_at(self, item: int, is_question: bool, blind: bool) -> Turn:
        work, dataset = self.work, self.person.dataset
        pair, earlier = work.pairs[item], work.answer_to(item)
        return Turn(
            item=item,
            is_question=is_question,
            earlier=earlier,
            earlier_words=work.words(earlier) if earlier else "",
            sides=sides_of(dataset, np.arange(len(dataset)), *pair),
            rule="",
            revealed="" if blind else "   |   ".join(map(self._revealed, "AB", pair)),
        )

    def _revealed(self, side: str, row: int) -> str:
        work = self.work
        parts = [f"{side}: {work.dataset.ids[row]}"]
        rating = work.dataset.ratings.get(work.topic.target)
        if rating and np.isfinite(rating.values[row]):
            parts.append(f"rated {typeset(rating.values[row], '.3g')}")
        if np.isfinite(score := work.scores().mean[row]):
            parts.append(f"score {typeset(score, '.2f')}")
        return "  ·  ".join(parts)

    def _page(self, **shared: Any) -> PairPage:
        targets = tuple(self._comparer.dimensions)
        return PairPage(targets=targets, strategy=self.work.strategy, **shared)

    def _assess(self) -> None:
        history, doubts = self._look_back(lambda _: UNLABELLED)
        tally = f"{counted(len(history), 'pair')} answered"
        self._report = PairReport(history, doubts, tally, assess_pairs(self.work))
