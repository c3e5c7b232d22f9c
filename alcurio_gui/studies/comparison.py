"""A live comparison: several strategies on a shared set-up, redrawn as their repeats come in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.groups import TEST_SHARE
from alcurio_gui.data.splits import has_split
from alcurio_gui.errors import AlcurioError
from alcurio_gui.learn.model import Model
from alcurio_gui.sampling.catalogue import parse_strategy
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.strategy import Strategy
from alcurio_gui.sampling.titles import titles
from alcurio_gui.studies import sweeps
from alcurio_gui.studies.outcome import DRAFT_LABELS, DRAFT_TEST_ITEMS, Draft, Outcome
from alcurio_gui.studies.report import Result
from alcurio_gui.studies.study import Study, by_repeat
from alcurio_gui.studies.summary import Plan, Protocol, Summary
from alcurio_gui.studies.workers import workers_for

MOST_CURVES = 8
_FIRST_COLOURS = MOST_CURVES - 1, *range(MOST_CURVES - 1)  # Random sampling heads the list.


class _Curve(NamedTuple):
    """What sets one curve apart from the set-up that all share."""

    strategy: Strategy
    own: Mapping[str, Any] = {}  # settings such as σ or the model, which a run in Explore brought

    @classmethod
    def of(cls, setup: Setup, shared: Setup) -> "_Curve":
        usual = _settings(shared)
        own = {name: value for name, value in _settings(setup).items() if value != usual[name]}
        if "target" in own:  # A margin belongs to its target.
            own["margin"] = setup.preparation.margin
        return cls(setup.policy.strategy, own)

    def setup(self, shared: Setup) -> Setup:
        return shared.updated({"strategy": self.strategy, **self.own})


class Entry(NamedTuple):
    """One curve of a comparison."""

    title: str
    setup: Setup
    swept: dict[str, Any]
    summary: Summary | None
    trace: Summary | None  # the curve as it was before the last change
    problem: AlcurioError | None
    draft: Outcome | None = None  # shown until there is a summary

    @property
    def result(self) -> Result | None:
        name = self.setup.policy.strategy.name if self.swept else self.setup.policy.strategy.spec
        return Result(name, self.setup, self.swept, self.summary) if self.summary else None


@dataclass(frozen=True, eq=False)
class Standings:
    """A comparison at one moment."""

    setups: tuple[Setup, ...]  # one for each curve in the list
    current: int
    axes: tuple[sweeps.Axis, ...]
    entries: tuple[Entry, ...]  # the strategies, or in a sweep the current one's cells
    protocol: Protocol
    done: int
    total: int
    is_running: bool
    adopted: Setup  # the one that came from Explore, with any changes made to it here
    colours: tuple[int, ...] = ()  # in a live comparison, a colour's number for each of `setups`

    @property
    def setup(self) -> Setup:
        return self.setups[self.current]

    @property
    def results(self) -> list[Result]:
        """A curve with settings of its own has them in its name, as in `curiosity sigma=0.5`."""
        results = []
        for result in filter(None, (entry.result for entry in self.entries)):
            own = _Curve.of(self.setup if self.axes else result.setup, self.adopted).own
            words = (f"{name}={_typed(own[name])}" for name in own if name not in result.swept)
            results.append(result._replace(name=" ".join([result.name, *words])))
        return results


class Comparison:
    """Commands change what is wanted; `standings` starts the work and reports on it."""

    def __init__(self, dataset: Dataset, setup: Setup, wake: Callable[[], None]) -> None:
        self.dataset = dataset
        self.protocol = Protocol()
        self.is_paused = True
        self._study = Study(dataset, workers_for(dataset, None), wake)
        self._base = setup
        self._curves = [_Curve(parse_strategy(s)) for s in ("random", "curiosity", "uncertainty")]
        self._colours = list(_FIRST_COLOURS)  # those of the curves, and then the spare ones
        self._sweep: tuple[str, ...] = ()
        self._traces: dict[int, Summary] = {}
        self._current = len(self._curves) - 1
        self._adopted: int | None = None  # the curve of the strategy that Explore shows
        self._explored = setup.policy.strategy  # stands in for that curve once it is removed
        self._beside: list[Setup] | None = None  # Explore's other runs, as last included
        self._last: Standings | None = None
        self._asked: object = None
        self._plans: list[Plan] = []
        self._runs: list[Setup] = []
        self.adopt(setup)

    @property
    def setups(self) -> list[Setup]:
        return [curve.setup(self._base) for curve in self._curves]

    @property
    def _handed_on(self) -> Setup:
        """The run that came from Explore, with any changes made to it here."""
        strategy = self._explored if self._adopted is None else self._curves[self._adopted].strategy
        return self._base.with_strategy(strategy)

    def adopt(self, setup: Setup) -> None:
        """Compare on this set-up, with its strategy among the curves."""
        setup = _unbranched(setup)
        if setup != self._handed_on:
            self._beside = None
        self._base, curve = setup, _Curve(setup.policy.strategy)
        if self._adopted is not None and curve == self._curves[self._adopted]:
            return  # The highlight, and any sweep of it, stay where the user put them.
        namesakes = [
            k
            for k, (strategy, own) in enumerate(self._curves)
            if strategy.name == curve.strategy.name and not own
        ]
        if self._adopted in namesakes:
            namesakes = [self._adopted]
        self._explored, self._adopted = curve.strategy, None
        if curve in self._curves:
            self._current = self._curves.index(curve)
        elif len(namesakes) == 1:
            self._current = namesakes[0]
            self._curves[self._current] = curve
        elif len(self._curves) < MOST_CURVES:
            self.add(curve.strategy)
        else:
            return
        self._adopted = self._current

    def include(self, others: Sequence[Setup]) -> None:
        """Give a curve to each run that stands beside the adopted one in Explore.

        Until those runs change, a curve that the user changed or removed here stays so.
        """
        if (beside := list(map(_unbranched, others))) == self._beside:
            return
        self._beside = beside
        for k in reversed(range(len(self._curves))):
            if self._curves[k].own:
                self.remove(k)
        for setup in beside:
            shown = [each.essential(decisions=True) for each in self.setups]
            if setup.essential(decisions=True) not in shown and len(shown) < MOST_CURVES:
                self._curves.append(_Curve.of(setup, self._base))

    def colour_like(self, runs: Sequence[Setup], first_colour: int) -> None:
        """Give the curves of Explore's runs the colours that they have there.

        A curve that had such a colour gets the other's in return. Of equal runs, the first counts.
        """
        shown = [each.essential(decisions=True) for each in self.setups]
        wanted = [_unbranched(each).essential(decisions=True) for each in runs]
        for lane, run in enumerate(wanted):
            if run in shown and run not in wanted[:lane]:
                old, new = self._colours[shown.index(run)], first_colour + lane
                self._colours = [{old: new, new: old}.get(each, each) for each in self._colours]

    def load(self, setup: Setup, strategies: Sequence[Strategy], protocol: Protocol) -> None:
        """Start afresh, as a preset does."""
        self._curves, self._sweep, self._adopted = list(map(_Curve, strategies)), (), None
        self.protocol, self._last, self.is_paused = protocol, None, False
        self._colours = list(_FIRST_COLOURS)
        self.adopt(setup)

    def succeed(self, old: Standings) -> None:
        """Take over the curves of a comparison that was made before the latest answers."""
        self.protocol, self.is_paused, self._current = old.protocol, False, 0
        self._curves, self._adopted = [_Curve.of(each, old.adopted) for each in old.setups], None
        self._colours = [*old.colours, *(k for k in range(MOST_CURVES) if k not in old.colours)]
        self.adopt(self._base)

    def adjust(self, values: Mapping[str, Any]) -> None:
        """Change settings: the current curve's own and its strategy's there, the rest for all."""
        rest = {k: v for k, v in values.items() if k not in Protocol.declared()}
        self.protocol = self.protocol.taking(values)
        setup = self.setups[self._current].adjusted(rest, self.dataset)
        own, new, shared = self._curves[self._current].own, _settings(setup), _settings(self._base)
        self._base = setup.updated({name: shared[name] for name in own})
        self._curves[self._current] = _Curve(setup.policy.strategy, {k: new[k] for k in own})
        self.is_paused = False

    def add(self, strategy: Strategy) -> None:
        """Add a curve, and make it the current one."""
        if len(self._curves) >= MOST_CURVES:
            raise AlcurioError(f"There is room for {MOST_CURVES} curves. Remove one first.")
        self._curves.append(_Curve(strategy))
        self._current, self.is_paused = len(self._curves) - 1, False

    def sweep(self, specs: Sequence[str]) -> None:
        """Vary up to two settings of the current strategy, such as `alpha=0,0.5,1`, or none."""
        setup = self.setups[self._current]
        axes = [sweeps.parse_axis(spec, setup) for spec in specs]
        sweeps.grid(setup, axes)
        # With their values spelt out, because those that are suggested follow the set-up.
        self._sweep, self._last, self.is_paused = tuple(axis.spec for axis in axes), None, False

    def pick(self, curve: int) -> None:
        """Make a curve the current one."""
        self._current = min(curve, len(self._curves) - 1)

    def remove(self, curve: int) -> None:
        """Drop a curve, unless it is the only one."""
        if len(self._curves) > 1 and curve < len(self._curves):
            removed = self._curves.pop(curve).strategy
            self._colours.insert(len(self._curves), self._colours.pop(curve))
            if curve == self._adopted:
                self._explored, self._adopted = removed, None
            elif self._adopted is not None and curve < self._adopted:
                self._adopted -= 1
            self._current, self._last = max(self._current - (curve <= self._current), 0), None

    def renew(self, fresh: Callable[[Setup], Setup]) -> None:
        """Replace every set-up, for instance after a plugin was loaded again."""
        setups, self._base = list(map(fresh, self.setups)), fresh(self._handed_on)
        self._curves = [_Curve.of(setup, self._base) for setup in setups]

    def pause(self, paused: bool) -> None:
        """Stop the work, keeping what is done, or take it up again."""
        self.is_paused = paused

    def close(self) -> None:
        self._study.close()

    def standings(self) -> Standings:
        """Start the runs that are wanted, take in those that have finished, and sum them up."""
        setups, protocol = self.setups, self.protocol
        setup = setups[self._current]
        specs = [s for s in self._sweep if s.partition("=")[0] in sweeps.sweepable(setup)]
        axes = tuple(sweeps.parse_axis(spec, setup) for spec in specs)
        cells = sweeps.grid(setup, axes) if axes else [((), each) for each in setups]
        curves = [each for _, each in cells]
        if (asked := (curves, protocol.repeats, self.is_paused)) != self._asked:
            self._plans = [Plan.of(each, self.dataset, protocol.repeats) for each in curves]
            self._runs = by_repeat(runs for kind in zip(*self._plans, strict=True) for runs in kind)
            self._study.want([] if self.is_paused else [*self._drafts(), *self._runs])
            self._asked = asked
        try:
            self._study.poll()
        except AlcurioError:
            self.is_paused = True
            raise
        self._keep_traces(curves)
        outcomes, names = self._study.outcomes, [axis.setting.name for axis in axes]
        before = (
            dict(enumerate(entry.summary for entry in self._last.entries)) if self._last else {}
        )
        entries = tuple(
            Entry(
                title.removeprefix(f"{setup.policy.strategy.name}, " if axes else ""),
                each,
                dict(zip(names, values, strict=True)),
                Summary.of(plan, outcomes, protocol, before.get(k)),
                self._traces.get(k),
                self._study.problems.get(plan.own[0]),
                None if plan.own[0] in outcomes else outcomes.get(_draft(plan)),
            )
            for k, (title, (values, each), plan) in enumerate(
                zip(titles(curves), cells, self._plans, strict=True)
            )
        )
        done, running = sum(run in outcomes for run in self._runs), self._study.missing > 0
        self._last = Standings(
            setups=tuple(setups),
            current=self._current,
            axes=axes,
            entries=entries,
            protocol=protocol,
            done=done,
            total=len(self._runs),
            is_running=running,
            adopted=self._handed_on,
            colours=tuple(self._colours[: len(setups)]),
        )
        return self._last

    def _drafts(self) -> list[Setup]:
        """The runs that go first, for curves with nothing to show, where a whole run takes long."""
        is_test = self.dataset.is_test
        given = is_test.sum() if is_test is not None and has_split(self.dataset) else 0
        test_items = given or TEST_SHARE * len(self.dataset)
        is_long = test_items >= 4 * DRAFT_TEST_ITEMS or self._base.budget >= 4 * DRAFT_LABELS
        if not is_long or len(self._plans) > MOST_CURVES:
            return []
        plans = [*self._plans[self._current :], *self._plans[: self._current]]
        return [_draft(plan) for plan in plans if plan.own[0] not in self._study.outcomes]

    def _keep_traces(self, curves: list[Setup]) -> None:
        """Keep each curve whose set-up has just changed, to be drawn faintly behind the new one."""
        last = self._last
        if (
            not last
            or len(last.entries) > len(curves)
            or last.protocol.measure != self.protocol.measure
        ):
            self._traces = {}
            return
        for k, (old, new) in enumerate(zip(last.entries, curves, strict=False)):
            if old.summary and old.setup.essential() != new.essential():
                # A curve that a moving slider barely started would make a ragged trace.
                settled = len(old.summary.outcomes) >= min(self.protocol.repeats, 5)
                if settled or k not in self._traces:
                    self._traces[k] = old.summary


def _draft(plan: Plan) -> Draft:
    return Draft(**vars(plan.own[0]))


def _unbranched(setup: Setup) -> Setup:
    """A run of Explore as it is compared: with its latest settings from the first label on."""
    return setup.changed_at(0, setup.policies[-1].policy).but(repeat=0)


def _settings(setup: Setup) -> dict[str, Any]:
    """All that `Setup.updated` can change, apart from the data and the strategy."""
    parts = setup.policy, setup.preparation, setup
    return {"model": setup.policy.model} | {k: v for p in parts for k, v in p.settings().items()}


def _typed(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(value) or "none"
    return value.spec if isinstance(value, Model) else sweeps.shown(value)
