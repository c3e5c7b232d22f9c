"""What a comparison needs to run for one curve, and what it can then say of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.splits import has_split
from alcurio_gui.phrases import typeset
from alcurio_gui.sampling.measures import ABOUT_MEASURES, MEASURES
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.strategies.random import Random
from alcurio_gui.settings import Settings, setting
from alcurio_gui.studies.outcome import Outcome
from alcurio_gui.studies.statistics import Curves, Interval, confidence, spread
from alcurio_gui.studies.study import repeats_of

NO_DIFFERENCE = "no clear difference"
SCOPE = "for this data set only"  # Repeats draw other splits and start items, never other data.
_EVERYTHING = 10**9


@dataclass(frozen=True)
class Protocol(Settings):
    """How a comparison is repeated and summed up."""

    repeats: int = setting(
        20,
        "How many times each strategy runs. Within a repeat, all share the split, "
        "the start items and the draw order.",
        low=1,
        high=2_000,
        slider=(2, 200),
    )
    measure: str = setting("auc", f"What is compared. {ABOUT_MEASURES}", words=tuple(MEASURES))
    band: str = setting(
        "confidence",
        "What the band around a curve shows: the 95% confidence interval of the mean, "
        "or the spread of single runs, ±2 standard deviations, as in the paper.",
        words=("confidence", "spread"),
    )
    goal: float | str = setting(
        "random",
        "The table gives the labels from which a curve stays at this score or above. "
        "random is the final score of random sampling.",
        kind=float,
        low=0,
        words=("random",),
    )

    @property
    def least_that_matters(self) -> float:
        """A mean difference below this is not worth choosing a strategy for."""
        return 1 if self.measure == "found" else 0.002


def at_random(setup: Setup) -> Setup:
    """What a set-up is judged against. Set-ups that differ only in strategy have the same."""
    return setup.with_strategy(Random()).essential(decisions=True)


class Plan(NamedTuple):
    """The runs of one curve, and of the two that it is read against."""

    own: list[Setup]
    random: list[Setup]
    whole_pool: list[Setup]

    @classmethod
    def of(cls, setup: Setup, dataset: Dataset, repeats: int) -> "Plan":
        random = setup.with_strategy(Random())
        at_once = {"start": "none", "budget": _EVERYTHING, "batch": _EVERYTHING}
        whole_pool = random.before(0).updated(at_once)
        differs = setup.noise or not has_split(dataset)
        counts = (setup, repeats), (random, repeats), (whole_pool, repeats if differs else 1)
        return cls(*(repeats_of(each, count) for each, count in counts))


@dataclass(frozen=True, eq=False)
class Summary:
    """One curve, over the first repeats, as far as they have all finished."""

    basis: object  # what it was made from, to tell whether it is still up to date
    outcomes: Sequence[Outcome]
    curves: Curves
    band: Interval
    final: Interval
    area: Interval
    goal: float | None
    needs: Interval | None  # labels to reach the goal
    gain: Interval | None  # in area, over random sampling in the same repeats
    verdict: str
    whole_pool: float | None
    random: Curves | None  # random sampling, in the same repeats

    @classmethod
    def of(
        cls,
        plan: Plan,
        done: Mapping[Setup, Outcome],
        protocol: Protocol,
        before: "Summary | None" = None,
    ) -> "Summary | None":
        """`before` is given back if nothing has changed since it was made."""
        own, random, whole = (
            tuple(done[run] for run in takewhile(done.__contains__, runs)) for runs in plan
        )
        # Every column is over the same repeats, so a curve waits for random sampling's.
        own = own[: max(len(random), 1)] if plan.random else own
        if not own:
            return None
        basis = plan, protocol, len(own), bool(random), len(whole)
        if before and before.basis == basis:
            return before
        measure = protocol.measure
        curves = Curves.of(own, measure)
        goals, gain, baseline = None, None, None
        if random:
            baseline = Curves.of(random[: len(own)], measure)
            goals = baseline.values[:, -1]
            gain = confidence(curves.gains_over(baseline)) if plan.own != plan.random else None
        if not isinstance(protocol.goal, str):
            goals = np.full(len(own), protocol.goal)
        ceilings = [each.curve(measure)[-1] for each in whole]
        most = np.inf if measure == "found" else 1
        return cls(
            basis=basis,
            outcomes=own,
            curves=curves,
            band=(confidence if protocol.band == "confidence" else spread)(curves.values).within(
                0, most
            ),
            final=confidence(curves.values[:, -1]).within(0, most),
            area=confidence(curves.areas).within(0, most),
            goal=None if goals is None else float(goals.mean()),
            needs=None if goals is None else curves.labels_to_reach(goals),
            gain=gain,
            verdict=verdict(gain, protocol.least_that_matters) if gain else "",
            whole_pool=float(np.mean(ceilings)) if ceilings else None,
            random=baseline,
        )

    def at_end(self, measure: str) -> float:
        """The mean of any measure's last value."""
        return float(np.mean([each.curve(measure)[-1] for each in self.outcomes]))


def verdict(gain: Interval, least: float) -> str:
    """A paired difference from random sampling, in words."""
    if not (gain.low > 0 or gain.high < 0):
        return NO_DIFFERENCE
    if abs(gain.mean) < least:
        return f"{NO_DIFFERENCE}: too small to matter"
    return "better than random" if gain.mean > 0 else "worse than random"


def in_words(interval: Interval | None, style: str, most: float = np.inf) -> tuple[str, str]:
    """A value and its limits as two texts, such as "0.931" and "0.929 to 0.933".

    What lies beyond the `most` that was tried is infinite, and is given as in ">250".
    """
    if interval is None:
        return "", ""
    mean, low, high = (
        f">{most:{style}}" if np.isinf(value) else typeset(float(value), style)
        for value in interval
    )
    return mean, f"{low} to {high}" if np.isfinite(interval.low) else ""


def table_row(summary: Summary, protocol: Protocol) -> list[tuple[str, str]]:
    """The cells under `table_headings`."""
    style = ".1f" if protocol.measure == "found" else ".4f"
    return [
        in_words(summary.area, style),
        in_words(summary.needs, ",.0f", summary.curves.labels[-1]),
        in_words(summary.gain, f"+{style}"),
    ]


def table_headings(summaries: Sequence[Summary], protocol: Protocol) -> list[str]:
    """The headings of the area, the labels needed to hold the goal, and the gain."""
    goals = {f"{summary.goal:.4g}" for summary in summaries if summary.goal is not None}
    goal = goals.pop() if len(goals) == 1 else "its goal"
    measure = "found" if protocol.measure == "found" else MEASURES[protocol.measure]
    return [f"Area (mean {measure})", f"Labels to hold {goal}", "Area against random"]
