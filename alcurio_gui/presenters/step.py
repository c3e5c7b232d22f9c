"""A step: the state of one run at one position and one stage of Algorithm 1."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.sampling.known import Known
from alcurio_gui.sampling.picks import Best, FromZone, Pick
from alcurio_gui.sampling.run import Batch, Run
from alcurio_gui.sampling.setup import Policy, Setup
from alcurio_gui.sampling.strategy import ZoneStrategy
from alcurio_gui.sampling.zones import Cut, Partition, Zone


class Stage(StrEnum):
    """The stages of Algorithm 1, by the paper's letters."""

    CHOOSE = "A"
    DRAW = "B"
    ASK = "C"
    TRAIN = "D"
    CUT = "i"
    COPY = "ii"


_CHOOSING = Stage.CHOOSE, Stage.DRAW


class Standing(NamedTuple):
    """How one zone scores."""

    zone: Zone
    pending: int  # its items that the batch has already drawn
    terms: tuple[float, ...]
    score: float  # −inf when it has nothing left to ask
    formula: str


@dataclass(frozen=True, eq=False)
class Step:
    """A run's labels, zones, scores and question at one moment. It knows nothing of any view.

    A position begins with its newest answer (C), learns from it (D, i, ii), and comes to rest
    with the next question drawn (A, B).
    """

    setup: Setup
    policy: Policy
    labels: int
    budget: int
    stage: Stage
    stages: tuple[Stage, ...]  # those that this position passes through
    known: Known  # what the models have learnt so far, which lags `labels` within a batch
    labelled: Ints
    answers: Ints
    question: Pick | None  # the next one at A and B, otherwise the one just answered
    in_batch: tuple[int, int]  # that question's place in its batch, from 1, and the batch's size
    standings: tuple[Standing, ...]  # best first
    fed: tuple[Zone, ...]  # at D, i and ii: the zones that the batch's answers went to
    cuts: tuple[Cut, ...]  # at i and ii: the cuts just made
    utility: Floats | None
    sigma: float | None

    @property
    def partition(self) -> Partition | None:
        return self.known.partition

    @property
    def is_asking(self) -> bool:
        """Whether the question is drawn and still awaits its answer."""
        return self.stage is Stage.DRAW and self.question is not None

    @property
    def zone(self) -> int | None:
        """The zone that the stage is about."""
        if self.cuts:
            return self.cuts[0].zone.id
        return self.question.zone if isinstance(self.question, FromZone) else None


def stages_at(run: Run, labels: int) -> tuple[Stage, ...]:
    """The stages at a position that the run has reached."""
    stages = []
    if labels and (last := run.batch_at(labels - 1)):
        stages.append(Stage.ASK)
        if last.end == labels:
            stages.append(Stage.TRAIN)
            strategy = last.policy.strategy
            if isinstance(strategy, ZoneStrategy) and any(map(strategy.is_full, _fed(last))):
                stages.append(Stage.CUT)
            if last.cuts:
                stages.append(Stage.COPY)
    if batch := run.batch_at(labels):
        question = batch.questions[labels - batch.start]
        if isinstance(question, FromZone) or (isinstance(question, Best) and batch.start == labels):
            stages.append(Stage.CHOOSE)
    return (*stages, Stage.DRAW)


def step_at(run: Run, labels: int, stage: Stage = Stage.DRAW, with_utility: bool = True) -> Step:
    """The step at a position that the run has reached. A stage that it skips gives stage B.

    The items' utilities may have to be computed again, so it is quicker without them.
    """
    stages = stages_at(run, labels)
    stage = stage if stage in stages else Stage.DRAW
    position = labels if stage in _CHOOSING else labels - 1
    batch = run.batch_at(position) or Batch(run.known(), run.setup.policy_at(labels), [])
    index, known = position - batch.start, batch.known
    question = batch.questions[index] if batch.questions else None
    told = labels - batch.start
    asked = np.array([q.item for q in batch.questions[:told]], dtype=np.intp)
    labelled = np.concatenate([known.labelled, asked])
    answers = np.concatenate([known.answers, np.array(batch.answers[:told], dtype=np.intp)])

    fed: tuple[Zone, ...] = ()
    cuts: tuple[Cut, ...] = ()
    if stage in (Stage.TRAIN, Stage.CUT, Stage.COPY):
        partition = batch.fed if stage is Stage.TRAIN else batch.grown
        known, fed = replace(known, labels=labels, partition=partition), _fed(batch)
        if partition and stage is not Stage.TRAIN:
            cuts = tuple(partition.cuts[id] for id in batch.cuts)
        standings = _standings(batch.policy, known, [], None)
    else:
        standings = _standings(batch.policy, known, batch.questions[:index], question)
    return Step(
        setup=run.setup,
        policy=batch.policy,
        labels=labels,
        budget=run.budget,
        stage=stage,
        stages=stages,
        known=known,
        labelled=labelled,
        answers=answers,
        question=question,
        in_batch=(index + 1, len(batch.questions)),
        standings=standings,
        fed=fed,
        cuts=cuts,
        utility=run.utility(batch) if with_utility and isinstance(question, Best) else None,
        sigma=run.sigma(batch.policy),
    )


def round_of(run: Run, step: Step, is_answerable: bool) -> dict[Stage, int]:
    """The position of each stage that one label passes through, from its choice to any cut.

    Whether a cut follows is told only once the label has its answer.
    """
    is_ahead = step.stage in _CHOOSING
    chosen_at = step.labels if is_ahead else step.labels - 1
    later = [stage for stage in step.stages if stage not in _CHOOSING]
    if is_ahead:
        ends_batch = step.in_batch[0] == step.in_batch[1]
        later = [Stage.ASK, Stage.TRAIN] if ends_batch else [Stage.ASK]
        later = later if is_answerable else []
    earlier = (stage for stage in stages_at(run, chosen_at) if stage in _CHOOSING)
    return dict.fromkeys(earlier, chosen_at) | dict.fromkeys(later, chosen_at + 1)


def _fed(batch: Batch) -> tuple[Zone, ...]:
    if not batch.fed:
        return ()
    ids = {batch.fed.locate(question.item) for question in batch.questions}
    return tuple(batch.fed.zones[id] for id in sorted(ids))


def _standings(
    policy: Policy, known: Known, drawn: list[Pick], question: Pick | None
) -> tuple[Standing, ...]:
    """The zones in order. Where a zone was chosen, the scores are the ones recorded then."""
    strategy = policy.strategy
    if not (isinstance(strategy, ZoneStrategy) and known.partition):
        return ()
    pending = Counter(each.zone for each in drawn if isinstance(each, FromZone))
    standings = []
    for k, zone in enumerate(known.partition.zones.row):
        state = known, zone, pending[zone.id]
        terms = strategy.terms(*state)
        if isinstance(question, FromZone):
            score = question.scores[k]
        else:
            score = sum(terms) if len(zone.waiting) > pending[zone.id] else -math.inf
        formula = strategy.formula(*state)
        if math.isfinite(score) and not math.isclose(score, sum(terms), rel_tol=1e-3, abs_tol=1e-6):
            terms = (score, *(0.0 for _ in terms[1:]))
            formula = "its score at the time, before an earlier answer was changed"
        standings.append(Standing(zone, pending[zone.id], terms, score, formula))
    winner = question.zone if isinstance(question, FromZone) else None
    return tuple(sorted(standings, key=lambda each: (-each.score, each.zone.id != winner)))
