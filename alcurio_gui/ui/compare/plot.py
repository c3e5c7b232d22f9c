"""A comparison's curves."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from alcurio_gui.phrases import counted
from alcurio_gui.sampling.measures import MEASURES, how_often_right
from alcurio_gui.sampling.strategies.random import Random
from alcurio_gui.sampling.titles import titles
from alcurio_gui.studies.comparison import Entry, Standings
from alcurio_gui.studies.summary import SCOPE, at_random
from alcurio_gui.ui.plots.curves import Curve, CurvePlot
from alcurio_gui.ui.theme import BASELINE


def colours(standings: Standings) -> list[int]:
    """The one curve of random sampling is grey. The others have their own, or take them in turn."""
    random = [isinstance(setup.policy.strategy, Random) for setup in standings.setups]
    is_grey = [each and sum(random) == 1 for each in random]
    own = standings.colours or [is_grey[:k].count(False) for k in range(len(is_grey))]
    return [BASELINE if grey else colour for grey, colour in zip(is_grey, own, strict=True)]


class Shown(NamedTuple):
    """An entry with the look of its line."""

    entry: Entry
    colour: int
    shade: float


def on_show(standings: Standings, row: int) -> list[Shown]:
    """The entries to draw. A sweep shows one row, in shades of its strategy's colour."""
    entries, own = standings.entries, colours(standings)
    if not standings.axes:
        return [Shown(entry, colour, 0) for entry, colour in zip(entries, own, strict=True)]
    width = len(standings.axes[0].values)
    entries = entries[row * width : (row + 1) * width] or entries[:width]
    shades = np.linspace(-1, 1, width).tolist() if width > 1 else [0]
    pairs = zip(entries, shades, strict=True)
    return [Shown(entry, own[standings.current], shade) for entry, shade in pairs]


class ComparisonPlot(CurvePlot):
    """A curve's key is its place in `on_show`."""

    def show_standings(self, standings: Standings, row: int = 0) -> None:
        shown, measure = on_show(standings, row), standings.protocol.measure
        entries = [each.entry for each in shown]
        style = ".1f" if measure == "found" else ".3f"
        curves: list[Curve] = []
        if standings.axes and not isinstance(standings.setup.policy.strategy, Random):
            curves += _random_curves(shown, style)
        for key, (entry, colour, shade) in enumerate(shown):
            if (trace := entry.trace) and not self.is_exporting:
                labels = trace.curves.labels * 1.0
                curves.append(Curve("", colour, labels, trace.band.mean, is_trace=True))
            if summary := entry.summary:
                labels, (mean, low, high) = summary.curves.labels * 1.0, summary.band
                is_lit = entry.setup == standings.setup and not self.is_exporting
                title = f"{entry.title}  {mean[-1]:{style}}"
                if not self.is_exporting:
                    right = map(summary.at_end, ("accuracy", "balanced_accuracy"))
                    title += f" · {', '.join(how_often_right(*right))}"
                curve = Curve(title, colour, labels, mean, (low, high), shade=shade, key=key)
                curves.append(curve._replace(is_current=is_lit))
            elif (draft := entry.draft) and not self.is_exporting:
                labels, values = draft.labels * 1.0, draft.curve(measure)
                curves.append(Curve(f"{entry.title}  …", colour, labels, values, shade=shade))
        if not standings.axes:
            curves += _own_random_curves(standings, style)
        ends = (entry.summary.curves.labels[-1] for entry in entries if entry.summary)
        reach = max(ends, default=standings.setup.budget)
        ceilings = {e.summary.whole_pool for e in entries if e.summary} - {None}
        # Where the curves have different ceilings there is no one line, and all that the pool
        # holds of a class would dwarf what a run can find.
        if len(ceilings) == 1 and measure != "found":
            level = np.full(2, ceilings.pop())
            title = f"whole pool  {level[0]:{style}}"
            curves.append(Curve(title, BASELINE, np.array([0, reach]), level, is_reference=True))
        waiting = "Running the first repeats…" if standings.is_running else "Press Run to compare."
        self.hint = "" if curves else waiting
        confidence = standings.protocol.band == "confidence"
        band = "95% confidence intervals" if confidence else "±2 standard deviations"
        notes = caption(standings, entries, band)
        self.show_curves(curves, int(reach), "labels", MEASURES[measure], notes)


def _random_curves(shown: list[Shown], style: str) -> Iterator[Curve]:
    """Random sampling beside a sweep: one curve, or one for each value if that changes it."""
    twins = {
        at_random(entry.setup): (entry.title, random, shade)
        for entry, _, shade in shown
        if entry.summary and (random := entry.summary.random)
    }
    for title, random, shade in twins.values():
        curve = Curve("", BASELINE, random.labels * 1.0, random.values.mean(axis=0))
        if len(twins) == 1:
            yield curve._replace(title=f"random  {curve.values[-1]:{style}}")
        else:
            yield curve._replace(title=f"random, {title}", shade=shade, group="random, for each")


def _own_random_curves(standings: Standings, style: str) -> Iterator[Curve]:
    """What the curves with settings of their own are judged against: random sampling with those."""
    listed = {
        at_random(standings.adopted),
        *(s.essential(decisions=True) for s in standings.setups),
    }
    twins = {
        at_random(entry.setup): (entry.setup, entry.summary.random)
        for entry in standings.entries
        if entry.summary and not entry.swept and at_random(entry.setup) not in listed
    }
    setups = [*(setup for setup, _ in twins.values()), standings.adopted]
    names = titles([setup.with_strategy(Random()) for setup in setups])
    for title, (_, random), shade in zip(names, twins.values(), (-1, 1, -0.5), strict=False):
        if random:
            mean = random.values.mean(axis=0)
            title += f"  {mean[-1]:{style}}"
            yield Curve(title, BASELINE, random.labels * 1.0, mean, shade=shade)


def caption(standings: Standings, entries: list[Entry], band: str) -> str:
    started = [entry.summary.outcomes for entry in entries if entry.summary]
    if not started:
        return ""
    fewest, most = min(map(len, started)), max(map(len, started))
    repeats = (f"{fewest} to " if fewest < most else "") + counted(most, "paired repeat")
    notes = [note for outcomes in started for note in outcomes[0].caption.split(" · ")]
    notes = [note for note in notes if not (standings.axes and note.endswith("left out"))]
    parts = [f"Means of {repeats}, with {band} {SCOPE}", started[0][0].split, *notes]
    return " · ".join(dict.fromkeys(filter(None, parts)))
