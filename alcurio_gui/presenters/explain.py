"""One sentence for each step: what just happened and why, in the numbers that the sampler used."""

import math
from dataclasses import dataclass

import numpy as np

from alcurio_gui.data.space import Axis
from alcurio_gui.data.task import Task
from alcurio_gui.phrases import counted, listing, typeset
from alcurio_gui.presenters.step import Stage, Step
from alcurio_gui.sampling.cuts import VARIANCE, Place
from alcurio_gui.sampling.picks import AT_RANDOM, Best, Drawn, FromZone, Given
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.strategy import Strategy, UtilityStrategy, ZoneStrategy
from alcurio_gui.sampling.zones import Cut, Zone

_MEANINGS = {
    "MixRate": "MixRate is how mixed a zone's labels are.",
    "Density": "Density is the share of its items that have been asked.",
    "Gain": "Gain is the percentage of the model's uncertainty that a label should remove. "
    "With the model gp, it is weighted by the doubt about that item.",
    "sub-model": "A sub-model is a zone's own model, which serves to place its cut.",
}


def stage_titles(strategy: Strategy) -> dict[Stage, str]:
    """What each stage of a strategy is called. It has only these stages."""
    learning = {Stage.ASK: "Ask", Stage.TRAIN: "Train"}
    if isinstance(strategy, ZoneStrategy):
        cutting = {Stage.CUT: "Cut", Stage.COPY: "Copy"}
        return {Stage.CHOOSE: "Choose", Stage.DRAW: "Draw", **learning, **cutting}
    if isinstance(strategy, UtilityStrategy):
        return {Stage.CHOOSE: "Score", Stage.DRAW: "Take", **learning}
    return {Stage.DRAW: "Draw", **learning}


def cut_axis(setup: Setup, task: Task, feature: int) -> Axis:
    """The axis that a cut's feature number stands for."""
    return task.space.axis((setup.plane or task.space.features)[feature])


def in_units(setup: Setup, task: Task, feature: int) -> tuple[float, float]:
    """The scale and offset from a cut's value to its axis's own units."""
    axis = cut_axis(setup, task, feature)
    return (1.0, 0.0) if setup.plane else (axis.scale, axis.offset)


def condition(setup: Setup, task: Task, place: Place, sign: str, digits: int = 4) -> str:
    """A cut in its feature's own units, such as "f0_std ≤ 0.617"."""
    scale, offset = in_units(setup, task, place.feature)
    number = place.value * scale + offset
    # A feature that lies far from 0 for its spread, such as a year, needs more digits.
    digits += int(math.log10(max(abs(offset) / scale, 1)) + 0.3)
    value = typeset(number, ",.0f" if 10**digits <= abs(number) + 0.5 < 1e9 else f".{digits}g")
    return f"{cut_axis(setup, task, place.feature).name} {sign} {value}"


def measure_name(measure: str) -> str:
    """What a cut's score is. The paper's "variance" is not divided by the number of items."""
    return "sum of squares" if measure == VARIANCE else measure


def why_chosen(step: Step) -> str:
    """In a few words, what won the next question for its zone; "" if no zone is being chosen.

    One term of the score is named only if no other zone has more of it.
    """
    strategy = step.policy.strategy
    is_choosing = step.stage in (Stage.CHOOSE, Stage.DRAW) and step.zone
    if not (is_choosing and isinstance(strategy, ZoneStrategy)):
        return ""
    best, *others = (each for each in step.standings if each.score > -math.inf)
    if not others:
        return "the only one left" if step.standings[1:] else "the only one"
    if best.score == math.inf:
        return "it is new"
    if all(each.score == best.score for each in others):
        return "drawn in a tie"
    if len(best.terms) == len(strategy.term_names) > 1:
        rivals = np.array([each.terms for each in others])
        leads = np.where(best.terms >= rivals.max(axis=0), best.terms - rivals.mean(axis=0), 0)
        if leads.max() > 0:
            return strategy.term_names[int(leads.argmax())]
    return f"top {strategy.score_name}"


def meanings(sentence: str) -> str:
    """What the method's own words in a sentence mean; "" if it has none."""
    return " ".join(meaning for word, meaning in _MEANINGS.items() if word in sentence)


def _one_of(among: int) -> str:
    return f"one of {among:,}, at random" if among > 1 else "the only one left"


