"""A live comparison: several strategies on one set-up, redrawn as their repeats come in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, NamedTuple

from alcurio_gui.arrays import Ints
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.sampling.catalogue import parse_strategy
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.strategy import Strategy
from alcurio_gui.sampling.titles import titles
from alcurio_gui.settings import Settings, setting
from alcurio_gui.studies.statistics import Curves, Interval, confidence, spread
from alcurio_gui.studies.study import Study, by_repeat, repeats_of
from alcurio_gui.studies.workers import Outcome

MOST_CURVES = 8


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
    band: str = setting(
        "confidence",
        "What the band around a curve shows: the 95% confidence interval of the mean, "
        "or the spread of single runs, ±2 standard deviations, as in the paper.",
        words=("confidence", "spread"),
    )


class Line(NamedTuple):
    """A mean curve with its band."""

    labels: Ints
    aucs: Interval


class Entry(NamedTuple):
    """One curve of a comparison."""

    title: str
    setup: Setup
    outcomes: list[Outcome]  # of the first repeats, as far as they have all finished
    line: Line | None
    trace: Line | None  # the curve as it was before the last change
    problem: AlcurioError | None


@dataclass(frozen=True, eq=False)
class Standings:
    """A comparison at one moment."""

    entries: tuple[Entry, ...]
    current: int
    protocol: Protocol
    done: int
    total: int
    is_running: bool

    @property
    def setup(self) -> Setup:
        return self.entries[self.current].setup


class Comparison:
    """Commands change what is wanted; `standings` starts the work and reports on it."""

    def __init__(self, dataset: Dataset, setup: Setup, wake: Callable[[], None]) -> None:
        self.dataset = dataset
        self.protocol = Protocol()
        self.is_paused = True
        self._study = Study(dataset, wake)
        self._base = setup
        self._strategies = list(map(parse_strategy, ("random", "curiosity", "uncertainty")))
        self._traces: list[Line | None] = [None] * len(self._strategies)
        self._current = len(self._strategies) - 1
        self._last: Standings | None = None
        self._plan: tuple[object, list[list[Setup]]] = None, []
        self.adopt(setup)

    @property
    def setups(self) -> list[Setup]:
        return [self._base.with_strategy(strategy) for strategy in self._strategies]

    def adopt(self, setup: Setup) -> None:
        """Compare on this set-up, with its strategy among the curves."""
        policy = setup.policies[-1].policy
        self._base = setup.changed_at(0, policy).but(repeat=0)
        kin = [k for k, each in enumerate(self._strategies) if each.name == policy.strategy.name]
        if policy.strategy in self._strategies:
            self._current = self._strategies.index(policy.strategy)
        elif len(kin) == 1:
            self._current = kin[0]
            self._strategies[self._current] = policy.strategy
        elif len(self._strategies) < MOST_CURVES:
            self.add(policy.strategy)

    def load(self, setup: Setup, strategies: Sequence[Strategy], protocol: Protocol) -> None:
        """Start afresh, as a preset does."""
        self._strategies, self._traces = list(strategies), [None] * len(strategies)
        self.protocol, self._last, self.is_paused = protocol, None, False
        self.adopt(setup)

    def adjust(self, values: Mapping[str, Any]) -> None:
        """Change settings. A strategy's own go to the current curve, the rest to all."""
        own = {k: v for k, v in values.items() if k in Protocol.declared()}
        rest = {k: v for k, v in values.items() if k not in own}
        self.protocol = self.protocol.but(**own)
        self._base = self.setups[self._current].adjusted(rest, self.dataset)
        self._strategies[self._current] = self._base.policy.strategy
        self.is_paused = False

    def add(self, strategy: Strategy) -> None:
        if len(self._strategies) >= MOST_CURVES:
            raise AlcurioError(f"There is room for {MOST_CURVES} curves. Remove one first.")
        self._strategies.append(strategy)
        self._traces.append(None)
        self._current, self.is_paused = len(self._strategies) - 1, False

    def pick(self, curve: int) -> None:
        self._current = min(curve, len(self._strategies) - 1)

    def remove(self, curve: int) -> None:
        if len(self._strategies) > 1 and curve < len(self._strategies):
            del self._strategies[curve], self._traces[curve]
            self._current, self._last = max(self._current - (curve <= self._current), 0), None

    def renew(self, fresh: Callable[[Setup], Setup]) -> None:
        """Replace every set-up, for instance after a plugin was loaded again."""
        setups = list(map(fresh, self.setups))
        self._base, self._strategies = setups[0], [setup.policy.strategy for setup in setups]

    def pause(self, paused: bool) -> None:
        """Stop the work, keeping what is done, or take it up again."""
        self.is_paused = paused

    def close(self) -> None:
        self._study.close()

    def standings(self) -> Standings:
        setups, repeats = self.setups, self.protocol.repeats
        if (wanted := (setups, repeats, self.is_paused)) != self._plan[0]:
            self._plan = wanted, repeats_of(setups, repeats)
            self._study.want([] if self.is_paused else by_repeat(self._plan[1]))
        try:
            self._study.poll()
        except AlcurioError:
            self.is_paused = True
            raise
        for k, old in enumerate(self._last.entries if self._last else ()):
            # A curve that a moving slider barely started would make a ragged trace.
            settled = len(old.outcomes) >= min(repeats, 5) or not self._traces[k]
            if old.line and settled and old.setup.essential() != setups[k].essential():
                self._traces[k] = old.line
        entries = tuple(map(self._entry, titles(setups), setups, self._plan[1], self._traces))
        done = sum(len(entry.outcomes) for entry in entries)
        total, running = repeats * len(entries), self._study.missing > 0
        self._last = Standings(entries, self._current, self.protocol, done, total, running)
        return self._last

    def _entry(self, title: str, setup: Setup, runs: list[Setup], trace: Line | None) -> Entry:
        finished = self._study.outcomes
        outcomes = [finished[run] for run in takewhile(finished.__contains__, runs)]
        line = None
        if outcomes:
            curves = Curves.of(outcomes)
            band = confidence if self.protocol.band == "confidence" else spread
            line = Line(curves.labels, band(curves.aucs))
        return Entry(title, setup, outcomes, line, trace, self._study.problems.get(runs[0]))
