"""Adaptive curiosity, with each zone scored by what its best item should teach."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.learn.gaussian import GaussianProcess
from alcurio_gui.sampling.draws import draws
from alcurio_gui.sampling.known import Known, remembered
from alcurio_gui.sampling.picks import FromZone
from alcurio_gui.sampling.shortlist import Shortlist
from alcurio_gui.sampling.strategy import Choice, ZoneStrategy
from alcurio_gui.sampling.zones import Zone

# A cut is placed from a sample of a zone, which is smaller where there are more features.
_FEWEST_TO_CUT, _MOST_TO_CUT, _VALUES_TO_CUT = 32, 250, 64_000


class Offer(NamedTuple):
    """How many candidates a zone has, and the percentage of variance that the best removes."""

    candidates: int = 0
    here: float = 0.0
    elsewhere: float = 0.0


class CuriosityPlus(ZoneStrategy):
    """Asks for the doubtful item whose label should remove most uncertainty from the pool."""

    name = "curiosity-plus"
    score_name = "Gain"
    term_names = ("local gain", "gain elsewhere")

    def choose(self, known: Known, size: int) -> Choice:
        assert known.partition
        candidates, _, design = shortlist = Shortlist.of(known)
        homes = known.partition.locate_pool()[candidates]
        best = np.zeros(max(known.partition.zones) + 1)
        np.maximum.at(best, homes, 100 * design.gains)
        gains, counts = best.tolist(), np.bincount(homes, minlength=len(best)).tolist()

        def score(_: Known, zone: Zone, pending: int) -> tuple[float]:
            return (gains[zone.id] * _share(pending, counts[zone.id]),)

        return Choice(list(_best_items(known, shortlist, homes, draws(known, size, score))))

    def terms(self, known: Known, zone: Zone, pending: int) -> tuple[float, float]:
        candidates, here, elsewhere = _offers(known)[zone.id]
        return here * _share(pending, candidates), elsewhere * _share(pending, candidates)

    def formula(self, known: Known, zone: Zone, pending: int) -> str:
        candidates, here, elsewhere = _offers(known)[zone.id]
        if pending >= candidates:
            return "nothing, as none of the doubtful candidates is left in it"
        meaning = "what its best item should teach the model"
        gain = f"{here:.3f} locally + {elsewhere:.3f} elsewhere"
        if pending:
            return f"{meaning}, shared among its questions in this batch: ({gain}) ÷ {pending + 1}"
        return f"{meaning}: {gain}"

    def predictions(self, known: Known, zone: Zone, points: Floats) -> Floats:
        """With `gp`, the global model stands in for each zone's own, which is slow to fit."""
        if isinstance(known.model, GaussianProcess) and self.sub_model == "same":
            return known.gaussian_fit().guesses(points)
        return super().predictions(known, zone, points)

    def evidence(self, known: Known, zone: Zone) -> tuple[Floats, Floats, Floats, float]:
        affordable = _VALUES_TO_CUT // known.pool.coordinates.shape[1]
        items = min(max(affordable, _FEWEST_TO_CUT), _MOST_TO_CUT)
        labels = items if isinstance(known.model, GaussianProcess) else len(zone.labelled)
        some, labelled = _spread(len(zone.members), items), _spread(len(zone.labelled), labels)
        sample = zone._replace(
            members=zone.members[some],
            labelled=zone.labelled[labelled],
            answers=zone.answers[labelled],
        )
        return super().evidence(known, sample)


def _spread(count: int, most: int) -> slice:
    """Evenly spaced places among `count`, and no more than `most`."""
    return slice(None, None, max(count - 1, 0) // max(most, 1) + 1)


def _share(pending: int, candidates: int) -> float:
    """A zone shares its gain among its questions, so that a batch spreads over the zones."""
    return 1 / (pending + 1) if pending < candidates else 0.0


@remembered
def _offers(known: Known) -> defaultdict[int, Offer]:
    """Each zone's offer, by its id. Only the explanation needs to know where a gain falls."""
    assert known.partition
    (candidates, targets, design), zone_of = Shortlist.of(known), known.partition.locate_pool()
    ranked = np.argsort(-design.gains, kind="stable")
    ids, firsts, counts = np.unique(
        zone_of[candidates[ranked]], return_index=True, return_counts=True
    )
    gains, inside = 100 * design.gains_by_target(ranked[firsts]), zone_of[targets] == ids[:, None]
    here, elsewhere = ((gains * side).sum(axis=1).tolist() for side in (inside, ~inside))
    offers = map(Offer, counts.tolist(), here, elsewhere)
    return defaultdict(Offer, zip(ids.tolist(), offers, strict=True))


def _best_items(
    known: Known, shortlist: Shortlist, homes: Ints, picks: Iterable[FromZone]
) -> Iterator[FromZone]:
    """Stage B: each pick becomes its zone's best candidate, given those that the batch holds.

    `homes` gives each candidate's zone, and is overwritten.
    """
    assert known.partition
    candidates, _, design = shortlist
    taken: list[int] = []
    best = None
    for pick in picks:
        if len(rivals := (homes == pick.zone).nonzero()[0]):
            if best is not None:
                design.take(best)
            best = int(rivals[design.gains[rivals].argmax()])
            homes[best] = -1
            after = " after the batch's earlier questions" if taken else ""
            how = f"the one of highest gain{after}"
            pick = pick._replace(item=candidates.item(best), among=len(rivals), how=how)
        else:  # The batch is longer than the shortlist, so the draw is the paper's.
            pick = pick._replace(item=int(known.partition.zones[pick.zone].without(taken)[0]))
        taken.append(pick.item)
        yield pick