@dataclass(frozen=True)
class Narrator:
    """Puts a step into words. When `blind`, it gives away no id and no model's opinion."""

    step: Step
    task: Task
    blind: bool = False

    def sentence(self, stage: Stage | None = None) -> str:
        """The account of the step's stage, or of the stage A that led to it."""
        match stage or self.step.stage:
            case Stage.CHOOSE:
                return self._choose()
            case Stage.DRAW:
                return self._draw()
            case Stage.ASK:
                return self._ask()
            case Stage.TRAIN:
                return self._train()
            case Stage.CUT:
                return " ".join(self.verdict(zone) for zone in self._full())
            case _:
                return " ".join(map(self._copy, self.step.cuts))

    def item(self, item: int) -> str:
        return "an item" if self.blind else f"item {self.task.id(item)}"

    def verdict(self, zone: Zone) -> str:
        """Where a zone was cut, or why it has not been."""
        strategy, partition = self.step.policy.strategy, self.step.partition
        assert isinstance(strategy, ZoneStrategy)
        assert partition
        holds = f"Zone {zone.id} holds {counted(len(zone.labelled), 'label')}"
        if cut := partition.cuts.get(zone.id):
            return self._cut(cut)
        return f"{holds}{strategy.why_whole(self.step.known, zone)}"

    def _choose(self) -> str:
        question, strategy = self.step.question, self.step.policy.strategy
        if isinstance(question, Best):
            scored = f"{strategy.name} scores {counted(question.among, 'unlabelled item')}"
            caveat = strategy.caveat(self.step.known)
            return f"{scored} ({caveat})." if caveat else f"{scored}."
        if not (isinstance(question, FromZone) and isinstance(strategy, ZoneStrategy)):
            return ""
        best, *others = (each for each in self.step.standings if each.score > -math.inf)
        if best.score == math.inf:
            score = f"goes first: {best.formula}"
        else:
            score = f"has {strategy.score_name} {best.score:.3f} = {best.formula}"
        if tied := [each.zone.id for each in others if each.score == best.score]:
            zones = f"{'zones' if tied[1:] else 'zone'} {listing(tied, most=5)}"
            rest = f"It ties with {zones}, and wins the draw: one of {len(tied) + 1}, at random."
        elif others:
            lead = np.format_float_positional(best.score - others[0].score, 2, fractional=False)
            rest = f"It leads zone {others[0].zone.id} by {lead}."
        else:
            rest = (
                "No other zone has items to ask."
                if self.step.standings[1:]
                else "It is the only zone."
            )
        return f"Zone {best.zone.id} {score}. {rest}"

    def _draw(self) -> str:
        step = self.step
        match step.question:
            case Given(item, why):
                return f"Label {step.labels + 1:,} is {why}" + (
                    "." if self.blind else f": {self.item(item)}."
                )
            case Drawn(item, among):
                return f"It draws {self.item(item)} from the pool: {_one_of(among)}."
            case FromZone(item, among, zone, _, how) if how != AT_RANDOM:
                rivals = counted(among, "candidate")
                return f"It takes {self.item(item)} from zone {zone}: of {rivals}, {how}."
            case FromZone(item, among, zone):
                return f"It draws {self.item(item)} from zone {zone}: {_one_of(among)}."
            case Best() as best:
                return self._take(best)
        if not step.known.is_open.any():
            return "Nothing left to label."
        if step.labels >= step.budget:
            return f"The budget of {counted(step.labels, 'label')} is spent."
        return "The run stops here."

    def _take(self, best: Best) -> str:
        strategy = self.step.policy.strategy
        assert isinstance(strategy, UtilityStrategy)
        place, size = self.step.in_batch
        rank = "the best" if place == 1 else f"number {place} of the best {size}"
        taken = f"It takes {self.item(best.item)}, {rank} of {best.among:,}"
        if not self.blind:
            taken += f", with {strategy.describe(best.utility)}"
        if best.ties > 1:
            return f"{taken}: one of {best.ties:,} that tie, at random."
        if self.blind or not best.runners_up:
            return f"{taken}."
        item, utility = best.runners_up[0]
        return f"{taken}. Next is {self.item(item)}, with {strategy.describe(utility)}."

    def _ask(self) -> str:
        step = self.step
        answer = self.task.classes[step.answers[-1]]
        said = f"The oracle calls {self.item(step.labelled[-1])} “{answer}”."
        place, size = step.in_batch
        waiting = f" The models wait for the batch's other {counted(size - place, 'answer')}."
        return said + waiting if place < size else said

    def _train(self) -> str:
        step = self.step
        learnt = f"The global model learns from {counted(step.labels, 'label')}"
        if len(set(step.answers.tolist())) < 2:
            learnt += ", all of one class, and awaits a second"
        if len(step.fed) == 1:
            zone = step.fed[0]
            return f"{learnt}, and zone {zone.id}'s sub-model from its {len(zone.labelled):,}."
        zones = listing(zone.id for zone in step.fed)
        return (
            f"{learnt}, and the sub-models of zones {zones} from theirs." if zones else f"{learnt}."
        )

    def _full(self) -> list[Zone]:
        strategy = self.step.policy.strategy
        assert isinstance(strategy, ZoneStrategy)
        return list(filter(strategy.is_full, self.step.fed))

    def _cut(self, cut: Cut) -> str:
        place = cut.place
        where = condition(self.step.setup, self.task, place, "=")
        if place.flat:
            why = "its sub-model says the same everywhere, so the widest feature is halved"
        else:
            of = "sub-model's predictions" if place.measure == VARIANCE else "labels, in bits,"
            falls = f"falls from {place.uncut_variance:.4g} to {place.variance:.4g}"
            why = f"the {measure_name(place.measure)} of its {of} {falls}"
        ties = f" (one of {place.ties} equal cuts, at random)" if place.ties > 1 else ""
        held = counted(len(cut.zone.labelled), "label")
        return f"With {held}, zone {cut.zone.id} is cut at {where}{ties}: {why}."

    def _copy(self, cut: Cut) -> str:
        assert self.step.partition
        left, right = (self.step.partition.zones[id] for id in (cut.left, cut.right))
        return (
            f"Zones {left.id} and {right.id} each take over zone {cut.zone.id}'s sub-model, and "
            f"refit it on their own {len(left.labelled):,} and {len(right.labelled):,} labels."
        )
