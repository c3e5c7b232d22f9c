"""The cut inspector's numbers: how every possible cut of one zone scores."""

from dataclasses import dataclass

import numpy as np

from alcurio_gui.arrays import Bools, Floats, Ints
from alcurio_gui.presenters.explain import Narrator, in_units, measure_name
from alcurio_gui.sampling.run import Run
from alcurio_gui.sampling.strategy import ZoneStrategy

_MOST_POINTS = 1_500  # of a curve that is only drawn


@dataclass(frozen=True, eq=False)
class Inspection:
    """One zone's cuts: the best along each feature, and all of them along one."""

    zone: int
    verdict: str
    features: tuple[str, ...]
    best: Floats  # the lowest score along each feature; inf where no cut is allowed
    uncut: float
    feature: int
    values: Floats  # in the feature's own units
    scores: Floats  # of the cut at each value; lower is better
    allowed: Bools
    winner: tuple[int, float, float] | None  # the feature, value and score of the cut
    was_made: bool  # otherwise the winner is where the zone would be cut now
    marks: Floats  # where the zone's labelled items lie along the feature
    answers: Ints
    measure: str  # what the scores are


def inspect(run: Run, narrator: Narrator, zone_id: int, feature: str) -> Inspection | None:
    """A zone that was cut is shown as it was then; any other, as if it were cut now."""
    step, task = narrator.step, narrator.task
    if not (step.partition and (zone := step.partition.zone(zone_id))):
        return None
    known, strategy = step.known, step.policy.strategy
    if (cut := step.partition.cuts.get(zone_id)) and (batch := run.batch_at(cut.labels - 1)):
        known, strategy = batch.known, batch.policy.strategy
    if not isinstance(strategy, ZoneStrategy) or len(zone.labelled) < 2:
        return None
    survey = strategy.survey(known, zone)
    place = cut.place if cut else strategy.find_cut(known, zone)
    names = step.setup.plane or task.space.features
    shown = names.index(feature) if feature in names else place.feature if place else 0

    best: list[float] = []
    for profile in survey.profiles:
        if 0 <= (row := shown - len(best)) < len(profile.below):
            along = profile.at([row])
        best += np.where(profile.allowed, profile.variances, np.inf).min(axis=1).tolist()
    kept = np.flatnonzero(along.below < along.above)
    allowed = kept[along.allowed[0, kept]]
    landmarks = allowed[[0, along.variances[0, allowed].argmin(), -1]] if len(allowed) else allowed
    kept = np.union1d(kept[:: len(kept) // _MOST_POINTS + 1], landmarks)
    scale, offset = in_units(step.setup, task, shown)
    winner = None
    if place:
        its_scale, its_offset = in_units(step.setup, task, place.feature)
        winner = place.feature, place.value * its_scale + its_offset, place.variance
    return Inspection(
        zone=zone_id,
        verdict=narrator.verdict(zone),
        features=names,
        best=np.array(best).clip(0),
        uncut=survey.uncut,
        feature=shown,
        values=along.values[0, kept] * scale + offset,
        scores=along.variances[0, kept].clip(0),
        allowed=along.allowed[0, kept],
        winner=winner,
        was_made=cut is not None,
        marks=known.pool.coordinates[list(zone.labelled), shown] * scale + offset,
        answers=np.array(zone.answers),
        measure=measure_name(survey.measure),
    )
