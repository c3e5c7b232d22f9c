"""Adaptive curiosity, with each zone scored by what its best item should teach."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.learn.gaussian import GaussianProcess
from alcurio_gui.sampling.known import Known, remembered
from alcurio_gui.sampling.picks import FromZone
from alcurio_gui.sampling.shortlist import Shortlist
from alcurio_gui.sampling.strategy import Choice, ZoneStrategy, draws
from alcurio_gui.sampling.zones import Zone

_MOST_TO_CUT = 1_000  # Items from which a cut is placed, so that nobody waits for one.
_MOST_VALUES_TO_CUT = 64_000


class Offer(NamedTuple):
    """How many candidates a zone has, and the percentage of variance that the best removes."""

    candidates: int = 0
    here: float = 0.0
    elsewhere: float = 0.0

    def terms(self, pending: int) -> tuple[float, float]:
        """A zone shares its gain among its questions, so that a batch spreads over the zones."""
        share = (pending < self.candidates) / (pending + 1)
        return share * self.here, share * self.elsewhere


class CuriosityPlus(ZoneStrategy):
    """Asks for the doubtful item whose label should remove most uncertainty from the pool."""

    name = "curiosity-plus"
    score_name = "Gain"
    term_names = ("in this zone", "elsewhere")

    def choose(self, known: Known, size: int) -> Choice:
        assert known.partition
        shortlist, zone_of = Shortlist.of(known), known.partition.locate_pool()
        offers = _offers(shortlist, zone_of)
        turns = draws(known, size, lambda _, zone, pending: offers[zone.id].terms(pending))
        return Choice(list(_best_items(known, shortlist, zone_of, turns)))

    def terms(self, known: Known, zone: Zone, pending: int) -> tuple[float, float]:
        return _offers_at(known)[zone.id].terms(pending)

    def formula(self, known: Known, zone: Zone, pending: int) -> str:
        candidates, here, elsewhere = _offers_at(known)[zone.id]
        if pending >= candidates:
            return "nothing, as none of the doubtful candidates is left in it"
        gain = f"{here:.3f} in the zone + {elsewhere:.3f} elsewhere"
        meaning = "the percentage of the pool's uncertainty that its best item should remove"
        if isinstance(known.model, GaussianProcess):
            meaning += ", scaled down unless that item is in doubt"
        if pending:
            return f"({gain}) ÷ {pending + 1}: {meaning}, shared among its questions in this batch"
        return f"{gain}: {meaning}"

    def predictions(self, known: Known, zone: Zone, points: Floats) -> Floats:
        """With `gp`, the global model stands in for each zone's own, which nobody need wait for."""
        if isinstance(known.model, GaussianProcess) and self.sub_model == "same":
            return known.gaussian_fit().guesses(points)
        return super().predictions(known, zone, points)

    def evidence(self, known: Known, zone: Zone) -> tuple[Floats, Floats, Floats, float]:
        items, labels = _MOST_TO_CUT, len(zone.labelled)
        if isinstance(known.model, GaussianProcess):  # It is meant for a thousand features.
            items = min(max(_MOST_VALUES_TO_CUT // known.pool.coordinates.shape[1], 64), items)
            labels = items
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


def _offers(shortlist: Shortlist, zone_of: Ints) -> defaultdict[int, Offer]:
    """Each zone's offer, by its id."""
    candidates, targets, design = shortlist
    ranked = np.argsort(-design.gains, kind="stable")
    ids, firsts, counts = np.unique(
        zone_of[candidates[ranked]], return_index=True, return_counts=True
    )
    gains, inside = 100 * design.gains_by_target(ranked[firsts]), zone_of[targets] == ids[:, None]
    here, elsewhere = ((gains * side).sum(axis=1).tolist() for side in (inside, ~inside))
    offers = map(Offer, counts.tolist(), here, elsewhere)
    return defaultdict(Offer, zip(ids.tolist(), offers, strict=True))


@remembered
def _offers_at(known: Known) -> defaultdict[int, Offer]:
    assert known.partition
    return _offers(Shortlist.of(known), known.partition.locate_pool())


def _best_items(
    known: Known, shortlist: Shortlist, zone_of: Ints, turns: Iterable[FromZone]
) -> Iterator[FromZone]:
    """Stage B: each turn takes its zone's best candidate, given those that the batch holds."""
    assert known.partition
    candidates, _, design = shortlist
    homes = zone_of[candidates]
    taken: list[int] = []
    for turn in turns:
        if len(rivals := np.flatnonzero(homes == turn.zone)):
            best = int(rivals[design.gains[rivals].argmax()])
            after = " after the batch's earlier questions" if taken else ""
            how = f"the one of highest gain{after}"
            turn = turn._replace(item=int(candidates[best]), among=len(rivals), how=how)
            design.take(best)
            homes[best] = 0
        else:  # The batch is longer than the shortlist, so the draw is the paper's.
            turn = turn._replace(item=int(known.partition.zones[turn.zone].without(taken)[0]))
        taken.append(turn.item)
        yield turn
